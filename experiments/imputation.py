"""The model problem, the imputers and the settings of thesis section 3.1."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

from mdmissing import (
    AutoImputer,
    BisectionImputer,
    GlobalImputer,
    LocalImputer,
    MixtureImputer,
    SNEImputer,
    compare_imputers,
)
from mdmissing.evaluation.amputation import Mechanism

NOISE = 0.15


def curve(t: np.ndarray) -> np.ndarray:
    """Return the points of the model problem's curve at the positions `t`."""
    waves = [np.sin(np.pi * t), np.cos(1.5 * np.pi * t), np.sin(2 * np.pi * t)]
    return np.column_stack([t, 2 * t**2 - 1, *waves])


def model_problem(n_rows: int, seed: int = 0) -> pd.DataFrame:
    """Draw noisy points of the curve."""
    rng = np.random.default_rng(seed)
    rows = curve(rng.uniform(-1, 1, n_rows)) + NOISE * rng.normal(size=(n_rows, 5))
    return pd.DataFrame(rows).add_prefix("x")


def compared_imputers(n_jobs: int | None = 1) -> dict[str, Any]:
    """Return the imputers of the experiments, by name. Ours give their fills unsnapped."""
    ours: dict[str, Any] = {"snap": False, "n_jobs": n_jobs}
    trees = ExtraTreesRegressor(40, n_jobs=n_jobs)
    return {
        "local, thesis": LocalImputer("synchronous", **ours),
        "global, thesis": GlobalImputer("all_pairs", **ours),
        "bisection, thesis": BisectionImputer(descent="hard", init="mean", **ours),
        "SNE, thesis": SNEImputer("all_pairs", descent="plain", **ours),
        "local, default": LocalImputer(**ours),
        "global, default": GlobalImputer(**ours),
        "bisection, default": BisectionImputer(**ours),
        "SNE, default": SNEImputer(**ours),
        "MixtureImputer": MixtureImputer(**ours),
        "AutoImputer": AutoImputer(**ours),
        "mean": SimpleImputer(),
        "KNNImputer": KNNImputer(),
        "IterativeImputer": IterativeImputer(),
        "iterated trees": IterativeImputer(trees, max_iter=4),
    }


RATES = (0.05, 0.2, 0.35, 0.5)
SETTINGS: tuple[tuple[Mechanism, float], ...] = (
    *(("mcar", rate) for rate in RATES),
    ("mar", 0.2),
    ("mnar", 0.2),
)


def sweep(
    tables: Mapping[str, pd.DataFrame],
    imputers: Mapping[str, Any],
    settings: Iterable[tuple[Mechanism, float]] = SETTINGS,
    n_repeats: int = 1,
) -> pd.DataFrame:
    """Return the scores of every imputer, on every table, in every setting and repeat."""
    parts = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # IterativeImputer hit max_iter.
        for mechanism, rate in settings:
            for name, X in tables.items():
                scores = compare_imputers(
                    X, imputers, rate=rate, mechanism=mechanism, n_repeats=n_repeats, summary=False
                )
                parts.append(scores.assign(table=name, mechanism=mechanism, rate=rate))
    return pd.concat(parts, ignore_index=True)
