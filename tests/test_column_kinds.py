"""A fill is of its column's kind: its decimals, a valid date, and nobody else's identifier."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from mdmissing import AutoImputer, ChainedImputer, LocalImputer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::RuntimeWarning")
N = np.nan
both = pytest.mark.parametrize("kind", [AutoImputer, ChainedImputer])
three = pytest.mark.parametrize("kind", [AutoImputer, ChainedImputer, LocalImputer])


def completions(model, X):
    """Return the fills, and two draws if the imputer makes any."""
    return [model.transform(X), *(model.sample(X, 2) if hasattr(model, "sample") else [])]


def hide(X, name, every=7):
    return X.assign(**{name: X[name].mask(np.arange(len(X)) % every == 3)})


def noise(n_rows):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(n_rows, 2)), columns=["a", "b"])


@three
def test_iris_is_filled_to_one_decimal(kind):
    X = load_iris().data
    X[np.random.default_rng(0).random(X.shape) < 0.1] = N
    for filled in completions(kind().fit(X), X):
        np.testing.assert_array_equal(filled, filled.round(1))
        assert np.any(filled[np.isnan(X)] % 1)


def test_rescaling_rescales_the_fills_up_to_the_recorded_precision():
    X = hide(noise(100).round(1), "a")
    plain, exact = LocalImputer().fit_transform(X), LocalImputer(snap=False).fit_transform(X)
    assert 0.01 < (plain - exact).abs().max(axis=None) <= 0.05
    np.testing.assert_allclose(LocalImputer().fit_transform(X / 100) * 100, plain, atol=1e-9)
    converted = LocalImputer().fit_transform(X * np.pi) / np.pi
    np.testing.assert_allclose(converted, plain, atol=0.05 + 1e-9)


@three
def test_decimals_stay_decimals(kind):
    X = noise(80)
    X = hide(X.assign(price=[Decimal(f"{9 + a:.2f}") for a in X.a + X.b**2]), "price")
    model = kind().fit(X)
    for filled in (*completions(model, X), model.transform(X[:2].assign(price=None))):
        assert {cell.as_tuple().exponent for cell in filled.price} == {-2}


@both
def test_rounded_guesses_obey_their_formulas(kind):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 9, (200, 4)).round(2), columns=["food", "rent", "m", "v"])
    X = X.assign(total=(X.food + X.rent).round(2), density=X.m / X.v)
    X.loc[:19, ["food", "rent", "m", "v"]] = N
    # A drawn quotient holds to the rounding of its two parts, and a filled one exactly.
    for filled, rtol in zip(completions(kind().fit(X), X), [1e-5, 0.01, 0.01], strict=True):
        assert filled[["food", "rent"]].equals(filled[["food", "rent"]].round(2))
        np.testing.assert_allclose(filled.food + filled.rent, filled.total)
        np.testing.assert_allclose(filled.m / filled.v, filled.density, rtol=rtol)


@pytest.mark.parametrize("write", [str, Decimal])
def test_an_exact_result_keeps_its_decimals_in_any_form(write):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"n": rng.integers(1, 10, 200), "price": rng.integers(1, 40, 200)})
    X["total"] = [write(total) for total in (X.n * X.price).tolist()]
    query = pd.DataFrame({"n": 3, "price": [2.49, 2, 5], "total": [None, None, write(15)]})
    filled = ChainedImputer().fit(X).transform(query)
    assert filled.total.tolist() == [write("7.47"), write("6"), write("15")]


@three
def test_identifiers_stored_as_numbers_stay(kind):
    rng = np.random.default_rng(0)
    numbers = {
        "contact": rng.integers(2e9, 1e10, 100),
        "order_no": rng.permutation(100) + 500,
        "revenue": rng.normal(5e6, 1e6, 100).round(),
        "created": rng.integers(1.6e9, 1.61e9, 100),
    }
    X = noise(100).assign(**numbers)
    X.loc[:9, list(numbers)] = N
    with pytest.warns(UserWarning, match=r"\['contact', 'order_no'\] stay"):
        model = kind().fit(X)
    for filled in completions(model, X):
        assert filled[list(numbers)].isna().sum().tolist() == [10, 10, 0, 0]
    assert kind(bounds={"contact": (None, None)}).fit_transform(X).contact.notna().all()


@three
def test_codes_too_long_for_floats_are_observed_ones(kind):
    codes = 2**60 + 1 + 2 * (np.arange(90) % 3)
    X = pd.DataFrame({"x": codes % 8 + noise(90).a / 9, "lot": pd.array(codes, "Int64")})
    X = hide(X.assign(parcel=pd.array(2**60 + np.arange(90), "Int64")), "lot")
    X = hide(X, "parcel")
    for filled in completions(kind().fit(X), X):
        assert set(filled.lot) == set(codes.tolist()) and filled.parcel.equals(X.parcel)


@three
@pytest.mark.parametrize("dtype", [float, "Int64", "string"])
def test_dates_written_as_numbers_get_dates(kind, dtype):
    X = noise(100)
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta((40 * X.a + X.b**2).round(), "D")
    X = hide(X.assign(paid=days.dt.strftime("%Y%m%d").astype(int).astype(dtype)), "paid")
    model = kind(bounds={"paid": (20210101, None)}).fit(X)
    for filled in completions(model, X):
        dates = pd.to_datetime(filled.paid.astype(int).astype(str), format="%Y%m%d")
        assert filled.paid.dtype == X.paid.dtype and (dates - days).abs().max().days < 45
    with pytest.raises(ValueError, match="20211341 is none"):
        model.transform(X.assign(paid=20211341))


@three
def test_month_starts_stay_so_across_summer_time(kind):
    months = pd.date_range("2015", periods=80, freq="MS", tz="Europe/Berlin")
    X = hide(noise(80).assign(month=months), "month")
    for filled in completions(kind().fit(X), X):
        assert filled.month.isin(months).all()


@both
@pytest.mark.parametrize("n_jobless", [8, 24])
def test_no_job_means_no_salary(kind, n_jobless):
    X, jobless = noise(400), np.arange(400) < n_jobless
    job = np.where(jobless, "none", np.where(X.a > 0, "clerk", "nurse"))
    X = hide(X.assign(job=job, salary=~jobless * np.exp(10 + X.b / 2 + X.a**2 / 9)), "salary", 4)
    X.loc[300:, "job"] = None
    model = kind().fit(X)
    assert "job = none gives salary = 0" in model.relations_.relation.tolist()
    for filled in completions(model, X):
        assert (filled.salary[jobless] == 0).all()
        assert (filled.salary[filled.job == "none"] == 0).all()


@three
def test_an_order_in_name_only_gives_the_most_probable_level(kind):
    names = ["north", "east", "centre", "south", "west"]
    codes = np.random.default_rng(0).choice(5, 700, p=[0.44, 0.03, 0.06, 0.03, 0.44])
    truth = noise(700).assign(region=pd.Categorical.from_codes(codes, names, ordered=True))
    X = hide(truth, "region", 4)
    filled = kind().fit_transform(X)
    assert filled.region.dtype == X.region.dtype
    assert (filled.region == truth.region)[X.region.isna()].mean() > 0.4


def test_a_true_order_still_gives_the_median():
    X = noise(300)
    X["grade"] = pd.qcut(X.a, [0, 0.4, 0.6, 1], ["poor", "fair", "good"])
    blank = X[:1].mask(np.ones((1, 3), bool))
    assert LocalImputer().fit(X).transform(blank).grade[0] == "fair"


def test_predictable_agrees_with_the_errors_and_explain_keeps_its_dtypes():
    X = noise(1500)
    X["rare"] = np.random.default_rng(0).random(1500) < 0.33 * (X.a > 0.5)
    model = AutoImputer().fit(X)
    report = model.report_
    assert report.skill["rare"] > 0.1 and not report.predictable["rare"]
    assert report.error["rare"] >= report.baseline_error["rare"]
    assert model.explain(X).dtypes.equals(model.explain(hide(X, "a")).dtypes)


def orders():
    """Return four orders for each of 100 customers, which nothing tells apart."""
    who = np.random.default_rng(0).permutation(400) // 4
    return noise(400).assign(email=[f"c{number}@example.org" for number in who]), who


@both
def test_nobody_gets_a_strangers_address(kind):
    truth, who = orders()
    X = hide(truth, "email", 13)
    with pytest.warns(UserWarning, match="31 of the gaps of column 'email' stay"):
        model = kind().fit(X)
    assert all(filled.equals(X) for filled in completions(model, X))
    if kind is AutoImputer:
        assert model.explain(X).source.tolist() == ["not inferred"] * 31
    cities = X.assign(email=X.email.str.removesuffix("@example.org"))
    for heading, n_left in [("city", 0), ("product_name", 0), ("customer", 31)]:
        filled = kind().fit_transform(cities.rename(columns={"email": heading}))
        assert filled[heading].isna().sum() == n_left


@both
def test_a_lookup_still_gives_the_address(kind):
    truth, who = orders()
    truth["customer_id"] = who
    X = hide(hide(truth, "email", 13), "customer_id", 26)
    lost = X.customer_id.isna()
    for filled in completions(kind().fit(X), X):
        assert filled.email.equals(truth.email.mask(lost))
        assert filled.customer_id.equals(X.customer_id)


@pytest.mark.parametrize("name, column", [("nlme/Orthodont", "Subject"), ("dplyr/storms", "name")])
def test_a_panels_subject_and_a_storms_name_are_filled(real_table, name, column):
    X = hide(real_table(name, 800), column, 21)
    assert ChainedImputer().fit_transform(X)[column].notna().all()


@pytest.mark.parametrize(
    "dates",
    [
        ["1500-03-01", "1500-04-01"],
        ["9999-01-01T10:00+01:00", "9999-12-31T23:59+01:00"],
        ["13/03/1500", "14/04/1500"],
        ["1500-03", "1500-06"],
    ],
)
def test_dates_of_any_year_are_filled_under_every_pandas(dates):
    X = pd.DataFrame({"key": np.arange(120) % 2, "date": [dates[0], None, *dates * 59]})
    assert LocalImputer().fit_transform(X)["date"][1] == dates[1]
