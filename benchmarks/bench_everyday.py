"""AutoImputer on everyday tables, beside R's missForest."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import pandas as pd

from mdmissing import AutoImputer, ampute
from mdmissing.datasets import make_clusters

from .everyday import EVERYDAY, errors, fill, held_out, hide, mean_ratio, read, second_draw
from .measure import timed
from .missforest import missforest
from .suite import SUITE, suite_table

DRAWS = {"first": lambda: EVERYDAY, "second": second_draw, "third": held_out}
PLAIN = {"relations": False, "group": None, "time": None}


def load_kernels() -> None:
    fill(hide(read("openintro/evals")), n_jobs=1)


def race(names: Sequence[str]) -> pd.DataFrame:
    """Return each table's errors and seconds for both imputers, on one thread each."""
    truths = [read(name) for name in names]
    damaged, rows = [hide(truth) for truth in truths], []
    load_kernels()
    for truth, table, (theirs, seconds) in zip(truths, damaged, missforest(damaged), strict=True):
        (_, ours), own_seconds = timed(partial(fill, table, snap=False, n_jobs=1))
        figures = {
            "ours": errors(truth, table, ours) | {"seconds": own_seconds},
            "theirs": errors(truth, table, theirs) | {"seconds": seconds},
        }
        rows.append(pd.DataFrame(figures).unstack())
    return pd.DataFrame(rows, index=pd.Index(names, name="table"))


@cache
def results(draw: str) -> pd.DataFrame:
    return race(DRAWS[draw]())


def summary() -> pd.DataFrame:
    columns = {}
    for draw in DRAWS:
        ours, theirs = results(draw)["ours"], results(draw)["theirs"]
        ratios = ours / theirs
        columns[f"{draw} draw"] = {
            "Numeric error ÷ missForest's": mean_ratio(ratios["numbers"]),
            "The same, on the worst table": ratios["numbers"].max(),
            "Tables where it is lower, %": 100 * np.mean(ratios["numbers"].dropna() < 1),
            "Wrong categories, %": 100 * ours["labels"].mean(),
            "missForest's wrong categories, %": 100 * theirs["labels"].mean(),
            "Wrong categories ÷ missForest's": ours["labels"].mean() / theirs["labels"].mean(),
            "Seconds": ours["seconds"].sum(),
            "missForest's seconds": theirs["seconds"].sum(),
            "Times as fast, in total": theirs["seconds"].sum() / ours["seconds"].sum(),
            "Times as fast, on the median table": 1 / ratios["seconds"].median(),
        }
    return pd.DataFrame(columns)


def each_table() -> pd.DataFrame:
    both = pd.concat([results(draw) for draw in DRAWS])
    return (both["ours"] / both["theirs"]).rename(columns={"seconds": "time"})


def threads() -> pd.DataFrame:
    cases = {
        "the forty of the first draw": [hide(read(name)) for name in EVERYDAY],
        "letter, 20,000 x 16": [ampute(suite_table("letter", max_rows=20_000), 0.2)],
    }
    load_kernels()
    rows = {}
    for name, tables in cases.items():
        one, two = (sum(timed(partial(fill, X, n_jobs=n))[1] for X in tables) for n in (1, 2))
        rows[name] = {"one thread, s": one, "two threads, s": two, "gain": one / two}
    return pd.DataFrame(rows).T.rename_axis("tables")


def search_cost() -> pd.DataFrame:
    """Compare the defaults with all searches off, on tables in which they find nothing."""
    tables = {name: suite_table(name) for name in SUITE}
    tables["2,000 x 300"] = pd.DataFrame(make_clusters(2000, 300)[0])
    load_kernels()
    rows = {}
    for name, truth in tables.items():
        table, figures = ampute(truth, 0.2), []
        for settings in ({}, PLAIN):
            imputer = AutoImputer(snap=False, **settings)
            filled, seconds = timed(
                partial(imputer.fit_transform, table), 3 if name in SUITE else 1
            )
            figures.append([errors(truth, table, filled)["numbers"], seconds])
            if len(imputer.relations_) or imputer.group_ is not None:
                break
        else:
            rows[name] = np.divide(*figures)
    return pd.DataFrame(rows, index=["error, on ÷ off", "time, on ÷ off"]).T


BENCHMARKS = {
    "everyday-summary": summary,
    "everyday-tables": each_table,
    "everyday-threads": threads,
    "everyday-search": search_cost,
}
