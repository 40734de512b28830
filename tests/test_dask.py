"""On a two-worker cluster on loopback, the results equal those of one process."""

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from pyarrow import parquet
from sklearn.impute import KNNImputer
from sklearn.tree import DecisionTreeClassifier

from mdmissing import AutoImputer, ECOCClassifier, LocalImputer, compare_imputers, fill_partitions
from mdmissing.datasets import load

distributed = pytest.importorskip("distributed")
dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")


@pytest.fixture(scope="module")
def cluster():
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as local:
        yield local


def classify():
    X, y = load("wine")
    model = ECOCClassifier(DecisionTreeClassifier(max_features=2), random_state=0, n_jobs=-1)
    return model.fit(X[::2], y[::2]).predict_proba(X)


def fill():
    return AutoImputer().fit_transform(load("penguins")[0].iloc[:, 3:])


def compare():
    X, y = load("iris")
    return compare_imputers(X, [LocalImputer(), KNNImputer()], y).filter(regex="error|score")


@pytest.mark.parametrize("work", [classify, fill, compare])
def test_fits_go_to_the_workers_and_change_nothing(cluster, work):
    alone, before = work(), cluster.scheduler.n_tasks
    with distributed.Client(cluster), joblib.parallel_config(backend="dask"):
        spread = work()
    assert cluster.scheduler.n_tasks > before
    assert_array_equal(spread, alone)


def test_parquet_partitions_are_filled_one_by_one(cluster, tmp_path):
    X = load("penguins")[0].astype({"island": "string", "sex": "string", "year": "Int64"})
    imputer = LocalImputer(add_indicator=True).fit(X[::2])
    (tmp_path / "raw").mkdir()
    # The second partition is empty, and the third is one row that has no sex.
    for number, part in enumerate([X[:8], X[8:8], X[8:9], X[9:]]):
        part.to_parquet(tmp_path / "raw" / f"part.{number}.parquet")
    with distributed.Client(cluster):
        lazy = fill_partitions(imputer, dd.read_parquet(tmp_path / "raw"))
        assert lazy.npartitions == 4
        lazy.to_parquet(tmp_path / "filled", write_index=False)
    assert_frame_equal(
        pd.read_parquet(tmp_path / "filled"), imputer.transform(X), check_dtype=False
    )


KEY = np.repeat([0.0, 5.0], 6) + np.linspace(0, 0.1, 12)


def check_partitions(imputer, lazy, expected, folder):
    """Every partition has the dtypes that Dask was told, and the whole can be saved."""
    lazy = fill_partitions(imputer, lazy)
    with dask.config.set(scheduler="synchronous"):
        for part in dask.compute(*lazy.to_delayed()):
            assert part.dtypes.astype(str).equals(lazy.dtypes.astype(str))
            if lazy["v"].dtype == "category" and lazy["v"].cat.known:
                assert part["v"].cat.categories.equals(lazy["v"].dtype.categories)
        assert lazy.compute()["v"].tolist() == expected
        lazy.to_parquet(folder / "filled")
    assert pd.read_parquet(folder / "filled")["v"].tolist() == expected


def fitted_on(low, high, **options):
    return LocalImputer(**options).fit(pd.DataFrame({"key": KEY, "v": [low] * 6 + [high] * 6}))


@pytest.mark.parametrize("known", [False, True])
def test_partitions_share_the_categories_that_fills_add(known, tmp_path):
    X = pd.DataFrame({"key": [0.0, 0, 5, 5], "v": ["a", "a", None, None]})
    lazy = dd.from_pandas(X.astype({"v": "category"}) if known else X, npartitions=2)
    lazy = lazy if known else lazy.astype({"v": "category"})
    check_partitions(fitted_on("a", "b"), lazy, list("aabb"), tmp_path)


@pytest.mark.parametrize("as_text", [False, True])
def test_partitions_of_a_csv_file_with_gaps_among_booleans(as_text, tmp_path):
    (tmp_path / "1.csv").write_text("key,v\n0,True\n0,\n5,False\n")
    (tmp_path / "2.csv").write_text("key,v\n5,\n")
    with dask.config.set({"dataframe.convert-string": as_text}):
        lazy = dd.read_csv(tmp_path / "*.csv")
        check_partitions(fitted_on(True, False), lazy, [True, True, False, False], tmp_path)


def test_integers_widen_in_every_partition_or_in_none(tmp_path):
    X = pd.DataFrame({"key": [0.0, 0, 5, 5], "v": pd.array([1, 1, 2, None])})
    check_partitions(fitted_on(1, 2.5), dd.from_pandas(X, 2), [1, 1, 2, 2.5], tmp_path)
    for number, cells in enumerate([[1, 1], [2, None]]):
        table = pa.table({"key": [5.0 * number] * 2, "v": cells})
        parquet.write_table(table, tmp_path / f"{number}.parquet")
    lazy = dd.read_parquet([tmp_path / "0.parquet", tmp_path / "1.parquet"])
    check_partitions(fitted_on(1, 2, snap=False), lazy, [1, 1, 2, 2], tmp_path)


def test_an_empty_column_takes_the_dtype_of_fill_empty(tmp_path):
    lazy = dd.from_pandas(pd.DataFrame({"key": [0.0, 5], "v": np.nan}), 2)
    check_partitions(fitted_on(np.nan, np.nan, fill_empty="none"), lazy, ["none"] * 2, tmp_path)


def test_fill_partitions_names_a_wrong_argument():
    X = pd.DataFrame({"a": [1, 2, np.nan], "b": [1, 2, 3]})
    with pytest.raises(TypeError, match="X must be a Dask"):
        fill_partitions(LocalImputer().fit(X), X)
    with pytest.raises(TypeError, match="imputer must be a fitted"):
        fill_partitions(LocalImputer(), dd.from_pandas(X, npartitions=1))
    with pytest.raises(ValueError, match=r"columns of fit.*\['a', 'b'\]"):
        fill_partitions(LocalImputer().fit(X), dd.from_pandas(X[["b"]], npartitions=1))
