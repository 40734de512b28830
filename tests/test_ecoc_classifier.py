"""ECOCClassifier as a user meets it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from mdmissing import ECOCClassifier
from mdmissing.datasets import load
from mdmissing.ecoc.codes import check_code
from mdmissing.ecoc.curves import accuracy_curves, halve, wrapper_scores
from mdmissing.ecoc.schemes import CODES, CRITERIA, DECODERS

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def blobs(n_classes=5, per_class=30, spread=3.0):
    """Return training rows and labels, then as many test rows and labels."""
    rng = np.random.default_rng(0)
    half = n_classes * per_class
    y = np.arange(2 * half) % n_classes
    X = spread * rng.normal(size=(n_classes, 6))[y] + rng.normal(size=(2 * half, 6))
    return X[:half], y[:half], X[half:], y[half:]


class Spy(ClassifierMixin, BaseEstimator):
    """A nearest-mean learner with labels only, which logs its fits and predictions."""

    fits: list = []
    calls: list = []

    def fit(self, X, y):
        self.fits.append((X.tobytes(), (y == y[0]).tobytes()))
        self.classes_ = np.arange(2)
        self.means_ = np.array([X[y == side].mean(axis=0) for side in (0, 1)])
        return self

    def predict(self, X):
        self.calls.append(len(X))
        return ((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)


@pytest.fixture
def spy():
    Spy.fits.clear()
    Spy.calls.clear()
    return Spy()


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("code", CODES)
def test_every_code_works_with_every_decoder(code, decoder):
    X, y, queries, truth = blobs()
    model = ECOCClassifier(code=code, decoder=decoder, cv=2, random_state=0).fit(X, y)
    check_code(model.code_, range(5))
    check_code(model.code_[:, model.weights_ > 0], range(5))
    probabilities = model.predict_proba(queries)
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), model.predict(queries))
    assert_array_equal(model.decision_function(queries).argmax(axis=1), model.predict(queries))
    assert model.score(queries, truth) > (0.95 if decoder == "learned" else 0.7)


@pytest.mark.parametrize("code", CODES)
@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2], [0, 0, 0, 1, 1, 2, 3], [0, 1, 1, 1, 1]])
def test_tiny_tables(code, y):
    X = 10 * np.eye(4)[y]
    for decoder in ("learned", "accuracy_lists", "joint_margin", "corrected_margin"):
        model = ECOCClassifier(code=code, decoder=decoder, random_state=0).fit(X, y)
        assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("criterion", [*CRITERIA, ("ball_hall", "f_measure")])
def test_searched_columns_are_easier_than_random_ones(criterion):
    X, y, _, _ = blobs(8, 15)
    shared = {"decoder": "accuracy", "n_columns": 10, "cv": 2, "random_state": 0}
    searched = ECOCClassifier(code="search", criterion=criterion, **shared).fit(X[:, :2], y)
    random = ECOCClassifier(code="dense_random", **shared).fit(X[:, :2], y)
    assert searched.quality_.accuracy.mean() > random.quality_.accuracy.mean() + 0.03


@pytest.mark.parametrize("decoder", DECODERS[2:])
def test_each_published_rule_is_its_formula(decoder):
    X, y, queries, _ = blobs(spread=1)
    model = ECOCClassifier(code="dense_random", decoder=decoder, n_columns=9, random_state=0)
    model.fit(X, y)
    expected = np.zeros((len(queries), 5))
    for j in np.flatnonzero(model.weights_):
        if decoder in ("hamming", "margin"):
            trust = 1
        elif decoder == "accuracy_lists":
            trust = model.quality_.lists[:, j]
        else:
            trust = model.dichotomies_["f_measure" if decoder == "f_measure" else "accuracy"][j]
        match = model.estimators_[j].predict(queries)[:, None] == (model.code_[:, j] > 0)
        expected += model.weights_[j] * np.where(match, 1 - trust, trust)
    assert_allclose(-model.decision_function(queries), expected, atol=1e-8)


def test_classical_settings_agree_with_scikit_learn():
    X, y, queries, _ = blobs(spread=1)
    ours = ECOCClassifier(GaussianNB(), code="one_vs_rest", decoder="likelihood").fit(X, y)
    theirs = OneVsRestClassifier(GaussianNB()).fit(X, y)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    ours = ECOCClassifier(RidgeClassifier(), code="one_vs_one", decoder="hamming").fit(X, y)
    votes = OneVsOneClassifier(RidgeClassifier()).fit(X, y).decision_function(queries).round()
    assert_allclose(ours.decision_function(queries), votes - 7)


@pytest.mark.parametrize("cv", ["auto", None])
@pytest.mark.parametrize("code", ["confusion", "search", "repair"])
@pytest.mark.parametrize("decoder", ["learned", "accuracy_lists"])
def test_no_dichotomy_is_fitted_twice_on_the_same_rows(spy, code, decoder, cv):
    ECOCClassifier(spy, code=code, decoder=decoder, cv=cv, random_state=0).fit(*blobs()[:2])
    assert len(set(spy.fits)) == len(spy.fits) >= 10


@pytest.mark.parametrize(
    "decoder, cv, fits",
    [
        ("hamming", 5, 1),
        ("likelihood", 5, 1),
        ("margin", 5, 1),
        ("accuracy", "auto", 6),
        ("accuracy", StratifiedKFold(3), 4),
        ("accuracy", None, 1),
        ("learned", "auto", 2),
    ],
)
def test_folds_run_only_when_needed(spy, decoder, cv, fits):
    ECOCClassifier(spy, code="one_vs_one", decoder=decoder, cv=cv).fit(*blobs()[:2])
    assert len(spy.fits) == 10 * fits


def test_columns_of_zero_weight_cost_nothing(spy):
    X, y, queries, _ = blobs(6)
    model = ECOCClassifier(spy, code="exhaustive", decoder="margin").fit(X, y)
    spy.calls.clear()
    model.predict(queries)
    assert len(spy.fits) == len(spy.calls) == np.count_nonzero(model.weights_) <= 15


def test_the_frame_names_the_classes_and_measures_out_of_fold():
    X, y, _, _ = blobs(3, spread=0.5)
    names = np.array(["ant", "bee", "cow"])[y]
    model = ECOCClassifier(DecisionTreeClassifier(), code=[[1, 0], [-1, 1], [-1, -1]])
    frame = model.fit(X, names).dichotomies_
    assert frame.positive.tolist() == [("ant",), ("bee",)]
    assert frame.negative.tolist() == [("bee", "cow"), ("cow",)]
    assert frame.accuracy.max() < 1
    assert frame.weight.sum() == pytest.approx(2)
    assert model.set_params(cv=None).fit(X, names).dichotomies_.accuracy.tolist() == [1, 1]
    assert model.set_params(decoder="hamming").fit(X, names).dichotomies_.accuracy.isna().all()


def test_the_default_code_matches_its_learners():
    X, y, _, _ = blobs(7)
    model = ECOCClassifier().fit(X, y)
    for column, learner in zip(model.code_.T, model.estimators_, strict=True):
        rows = column[y] != 0
        oracle = LogisticRegression(tol=1e-8, max_iter=1000).fit(X[rows], column[y][rows])
        assert_allclose(learner.predict_proba(X), oracle.predict_proba(X), atol=1e-3)
    assert_array_equal(model.quality_.lists[model.code_ == 0], 0.5)


@pytest.mark.parametrize("code", ["confusion", "search", "repair"])
def test_a_weight_counts_as_repeated_rows(code):
    X, y, queries, _ = blobs(spread=1)
    counts = np.random.default_rng(1).integers(4, size=len(y))
    model = ECOCClassifier(code=code, cv=None, random_state=0)
    weighted = model.fit(X, y, counts).predict_proba(queries)
    repeated = model.fit(X.repeat(counts, axis=0), y.repeat(counts)).predict_proba(queries)
    assert_allclose(weighted, repeated, atol=1e-5)


def test_a_class_of_zero_weight_is_left_out():
    X, y, _, _ = blobs()
    model = ECOCClassifier(cv=StratifiedKFold(2)).fit(X, y, sample_weight=y != 2)
    assert model.classes_.tolist() == [0, 1, 3, 4]


@pytest.mark.parametrize("code", ["confusion", "search"])
@pytest.mark.parametrize("container", [sparse.csr_matrix, sparse.csc_array])
def test_sparse_rows_give_the_dense_result(code, container):
    X, y, queries, _ = blobs(4)
    X = np.maximum(X, 0)
    model = ECOCClassifier(DecisionTreeClassifier(max_depth=2), code=code, random_state=0)
    dense = model.fit(X, y).predict_proba(queries)
    assert_allclose(model.fit(container(X), y).predict_proba(container(queries)), dense)


@pytest.mark.parametrize(
    "learner", [DecisionTreeClassifier(), make_pipeline(SimpleImputer(), GaussianNB())]
)
def test_gaps_pass_to_a_learner_that_takes_them(learner):
    X, y, queries, truth = blobs()
    X[::7, 0] = queries[::7, 1] = np.nan
    assert ECOCClassifier(learner, random_state=0).fit(X, y).score(queries, truth) > 0.85
    with pytest.raises(ValueError, match="criterion.*missing"):
        ECOCClassifier(learner, code="search", criterion="trace_w").fit(X, y)


@pytest.mark.parametrize("learner", [DecisionTreeClassifier(), RandomForestClassifier(5)])
def test_learners_that_memorise_do_not_make_it_overconfident(learner):
    X, y, queries, truth = blobs(4, 150, spread=0.8)
    default, raw, likelihood = (
        ECOCClassifier(learner, random_state=0, **change).fit(X, y).predict_proba(queries)
        for change in ({}, {"cv": None}, {"decoder": "likelihood"})
    )
    assert log_loss(truth, default) < min(log_loss(truth, raw), log_loss(truth, likelihood))
    assert default.max(axis=1).mean() < np.mean(default.argmax(axis=1) == truth) + 0.07


def test_the_default_beats_one_vs_one_on_vowels_with_fewer_learners():
    bank, queries, truth = halve(LogisticRegression(), *load("vowel"))
    ours = ECOCClassifier().fit(bank.X, bank.y)
    theirs = OneVsOneClassifier(LogisticRegression()).fit(bank.X, bank.y)
    assert len(ours.estimators_) == 33
    assert ours.score(queries, truth) > theirs.score(queries, truth) + 0.03


def test_unscaled_columns_raise_no_warning():
    X, y = load("wine")
    assert ECOCClassifier().fit(X, y).score(X, y) > 0.95


def test_two_hundred_classes():
    X, y, queries, truth = blobs(200, 3, spread=6)
    model = ECOCClassifier().fit(X, y)
    assert check_code(model.code_, range(200)).shape == (200, 600)
    assert model.score(queries, truth) > 0.85


@pytest.mark.parametrize("code, decoder", [("confusion", "learned"), ("search", "margin")])
def test_verbose_shows_a_bar_and_changes_nothing(capsys, code, decoder):
    X, y, queries, _ = blobs()
    model = ECOCClassifier(code=code, decoder=decoder, n_columns=8, random_state=0)
    quiet = model.fit(X, y).predict_proba(queries)
    assert_array_equal(model.set_params(verbose=True).fit(X, y).predict_proba(queries), quiet)
    assert "8/8" in capsys.readouterr().err


@pytest.mark.parametrize(
    "n_classes, parameters, message",
    [
        (3, {"code": [[1, 1], [0, 1], [0, 1]]}, "Column 1 of code needs a class on each side"),
        (3, {"code": [[1, 0, 0], [0, 1, 1], [0, 1, 0]]}, "Columns 0 and 1 .* same dichotomy"),
        (3, {"code": [[1, 1], [-1, 0], [0, -1]]}, "separates classes 1 and 2"),
        (3, {"code": [[1], [0]]}, "row for each of the 3 classes"),
        (3, {"code": 2 * np.eye(3)}, "code must hold only"),
        (3, {"code": [[1], [0, 1], []]}, "code must be a name or a matrix"),
        (5, {"n_columns": 2}, "n_columns must be from 3 to 10"),
        (5, {"n_columns": 16, "code": "dense_random"}, "n_columns must be from 3 to 15"),
        (5, {"criterion": []}, "criterion"),
        (5, {"cv": 1}, "cv"),
        (5, {"cv": 0.5}, "cv"),
        (5, {"cv": []}, "cv holds out no rows"),
        (5, {"cv": [([0], [999])]}, "cv does not give"),
        (5, {"C": 0}, "C must"),
        (5, {"estimator": LinearRegression()}, "estimator must be a scikit-learn classifier"),
        (5, {"estimator": GaussianNB}, "estimator must be a scikit-learn classifier"),
        (5, {"estimator": LogisticRegression(C=-1)}, "'C' parameter"),
        (70, {"code": "exhaustive"}, "too many columns"),
        (101, {"code": "one_vs_one"}, "too many columns"),
        (50, {"code": "search"}, "criterion='trace_w'"),
        (1001, {}, "1001 classes"),
    ],
)
def test_refusals_give_the_reason(n_classes, parameters, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ECOCClassifier(**parameters).fit(*blobs(n_classes, 3)[:2])


def test_bad_sample_weights_are_refused():
    X, y, _, _ = blobs()
    for weights in (-y, 0 * y, y[1:], np.where(y, 1, np.nan), "heavy"):
        with pytest.raises(ValueError, match="sample_weight"):
            ECOCClassifier().fit(X, y, weights)
    with pytest.raises(TypeError, match="does not take sample_weight"):
        ECOCClassifier(KNeighborsClassifier()).fit(X, y, y + 1)


def test_the_experiments_measure_what_the_estimator_does():
    bank, queries, truth = halve(LogisticRegression(), *blobs(4, spread=1)[:2])
    curves = accuracy_curves(bank, queries, truth, [5])
    model = ECOCClassifier(code="one_vs_rest", decoder="accuracy_lists", cv=bank.splits)
    expected = 100 * model.fit(bank.X, bank.y).score(queries, truth)
    assert curves.loc[("one_vs_rest", 4), "accuracy_lists"] == pytest.approx(expected)
    assert wrapper_scores(bank, queries, truth, [5]).index.get_level_values(1).tolist() == [4, 6, 5]
