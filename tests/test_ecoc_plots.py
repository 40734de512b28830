"""The pictures of a code and of a confusion graph."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from mdmissing import ECOCClassifier
from mdmissing.plot import COLORS
from mdmissing.plot.classifiers import code_matrix, confusion_graph

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

NAMES = [r"$\bad{$", "<b>", "a $ b"]


@pytest.mark.parametrize("draw", [code_matrix, confusion_graph])
def test_names_stay_text_and_the_style_stays_put(draw):
    before, ax = dict(plt.rcParams), plt.subplots()[1]
    before["backend"] = plt.rcParams["backend"]
    assert draw(np.eye(3)[::-1], NAMES, ax=ax) is ax
    ax.figure.canvas.draw()
    shown = {text.get_text() for text in [*ax.texts, *ax.get_yticklabels()]}
    assert shown == {name.replace("$", r"\$") for name in NAMES}
    assert dict(plt.rcParams) == before


def test_code_matrix_draws_a_fitted_model():
    model = ECOCClassifier().fit(np.eye(3).repeat(3, axis=0), np.repeat(["x", "y", "z"], 3))
    ax = code_matrix(model)
    assert_array_equal(ax.images[0].get_array(), model.code_)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["x", "y", "z"]
    with pytest.raises(NotFittedError):
        code_matrix(ECOCClassifier())


def test_labels_of_many_classes_do_not_overlap():
    ax = code_matrix(np.eye(300))
    ax.figure.canvas.draw()
    boxes = [label.get_window_extent() for label in ax.get_yticklabels()]
    assert len(boxes) > 20
    assert not any(a.overlaps(b) for a, b in zip(boxes, boxes[1:], strict=False))


def test_the_graph_marks_the_edges_that_a_column_cuts():
    errors = pd.DataFrame([[9, 4, 0], [4, 9, 1], [0, 0, 9]], index=["x", "y", "z"])
    ax = confusion_graph(errors, column=[1, -1, -1])
    edges = ax.collections[0]
    assert [to_hex(colour).upper() == COLORS[1] for colour in edges.get_colors()] == [False, True]
    assert edges.get_linewidths()[0] < edges.get_linewidths()[1]
    assert {text.get_text() for text in ax.texts} == {"x", "y", "z"}


def test_a_large_graph_keeps_the_heaviest_pair_and_says_what_it_drops():
    errors = np.ones((100, 100))
    errors[98, 99] = 50
    ax = confusion_graph(errors)
    assert {"98", "99"} < {text.get_text() for text in ax.texts}
    assert ax.get_xlabel() == "40 of 100 classes, 60 of 4950 edges"


def test_a_graph_without_errors_has_no_edges():
    ax = confusion_graph(np.eye(4))
    ax.figure.canvas.draw()
    assert not ax.collections[0].get_segments()


@pytest.mark.parametrize(
    "draw, values, options, name",
    [
        (code_matrix, [[2, 0]], {}, "code"),
        (code_matrix, np.eye(3), {"classes": "ab"}, "classes"),
        (confusion_graph, np.ones((2, 3)), {}, "weights"),
        (confusion_graph, -np.ones((2, 2)), {}, "weights"),
        (confusion_graph, np.eye(3), {"column": [1, -1]}, "column"),
        (confusion_graph, np.eye(3), {"max_edges": 0}, "max_edges"),
    ],
)
def test_bad_input_is_named(draw, values, options, name):
    with pytest.raises(ValueError, match=name):
        draw(values, **options)
