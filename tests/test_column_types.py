"""Every imputer's fills are values that their columns could hold."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import mdmissing
from mdmissing import AutoImputer, LocalImputer, ampute

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


@pytest.fixture(params=[name for name in mdmissing.__all__ if name.endswith("Imputer")])
def make(request):
    return getattr(mdmissing, request.param)


def houses(n_rows=400):
    rng = np.random.default_rng(0)
    size, tall = rng.normal(size=n_rows), rng.random(n_rows) < 0.45
    sold = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(700, size=n_rows), "D")
    return pd.DataFrame(
        {
            "price": 200 + 40 * size + rng.normal(0, 10, n_rows),
            "area": np.rint(120 + 20 * size + rng.normal(0, 5, n_rows)).astype(int),
            "doors": np.array([2, 4, 8])[
                np.digitize(size + rng.normal(0, 0.3, n_rows), [-0.5, 0.5])
            ],
            "style": np.where(tall, "tall", "flat"),
            "upstairs": tall * (60 + 8 * size + rng.normal(0, 3, n_rows)),
            "sold": sold,
        }
    )


def test_fills_fit_their_columns_before_and_after_a_csv_file(make):
    truth = houses()
    X = ampute(truth, 0.15, columns=["price", "area", "doors", "upstairs", "sold"])
    read = pd.read_csv(StringIO(X.to_csv(index=False)))
    filled = make().fit_transform(read)
    assert not (filled["area"] % 1).any() and filled["doors"].isin([2, 4, 8]).all()
    assert filled["sold"].str.fullmatch(r"202[01]-\d\d-\d\d").all()
    fills, flat = filled["upstairs"][X["upstairs"].isna()], truth["style"] == "flat"
    assert (fills[flat] == 0).mean() > 0.9 and (fills[~flat] > 30).mean() > 0.9
    assert not fills.between(0, 30, inclusive="neither").any()
    direct = make().fit_transform(X)
    assert_frame_equal(filled.drop(columns="sold"), direct.drop(columns="sold"), check_dtype=False)
    assert (pd.to_datetime(filled["sold"]) == direct["sold"]).all()


def test_without_snapping_fills_are_expected_values_where_the_dtype_allows(make):
    X = ampute(houses(200), 0.15).astype({"area": float, "doors": float})
    X["copy"] = pd.array(X["area"].sample(frac=1, random_state=0).to_numpy(), "Int64")
    filled = make(snap=False).fit_transform(X)
    assert (filled["area"][X["area"].isna()] % 1 > 0).mean() > 0.9
    assert not filled["doors"].isin([2, 4, 8]).all() and filled["copy"].dtype == "Int64"


def test_an_outlier_spoils_no_column(make):
    rng, outlying = np.random.default_rng(0), 9999999.0
    height = rng.normal(170, 10, 1000)
    truth = np.column_stack([height, height - 100 + rng.normal(0, 3, 1000)])
    X = truth.copy()
    X[:100, 0] = X[100:200, 1] = N
    spoiled = X.copy()
    spoiled[500, 0] = outlying
    clean, filled = (make().fit_transform(table) for table in (X, spoiled))
    assert filled[500, 0] == outlying
    filled[500, 0] = truth[500, 0]
    assert np.all(
        np.linalg.norm(filled - truth, axis=0) < 1.1 * np.linalg.norm(clean - truth, axis=0)
    )


def test_an_honest_heavy_tail_is_lent_to_gaps():
    rng = np.random.default_rng(0)
    income = np.sort(rng.pareto(1.2, 1000) + 1)
    X = np.column_stack([income, 0.3 * income * rng.lognormal(0, 0.05, 1000)])
    model = LocalImputer().fit(X)
    assert_allclose(model.transform(X[-3:] * [1, N]), X[-3:], rtol=0.05)


@pytest.mark.parametrize("share", [0.02, 0.7])
def test_a_repeated_code_is_named_and_never_lent(make, share):
    X = houses(300)[["price", "area"]].astype(float)
    X.loc[: 300 * share, "area"], X.loc[280:, "area"] = -999, N
    with pytest.warns(
        UserWarning, match=r"'area' repeats -999.*missing_values=\{'area': \[-999\]\}"
    ):
        filled = make().fit_transform(X)
    assert filled["area"][280:].min() > 50 and filled["area"][0] == -999
    blanked = make().fit_transform(X.replace(-999, N))
    declared = [-999] if share < 0.5 else {"area": -999}
    assert_frame_equal(make(missing_values=declared).fit_transform(X), blanked)


def test_a_code_can_be_declared_real_and_integers_stay_integers():
    X = pd.DataFrame({"x": np.repeat([0.5, 1.5, 2.5, 9.5], 10), "v": np.repeat([1, 2, 3, 99], 10)})
    new = pd.DataFrame({"x": [9.5], "v": [N]})
    assert LocalImputer(missing_values={"v": []}).fit(X).transform(new)["v"][0] == 99
    X.loc[0, "v"] = 99
    filled = LocalImputer(missing_values={"v": [99]}).fit_transform(X[:30])
    assert filled["v"][0] == 1 and filled["v"].dtype == X["v"].dtype


@pytest.mark.parametrize("key", ["number", "label"])
def test_a_hundred_levels_are_filled_from_the_column_that_settles_them(make, key):
    rng = np.random.default_rng(0)
    level = rng.integers(100, size=1500)
    clue = level + rng.normal(0, 0.05, 1500) if key == "number" else [f"k{i}" for i in level]
    truth = pd.DataFrame(
        {"town": [f"t{i}" for i in level], "clue": clue, "z": rng.normal(size=1500)}
    )
    X = ampute(truth, 0.1, columns="town")
    assert (make().fit_transform(X)["town"] != truth["town"]).sum() <= 4


def test_a_label_of_many_levels_predicts_and_a_useless_one_does_no_harm(make):
    rng = np.random.default_rng(0)
    town, x = rng.integers(80, size=1200), rng.normal(size=1200)
    truth = pd.DataFrame({"town": town.astype(str), "x": x, "y": x + 2 * rng.normal(size=80)[town]})
    X = ampute(truth, 0.2, columns="y")

    def error(table):
        filled = make(categorical=list(table.columns.difference(["x", "y"]))).fit_transform(table)
        return (filled["y"] - truth["y"])[X["y"].isna()].std()

    without = error(X.drop(columns="town"))
    assert error(X) < 0.4 * without
    assert error(X.assign(town=rng.permutation(X["town"]))) < 1.03 * without


def test_an_ordered_label_uses_its_order(make):
    grades = pd.Categorical(
        ["poor"] * 16 + ["fair"] * 10 + ["good"] * 14 + [None], ["poor", "fair", "good"], True
    )
    assert make().fit_transform(pd.DataFrame({"grade": grades}))["grade"].iloc[-1] == "fair"


def test_identifiers_are_never_invented(make):
    X = houses(100)[["price", "area"]].assign(order_id=[N, *range(1001, 1100)])
    with pytest.warns(UserWarning, match="'order_id'") as caught:
        assert np.isnan(make().fit_transform(X)["order_id"][0])
    assert len(caught) == 1


def test_kept_columns_are_used_and_ignored_ones_unread(make):
    X = ampute(houses(200)[["price", "area"]], 0.2)
    odd = X.assign(tags=[["a"]] * 200, ratio=np.inf)
    filled = make(keep=["area"], ignore=["tags", "ratio"]).fit_transform(odd)
    assert_frame_equal(filled.drop(columns="price"), odd.drop(columns="price"))
    errors = (filled["price"] - houses(200)["price"])[X["price"].isna() & X["area"].notna()]
    assert errors.std() < 0.5 * X["price"].std()


def test_bounds_are_checked_at_fit_and_later(make):
    X = houses(100)
    model = make(bounds={"area": (0, 300), "sold": ("2020-01-01", None)}).fit(X)
    with pytest.raises(ValueError, match="'area' holds 301.*\n.*'sold'"):
        model.transform(X.assign(area=301, sold=pd.Timestamp("2019-12-31")))
    with pytest.raises(ValueError, match="'price'.*outside its bounds"):
        make(bounds={"price": (None, 100)}).fit(X)
    for bounds in ({"style": (0, 1)}, {"area": 5}, {"area": (9, 1)}, {"sold": (0, 1)}):
        with pytest.raises(ValueError, match="bounds"):
            make(bounds=bounds).fit(X)


def test_an_interrupted_refit_changes_nothing(make, monkeypatch):
    X = ampute(houses(80)[["price", "area"]], 0.2)
    model = make().fit(X)
    before = model.transform(X)

    def fail(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(make, "_learn", fail)
    with pytest.raises(KeyboardInterrupt):
        model.fit(houses(50))
    assert_frame_equal(model.transform(X), before)


def test_real_ratings_are_filled_with_ratings(real_table):
    X = real_table("psych/bfi", 800)
    filled = LocalImputer().fit_transform(X)
    assert filled.iloc[:, :25].isin(range(1, 7)).all(axis=None)
    assert_frame_equal(LocalImputer().fit_transform(X.convert_dtypes()), filled.convert_dtypes())


@pytest.mark.parametrize("make", [LocalImputer, AutoImputer])
def test_a_real_aircraft_belongs_to_its_airline(real_table, make):
    truth = real_table("nycflights13/flights", 3000)[["carrier", "tailnum", "distance"]]
    X = ampute(truth, 0.05, columns="tailnum")
    filled, gaps = make().fit_transform(X), X["tailnum"].isna()
    owners = truth.groupby("tailnum")["carrier"].first()
    assert (filled["tailnum"].map(owners) == truth["carrier"])[gaps].mean() > 0.97


@pytest.mark.parametrize("name", ["MASS/Cars93", "MASS/Insurance", "openintro/sp500_1950_2018"])
def test_real_tables_with_odd_labels_or_text_dates_are_filled(real_table, name):
    truth = real_table(name, 500).drop(columns=["Model", "Make"], errors="ignore")
    assert LocalImputer().fit_transform(ampute(truth, 0.1)).notna().all(axis=None)


def test_brackets_and_calendars_get_one_of_their_own_values(make):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame(
        {
            "x": np.arange(200) + rng.normal(0, 5, 200),
            "bracket": 2500 * (np.arange(200) // 10) ** 2 + 100,
            "month": pd.date_range("2000", periods=200, freq="MS").strftime("%Y-%m-%d"),
            "trading day": pd.bdate_range("2020", periods=200),
        }
    )
    filled = make().fit_transform(ampute(truth, 0.1, columns=[1, 2, 3]))
    for name in truth.columns[1:]:
        assert filled[name].isin(truth[name]).all(), name


@pytest.mark.parametrize("levels", [[92, 95, 99], [1, 3, 9], [1, 2, 8, 9]])
def test_a_true_nine_is_no_code(levels):
    X = pd.DataFrame({"x": np.linspace(0, 1, 60), "v": np.repeat(levels, 60 // len(levels))})
    assert LocalImputer().fit(X).transform(X[-1:].assign(v=N))["v"].item() == levels[-1]


def test_a_real_house_without_an_upper_floor_gets_none(real_table):
    truth = real_table("modeldata/ames", 600).select_dtypes(exclude="float").dropna(axis=1)
    X = ampute(truth, 0.1)
    flat = X["Second_Flr_SF"].isna() & (truth["Second_Flr_SF"] == 0)
    assert (LocalImputer().fit_transform(X)["Second_Flr_SF"][flat] == 0).mean() > 0.9


def test_a_real_town_gets_no_other_towns_website(real_table):
    X = real_table("gt/towny")[["name", "website", "status", "latitude", "population_2021"]]
    with pytest.warns(UserWarning, match="'website'"):
        assert LocalImputer().fit_transform(X)["website"].equals(X["website"])
