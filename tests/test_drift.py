"""Accidents in a later batch are named, and ordinary later rows raise nothing."""

import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

from mdmissing import AutoImputer, ChainedImputer, LocalImputer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def clinic(seed=0, n=400):
    rng, day = np.random.default_rng(seed), np.arange(n)
    table = pd.DataFrame(
        {
            "date": pd.date_range("2020-01-01", periods=n),
            "number": 1000 + day,
            "meter": rng.exponential(size=n).cumsum(),
            "growth": np.exp(day / 45 + rng.normal(0, 0.1, n)),
            "who": [f"P{i // 20}" for i in day],
            "height": rng.normal(67, 4, n),
            "celsius": rng.normal(12, 6, n),
            "percent": rng.uniform(0, 100, n),
            "pulse": rng.normal(72, 9, n).round(),
            "pressure": rng.normal(125, 12, n).round(),
            "ward": rng.choice(["east", "west", "north"], n),
            "smokes": rng.choice(["yes", "no"], n),
        }
    )
    return table.assign(pulse=table["pulse"].mask(rng.random(n) < 0.1))


@pytest.fixture(scope="module")
def fitted():
    return LocalImputer(n_jobs=1).fit(clinic()[:200])


def problems(imputer, table):
    return dict(imputer.check(table)[["column", "problem"]].to_numpy())


def swap(table, a, b):
    return table.assign(**{a: table[b], b: table[a]})


ACCIDENTS = [
    (lambda t: t.assign(height=t.height * 2.54), {"height": "units"}, "2.[56] times larger"),
    (lambda t: t.assign(celsius=t.celsius * 1.8 + 32), {"celsius": "units"}, "Fahrenheit after"),
    (lambda t: t.assign(percent=t.percent / 100), {"percent": "units"}, "times smaller"),
    (lambda t: t.assign(celsius=t.celsius + 273), {"celsius": "range"}, "far outside"),
    (lambda t: t.assign(meter=t.meter * 1000), {"meter": "range"}, "far outside"),
    (lambda t: t.assign(ward=t.ward.str[0]), {"ward": "levels"}, "new levels"),
    (lambda t: t.assign(height=np.nan), {"height": "gaps"}, "100% gaps"),
    (lambda t: t.assign(ward=None), {"ward": "gaps"}, "100% gaps"),
    (
        lambda t: swap(t, "pulse", "pressure"),
        {"pulse": "swapped", "pressure": "swapped"},
        "'pulse' seems to be swapped with 'pressure'",
    ),
    (lambda t: swap(t, "ward", "smokes"), {"ward": "swapped", "smokes": "swapped"}, "swapped"),
]


@pytest.mark.parametrize(("spoil", "expected", "words"), ACCIDENTS)
def test_an_accident_is_named_in_one_warning(fitted, spoil, expected, words):
    batch = spoil(clinic()[200:])
    assert problems(fitted, batch) == expected == problems(fitted, pl.from_pandas(batch))
    with pytest.warns(UserWarning, match=words) as caught:
        fitted.transform(batch)
    assert len(caught) == 1 and caught[0].filename == __file__
    assert problems(fitted, batch[:5]) == {}


@pytest.mark.parametrize("seed", range(8))
def test_ordinary_later_rows_raise_nothing(seed):
    table = clinic(seed)
    imputer, later = LocalImputer(n_jobs=1).fit(table[:200]), table[200:]
    batches = [
        table[:200],
        table[:200][table["pulse"][:200].isna()],
        later,
        later[-12:],
        later.assign(celsius=later["celsius"] + 18),
        later[later["who"] == "P15"].assign(pulse=np.nan, height=150.0),
        later.assign(ward="south"),
        later.iloc[[0] * 30],
    ]
    assert [problems(imputer, batch) for batch in batches] == [{}] * len(batches)


def test_no_findings_have_the_dtypes_of_some(fitted):
    none, some = (fitted.check(clinic()[200:].assign(height=h)) for h in (67.0, np.nan))
    assert (len(none), len(some)) == (0, 1) and none.dtypes.equals(some.dtypes)


def test_a_row_is_filled_alike_whether_or_not_its_batch_warns(fitted):
    batch = clinic()[200:].assign(height=lambda t: t.height * 2.54, pulse=np.nan)
    with pytest.warns(UserWarning, match="(?s)'height'.*'pulse'") as caught:
        filled = fitted.transform(batch)
    assert len(caught) == 1
    pd.testing.assert_frame_equal(filled[:3], fitted.transform(batch[:3]))


def test_the_filter_for_a_hidden_column_silences_nothing_else(fitted):
    batch = clinic()[200:].assign(pulse=np.nan)
    warnings.filterwarnings("ignore", "Nearly all gaps")
    assert fitted.transform(batch)["pulse"].notna().all()
    with pytest.raises(UserWarning, match="height"):
        fitted.transform(batch.assign(height=batch["height"] * 2.54))


def test_explain_and_sample_warn_once():
    table = clinic()[["height", "pulse"]]
    imputer = AutoImputer(n_jobs=1).fit(table[:80])
    for method in (imputer.transform, imputer.explain, lambda X: imputer.sample(X, 2)):
        with pytest.warns(UserWarning) as caught:
            method(table[80:120] * [2.54, 1])
        assert sum("'height' may be in other units" in str(w.message) for w in caught) == 1


def test_only_the_group_may_be_all_new():
    table = clinic()[["ward", "height", "pulse"]]
    later = table[200:].assign(ward=lambda t: t.ward + " wing")
    assert problems(ChainedImputer(group="ward").fit(table[:200]), later) == {}
    assert problems(ChainedImputer(group=None).fit(table[:200]), later) == {"ward": "levels"}


def test_the_columns_of_an_array_are_named_by_position():
    X = clinic()[["height", "celsius"]].to_numpy()
    assert problems(LocalImputer().fit(X[:200]), X[200:, ::-1]) == {0: "swapped", 1: "swapped"}


def test_large_numbers_that_grew_are_not_taken_for_temperatures():
    table = clinic()[["celsius", "height"]].assign(celsius=lambda t: 5000 + 100 * t.celsius)
    later = table[200:].assign(celsius=lambda t: 1.8 * t.celsius)
    assert problems(LocalImputer().fit(table[:200]), later) == {}
