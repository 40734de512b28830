"""On a two-worker cluster on loopback, the results equal those of one process."""

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.impute import KNNImputer
from sklearn.tree import DecisionTreeClassifier

from mdmissing import AutoImputer, ECOCClassifier, LocalImputer, compare_imputers, fill_partitions
from mdmissing.datasets import load

distributed = pytest.importorskip("distributed")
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
    imputer = AutoImputer(add_indicator=True).fit(X[::2])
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


def test_fill_partitions_names_a_wrong_argument():
    X = pd.DataFrame({"a": [1, 2, np.nan], "b": [1, 2, 3]})
    with pytest.raises(TypeError, match="X must be a Dask"):
        fill_partitions(LocalImputer().fit(X), X)
    with pytest.raises(TypeError, match="imputer must be a fitted"):
        fill_partitions(LocalImputer(), dd.from_pandas(X, npartitions=1))
