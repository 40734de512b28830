"""The error of LocalImputer, MixtureImputer and AutoImputer, beside their peers."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer

from mdmissing import AutoImputer, LocalImputer, MixtureImputer, ampute, compare_imputers
from mdmissing.datasets import load

from .suite import SEEDS, SUITE, MiceForest, by_table, geometric_mean, peers, score, suite_table

# No setting of any imputer was chosen on these.
HELD_OUT = (
    "banknote",
    "transfusion",
    "skin",
    "ionosphere",
    "dermatology",
    "sensorless",
    "digits",
    "movement_libras",
)
CONDITIONS = {
    "new rows": {"new_rows": True},
    "5% hidden": {"rate": 0.05},
    "50% hidden": {"rate": 0.5},
    "gaps that depend on other columns": {"mechanism": "mar"},
}


def everyone() -> dict:
    return peers() | {"Mixture": MixtureImputer(), "Auto": AutoImputer()}


@cache
def suite_scores() -> pd.DataFrame:
    return score(everyone())


def against_best_peer(scores: pd.DataFrame) -> pd.DataFrame:
    errors = by_table(scores)
    errors["Auto ÷ best peer"] = errors["Auto"] / errors[list(peers())].min(axis=1)
    errors.loc["geometric mean"] = geometric_mean(errors)
    return errors.map("{:.3f}".format)


def suite_times() -> pd.DataFrame:
    seconds = by_table(suite_scores(), "seconds").sum()
    speedup = seconds["MissForest"] / seconds
    return pd.DataFrame({"seconds": seconds, "times as fast as MissForest": speedup})


def conditions() -> pd.DataFrame:
    rows = {}
    for name, options in CONDITIONS.items():
        errors = by_table(score(peers() | {"Auto": AutoImputer()}, seeds=[0], **options))
        ratios = errors["Auto"] / errors[list(peers())].min(axis=1)
        summary = {"Auto ÷ best peer": geometric_mean(ratios), "worst table": ratios.max()}
        rows[name] = geometric_mean(errors).to_dict() | summary
    return pd.DataFrame(rows).T.map("{:.3f}".format)


def mixed_tables() -> dict[str, pd.DataFrame]:
    """Return penguins, and every CSV file in the folder that MDMISSING_TABLES names."""
    penguins, species = load("penguins")
    folder = os.environ.get("MDMISSING_TABLES")
    paths = sorted(Path(folder).glob("*.csv")) if folder else []
    return {"penguins": penguins.assign(species=species)} | {p.stem: pd.read_csv(p) for p in paths}


def labels() -> pd.DataFrame:
    imputers = {"Auto": AutoImputer(), "miceforest": MiceForest(), "mode": peers()["mean"]}
    rows = {}
    for name, X in mixed_tables().items():
        codes = [column for column in X.select_dtypes("number") if X[column].nunique() <= 6]
        cases = {"declared": codes, "as numbers": None} if codes else {"none": None}
        for case, categorical in cases.items():
            scores = compare_imputers(X, imputers, categorical=categorical)
            scores = scores.reindex(columns=["category_error", "numeric_error"])
            rows[name, case] = {f"labels: {k}": v for k, v in scores["category_error"].items()}
            rows[name, case] |= {f"numbers: {k}": v for k, v in scores["numeric_error"][:2].items()}
    table = pd.DataFrame(rows).T.rename_axis(["table", "codes"])
    table.loc[("mean", ""), :] = table.mean()
    return table


def report() -> pd.DataFrame:
    """Set each column's reported error against its true one."""
    rows = {}
    for name in SUITE:
        ratios = []
        for seed in SEEDS:
            truth = suite_table(name, seed)
            X = ampute(truth, 0.2, random_state=seed)
            imputer = AutoImputer().fit(X)
            real = ((imputer.transform(X) - truth)[X.isna()] ** 2).mean() ** 0.5
            ratios += (imputer.report_["error"] / real).dropna().tolist()
        quantiles = np.quantile(ratios, [0.1, 0.5, 0.9])
        rows[name] = dict(zip(["lowest tenth", "median", "highest tenth"], quantiles, strict=True))
    return pd.DataFrame(rows).T


def local() -> pd.DataFrame:
    forms = {name: LocalImputer(name) for name in ("masked", "synchronous", "sequential")}
    errors = by_table(score(forms | {"KNNImputer": KNNImputer()}))
    ratios = errors[list(forms)].div(errors["KNNImputer"], axis=0)
    ratios.loc["geometric mean"] = geometric_mean(ratios)
    return ratios.rename(columns={"masked": "default"})


BENCHMARKS = {
    "auto-suite-error": lambda: against_best_peer(suite_scores()),
    "auto-suite-time": suite_times,
    "auto-held-out": lambda: against_best_peer(score(everyone(), HELD_OUT, seeds=[0, 1])),
    "auto-conditions": conditions,
    "auto-labels": labels,
    "auto-report": report,
    "local-error": local,
}
