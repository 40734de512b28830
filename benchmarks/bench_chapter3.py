"""The experiments of thesis section 3.1, with every imputer in every setting."""

from functools import cache

import pandas as pd

from experiments.ecoc import accuracy_curves, every_pair, halve
from experiments.imputation import SETTINGS, compared_imputers, sweep
from mdmissing.datasets import load
from mdmissing.ecoc import NewtonLogistic

from .suite import geometric_mean, suite_table

TABLES = ("wine", "housing", "segment", "cleveland", "iris")


@cache
def errors(mechanism: str, rate: float) -> pd.DataFrame:
    """Return the errors in one setting: a row for each table and a column for each imputer."""
    imputers = compared_imputers()
    scores = sweep({name: suite_table(name) for name in TABLES}, imputers, [(mechanism, rate)])
    table = scores.pivot(index="table", columns="imputer", values="numeric_error")
    return table.loc[list(TABLES), list(imputers)]


def by_table() -> pd.DataFrame:
    table = errors("mcar", 0.2)
    return table.T.assign(**{"geometric mean": geometric_mean(table)})


def by_setting() -> pd.DataFrame:
    return pd.DataFrame(
        {f"{cause} {rate:.0%}": geometric_mean(errors(cause, rate)) for cause, rate in SETTINGS}
    )


def exhaustive_codes() -> pd.DataFrame:
    """Return the test accuracy of the code of all dichotomies, under each decoder."""
    curves = {
        name: accuracy_curves(*halve(NewtonLogistic(), *load(name)), [], ["exhaustive"])
        for name in ("digits", "sensorless")
    }
    table = pd.DataFrame({name: every_pair(found).iloc[0] for name, found in curves.items()})
    return table.rename_axis("decoder")


BENCHMARKS = {
    "chapter3-tables": by_table,
    "chapter3-settings": by_setting,
    "chapter3-exhaustive": exhaustive_codes,
}
