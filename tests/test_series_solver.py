"""The solver of a series against a dense Gaussian, and the search for its clock and periods."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from mdmissing.series.core import Equations, Posterior, filtered
from mdmissing.series.windows import BLOCK, Axis
from mdmissing.structure.periods import find_periods, with_clock
from mdmissing.tables.data import read_data


def random_case(seed):
    """Return equations, two stretches with gaps, and the joint law of all their cells."""
    rng = np.random.default_rng(seed)
    d, lags = rng.integers(1, 4), np.array([0, 1, rng.integers(2, 9)])
    slopes = rng.normal(0, 0.25, (3, 3, d, d))
    slopes[:, 0] += np.eye(d) * 1.5
    equations = Equations(lags, lags, slopes, rng.normal(size=(3, d)))
    age = np.r_[np.arange(rng.integers(1, 12)), np.arange(20)]
    M, sets = np.zeros((len(age), d, len(age), d)), [sum(lags <= a) - 1 for a in age]
    for t, own in enumerate(sets):
        for k in range(own + 1):
            M[t, :, t - lags[k]] = slopes[own, k].T
    M = M.reshape(len(age) * d, -1)
    X = np.where(rng.random((len(age), d)) < rng.uniform(0.1, 0.7), np.nan, 0.0)
    X += rng.normal(size=X.shape)
    mean = np.linalg.solve(M, equations.constants[sets].ravel())
    return equations, X, age, mean, np.linalg.inv(M.T @ M)


def dense_conditional(X, mean, covariance):
    seen = ~np.isnan(X.ravel())
    gain = covariance[:, seen] @ np.linalg.inv(covariance[seen][:, seen])
    rest = (covariance - gain @ covariance[seen]).reshape(*X.shape, *X.shape)
    means = mean + gain @ (X.ravel() - mean)[seen]
    return means.reshape(X.shape), np.einsum("titj->tij", rest)


@pytest.mark.parametrize("seed", range(8))
def test_the_smoother_matches_a_dense_gaussian(seed):
    equations, X, age, mean, covariance = random_case(seed)
    posterior, seen = Posterior.of(equations, X, age), ~np.isnan(X.ravel())
    means, covariances = dense_conditional(X, mean, covariance)
    assert np.allclose(posterior.completed(), means)
    assert np.allclose(posterior.covariances(np.arange(len(X))), covariances)
    exact = stats.multivariate_normal(mean[seen], covariance[seen][:, seen]).logpdf(X.ravel()[seen])
    assert posterior.log_likelihood == pytest.approx(exact + seen.sum() * np.log(2 * np.pi) / 2)


@pytest.mark.parametrize("seed", range(8))
def test_the_filter_matches_a_dense_gaussian_given_the_past(seed):
    equations, X, age, mean, covariance = random_case(seed)
    means, covariances = filtered(equations, X, age, np.arange(len(X)))
    for t in range(len(X)):
        past = np.where(np.arange(len(X))[:, None] <= t, X, np.nan)
        exact = dense_conditional(past, mean, covariance)
        assert np.allclose(means[t], exact[0][t])
        assert np.allclose(covariances[t], exact[1][t])


@pytest.mark.parametrize("seed", range(5))
def test_windows_put_each_wanted_row_at_its_distance_from_its_neighbours(seed):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=9000).astype(float)
    ticks = np.cumsum(rng.choice([1, 2, 5000], 9000, p=[0.8, 0.1995, 0.0005])).astype(float)
    axis, wanted = Axis.of(group, ticks, rng.random((9000, 2)) < 0.8, 60), np.arange(0, 9000, 7)
    answered = []
    for window in axis.windows(axis.place(group[wanted], ticks[wanted], 1), 3000):
        assert np.array_equal(window.rows[window.steps], wanted[window.asked])
        stretch, known = np.cumsum(window.age == 0), window.rows >= 0
        starts = ticks[window.rows] - window.age + 1j * group[window.rows]
        assert pd.Series(starts[known]).groupby(stretch[known]).nunique().max() == 1
        assert window.age.max() <= 4 * BLOCK
        answered += window.asked.tolist()
    assert sorted(answered) == list(range(len(wanted)))


@pytest.mark.parametrize("periods", [[37], [10, 23], [8.7], [24, 168], [5], [365]])
def test_periods_are_found_without_a_calendar(periods):
    rng, t = np.random.default_rng(1), np.arange(3000)
    y = sum(np.sin(2 * np.pi * t / p) + np.cos(4 * np.pi * t / p) / 2 for p in periods)
    y = np.where(rng.random(3000) < 0.15, np.nan, y + rng.normal(size=3000) / 2)
    assert find_periods(y[:, None], [], True) == pytest.approx(periods, rel=0.005)


def test_noise_and_walks_seldom_get_a_period():
    rng, found = np.random.default_rng(0), []
    for n in [60, 200, 1000] * 30:
        noise = rng.normal(size=(n, 2))
        found += [find_periods(y, [], True) for y in (noise, noise.cumsum(axis=0))]
    assert np.mean([bool(each) for each in found]) < 0.04


@pytest.mark.parametrize(
    ("freq", "zone", "period"),
    [
        ("h", "Europe/Berlin", 24),
        ("D", "Europe/Berlin", 7),
        ("B", None, 5),
        ("MS", None, 12),
        ("ME", None, 12),
        ("QS", None, 4),
    ],
)
def test_the_calendar_gives_whole_periods(freq, zone, period):
    t = np.arange(30 * period)
    y = (t % period == 1) * 5 + np.random.default_rng(0).normal(size=len(t)) / 3
    times = pd.date_range("2021-03-15", periods=len(t), freq=freq, tz=zone)
    data = with_clock(read_data(pd.DataFrame({"when": times, "y": y}), time="when"))
    assert data.clock.periods == (period,)
    assert np.array_equal(np.diff(data.clock.ticks(data.time)), np.ones(len(t) - 1))
