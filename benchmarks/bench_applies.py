"""Are the conditions under which a column does not apply right, and are any invented?"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from time import process_time

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from scipy.special import expit

from mdmissing.structure.applicability import find_conditions
from mdmissing.structure.discovery import find_logarithmic
from mdmissing.structure.keys import AUTO, find_keys
from mdmissing.tables.data import Data
from mdmissing.tables.frames import open_table
from mdmissing.tables.schema import declare, infer_schema

from .everyday import ambiguous, catalogue, draw, fill, numbers_of, read

MAX_ROWS, LEAST_GAPS = 3000, 20
N_GAPPED, N_COMPLETE, N_TIMED = 120, 200, 12
HALVES = ("tuning", "held out")

# Model-labelled, from each table's documentation: its skip patterns, as a gate and the columns
# that it governs. A rule is right if it is listed here. Patterns in time are left out.
SKIPS = {
    "openintro/cle_sac": {"age": ["personal_income"]},
    "wooldridge/mroz": {"inlf": ["wage", "lwage"]},
    "wooldridge/cps91": {
        "husearns": ["husunion"], "earns": ["union"], "hours": ["hrwage", "lwage"]
    },
    "openintro/loans_full_schema": {
        "annual_income": ["debt_to_income"],
        "application_type": [
            "annual_income_joint", "verification_income_joint", "debt_to_income_joint"
        ],
    },
    "Stat2Data/TipJoke": {"None": ["Card"]},
    "openintro/smoking": {"smoke": ["amt_weekends", "amt_weekdays", "type"]},
    "rpart/car90": {"Steering": ["Sratio.m", "Sratio.p"]},
    "AER/GSS7402": {"kids": ["agefirstbirth"]},
    "openintro/census": {"age": ["total_personal_income"]},
    "dragracer/rpdr_contep": {"participant": ["outcome", "eliminated", "minichalw"]},
    "dplyr/storms": {"status": ["category"]},
    "survival/jasa (heart)": {
        "transplant": ["tx.date", "wait.time", "mismatch", "hla.a2", "mscore", "reject"]
    },
    "wooldridge/fertil2": {
        "ceb": ["agefbrth"], "evermarr": ["monthfm", "yearfm", "agefm", "heduc"]
    },
    "openintro/epa2012": {"air_aspir_method_desc": ["air_aspir_method"]},
    "Ecdat/VietNamH": {"lnmed": ["lnexp12m"]},
    "wooldridge/sleep75": {"inlf": ["hrwage", "lhrwage"]},
    "sampleSelection/Smoke": {"smoker": ["cigs_intervals"]},
}  # fmt: skip
# Also model-labelled: tables with a skip pattern whose only sign is another column's gap.
SKIPS_BY_GAP = {
    "AER/STAR": "no scores in a year without a class",
    "nlme/Quinidine": "a row is a dose or a measurement",
    "nlme/Phenobarb": "a row is a dose or a measurement",
    "dragracer/rpdr_ep": "no winner without a challenge",
    "rpart/car90": "no gear ratio without that transmission",
    "survival/rhDNase": "no end of a treatment without a start",
    "survival/mgus (cancer)": "no time of progression without a diagnosis",
    "survival/cgd0 (cgd)": "no second infection without a first",
}
# Rules that were read and judged wrong, by table and gate.
WRONG = {
    ("carData/MplsStops", "MDC"): "recorded only in a vehicle, but the values existed",
    ("Stat2Data/Hawks", "Species"): "red-tailed hawks have a sex, which was not determined",
    ("causaldata/scorecard", "count_working"): "the median exists, and is withheld",
    ("causaldata/abortion", "age"): "the documentation does not say",
}


def keyed(table: pd.DataFrame) -> tuple[Data, np.ndarray]:
    """Return a table as the search receives it in a fit, and its gaps."""
    opened = open_table(table)
    schema, columns = infer_schema(opened, declare(opened, ambiguous(table)), structured=True)
    data = Data(schema.values(columns), schema)
    data = replace(data, logarithmic=find_logarithmic(data))
    return find_keys(data, AUTO, AUTO, np.random.default_rng(0)), schema.gaps(columns)


def rules(table: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Return the column, the gate and the words of each condition."""
    data, gaps = keyed(table)
    names = [str(name) for name in data.schema.names]
    found = find_conditions(data, gaps)
    return [(names[each.column], names[each.gate], each.describe(data.schema)) for each in found]


def tables() -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield tables in a seeded order, each as its first rows."""
    names = catalogue().query("100 <= Rows <= 60000 and 4 <= Cols <= 60").index
    for name in draw(names, len(names), seed=24):
        table = read(name, MAX_ROWS)
        if not table.isin([np.inf, -np.inf]).any(axis=None):  # Such a table is refused.
            yield name, table


def hidden(table: pd.DataFrame, slope: float, seed: int) -> pd.DataFrame:
    """Hide about 30% of three columns, with log odds that rise by `slope` per deviation of another.

    That other is a number with over ten values. A table that has none loses cells at random.
    """
    rng, result = np.random.default_rng(seed), table.copy()
    numbers = [name for name in numbers_of(table) if table[name].nunique() > 10]
    cause = numbers[rng.integers(len(numbers))] if numbers else None
    z = np.zeros(len(table)) if cause is None else stats.zscore(table[cause].to_numpy(float))
    shift = brentq(lambda a: expit(a + slope * z).mean() - 0.3, -100, 100)
    for name in rng.permutation(table.columns.drop(cause, errors="ignore"))[:3]:
        result[name] = table[name].mask(rng.random(len(table)) < expit(shift + slope * z))
    return result


@cache
def samples() -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """Return the first tables with real gaps, and the first complete ones."""
    gapped: dict[str, pd.DataFrame] = {}
    complete: dict[str, pd.DataFrame] = {}
    for name, table in tables():
        most = table.isna().sum().max()
        if most >= LEAST_GAPS and len(gapped) < N_GAPPED:
            gapped[name] = table
        elif most == 0 and len(complete) < N_COMPLETE:
            complete[name] = table
        if (len(gapped), len(complete)) == (N_GAPPED, N_COMPLETE):
            break
    return gapped, complete


def real_gaps() -> pd.DataFrame:
    lines = []
    for k, (name, table) in enumerate(samples()[0].items()):
        found = {(column, gate) for column, gate, _ in rules(table)}
        skips = {(column, gate) for gate, own in SKIPS.get(name, {}).items() for column in own}
        wrong = {(column, gate) for column, gate in found if (name, gate) in WRONG}
        lines.append(
            {
                "half": HALVES[2 * k // N_GAPPED],
                "tables": 1,
                "rules": len(found),
                "right": len(found & skips),
                "wrong": len(wrong),
                "not judged": len(found - skips - wrong),
                "tables with a wrong rule": bool(wrong),
                "documented": len(skips),
                "tables skipped by a gap": name in SKIPS_BY_GAP,
            }
        )
    counts = pd.DataFrame(lines).groupby("half", sort=False).sum()
    counts.loc["both"] = counts.sum()
    counts["rules right"] = (counts["right"] / counts["rules"]).map("{:.0%}".format)
    counts["documented found"] = (counts["right"] / counts["documented"]).map("{:.0%}".format)
    return counts.T


def invented() -> pd.DataFrame:
    lines = [
        {"half": HALVES[2 * k // N_COMPLETE], "tables": 1}
        | {f"slope {slope}": bool(rules(hidden(table, slope, k))) for slope in (0, 1, 2, 4)}
        for k, table in enumerate(samples()[1].values())
    ]
    return pd.DataFrame(lines).groupby("half", sort=False).sum()


def cost() -> pd.DataFrame:
    shares = []
    for table in list(samples()[0].values())[:N_TIMED]:
        data, gaps = keyed(table[:1000])
        start = process_time()
        find_conditions(data, gaps)
        searched = process_time()
        fill(table[:1000], n_jobs=1)
        shares.append((searched - start) / (process_time() - searched))
    figures = {"median": np.median(shares), "greatest": max(shares)}
    return pd.DataFrame(figures, ["search over fit and fill"]).map("{:.1%}".format)


BENCHMARKS = {"applies-real": real_gaps, "applies-invented": invented, "applies-cost": cost}
