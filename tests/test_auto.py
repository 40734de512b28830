"""The stack, its candidates and its report."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from sklearn.base import BaseEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.preprocessing import StandardScaler

from mdmissing import AutoImputer, BisectionImputer, ampute
from mdmissing.datasets import make_clusters
from mdmissing.learners.base import Context, Learner, Prediction
from mdmissing.learners.registry import BUILT_IN
from mdmissing.stacking.core import OutOfFold, simplex_weights
from mdmissing.stacking.fitting import validate
from mdmissing.stacking.stacker import fit_stacker
from mdmissing.stacking.validation import choose_cells
from mdmissing.structure.constraints import Constraints
from mdmissing.structure.discovery import Structure
from mdmissing.tables.data import read_data

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


@pytest.mark.parametrize("seed", range(8))
def test_weights_agree_with_a_general_solver(seed):
    rng = np.random.default_rng(seed)
    E, prior = rng.normal(size=(30, 5)) @ rng.normal(size=(5, 5)), rng.dirichlet(np.ones(5))

    def objective(w):
        mse = min(np.mean((E @ mix) ** 2) for mix in (prior, *np.eye(5)))
        return np.sum((E @ w) ** 2) + seed * mse * np.sum((w - prior) ** 2)

    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
    best = minimize(objective, prior, bounds=[(0, 1)] * 5, constraints=sums_to_one, tol=1e-10)
    assert_allclose(
        simplex_weights((E.T @ E)[None], np.array([30]), prior[None], seed)[0], best.x, atol=1e-4
    )


@pytest.mark.parametrize("n_rows", [3, 40, 600, 30_000])
def test_folds_hide_observed_cells_once_and_empty_no_column(n_rows):
    rng = np.random.default_rng(0)
    observed = rng.random((n_rows, 3)) < 0.7
    folds = choose_cells(observed, {}, rng)
    assert np.all(sum(folds) <= observed) and (np.any(folds) or n_rows == 3)
    for hidden in folds:
        assert np.array_equal((observed & ~hidden).any(axis=0), observed.any(axis=0))


def test_a_cell_has_no_part_in_the_weights_that_score_it():
    rng = np.random.default_rng(0)
    data, ones = read_data(rng.normal(size=(20, 1))), np.ones(20)
    predictions = {name: Prediction(rng.normal(size=(20, 1)), ones) for name in "abcd"}
    tested = OutOfFold(np.arange(20), data.values[:, 0], ones > 0, N * ones, -ones, predictions)
    learners = dict.fromkeys("abcd", Learner())
    before = fit_stacker({0: tested}, data, learners)[1][0]
    tested.truth[7] += 10
    after = fit_stacker({0: tested}, data, learners)[1][0]
    assert after[7] == pytest.approx(before[7]) and after[8] != pytest.approx(before[8])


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


def test_small_values_of_a_wide_column_are_right_to_within_a_factor():
    rng = np.random.default_rng(0)
    body = np.exp(rng.normal(0, 3, 200))
    truth = pd.DataFrame({"body": body, "brain": body**0.75 * rng.lognormal(-4.5, 0.3, 200)})
    X = ampute(truth.assign(noise=rng.normal(size=200)), 0.25, columns="brain")
    ratios = AutoImputer().fit_transform(X)["brain"] / truth["brain"]
    assert ratios[X["brain"].isna()].between(1 / 3, 3).mean() > 0.9


def test_optional_learners_go_on_only_where_they_help():
    rng = np.random.default_rng(0)
    linear = rng.normal(size=(700, 1)) + rng.normal(size=(700, 5))
    clusters = rng.normal(size=(40, 5))[rng.integers(40, size=700)] + 0.05 * linear
    optional = {"student", "mixtures", "local", "kernel"}
    kept = []
    for values in (linear, clusters):
        data = read_data(values)
        structure = Structure(Constraints([], data.schema))
        kept.append(optional & validate(data, structure, BUILT_IN, Context(), None)[2].keys())
    assert kept[0] == set()
    assert {"mixtures", "local"} <= kept[1]
