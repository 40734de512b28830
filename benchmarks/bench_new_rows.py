"""Fit on some rows of a real table and fill others: the later ones, or those of other groups."""

import time
import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mdmissing import AutoImputer, ChainedImputer

from .bench_everyday import PLAIN, load_kernels
from .bench_panels import PANELS, panel
from .everyday import (
    EVERYDAY,
    RATE,
    ambiguous,
    draw,
    eligible,
    errors,
    held_out,
    hide,
    mean_ratio,
    numbers_of,
    read,
    second_draw,
)
from .series import SERIES, read_series

FITTED_SHARE = 0.7
FEWEST_CELLS = 10  # Hidden in a column of the new rows, before its real error is compared.
ERRORS = {"fitted": "error", "new group": "error_new_group", "new time": "error_new_time"}


def names(half: str) -> list[str]:
    """Return 32 tables: four panels, four series, and 24 of a random draw."""
    others = eligible().difference([*EVERYDAY, *second_draw(), *held_out(), *PANELS, *SERIES])
    return [*PANELS, *SERIES, *draw(others, 48, seed=4)][["tuning", "held out"].index(half) :: 2]


def with_gaps(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    if name in PANELS:
        return panel(name)
    if name in SERIES:
        truth = read_series(name, SERIES[name])
        return truth, truth.mask(np.random.default_rng(0).random(truth.shape) < RATE)
    truth = read(name)
    return truth, hide(truth)


def splits(table: pd.DataFrame, group: Any) -> dict[str, np.ndarray]:
    """Return the rows to fit on: the first in the file, and those of some groups."""
    fitted = {"file order": np.arange(len(table)) < FITTED_SHARE * len(table)}
    if group is not None:
        groups = np.random.default_rng(0).permutation(table[group].dropna().unique())
        fitted["groups"] = table[group].isin(groups[: round(FITTED_SHARE * len(groups))]).to_numpy()
    return fitted


def cases(half: str) -> Iterator[tuple[str, str, pd.DataFrame, pd.DataFrame, np.ndarray]]:
    """Yield each table's name and split, the table without and with gaps, and the fitted rows."""
    for name in names(half):
        truth, table = with_gaps(name)
        group = PANELS[name][0] if name in PANELS else group_of(table)
        for split, fitted in splits(table, group).items():
            yield name, split, truth, table, fitted


def fit(table: pd.DataFrame, labels: list[str], **settings: Any) -> tuple[AutoImputer, float]:
    started = time.process_time()
    imputer = AutoImputer(categorical=labels, snap=False, n_jobs=1, **settings).fit(table)
    return imputer, time.process_time() - started


def gap_lines(imputer: AutoImputer, truth: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """Return `explain`'s lines for the hidden numbers, each with its truth and reported error."""
    lines, numbers = imputer.explain(new), truth[numbers_of(truth)]
    lines = lines[lines["column"].isin(numbers.columns) & lines["upper"].notna()]
    cells = numbers.index.get_indexer(lines["row"]), numbers.columns.get_indexer(lines["column"])
    report = imputer.report_.reindex(columns=list(ERRORS.values()))
    pairs = zip(lines["column"], lines["situation"], strict=True)
    reported = [report.loc[column, ERRORS[situation]] for column, situation in pairs]
    lines = lines[["column", "situation"]].join(lines[["value", "lower", "upper"]].astype(float))
    return lines.assign(truth=numbers.to_numpy(float)[cells], reported=reported).dropna()


def report_ratios(lines: pd.DataFrame) -> list[float]:
    """Return reported over real error for each column and new situation. Zero meets zero."""
    ratios = []
    for _, own in lines[lines["situation"] != "fitted"].groupby(["column", "situation"]):
        if len(own) >= FEWEST_CELLS:
            tiny = 1e-3 * own["truth"].std() + 1e-12
            real = np.sqrt(np.mean((own["value"] - own["truth"]) ** 2))
            ratios.append((own["reported"].iloc[0] + tiny) / (real + tiny))
    return ratios


def trial(truth: pd.DataFrame, table: pd.DataFrame, fitted: np.ndarray) -> dict[str, Any]:
    labels, old, new, true = ambiguous(table), table[fitted], table[~fitted], truth[~fitted]
    (ours, seconds), (plain, plain_seconds) = fit(old, labels), fit(old, labels, **PLAIN)
    fills = ours.transform(new), plain.transform(new), new.fillna(old[numbers_of(old)].mean())
    scale = truth[numbers_of(truth)].std()
    own, without, mean = (errors(true, new, each, scale)["numbers"] for each in fills)
    lines = gap_lines(ours, true, new)
    return {
        "keys": ", ".join(str(key) for key in (ours.group_, ours.time_) if key is not None),
        "÷ searches off": own / without,
        "÷ mean": own / mean,
        "covered, %": 100 * lines["truth"].between(lines["lower"], lines["upper"]).mean(),
        "time ÷ searches off": seconds / plain_seconds,
        "reports": report_ratios(lines),
    }


@cache
def results(half: str) -> pd.DataFrame:
    load_kernels()
    rows = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        for name, split, truth, table, fitted in cases(half):
            rows[name, split] = trial(truth, table, fitted)
    return pd.DataFrame(rows).T.infer_objects().rename_axis(["table", "split"])


def group_of(table: pd.DataFrame) -> Any:
    return ChainedImputer(categorical=ambiguous(table)).fit(table).group_


def summary() -> pd.DataFrame:
    columns = {}
    for half in ("tuning", "held out"):
        for split, found in results(half).groupby("split"):
            ratios, covered = (
                np.concatenate(found["reports"].tolist()),
                found["covered, %"].dropna(),
            )
            keyed = found.loc[found["keys"] != "", "time ÷ searches off"]
            columns[f"{half}, {split}"] = {
                "Tables": str(len(found)),
                "Error ÷ that with the searches off": mean_ratio(found["÷ searches off"]),
                "The same, on the worst table": found["÷ searches off"].max(),
                "Tables where it is over 1.10": str(np.sum(found["÷ searches off"] > 1.1)),
                "Error ÷ the mean's": mean_ratio(found["÷ mean"]),
                "Error ÷ the mean's, on the worst table": found["÷ mean"].max(),
                "90% intervals cover, %": covered.mean(),
                "Tables where they cover under 70%": str(np.sum(covered < 70)),
                "Reported error within 0.7 to 1.4, % of columns": 100
                * np.mean((ratios >= 0.7) & (ratios <= 1.4)),
                "Time to fit ÷ that with the searches off, with keys": keyed.median(),
            }
    return pd.DataFrame(columns)


def each_table() -> pd.DataFrame:
    return results("held out").drop(columns=["reports", "time ÷ searches off"])


BENCHMARKS = {"new-rows-summary": summary, "new-rows-tables": each_table}
