"""The pair machinery and the global method, against loops that follow the formulas."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime, minimize, minimize_scalar

from mdmissing import GlobalImputer, SNEImputer
from mdmissing.imputation.core import Pairs, majorize, make_stress
from mdmissing.imputation.global_method import minimize_stress, pair_weights
from mdmissing.imputation.joint import MAX_ALL_PAIRS_ROWS, make_pairing
from mdmissing.tables.encoding import fit_encoder
from mdmissing.tables.frames import open_table
from mdmissing.tables.schema import declare, infer_schema
from mdmissing.tables.types import Layout

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


def table(seed, n_rows=14, width=4, rate=0.25):
    """Return a standardised table with gaps and no empty row."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, width)).cumsum(axis=1)
    gaps = rng.random(X.shape) < rate
    gaps[gaps.all(axis=1), 0] = False
    X[gaps] = N
    return (X - np.nanmean(X, axis=0)) / np.nanstd(X, axis=0)


def pairing_of(Z, k=None, init="random"):
    return make_pairing(Z, Layout.of_numbers(Z), init, k, np.random.default_rng(0))


def plain_stress(filled, Z, gamma):
    total = 0.0
    for i, j in combinations(range(len(Z)), 2):
        shared = ~np.isnan(Z[i] + Z[j])
        if shared.any():
            target = np.linalg.norm((Z[i] - Z[j])[shared]) / shared.mean() ** gamma
            total += (np.linalg.norm(filled[i] - filled[j]) - target) ** 2
    return total


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("gamma", [0, 0.5])
def test_stress_is_the_sum_over_pairs(seed, gamma):
    Z = table(seed, rate=0.4)
    pairing = pairing_of(Z)
    value, _ = make_stress(pairing.pairs(), gamma)(pairing.start)
    assert value == pytest.approx(plain_stress(pairing.start, Z, gamma))


@pytest.mark.parametrize("k", [None, 3])
@pytest.mark.parametrize("gamma", [0, 0.5])
def test_gradient_matches_finite_differences_where_rows_coincide(k, gamma):
    Z = table(0)
    Z[:2] = [0.1, N, 0.3, 0.2]
    pairing = pairing_of(Z, k, "mean")
    pairs, start = pairing.pairs(), pairing.start
    stress = make_stress(pairs, gamma, pair_weights(pairs) if k else None)
    numeric = approx_fprime(start.ravel(), lambda x: stress(x.reshape(Z.shape))[0])
    assert_allclose(stress(start)[1].ravel(), numeric, atol=1e-4)


@pytest.mark.parametrize("k", [None, 3])
def test_the_compiled_pairs_follow_the_formulas_for_old_and_new_rows(k):
    Z = table(8, n_rows=20)
    pairing = pairing_of(Z[:14], k)

    def check(rows, gaps, pairs):
        plain = Pairs(pairs.partners, pairs.partial, pairs.overlap, pairs.fixed)
        slopes = np.random.default_rng(0).normal(size=pairs.partners.shape)
        assert_allclose(pairs.squared_distances(rows), plain.squared_distances(rows))
        assert_allclose(pairs.gradient(rows, slopes), plain.gradient(rows, slopes))
        return rows

    check(pairing.start, None, pairing.pairs())
    pairing.fill_new(Z[14:], pairing.start, check, None)


def test_partners_are_the_nearest_other_rows_on_the_observed_cells():
    Z = table(1, n_rows=200)
    pairing = pairing_of(Z, 5, "gaussian")
    distances = np.nansum((Z[:, None] - pairing.start) ** 2, axis=2)
    np.fill_diagonal(distances, np.inf)
    found = np.take_along_axis(distances, pairing.pairs().partners, axis=1)
    assert_allclose(found, np.sort(distances, axis=1)[:, :5], atol=1e-5)


def test_a_row_among_many_copies_is_not_its_own_partner():
    partners = pairing_of(np.array([[0.0, 1], [1, N]] * 20), 3, "mean").pairs().partners
    assert (partners != np.arange(40)[:, None]).all()


def test_a_label_column_counts_once_in_the_overlap():
    frame = pd.DataFrame({"x": [1, N, 3, 4], "word": ["a", "b", "c", None]})
    schema, columns = infer_schema(open_table(frame), declare(open_table(frame)))
    values = schema.values(columns)
    encoder = fit_encoder(values, schema.types)
    pairing = make_pairing(encoder.encode(values), encoder.layout, "mean", None, None)
    assert_allclose(pairing.pairs().overlap[:2], [[0.5, 1, 0.5], [0.5, 0.5, 0]])


def test_all_pairs_finds_the_minimum_of_the_plain_stress():
    Z = table(2, n_rows=9)
    gaps, filled = np.isnan(Z), np.nan_to_num(Z)

    def objective(values):
        filled[gaps] = values
        return plain_stress(filled, Z, 0)

    best = minimize(objective, filled[gaps])
    model = GlobalImputer("all_pairs", tol=0, max_iter=100, snap=False).fit(Z)
    assert_allclose(model.completed_[gaps], best.x, atol=1e-3)
    assert model.loss_curve_[-1] == pytest.approx(best.fun)
    assert (np.diff(model.loss_curve_) <= 1e-12).all() and model.n_iter_ > 2


@pytest.mark.parametrize("init", ["median", "random", "gaussian"])
def test_the_convex_form_forgets_its_start(init):
    Z = table(3, n_rows=40)
    fills = [
        GlobalImputer("all_pairs", init=i, tol=0, snap=False).fit_transform(Z)
        for i in ("mean", init)
    ]
    assert_allclose(*fills, atol=1e-3)


def test_a_new_row_minimises_its_own_stress():
    Z = table(4, n_rows=12, rate=0)
    row = np.array([0.4, N, 0.2, 0.9])
    best = minimize_scalar(
        lambda x: plain_stress(np.vstack([Z, np.nan_to_num(row, nan=x)]), np.vstack([Z, row]), 0)
    )
    filled = GlobalImputer("all_pairs", max_iter=300, snap=False).fit(Z).transform([row])
    assert filled[0, 1] == pytest.approx(best.x, abs=1e-3)


@pytest.mark.parametrize("gamma", [0, 0.5, 1])
def test_majorisation_never_raises_a_rows_stress(gamma):
    Z = table(5, n_rows=40)
    pairing = pairing_of(Z[:30], 6)

    def check(start, gaps, pairs):
        stress = make_stress(pairs, gamma, pair_weights(pairs))
        values = [stress(majorize(stress, start, gaps, n))[0] for n in range(8)]
        assert (np.diff(values) <= 1e-12).all()
        return start

    for row in Z[30:]:
        pairing.fill_new(row[None], pairing.start, check, None)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("k", [None, 3])
def test_majorisation_alone_and_the_rounds_reach_the_same_table(seed, k):
    Z = table(seed)
    pairing, gaps = pairing_of(Z, k), np.isnan(Z)
    stress = make_stress(pairing.pairs(), 0)
    solved, history = minimize_stress(stress, pairing.start, gaps, 500, 0)
    slow = majorize(stress, np.nan_to_num(Z), gaps, 3000)
    assert history[-1] <= stress(slow)[0] + 1e-9
    assert_allclose(solved, slow, atol=0.02)


@pytest.mark.parametrize("gamma", [0, 0.5, 1])
def test_the_rounds_stop_only_where_the_gradient_promises_little(gamma):
    for seed in range(10):
        Z = table(seed)
        pairing, gaps = pairing_of(Z), np.isnan(Z)
        stress = make_stress(pairing.pairs(), gamma)
        solved, history = minimize_stress(stress, pairing.start, gaps, 500, 1e-6)
        gain = history[-1] - stress(majorize(stress, solved, gaps, 1))[0]
        assert len(history) < 500 and gain < 1e-5 * max(history[-1], 1)


@pytest.mark.parametrize("max_iter", [1, 2, 30, 31, 34])
def test_max_iter_counts_the_steps_of_all_rounds(max_iter):
    model = GlobalImputer(gamma=0.5, max_iter=max_iter, tol=0).fit(table(0, n_rows=120))
    assert model.n_iter_ == max_iter + 1 and (np.diff(model.loss_curve_) <= 1e-12).all()


@pytest.mark.parametrize("make", [GlobalImputer, SNEImputer])
class TestBothPairMethods:
    def test_all_pairs_refuses_a_large_table(self, make):
        with pytest.raises(ValueError, match="at most 3,000 rows.*method='sparse'"):
            make("all_pairs").fit(table(0, MAX_ALL_PAIRS_ROWS + 1))

    def test_threads_change_nothing_when_the_work_is_split(self, make):
        Z = table(6, n_rows=600, width=18)
        one, two = (make("all_pairs", max_iter=2, n_jobs=n).fit(Z[:500]) for n in (1, 2))
        assert_array_equal(one.transform(Z + 1e-3), two.transform(Z + 1e-3))
        assert_array_equal(one.completed_, two.completed_)

    @pytest.mark.parametrize("init", ["mean", "random"])
    def test_all_pairs_fills_each_new_row_on_its_own(self, make, init):
        Z = table(7, n_rows=50)
        model = make("all_pairs", init=init).fit(Z[:40])
        alone = [model.transform(row[None])[0] for row in Z[40:]]
        assert_allclose(alone, model.transform(Z[40:]), atol=1e-6)

    @pytest.mark.parametrize("method", ["sparse", "all_pairs"])
    def test_a_row_that_overlaps_no_other_keeps_its_start(self, make, method):
        X = np.array([[1, N], [3, N], [N, 5], [N, 7.0]])
        filled = make(method, init="mean", snap=False).fit_transform(X)
        assert_allclose(filled, [[1, 6], [3, 6], [2, 5], [2, 7]])

    def test_the_default_follows_a_curve_that_its_start_cannot(self, make):
        x = np.linspace(-2, 2, 200)
        X = np.column_stack([x, np.where(np.arange(200) % 9 == 4, N, x**2)])
        assert np.abs(make().fit_transform(X)[:, 1] - x**2).max() < 0.4

    def test_a_table_searched_by_cells_is_filled_as_well(self, make, monkeypatch):
        rng = np.random.default_rng(0)
        truth = rng.normal(size=(4000, 2)) @ rng.normal(size=(2, 8))
        X = np.where(rng.random(truth.shape) < 0.2, N, truth)
        exact = make().fit(X[:3500]).transform(X) - truth
        monkeypatch.setattr("mdmissing.foundations.neighbors.EXACT_ROWS", 1000)
        assert (make().fit(X[:3500]).transform(X) - truth).std() < 1.1 * exact.std()


@pytest.mark.parametrize(
    "settings",
    [
        {"gamma": 1.5},
        {"n_neighbors": 0},
        {"n_neighbors": 5, "method": "all_pairs"},
        {"max_iter": 0},
        {"tol": -1},
    ],
)
def test_values_out_of_range_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        GlobalImputer(**settings).fit(table(0))
