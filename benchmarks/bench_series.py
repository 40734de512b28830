"""Outages in series, filled with nothing declared, beside three peers that are told the period."""

import os
import warnings
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from statsmodels.tsa.seasonal import STL
from statsmodels.tsa.statespace.structural import UnobservedComponents

from mdmissing import AutoImputer

from .measure import in_new_process, timed
from .series import HELD_OUT, SERIES, read_series, with_outages
from .suite import geometric_mean

IMPUTE_TS = {"tsAirgap": 12, "tsNH4": 144}  # With their periods. They come with their own gaps.
FULL_SEASON = 52  # A longer period gets twelve harmonics, or its fit would take many minutes.
Case = tuple[str, int, pd.DataFrame, pd.DataFrame]


def linear(column: pd.Series, period: int) -> pd.Series:
    return column.interpolate(limit_direction="both")


def seasonal(column: pd.Series, period: int) -> pd.Series:
    """Interpolate without the season, which STL estimates from the last round's fills."""
    filled = linear(column, period)
    for _ in range(3):
        season = STL(filled, period=period, seasonal=11).fit().seasonal
        filled = linear(column - season, period) + season
    return filled


def structural(column: pd.Series, period: int) -> pd.Series:
    """Smooth with a local linear trend and a drifting season, fitted by maximum likelihood."""
    harmonics = {"freq_seasonal": [{"period": period, "harmonics": 12}]}
    season = {"seasonal": period} if period <= FULL_SEASON else harmonics
    scores = ((column - column.mean()) / column.std()).to_numpy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The optimiser may stop at its limit.
        result = UnobservedComponents(scores, "local linear trend", **season).fit(disp=False)
    smoothed = result.smoother_results.smoothed_forecasts[0]
    return pd.Series(column.mean() + column.std() * smoothed, column.index)


def error(fills: pd.DataFrame, truth: pd.DataFrame, table: pd.DataFrame) -> float:
    squares = (((fills - truth) / truth.std()) ** 2).where(table.isna())
    return float(np.exp(np.log(squares.mean()).mean() / 2))


def held_inside_outages(
    imputer: AutoImputer, truth: pd.DataFrame, table: pd.DataFrame
) -> pd.Series:
    """Tell for each gap between two others whether its 90% interval holds the truth."""
    gaps = table.isna()
    inside = gaps & gaps.shift(1, fill_value=False) & gaps.shift(-1, fill_value=False)
    hidden = truth.where(inside).stack().dropna()
    lines = imputer.explain(table).set_index(["row", "column"]).loc[hidden.index]
    return hidden.between(lines["lower"], lines["upper"])


def compare(cases: Iterator[Case]) -> pd.DataFrame:
    rows, held, periods = {}, {}, {}
    for name, period, truth, table in cases:
        imputer = AutoImputer(snap=False, n_jobs=1)
        imputer.fit_transform(table[:100])  # Loads the kernels.
        ours, seconds = timed(lambda i=imputer, t=table: i.fit_transform(t))
        smoothed, peer_seconds = timed(lambda t=table, p=period: t.apply(structural, args=(p,)))
        fills = {"AutoImputer": ours, "smoother": smoothed}
        fills |= {peer.__name__: table.apply(peer, args=(period,)) for peer in (seasonal, linear)}
        errors = {key: error(each, truth, table) for key, each in fills.items()}
        ratio = errors["AutoImputer"] / min(list(errors.values())[1:])
        rows[name] = errors | {"÷ the best": ratio, "seconds": seconds, "smoother's": peer_seconds}
        held[name] = 100 * held_inside_outages(imputer, truth, table).mean()
        periods[name] = ", ".join(f"{each:g}" for each in imputer.periods_) or "none"
    result = pd.DataFrame(rows).T
    result.loc["mean"] = geometric_mean(result)
    held["mean"] = np.nanmean(list(held.values()))
    return result.assign(**{"held, %": pd.Series(held), "periods": pd.Series(periods)})


def hidden_cases(suite: dict) -> Iterator[Case]:
    for name, series in suite.items():
        truth = read_series(name, series)
        yield name, series.period, truth, with_outages(truth, series.period)


def tuning_cases() -> Iterator[Case]:
    for name, period in IMPUTE_TS.items():
        path = Path(os.environ.get("MDMISSING_DATA", ".")).parent / "series" / f"{name}.csv"
        if not path.exists():
            print(f"Skipping {name}: there is no {path}.")
            continue
        both = pd.read_csv(path, parse_dates=["time"], index_col="time")
        yield name, period, *(both[part].to_frame("value") for part in ("truth", "observed"))
    yield from hidden_cases(SERIES)


@cache
def long_series(n_steps: int) -> pd.DataFrame:
    """Return five hourly columns that share a wandering level and a daily cycle."""
    rng, hours = np.random.default_rng(0), np.arange(n_steps)
    level = pd.Series(rng.normal(size=n_steps)).ewm(alpha=0.02).mean().to_numpy() * 20
    cycles = 5 * np.sin(2 * np.pi * (hours[:, None] + np.arange(5)) / 24)
    values = level[:, None] + cycles + rng.normal(size=(n_steps, 5))
    return pd.DataFrame(values, pd.date_range("1910", periods=n_steps, freq="h"), [*"abcde"])


def fill_long(n_steps: int) -> dict[str, float]:
    truth, rng = long_series(n_steps), np.random.default_rng(1)
    outages = (rng.random((n_steps // 20, 5)) < 0.1).repeat(20, axis=0)
    table = truth.mask(outages | (rng.random(truth.shape) < 0.05))
    AutoImputer().fit_transform(table[:1000])
    filled, seconds = timed(lambda: AutoImputer(snap=False).fit_transform(table))
    return {"seconds": seconds, "error": error(filled, truth, table)}


def scale() -> pd.DataFrame:
    rows = {}
    for n_steps in (10_000, 100_000, 1_000_000):
        found, peak = in_new_process(fill_long, n_steps)
        rows[f"{n_steps:,}"] = found | {"peak MB": peak}
    return pd.DataFrame(rows).T.rename_axis("steps")


BENCHMARKS = {
    "series-held-out": lambda: compare(hidden_cases(HELD_OUT)),
    "series-tuning": lambda: compare(tuning_cases()),
    "series-scale": scale,
}
