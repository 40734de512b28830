"""`ampute` meets its rate, follows its mechanism and leaves everything else alone."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression

from mdmissing import ampute

each_mechanism = pytest.mark.parametrize("mechanism", ["mcar", "mar", "mnar"])


def mixed_frame(n=60):
    rng = np.random.default_rng(0)
    labels = rng.choice(["a", "b", "c"], n)
    days = pd.to_timedelta(rng.integers(0, 900, n), unit="D")
    columns = {
        "float": np.where(rng.random(n) < 0.2, np.nan, rng.normal(size=n)),
        "float32": rng.normal(size=n).astype("float32"),
        "int": 2**60 + rng.integers(0, 10**6, n),
        "uint8": rng.integers(0, 9, n).astype("uint8"),
        "bool": rng.random(n) < 0.5,
        "nullable": pd.array([None, *rng.integers(0, 9, n - 1)], dtype="Int32"),
        "category": pd.Categorical(labels),
        "string": pd.array(labels, dtype="string"),
        "arrow": pd.array(rng.integers(0, 9, n), dtype="int64[pyarrow]"),
        "time": pd.Timestamp("2020-01-01", tz="Europe/Oslo") + days,
        "duration": days,
    }
    frame = pd.DataFrame(columns).assign(object=pd.Series(labels, dtype=object))
    return frame.set_axis(rng.integers(0, 20, n))


@each_mechanism
@pytest.mark.parametrize("seed", range(8))
def test_rate_is_met_to_the_cell_on_tables_with_gaps(mechanism, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.integers(30, 90), rng.integers(4, 9)))
    X[rng.random(X.shape) < rng.uniform(0, 0.3)] = np.nan
    before, rate = X.copy(), rng.uniform(0, 0.6)
    result = ampute(X, rate, mechanism, random_state=seed)
    kept = ~np.isnan(result)
    assert np.isfinite(X).sum() - kept.sum() == round(rate * np.isfinite(X).sum())
    assert np.array_equal(result[kept], X[kept])
    assert np.array_equal(X, before, equal_nan=True)


@each_mechanism
def test_a_frame_keeps_its_index_values_and_dtypes(mechanism):
    X = mixed_frame()
    result = ampute(X, 0.3, mechanism)
    pd.testing.assert_frame_equal(X, mixed_frame())
    assert result.index.equals(X.index)
    assert X.count().sum() - result.count().sum() == round(0.3 * X.count().sum())
    nullable = {"int": "Int64", "uint8": "UInt8", "bool": "boolean"}
    for name in X:
        kept = result[name].notna().to_numpy()
        assert result[name][kept].tolist() == X[name][kept].tolist()
        assert result[name].dtype == (
            X[name].dtype if kept.all() else nullable.get(name, X[name].dtype)
        )


@each_mechanism
def test_a_polars_frame_keeps_its_schema_and_loses_the_same_cells(mechanism):
    frame = mixed_frame()
    X = pl.from_pandas(frame)
    result = ampute(X, 0.3, mechanism)
    assert result.schema == X.schema
    assert np.array_equal(result.to_pandas().isna(), ampute(frame, 0.3, mechanism).isna())
    assert X.equals(pl.from_pandas(frame))


@pytest.mark.parametrize(
    ("dtype", "expected"),
    [(int, float), ("float32", "float32"), (bool, object), (str, object), (object, object)],
)
def test_an_array_gets_a_dtype_that_can_hold_gaps(dtype, expected):
    result = ampute((np.arange(40).reshape(20, 2) % 3).astype(dtype), 0.25)
    assert result.dtype == expected
    assert pd.isna(result).sum(axis=0).tolist() == [5, 5]


@pytest.mark.parametrize(
    ("mechanism", "slopes"), [("mcar", [0, 0]), ("mar", [1.5, 0]), ("mnar", [0, 1.5])]
)
def test_logistic_regression_recovers_the_mechanism(mechanism, slopes):
    X = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], 20_000)
    gone = np.isnan(ampute(X, 0.3, mechanism, columns=[1], strength=1.5))
    assert not gone[:, 0].any()
    assert LogisticRegression(C=1e6).fit(X, gone[:, 1]).coef_[0] == pytest.approx(slopes, abs=0.1)


def test_mar_gaps_do_not_depend_on_any_hidden_value():
    X = np.random.default_rng(0).normal(size=(200, 8))
    gone = np.isnan(ampute(X, 0.4, "mar"))
    assert (~gone.any(axis=0)).sum() == 2
    assert np.array_equal(np.isnan(ampute(np.where(gone, -X, X), 0.4, "mar")), gone)


def test_given_columns_are_spared_and_do_not_count():
    result = ampute(mixed_frame()[["float32", "category", "time"]], 0.5, "mar", given="category")
    assert result.isna().sum().tolist() == [30, 0, 30]


def test_negative_strength_hides_low_values():
    X = np.arange(100.0)[:, None]
    assert np.nanmean(ampute(X, 0.3, "mnar", strength=-5)) > 60


def test_the_seed_decides_the_gaps():
    X = np.ones((50, 3))
    first, again, other = (np.isnan(ampute(X, random_state=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@each_mechanism
def test_no_column_is_emptied(mechanism):
    X = pd.DataFrame({"a": range(20), "b": range(20), "lone": [1] + [None] * 19, "empty": None})
    result = ampute(X, 0.4, mechanism)
    assert result.count().tolist()[2:] == [1, 0]
    assert result.count().sum() == 41 - 16


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rate": 20}, "rate"),
        ({"rate": "0.2"}, "rate"),
        ({"rate": 0.99}, "Lower the rate"),
        ({"rate": 0.6, "mechanism": "mar"}, "given columns"),
        ({"mechanism": "random"}, "mechanism"),
        ({"columns": ["z"]}, "'z'"),
        ({"columns": []}, "columns"),
        ({"given": ["a"]}, "only to mechanism='mar'"),
        ({"mechanism": "mar", "columns": ["a"], "given": ["a"]}, "both"),
        ({"strength": np.nan}, "strength"),
        ({"mechanism": "patterns"}, "no gap to copy"),
        ({"mechanism": "patterns", "like": np.ones((2, 3))}, "like must have"),
        ({"like": np.ones((2, 2))}, "like applies only"),
        ({"together": [["a", "b"], ["b"]]}, "each column once"),
        ({"random_state": "seed"}, "random_state"),
    ],
)
def test_invalid_parameters_are_refused_by_name(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ampute(pd.DataFrame({"a": range(10), "b": range(10)}), **options)


def test_mar_needs_a_second_column():
    with pytest.raises(ValueError, match="another column"):
        ampute(np.arange(10.0)[:, None], mechanism="mar")


@each_mechanism
def test_columns_listed_together_lose_the_same_rows(mechanism):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 6)), columns=list("abcdef"))
    gaps = ampute(
        X, 0.3, mechanism, columns=list("abcde"), together=[["a", "b"], ["c", "d"]]
    ).isna()
    assert gaps["a"].equals(gaps["b"]) and gaps["c"].equals(gaps["d"])
    assert not gaps["a"].equals(gaps["c"]) and gaps.sum().tolist() == [30] * 5 + [0]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pd.DataFrame.to_numpy])
def test_patterns_are_copied_from_the_table_or_another(convert):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=list("abcd"))
    like = X.copy()
    like.loc[:59, ["a", "b"]] = like.loc[60:79, ["c"]] = np.nan
    patterns = {(False,) * 4, (True, True, False, False), (False, False, True, False)}
    for table, model in [(X, convert(like)), (like, None)]:
        gaps = np.isnan(np.asarray(ampute(convert(table), 0.2, "patterns", like=model)))
        new = (gaps & table.notna()).sum()
        assert set(map(tuple, gaps.tolist())) == patterns
        assert new.sum() == pytest.approx(0.2 * table[["a", "b", "c"]].count().sum(), abs=1)
        assert 2 < new["a"] / new["c"] < 4.5
