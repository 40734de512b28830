"""The plots of gaps, fills, comparisons and reports show the right numbers, legibly."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import dates
from sklearn.exceptions import NotFittedError
from sklearn.impute import KNNImputer, SimpleImputer

from mdmissing import AutoImputer, ampute, compare_imputers, plot
from mdmissing.datasets import load

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
AWKWARD = r"cost $\oops$ < 5"


def names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def notes(ax):
    return names(ax.child_axes[0])


def assert_legible(ax):
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert all(upper.y0 >= lower.y1 - 1 for upper, lower in zip(boxes, boxes[1:], strict=False))


def made_up_report(columns):
    skill = np.linspace(-0.1, 0.9, len(columns))
    values = {"kind": "number", "missing": skill[::-1] / 2 + 0.1, "error": np.sqrt(1 - skill)}
    values |= {"baseline_error": 1.0, "skill": skill, "predictable": skill > 0.05}
    return pd.DataFrame(values, index=columns)


def draw(kind, columns, ax=None):
    filled = pd.DataFrame(np.random.default_rng(0).normal(size=(60, len(columns))), columns=columns)
    if kind == "gaps":
        return plot.gaps(ampute(filled), ax=ax)
    if kind == "fills":
        labels = pd.DataFrame({columns[0]: np.resize(columns, 200)})
        return plot.fills(ampute(labels), labels, columns[0], ax=ax)
    if kind == "comparison":
        return plot.comparison(filled.T[[0]].set_axis(["numeric_error"], axis=1), ax=ax)
    return plot.report(made_up_report(columns), ax=ax)


each_plot = pytest.mark.parametrize("kind", ["gaps", "fills", "comparison", "report"])


@each_plot
def test_draws_on_the_given_axes_with_names_as_text_and_no_change_of_style(kind):
    _, ax = plt.subplots()
    before = dict(plt.rcParams)
    assert draw(kind, [AWKWARD, "b"], ax) is ax
    ax.figure.canvas.draw()
    assert AWKWARD.replace("$", r"\$") in names(ax)
    assert dict(plt.rcParams) == before
    assert len(plt.get_fignums()) == 1


@each_plot
def test_eighty_columns_stay_legible(kind):
    columns = [f"column {i}" for i in range(80)]
    ax = draw(kind, columns)
    assert len(names(ax)) == (15 if kind == "fills" else 80)
    assert_legible(ax)
    small = draw(kind, columns, plt.subplots(figsize=(8, 3.5))[1])
    assert_legible(small)
    assert kind == "fills" or "of 80" in small.get_ylabel()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pd.DataFrame.to_numpy])
def test_gaps_shows_each_gap_of_a_short_table(convert):
    X = load("penguins")[0]
    ax = plot.gaps(convert(X))
    assert np.array_equal(~ax.images[0].get_array().mask, X.isna().T[1:-1])
    assert notes(ax) == ["0.6%", "0.6%", "0.6%", "0.6%", "3.2%"]
    assert ax.get_title().endswith("11 of 344 rows, 5 of 7 columns")


@pytest.mark.parametrize("row", [0, 31_415, 99_999])
def test_one_gap_in_a_long_table_reaches_the_screen(row):
    X = np.zeros((100_000, 2))
    X[row, 1] = np.nan
    ax = plot.gaps(X)
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba()).astype(int)[:, : int(ax.bbox.x1) + 1]
    assert (pixels[..., 0] - pixels[..., 2] > 60).any()
    assert notes(ax) == ["<0.1%"]


def test_sorting_brings_equal_patterns_together():
    X = ampute(np.ones((200, 3)), 0.4)
    rows = (~plot.gaps(X, sort=True).images[0].get_array().mask).T
    assert sorted(map(tuple, rows)) == sorted(map(tuple, np.isnan(X)))
    assert (rows[1:] != rows[:-1]).any(axis=1).sum() == len(np.unique(rows, axis=0)) - 1


def test_fills_counts_only_the_gaps_of_each_draw():
    X = np.r_[np.tile([1.0, 2, 2, 3], 10), np.full(20, np.nan)][:, None]
    ax = plot.fills(X, [np.nan_to_num(X, nan=value) for value in (1, 3)], 0)
    heights = [patch.get_data().values.tolist() for patch in ax.patches]
    assert heights == [[0.25, 0.5, 0.25], [1, 0, 0], [0, 0, 1]]
    assert ax.patches[0].get_data().edges.tolist() == [0.5, 1.5, 2.5, 3.5]


def test_fills_of_labels_are_shares_matched_by_label():
    X = pd.DataFrame({"c": ["a", "a", "a", "b", None, None]})
    ax = plot.fills(X, [X.fillna("b"), pl.DataFrame({"c": list("aaabbz")})], "c")
    observed, filled = (
        dict(zip(names(ax), bars.datavalues, strict=True)) for bars in ax.containers
    )
    assert observed == {"a": 0.75, "b": 0.25, "z": 0}
    assert filled == {"a": 0, "b": 0.75, "z": 0.25}


def test_fills_of_declared_codes_are_labels():
    X = pd.DataFrame({"c": [10, 10, 700, None]})
    assert names(plot.fills(X, X.fillna(10), "c", categorical=True)) == ["10.0", "700.0"]


@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_fills_of_dates_lie_on_a_date_axis(zone):
    filled = pd.DataFrame({"t": pd.date_range("2021-03-01", periods=50, tz=zone)})
    X = filled.copy()
    X.loc[7, "t"] = pd.NaT
    ax = plot.fills(X, filled, "t")
    ax.figure.canvas.draw()
    assert ax.lines[0].get_xdata() == pytest.approx([dates.date2num(filled["t"][7])])


def test_an_outlier_is_left_out_and_counted():
    filled = np.r_[np.random.default_rng(0).normal(size=100_000), 1e9][:, None]
    ax = plot.fills(ampute(filled), filled, 0)
    assert ax.get_xlim()[1] < 6
    assert "not shown" in ax.get_xlabel()


@pytest.mark.parametrize(
    ("cells", "fill"),
    [
        ([1.5, 1.5, None], 1.5),
        ([1.0, 2.0], 0),
        ([np.nan] * 20, 0.0),
        ([None] * 3, "unknown"),
        (pd.to_timedelta([1, 9, None], unit="D"), pd.Timedelta(days=2)),
        (pd.array([True, False, None], dtype="boolean"), True),
    ],
)
def test_fills_of_unusual_columns(cells, fill):
    X = pd.DataFrame({"c": cells})
    filled = X.assign(c=[fill if pd.isna(cell) else cell for cell in X["c"]])
    ax = plot.fills(X, filled, "c")
    ax.figure.canvas.draw()
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert (f"{X['c'].isna().sum()} filled" in legend) == X["c"].hasnans


def test_fills_refuses_tables_that_do_not_match():
    X = pd.DataFrame({"a": [1, 2, None]})
    cases = {"still has gaps": X, "3 rows": X.dropna(), "empty list": [], "'a'": X.add_prefix("_")}
    for message, filled in cases.items():
        with pytest.raises(ValueError, match=message):
            plot.fills(X, filled, "a")
    with pytest.raises(ValueError, match="column lists 'b'"):
        plot.fills(X, X.fillna(0), "b")


@pytest.mark.parametrize("metric", ["numeric_error", "downstream_score"])
def test_comparison_puts_the_best_first_from_either_form(metric):
    X, y = load("iris")
    imputers = {"mean": SimpleImputer(), "neighbours": KNNImputer()}
    summary = compare_imputers(X, imputers, y)
    mean, spread = summary.loc[["neighbours", "mean"], [metric, f"{metric}_std"]].to_numpy().T
    for results in (summary, compare_imputers(X, imputers, y, summary=False)):
        ax = plot.comparison(results, metric)
        assert names(ax) == ["neighbours", "mean"]
        ends = np.array(ax.collections[0].get_segments())[:, :, 0]
        assert np.allclose(ends.T, [mean - spread, mean + spread])
    with pytest.raises(ValueError, match="metric must be one of"):
        plot.comparison(summary, "category_error")
    with pytest.raises(ValueError, match="compare_imputers"):
        plot.comparison(X)


def test_report_states_errors_in_each_columns_units():
    table = made_up_report(["flag", "when", "name", "mass"])
    table["kind"], table["missing"] = ["label", "time", "label", "number"], 0.25
    table["error"] = [0.4, 3 * 86400, np.nan, 1234.4]
    table["baseline_error"] = [0.38, 10 * 86400, np.nan, 5000]
    table.loc["name", ["skill", "predictable"]] = [np.nan, False]
    ax = plot.report(table)
    assert dict(zip(names(ax), notes(ax), strict=True)) == {
        "mass": "25% missing, error 1,234 (baseline 5,000)",
        "when": "25% missing, error 3.00 days (baseline 10.0)",
        "flag": "25% missing, 40% wrong (baseline 38%)",
        "name": "25% missing",
    }
    assert [text.get_text() for text in ax.texts] == ["cannot be predicted", "not scored"]


def test_report_takes_a_fitted_imputer():
    imputer = AutoImputer()
    with pytest.raises(NotFittedError):
        plot.report(imputer)
    ax = plot.report(imputer.fit(ampute(load("iris")[0])))
    skills = imputer.report_["skill"][names(ax)].clip(lower=0)
    assert ax.containers[0].datavalues == pytest.approx(skills.to_numpy())
    with pytest.raises(ValueError, match="AutoImputer"):
        plot.report(SimpleImputer().fit([[1]]))


def test_gaps_spends_its_room_on_the_incomplete_columns():
    X = pd.DataFrame(np.ones((50, 200))).add_prefix("c")
    assert "0 of 200 columns" in plot.gaps(X).get_title()
    ax = plot.gaps(ampute(X, columns=["c7", "c150"]))
    assert names(ax) == ["c7", "c150"] and ax.figure.get_figheight() < 2


@pytest.mark.parametrize("zeros", [0, 300])
@pytest.mark.parametrize("whole", [False, True])
def test_a_skewed_positive_column_gets_a_logarithmic_axis(zeros, whole):
    values = np.append(np.random.default_rng(0).lognormal(5, 1.5, 1000), np.zeros(zeros))[:, None]
    values = np.ceil(values) if whole else values
    ax = plot.fills(ampute(values), values, 0)
    ax.figure.canvas.draw()
    assert ax.get_xscale() == ("symlog" if zeros else "log")
    for patch in ax.patches:
        assert (
            patch.get_data().values.sum() == pytest.approx(1)
            and patch.get_data().values.max() < 0.35
        )
    assert plot.fills(ampute(values - 1e3), values - 1e3, 0).get_xscale() == "linear"


@pytest.mark.parametrize("width", [None, 6])
def test_the_reports_words_never_reach_its_figures(width):
    table = made_up_report([f"column {i}" for i in range(11)]).assign(predictable=False)
    table["skill"] = np.linspace(0, 0.998, 11)
    ax = plot.report(table, ax=width and plt.subplots(figsize=(width, 4), layout="constrained")[1])
    ax.figure.canvas.draw()
    figures = min(label.get_window_extent().x0 for label in ax.child_axes[0].get_yticklabels())
    assert len(ax.texts) == 11
    for text in ax.texts:
        assert (text.get_tightbbox() if width else text.get_window_extent()).x1 < figures
