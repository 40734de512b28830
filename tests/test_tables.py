"""The table layer on tables as people really save and type them."""

import datetime as dt
from decimal import Decimal
from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.impute import KNNImputer

from mdmissing.tables.adapter import AdaptedImputer
from mdmissing.tables.columns import read_column
from mdmissing.tables.encoding import MAX_WIDTH
from mdmissing.tables.frames import column_arrays

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
N = np.nan
KEY = [0.0, 0.1, 0.2, 5.0, 5.1, 5.2]


def nearest(**options):
    """An imputer that copies from the nearest row, so the right fill is known."""
    return AdaptedImputer(KNNImputer(n_neighbors=1), **options)


def day(number):
    return dt.date(2021, 3, number)


def moment(hour, zone=None):
    return dt.datetime(2021, 3, 1, hour, 30, tzinfo=zone)


PLUS_TWO = dt.timezone(dt.timedelta(hours=2))
PANDAS = [
    (1, 200, "UInt8"),
    (-(2**40), 2**40, "Int64"),
    (1.5, 2.5, "Float32"),
    (1.5, 2.5, "double[pyarrow]"),
    (1.5, 2.5, "Sparse[float]"),
    (1, 7, object),
    (Decimal("1.10"), Decimal("2.25"), object),
    (True, False, object),
    (True, False, "bool[pyarrow]"),
    (3, 8, "category"),
    ("a", 2.5, "category"),
    (day(1), day(9), object),
    (day(1), day(9), "date32[pyarrow]"),
    (moment(1), moment(9), "datetime64[s]"),
    (moment(1), moment(9), "timestamp[ms][pyarrow]"),
    (moment(1, PLUS_TWO), moment(9, PLUS_TWO), object),
    (moment(1, PLUS_TWO), moment(9, PLUS_TWO), "datetime64[ns, Europe/Oslo]"),
    (dt.datetime(1500, 1, 1), dt.datetime(2900, 1, 1), "datetime64[s]"),
    (dt.timedelta(minutes=1), dt.timedelta(days=2), "timedelta64[ns]"),
    (dt.timedelta(minutes=1), dt.timedelta(days=2), "duration[s][pyarrow]"),
    (dt.time(8), dt.time(17), object),
    (dt.time(8), dt.time(17), pd.ArrowDtype(pa.time64("us"))),
    (dt.time(8), dt.time(17), pd.ArrowDtype(pa.time32("s"))),
    ("2021-03-01", "2021-04-09", object),
    ("2021-03-01 08:30:00", "2021-04-09 17:00:05", "string"),
    ("2021-03-01T08:30:00.250Z", "2021-04-09T17:00:05.000Z", "string[pyarrow]"),
    ("2021-03-01T08:30+02:00", "2021-04-09T17:00+02:00", object),
    ("2020-01", "2021-06", object),
    ("3/14/2021", "4/9/2021", object),
    ("14.03.2021 08:05", "09.04.2021 17:00", object),
    ("08:30", "17:45", object),
    ("0 days 00:01:00", "2 days 00:00:00", object),
    ("1.50", "12.25", object),
    (pd.Period("2020-01"), pd.Period("2021-06"), "period[M]"),
]


@pytest.mark.parametrize("low, high, dtype", PANDAS)
def test_pandas_dtypes_are_filled_and_kept(low, high, dtype):
    whole = pd.Series([low] * 3 + [high] * 3, dtype=dtype)
    X = pd.DataFrame({"key": KEY, "v": pd.Series([low, None, low, high, high, None], dtype=dtype)})
    model = nearest().fit(X)
    pd.testing.assert_series_equal(model.transform(X)["v"], whole, check_names=False)
    assert model.transform(X[5:])["v"].tolist() == whole[5:].tolist()


POLARS = [
    (1, 200, pl.UInt8),
    (1, 200, pl.Int128),
    ("2021-03-01", "2021-04-09", pl.String),
    (1.5, 2.5, pl.Float32),
    (Decimal("1.10"), Decimal("2.25"), pl.Decimal(6, 2)),
    (True, False, pl.Boolean),
    ("a", "b", pl.String),
    ("a", "b", pl.Categorical),
    ("a", "b", pl.Enum(["b", "c", "a"])),
    (day(1), day(9), pl.Date),
    (moment(1), moment(9), pl.Datetime("ms")),
    (moment(1, PLUS_TWO), moment(9, PLUS_TWO), pl.Datetime("ns", "Asia/Tokyo")),
    (dt.timedelta(minutes=1), dt.timedelta(days=2), pl.Duration("ms")),
    (dt.time(8), dt.time(17), pl.Time),
]


@pytest.mark.parametrize("low, high, dtype", POLARS)
def test_polars_dtypes_are_filled_and_kept(low, high, dtype):
    whole = pl.DataFrame({"key": KEY, "v": pl.Series([low] * 3 + [high] * 3, dtype=dtype)})
    X = whole.with_columns(v=pl.Series([low, None, low, high, high, None], dtype=dtype))
    model = nearest().fit(X)
    for rows in (slice(None), slice(5, None)):
        filled = model.transform(X[rows])
        assert filled.schema == X.schema and filled.equals(whole[rows])


def test_polars_nan_is_a_gap():
    X = pl.DataFrame({"key": KEY, "v": [1, N, 1, 2, 2, None]}, strict=False)
    assert_allclose(nearest().fit_transform(X)["v"], [1, 1, 1, 2, 2, 2])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("gap", [None, N])
@pytest.mark.parametrize("low, high", [("a", "b"), (True, False), (moment(1), moment(9)), (1, 2)])
def test_a_lone_gap_takes_the_type_of_its_fill(frame, gap, low, high):
    model = nearest().fit(frame({"key": KEY, "v": [low] * 3 + [high] * 3}))
    assert list(model.transform(frame({"key": [5.0], "v": [gap]}))["v"]) == [high]


def test_integers_beyond_float_precision_come_back_exactly():
    ids = [2**62 + 1, 2**62 + 3, None, 5, 7, 9]
    X = pd.DataFrame({"key": KEY, "v": pd.array(ids, "Int64")})
    with pytest.warns(UserWarning, match="identifiers"):
        assert nearest().fit_transform(X).equals(X)


def test_dates_are_filled_with_whole_days():
    X = pd.DataFrame(
        {"key": [0, 1, 0.5], "date": pd.to_datetime(["2020-01-01", "2020-01-04", None])}
    )
    filled = AdaptedImputer(KNNImputer()).fit_transform(X)["date"][2]
    assert filled in pd.to_datetime(["2020-01-02", "2020-01-03"])


def between(low, high, **options):
    """Return the fill for a row halfway between two others."""
    X = pd.DataFrame({"key": [0, 1, 0.5], "v": pd.Series([low, high, None], **options)})
    return AdaptedImputer(KNNImputer()).fit_transform(X)["v"][2]


def test_periods_and_times_of_day_are_points_in_time():
    months = pd.Period("2020-01"), pd.Period("2020-11")
    assert between(*months, dtype="period[M]") == pd.Period("2020-06")
    assert between(dt.time(8), dt.time(11)) == dt.time(9, 30)


def test_midnights_stay_midnights_across_summer_time():
    days = pd.to_datetime(["2020-03-20", "2020-04-09", "2020-03-30"])
    winter, summer, middle = days.tz_localize("Europe/Berlin")
    assert between(winter, summer) == middle
    model = nearest().fit(pd.DataFrame({"key": [0, 1], "v": [winter, summer]}))
    assert model.transform(pd.DataFrame([{"key": 1, "v": pd.NaT}]))["v"][0] == summer


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize("values, expected", [([0, 4], 2), ([0.0, 0.6], 0.3)])
def test_rounding_follows_the_column_at_fit(frame, values, expected):
    model = AdaptedImputer(KNNImputer()).fit(frame({"key": [0, 1], "v": values}))
    for cells in ([None], [None, 0], [None, 0.5]):
        column = pd.array(cells) if frame is pd.DataFrame else cells
        filled = model.transform(frame({"key": [0.5] * len(cells), "v": column}))
        assert list(filled["v"]) == [expected, *cells[1:]]


def test_a_column_of_integers_at_fit_gets_whole_numbers_later():
    model = AdaptedImputer(KNNImputer()).fit(pd.DataFrame({"key": [0, 1, 2], "v": [0, 1, 4]}))
    assert model.transform(pd.DataFrame({"key": [1, 1], "v": [N, 3]}))["v"].tolist() == [2, 3]


@pytest.mark.parametrize("low, high", [(1.5, 2.5), (1, 2), (True, False), (day(1), day(9))])
def test_blank_text_among_other_objects_is_a_gap(low, high):
    X = pd.DataFrame({"key": KEY, "v": [low, "", low, high, high, " "]})
    model = nearest().fit(X)
    assert model.transform(X)["v"].tolist() == [low] * 3 + [high] * 3
    assert model.transform(pd.DataFrame([{"key": 5, "v": ""}]))["v"].tolist() == [high]


def test_tables_that_are_not_frames_or_repeat_a_name_are_explained():
    for X in ({"a": [1, 2]}, [{"a": 1}], pl.LazyFrame({"a": [1, 2]})):
        with pytest.raises(TypeError, match="pd.DataFrame"):
            nearest().fit(X)
    with pytest.raises(ValueError, match="more than one column named 'a'"):
        nearest().fit(pd.DataFrame([[1, 2]], columns=["a", "a"]))


def test_arrays_of_every_kind():
    words = np.array([[0, "a"], [0.1, None], [5, "b"], [None, "b"]], dtype=object)
    assert nearest().fit_transform(words).tolist() == [[0, "a"], [0.1, "a"], [5, "b"], [5, "b"]]
    masked = np.ma.masked_equal([[1, 10], [2, 20], [2, -1]], -1)
    assert_array_equal(nearest().fit_transform(masked), [[1, 10], [2, 20], [2, 20]])
    assert nearest().fit_transform(np.float32([[1, 2], [3, N]])).dtype == np.float32
    flagged = nearest(add_indicator=True).fit_transform([[1, 10], [2, 20], [2, None]])
    assert_array_equal(flagged, [[1, 10, 0], [2, 20, 0], [2, 20, 1]])


def test_stray_spaces_and_blank_cells():
    X = pd.DataFrame({"key": KEY, "sex": ["f", " ", "f ", "m", "", " m"]})
    assert nearest().fit_transform(X)["sex"].tolist() == ["f", "f", "f ", "m", "m", " m"]


@pytest.mark.parametrize("typed", ["FÉMALE", "Fémale.", "fe\u0301male", "ｆémale"])
def test_spellings_of_a_word_are_one_level(typed):
    X = pd.DataFrame({"key": KEY, "sex": ["fémale", "fémale", typed, "male", "male", "male"]})
    new = pd.DataFrame({"key": [0.2, N], "sex": [None, typed]})
    filled = nearest().fit(X).transform(new)
    assert filled["sex"].tolist() == ["fémale", typed] and filled["key"][1] < 1


def test_case_is_kept_in_codes_and_in_declared_columns():
    for levels, declared in [(["AA", "aa"], None), (["AABB", "aabb"], ["gene"])]:
        X = pd.DataFrame({"key": KEY, "gene": [levels[0]] * 3 + [levels[1]] * 2 + [None]})
        assert nearest(categorical=declared).fit_transform(X)["gene"][5] == levels[1]


def test_a_row_of_totals_is_named():
    X = pd.DataFrame({"a": np.arange(10.0), "b": [N, *range(9)], "rare": [1] + [0] * 9})
    with pytest.raises(ValueError, match=r"last row.*\['a', 'b'\]"):
        nearest().fit(pd.concat([X, X.sum().to_frame().T]))


@pytest.mark.parametrize(
    "cells, message",
    [
        (["1e3", "2.", "3"], "'1e3'.*to_numeric"),
        (["3.1", "?", "?", "?"], r"'\?'.*na_values"),
        (["3.1", "missing", "4"], "'missing'.*na_values"),
        ([3.1, "n/a", 4], "'n/a'.*na_values"),
        (["1,234.5", "12.0", "7"], "'1,234.5'.*thousands"),
        (["1\u00a0234,5", "12,0", "7"], "decimal"),
        (["$5", "$7.50"], r"'\$5'"),
        (["USD 5.50", "USD 7"], "'USD 5.50'"),
        (["12%", "15%"], "'12%'"),
        (["−3.5", "2"], "'−3.5'.*negative"),
        (["<0.1", "2", "3"], "'<0.1'"),
        ([f"{i}.5 kg" for i in range(20)], "'0.5 kg'.*units"),
        (["3 Jan 2020 10:15", "?"], "parse_dates"),
        (["red", "?", "blue"], r"'\?'.*na_values"),
        (["red", " NA", "blue"], "'NA'.*na_values"),
    ],
)
def test_text_that_is_not_labels_is_refused_unless_declared(cells, message):
    X = pd.DataFrame({"key": np.arange(len(cells)), "v": cells})
    with pytest.raises(ValueError, match=f"'v'.*{message}"):
        nearest().fit(X)
    assert nearest(categorical="v").fit_transform(X)["v"].tolist() == cells
    assert nearest().fit_transform(X.astype({"v": "category"}))["v"].tolist() == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["18-25", "26-40", "over 40"],
        ["1st", "2nd", "3rd"],
        ["+", "-", "+"],
        ["Nan", "Ann", "Bo"],
        ["A1", "B2", "7"],
        ([str(1000 + i) for i in range(60)] + [f"PC {i}" for i in range(15)]) * 2,
        ([str(1000 + i) for i in range(60)] + ["c168", "c203"]) * 2,
        ["0", "1", "2", "3+"],
        ["4", "6", "8", "rotary"],
        ["<25", "25-29", "30-35", ">35"],
        ["02134", "10001", "94110"],
        ["2008-09", "2009-10", "2010-11"],
    ],
)
def test_real_labels_are_accepted(cells):
    X = pd.DataFrame({"key": np.arange(len(cells) + 1), "v": [*cells, None]})
    assert nearest().fit_transform(X)["v"].iloc[-1] in cells


def test_a_minus_sign_stays_a_label_in_a_row_of_its_own():
    model = nearest().fit(pd.DataFrame({"key": KEY, "test": list("+++---")}))
    assert model.transform(pd.DataFrame({"key": [N], "test": ["-"]}))["key"][0] >= 5


def test_a_wrong_separator_is_named():
    with pytest.raises(ValueError, match="'a;b'.*sep="):
        nearest().fit(pd.read_csv(StringIO("a;b\n1;x\n;y\n")))


def test_a_title_that_a_spreadsheet_padded_with_commas_is_named():
    with pytest.raises(ValueError, match="'Houses'.*title.*skiprows"):
        nearest().fit(pd.read_csv(StringIO("Houses,,\n,,\na,b,c\n1,2,3\n4,,6\n")))


@pytest.mark.parametrize(
    "early, late", [("8:05", "14:20"), ("2022/08/09", "2023/01/20"), ("2022.8.9", "2023.1.20")]
)
def test_short_clocks_and_dates_that_lead_with_the_year_are_filled_in_their_own_form(early, late):
    X = pd.DataFrame({"key": [1, 1, 1, 9, 9, 9], "v": [early, early, None, late, late, None]})
    assert nearest().fit_transform(X)["v"].tolist() == [early] * 3 + [late] * 3


@pytest.mark.parametrize("first_line", ["sep=,", "Houses"])
def test_a_short_line_above_the_headings_is_named(first_line):
    with pytest.raises(ValueError, match="'a', 'b', 'c'.*skiprows"):
        nearest().fit(pd.read_csv(StringIO(f"{first_line}\na,b,c,d,e\n1,2,3,4,5\n6,,8,9,0\n")))


def test_a_column_that_changes_kind_is_named():
    X = pd.DataFrame({"code": [1, 2] * 3, "word": list("ababab"), "when": [day(1), day(2)] * 3})
    model = nearest(categorical=["code"]).fit(X)
    for name, value in {"code": "1", "word": 4.0, "when": 5.5}.items():
        with pytest.raises(ValueError, match=name):
            model.transform(X.assign(**{name: value}))


def test_columns_are_declared_by_name_position_or_mask():
    X = pd.DataFrame({"key": [0, 1, 2, 0.9], "code": [10, 30, 30, N]})
    for declared in (["code"], "code", [1], [False, True], X.columns[1:]):
        filled = AdaptedImputer(KNNImputer(), categorical=declared).fit_transform(X)
        assert filled["code"][3] == 30
    with pytest.raises(ValueError, match="categorical lists 'kode'"):
        nearest(categorical=["kode"]).fit(X)


def test_integer_column_names_must_match_too():
    X = pd.DataFrame([[1, 2], [3, N]], columns=[2019, 2020])
    with pytest.raises(ValueError, match="was 2019 and is now 2020"):
        nearest().fit(X).transform(X[[2020, 2019]])


def test_a_table_past_the_width_limit_is_refused():
    with pytest.raises(ValueError, match="limit is 2,000"):
        nearest().fit(np.random.default_rng(0).normal(size=(3, MAX_WIDTH + 1)))


def test_nested_cells_are_named():
    for frame in (pd.DataFrame, pl.DataFrame):
        with pytest.raises(TypeError, match="'tags'"):
            nearest().fit(frame({"key": [1, 2], "tags": [["a"], ["b"]]}))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_fill_empty(frame):
    model = nearest(fill_empty=0).fit(frame({"key": [1.0, 2.0], "v": [None, None]}))
    assert list(model.transform(frame({"key": [1.0, 2.0], "v": [None, None]}))["v"]) == [0, 0]
    assert list(model.transform(frame({"key": [1.0, 2.0], "v": [4.5, None]}))["v"]) == [4.5, 0]


def test_arrow_string_views_are_read_and_kept():
    views = pd.arrays.ArrowExtensionArray(
        pa.array(["a", None, "a", "b", "b", None], pa.string_view())
    )
    filled = nearest().fit_transform(pd.DataFrame({"key": KEY, "v": views}))["v"]
    assert list(filled.array) == list("aaabbb") and filled.dtype == views.dtype


def test_a_polars_frame_keeps_its_types_as_pandas_output():
    X = pl.DataFrame(
        {"key": KEY, "v": [day(1), None, day(1), day(9), day(9), None], "w": list("aaabbb")}
    )
    filled = nearest().set_output(transform="pandas").fit_transform(X)
    assert filled["key"].dtype == float and filled["v"].dtype.kind == "M"
    assert filled["v"].dt.day.tolist() == [1, 1, 1, 9, 9, 9]


@pytest.mark.parametrize(
    "cells", [["03.01.2020", "01.02.2020"], ["3:03 pm", "9:20 am"], ["3 Jan 2020"] * 2]
)
def test_ambiguous_dates_pass_through_unless_they_have_gaps(cells):
    X = pd.DataFrame({"key": [1.0, 2.0], "v": cells})
    with pytest.warns(UserWarning, match="'v'.*unread"):
        assert nearest().fit_transform(X).equals(X)
    with pytest.raises(ValueError, match="'v'.*parse_dates"):
        nearest().fit(pd.DataFrame({"key": [1, 2, 3], "v": [*cells, None]}))


def test_every_refused_column_is_in_one_message_with_safe_advice():
    ages = [*map(str, range(60, 90)), "90+"]
    X = pd.DataFrame(
        {"age": ages, "mass": ["3,1"] * 30 + ["4,2"], "sex": ["?"] + ["f"] * 30, "z": np.inf}
    )
    X["tags"] = [["a"]] * 31
    with pytest.raises(ValueError) as error:
        nearest(bounds={"age": (0, 120)}).fit(X)
    lines = {
        name: line
        for name in X
        for line in str(error.value).splitlines()
        if f"Column {name!r}" in line
    }
    assert lines.keys() == set(X) and "na_values" not in lines["age"]


def test_a_declared_marker_is_filled_in_the_form_of_its_column():
    X = pd.DataFrame({"key": KEY, "v": ["1.5", "?", "1.5", "2.5", "2.5", " ?"], "w": [*"a?abb?"]})
    filled = nearest(missing_values="?").fit_transform(X)
    assert filled["v"].tolist() == ["1.5"] * 3 + ["2.5"] * 3 and filled["w"].tolist() == list(
        "aaabbb"
    )


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("block", [1, 4])
@pytest.mark.parametrize("seed", range(5))
def test_rows_that_are_empty_by_chance_raise_no_warning(seed, block, copies):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 2 * block))
    X[(rng.random((200, 2)) < 0.15).repeat(block, axis=1)] = N
    assert np.isnan(X).all(axis=1).any()
    nearest().fit(np.tile(X, (copies, 1)))
    X[::4] = N
    with pytest.warns(UserWarning, match="rows are empty, the first at 0") as caught:
        nearest().fit_transform(X)
    assert [warning.filename for warning in caught] == [__file__]


def test_numbers_among_markers_keep_their_decimals_in_later_rows():
    X = pd.DataFrame({"key": KEY, "v": [1.25] * 3 + [2.5] * 3})
    later = pd.DataFrame({"key": [0, 5], "v": ["?", "2"]})
    assert nearest(missing_values="?").fit(X).transform(later)["v"].tolist() == ["1.25", "2"]


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float64", "double[pyarrow]", object])
def test_a_code_is_found_in_any_dtype(dtype):
    X = pd.DataFrame({"key": KEY, "v": pd.Series([1.5, -99.9, 1.5, 2.5, 2.5, 2.5], dtype=dtype)})
    for code in (-99.9, "-99.9"):
        filled = nearest(missing_values=code).fit_transform(X)["v"]
        assert filled[1] == 1.5 and filled.dtype == X["v"].dtype


@pytest.mark.parametrize("dtype", ["str", "string", object, "category"])
def test_a_few_rows_are_read_as_many_are(dtype):
    words = ["b", "Male", None, "a", "male ", "", "b", "MALE", "a", " b"]
    X = pd.DataFrame({"key": np.arange(10.0), "v": pd.Series(words).astype(dtype)}).mask(
        pd.DataFrame({"key": np.arange(10) % 3 == 0, "v": pd.isna(words)})
    )
    few, many = (read_column(pd.concat([X["v"]] * copies)) for copies in (1, 20))
    assert_array_equal(few.values, many.values[:10])
    assert few.spellings == many.spellings
    model = nearest().fit(pd.concat([X, X]))
    singly = pd.concat([model.transform(X[i : i + 1]) for i in range(10)])
    assert singly.equals(model.transform(pd.concat([X] * 20))[:10])


def test_the_result_shares_no_writable_cell_with_the_input():
    X = pd.DataFrame({"key": KEY, "v": [1, N, 1, 2, 2, 2]})
    for table in (X, X.to_numpy().copy()):
        filled = nearest().fit_transform(table)
        getattr(filled, "iloc", filled)[0] = 77
        assert 77 not in np.asarray(table)


def test_a_pandas_frame_keeps_its_types_as_polars_output():
    X = pd.DataFrame({"key": KEY, "v": pd.to_datetime([day(1), None] * 3), "w": list("aaabbb")})
    filled = nearest().set_output(transform="polars").fit_transform(X)
    assert [dtype.base_type() for dtype in filled.dtypes] == [pl.Float64, pl.Datetime, pl.String]


def test_later_dates_are_read_in_the_order_that_fit_settled():
    X = pd.DataFrame({"key": KEY, "v": ["2/11/2020", "2/13/2020", "2/12/2020"] + ["11/2/2020"] * 3})
    model = nearest().fit(X)
    later = pd.DataFrame({"key": [N, N], "v": ["2/11/2020", "11/2/2020"]})
    assert (model.transform(later)["key"] > 1).tolist() == [False, True]
    with pytest.raises(ValueError, match="'v' held times"):
        model.transform(later.assign(v="13/2/2020"))


def test_a_batch_without_the_top_of_a_scale_is_still_read_as_that_scale():
    model = nearest().fit(pd.DataFrame({"rooms": ["1", "2", "3+"] * 9, "rent": [3, 6, 9] * 9}))
    assert model.transform(pd.read_csv(StringIO("rooms,rent\n2,\n")))["rent"].tolist() == [6]
    with pytest.raises(ValueError, match="'rooms'.*same dtype"):
        model.transform(pd.read_csv(StringIO("rooms,rent\n2,6\n,9\n")))


def test_a_clone_turns_polars_into_pandas_with_its_dtypes():
    X = pl.DataFrame({"size": [1.0, None, 3.0, 4.0], "town": ["a", "b", "a", "b"]})
    filled = clone(nearest().set_output(transform="pandas")).fit_transform(X)
    assert filled["size"].dtype == float and filled["town"].tolist() == ["a", "b", "a", "b"]


@pytest.mark.parametrize("others", [{}, {"town": ["a", None], "large": [2**62 + 1, 0]}])
def test_columns_taken_out_together_keep_their_places_and_dtypes(others):
    X = pd.DataFrame(np.arange(60, dtype=np.float32).reshape(2, 30))
    for position, (name, cells) in enumerate(others.items()):
        X.insert(7 * position, name, cells)
    for cells, (_, series) in zip(column_arrays(X), X.items(), strict=True):
        assert pd.Series(cells).equals(series)
