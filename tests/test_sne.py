"""The SNE objective and its descent. tests/test_global.py covers what the pair methods share."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import approx_fprime, brentq
from scipy.special import softmax
from scipy.stats import entropy

from mdmissing import SNEImputer
from mdmissing.datasets import load
from mdmissing.imputation.core import (
    Schedule,
    find_beta,
    guarded_descent,
    make_divergence,
    plain_descent,
)
from mdmissing.imputation.joint import make_pairing
from mdmissing.tables.types import Layout

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def hide(X, seed=0, rate=0.2):
    gaps = np.random.default_rng(seed).random(X.shape) < rate
    return np.where(gaps, np.nan, (X - X.mean(axis=0)) / X.std(axis=0))[~gaps.all(axis=1)]


def problem(seed, k=None, n_rows=16, rate=0.35):
    rng = np.random.default_rng(seed)
    Z = hide(rng.normal(size=(n_rows, 4)).cumsum(axis=1), seed, rate)
    pairing = make_pairing(Z, Layout.of_numbers(Z), "random", k, rng)
    return pairing, pairing.pairs()


@pytest.mark.parametrize("seed", range(4))
def test_widths_and_cost_match_the_definitions(seed):
    pairing, pairs = problem(seed)
    Z, X, beta = pairing.Z, pairing.start, find_beta(pairs, 3)
    costs, _ = make_divergence(pairs, beta)(X)
    for i in range(len(Z)):
        others = [j for j in range(len(Z)) if j != i and not np.isnan(Z[i] + Z[j]).all()]
        p = softmax(-beta[i] * 4 * np.nanmean((Z[others] - Z[i]) ** 2, axis=1))
        logits = -beta[i] * np.sum((X[others] - X[i]) ** 2, axis=1)
        log_q = logits - np.logaddexp.reduce(logits)
        assert np.exp(entropy(p)) == pytest.approx(min(3, (len(others) + 1) / 2), rel=1e-3)
        assert costs[i, 0] == pytest.approx(-entropy(p) - p @ log_q)


@pytest.mark.parametrize("k", [None, 6])
@pytest.mark.parametrize("exaggeration", [1, 4])
def test_gradient_matches_finite_differences(k, exaggeration):
    pairing, pairs = problem(0, k)
    cost = make_divergence(pairs, np.minimum(find_beta(pairs, 3), 5), exaggeration)
    numeric = approx_fprime(pairing.start.ravel(), lambda x: cost(x.reshape(-1, 4))[0].sum())
    assert_allclose(cost(pairing.start)[1].ravel(), numeric, atol=1e-4)


def test_small_guarded_steps_are_scaled_and_clipped():
    pairing, pairs = problem(1, n_rows=30, rate=0.2)
    box, gaps = (pairing.layout.low, pairing.layout.high), np.isnan(pairing.Z)
    cost, momenta = make_divergence(pairs, find_beta(pairs, 8)), [0.0, 0.2, 0.7, 0.4]
    before = x = pairing.start
    for momentum in momenta:
        step = -0.02 * gaps * cost(x)[1] / cost.curvature() + momentum * (x - before)
        before, x = x, np.clip(x + step, *box)
    found, _ = guarded_descent(cost, pairing.start, gaps, box, Schedule(0.02, momenta, 0))
    assert_allclose(found, x)


@pytest.mark.parametrize("name", ["iris", "segment"])
@pytest.mark.parametrize("method", ["sparse", "all_pairs"])
@pytest.mark.parametrize(("rate", "momentum"), [(0.5, 0.5), (0.5, 0.99), (1e4, 0.9)])
def test_descent_never_diverges(name, method, rate, momentum):
    X = load(name)[0].to_numpy(float)[:150]
    Z = hide(X[:, X.std(axis=0) > 0])
    model = SNEImputer(method, learning_rate=rate, momentum=momentum).fit(Z)
    curve = model.loss_curve_
    assert (np.diff(curve) <= 0).all() and 0 <= curve[-1] < curve[0]


def test_the_plain_descent_is_the_published_formula():
    X = np.random.default_rng(2).normal(size=(30, 4)).cumsum(axis=1)
    Z = hide(X)
    Z = (Z - np.nanmean(Z, axis=0)) / np.nanstd(Z, axis=0)
    pairs = make_pairing(Z, Layout.of_numbers(Z), "mean", None, None).pairs()
    cost, before, x = make_divergence(pairs, find_beta(pairs, 8)), 0, np.nan_to_num(Z)
    for step in range(5):
        gradient = approx_fprime(x.ravel(), lambda z: cost(z.reshape(Z.shape))[0].sum())
        move = -0.01 * gradient.reshape(Z.shape) + (step > 0) * rising(step) * (x - before)
        before, x = x, x + np.isnan(Z) * move
    settings = {"perplexity": 8, "learning_rate": 0.01, "momentum": rising, "max_iter": 5}
    model = SNEImputer("all_pairs", descent="plain", snap=False, **settings).fit(Z)
    assert_allclose(model.completed_, x, atol=1e-5)


@pytest.mark.parametrize("rate", [1, 1e300])
def test_a_plain_descent_that_blows_up_is_refused(rate):
    with pytest.raises(ValueError, match="diverged.*learning_rate"):
        SNEImputer("all_pairs", descent="plain", learning_rate=rate).fit(
            load("iris")[0].mask(np.eye(150, 4) > 0)
        )


def test_the_plain_descent_fills_each_new_row_on_its_own():
    Z = hide(load("iris")[0].to_numpy())
    model = SNEImputer("all_pairs", descent="plain", snap=False).fit(Z[::2])
    alone = [model.transform(row[None])[0] for row in Z[1::10]]
    assert_allclose(alone, model.transform(Z[1::10]), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("rate", "momentum"), [(0.5, 0.5), (100, 0.9), (0.5, 3)])
def test_the_guarded_descent_ends_at_a_stationary_table(seed, rate, momentum):
    pairing, pairs = problem(seed)
    box, gaps = (pairing.layout.low, pairing.layout.high), np.isnan(pairing.Z)
    cost = make_divergence(pairs, np.minimum(find_beta(pairs, 4), 2), 2)
    schedule = Schedule(rate, [momentum] * 2000, 1e-8)
    x, _ = guarded_descent(cost, pairing.start, gaps, box, schedule)
    slopes = approx_fprime(x.ravel(), lambda z: cost(z.reshape(x.shape))[0].sum()).reshape(x.shape)
    assert_allclose(np.clip(x - slopes, *box)[gaps], x[gaps], atol=1e-3)


def test_momentum_does_not_leave_a_gap_at_the_end_of_its_range():
    X = [[9, np.nan], [7, 5], [6, 8], [5, 3]]
    filled = SNEImputer("all_pairs", snap=False).fit_transform(X)
    assert filled[0, 1] == pytest.approx(7.601, abs=1e-3)


@pytest.mark.parametrize("guarded", [True, False])
@pytest.mark.parametrize(("rate", "momentum"), [(None, 0.5), (None, 0.95), (1e-4, 0)])
def test_a_descent_stops_early_only_where_the_gradient_is_small(guarded, rate, momentum):
    for seed in range(4):
        pairing, pairs = problem(seed, n_rows=8, rate=0.15)
        box, gaps = (pairing.layout.low, pairing.layout.high), np.isnan(pairing.Z)
        cost = make_divergence(pairs, np.full((len(gaps), 1), 0.5), 2)
        schedule = Schedule(rate, [momentum] * 400, 1e-3)
        if guarded:
            x, history = guarded_descent(cost, pairing.start, gaps, box, schedule)
        else:
            x, history = plain_descent(cost, pairing.start, gaps, schedule)
        slopes = approx_fprime(x.ravel(), lambda z, C=cost: C(z.reshape(-1, 4))[0].sum())
        aim = x - slopes.reshape(x.shape) / cost.curvature()
        step = (np.clip(aim, *box) if guarded else aim) - x
        assert (len(history) <= 400) == (np.abs(step[gaps]).max() < 1e-3) == (rate is None)


@pytest.mark.parametrize("init", ["mean", "median", "random"])
def test_step_zero_fills_the_gaps_and_computes_the_objective(init):
    Z = hide(np.random.default_rng(3).normal(size=(12, 4)).cumsum(axis=1), rate=0.1)
    Z = (Z - np.nanmean(Z, axis=0)) / np.nanstd(Z, axis=0)
    settings = {"descent": "plain", "perplexity": 4, "init": init, "snap": False}
    model = SNEImputer("all_pairs", tol=1e6, **settings).fit(Z)  # It stops before any step.
    start, expected = model.completed_, 0
    if init == "random":
        assert np.nanmin(np.abs(start[:, None] - Z), axis=1).max() < 1e-12
    else:
        centre = getattr(np, f"nan{init}")(Z, axis=0)
        assert_allclose(start, np.where(np.isnan(Z), centre, Z), atol=1e-12)
    for i in range(len(Z)):
        partial = 4 * np.nanmean((np.delete(Z, i, axis=0) - Z[i]) ** 2, axis=1)
        full = np.sum((np.delete(start, i, axis=0) - start[i]) ** 2, axis=1)
        beta = brentq(lambda b, s=partial: np.exp(entropy(softmax(-b * s))) - 4, 0, 1e3)
        expected += entropy(softmax(-beta * partial), softmax(-beta * full))
    assert model.loss_curve_ == pytest.approx([expected], rel=1e-3)


def rising(step):
    return 0.5 if step < 3 else 0.8


def test_momentum_may_vary_by_step():
    Z = hide(load("iris")[0].to_numpy())
    varying, constant = (SNEImputer("all_pairs", momentum=m).fit(Z) for m in (rising, 0.5))
    assert_array_equal(varying.loss_curve_[:4], constant.loss_curve_[:4])
    assert not np.array_equal(varying.completed_, constant.completed_)
    assert_array_equal(pickle.loads(pickle.dumps(varying)).transform(Z), varying.transform(Z))


def test_tol_and_max_iter_stop_the_descent():
    Z = hide(load("iris")[0].to_numpy())
    assert SNEImputer(max_iter=7, tol=0).fit(Z).n_iter_ == 8
    assert SNEImputer(max_iter=500, tol=0.01).fit(Z).n_iter_ < 100


@pytest.mark.parametrize(
    "settings",
    [
        {"perplexity": 0.5},
        {"exaggeration": 0.5},
        {"descent": "steep"},
        {"learning_rate": 0},
        {"momentum": 1},
        {"momentum": lambda step: step / 10},
    ],
)
def test_values_out_of_range_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        SNEImputer(**settings).fit(np.eye(3))
