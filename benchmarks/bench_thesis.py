"""The thesis' imputers: error on the suite."""

from functools import cache

import pandas as pd
from sklearn.impute import KNNImputer

from mdmissing import BisectionImputer, GlobalImputer, LocalImputer, SNEImputer
from mdmissing.mixtures.em import fit_gaussian
from mdmissing.tables.imputer import TableImputer
from mdmissing.tables.models import Solution

from .suite import by_table, geometric_mean, score

DEFAULTS = {"bisection": BisectionImputer(), "global": GlobalImputer(), "SNE": SNEImputer()}
FORMS = {
    "bisection: reconstructed": BisectionImputer(descent="hard", init="mean"),
    "bisection: soft, mean start": BisectionImputer(init="mean"),
    "global: reconstructed": GlobalImputer("all_pairs"),
    "global: reconstructed, gamma 0.5": GlobalImputer("all_pairs", gamma=0.5),
    "global: sparse, mean start": GlobalImputer(init="mean"),
    "SNE: reconstructed": SNEImputer("all_pairs", descent="plain"),
    "SNE: all pairs, guarded": SNEImputer("all_pairs"),
    "SNE: sparse, no exaggeration": SNEImputer(exaggeration=1),
    "SNE: sparse, mean start": SNEImputer(init="mean"),
}


class GaussianStart(TableImputer):
    """The start of the three defaults, with nothing done after it."""

    def _solve(self, Z, layout, rng):
        return Solution(fit_gaussian(Z))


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


def sweeps() -> pd.DataFrame:
    counts = {n: LocalImputer(max_iter=n) for n in (1, 2, 3, 10)}
    errors = by_table(score(counts))
    ratios = errors.div(errors[2], axis=0)
    summary = {"geometric mean": geometric_mean(ratios), "best table": ratios.min()}
    return (
        pd.DataFrame(summary | {"worst table": ratios.max()})
        .rename_axis("sweeps")
        .map("{:.3f}".format)
    )


BENCHMARKS = {
    "thesis-error": errors,
    "thesis-forms": forms,
    "thesis-sweeps": sweeps,
    "thesis-new-rows": lambda: errors(new_rows=True),
}
