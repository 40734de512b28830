"""Each built-in candidate has a table that it should win, so a broken one is noticed."""

import numpy as np
import pytest

from mdmissing import AutoImputer
from mdmissing.stacking.candidates import BUILT_IN, Workshop, fit_candidates
from mdmissing.tables.layout import Layout


def noise(rng):
    return rng.normal(size=(200, 12))


def linear(rng):
    X = rng.normal(size=(250, 25))
    return np.column_stack([X.sum(axis=1) + 0.5 * rng.normal(size=250), X])


def two_heavy_tailed_planes(rng):
    X, side = rng.standard_t(3, size=(500, 8)), rng.choice([-1, 1], 500)
    y = side * X.sum(axis=1) + 0.5 * rng.standard_t(3, 500)
    return np.column_stack([y, X + 8 * side[:, None]])


def many_tilted_clusters(rng):
    cluster, X = rng.integers(25, size=2000), rng.normal(size=(2000, 4))
    y = np.sum(X * rng.normal(size=(25, 4))[cluster], axis=1) + 0.05 * rng.normal(size=2000)
    return np.column_stack([y, X + 12 * rng.normal(size=(25, 4))[cluster]])


def sum_of_logarithms(rng):
    X = rng.normal(size=(400, 8))
    return np.column_stack([X.sum(axis=1) + 0.1 * rng.normal(size=400), np.sinh(2 * X)])


def near_duplicates(rng):
    return np.tile(rng.normal(size=(700, 6)), (4, 1)) + 0.01 * rng.normal(size=(2800, 6))


def smooth_in_many_columns(rng):
    X = rng.normal(size=(900, 10))
    return np.column_stack([np.sum(np.tanh(X) + 0.6 * X**2, axis=1), X])


def thresholds(rng):
    X = rng.normal(size=(800, 8))
    return np.column_stack([(X[:, 0] > 0.3) + (X[:, 1] > -0.5) * 2.0 * (X[:, 2] > 0), X])


TABLES = {
    "mean": noise,
    "gaussian": linear,
    "student": two_heavy_tailed_planes,
    "mixtures": many_tilted_clusters,
    "compressed": sum_of_logarithms,
    "local": near_duplicates,
    "kernel": smooth_in_many_columns,
    "forest": thresholds,
}


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_candidate_wins_its_own_table(name):
    rng = np.random.default_rng(0)
    truth = TABLES[name](rng)
    truth = (truth - truth.mean(axis=0)) / truth.std(axis=0)
    gaps = (rng.random(truth.shape) < 0.25) & (np.arange(truth.shape[1]) == 0)
    Z = np.where(gaps, np.nan, truth)
    shop = Workshop(Z, Layout.of_numbers(Z), rng, 1)
    fills = fit_candidates(shop, BUILT_IN).fills(Z, gaps, 1)
    errors = {each: np.sqrt(np.mean((f - truth)[gaps] ** 2)) for each, f in fills.items()}
    assert min(errors, key=errors.get) == name, errors


@pytest.mark.parametrize("name", ["gaussian", "local", "kernel", "forest"])
def test_the_winner_earns_the_most_weight(name):
    report = AutoImputer(relations=False).fit(TABLES[name](np.random.default_rng(0))).report_
    assert report.filter(like="weight_").loc[0].idxmax() == f"weight_{name}"
