"""Draws and quick fills for rows that were not there at `fit`."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from mdmissing import ChainedImputer, plot

pytestmark = pytest.mark.filterwarnings("ignore:Nearly all gaps")


def later_draws(y, n_fitted, days):
    table = pd.DataFrame({"day": np.arange(n_fitted), "y": y[:n_fitted]})
    new = pd.DataFrame({"day": days, "y": np.nan})
    return np.array([each["y"] for each in ChainedImputer(time="day").fit(table).sample(new, 20)])


def schools():
    rng = np.random.default_rng(0)
    school, budgets = np.repeat(np.arange(50), 8), rng.normal(100, 20, 50).round(1)
    score = budgets[school] + rng.normal(0, 20, 400)
    return pd.DataFrame({"school": school, "budget": budgets[school], "score": score})


def test_a_trend_passes_the_fitted_range():
    y = np.arange(300) + np.random.default_rng(0).normal(0, 2, 300)
    draws = later_draws(y, 300, [360, 500])
    assert draws.mean(axis=0) == pytest.approx([360, 500], abs=3)
    assert draws.std(axis=0).max() < 5


def test_a_series_that_wanders_returns_to_its_own_spread():
    y = lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=600))
    draws = later_draws(y, 600, np.arange(600, 900))
    assert draws[:, 0].std() < 0.7 * y.std()
    assert 0.75 < np.sqrt(np.mean((draws[:, 200:] - y.mean()) ** 2)) / y.std() < 1.4


def test_a_new_group_has_one_trait_which_any_of_its_rows_may_give():
    table = schools()
    new = table[320:].assign(budget=table["budget"].where(table.index == 320))
    draws = ChainedImputer(group="school").fit(table[:320]).sample(new, 5)
    for each in draws:
        assert (each["budget"][:8] == table["budget"][320]).all()
        assert (each.groupby("school")["budget"].nunique() == 1).all()
    assert plot.chains(draws, "budget", "group_share").lines[0].get_ydata() == pytest.approx(1)


def test_quick_fills_share_a_trait_and_ignore_a_new_groups_number():
    table = schools()
    table.loc[:7, "budget"] = np.nan
    imputer = ChainedImputer(group="school").fit(table)
    assert imputer.transform(table)["budget"][:8].nunique() == 1
    new = pd.DataFrame({"school": [60, 70], "budget": np.nan, "score": 120.0})
    assert imputer.transform(new)["budget"].nunique() == 1
