"""Series as users bring them: seasons, absent times, directions, totals, order and backtests."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal

from mdmissing import AutoImputer, ChainedImputer, ampute, load, plot

OUTAGE = slice(400, 448)


def hourly(n=800, seed=0, noise=1.0):
    t, rng = np.arange(n), np.random.default_rng(seed)
    y = 50 + 10 * np.sin(2 * np.pi * t / 24) + noise * rng.normal(size=n)
    return pd.Series(y, pd.date_range("2021-03-01", periods=n, freq="h"), name="y")


def without(truth, *places):
    table = truth.copy()
    for place in places:
        table.iloc[place] = np.nan
    return table


def rmse(fills, truth):
    return np.sqrt(np.mean((np.asarray(fills) - np.asarray(truth)) ** 2))


def auto(**settings):
    return AutoImputer(n_jobs=1, **settings)


@pytest.fixture(scope="module")
def fitted():
    return auto().fit(without(hourly(), OUTAGE))


def test_an_outage_keeps_the_daily_cycle(fitted):
    truth = hourly()
    filled = fitted.transform(without(truth, OUTAGE))
    pd.testing.assert_series_equal(without(filled, OUTAGE), without(truth, OUTAGE))
    assert rmse(filled.iloc[OUTAGE], truth.iloc[OUTAGE]) < 1.25
    assert (fitted.periods_, fitted.step_) == ([24], pd.Timedelta(hours=1))


def test_later_rows_keep_the_season_and_are_filled_each_on_its_own(fitted):
    later = hourly(1400)[800:]
    table = without(later, slice(0, None, 5))
    filled = fitted.transform(table)
    assert rmse(filled[::5], later[::5]) < 1.8
    for k in (0, 50, 595):
        assert fitted.transform(table[k : k + 1]).iloc[0] == pytest.approx(filled.iloc[k])


def test_the_order_of_the_rows_does_not_count(fitted):
    table = without(hourly(), OUTAGE)
    shuffled = fitted.transform(table.sample(frac=1, random_state=0))
    assert np.allclose(shuffled.sort_index(), fitted.transform(table))
    assert auto().fit(table.to_frame().to_numpy()).time_ is None


@pytest.mark.parametrize(("noise", "drift"), [(1, 0), (0, 0.2)])
def test_a_fit_on_complete_rows_still_bridges_a_later_outage(noise, drift):
    truth = hourly(1600, noise=noise) + drift * np.random.default_rng(1).normal(size=1600).cumsum()
    imputer = auto(time="index").fit(truth[:800])
    filled = imputer.transform(without(truth[800:] + 7, OUTAGE))
    assert rmse(filled.iloc[OUTAGE], truth[800:].iloc[OUTAGE] + 7) < 1.5


def test_intervals_widen_towards_the_middle_and_cover():
    walk = np.random.default_rng(1).normal(size=6000).cumsum() + hourly(6000, noise=0.1)
    table = without(walk, *(slice(k, k + 21) for k in range(50, 5900, 100)))
    lines = auto().fit(table).explain(table)
    widths = (lines["upper"] - lines["lower"]).to_numpy().reshape(-1, 21).mean(axis=0)
    assert widths[10] > 1.7 * max(widths[0], widths[-1])
    truth = walk[table.isna()].to_numpy()
    assert 0.83 < np.mean((lines["lower"] <= truth) & (truth <= lines["upper"])) < 0.96


def test_times_with_no_row_have_passed_and_are_reported():
    truth = hourly()
    kept = truth.drop(truth.index[[*range(100, 111), *range(390, 400), 700]])
    table = kept.mask(kept.index.isin(truth.index[400:412]))
    imputer = auto().fit(table)
    assert rmse(imputer.transform(table)[table.isna()], kept[table.isna()]) < 1.4
    assert imputer.absent_times_["steps"].tolist() == [11, 10, 1]
    assert imputer.absent_times_["after"].tolist() == truth.index[[99, 389, 699]].tolist()


def test_elapsed_time_in_the_index_orders_a_series():
    truth = hourly().pipe(lambda s: s.set_axis(s.index - s.index[0]))
    assert rmse(auto().fit_transform(without(truth, OUTAGE)), truth) < 0.3
    assert ampute(truth, 0.1).name == "y"


def test_two_bursts_a_year_apart_need_no_grid_between_them():
    truth = hourly(1200)
    truth.index = pd.Timestamp(0) + pd.to_timedelta(np.r_[:600, 31_536_000:31_536_600], "s")
    filled = auto().fit_transform(without(truth, OUTAGE, slice(900, 930)))
    assert rmse(filled, truth) < 0.4


@pytest.mark.parametrize("freq", ["h", "B", "MS", "ME"])
def test_a_missing_timestamp_is_restored_once_the_time_is_declared(freq):
    truth = pd.DataFrame({"when": pd.date_range("2019", periods=90, freq=freq)})
    truth["y"] = hourly(90).to_numpy()
    table = truth.assign(when=truth["when"].mask(truth.index.isin([0, 14, 40, 41, 42, 89])))
    imputer = auto(time="when").fit(table)
    pd.testing.assert_frame_equal(imputer.transform(table), truth)
    assert set(imputer.explain(table)["source"]) == {"time: when"}
    assert imputer.sample(table, 2)[1]["when"].equals(truth["when"])


def test_a_panel_shares_its_season_at_each_group_s_own_level():
    truth = pd.concat({f"shop {k}": hourly(240, k) + 30 * k for k in range(5)}, names=["shop", "t"])
    truth = truth.reset_index()
    table = truth.assign(y=without(truth["y"], slice(50, 80), slice(820, 850)))
    imputer = auto().fit(table)
    assert (imputer.group_, imputer.periods_) == ("shop", [24])
    gaps = table["y"].isna()
    assert rmse(imputer.transform(table)["y"][gaps], truth["y"][gaps]) < 1.4


@pytest.mark.parametrize("name", ["wind_dir", "x"])
def test_a_direction_wraps_round(name):
    rng = np.random.default_rng(0)
    truth = (hourly(noise=0) * 3 - 150 + rng.normal(0, 5, 800)).round().rename(name) % 360
    table = truth.mask(rng.random(800) < 0.2)
    imputer = auto().fit(table)
    assert imputer.report_["type"].tolist() == ["direction"]
    lines, hidden = imputer.explain(table), truth[table.isna()].to_numpy()
    assert lines["value"].between(0, 360).all()
    assert np.abs((lines["value"] - hidden + 180) % 360 - 180).max() < 25
    assert 0.8 < np.mean((hidden - lines["lower"]) % 360 <= lines["upper"] - lines["lower"]) < 0.99
    assert (lines["upper"] - lines["lower"]).max() < 60


def test_a_number_below_360_is_no_direction():
    table = without((hourly() - 37).clip(0) * 359 / (hourly() - 37).max(), OUTAGE)
    assert auto().fit(table).report_["type"].tolist() != ["direction"]


def meter(n=800):
    return (hourly(n, noise=3) - 48).clip(0).round(1).cumsum().round(1).rename("meter")


@pytest.mark.parametrize("regular", [True, False])
def test_a_total_rises_and_meets_the_next_reading(regular):
    truth = meter(1100)
    if not regular:
        truth.index += pd.to_timedelta(np.random.default_rng(0).integers(3000, size=1100), "s")
    table = without(truth, OUTAGE, slice(3, None, 7), slice(900, 930), slice(1090, None))
    imputer = auto().fit(table[:800])
    assert imputer.relations_["relation"].tolist() == ["meter only rises"]
    filled = pd.concat([imputer.transform(table[:800]), imputer.transform(table[800:])])
    assert filled.is_monotonic_increasing
    lines = imputer.explain(table[:800]).set_index("row").loc[truth.index[OUTAGE]]
    assert truth.iloc[399] <= lines["lower"].min() <= lines["upper"].max() <= truth.iloc[448]
    assert not regular or rmse(filled.iloc[OUTAGE], truth.iloc[OUTAGE]) < 12


@pytest.mark.parametrize("kind", [np.asarray, np.ravel, pd.DataFrame, lambda X: pd.Series(X[:, 0])])
def test_rows_in_order_need_no_timestamps(kind):
    truth = hourly(1600).to_numpy()[:, None]
    table = np.where(np.arange(1600)[:, None] % 200 >= 170, np.nan, truth)
    imputer = auto(time="index").fit(kind(table[:800]))
    assert imputer.periods_ == [24]
    for part in (slice(800), slice(800, 1200), slice(700, 1100), slice(1109, 1500)):
        filled, gaps = imputer.transform(kind(table[part])), np.isnan(table[part])
        assert type(filled) is type(kind(table))
        assert rmse(np.asarray(filled).reshape(-1, 1)[gaps], truth[part][gaps]) < 1.5


def messy_panel():
    rng, parts = np.random.default_rng(0), []
    for k in range(3):
        y = hourly(300, k) + rng.normal(size=300).cumsum()
        part = {"y": y, "z": y + rng.normal(size=300), "meter": meter(300) * (k + 1)}
        part["state"] = np.where(y > y.median(), "high", "low")
        parts.append(pd.DataFrame(part).mask(rng.random((300, 4)) < 0.2).assign(site=f"s{k}"))
    return pd.concat(parts).rename_axis("when").reset_index().sort_values("when", kind="stable")


def test_with_past_only_later_rows_change_nothing():
    table = messy_panel()
    imputer = auto(past_only=True, group="site", time="when", snap=False).fit(table[:600])
    later = table[600:]
    filled = imputer.transform(later)
    for k in (3, 90, 201):
        pd.testing.assert_frame_equal(imputer.transform(later[:k]), filled[:k], rtol=1e-7)
    changed = later.assign(y=later["y"] + 5 * (np.arange(300) < 90))
    assert not np.allclose(imputer.transform(changed)["y"][90:99], filled["y"][90:99])
    with pytest.raises(ValueError, match="past_only"):
        imputer.sample(later)


def test_with_past_only_a_fitted_row_does_not_foresee_a_jump():
    truth = pd.Series(np.random.default_rng(0).normal(size=600).cumsum())
    truth[320:] += 40
    table = without(truth, slice(300, 320), slice(5, None, 50))
    filled = auto(past_only=True, time="index").fit_transform(table)
    assert np.abs(filled[300:320] - truth[299]).max() < 5
    with pytest.raises(ValueError, match="past_only needs a time"):
        auto(past_only=True).fit(table)


@pytest.mark.parametrize("time", ["auto", "index"])
def test_update_adds_history_that_survives_saving(time, tmp_path):
    truth = hourly(1000, noise=0.3) + np.random.default_rng(2).normal(size=1000).cumsum() / 2
    truth.iloc[850:] += 8
    truth = truth if time == "auto" else truth.reset_index(drop=True)
    imputer, query = auto(time=time).fit(truth[:800]), truth[900:901] * np.nan
    report, before = imputer.report_.copy(), imputer.transform(query).iloc[0]
    after = imputer.update(truth[800:900]).transform(query).iloc[0]
    assert abs(after - truth.iloc[900]) < 2 < abs(before - truth.iloc[900])
    assert imputer.update(truth[800:900]).transform(query).iloc[0] == after
    pd.testing.assert_frame_equal(imputer.report_, report)
    imputer.save(tmp_path / "imputer")
    assert load(tmp_path / "imputer").transform(query).iloc[0] == after


def test_update_needs_a_key():
    X = np.random.default_rng(0).normal(size=(50, 2))
    with pytest.raises(ValueError, match="update needs a group or a time"):
        auto().fit(X).update(X)


def test_the_plot_shows_the_fills_and_their_band(fitted):
    table = without(hourly(), OUTAGE)
    ax, lines = plot.series(fitted, table), fitted.explain(table)
    assert np.allclose(ax.lines[0].get_ydata(), table, equal_nan=True)
    assert np.allclose(ax.lines[1].get_ydata()[OUTAGE], lines["value"])
    band = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert band.max() == pytest.approx(lines["upper"].max(), abs=0.01)
    with pytest.raises(ValueError, match="no filled column"):
        plot.series(fitted, table, "other")
    with pytest.raises(TypeError, match="AutoImputer"):
        plot.series(ChainedImputer(), table)


def draws(table, n=10, **settings):
    tables = ChainedImputer(n_jobs=1, **settings).fit(table).sample(table, n)
    return np.array([each.to_numpy() for each in tables])


def test_draws_keep_the_season_and_the_autocorrelation():
    noise = signal.lfilter([1], [1, -0.8], np.random.default_rng(0).normal(size=1000))
    season = hourly(1000, noise=0)
    table = without(season + noise, *(slice(k, k + 48) for k in range(100, 900, 160)))
    rest = (draws(table) - season.to_numpy())[:, table.isna()].reshape(-1, 48)
    assert rest.std() == pytest.approx(noise.std(), rel=0.2)
    lagged = np.corrcoef(rest[:, 1:].ravel(), rest[:, :-1].ravel())[0, 1]
    assert lagged == pytest.approx(0.8, abs=0.07)


def test_paths_keep_the_effect_of_a_category():
    offer = np.random.default_rng(1).random(800) < 0.3
    table = pd.DataFrame({"y": without(hourly() + 6 * offer, OUTAGE)})
    drawn = draws(table.assign(offer=np.where(offer, "yes", "no")), 5)[:, OUTAGE, 0].astype(float)
    rest = drawn - hourly(noise=0).to_numpy()[OUTAGE]
    assert rest[:, offer[OUTAGE]].mean() - rest[:, ~offer[OUTAGE]].mean() == pytest.approx(6, abs=1)


@pytest.mark.parametrize("regular", [True, False])
def test_draws_of_a_total_rise_and_those_of_a_direction_wrap(regular):
    rng = np.random.default_rng(0)
    truth = meter().to_frame().assign(wind_dir=(hourly(noise=2) - 50).round() % 360)
    if not regular:
        truth.index += pd.to_timedelta(rng.integers(3000, size=800), "s")
    drawn = draws(without(truth, OUTAGE).mask(rng.random(truth.shape) < 0.1), 4)
    assert np.all(np.diff(drawn[:, :, 0]) >= 0)
    assert drawn[:, OUTAGE, 0].std(axis=0).mean() > 0.5
    assert np.all((drawn[:, :, 1] >= 0) & (drawn[:, :, 1] <= 360))
    assert np.abs((drawn[:, :, 1] + 180) % 360 - 180).max() < 45


def sensors(numbers):
    parts = [(hourly(400, k, noise=0.3) + 20 * k).to_frame().assign(site=f"s{k}") for k in numbers]
    return pd.concat(parts).rename_axis("when").reset_index()


@pytest.mark.parametrize("n_sites, keys", [(4, {"group": "site", "time": "when"}), (9, {})])
def test_a_new_group_draws_on_its_own_readings(n_sites, keys):
    fitted, truth = sensors(range(0, 2 * n_sites, 2)), sensors([3])
    imputer = auto(**keys).fit(fitted.assign(y=without(fitted["y"], slice(5, None, 17))))
    table = truth.assign(y=without(truth["y"], slice(200, 224), slice(5, None, 17)))
    lines = (imputer if keys else imputer.update(table)).explain(table)
    true = truth["y"][lines["row"]].to_numpy()
    assert rmse(lines["value"], true) < 0.8  # The noise is 0.3, and the sites lie 40 apart.
    assert (lines["upper"] - lines["lower"]).max() < 5
    assert np.mean((lines["lower"] <= true) & (true <= lines["upper"])) > 0.7


def test_cells_that_the_fit_saw_are_filled_like_any_other(fitted):
    truth, blanked = hourly(), slice(100, 130)
    filled = fitted.transform(without(truth, OUTAGE, blanked))
    assert rmse(filled.iloc[blanked], truth.iloc[blanked]) < 1.4


def test_a_time_between_the_ticks_keeps_the_season(fitted):
    hours = np.arange(600, 648) + 0.5
    times = hourly().index[0] + pd.to_timedelta(hours, "h")
    filled = fitted.transform(pd.Series(np.nan, times, name="y"))
    assert rmse(filled, 50 + 10 * np.sin(2 * np.pi * hours / 24)) < 0.8


def total(resets):
    rises = pd.Series(np.random.default_rng(0).gamma(4, size=800), hourly().index, name="total")
    return rises.groupby(np.cumsum(resets)).cumsum().round(1)


def test_a_meter_that_was_replaced_in_an_outage_drops_once_and_says_that_it_is_unsure():
    truth = total(np.arange(800) == 430)
    table = without(truth, OUTAGE, slice(5, None, 17))
    imputer = auto().fit(table)
    for filled in (imputer.transform(table), imputer.sample(table, 1)[0]):
        assert np.sum(np.diff(np.ravel(filled)) < 0) == 1
    lines = imputer.explain(table).set_index("row").assign(true=truth)
    covered = lines["true"].between(lines["lower"], lines["upper"])
    in_outage = lines.index.isin(truth.index[OUTAGE])
    assert covered[in_outage].mean() > 0.95 and covered[~in_outage].mean() > 0.75
    assert rmse(lines["value"][~in_outage], lines["true"][~in_outage]) < 2


@pytest.mark.parametrize("past_only", [False, True])
def test_a_daily_total_starts_anew_inside_an_outage(past_only):
    truth, outage = total(np.arange(800) % 24 == 0), slice(387, 425)  # It ends higher.
    filled = auto(past_only=past_only).fit_transform(without(truth, outage))
    assert np.flatnonzero(np.diff(filled.iloc[outage]) < 0).tolist() == [408 - 387 - 1]
    assert rmse(filled.iloc[outage], truth.iloc[outage]) < 10


def test_with_past_only_a_later_row_does_not_move_a_call():
    table = without(hourly().reset_index(drop=True), slice(20, None, 30))
    imputer, window = auto(past_only=True, time="index").fit(table), table[300:400]
    revised = window + (np.arange(100) == 99)
    pd.testing.assert_series_equal(imputer.transform(revised)[:99], imputer.transform(window)[:99])
