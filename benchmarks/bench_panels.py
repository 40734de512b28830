"""Tables that follow subjects over time, filled with nothing declared."""

import numpy as np
import pandas as pd

from .bench_everyday import PLAIN
from .everyday import RATE, errors, fill, numbers_of, read, through_csv
from .suite import geometric_mean

PANELS = {  # The group and the time, which only the peer is told.
    "gapminder/gapminder": ("country", "year"),
    "plm/Produc": ("state", "year"),
    "plm/Grunfeld": ("firm", "year"),
    "sampleSelection/nlswork": ("idcode", "year"),
    "ggplot2/txhousing": ("city", "date"),
    "survival/pbcseq": ("id", "day"),
    "datasets/airquality": (None, "date"),
    "ggplot2/economics": (None, "date"),
}
CALENDAR = ["year", "month"]


def panel(name: str, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return a panel, and the same with 15% of its measurements hidden."""
    truth = read(name, 1500)
    if "Month" in truth:
        dates = pd.to_datetime({"year": 1973, "month": truth.pop("Month"), "day": truth.pop("Day")})
        truth = through_csv(truth.assign(date=dates))
    measured = truth.columns.isin(numbers_of(truth)) & ~truth.columns.isin(
        [*PANELS[name], *CALENDAR]
    )
    hidden = (np.random.default_rng(seed).random(truth.shape) < RATE) & measured
    return truth, through_csv(truth.mask(hidden))


def interpolate(table: pd.DataFrame, group: str | None, time: str) -> pd.DataFrame:
    """Fill along straight lines in time within each group, and level beyond its ends."""
    times = (
        table[time] if time in numbers_of(table) else pd.to_datetime(table[time]).astype("int64")
    )

    def along(column: pd.Series) -> np.ndarray:
        seen = times[column.dropna().index].sort_values()
        return np.interp(times[column.index], seen, column[seen.index]) if len(seen) else column

    groups = np.zeros(len(table)) if group is None else table[group]
    return table.fillna(table[numbers_of(table)].groupby(groups).transform(along))


def panels() -> pd.DataFrame:
    rows, found = {}, {}
    for name, places in PANELS.items():
        truth, table = panel(name)
        imputer, ours = fill(table, snap=False)
        fills = {
            "AutoImputer": ours,
            "searches off": fill(table, snap=False, **PLAIN)[1],
            "interpolation": interpolate(table, *places),
        }
        rows[name] = {key: errors(truth, table, each)["numbers"] for key, each in fills.items()}
        found[name] = ", ".join(filter(None, [imputer.group_, imputer.time_]))
    result = pd.DataFrame(rows).T
    result["÷ the better"] = result["AutoImputer"] / result.iloc[:, 1:].min(axis=1)
    result.loc["geometric mean"] = geometric_mean(result)
    return result.assign(found=pd.Series(found))


BENCHMARKS = {"panels": panels}
