"""EM against SciPy and closed forms."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from mdmissing import MixtureImputer
from mdmissing.mixtures.em import Mixture, blocks, expect, maximize, run_em
from mdmissing.tables.models import sample_rows

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


def random_case(seed, dof, width=5, n_rows=40):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(3, width, width))
    covariances = roots @ roots.transpose(0, 2, 1) / width + 0.3 * np.eye(width)
    model = Mixture(rng.dirichlet(np.full(3, 5)), rng.normal(size=(3, width)), covariances, dof)
    Z = rng.normal(size=(n_rows, width))
    Z[:, 1:][rng.random((n_rows, width - 1)) < 0.5] = N
    return model, Z


@pytest.mark.parametrize("dof", [math.inf, 3.0])
@pytest.mark.parametrize("width", [2, 5, 30, 200])
def test_conditioning_agrees_with_scipy(dof, width):
    model, Z = random_case(width, dof, width, n_rows=8)
    (block,) = blocks(Z)
    log_densities = model.posterior(block).log_density[np.argsort(block.rows)]
    for row, filled, log_density in zip(Z, model.fill(Z), log_densities, strict=True):
        o, m = ~np.isnan(row), np.isnan(row)
        densities, means = [], []
        for weight, mu, S in zip(model.weights, model.means, model.covariances, strict=True):
            densities.append(weight * stats.multivariate_t(mu[o], S[o][:, o], df=dof).pdf(row[o]))
            means.append(mu[m] + S[m][:, o] @ np.linalg.solve(S[o][:, o], (row - mu)[o]))
        assert log_density == pytest.approx(np.log(sum(densities)))
        assert_allclose(filled[m], np.array(densities) @ means / sum(densities), atol=1e-9)


@pytest.mark.parametrize(("width", "n_rows"), [(4, 600), (45, 300), (190, 20)])
def test_expected_moments_agree_with_the_textbook_over_several_blocks(width, n_rows):
    model, Z = random_case(0, math.inf, width, n_rows)
    gamma, rows, lost = np.zeros((3, n_rows)), np.zeros((3, *Z.shape)), []
    for k, (mu, S) in enumerate(zip(model.means, model.covariances, strict=True)):
        for i, o in enumerate(~np.isnan(Z)):
            r, slopes = (Z[i] - mu)[o], np.linalg.solve(S[o][:, o], S[o])
            distance = r @ np.linalg.solve(S[o][:, o], r)
            gamma[k, i] = (
                model.weights[k] * np.exp(-distance / 2) / np.linalg.det(S[o][:, o]) ** 0.5
            )
            rows[k, i] = mu + r @ slopes
            lost.append(S - S[:, o] @ slopes)
    gamma /= gamma.sum(axis=0)
    (counts, means, scatters), _ = expect(model, Z)
    assert len(list(blocks(Z))) > 1
    assert_allclose(counts, gamma.sum(axis=1))
    for k, own in enumerate(np.reshape(lost, (3, n_rows, width, width))):
        assert_allclose(means[k], gamma[k] @ rows[k] / counts[k], atol=1e-5)
        centred = rows[k] - means[k]
        assert_allclose(scatters[k], centred.T * gamma[k] @ centred + own.T @ gamma[k], atol=1e-3)


@pytest.mark.parametrize("dof", [math.inf, 3.0])
@pytest.mark.parametrize("seed", range(5))
def test_a_step_never_lowers_the_penalised_likelihood(seed, dof):
    (model, Z), prior, values = random_case(seed, dof), 0.5 * np.eye(5), []
    for _ in range(15):
        moments, likelihood = expect(model, Z)
        values.append(likelihood - model.log_dets.sum() - np.sum(model.precisions * prior) / 2)
        model = maximize(moments, prior, 2.0, dof)
    assert np.diff(values).min() > -1e-4


def test_one_gaussian_reaches_the_closed_form_for_gaps_in_one_column():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    y = np.where(x > 0.5, N, 1 + 2 * x + rng.normal(size=300))
    start = Mixture(np.ones(1), np.zeros((1, 2)), np.eye(2)[None])
    model = run_em(start, np.column_stack([x, y]), 200, pooling=0, ridge=0)
    slope, intercept = np.polyfit(x[x <= 0.5], y[x <= 0.5], 1)
    noise = np.nanvar(y - slope * x)
    assert_allclose(model.means[0], [x.mean(), intercept + slope * x.mean()], atol=1e-4)
    assert_allclose(
        model.covariances[0, 1], [slope * x.var(), slope**2 * x.var() + noise], atol=1e-3
    )


def test_a_sample_of_rows_keeps_a_sparse_column():
    Z = np.zeros((5000, 2))
    Z[20:, 1] = N
    rows = Z[sample_rows(~np.isnan(Z), 600, np.random.default_rng(0))]
    assert len(rows) <= 620 and (~np.isnan(rows[:, 1])).sum() == 20


def test_a_mixture_follows_a_curve_that_one_gaussian_cannot():
    x = np.linspace(-2, 2, 400)
    X, query = np.column_stack([x, x**2]), [[0, N], [1.8, N]]
    assert_allclose(MixtureImputer().fit(X).transform(query)[:, 1], [0, 3.24], atol=0.25)
    flat = MixtureImputer(1, family="gaussian").fit(X).transform(query)[:, 1]
    assert_allclose(flat, np.mean(x**2), atol=0.01)
