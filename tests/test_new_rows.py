"""Fit on some rows, and fill others: later ones, and those of new groups."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.signal import lfilter

from mdmissing import AutoImputer, ampute
from mdmissing.stacking.core import design_effect
from mdmissing.stacking.new_rows import plan_new_rows
from mdmissing.tables.data import read_data

pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::ResourceWarning", "ignore:Nearly all gaps"
)
N = np.nan


def scores(model, new, truth, column):
    """Return the error of a column's fills, and the share of its intervals that cover."""
    lines = model.explain(new).query("column == @column")
    true = truth.loc[lines["row"], column].to_numpy()
    covered = (lines["lower"] <= true) & (true <= lines["upper"])
    return np.sqrt(np.mean((lines["value"].astype(float) - true) ** 2)), covered.mean()


def daily(values):
    return pd.DataFrame({"date": pd.date_range("2020-01-01", periods=len(values)), "y": values})


def test_later_weather_is_no_worse_than_the_mean_and_is_covered(real_table):
    truth = real_table("nycflights13/weather").query("origin == 'JFK'")[:3000]
    truth = truth[["time_hour", "temp", "dewp", "humid", "pressure"]]
    X = ampute(truth, 0.15, columns=truth.columns[1:])
    models = [AutoImputer(random_state=seed).fit(X[:2000]) for seed in range(3)]
    new = X[2000:][truth["pressure"][2000:].notna()]
    error, covered = np.mean([scores(model, new, truth, "pressure") for model in models], axis=0)
    gaps = new.index[new["pressure"].isna()]
    assert error < 1.05 * np.sqrt(
        np.mean((truth["pressure"][gaps] - X["pressure"][:2000].mean()) ** 2)
    )
    assert covered > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_an_autoregression_starts_from_its_last_value_and_falls_back_to_its_mean(seed):
    shocks = np.random.default_rng(seed).normal(size=900) + 2 * (np.arange(900) // 4 == 149)
    truth = daily(lfilter([1], [1, -0.9], shocks))
    model, new = AutoImputer().fit(truth[:600]), truth[600:].assign(y=N)
    error, covered = scores(model, new, truth, "y")
    assert error < 1.2 * np.sqrt(np.mean((truth["y"][600:] - truth["y"][:600].mean()) ** 2))
    assert covered > 0.8
    lines = model.explain(new)
    width = lines["upper"] - lines["lower"]
    assert width[100] < width[299] and (lines["situation"] == "new time").all()
    assert lines["value"][0] > lines["value"][100] + 1


@pytest.mark.parametrize("day", [-60, 360, 2000])
def test_a_trend_passes_the_fitted_range_on_either_side(day):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({"day": np.arange(300), "y": 100 + np.arange(300) + rng.normal(0, 2, 300)})
    (line,) = AutoImputer().fit(truth).explain(pd.DataFrame({"day": [day], "y": [N]})).itertuples()
    assert line.value == pytest.approx(100 + day, abs=3 + abs(day) / 50)
    assert line.lower < 100 + day < line.upper


def test_a_date_and_a_count_follow_their_row_but_keep_their_kind():
    rng = np.random.default_rng(0)
    truth = daily(np.cumsum(rng.poisson(5, 500)))
    truth["paid"] = truth["date"] + pd.to_timedelta(rng.integers(1, 30, 500), "D")
    filled = AutoImputer().fit(truth[:350]).transform(truth[450:].assign(y=N, paid=pd.NaT))
    assert (filled["paid"] - filled["date"]).dt.days.between(0, 40).all()
    assert (filled["y"] % 1 == 0).all() and np.allclose(filled["y"], truth["y"][450:], rtol=0.05)


def test_a_fill_passes_the_range_only_if_its_row_does():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 400)
    model = AutoImputer().fit(np.column_stack([x, 2 * x + rng.normal(0, 1, 400)]).clip(None, 18))
    assert model.transform([[9.99, N]])[0, 1] <= 18
    model = AutoImputer().fit(np.column_stack([x, 2 * x + rng.normal(0, 1, 400)]))
    assert model.transform([[15, N]])[0, 1] > 25


def test_new_people_get_their_own_error_and_intervals(real_table):
    truth = real_table("AER/PSID7682", 2800)
    X = ampute(truth, 0.15, columns=["education", "wage", "weeks"])
    model = AutoImputer().fit(X[:2100])
    report = model.report_.loc["education"]
    error, covered = scores(model, X[2100:], truth, "education")
    assert report["error"] < 0.5 and 0.7 < report["error_new_group"] / error < 1.4
    assert covered > 0.82 and scores(model, X[2100:], truth, "wage")[1] > 0.82
    assert set(model.explain(X[2093:2107])["situation"]) == {"fitted", "new group"}


def panel(n_groups=40, n_times=15, seed=0):
    rng = np.random.default_rng(seed)
    level = 5 * rng.normal(size=(n_groups, 1)) + rng.normal(size=(n_groups, n_times)).cumsum(axis=1)
    keys = pd.MultiIndex.from_product([range(n_groups), range(n_times)], names=["unit_id", "year"])
    return keys.to_frame(index=False).assign(y=level.ravel(), x=rng.normal(size=level.size))


def test_a_known_group_is_forecast_from_its_own_last_values():
    truth = panel()
    old, new = truth[truth["year"] < 12], truth[truth["year"] >= 12].assign(y=N)
    model = AutoImputer().fit(old)
    error, covered = scores(model, new, truth, "y")
    assert error < 1.2 * np.sqrt(2) and covered > 0.85  # A random walk, two steps on average.
    assert 0.7 < model.report_.loc["y", "error_new_time"] / error < 1.4
    widths = model.explain(new).eval("upper - lower").groupby(new["year"].to_numpy()).mean()
    assert widths[12] < widths[13] < widths[14]


def test_rows_of_every_situation_are_filled_as_if_each_came_alone():
    truth = panel()
    model = AutoImputer().fit(truth[(truth["year"] < 12) & (truth["unit_id"] < 30)])
    new = ampute(truth, 0.3, columns=["y", "x"]).sample(25, random_state=0)
    assert model.explain(new)["situation"].nunique() == 3
    assert_frame_equal(
        model.transform(new), pd.concat(model.transform(new[i : i + 1]) for i in range(25))
    )


def test_a_row_with_no_time_gets_an_interval_as_wide_as_the_series():
    truth = daily(np.random.default_rng(0).normal(size=600).cumsum())
    new = truth.assign(y=N, date=pd.NaT)
    assert scores(AutoImputer().fit(truth), new, truth, "y")[1] > 0.8


def test_a_table_with_no_keys_has_one_situation():
    X = ampute(np.random.default_rng(0).normal(size=(200, 3)), 0.2)
    model = AutoImputer().fit(X)
    assert not model.report_.columns.str.startswith("error_").any()
    assert (model.explain(X + 1)["situation"] == "fitted").all()


@pytest.mark.parametrize("seed", range(6))
def test_a_tested_row_is_outside_what_its_fold_was_fitted_on(seed):
    rng = np.random.default_rng(seed)
    table = panel(*rng.integers(2, 12, size=2), seed).sample(frac=0.8, random_state=seed)
    data = read_data(ampute(table, 0.1, columns="y"), group="unit_id", time="year")
    plan = plan_new_rows(data, [2, 3], 2, rng)
    for fold in plan.folds:
        kept = data[~fold.withheld[:, 0] & ~fold.withheld[:, 1]]
        for row in fold.rows:
            is_later = not kept.time.min() <= data.time[row] <= kept.time.max()
            assert plan.situations[row] == (2 if is_later else 1)
            assert is_later or data.group[row] not in kept.group
        assert fold.withheld[fold.rows][fold.tested].all()


def test_the_design_effect_is_kish_s():
    rng = np.random.default_rng(0)
    units = np.repeat(np.arange(4000), 11)
    errors = np.sqrt(0.3) * rng.normal(size=4000)[units] + np.sqrt(0.7) * rng.normal(size=44_000)
    assert design_effect(errors, units) == pytest.approx(1 + 10 * 0.3, rel=0.05)
