"""Are report_ and explain true to the real gaps of everyday tables?"""

from functools import cache

import numpy as np
import pandas as pd

from .everyday import EVERYDAY, errors, fill, hide, read

CONDITIONS = {"scattered": (1, 1), "in blocks of three": (3, 1), "rows doubled": (1, 2)}


def damage(name: str, condition: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    truth, (block, copies) = read(name), CONDITIONS[condition]
    tables = truth, hide(truth, block=block)
    return tuple(pd.concat([table] * copies, ignore_index=True) for table in tables)


@cache
def hidden_cells(condition: str) -> pd.DataFrame:
    """Return the lines of `explain` for the hidden cells, with their truth and their report."""
    parts = []
    for name in EVERYDAY:
        truth, table = damage(name, condition)
        imputer, filled = fill(table)
        lines = imputer.explain(table).query("source != 'not inferred'")
        rows, columns = lines["row"].to_numpy(), truth.columns.get_indexer(lines["column"])
        lines = lines.assign(
            table=name,
            truth=truth.to_numpy(object)[rows, columns],
            n_gaps=table.isna().sum(axis=1).to_numpy()[rows],
            table_error=errors(truth, table, filled)["numbers"],
        )
        report = imputer.report_[["kind", "type", "error", "baseline_error"]]
        parts.append(lines.dropna(subset="truth").join(report, on="column"))
    return pd.concat(parts, ignore_index=True)


def _reported_over_real(cells: pd.DataFrame) -> float:
    """A column whose two errors are both under a hundredth of the baseline's counts as exact."""
    first = cells.iloc[0]
    if first["kind"] == "number":
        real = np.sqrt(np.mean((cells["value"] - cells["truth"]) ** 2))
    else:
        real = np.mean(cells["value"].map(str) != cells["truth"].map(str))
    floor = first["baseline_error"] / 100 + 1e-12
    return max(first["error"], floor) / max(real, floor)


def honesty() -> pd.DataFrame:
    rows = {}
    for condition in CONDITIONS:
        columns = hidden_cells(condition).groupby(["table", "column"])
        ratios = columns.apply(_reported_over_real, include_groups=False).dropna()
        rows[condition] = {
            "columns": f"{len(ratios)}",
            "median": ratios.median(),
            "from 0.7 to 1.4, %": 100 * ratios.between(0.7, 1.4).mean(),
            "lowest tenth": ratios.quantile(0.1),
            "highest tenth": ratios.quantile(0.9),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("gaps")


def _interval_figures(cells: pd.DataFrame) -> pd.Series:
    truth, value, lower, upper = (
        cells[["truth", "value", "lower", "upper"]].astype(float).T.to_numpy()
    )
    covered = (lower <= truth) & (truth <= upper)
    hardest = cells["n_gaps"].rank(method="first", pct=True) > 2 / 3
    fixed = 2 * np.quantile(np.abs(value - truth), covered.mean())
    figures = 100 * covered.mean(), 100 * covered[hardest].mean(), np.mean(upper - lower), fixed
    return pd.Series(figures, ["covered, %", "in the emptiest rows, %", "width", "fixed"])


def calibration_error(cells: pd.DataFrame) -> float:
    """Return the mean distance between probability and accuracy, over ten equal bins."""
    excess = cells["probability"] - (cells["value"].map(str) == cells["truth"].map(str))
    return excess.groupby(np.minimum(cells["probability"] // 0.1, 9)).sum().abs().sum() / len(cells)


def intervals() -> pd.DataFrame:
    rows = {}
    for condition in CONDITIONS:
        cells = hidden_cells(condition)
        columns = (
            cells.query("type == 'continuous' and kind == 'number'")
            .dropna(subset="lower")
            .groupby(["table", "column"])
        )
        each = columns.apply(_interval_figures, include_groups=False)
        inexact = each.query("fixed > 1e-6")
        rows[condition] = each.iloc[:, :2].mean().to_dict() | {
            "width ÷ a fixed one's": (inexact["width"] / inexact["fixed"]).median(),
            "categories' calibration error": calibration_error(cells.query("kind == 'label'")),
        }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("gaps")


BENCHMARKS = {"report-errors": honesty, "report-intervals": intervals}
