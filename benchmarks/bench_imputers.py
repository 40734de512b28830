"""The error of LocalImputer, MixtureImputer and AutoImputer, beside their peers."""

import pandas as pd
from sklearn.impute import KNNImputer

from mdmissing import AutoImputer, LocalImputer, MixtureImputer

from .suite import by_table, geometric_mean, peers, score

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


def against_best_peer(scores: pd.DataFrame) -> pd.DataFrame:
    errors = by_table(scores)
    others, errors = errors[list(peers())], errors[["Auto", "Mixture"]].copy()
    errors["best peer"] = others.min(axis=1)
    errors["Auto ÷ best peer"] = errors["Auto"] / errors["best peer"]
    errors.loc["geometric mean"] = geometric_mean(errors)
    return errors.map("{:.3f}".format).assign(which=others.idxmin(axis=1))


def conditions() -> pd.DataFrame:
    rows = {}
    for name, options in CONDITIONS.items():
        errors = by_table(score(peers() | {"Auto": AutoImputer()}, seeds=[0], **options))
        ratios = errors["Auto"] / errors[list(peers())].min(axis=1)
        summary = {"Auto ÷ best peer": geometric_mean(ratios), "worst table": ratios.max()}
        rows[name] = {"Auto": geometric_mean(errors["Auto"])} | summary
    return pd.DataFrame(rows).T.map("{:.3f}".format)


def local() -> pd.DataFrame:
    forms = {name: LocalImputer(name) for name in ("masked", "synchronous", "sequential")}
    errors = by_table(score(forms | {"KNNImputer": KNNImputer()}))
    ratios = errors[list(forms)].div(errors["KNNImputer"], axis=0)
    ratios.loc["geometric mean"] = geometric_mean(ratios)
    return ratios.rename(columns={"masked": "default"})


BENCHMARKS = {
    "auto-suite-error": lambda: against_best_peer(score(everyone())),
    "auto-held-out": lambda: against_best_peer(score(everyone(), HELD_OUT, seeds=[0, 1])),
    "auto-conditions": conditions,
    "local-error": local,
}
