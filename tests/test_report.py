"""The report and the intervals describe the real gaps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer

from mdmissing import AutoImputer, LocalImputer, ampute, compare_imputers

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


def real_errors(model, X, truth):
    return ((pd.DataFrame(model.transform(X)) - truth)[pd.DataFrame(X).isna()] ** 2).mean() ** 0.5


def blood(rng):
    factor = rng.normal(size=(1000, 1))
    return pd.DataFrame(
        np.hstack([factor + 0.2 * rng.normal(size=(1000, 3)), rng.normal(size=(1000, 1))])
    )


def test_columns_that_go_missing_together_are_reported_as_hard():
    truth = blood(np.random.default_rng(0))
    X = ampute(truth, 0.2, columns=[0, 1, 2], together=[0, 1, 2])
    assert X.isna().sum(axis=1).isin([0, 3]).all() and X[0].isna().sum() == 200
    model = AutoImputer().fit(X)
    assert model.report_["error"][:3].tolist() == pytest.approx([1.02] * 3, rel=0.15)
    assert not model.report_["predictable"][:3].any()
    lone = truth.mask(np.arange(4) == np.zeros((1000, 1)))
    with pytest.warns(UserWarning, match="Nearly all gaps"):
        assert real_errors(model, lone, truth)[0] < 0.3


def test_doubled_noise_is_not_predictable_and_doubling_changes_no_fill():
    X = ampute(np.random.default_rng(0).normal(size=(500, 6)), 0.1)
    report = AutoImputer().fit(np.tile(X, (2, 1))).report_
    assert not report["predictable"].any() and report["error"].mean() == pytest.approx(1, abs=0.07)
    X = ampute(load_diabetes().data, 0.2)
    np.testing.assert_allclose(
        AutoImputer().fit_transform(np.tile(X, (2, 1)))[:442], AutoImputer().fit_transform(X)
    )


@pytest.mark.parametrize("whole_customers, expected", [(True, 10), (False, 0)])
def test_twins_are_evidence_only_if_the_real_gaps_have_them(whole_customers, expected):
    rng = np.random.default_rng(0)
    customer = rng.integers(200, size=1200)
    gaps = (rng.random(200) < 0.2)[customer] if whole_customers else rng.random(1200) < 0.2
    age, income = rng.normal(40, 10, (2, 200))[:, customer]
    X = pd.DataFrame(
        {"age": np.where(gaps, N, age), "income": income, "spent": rng.normal(size=1200)}
    )
    assert AutoImputer().fit(X).report_.loc["age", "error"] == pytest.approx(expected, abs=2.5)
    scores = compare_imputers(X, AutoImputer(), columns="age", n_repeats=1)
    assert (scores["numeric_error"].iloc[0] > 0.6) == whole_customers


def test_comparison_hides_copies_together_and_copies_patterns():
    rng = np.random.default_rng(0)
    tripled, imputers = (
        np.tile(rng.normal(size=(200, 5)), (3, 1)),
        [SimpleImputer(), LocalImputer()],
    )
    for new_rows in (False, True):
        mean, local = compare_imputers(tripled, imputers, new_rows=new_rows)["numeric_error"]
        assert local >= mean
    X = ampute(blood(rng), 0.2, columns=[0, 1, 2], together=[0, 1, 2])
    assert compare_imputers(X, LocalImputer())["numeric_error"].iloc[0] > 0.9
    assert compare_imputers(X, LocalImputer(), mechanism="mcar")["numeric_error"].iloc[0] < 0.8


def test_ampute_copies_the_patterns_of_another_table():
    like = np.array([[N, N, 1, 1], [1, 1, N, 1], [1, 1, N, 1], [1, 1, 1, 1]])
    gaps = np.isnan(ampute(np.ones((900, 4)), 0.2, "patterns", like=like))
    assert {tuple(row) for row in gaps} == {tuple(row) for row in np.isnan(like)}
    assert abs(gaps.sum() - 0.2 * 2700) <= 1 and gaps[:, 2].sum() == pytest.approx(
        2 * gaps[:, 0].sum(), rel=0.25
    )
    with pytest.raises(ValueError, match="no gap to copy"):
        ampute(np.ones((9, 4)), 0.2, "patterns")


def test_a_heavy_tailed_column_with_high_skill_is_predictable():
    rng = np.random.default_rng(0)
    size = rng.lognormal(0, 1.6, 3000)
    report = AutoImputer().fit(np.column_stack([size, size * rng.lognormal(0, 0.02, 3000)])).report_
    assert (report["skill"] > 0.8).all() and report["predictable"].all()


def test_notes_say_what_deserves_a_look():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"type": rng.choice(["joint", "single"], 400), "height": rng.normal(170, 9, 400)}
    )
    X["joint_income"] = np.where(X["type"] == "joint", rng.normal(90, 9, 400), N)
    X["rare"] = np.where(np.arange(400) < 8, rng.normal(size=400), N)
    X["late"] = np.where(X["height"] > rng.uniform(160, 180, 400), N, rng.normal(size=400))
    X["name"] = [None, *(f"n{i}" for i in range(399))]
    X.loc[3, "height"] = 17000
    with pytest.warns(UserWarning) as caught:
        notes = AutoImputer().fit(X).report_["notes"]
    assert len(caught) == 1 and notes["type"] == ""
    words = {
        "height": "outlier, 17000",
        "joint_income": "does not apply where type is 'single'",
        "rare": "too few",
        "name": "names",
        "late": "range of 'height'",
    }
    assert all(word in notes[name] for name, word in words.items()), notes
    AutoImputer(keep=["joint_income", "name"]).fit(X)


def test_intervals_cover_and_adapt_to_the_row():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(3000, 1)) + 0.3 * rng.normal(size=(3000, 3))
    X = ampute(truth, 0.3)
    model = AutoImputer().fit(X)
    for confidence in (0.5, 0.9):
        lines = model.explain(X, confidence)
        true = truth[lines["row"], lines["column"]]
        covered = (lines["lower"] <= true) & (true <= lines["upper"])
        assert covered.mean() == pytest.approx(confidence, abs=0.04)
    empty, width = np.isnan(X).all(axis=1)[lines["row"]], lines["upper"] - lines["lower"]
    assert covered[empty].mean() > 0.8 and width[empty].mean() > 2 * width[~empty].mean()


def test_label_probabilities_are_calibrated():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    truth = pd.DataFrame(
        {"x": x, "sign": np.where(2 * x + rng.logistic(size=4000) > 0, "up", "down")}
    )
    X = ampute(truth, 0.3, columns="sign")
    lines = AutoImputer().fit(X).explain(X)
    right = 1 / (1 + np.exp(-2 * x[lines["row"]] * np.where(lines["value"] == "up", 1, -1)))
    assert np.abs(lines["probability"] - right).mean() < 0.05 and lines["lower"].isna().all()


def test_explain_has_a_line_for_each_gap_that_agrees_with_transform():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=150).strftime("%Y-%m-%d")
    truth = pd.DataFrame(
        {
            "a": rng.integers(90, size=150),
            "b": rng.normal(size=150),
            "day": days,
            "w": ["u", "v"] * 75,
        }
    )
    X = ampute(truth.set_axis([f"r{i}" for i in range(150)]), 0.1)
    model = AutoImputer(keep="b").fit(X)
    lines, filled = model.explain(X), model.transform(X)
    assert lines.columns.tolist() == [
        "row",
        "column",
        "value",
        "lower",
        "upper",
        "probability",
        "source",
        "situation",
    ]
    assert len(lines) == X.isna().sum().sum() and len(model.explain(truth)) == 0
    for line in lines.itertuples():
        if line.column == "b":
            assert pd.isna(line.value) and line.source == "not inferred"
        else:
            assert line.value == filled.loc[line.row, line.column]
            assert (
                0 < line.probability <= 1
                if line.column == "w"
                else line.lower <= line.value <= line.upper
            )
    with pytest.raises(ValueError, match="confidence"):
        model.explain(X, 90)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_cancelled_flights_are_reported_as_hard(real_table):
    X = real_table("nycflights13/flights", 3000).filter(regex="dep_|arr_|air_time|distance|carrier")
    line = AutoImputer().fit(X).report_.loc["dep_delay"]
    assert line["error"] > 0.85 * line["baseline_error"]
