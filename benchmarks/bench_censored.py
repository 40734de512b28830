"""Pool means and slopes when 30% of a column is below a limit of detection."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from mdmissing import ChainedImputer
from mdmissing.chained.core import intervals

SAMPLES, ROWS, DRAWS, SWEEPS = 200, 200, 5, 3
CENSORED, HIDDEN = 0.3, 0.1
CENTRES = {"normal": 5.0, "lognormal": 0.0}  # Of the score, whose deviation is 1.
SLOPES = {"slope, as outcome": 0.6, "slope, as predictor": 0.5}


def sample(shape: str, rng: np.random.Generator) -> tuple[pd.DataFrame, float]:
    """Return a table in which x leads to y and y to z, and the limit of y."""
    x, own, noise = rng.normal(size=(3, ROWS))
    score = CENTRES[shape] + SLOPES["slope, as outcome"] * x + 0.8 * own
    z = SLOPES["slope, as predictor"] * score + noise
    undo = np.exp if shape == "lognormal" else np.positive
    y, limit = undo(score), undo(CENTRES[shape] + stats.norm.ppf(CENSORED))
    table = pd.DataFrame({"x": x, "y": np.where(y < limit, f"<{limit}", y.astype(str)), "z": z})
    return table.mask(rng.random(table.shape) < [0, HIDDEN, HIDDEN]), limit


def analyse(table: pd.DataFrame, shape: str) -> np.ndarray:
    """Return the mean and the two slopes, and below them their variances."""
    x, y, z = table.to_numpy(float).T
    y = np.log(y) if shape == "lognormal" else y
    lines = stats.linregress(x, y), stats.linregress(y, z)
    errors = [stats.sem(y), *(line.stderr for line in lines)]
    return np.array([[y.mean(), *(line.slope for line in lines)], np.square(errors)])


def trial(shape: str, seed: int) -> np.ndarray:
    """Return the errors and the half widths of the draws, and then of half the limit."""
    table, limit = sample(shape, np.random.default_rng(seed))
    truth = np.array([CENTRES[shape], *SLOPES.values()])
    imputer = ChainedImputer(group=None, time=None, random_state=seed, n_jobs=1).fit(table)
    tables = imputer.sample(table, DRAWS, n_sweeps=SWEEPS)
    Q, U = np.stack([analyse(each, shape) for each in tables], axis=1)
    pooled = intervals(Q, U, ROWS - 2, 0.95)
    halved = table.dropna().replace(f"<{limit}", str(limit / 2))
    estimates, variances = analyse(halved, shape)
    reach = stats.t.ppf(0.975, len(halved) - 2) * np.sqrt(variances)
    ours = pooled["estimate"] - truth, pooled["upper"] - pooled["estimate"]
    return np.array([ours, (estimates - truth, reach)])


def coverage() -> pd.DataFrame:
    rows = {}
    for shape in CENTRES:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            trials = np.array([trial(shape, seed) for seed in range(SAMPLES)])
        bias = trials[:, :, 0].mean(axis=0)
        cover = 100 * np.mean(np.abs(trials[:, :, 0]) <= trials[:, :, 1], axis=0)
        for k, name in enumerate(["mean", *SLOPES]):
            rows[shape, name] = {
                "bias": f"{bias[0, k]:+.3f}",
                "coverage, %": cover[0, k],
                "half the limit: bias": f"{bias[1, k]:+.3f}",
                "half the limit: coverage, %": cover[1, k],
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["column", "estimate"])


BENCHMARKS = {"censored": coverage}
