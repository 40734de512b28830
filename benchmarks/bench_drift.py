"""How often does the check of drift warn of ordinary rows, and how often of a real accident?"""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from mdmissing import ChainedImputer
from mdmissing.tables.schema import TableError

from .bench_sweep import tables
from .everyday import through_csv

COUNT, LEAST_ROWS, MOST_ROWS, FITTED = 100, 60, 2000, 0.7
HELD_OUT = 250  # The first table, in the order of the draw, that played no part in any setting.
CONVERSIONS = {
    "times 2.54": (2.54, 0),
    "times 1.8, plus 32": (1.8, 32),
    "divided by 100": (0.01, 0),
    "times 1,000": (1000, 0),
}


def fit(table: pd.DataFrame) -> ChainedImputer:
    """Return the quickest imputer that finds the group and the time as `AutoImputer` does."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ChainedImputer(relations=False, n_jobs=1).fit(table)


def splits(start: int) -> Iterator[tuple[str, dict[str, tuple[ChainedImputer, pd.DataFrame]]]]:
    """Yield, for each table from `start` that is not refused, two imputers and their other rows."""
    long_enough = ((name, whole) for name, whole in tables() if len(whole) >= LEAST_ROWS)
    for name, whole in islice(long_enough, start, None):
        table = through_csv(whole[:MOST_ROWS])
        cut = int(FITTED * len(table))
        orders = {"random": table.sample(frac=1, random_state=0), "file order": table}
        try:
            fits = {order: (fit(rows[:cut]), rows[cut:]) for order, rows in orders.items()}
            for imputer, rows in fits.values():
                imputer.check(rows)
        except TableError:
            continue
        yield name, fits


def accidents(batch: pd.DataFrame) -> Iterator[tuple[str, list[str], pd.DataFrame]]:
    """Yield each kind of accident that the batch allows, in columns drawn at random."""
    rng = np.random.default_rng(0)
    full = batch.loc[:, batch.notna().mean() > 0.7]
    numbers = [c for c in full.select_dtypes("number") if full[c].nunique() > 12]
    labels = [
        c for c in full.select_dtypes(exclude=["number", "bool"]) if 1 < full[c].nunique() <= 12
    ]
    for kind, (factor, shift) in CONVERSIONS.items() if numbers else ():
        a = str(rng.choice(numbers))
        yield kind, [a], batch.assign(**{a: batch[a] * factor + shift})
    for kind, names in {"numbers swapped": numbers, "labels swapped": labels}.items():
        if len(names) > 1:
            a, b = rng.choice(names, 2, replace=False).tolist()
            yield kind, [a, b], batch.assign(**{a: batch[b], b: batch[a]})
    if labels:
        a = str(rng.choice(labels))
        recoded = batch[a].map(lambda label: f"new {label}", na_action="ignore")
        yield "levels renamed", [a], batch.assign(**{a: recoded})
    if numbers + labels:
        a = str(rng.choice(numbers + labels))
        yield "95% gaps", [a], batch.assign(**{a: batch[a].where(np.arange(len(batch)) % 20 == 19)})


def drift(start: int) -> pd.DataFrame:
    """Return the counts for a hundred tables, and print every finding in unspoiled rows."""
    warned = defaultdict(list)
    for name, fits in islice(splits(start), COUNT):
        imputer, batch = fits["random"]
        ordinary = {f"none: {order}": pair for order, pair in fits.items()}
        for case, (fitted, rows) in (
            ordinary | {"none: 12 random rows": (imputer, batch[:12])}
        ).items():
            found = fitted.check(rows)
            warned[case].append(len(found) > 0)
            for column, _, detail in found[:3].itertuples(index=False):
                print(f"{name} ({case}): {column} {detail}", flush=True)
        for kind, columns, spoiled in accidents(batch):
            try:
                found = imputer.check(spoiled).set_index("column")["problem"]
            except TableError:
                continue  # Refused, which is no matter of drift.
            warned[kind].append(found.index.isin(columns).any())
            if len(columns) == 2:
                warned[f"{kind}, and called so"].append(found.eq("swapped").any())
    counts = {case: (len(hits), int(sum(hits))) for case, hits in warned.items()}
    result = pd.DataFrame(counts, index=["tables", "warned"]).T.rename_axis("accident")
    result = result.sort_index(key=lambda cases: cases.str.replace("none", " "))
    return result.assign(share=(result["warned"] / result["tables"]).map("{:.0%}".format))


BENCHMARKS = {"drift-tuning": lambda: drift(0), "drift-held-out": lambda: drift(HELD_OUT)}
