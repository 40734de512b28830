"""The blend, its candidates and its report."""

import numpy as np
import pandas as pd
import pytest
from mdmissing.auto.blend import Trial, choose_folds, held_out_fills, simplex_weights
from mdmissing.auto.forest import Forest
from mdmissing.auto.regressions import Compression, make_tasks
from mdmissing.tables.encoding import Layout
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.base import BaseEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import StandardScaler

from mdmissing import AutoImputer, BisectionImputer, ampute
from mdmissing.datasets import make_clusters

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


@pytest.mark.parametrize("seed", range(8))
def test_weights_agree_with_a_general_solver(seed):
    rng = np.random.default_rng(seed)
    E, prior = rng.normal(size=(30, 5)) @ rng.normal(size=(5, 5)), rng.dirichlet(np.ones(5))

    def objective(w):
        return np.sum((E @ w) ** 2) + seed * np.mean((E @ prior) ** 2) * np.sum((w - prior) ** 2)

    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
    best = minimize(objective, prior, bounds=[(0, 1)] * 5, constraints=sums_to_one, tol=1e-10)
    assert_allclose(simplex_weights(E, prior, seed), best.x, atol=1e-4)


@pytest.mark.parametrize("n_rows", [3, 40, 600, 30_000])
def test_folds_hide_observed_cells_once_and_empty_no_row(n_rows):
    rng = np.random.default_rng(0)
    observed = rng.random((n_rows, 3)) < 0.7
    folds = choose_folds(observed, rng)
    assert np.all(sum(folds) <= observed) and (folds or n_rows == 3)
    for hidden in folds:
        assert np.array_equal((observed & ~hidden).any(axis=1), observed.any(axis=1))


def test_a_cell_has_no_part_in_the_weights_that_score_it():
    rng = np.random.default_rng(0)
    trial = Trial(rng.normal(size=(20, 1)), rng.normal(size=(20, 1, 4)), np.arange(20))
    [before] = held_out_fills([trial], np.array([False]))
    trial.truth[7] += 10
    [after] = held_out_fills([trial], np.array([False]))
    assert after[7] == before[7] and after[8] != before[8]


def test_a_forest_learns_a_threshold_and_compression_inverts():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 3))
    X[:, 0] = X[:, 2] > 0.3
    layout, compression = Layout.of_numbers(X), Compression(X, Layout.of_numbers(X))
    forest = Forest(X[:500], make_tasks(X, layout)[0], rng, layout)
    assert np.mean(np.abs(forest.predict(X[500:]) - X[500:, :1])) < 0.05
    assert_allclose(compression.undo(compression.apply(X)), X, atol=1e-12)


def known_noise(n_rows):
    """Given x, y has a deviation of 30, and the label is wrong one time in five."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=n_rows)
    label = np.where((x > 0) ^ (rng.random(n_rows) < 0.2), "up", "down")
    y, noise = 100 * x + 30 * rng.normal(size=n_rows), rng.normal(size=n_rows)
    return pd.DataFrame({"x": x, "y": y, "label": label, "noise": noise, "constant": 1.0})


@pytest.mark.parametrize("n_rows", [1500, 17_000])
def test_the_report_finds_the_known_errors(n_rows):
    X = ampute(known_noise(n_rows), 0.1, columns=["y"])
    report = AutoImputer().fit(X).report_
    assert report.loc["y", "missing"] == pytest.approx(0.1)
    assert report.loc["y", "error"] == pytest.approx(30, rel=0.2)
    assert report.loc["y", "baseline_error"] == pytest.approx(np.hypot(100, 30), rel=0.2)
    assert report.loc["label", "error"] == pytest.approx(0.2, abs=0.07)
    assert report["predictable"].tolist() == [True, True, True, False, False]
    assert_allclose(report.filter(like="weight_")[:4].sum(axis=1), 1)
    assert np.isnan(report.loc["constant", "error"])


def test_independent_columns_are_filled_as_well_as_by_the_mean():
    truth = np.random.default_rng(0).normal(size=(500, 6))
    X = ampute(truth, 0.2)
    errors = [
        np.std((m.fit_transform(X) - truth)[np.isnan(X)]) for m in (AutoImputer(), SimpleImputer())
    ]
    assert errors[0] < 1.02 * errors[1]


def test_one_mistyped_cell_does_not_spoil_its_column():
    truth = known_noise(500)[["x", "y", "noise"]]
    X = ampute(truth, 0.2, columns=["y"])
    X.loc[X["y"].idxmax(), "y"] *= 1000
    errors = (AutoImputer().fit_transform(X) - truth)["y"][X["y"].isna()]
    assert errors.abs().median() < 60  # On the clean table it is 20, and for the mean 70.


class KnowsTheRule(BaseEstimator):
    """Fills the last column of `test_a_better_candidate_takes_the_weight` exactly."""

    def fit(self, Z):
        known = Z[~np.isnan(Z).any(axis=1)]
        self.line_ = np.polyfit(self.rule(known), known[:, 1], 1)
        return self

    def rule(self, Z):
        return np.cos(300 * np.nan_to_num(Z[:, 0]))

    def transform(self, Z):
        guesses = np.column_stack([np.zeros(len(Z)), np.polyval(self.line_, self.rule(Z))])
        return np.where(np.isnan(Z), guesses, Z)


def test_a_better_candidate_takes_the_weight():
    x = StandardScaler().fit_transform(np.random.default_rng(0).normal(size=(800, 1)))
    X = np.column_stack([x, np.cos(300 * x)])
    report = AutoImputer({"rule": KnowsTheRule()}).fit(X).report_
    assert report.loc[1, "weight_rule"] > 0.9 and report.loc[1, "skill"] > 0.95


def test_candidates_of_any_origin_are_named_and_checked():
    X = ampute(make_clusters(60, 3)[0], 0.2)
    extras = [KNNImputer(), KNNImputer(n_neighbors=1), BisectionImputer()]
    names = AutoImputer(extras).fit(X).report_.columns[-3:]
    assert names.tolist() == [
        "weight_KNNImputer_1",
        "weight_KNNImputer_2",
        "weight_BisectionImputer",
    ]
    with pytest.raises(ValueError, match="not an imputer"):
        AutoImputer([StandardScaler()]).fit(X)
    with pytest.raises(TypeError, match="candidates"):
        AutoImputer([KNNImputer]).fit(X)
    with pytest.raises(ValueError, match="'mean'"):
        AutoImputer({"mean": SimpleImputer()}).fit(X)
