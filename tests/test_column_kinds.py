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
