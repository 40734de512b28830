"""ECOCClassifier as a user meets it."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from experiments.ecoc import accuracy_curves, halve, wrapper_scores
from mdmissing import ECOCClassifier
from mdmissing.datasets import load
from mdmissing.ecoc import NewtonLogistic, schemes
from mdmissing.ecoc.codes import check_code
from mdmissing.ecoc.decoding import decoders_by_name
from mdmissing.foundations import fitting

CODES, CRITERIA, DECODERS = map(list, (schemes.codes_by_name(), schemes.STAGES, decoders_by_name()))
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


@pytest.mark.parametrize("decoder", DECODERS[DECODERS.index("hamming") :])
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


@pytest.mark.parametrize("decoder, order", [("l1", 1), ("euclidean", 2)])
def test_a_metric_decoder_measures_from_the_real_answers(decoder, order):
    X, y, queries, _ = blobs(spread=1)
    model = ECOCClassifier(code="sparse_random", decoder=decoder, random_state=0).fit(X, y)
    answers = np.array([2 * each.predict_proba(queries)[:, 1] - 1 for each in model.estimators_])
    expected = np.linalg.norm(answers.T[:, None] - model.code_, order, axis=2)
    assert_allclose(-model.decision_function(queries), expected)


def test_no_class_is_called_impossible():
    X, y = np.eye(9), np.arange(9).repeat(3)
    model = ECOCClassifier(code="exhaustive", decoder="likelihood")
    model.fit(X[y], y, np.full(len(y), 1e9))
    probabilities = model.predict_proba(X)
    assert probabilities.astype(np.float32).min() > 0
    assert_allclose(probabilities.sum(axis=1), 1)


def test_classical_settings_agree_with_scikit_learn():
    X, y, queries, _ = blobs(spread=1)
    ours = ECOCClassifier(GaussianNB(), code="one_vs_rest", decoder="likelihood").fit(X, y)
    theirs = OneVsRestClassifier(GaussianNB()).fit(X, y)
    assert_array_equal(ours.predict(queries), theirs.predict(queries))
    ours = ECOCClassifier(RidgeClassifier(), code="one_vs_one", decoder="hamming").fit(X, y)
    votes = OneVsOneClassifier(RidgeClassifier()).fit(X, y).decision_function(queries).round()
    assert_allclose(ours.decision_function(queries), votes - 7)


@pytest.mark.parametrize("cv", ["auto", None])
@pytest.mark.parametrize(
    "code, decoder",
    [("auto", "learned"), ("auto", "accuracy"), ("search", "accuracy"), ("repair", "hamming")],
)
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


def test_the_confusion_code_beats_one_vs_one_on_vowels_with_fewer_learners():
    bank, queries, truth = halve(LogisticRegression(), *load("vowel"))
    ours = ECOCClassifier(code="confusion").fit(bank.X, bank.y)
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
    shown = capsys.readouterr().err
    assert "8/8" in shown and "Learners: 100%" in shown
    assert ("Decoder: 100%" in shown) == (decoder == "learned")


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
        (5, {"estimator": NewtonLogistic(C=0)}, "C must"),
        (5, {"class_weight": {9: 2}}, "class_weight is invalid"),
        (5, {"class_weight": {0: -1}}, "class_weight must hold positive"),
        (5, {"class_weight": "balanced", "estimator": KNeighborsClassifier()}, "class weights"),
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


def test_the_default_takes_the_code_that_suits_the_learner():
    digits, _, _ = halve(NewtonLogistic(), *load("digits"))
    pairs = ECOCClassifier().fit(digits.X, digits.y).code_
    assert np.abs(pairs).sum(axis=0).tolist() == [2] * 45
    model = ECOCClassifier(DecisionTreeClassifier(max_depth=6), random_state=0)
    assert model.fit(digits.X, digits.y).code_.shape == (10, 30)


@pytest.mark.parametrize(
    "budget, change",
    [({"columns": 44}, {}), ({"answers": 20_000}, {}), ({}, {"cv": None}), ({}, {"n_columns": 30})],
)
def test_one_vs_one_stays_out_past_its_budget(monkeypatch, budget, change):
    monkeypatch.setattr(schemes, "BUDGET", schemes.PairBudget(**budget))
    bank, _, _ = halve(NewtonLogistic(), *load("digits"))
    assert len(ECOCClassifier(**change).fit(bank.X, bank.y).estimators_) == 30


def test_the_users_logistic_regression_is_fitted_by_its_own_method():
    X, y, _, _ = blobs(3)
    model = ECOCClassifier(LogisticRegression(), code="one_vs_rest").fit(X, y)
    assert_array_equal(model.estimators_[0].coef_, LogisticRegression().fit(X, y == 0).coef_)


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: make_pipeline(StandardScaler(), m)])
def test_the_decoder_keeps_a_balanced_learners_balance(wrap):
    X, y = make_classification(
        4000,
        8,
        n_informative=5,
        n_classes=3,
        weights=[0.96, 0.03, 0.01],
        flip_y=0,
        class_sep=1.5,
        random_state=0,
    )
    learner = wrap(LogisticRegression(class_weight="balanced"))
    ours, theirs = (
        balanced_accuracy_score(y[2000:], model.fit(X[:2000], y[:2000]).predict(X[2000:]))
        for model in (ECOCClassifier(learner), OneVsOneClassifier(learner))
    )
    assert ours > theirs - 0.04


def test_balanced_class_weights_are_level_with_one_vs_one():
    learner = LogisticRegression(class_weight="balanced")
    models = ECOCClassifier(class_weight="balanced"), ECOCClassifier(learner)
    shape = {"n_informative": 5, "n_classes": 3, "weights": [0.96, 0.03, 0.01], "class_sep": 1.5}
    leads = []
    for seed in range(6):
        X, y = make_classification(22_000, 8, flip_y=0, random_state=seed, **shape)
        *ours, theirs = (
            balanced_accuracy_score(y[2000:], model.fit(X[:2000], y[:2000]).predict(X[2000:]))
            for model in (*models, OneVsOneClassifier(learner))
        )
        leads.append(np.subtract(ours, theirs))
    assert np.mean(leads, axis=0).min() > -0.005
    assert np.min(leads) > -0.02


def test_a_dict_of_class_weights_is_a_weight_on_each_row():
    X, y, queries, _ = blobs(3, spread=0.5)
    names, factors = np.array(["c", "a", "b"])[y], {"c": 5}
    expected = ECOCClassifier(LogisticRegression()).fit(X, names, np.where(y == 0, 5, 1))
    for model in (
        ECOCClassifier(LogisticRegression(), class_weight=factors),
        ECOCClassifier(LogisticRegression(class_weight=factors)),
        ECOCClassifier(make_pipeline(LogisticRegression(class_weight=factors))),
    ):
        assert_allclose(model.fit(X, names).predict_proba(queries), expected.predict_proba(queries))


def test_weights_reach_a_pipeline_by_metadata_routing():
    X, y, queries, _ = blobs(3, spread=0.5)
    weights = np.where(y == 0, 5.0, 1.0)
    expected = ECOCClassifier(LogisticRegression()).fit(X, y, weights).predict_proba(queries)
    with config_context(enable_metadata_routing=True):
        idle = StandardScaler(with_mean=False, with_std=False).set_fit_request(sample_weight=False)
        learner = make_pipeline(idle, LogisticRegression().set_fit_request(sample_weight=True))
        model = ECOCClassifier(learner).set_score_request(sample_weight=False)
        rows = np.arange(len(y))
        routed = cross_validate(
            model, X, y, cv=[(rows, rows)], params={"sample_weight": weights}, return_estimator=True
        )
    assert_allclose(routed["estimator"][0].predict_proba(queries), expected, atol=1e-6)


def test_copies_do_not_fool_the_folds_of_a_learner_that_memorises():
    X, y, queries, truth = blobs(4, 100, spread=0.8)
    model = ECOCClassifier(DecisionTreeClassifier(), random_state=0)
    once = log_loss(truth, model.fit(X, y).predict_proba(queries))
    twice = log_loss(truth, model.fit(X.repeat(2, axis=0), y.repeat(2)).predict_proba(queries))
    assert twice < 1.1 * once


@pytest.mark.parametrize(
    "change, dropped",
    [
        ({}, [7]),
        ({"drop_wild": False}, []),
        ({"decoder": "hamming"}, []),
        ({"decoder": "hamming", "drop_wild": True}, [7]),
    ],
)
def test_an_outlying_row_is_left_out_except_by_the_published_rules(change, dropped):
    X, y, queries, _ = blobs(3)
    X[7] = 9999
    model = ECOCClassifier(**change).fit(X, y)
    assert model.wild_rows_.tolist() == dropped
    without = ECOCClassifier(**change).set_params(drop_wild=False)
    without.fit(np.delete(X, dropped, axis=0), np.delete(y, dropped))
    assert_allclose(model.predict_proba(queries), without.predict_proba(queries))


def test_a_given_fold_may_lack_a_class():
    X, y, queries, truth = blobs()
    held_out = (y == 4) | (np.arange(len(y)) < 40)
    model = ECOCClassifier(cv=[(np.flatnonzero(~held_out), np.flatnonzero(held_out))]).fit(X, y)
    assert log_loss(truth, model.predict_proba(queries)) < 0.2


def test_on_a_small_noisy_table_the_vote_rescues_the_regression():
    X, y, queries, truth = blobs(10, 400, spread=0.8)
    blended, alone, peer = (
        model.fit(X[:400], y[:400]).score(queries, truth)
        for model in (
            ECOCClassifier(),
            ECOCClassifier(code="one_vs_one", cv=None),
            OneVsOneClassifier(LogisticRegression()),
        )
    )
    assert blended > max(alone + 0.01, peer - 0.01)


@pytest.mark.parametrize("model", [ECOCClassifier(), NewtonLogistic()], ids=repr)
def test_a_pickle_from_another_version_is_refused(monkeypatch, model):
    saved = pickle.dumps(model)
    monkeypatch.setattr(fitting, "this_version", lambda: "99")
    with pytest.raises(ValueError, match=f"{type(model).__name__} was pickled by"):
        pickle.loads(saved)


def test_a_generator_seeds_the_code_and_the_learners():
    X, y, queries, _ = blobs(spread=1)
    first, again, other = (
        ECOCClassifier(RandomForestClassifier(2), code="dense_random", n_columns=4, cv=None)
        .set_params(random_state=np.random.default_rng(seed))
        .fit(X, y)
        .predict_proba(queries)
        for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)
