"""The global, bisection and SNE imputers: error on the suite, time and memory."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer

from mdmissing import BisectionImputer, GlobalImputer, LocalImputer, SNEImputer, ampute
from mdmissing.foundations.imputer import TableImputer
from mdmissing.imputation.em import fit_gaussian

from .measure import in_new_process, timed
from .suite import by_table, geometric_mean, score, suite_table

DEFAULTS = {"bisection": BisectionImputer(), "global": GlobalImputer(), "SNE": SNEImputer()}
FORMS = {
    "bisection: reconstructed": BisectionImputer(descent="hard", init="mean"),
    "bisection: soft, mean start": BisectionImputer(init="mean"),
    "global: reconstructed": GlobalImputer("all_pairs"),
    "global: reconstructed, gamma 0.5": GlobalImputer("all_pairs", gamma=0.5),
    "global: sparse, mean start": GlobalImputer(init="mean"),
    "SNE: reconstructed": SNEImputer("all_pairs"),
    "SNE: sparse, no exaggeration": SNEImputer(exaggeration=1),
    "SNE: sparse, mean start": SNEImputer(init="mean"),
}


class GaussianStart(TableImputer):
    """The start of the three defaults, with nothing done after it."""

    def __init__(self, categorical: Any = None, add_indicator=False, random_state=0, verbose=False):
        self._keep_common(categorical, None, add_indicator, random_state, None, verbose)

    def _fit_core(self, Z, layout, rng):
        return fit_gaussian(Z)


REFERENCES = {"Gaussian start": GaussianStart(), "local": LocalImputer(), "KNN": KNNImputer()}


@cache
def default_scores(new_rows: bool = False) -> pd.DataFrame:
    return score(DEFAULTS | REFERENCES, new_rows=new_rows)


def over_knn(scores: pd.DataFrame, metric: str = "numeric_error") -> pd.DataFrame:
    table = by_table(scores, metric)
    return table.drop(columns="KNN").div(table["KNN"], axis=0)


def errors(new_rows: bool = False) -> pd.DataFrame:
    ratios = over_knn(default_scores(new_rows))
    ratios.loc["geometric mean"] = geometric_mean(ratios)
    return ratios


def forms() -> pd.DataFrame:
    scores = pd.concat([score(FORMS), default_scores()])
    table = pd.DataFrame(
        {
            "RMSE": geometric_mean(over_knn(scores)),
            "RMSE, worst table": over_knn(scores).max(),
            "energy distance": geometric_mean(over_knn(scores, "energy_distance")),
        }
    )
    order = [name for method in DEFAULTS for name in table.index if name.startswith(method)]
    table = table.loc[[*order, "Gaussian start", "local"]]
    return table.rename(index={name: f"{name}: default" for name in DEFAULTS})


def fill_and_score(imputer: Any, X: np.ndarray) -> dict[str, float]:
    """Hide a fifth of the standardised table `X`, and time its filling with kernels loaded."""
    truth = (X - X.mean(axis=0)) / X.std(axis=0)
    Z = ampute(truth, 0.2, random_state=0)
    imputer.fit_transform(Z[:200])
    filled, seconds = timed(lambda: imputer.fit_transform(Z))
    return {"seconds": seconds, "RMSE": float(np.sqrt(np.mean((filled - truth)[np.isnan(Z)] ** 2)))}


def letter() -> pd.DataFrame:
    X = suite_table("letter", max_rows=10_000).to_numpy()
    imputers = DEFAULTS | {"KNNImputer": KNNImputer()}
    table = pd.DataFrame({name: fill_and_score(each, X) for name, each in imputers.items()}).T
    table.insert(1, "times as fast", table["seconds"]["KNNImputer"] / table["seconds"])
    return table


def fill_clusters(name: str, n_rows: int) -> dict[str, float]:
    """Fill a draw from a mixture of 50 correlated Gaussians in 20 columns."""
    rng = np.random.default_rng(0)
    means, loadings = rng.normal(size=(50, 20)), 0.4 * rng.normal(size=(50, 4, 20))
    component, X = rng.integers(50, size=n_rows), 0.2 * rng.normal(size=(n_rows, 20))
    for k in range(50):
        X[component == k] += means[k] + rng.normal(size=(np.sum(component == k), 4)) @ loadings[k]
    return fill_and_score(DEFAULTS[name], X)


def scaling() -> pd.DataFrame:
    rows = []
    for name in DEFAULTS:
        for n_rows in (10_000, 100_000):
            scores, peak = in_new_process(fill_clusters, name, n_rows)
            rows.append({"imputer": name, "rows": n_rows, **scores, "peak MB": peak})
    return pd.DataFrame(rows).set_index(["imputer", "rows"])


BENCHMARKS = {
    "thesis-error": errors,
    "thesis-forms": forms,
    "thesis-new-rows": lambda: errors(new_rows=True),
    "thesis-speed-letter": letter,
    "thesis-speed-scaling": scaling,
}
