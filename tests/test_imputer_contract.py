"""What every imputer promises, whatever its method."""

import pickle
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import mdmissing

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan


@pytest.fixture(params=[name for name in mdmissing.__all__ if name.endswith("Imputer")])
def make(request):
    return getattr(mdmissing, request.param)


def correlated(n_rows=120, seed=0):
    """Return a complete table of five related columns, and a copy with gaps."""
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(n_rows, 2))
    truth = hidden @ [[1, 1, 0.5, -1, 0], [0, 0.5, 1, 1, 1]] + 0.15 * rng.normal(size=(n_rows, 5))
    return truth, np.where(rng.random(truth.shape) < 0.15, N, truth)


def error(filled, truth, X):
    return np.sqrt(np.mean((np.asarray(filled) - truth)[np.isnan(X)] ** 2))


def two_groups():
    """Return a frame of many dtypes that all tell one of two groups, and a copy with gaps."""
    group = np.arange(90) % 2
    noise = np.random.default_rng(0).normal(size=90)
    words = np.array(["low", "high"])[group]
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(200 * group + np.arange(90) % 5, "D")
    truth = pd.DataFrame(
        {
            "float": 10.0 * group + 0.3 * noise,
            "float32": (5 * group + 0.1 * noise**2).astype("float32"),
            "Int64": pd.array(100 * group + np.arange(90) % 3, dtype="Int64"),
            "boolean": pd.array(group == 1, dtype="boolean"),
            "string": pd.array(words, dtype="string"),
            "category": pd.Categorical(words, ["low", "unused", "high"], ordered=True),
            "object": pd.Series(words, dtype=object),
            "arrow_int": pd.array(7 * group, dtype="int32[pyarrow]"),
            "arrow_text": pd.array(words, dtype="string[pyarrow]"),
            "date": days,
            "zoned": days.tz_localize("Asia/Tokyo"),
        }
    )
    truth.index = [f"row {i % 40}" for i in np.random.default_rng(1).permutation(90)]
    gaps = np.arange(90)[:, None] // 2 == np.arange(truth.shape[1])
    return truth, truth.mask(gaps)


def test_fills_beat_the_mean_and_observed_cells_come_back(make, capsys):
    truth, X = correlated()
    X.flags.writeable = False
    filled = make().fit_transform(X)
    assert isinstance(filled, np.ndarray)
    assert filled[~np.isnan(X)].tobytes() == X[~np.isnan(X)].tobytes()
    assert error(filled, truth, X) < 0.6 * error(np.nanmean(X, axis=0), truth, X)
    assert capsys.readouterr() == ("", "")


def test_fit_transform_pickle_clone_and_threads_all_agree(make):
    _, X = correlated(400)
    model = make(n_jobs=1)
    filled = model.fit_transform(X[:300])
    assert_array_equal(pickle.loads(pickle.dumps(model)).transform(X[:300]), filled)
    threaded = clone(model).set_params(n_jobs=2).fit(X[:300])
    assert_array_equal(threaded.transform(X[:300]), filled)
    assert_array_equal(threaded.transform(X[300:]), model.transform(X[300:]))


def test_new_rows_are_filled_well_and_each_on_its_own(make):
    truth, X = correlated(200)
    model = make().fit(X[:120])
    stored = pickle.dumps(model)
    batch = np.vstack([X[110:], [N, N, N, N, 1.0]])
    together = model.transform(batch)
    assert_allclose([model.transform(row[None])[0] for row in batch[::5]], together[::5], atol=1e-6)
    assert error(together[10:-1], truth[120:], X[120:]) < 0.7 * error(0, truth[120:], X[120:])
    assert_array_equal(pickle.loads(stored).transform(batch), model.transform(batch))


def test_units_do_not_matter(make):
    _, X = correlated(150)
    scale, shift = np.array([1e6, 1, -3, 1e-5, 1]), np.array([0, 1e3, 0, 0, -7])
    plain = make().fit(X[:120]).transform(X)
    converted = make().fit(X[:120] * scale + shift).transform(X * scale + shift)
    assert_allclose((converted - shift) / scale, plain, atol=1e-4)


def test_every_dtype_is_filled_from_the_other_columns_and_kept(make):
    truth, X = two_groups()
    before = X.copy()
    filled = make().fit_transform(X)
    assert_frame_equal(X, before)
    assert_frame_equal(filled.mask(X.isna().to_numpy()), X)
    labels = ["boolean", "string", "category", "object", "arrow_text"]
    assert_frame_equal(filled[labels], truth[labels])
    month = pd.Timedelta(days=40)
    limits = {"float": 2, "float32": 1, "Int64": 20, "arrow_int": 2, "date": month, "zoned": month}
    for name, limit in limits.items():
        assert (abs(filled[name].array - truth[name].array) < limit).all(), name
    assert filled.notna().all(axis=None)


def test_polars_gets_the_same_fills_as_pandas(make):
    _, X = two_groups()
    X = X.drop(columns="category").reset_index(drop=True)
    frame = pl.from_pandas(X)
    filled = make().fit_transform(frame)
    assert filled.schema == frame.schema
    assert filled.equals(pl.from_pandas(make().fit_transform(X)))


def test_declared_codes_are_filled_with_codes(make):
    x = np.arange(90) % 3
    X = pd.DataFrame({"x": x + np.linspace(0, 0.1, 90), "code": np.array([10.0, 70.0, 20.0])[x]})
    X.loc[42:44, "code"] = N
    assert make(categorical=["code"]).fit_transform(X)["code"][42:45].tolist() == [10, 70, 20]


def test_names_and_empty_columns_change_no_other_fill(make):
    X = pd.DataFrame(correlated()[1]).add_prefix("x")
    cluttered = X.assign(name=[None, *(f"bird {i}" for i in range(119))], empty=N)
    with pytest.warns(UserWarning, match="'empty'|'name'") as caught:
        filled = make().fit_transform(cluttered)
    assert_frame_equal(filled[X.columns], make().fit_transform(X))
    assert filled["empty"].isna().all() and filled["name"].isna().sum() == 1
    assert len(caught) == 2
    assert (make(fill_empty=-1, keep="name").fit_transform(cluttered)["empty"] == -1).all()


def test_an_empty_row_gets_typical_values(make):
    X = pd.DataFrame({"x": [1, 2, 6, N], "word": ["a", "b", "b", None]})
    with pytest.warns(UserWarning, match="1 of the rows are empty, the first at 3"):
        filled = make().fit_transform(X)
    assert filled.iloc[-1].tolist() == [pytest.approx(3), "b"]


def awkward_tables():
    rng = np.random.default_rng(0)
    x = rng.normal(size=40)
    related = np.column_stack([x, x, 2 * x + 1, np.full(40, 3.0), rng.normal(size=40)])
    wide = rng.normal(size=(6, 25))
    spiked = np.column_stack([x, np.r_[1e150, x[1:]], np.r_[1.0, np.zeros(39)]])
    return {
        "constant, duplicated, collinear": np.where(rng.random((40, 5)) < 0.2, N, related),
        "one column": np.array([[1.0], [N], [3.0]]),
        "two rows": np.array([[1.0, N, 5.0, 0.0], [2.0, 4.0, N, 1.0]]),
        "one row": np.array([[1.0, 2.0]]),
        "wide": np.where(np.arange(6)[:, None] == np.arange(25) % 6, N, wide),
        "no shared column": np.array([[1, N], [2, N], [N, 5], [N, 7.0]]),
        "duplicate rows": np.array([[1, 2, 3], [2, N, 1], [4, 1, N]] * 15),
        "a huge outlier": np.where(np.arange(40)[:, None] % 7 == [1, 2, 3], N, spiked),
        "no gaps": related,
    }


@pytest.mark.parametrize("case", awkward_tables())
def test_awkward_tables_get_fills_within_range(make, case):
    X = awkward_tables()[case]
    model = make()
    if "relations" in model.get_params():
        model.set_params(relations=False)  # An exact formula may pass the observed range.
    model.fit(X)
    new = np.where(np.eye(X.shape[1]), N, 1.1 * np.nanmean(X, axis=0))
    for table in (X, new):
        filled = model.transform(table)
        within = (filled >= np.nanmin(X, axis=0)) & (filled <= np.nanmax(X, axis=0))
        assert within[np.isnan(table)].all()


def test_a_column_complete_at_fit_is_still_predicted(make):
    x = np.arange(1.0, 101)
    model = make().fit(np.column_stack([x, 2 * x]))
    assert_allclose(model.transform([[33, N], [N, 160]]), [[33, 66], [80, 160]], atol=10)


def test_levels_match_by_label(make):
    kind = np.array(["a", "b", "c"])[np.arange(90) % 3]
    size = np.arange(90) % 3 * 10 + np.linspace(0, 1, 90)
    model = make().fit(pd.DataFrame({"kind": kind, "size": size, "twice": 2 * size}))
    kinds = pd.Categorical(["c", "new", None], categories=["new", "c"])
    filled = model.transform(
        pd.DataFrame({"kind": kinds, "size": [N, N, 10.5], "twice": [41, 1, 21]})
    )
    assert filled["kind"].tolist() == ["c", "new", "b"]
    assert_allclose(filled["size"], [20.5, 0.5, 10.5], atol=3)


@pytest.mark.parametrize("names", [pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]), [N, 2.0]])
def test_columns_may_have_any_names(make, names):
    X = pd.DataFrame([[1, 2], [2, N], [3, 6]], columns=names)
    filled = make().fit_transform(X)
    assert filled.columns.equals(X.columns) and filled.notna().all(axis=None)


def test_indicators_names_and_set_output(make):
    X = pd.DataFrame({"a": [1, 2, N, 4], "b": [2.0, 4, 6, 8]})
    model = make(add_indicator=True).set_output(transform="pandas").fit(X)
    assert model.get_feature_names_out().tolist() == ["a", "b", "missingindicator_a"]
    assert model.transform(X)["missingindicator_a"].tolist() == [False, False, True, False]
    assert model.transform(X.dropna()).columns.tolist() == ["a", "b", "missingindicator_a"]
    assert isinstance(make().set_output(transform="polars").fit_transform(X), pl.DataFrame)


def test_works_in_a_searched_pipeline(make):
    truth, X = correlated()
    fill = ColumnTransformer([("fill", make(), [0, 1, 2])])
    grid = {"columntransformer__fill__add_indicator": [False, True]}
    search = GridSearchCV(make_pipeline(fill, LogisticRegression()), grid, cv=2)
    assert search.fit(X, truth[:, 0] > 0).best_score_ > 0.8


def test_bad_tables_are_refused_by_column(make):
    X = pd.DataFrame({"a": [1, 2, N], "b": [2.0, 4, 6]})
    model = make().fit(X)
    for call in (make().fit, model.transform):
        with pytest.raises(ValueError, match="'b'.*infinite"):
            call(X.assign(b=np.inf))
        with pytest.raises(ValueError, match=r"'b'.*'\?'.*na_values"):
            call(X.assign(b=["3.1", "?", "4.7"]))
        with pytest.raises(ValueError, match="'b'.*'3,1'.*decimal"):
            call(X.assign(b=["3,1", "4,7", "5"]))
    with pytest.raises(ValueError, match="empty"):
        make().fit(X[:0])
    with pytest.raises(ValueError, match="zeta"):
        model.transform(X.rename(columns={"b": "zeta"}))
    with pytest.raises(ValueError, match="was 'a' and is now 'b'"):
        model.transform(X[["b", "a"]])


def test_every_invalid_parameter_is_named(make):
    _, X = correlated(20)
    for name in make().get_params(deep=False).keys() - {"fill_empty", "missing_values"}:
        with pytest.raises((TypeError, ValueError), match=name):
            make(**{name: "nonsense"}).fit(X)


def test_verbose_shows_a_progress_bar(make, capsys):
    warnings.filterwarnings("ignore", "IProgress not found")
    make(verbose=True).fit(correlated(40)[1])
    assert "%|" in capsys.readouterr().err
