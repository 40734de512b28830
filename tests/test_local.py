"""The neighbour search and the local method, against plain calculations."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial import KDTree

from mdmissing import LocalImputer
from mdmissing.datasets import make_clusters
from mdmissing.foundations.neighbors import EXACT_ROWS, NeighborIndex, k_means, partition
from mdmissing.imputation.core import PublishedSettings, plain_published, plain_sweep, start_values
from mdmissing.imputation.local import MAX_PUBLISHED_ROWS, solve_published

N = np.nan


def standardised_with_gaps(seed, n_rows=40, n_columns=4):
    rng = np.random.default_rng(seed)
    X = make_clusters(n_rows, n_columns, 3, seed)[0]
    X[:, 1:][rng.random((n_rows, n_columns - 1)) < 0.2] = N
    return (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)


@pytest.mark.parametrize("seed", range(10))
def test_search_agrees_with_a_k_d_tree(seed):
    rng = np.random.default_rng(seed)
    n_rows, width = rng.integers(20, 400), rng.integers(2, 12)
    points, queries = rng.normal(size=(n_rows, width)), rng.normal(size=(20, width))
    weights, allowed = rng.random(width), rng.random(n_rows) < 0.7
    queries[:, 0] = N
    found, squares = NeighborIndex(points).search(queries, 5, weights, allowed)
    roots = np.sqrt(weights[1:])
    distances, rows = KDTree(points[allowed, 1:] * roots).query(queries[:, 1:] * roots, 5)
    assert_array_equal(found, np.flatnonzero(allowed)[rows])
    assert_allclose(squares, distances**2, atol=1e-5)


def test_ties_go_to_the_earlier_row_and_a_shortfall_is_marked():
    found, squares = NeighborIndex(np.ones((3, 1))).search(np.zeros((1, 1)), 4)
    assert found.tolist() == [[0, 1, 2, -1]] and squares.tolist() == [[1, 1, 1, np.inf]]


def test_search_by_cells_finds_most_neighbours_and_scarce_donors():
    points, rng = make_clusters(6100, 8)[0], np.random.default_rng(0)
    points, queries = points[:6000], points[6000:]
    assert partition(np.zeros((EXACT_ROWS, 1)), rng, 1) is None
    index = NeighborIndex(points, k_means(points, 40, rng, 1))
    near, exact = (each.search(queries, 5)[0] for each in (index, NeighborIndex(points)))
    assert np.mean(near == exact) > 0.95
    found, _ = index.search(queries, 3, allowed=np.arange(6000) < 3)
    assert (np.sort(found) == [0, 1, 2]).all()


@pytest.mark.parametrize("seed", range(5))
def test_default_agrees_with_plain_sweeps(seed):
    Z = standardised_with_gaps(seed)
    table = np.nan_to_num(Z)
    for _ in range(3):
        table = plain_sweep(Z, table, k=6)
    assert_allclose(
        LocalImputer(n_neighbors=6, max_iter=3, snap=False).fit_transform(Z), table, atol=1e-4
    )


@pytest.mark.parametrize("method", ["synchronous", "sequential"])
@pytest.mark.parametrize(
    "init, p, stop, power, tol",
    [
        ("mean", 2, "absolute", 1, 0.05),
        ("median", 1.5, "squared", 2, 0.05),
        ("mean", 1, "iterations", 1, 0),
    ],
)
def test_published_forms_agree_with_the_plain_version(method, init, p, stop, power, tol):
    Z = standardised_with_gaps(3)
    rule = PublishedSettings(method == "sequential", 3, p, 0.4, 12, power, tol)
    expected = plain_published(start_values(Z, init, None), np.isnan(Z), rule)
    settings = {"n_neighbors": 3, "theta": 0.4, "max_iter": 12, "tol": 0.05, "snap": False}
    model = LocalImputer(method, init=init, p=p, stop=stop, **settings).fit(Z)
    assert_allclose(model.completed_, expected, atol=1e-9)
    assert_array_equal(model.transform(Z), model.completed_)


@pytest.mark.parametrize("method", ["synchronous", "sequential"])
def test_one_published_step_worked_by_hand(method):
    # The start is 40, the nearest row is (10, 50), and half a step leads to 45.
    X = [[0, 10], [10, 50], [20, 60], [9, N]]
    model = LocalImputer(method, n_neighbors=1, max_iter=1, snap=False).fit(X)
    assert model.completed_[3, 1] == pytest.approx(45)
    assert model.transform([[20, N]])[0, 1] == pytest.approx(50)


@pytest.mark.parametrize("seed", range(8))
def test_a_sequential_gap_moves_monotonically(seed):
    X = make_clusters(30, 3, 2, seed)[0].round(1)
    X[0, 0] = N
    options = {"init": "random", "stop": "iterations", "p": 1 + seed / 2, "random_state": seed}
    fits = (
        LocalImputer("sequential", max_iter=t, snap=False, **options).fit(X) for t in range(1, 9)
    )
    steps = np.diff([model.completed_[0, 0] for model in fits])
    assert (steps >= -1e-12).all() or (steps <= 1e-12).all()


def test_tied_manhattan_distances_do_not_make_a_gap_oscillate():
    X = [[0, 1], [3, 4], [2, 2], [4, 2], [2, 0], [1, 3], [0, N], [N, 0]]
    model = LocalImputer("sequential", p=1, n_neighbors=2, stop="iterations", snap=False)
    ends = [model.set_params(max_iter=t).fit(X).completed_ for t in range(200, 208)]
    assert np.ptp(ends, axis=0).max() < 1e-9


@pytest.mark.parametrize("spacing", [0.1, 0.7, 13.3])
def test_manhattan_ties_fall_as_in_exact_arithmetic(spacing):
    gaps, blocks = np.arange(24).reshape(8, 3) == 0, [slice(a, a + 1) for a in range(3)]
    rule = PublishedSettings(sequential=True, k=3, p=1, max_iter=12, tol=0)
    for X in np.random.default_rng(0).integers(5, size=(100, 8, 3)):
        x, heights = Fraction(int(X[0, 0])), np.abs(X - X[0])[:, 1:].sum(axis=1).tolist()
        centres = X[:, 0].tolist()
        for _ in range(12):
            near = sorted((heights[j] + abs(x - centres[j]), j) for j in range(1, 8))[:3]
            x = (x + Fraction(sum(centres[j] for _, j in near), 3)) / 2
        solved, _ = solve_published(spacing * X, gaps, blocks, rule)
        assert solved[0, 0] == pytest.approx(spacing * float(x))
        assert_allclose(plain_published(spacing * X, gaps, rule), solved)


def test_the_synchronous_form_can_cycle_and_then_stops_at_max_iter():
    X = [[0, N], [N, 0], [0, 6], [6, 0], [-1, -1], [8, 8]]
    for max_iter, value in [(60, 8 / 3), (61, 17 / 6)]:
        model = LocalImputer("synchronous", n_neighbors=2, max_iter=max_iter, snap=False).fit(X)
        assert model.n_iter_ == max_iter and model.completed_[0, 1] == pytest.approx(value)


def test_published_forms_refuse_a_long_table_and_their_settings_are_not_ignored():
    with pytest.raises(ValueError, match="20,000 rows.*masked"):
        LocalImputer("synchronous").fit(make_clusters(MAX_PUBLISHED_ROWS + 1, 2)[0])
    with pytest.raises(ValueError, match="theta applies only"):
        LocalImputer(theta=0.9).fit([[1, 2], [3, N]])
