"""Halving, the two descents, the compiled classifier, and classifiers from scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from mdmissing import BisectionImputer
from mdmissing.imputation.bisection import MAX_LEAVES, MAX_PREDICTORS, RidgeLogistic
from mdmissing.imputation.core import descend, grow

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


def related(n_rows=150, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.normal(size=(n_rows, 1)) + 0.2 * rng.normal(size=(n_rows, 3))
    return truth, np.where(rng.random(truth.shape) < 0.15, N, truth)


def leaves(node, depth=0):
    if node.halves is None:
        return [(node, depth)]
    return [leaf for half in node.halves for leaf in leaves(half, depth + 1)]


def tree_of(y, make=DummyClassifier, **limits):
    return grow(y[:, None], y, y[:, None], make, **limits)


@pytest.mark.parametrize("n", [1, 2, 5, 16, 37])
def test_distinct_values_take_log_n_questions(n):
    found = leaves(tree_of(np.arange(float(n))))
    assert [node.mean[0] for node, _ in found] == list(range(n))
    assert max(depth for _, depth in found) == np.ceil(np.log2(n))


@pytest.mark.parametrize("seed", range(4))
def test_leaves_partition_the_values_and_obey_each_limit(seed):
    y = np.sort(np.random.default_rng(seed).exponential(size=80).round(1))
    for limits in ({}, {"depth": 2}, {"tol": 0.45}, {"min_leaf": 7}):
        found = leaves(tree_of(y, **limits))
        members = [y[(y >= node.span[0]) & (y <= node.span[1])] for node, _ in found]
        assert_array_equal(np.concatenate(members), y)
        assert_allclose([node.mean[0] for node, _ in found], [m.mean() for m in members])
        assert max(depth for _, depth in found) <= limits.get("depth", np.inf)
        assert min(map(len, members)) >= limits.get("min_leaf", 1)
        if "tol" in limits:
            assert 0 < max(map(np.ptp, members)) <= 0.45


def test_perfect_answers_find_the_value_and_base_rates_find_the_mean():
    y = np.sort(np.random.default_rng(0).exponential(size=50).round(1))
    assert_allclose(descend(tree_of(y, DecisionTreeClassifier), y[:, None], False)[:, 0], y)
    assert_allclose(descend(tree_of(y), y[:, None], True), y.mean())


@pytest.mark.parametrize("case", ["noisy", "separable", "outlier", "wide", "two rows"])
def test_the_compiled_classifier_matches_scikit_learn(case):
    rng = np.random.default_rng(0)
    X = rng.normal(size={"wide": (8, 30), "two rows": (2, 3)}.get(case, (200, 4)))
    score = X[:, 0] + rng.normal(size=len(X)) * (case != "separable")
    y = (score > np.median(score)).astype(int)
    X[0] *= 100 if case == "outlier" else 1
    X *= 30 if case == "separable" else 1
    reference = LogisticRegression(C=1 / RidgeLogistic.penalty, tol=1e-10, max_iter=5000).fit(X, y)
    model = RidgeLogistic().fit(X, y)
    assert_allclose(model.predict_proba(X), reference.predict_proba(X), atol=0.01)
    assert_array_equal(model.predict(X), model.predict_proba(X)[:, 1] > 0.5)


def test_the_reconstructed_form_is_a_walk_down_the_sorted_values():
    truth, X = related(40)
    X[:32, 0], X[32:, 0] = truth[:32, 0], N  # A power of two leaves no doubt about the middle.
    gaps = np.isnan(X)
    Z = np.nan_to_num((X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0))
    model = BisectionImputer(GaussianNB(), descent="hard", init="mean", max_depth=2, snap=False)
    filled = model.fit_transform(X)
    for i in np.flatnonzero(gaps[:, 0] & ~gaps.all(axis=1)):
        run = np.argsort(X[:32, 0])
        for _ in range(2):
            upper = np.arange(len(run)) >= len(run) // 2
            run = run[upper == GaussianNB().fit(Z[run, 1:], upper).predict(Z[[i], 1:])[0]]
        assert filled[i, 0] == pytest.approx(X[run, 0].mean())


def test_hard_descent_returns_observed_values():
    _, X = related()
    X = X[~np.isnan(X).all(axis=1)]
    filled = BisectionImputer(descent="hard", init="mean", snap=False).fit_transform(X)
    assert np.nanmin(np.abs(filled[:, None] - X), axis=1).max() < 1e-12


@pytest.mark.parametrize("descent", ["soft", "hard"])
@pytest.mark.parametrize(
    "classifier",
    [
        KNeighborsClassifier(),
        LinearDiscriminantAnalysis(),
        SVC(),
        make_pipeline(StandardScaler(), ExtraTreeClassifier()),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_any_classifier_serves_repeatably_and_is_left_unfitted(classifier, descent):
    truth, X = related()
    model = BisectionImputer(classifier, descent=descent)
    filled = model.fit_transform(X)
    assert np.sqrt(np.mean((filled - truth)[np.isnan(X)] ** 2)) < 0.6
    assert_array_equal(model.fit_transform(X), filled)
    assert not hasattr(classifier, "classes_")


@pytest.mark.parametrize("estimator", [LinearRegression(), LogisticRegression, 3])
def test_what_is_not_a_classifier_is_refused(estimator):
    with pytest.raises(TypeError, match="estimator must be"):
        BisectionImputer(estimator).fit(related()[1])


def test_many_levels_are_told_apart_whatever_the_depth():
    rng = np.random.default_rng(0)
    level = np.arange(600) % 12
    words = np.array(list("hcjalebkfdig"), dtype=object)[level]
    X = pd.DataFrame({"x": level + 0.05 * rng.normal(size=600), "word": words})
    X.loc[:23, "word"] = None
    assert BisectionImputer(max_depth=1).fit_transform(X)["word"].tolist() == words.tolist()


def test_a_wide_table_keeps_the_column_that_matters():
    X = np.random.default_rng(0).normal(size=(400, MAX_PREDICTORS + 10))
    X[:, 0] = X[:, -1]
    X[:20, 0] = N
    filled = BisectionImputer(tol=1).fit_transform(X)
    assert np.corrcoef(filled[:20, 0], X[:20, -1])[0, 1] > 0.9


def test_threads_change_nothing_on_a_table_large_enough_to_use_them():
    _, X = related(7000)
    assert_array_equal(*(BisectionImputer(n_jobs=n).fit_transform(X) for n in (1, 2)))


def test_too_many_leaves_are_refused():
    _, X = related(2 * MAX_LEAVES)
    with pytest.raises(ValueError, match="20,000 parts.*tol=0.2.*max_depth"):
        BisectionImputer(descent="hard").fit(X)
    assert np.isfinite(BisectionImputer(descent="hard", max_depth=2).fit_transform(X)).all()


@pytest.mark.parametrize("name", ["tol", "max_depth", "min_samples_leaf"])
def test_values_out_of_range_are_named(name):
    with pytest.raises(ValueError, match=name):
        BisectionImputer(**{name: -1}).fit(related()[1])
