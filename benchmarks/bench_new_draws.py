"""Fit on some rows of a real table and draw for others: later ones, or other groups'."""

import warnings

import numpy as np
import pandas as pd
from scipy import stats

from mdmissing import ChainedImputer

from .bench_new_rows import cases
from .everyday import ambiguous, mean_ratio, numbers_of

DRAWS = 5


def blank_columns(imputer: ChainedImputer, table: pd.DataFrame) -> list[str]:
    """Return every fourth column of numbers that is no key, counting from the last."""
    return [name for name in numbers_of(table) if name not in (imputer.group_, imputer.time_)][::-4]


def score(draws: np.ndarray, truth: np.ndarray, cells: np.ndarray) -> tuple[float, float]:
    """Return the cover of the draws' 90% intervals, and the error of their mean over that of 0."""
    cells, count = cells & ~np.isnan(truth + draws[0]), len(draws)
    if not cells.any():
        return np.nan, np.nan
    draws, truth = draws[:, cells], truth[cells]
    margin = stats.t.ppf(0.95, count - 1) * np.sqrt(1 + 1 / count) * draws.std(axis=0, ddof=1)
    misses = np.abs(draws.mean(axis=0) - truth)
    return 100 * np.mean(misses <= margin + 1e-6), np.linalg.norm(misses) / np.linalg.norm(truth)


def trial(
    imputer: ChainedImputer, truth: pd.DataFrame, table: pd.DataFrame, fitted: np.ndarray
) -> dict[str, tuple[float, float]]:
    """Score the draws for the rows that are not `fitted`, in which some columns are left blank."""
    numbers, blank = numbers_of(truth), blank_columns(imputer, table)
    new = table[~fitted].assign(**dict.fromkeys(blank, np.nan))
    centre, scale = table.loc[fitted, numbers].mean(), truth[numbers].std()
    true, *draws = (
        ((each[numbers].astype(float) - centre) / scale).to_numpy()
        for each in [truth[~fitted], *imputer.sample(new, DRAWS)]
    )
    gaps, is_blank = new[numbers].isna().to_numpy(), numbers.isin(blank)
    kinds = {"scattered gaps": gaps & ~is_blank, "blank columns": gaps & is_blank}
    return {kind: score(np.array(draws), true, cells) for kind, cells in kinds.items()}


def results(half: str) -> pd.DataFrame:
    """Return a row for each split in which a group or a time is found, and each kind of gap."""
    rows = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        for name, split, truth, table, fitted in cases(half):
            imputer = ChainedImputer(categorical=ambiguous(table), n_jobs=1).fit(table[fitted])
            if (imputer.group_, imputer.time_) != (None, None):
                for kind, figures in trial(imputer, truth, table, fitted).items():
                    rows[name, split, kind] = figures
    found = pd.DataFrame(rows, ["covered", "error"]).T.dropna()
    return found.rename_axis(["table", "split", "gaps"])


def summary(half: str = "held out") -> pd.DataFrame:
    return pd.DataFrame(
        {
            f"{split}, {kind}": {
                "Tables": str(len(found)),
                "90% intervals cover, %": found["covered"].mean(),
                "Tables where they cover under 70%": str(np.sum(found["covered"] < 70)),
                "Error ÷ the mean's": mean_ratio(found["error"]),
                "The same, on the worst table": found["error"].max(),
            }
            for (split, kind), found in results(half).groupby(["split", "gaps"])
        }
    )


BENCHMARKS = {"new-rows-draws": summary}
