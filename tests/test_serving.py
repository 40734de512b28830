"""Records in and out, and what a saved or pickled imputer holds and gives back."""

import datetime as dt
import hashlib
import io
import json
import os
import pickle
import uuid
import zipfile
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skops.io
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.exceptions import NotFittedError
from sklearn.impute import KNNImputer
from sklearn.tree import DecisionTreeClassifier

import mdmissing
from mdmissing import AutoImputer, BisectionImputer, ChainedImputer, LocalImputer, SNEImputer, load
from mdmissing.foundations import fitting
from mdmissing.tables.labels import digest
from mdmissing.tables.serialising import Reader, Writer

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
IMPUTERS = [name for name in mdmissing.__all__ if name.endswith("Imputer")]
FORMAT_1 = Path(__file__).with_name("format1.mdm")
N = 60


def clinic(n=N):
    """Return synthetic patients, without random numbers. `kind` tells the other columns."""
    i = np.arange(n)
    kind = i % 2
    table = pd.DataFrame(
        {
            "name": [f"Person {k:03}" for k in i],
            "secret": pd.Categorical([f"hidden-{k % 7}" for k in i]),
            "ssn": 731_000_000 + i,
            "kind": np.array(["small", "large"])[kind],
            "weight": (60 + 30 * kind + 3 * np.sin(i)).round(1),
            "height": (1.6 + 0.2 * kind + 0.03 * np.cos(3.0 * i)).round(2),
            "visits": pd.array(20 * kind + i * i % 17, "Int64"),
            "grade": pd.Categorical.from_codes(2 * kind, ["low", "unused", "high"], True),
            "smokes": pd.array(kind == 1, "boolean"),
            "seen": pd.Timestamp("2021-03-01", tz="Europe/Oslo")
            + pd.to_timedelta(200 * kind + i * i % 23, "h"),
        },
        pd.Index([f"Label {k:03}" for k in i]),
    )
    gaps = (i[:, None] * 3 + np.arange(10)) % 11 == 0
    gaps[:, :4] = False
    return table.assign(**{c: table[c].mask(gaps[:, j]) for j, c in enumerate(table) if j > 3})


@cache
def fitted(name):
    return getattr(mdmissing, name)(ignore=["secret"], keep=["name", "ssn"], n_jobs=1).fit(clinic())


@pytest.fixture(params=IMPUTERS)
def imputer(request):
    return fitted(request.param)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "imputer.mdm"


def refitted(path, **options):
    """Open a file as a later version would."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "this_version", lambda: "99.0")
        with pytest.warns(UserWarning, match="fitted again") as caught:
            imputer = load(path, **options)
    assert not any("other types" in str(each.message) for each in caught)
    return imputer


def assert_same(a, b):
    if isinstance(a, pl.DataFrame):
        assert a.equals(b)
    else:
        (assert_frame_equal if isinstance(a, pd.DataFrame) else assert_array_equal)(a, b)
        assert not isinstance(a, pd.DataFrame) or a.equals(b)


def assert_round_trip(imputer, X, path, **options):
    imputer.save(path)
    expected = imputer.transform(X)
    for again in (load(path, **options), refitted(path, **options)):
        assert (
            type(again) is type(imputer)
            and again.get_params().keys() == imputer.get_params().keys()
        )
        assert_same(again.transform(X), expected)


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, change):
    held = change(members(path))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in held.items():
            archive.writestr(name, data)


def with_header(**changes):
    return lambda held: (
        held | {"mdmissing.json": json.dumps(json.loads(held["mdmissing.json"]) | changes)}
    )


# Records


def test_records_get_the_fills_of_the_frame(imputer):
    X = clinic()
    sent = json.loads(X.to_json(orient="records", date_format="iso"))
    sent = [{k: v for k, v in row.items() if v is not None or i % 2} for i, row in enumerate(sent)]
    before = json.dumps(sent)
    answers = json.loads(json.dumps(imputer.transform(sent), allow_nan=False))
    got, expected = pd.DataFrame(answers), imputer.transform(X)
    got["seen"] = pd.to_datetime(got["seen"], utc=True, format="ISO8601")
    assert got.to_dict("list") == expected.to_dict("list")
    assert all(type(row["visits"]) is int and type(row["smokes"]) is bool for row in answers)
    assert json.dumps(sent) == before
    one = imputer.transform(sent[2])
    assert one == answers[2] and imputer.transform(one) == one


def test_extra_keys_pass_through_and_gaps_that_stay_are_null(imputer):
    extra = {"request": np.int64(7), "tags": ["a", {"b": np.nan}], "sent": dt.date(2024, 2, 29)}
    answer = imputer.transform({"kind": "large", "ssn": pd.NA, "weight": Decimal("91.5")} | extra)
    assert json.loads(json.dumps(answer, allow_nan=False)) == answer
    assert (answer["name"], answer["ssn"], answer["weight"]) == (None, None, 91.5)
    assert [answer[key] for key in extra] == [7, ["a", {"b": None}], "2024-02-29"]
    assert answer["grade"] == "high" and answer["seen"] > "2021-03-08"


def test_no_rows_give_no_rows(imputer):
    X = clinic()
    assert imputer.transform([]) == []
    assert_frame_equal(imputer.transform(X[:0]), X[:0])
    assert imputer.transform(pd.DataFrame(columns=X.columns)).shape == (0, 10)
    assert imputer.transform(pl.from_pandas(X)[:0]).schema == pl.from_pandas(X).schema
    numbers = X[["weight", "height"]].to_numpy()
    flagging = type(imputer)(add_indicator=True).fit(numbers)
    assert flagging.transform(numbers[:0]).shape == (0, 4)
    answer = flagging.transform({"0": 91.0})
    assert answer["1"] > 1.7 and answer["missingindicator_x1"] is True


def test_explain_takes_records_and_no_rows():
    auto, X = fitted("AutoImputer"), clinic().reset_index(drop=True)
    assert_frame_equal(auto.explain(X.to_dict("records")), auto.explain(X))
    for nothing in ([], X[:0]):
        lines = auto.explain(nothing)
        assert lines.empty and lines.columns.equals(auto.explain(X).columns)


def test_a_record_gives_the_levels_of_the_index_as_keys():
    index = pd.MultiIndex.from_product([[*"abcdef"], range(2000, 2010)], names=["firm", "year"])
    X = pd.DataFrame({"sales": np.repeat(100.0 * np.arange(6), 10) + np.sin(np.arange(60))}, index)
    auto = AutoImputer(group="firm", time="year").fit(X.assign(other=np.cos(np.arange(60) ** 2)))
    assert abs(auto.transform({"firm": "e", "year": 2005, "other": 0.1})["sales"] - 400) < 5


@pytest.mark.parametrize(
    "record, cause",
    [
        ({"x": 10**400}, "'x' holds a number above 1e308"),
        ({"x": np.inf}, "'x' holds an infinite value"),
        ({"day": "2020-02-30"}, "'2020-02-30' cannot be read"),
    ],
)
def test_an_unreadable_cell_is_named_once(record, cause):
    table = pd.DataFrame({"x": np.sin(range(N)), "day": pd.date_range("2020", periods=N)})
    with pytest.raises(ValueError, match=cause) as caught:
        LocalImputer().fit(table).transform([{"x": 1.0, "day": "2020-01-05"}, record])
    assert str(caught.value).count("Column") == 1


def test_doubtful_records_are_named():
    local = fitted("LocalImputer")
    with pytest.warns(UserWarning, match="'Weight' passes through unread, and 'weight'"):
        local.transform({"Weight": 61.0})
    for bad, message in [
        ({"weight": [60, 61]}, "'weight' holds several"),
        ([{"weight": 60}, 3], "mixes dictionaries"),
        ({"weight": "heavy"}, "'weight' held numbers"),
        ({"weight": True}, "'weight' held numbers"),
        ({"weight": np.inf}, "'weight'.*infinite"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            local.transform(bad)
    framed = LocalImputer().set_output(transform="pandas").fit(clinic()[["kind", "weight"]])
    assert framed.transform({"kind": "large", "other": 1}).shape == (1, 2)


# Saving


def test_a_file_gives_the_same_fills_at_once_and_after_a_refit(imputer, path):
    assert_round_trip(imputer, clinic(70), path)
    again = load(path)
    assert again._repr_html_() == imputer._repr_html_()
    again.save(path.with_name("again.mdm"))
    assert members(path)["mdmissing.json"] == members(path.with_name("again.mdm"))["mdmissing.json"]
    if hasattr(imputer, "sample"):
        assert_same(*(each.sample(clinic(), 1, n_sweeps=2)[0] for each in (again, imputer)))


def test_neither_a_file_nor_a_pickle_holds_names_or_ignored_columns(imputer, path):
    imputer.save(path)
    number = 731_000_017
    private = [b"Person", b"person 0", b"hidden-", b"Label 0", str(number).encode()]
    private += [np.array(number, kind).tobytes() for kind in ("<i4", "<i8", "<f8", ">f8")]
    for data in (pickle.dumps(imputer), *members(path).values()):
        assert not [each for each in private if each in data]
    assert b"large" in members(path)["mdmissing.json"]
    assert getattr(imputer, "completed_", clinic())["name"].equals(clinic()["name"])


def test_an_ignored_column_of_an_array_is_not_kept(path):
    X = np.c_[np.full(N, 1234.5678), clinic()[["weight", "height"]]]
    imputer = LocalImputer(ignore=[0]).fit(X)
    assert X[0, 0].tobytes() not in pickle.dumps(imputer) and X[0, 0] == 1234.5678
    X[:, 1] = 0
    imputer.save(path)
    assert refitted(path).transform([[0, np.nan, 1.8]])[0, 1] > 80


def test_a_name_is_still_recognised_after_a_refit(path):
    pair = np.r_[np.arange(40), np.arange(30)]
    X = pd.DataFrame({"who": [f"Person {k}" for k in pair], "y": 50 * np.sin(pair**2.0)})
    X = X.assign(y=X["y"] + np.cos(np.arange(70)), z=np.sin(np.arange(70) ** 3.0))
    AutoImputer(group="who").fit(X).save(path)
    assert b"Person" not in b"".join(members(path).values())
    assert abs(refitted(path).transform({"who": "Person 2"})["y"] - X["y"][2]) < 10
    with pytest.raises(ValueError, match="cannot have.*who"):
        ChainedImputer(applies={"z": lambda d: d["who"] > "P"}).fit(X)


def every_dtype():
    i = np.arange(24)
    days = pd.Timestamp("2020-03-20") + pd.to_timedelta(i % 9, "D")
    words = np.array(["née", "b", "c"], object)[i % 3]
    columns = {
        "float32": np.float32(i % 5 / 2),
        "uint8": pd.array(i % 4, "UInt8"),
        "Float64": pd.array(i / 8),
        "boolean": pd.array(i % 2 == 0),
        "objects": pd.Series(words, dtype=object),
        "str": list(words),
        "string": pd.array(words, "string"),
        "codes": pd.Categorical(i % 3, [2, 0, 1, 9], ordered=True),
        "bins": pd.cut(i % 9, 3),
        "seconds": days.as_unit("s"),
        "zoned": days.tz_localize("America/New_York"),
        "offset": days.tz_localize(dt.timezone(dt.timedelta(hours=5.5))),
        "dates": days.date,
        "clock": [dt.time(8 + k % 5, 30) for k in i.tolist()],
        "iso": days.strftime("%Y-%m-%d"),
        "waits": pd.to_timedelta(i % 7, "min"),
        "months": pd.period_range("2020-01", periods=24, freq="M"),
        "money": [Decimal(k % 6) / 4 for k in i.tolist()],
        "uuid": [uuid.UUID(int=k % 2) for k in i.tolist()],
        "sparse": pd.arrays.SparseArray(i % 3 * 1.0),
        "arrow": pd.array(i % 5, "int16[pyarrow]"),
        "arrow text": pd.array(words, pd.ArrowDtype(pa.string())),
        "arrow time": pd.array(days.tz_localize("UTC"), pd.ArrowDtype(pa.timestamp("ms", "UTC"))),
    }
    table = pd.DataFrame(columns)
    return table.mask((i[:, None] + np.arange(len(columns))) % 12 == 0)


def through_json(value):
    writer = Writer({}, by_settings=True)
    tree = json.loads(json.dumps(writer.write(value), allow_nan=False))
    assert not writer.foreign
    return Reader(bytearray(writer.bytes.getvalue()), {}, {}).read(tree)


@pytest.mark.parametrize("keys", [None, "zoned", "months", "codes", "objects", ["str", "uint8"]])
def test_every_dtype_and_index_comes_back(keys):
    table = every_dtype() if keys is None else every_dtype().set_index(keys)
    assert_frame_equal(through_json(table), table, check_exact=True)


def test_every_kind_of_setting_comes_back():
    moment = pd.Timestamp("2021-10-31 02:30:00.000000001+01:00")
    values = [{1: (None, np.inf), ("a", 2): {"?"}}, range(3), 2**70, np.float32(-99.9), b"x", pd.NA]
    values += [moment, moment.tz_convert("Europe/Oslo"), pd.Timedelta(1), dt.timedelta(1, 2, 3)]
    values += [dt.datetime(1500, 3, 1), pd.Period("2020Q3"), pd.Interval(0, 1), np.array([True])]
    assert repr(through_json(values)) == repr(values)
    assert through_json(moment.tz_convert("dateutil/Asia/Tokyo")).tz.key == "Asia/Tokyo"
    for make in (np.random.RandomState, np.random.default_rng):
        assert through_json(make(3)).random() == make(3).random()


def bmi(table):
    return table["weight"] / table["height"] ** 2


def body():
    table = clinic()[["kind", "weight", "height", "visits"]]
    return table.assign(bmi=bmi(table).where(np.arange(N) % 5 > 0))


def rich():
    """Return a table with a lookup, a sum, people, a skip pattern, limits and a panel."""
    rng = np.random.default_rng(0)
    who, a, b = np.arange(200) // 5, rng.integers(1, 99, 200), rng.integers(1, 99, 200)
    X = pd.DataFrame({"email": [f"p{k}@example.org" for k in who], "login": who * 7 % 41})
    X = X.assign(
        year=2000 + np.arange(200) % 5, a=a, b=b, total=a + b, y=who + rng.normal(size=200)
    )
    X = X.assign(lab=[f"{v:.2f}" if v > 0.4 else "<0.4" for v in rng.lognormal(size=200)])
    X = X.mask(rng.random(X.shape) < 0.04)
    return X.assign(wage=np.where(a > 40, rng.normal(30, 3, 200), np.nan))


SETTINGS = {"categorical": ["visits"], "missing_values": {"weight": [60.0]}, "keep": "height"}
SETTINGS |= {"bounds": {"bmi": (None, 99)}, "snap": False, "fill_empty": 0, "add_indicator": True}
CASES = {
    "dtypes": lambda: (ChainedImputer(), every_dtype()),
    "structure": lambda: (AutoImputer(), rich()),
    "index": lambda: (
        ChainedImputer(),
        rich().dropna(subset=["year"]).set_index(["email", "year"]),
    ),
    "polars": lambda: (LocalImputer(ignore=["secret"]), pl.from_pandas(clinic())),
    "float32": lambda: (LocalImputer(), body().iloc[:, 1:].to_numpy(np.float32, na_value=np.nan)),
    "objects": lambda: (LocalImputer(), clinic().iloc[:, :6].to_numpy()),
    "tuples": lambda: (LocalImputer(), pd.concat({"a": body(), "b": body()}, axis=1)),
    "settings": lambda: (LocalImputer(**SETTINGS, random_state=3), body().assign(empty=np.nan)),
    "output": lambda: (LocalImputer().set_output(transform="polars"), body()),
    "nested": lambda: (AutoImputer({"ours": ChainedImputer(), "near": LocalImputer()}), body()),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("case", CASES)
def test_tables_and_settings_make_the_round_trip(case, path):
    imputer, X = CASES[case]()
    assert_round_trip(imputer.fit(X), X, path)
    lasting = members(path)["mdmissing.json"]
    assert b"mdmissing." not in lasting and b"pandas" not in lasting


@pytest.mark.parametrize("kind", ["records", "frame", "array", "series"])
def test_rows_that_update_added_survive_a_save_and_a_refit(kind, path):
    rng, hours = (
        np.random.default_rng(0),
        pd.date_range("2024-01-01", periods=130, freq="h", name="at"),
    )
    X = pd.DataFrame({"level": rng.normal(size=130).cumsum(), "z": rng.normal(size=130)}, hours)
    X.iloc[-1, 0] = np.nan
    X = {"array": X.to_numpy(), "series": X["level"].reset_index(drop=True)}.get(kind, X)
    imputer = AutoImputer(time="index", past_only=True, n_jobs=1).fit(X[:100])
    before, added = imputer.transform(X[-1:]), X[100:-1]
    if kind == "records":
        added = json.loads(added.reset_index().to_json(orient="records", date_format="iso"))
    imputer.update(added).save(path)
    after = np.asarray(imputer.transform(X[-1:]))
    assert not np.allclose(before, after)
    for again in (load(path), refitted(path)):
        assert_array_equal(again.transform(X[-1:]), after)


def test_a_function_is_passed_again_and_named_if_it_is_not(path):
    given = {"derived": {"bmi": lambda d: bmi(d)}, "applies": {"visits": lambda d: d.weight > 0}}
    assert_round_trip(ChainedImputer(**given).fit(body()), body(), path, **given)
    with pytest.raises(TypeError, match=r"derived\['bmi'\].*load\(path, derived="):
        load(path, applies=given["applies"])
    with pytest.raises(TypeError, match="trust"):
        load(path, **given, trust=[])
    schedule = {"momentum": lambda step: 0.3}
    assert_round_trip(SNEImputer(**schedule).fit(body()), body(), path, **schedule)


def test_a_protocol_is_saved_and_its_formula_can_run_no_code(path):
    protocol = {"methods": {"visits": "pmm"}, "predictors": {"visits": ["weight"]}, "by": "kind"}
    imputer = ChainedImputer(analysis="height ~ np.log(weight)", **protocol).fit(
        X := body().iloc[:, :4]
    )
    imputer.save(path)
    for again in (load(path), refitted(path)):
        assert_same(*(each.sample(X, 1, n_sweeps=2)[0] for each in (again, imputer)))
    saved = members(path)
    for term in (b"I(print(weight))", b"np.save(weight, weight)", b"I(weight.to_csv())"):
        edited = {name: data.replace(b"np.log(weight)", term) for name, data in saved.items()}
        rewrite(path, lambda _, edited=edited: edited)
        with pytest.raises(ValueError, match="is not arithmetic"):
            load(path).sample(X, 1)


class Subclass(LocalImputer):
    pass


def test_a_foreign_class_loads_only_if_it_is_trusted(path):
    tree = DecisionTreeClassifier(max_depth=2, random_state=0)
    for imputer in (AutoImputer([KNNImputer()]), BisectionImputer(estimator=tree), Subclass()):
        imputer.fit(body()).save(path)
        names = json.loads(members(path)["mdmissing.json"])["foreign"]
        with pytest.raises(TypeError, match=f"trusted=.*{names[0]}"):
            load(path)
        trusted = [Subclass] if isinstance(imputer, Subclass) else names
        assert_round_trip(imputer, body(), path, trusted=trusted)
        rewrite(path, with_header(foreign=[]))
        with pytest.raises(ValueError, match="not trusted"):
            load(path)


@pytest.mark.parametrize(
    "name",
    ["pathlib.Path", "mdmissing.tables.saving.Path", "mdmissing.tables.serialising.Reader", "load"],
)
def test_a_file_cannot_name_other_code(name, path):
    fitted("LocalImputer").save(path)
    for tree in ({"object": [0, name, {}]}, {"estimator": [name, {"dict": []}]}):
        rewrite(path, lambda held, tree=tree: held | {"state.json": json.dumps(tree)})
        with pytest.raises(ValueError, match="not trusted|no class of this package"):
            load(path)


def test_cut_foreign_newer_and_oversized_files_are_refused(path):
    fitted("LocalImputer").save(path)
    whole, other = path.read_bytes(), io.BytesIO()
    np.savez(other, a=[1])
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    cases = [(whole[:n], "cut short") for n in (0, 3, 40, len(whole) // 2, len(whole) - 1)]
    cases += [(data, "not written by") for data in (pickle.dumps([1]), b"a,b", other.getvalue())]
    for data, message in [*cases, (flipped, "damaged")]:
        path.write_bytes(data)
        with pytest.raises(ValueError, match=f"imputer.mdm.*{message}"):
            load(path)
    for change, message in [
        (with_header(format=2), "format 2.*Upgrade"),
        (with_header(version="10.1"), "mdmissing 10.1.*Upgrade"),
        (lambda held: held | {"state.bin": b""}, "damaged"),
        (lambda held: held | {"state.bin": bytes(10**6)}, "limit is 1,000,000.*max_bytes"),
    ]:
        path.write_bytes(whole)
        rewrite(path, change)
        with pytest.raises(ValueError, match=message):
            load(path, max_bytes=10**6)


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    with pytest.raises(NotFittedError):
        LocalImputer().save(path)
    path.write_bytes(b"old")

    def full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        fitted("LocalImputer").save(path)
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "name", [n for n in mdmissing.__all__ if n.endswith(("Classifier", "Aggregator"))]
)
def test_the_classifiers_round_trip_through_skops(name):
    y = np.arange(N) % 3
    X = np.random.default_rng(0).normal(9 + y[:, None], size=(N, 4))
    model = getattr(mdmissing, name)().fit(X, y)
    packed = skops.io.dumps(model)
    again = skops.io.loads(packed, trusted=skops.io.get_untrusted_types(data=packed))
    method = "transform" if name.endswith("Aggregator") else "predict_proba"
    assert_allclose(getattr(again, method)(X + 0.1), getattr(model, method)(X + 0.1), rtol=0)


# The file of format 1


def lasting_table():
    """Return the rows in format1.mdm. Like that file, they and their makers must not change."""
    return clinic(48).join(every_dtype().iloc[np.arange(48) % 24].set_axis(clinic(48).index))


def write_format_1():
    """Made format1.mdm, once. Its version is one before any release, so it is always refitted."""
    X = lasting_table().assign(bmi=bmi)
    settings = {"ignore": ["secret"], "keep": ["name", "ssn"], "bounds": {"weight": (0, None)}}
    imputer = (
        AutoImputer(derived={"bmi": bmi}, group="objects", **settings).fit(X[:40]).update(X[40:])
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fitting, "this_version", lambda: "0.2.99")
        imputer.save(FORMAT_1)
    rewrite(FORMAT_1, lambda held: held | {"state.json": "null", "state.bin": b""})


def test_the_file_of_format_1_still_opens():
    with pytest.warns(UserWarning, match="0.2.99.*fitted again"):
        imputer = load(FORMAT_1, derived={"bmi": bmi})
    assert type(imputer) is AutoImputer and imputer.bounds == {"weight": (0, None)}
    answer = imputer.transform({"kind": "large", "weight": 90.0, "height": 1.8})
    assert answer["grade"] == "high" and answer["bmi"] == pytest.approx(90 / 1.8**2)
    held = members(FORMAT_1)
    reader = Reader(bytearray(held["mdmissing.bin"]), {}, {})
    rows = pd.concat(reader.read(json.loads(held["mdmissing.json"])["rows"]))
    expected = lasting_table().iloc[:, 3:].reset_index(drop=True)
    got = rows[expected.columns].reset_index(drop=True)
    assert_frame_equal(got.astype(object), expected.astype(object), check_exact=True)
    hashed = hashlib.blake2b(b"person 000", digest_size=8).hexdigest()
    assert rows["name"].iloc[0] == digest("Person 000", False)
    assert (
        digest("Person 000", False)[5:].translate(str.maketrans("ghijklmnop", "0123456789"))
        == hashed
    )
