"""Gaps where a column does not apply stay, and all others are filled."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit

from mdmissing import (
    AutoImputer,
    ChainedImputer,
    LocalImputer,
    MixtureImputer,
    compare_imputers,
    plot,
)
from mdmissing.structure.applicability import find_conditions
from mdmissing.tables.data import read_data

both = pytest.mark.parametrize("make", [AutoImputer, ChainedImputer])


def found_in(X, **keys):
    data = read_data(X, **keys)
    return [each.describe(data.schema) for each in find_conditions(data, np.isnan(data.values))]


def survey(n=400):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(0, 60, n).astype(float), "x": rng.normal(size=n)})
    X["job"] = pd.Series(rng.choice(["clerk", "farmer"], n)).where(X["age"] >= 16)
    X["pay"] = (50 + 5 * X["x"] + rng.normal(size=n)).where(X["age"] >= 16)
    return X.mask(rng.random((n, 4)) < [0, 0, 0.1, 0.1])


def trial(together, n=2000):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n)
    dead = rng.random(n) < expit(x - 1)
    X = pd.DataFrame({"x": x, "dead": 1.0 * dead, "score": np.where(dead, np.nan, rng.normal(x))})
    hidden = rng.random((n, 3)) < [0, 0.25, 0.25]
    return X.mask(hidden[:, [0, 1, 1]] if together else hidden), dead


def test_children_get_no_employment(real_table):
    X = real_table("openintro/acs12")[["age", "employment", "gender", "hrs_work", "edu"]][:800]
    X.loc[X.index[::10], "employment"] = None
    model = AutoImputer().fit(X)
    for table in [model.transform(X), *model.sample(X, 2, n_sweeps=3)]:
        assert table["employment"].isna().equals(X["age"] < 16)
    reason = "employment does not apply where age < 16"
    assert reason in model.report_.loc["employment", "notes"]
    assert reason in model.conditions_
    lines = model.explain(X).query("column == 'employment'").set_index("row")
    assert lines.index.equals(X.index[X["employment"].isna()])
    assert (lines["source"] == reason).tolist() == (X["age"][lines.index] < 16).tolist()
    assert lines["value"].isna().equals(lines["source"] == reason)


def test_only_hurricanes_have_a_category(real_table):
    X = real_table("dplyr/storms")[:4000][["name", "year", "status", "category", "wind", "lat"]]
    assert ChainedImputer().fit_transform(X)["category"].equals(X["category"])


def test_no_sheds_are_built(real_table):
    X = real_table("modeldata/ames")[["Misc_Feature", "Misc_Val", "Lot_Area", "Year_Built"]]
    assert AutoImputer().fit_transform(X)["Misc_Feature"].equals(X["Misc_Feature"])


@both
def test_a_blank_that_may_mean_none_is_pointed_out(make, real_table):
    X = real_table("mosaicData/Weather")[["avg_temp", "precip", "events"]][::4]
    X["precip"] = X["precip"].replace("T", "0.001").astype(float)  # A trace of rain.
    with pytest.warns(UserWarning, match="'events' is mostly blank where 'precip' is 0"):
        make().fit(X)
    make().fit(X.assign(events=np.random.default_rng(0).permutation(X["events"])))


@pytest.mark.parametrize("keep", [None, ["score"]])
@pytest.mark.parametrize("together", [True, False])
def test_a_missing_gate_is_drawn_without_bias(together, keep):
    X, dead = trial(together)
    tables = ChainedImputer(keep=keep).fit(X).sample(X, 8)
    assert np.mean([t["dead"].mean() for t in tables]) == pytest.approx(dead.mean(), abs=0.015)
    assert tables.summary()["drawn"].notna().all()
    for table in tables:
        assert table["score"].isna().equals(X["score"].isna() if keep else table["dead"] == 1)
        assert (table["dead"][X["score"].notna()] == 0).all()


@both
@pytest.mark.parametrize("together", [True, False])
def test_a_missing_gate_is_filled_first_and_decides(make, together):
    X, dead = trial(together, 800)
    model = make().fit(X)
    filled, lost = model.transform(X), X["dead"].isna()
    assert filled["score"].isna().equals(filled["dead"] == 1)
    assert np.mean(filled["dead"][lost] == dead[lost]) > 0.65
    if make is AutoImputer:
        lines = model.explain(X)
        assert len(lines) == X.isna().sum().sum()
        cells = [
            filled.at[row, name] for row, name in zip(lines["row"], lines["column"], strict=True)
        ]
        np.testing.assert_allclose(lines["value"].astype(float), cells)


@both
def test_new_rows_follow_the_conditions(make):
    model = pickle.loads(pickle.dumps(make().fit(survey())))
    new = pd.DataFrame(
        {"age": [3, 40, np.nan], "x": 0.0, "job": [None, None, "clerk"], "pay": np.nan}
    )
    for table in [model.transform(new), *model.sample(new, 3)]:
        assert table["pay"].isna().tolist() == table["job"].isna().tolist() == [True, False, False]
        assert table["age"][2] >= 16


@both
@pytest.mark.parametrize("settings", [{"snap": False}, {"add_indicator": True}, {}])
def test_a_model_downstream_gets_one_constant(make, settings):
    X = survey().drop(columns="job")
    pay = np.asarray(make(**settings).fit_transform(X if settings else X.to_numpy()), float)[:, 2]
    assert not np.isnan(pay).any() and len(set(pay[X["age"] < 16])) == 1
    assert len(set(pay[(X["age"] >= 16) & X["pay"].isna()])) > 10


def test_polars_frames_keep_their_nulls():
    X = survey()
    filled = ChainedImputer().fit_transform(pl.from_pandas(X))
    assert filled["job"].null_count() == filled["pay"].null_count() == np.sum(X["age"] < 16)


@pytest.mark.parametrize(
    "model",
    [
        AutoImputer(not_applicable="fill"),
        ChainedImputer(not_applicable="fill"),
        ChainedImputer(applies={"job": lambda d: True, "pay": lambda d: True}),
        MixtureImputer(),
        LocalImputer(),
    ],
)
def test_every_cell_can_be_filled(model):
    X = survey()
    tables = [model.fit_transform(X), *(model.sample(X, 1) if hasattr(model, "sample") else [])]
    assert all(table.notna().all().all() for table in tables)


@both
def test_a_declared_condition_may_read_several_columns_and_is_handed_down(make):
    X = survey()
    X["acres"] = X["pay"].mul(X["age"]).where((X["job"] == "farmer") & (X["x"] > 0))
    applies = {"acres": lambda d: (d.job == "farmer") & (d.x > 0)}
    model = make(applies=applies, relations=False).fit(X)
    for table in [model.transform(X), *model.sample(X, 2, n_sweeps=3)]:
        assert table["acres"].notna().equals((table["job"] == "farmer") & (table["x"] > 0))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"applies": {"wage": lambda d: d.age > 1}}, "not a column"),
        ({"applies": {"pay": "age > 1"}}, "to functions"),
        ({"applies": {"pay": lambda d: d.years > 1}}, "needs a column"),
        ({"applies": {"pay": lambda d: d.age}}, "True or False"),
        ({"applies": {"pay": lambda d: d.age < 16}}, "must be True where"),
        ({"not_applicable": "drop"}, "not_applicable"),
    ],
)
def test_bad_declarations_are_refused(settings, words):
    with pytest.raises(ValueError, match=words):
        ChainedImputer(**settings).fit(survey())


def test_a_point_mass_may_lie_in_the_middle():
    rng = np.random.default_rng(0)
    change = rng.normal(size=300) * (rng.random(300) < 0.6)
    X = pd.DataFrame({"change": change, "fee": np.where(change == 0, np.nan, rng.random(300))})
    assert found_in(X) == ["fee does not apply where change is 0"]


@pytest.mark.parametrize("key", ["year", "wave", "site", "batch"])
def test_neither_a_key_nor_its_stand_in_is_a_gate(key):
    rng = np.random.default_rng(0)
    number = rng.integers(8, size=400)
    X = pd.DataFrame({"climate": np.where(number < 3, "dry", "wet"), key: number})
    X["y"] = np.where(number < 3, np.nan, rng.normal(size=400))
    assert found_in(X) == []
    assert found_in(X.drop(columns=key)) == ["y does not apply where climate is 'dry'"]


@pytest.mark.parametrize("slope", [0, 2, 4])
def test_gaps_that_rise_smoothly_get_no_condition(slope):
    rng = np.random.default_rng(slope)
    for n in [100, 1000, 5000] * 5:
        X = pd.DataFrame(rng.normal(size=(n, 2)), columns=["x", "y"])
        assert found_in(X.assign(y=X["y"].mask(rng.random(n) < expit(slope * X["x"] - 1)))) == []


def test_draws_are_counted_and_plotted_without_the_gaps_that_stay():
    X = survey()
    tables = ChainedImputer().fit(X).sample(X, 2)
    assert tables.summary()["gaps"]["pay"] == X["pay"][X["age"] >= 16].isna().sum()
    for column in ("job", "pay"):
        assert plot.fills(X, tables, column).has_data()


def test_a_declaration_survives_a_comparison_and_a_candidate_fills_every_cell():
    X = survey(200)
    declared = ChainedImputer(applies={"pay": lambda d: d.age >= 16})
    assert compare_imputers(X, declared, n_repeats=1)["numeric_error"].lt(1).all()
    filled = AutoImputer([ChainedImputer()], not_applicable="fill").fit_transform(X)
    assert filled.notna().all().all()


@both
def test_a_censored_cell_is_an_answer(make):
    X = survey()
    level = (X["x"] + 5).round(2).astype(str)
    X["drug"] = level.where(X["age"] >= 16, "<0.4")
    X["test"] = level.mask(X.index % 9 == 0, "<3.5").where(X["age"] >= 16)
    model = make(relations=False).fit(X)
    new = X.assign(test=X["test"].mask(X.index == X["age"].idxmin(), "<3.5"))
    assert not any(words.startswith("drug") for words in model.conditions_)
    for table in [model.transform(new), *model.sample(new, 1, n_sweeps=2)]:
        assert table["drug"].notna().all() and table["test"].isna().equals(new["test"].isna())
