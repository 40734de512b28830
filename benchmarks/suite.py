"""The imputation suite, the peers, and a runner that scores imputers on the suite."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

from mdmissing import compare_imputers
from mdmissing.datasets import load
from mdmissing.foundations.threads import count_threads
from mdmissing.imputation.joint import joint_solution
from mdmissing.tables.imputer import TableImputer
from mdmissing.tables.models import Solution
from mdmissing.tables.types import Indicators, Layout

SUITE = (
    "iris",
    "wine",
    "cleveland",
    "segment",
    "vehicle",
    "breast_cancer",
    "vowel",
    "satimage",
    "housing",
    "letter",
)
SEEDS = (0, 1, 2)
MAX_ROWS = 600


def suite_table(name: str, seed: int = 0, max_rows: int = MAX_ROWS) -> pd.DataFrame:
    """Return at most `max_rows` random rows of a data set's features, all as floats."""
    X = load(name)[0]
    rows = np.random.default_rng(seed).permutation(len(X))[:max_rows]
    return X.iloc[rows].astype(float).reset_index(drop=True)


class MiceForestCore:
    """miceforest on an encoded matrix. It gets each label column back as one categorical."""

    def __init__(self, Z: np.ndarray, layout: Layout, iterations: int, seed: int, threads: int):
        import miceforest

        self.layout, self.iterations = layout, iterations
        self.kernel = miceforest.ImputationKernel(
            self.as_frame(Z), mean_match_candidates=0, random_state=seed
        )
        self.kernel.mice(iterations, num_threads=threads)
        self.completed = self.as_matrix(self.kernel.complete_data())

    def as_frame(self, Z: np.ndarray) -> pd.DataFrame:
        columns = {}
        for block, coding in zip(self.layout.blocks, self.layout.codings, strict=True):
            values = Z[:, block.start]
            if isinstance(coding, Indicators):
                codes = np.where(
                    np.isnan(values), -1, coding.probabilities(Z[:, block]).argmax(axis=1)
                )
                values = pd.Categorical.from_codes(codes, range(len(coding.codes)))
            columns[f"x{block.start}"] = values
        return pd.DataFrame(columns)

    def as_matrix(self, frame: pd.DataFrame) -> np.ndarray:
        parts = []
        for coding, name in zip(self.layout.codings, frame, strict=True):
            values = frame[name].to_numpy(dtype=float)[:, None]
            if frame[name].dtype == "category":
                values = coding.codes[values[:, 0].astype(int)]
            parts.append(values)
        return np.hstack(parts)

    def fill(self, Z: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """Replay the fitted models on new rows, starting from the means and modes.

        `impute_new_data` should do this, but in 6.0.5 it never counts its iterations: each one
        begins from the random start, and the start is what comes back. A column that had no gap
        at fit has no model, and keeps its mean or mode.
        """
        gaps, frame = self.as_frame(Z).isna(), self.as_frame(np.nan_to_num(Z))
        names = [name for name in self.kernel.model_training_order if gaps[name].any()]
        for iteration in range(1, self.iterations + 1):
            for name in names:
                model = self.kernel.get_model(name, dataset=0, iteration=iteration)
                values = model.predict(
                    frame.loc[gaps[name], model.feature_name()], num_threads=count_threads(n_jobs)
                )
                if frame[name].dtype == "category":
                    values = values.argmax(axis=1) if values.ndim == 2 else (values > 0.5) * 1
                frame.loc[gaps[name], name] = values
        return self.as_matrix(frame)


class MiceForest(TableImputer):
    """miceforest as a scikit-learn imputer.

    Mean matching is off: miceforest 6.0.5 fails with it on current libraries, and without it
    each fill is the model's prediction, which has the lower error.
    """

    iterations = 3

    def _solve(self, Z: np.ndarray, layout: Layout, rng: np.random.Generator) -> Solution:
        seed, threads = int(rng.integers(2**31 - 1)), count_threads(self.n_jobs)
        core = MiceForestCore(Z, layout, self.iterations, seed, threads)
        return joint_solution(Z, core.completed, core)


def iterated_trees(n_jobs: int | None = -1) -> IterativeImputer:
    """Return scikit-learn's likeness of missForest: four rounds of regression by 40 extra trees."""
    trees = ExtraTreesRegressor(40, n_jobs=n_jobs, random_state=0)
    return IterativeImputer(trees, max_iter=4, random_state=0)


def peers(n_jobs: int | None = -1) -> dict[str, Any]:
    """Return the imputers to measure against. Those that can use threads get `n_jobs`."""
    return {
        "mean": SimpleImputer(),
        "KNNImputer": KNNImputer(),
        "IterativeImputer": IterativeImputer(random_state=0),
        "iterated trees": iterated_trees(n_jobs),
        "miceforest": MiceForest(n_jobs=n_jobs),
    }


def score(
    imputers: Mapping[str, Any],
    tables: Iterable[str] = SUITE,
    seeds: Iterable[int] = SEEDS,
    max_rows: int = MAX_ROWS,
    **options: Any,
) -> pd.DataFrame:
    """Return a row for each table, seed and imputer, with the scores of `compare_imputers`.

    `options` go to that function. The hidden cells depend only on them, the table and the seed,
    so the results of separate calls can be joined.
    """
    parts, seeds = [], list(seeds)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # IterativeImputer hit max_iter.
        for name in tables:
            for seed in seeds:
                X = suite_table(name, seed, max_rows)
                part = compare_imputers(
                    X, imputers, n_repeats=1, summary=False, random_state=seed, **options
                )
                parts.append(part.drop(columns="repeat").assign(table=name, seed=seed))
    return pd.concat(parts).set_index(["table", "seed", "imputer"]).reset_index()


def by_table(scores: pd.DataFrame, metric: str = "numeric_error") -> pd.DataFrame:
    """Average the result of `score` over seeds: a row for each table, a column for each imputer."""
    means = scores.pivot_table(metric, index="table", columns="imputer")
    return means.reindex(index=scores["table"].unique(), columns=scores["imputer"].unique())


def geometric_mean(values: Any) -> Any:
    """Return the geometric mean of a sequence, or of each column of a frame."""
    means = np.exp(np.log(np.asarray(values, dtype=float)).mean(axis=0))
    return pd.Series(means, values.columns) if isinstance(values, pd.DataFrame) else float(means)
