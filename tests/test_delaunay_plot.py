"""The picture of a classifier's regions."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mdmissing.plot.classifiers import decision_surface

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture
def table():
    X = np.random.default_rng(0).normal(size=(200, 2))
    return X, X[:, 0] > 0


def test_the_regions_take_the_colour_of_their_rows_and_no_style_changes(table):
    X, y = table
    before, (_, ax) = dict(plt.rcParams), plt.subplots()
    assert decision_surface(GaussianNB().fit(X, y), X, y, ax=ax, resolution=20) is ax
    assert dict(plt.rcParams) == before
    image = ax.images[0].get_array()
    for dots in ax.collections[-2:]:
        on_right = dots.get_offsets()[0, 0] > 0
        assert np.allclose(image[10, -1 if on_right else 0], 0.75 + 0.25 * dots.get_facecolor()[0])
    assert len({handle.get_marker() for handle in ax.get_legend().legend_handles}) == 2


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_names_stay_text_and_reach_a_pipeline(table, frame):
    X = frame({r"$\frac$": table[0][:, 0], "a < b": table[0][:, 1]})
    y = np.where(table[1], "_hidden", r"$\oops$")
    scale = StandardScaler()  # It warns, and so fails the test, if it gets no names.
    ax = decision_surface(make_pipeline(scale, GaussianNB()).fit(X, y), X, y, resolution=20)
    ax.figure.canvas.draw()
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"\$\frac\$", "a < b")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == [r"\$\oops\$", "_hidden"]


def test_a_large_table_is_sampled_and_keeps_its_rare_class(table):
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    y = np.r_[[2] * 3, X[3:, 0] > 0]
    ax = decision_surface(GaussianNB().fit(X, y), X, y, resolution=20)
    sizes = [len(dots.get_offsets()) for dots in ax.collections[-3:]]
    assert sum(sizes) == 2000 and sizes[-1] == 3
    assert "100,000 rows" in ax.get_legend().get_title().get_text()


def test_gaps_a_constant_column_and_many_classes_are_drawn(table):
    X, y = table[0], np.arange(200) % 40
    model = GaussianNB().fit(X, y)
    X = np.c_[np.r_[np.nan, X[1:, 0]], np.zeros(200)]
    for labels in (None, np.r_[y[:-1], np.nan]):
        ax = decision_surface(model, X, labels, resolution=20)
        ax.figure.canvas.draw()
        assert "30 of 40 classes" in ax.get_legend().get_title().get_text()


def test_bad_arguments_are_refused(table):
    X, y = table
    model = GaussianNB().fit(X, y)
    for arguments, options, message in [
        ((np.c_[X, X],), {}, "two columns"),
        ((X, y[1:]), {}, "199 labels"),
        ((X * np.nan,), {}, "no row"),
        (([["a", "b"]],), {}, "numbers"),
        ((X,), {"resolution": 1}, "resolution"),
        ((X,), {"max_points": 0}, "max_points"),
    ]:
        with pytest.raises(ValueError, match=message):
            decision_surface(model, *arguments, **options)
    with pytest.raises(NotFittedError):
        decision_surface(GaussianNB(), X)
    with pytest.raises(TypeError, match="predict classes"):
        decision_surface(LinearRegression().fit(X, y), X)
