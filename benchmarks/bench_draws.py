"""Multiple imputation: how often intervals cover the truth, and how like data a draw is."""

import numpy as np
import pandas as pd
from mdmissing.evaluation.scores import energy_distance
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.utils.parallel import Parallel, delayed

from mdmissing import AutoImputer, MixtureImputer, ampute, pool

from .suite import SEEDS, SUITE, geometric_mean, suite_table

N_ROWS, N_SIMULATIONS, N_IMPUTATIONS = 300, 500, 20
COVARIANCE = np.array([[1, 0.6, 0.3], [0.6, 1, 0.4], [0.3, 0.4, 1]])
POPULATIONS = {  # The clusters' centres, and the scale of the noise about them.
    "Gaussian": (np.zeros((1, 3)), 1.0),
    "clustered": (np.array([[-2.0, -1, 0], [0, 2, 1], [2, 0, -1]]), 0.7),
}


def analyse(X: np.ndarray) -> tuple[list[float], list[float]]:
    """Estimate the mean of column 1 and its slope on column 0, with robust variances."""
    x, y, n = X[:, 0] - X[:, 0].mean(), X[:, 1], len(X)
    slope = x @ y / (x @ x)
    scores = x * (y - y.mean() - slope * x)
    return [y.mean(), slope], [y.var(ddof=1) / n, scores @ scores / (x @ x) ** 2 * n / (n - 2)]


def simulate(population: str, seed: int) -> list[dict]:
    centres, scale = POPULATIONS[population]
    total = np.cov(centres.T, bias=True) + scale**2 * COVARIANCE
    truth = np.array([centres[:, 1].mean(), total[0, 1] / total[0, 0]])
    rng = np.random.default_rng(seed)
    noise = rng.multivariate_normal(np.zeros(3), COVARIANCE, N_ROWS)
    full = centres[rng.integers(len(centres), size=N_ROWS)] + scale * noise
    X = ampute(full, 0.35, "mar", columns=[1], given=[0], random_state=rng)
    ours = MixtureImputer(n_jobs=1, random_state=seed).fit(X)
    # With one incomplete column, a single round of IterativeImputer is its whole chain.
    theirs = IterativeImputer(sample_posterior=True, max_iter=1)
    seeds = rng.integers(2**31, size=N_IMPUTATIONS)
    methods = {
        "no gaps": [full, full],
        "one best fill": [ours.transform(X)] * 2,
        "IterativeImputer": [theirs.set_params(random_state=s).fit_transform(X) for s in seeds],
        "sample": ours.sample(X, N_IMPUTATIONS),
    }
    rows = []
    for method, tables in methods.items():
        estimates, variances = np.array([analyse(table) for table in tables]).transpose(1, 0, 2)
        pooled = pool(estimates, variances, df_complete=N_ROWS - 2)
        covered = ((pooled["lower"] < truth) & (truth < pooled["upper"])).to_numpy()
        width = (pooled["upper"] - pooled["lower"]).to_numpy()
        figures = {"mean covered, %": 100.0 * covered[0], "slope covered, %": 100.0 * covered[1]}
        figures |= {"width, mean": width[0], "width, slope": width[1]}
        rows.append({"data": population, "method": method, **figures})
    return rows


def coverage() -> pd.DataFrame:
    tasks = [delayed(simulate)(p, seed) for p in POPULATIONS for seed in range(N_SIMULATIONS)]
    rows = [row for result in Parallel(n_jobs=-1)(tasks) for row in result]
    return pd.DataFrame(rows).groupby(["data", "method"], sort=False).mean()


def distances() -> pd.DataFrame:
    rows = []
    for name in SUITE:
        for seed in SEEDS:
            X = suite_table(name, seed).to_numpy()
            X = X[:, X.std(axis=0) > 0]
            truth = (X - X.mean(axis=0)) / X.std(axis=0)
            Z = ampute(truth, 0.2, random_state=seed)
            ours = AutoImputer().fit(Z)
            theirs = IterativeImputer(sample_posterior=True, random_state=seed)
            tables = {
                "sample": ours.sample(Z, 1, random_state=seed)[0],
                "IterativeImputer": theirs.fit_transform(Z),
                "one best fill": ours.transform(Z),
            }
            rows.append({"table": name} | {k: energy_distance(truth, v) for k, v in tables.items()})
    table = 1000 * pd.DataFrame(rows).groupby("table", sort=False).mean()
    table.loc["geometric mean"], table.loc["mean"] = geometric_mean(table), table.mean()
    return table


BENCHMARKS = {"draws-coverage": coverage, "draws-distance": distances}
