"""What every classifier promises."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import mdmissing
from mdmissing.datasets import load

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(
    params=[
        "ECOCClassifier",
        "DelaunayClassifier",
        "ProximityVoteClassifier",
        "HierarchyClassifier",
    ]
)
def make(request):
    def build(**wanted):
        model = getattr(mdmissing, request.param)()
        wanted = {"random_state": 0, **wanted}
        return model.set_params(**{k: v for k, v in wanted.items() if k in model.get_params()})

    return build


@pytest.fixture
def blobs():
    """Five overlapping classes of positive numbers: training rows, labels and queries."""
    rng = np.random.default_rng(0)
    y = np.arange(200) % 5
    X = np.abs(4 + 1.5 * rng.normal(size=(5, 6))[y] + rng.normal(size=(200, 6)))
    return X[:150], y[:150], X[150:]


def test_pickles_prints_nothing_and_leaves_the_input_alone(make, blobs, capsys):
    X, y, queries = blobs
    for array in blobs:
        array.flags.writeable = False
    model = make().fit(X, y)
    stored = pickle.dumps(model)
    assert_array_equal(pickle.loads(stored).predict_proba(queries), model.predict_proba(queries))
    assert capsys.readouterr() == ("", "")


def test_works_in_a_searched_pipeline(make):
    X, y = load("iris")
    scale = ColumnTransformer([("scale", MinMaxScaler(clip=True), list(X.columns))])
    grid = {"columntransformer__scale__feature_range": [(0, 1), (1, 2)]}
    assert GridSearchCV(make_pipeline(scale, make()), grid, cv=2).fit(X, y).best_score_ > 0.8


def test_n_jobs_changes_nothing(make, blobs):
    X, y, queries = blobs
    one, two = (make(n_jobs=n).fit(X, y).predict_proba(queries) for n in (1, 2))
    assert_array_equal(one, two)


def test_a_row_does_not_depend_on_the_others(make, blobs):
    X, y, queries = blobs
    model = make().fit(X, y)
    alone = np.vstack([model.predict_proba(row[None]) for row in queries[:8]])
    assert_allclose(alone, model.predict_proba(queries)[:8], atol=1e-9)


@pytest.mark.parametrize("names", [["e", "a", "d", "b", "c"], [70, -3, 12, 900, 5]])
def test_renaming_the_classes_changes_no_prediction(make, blobs, names):
    X, y, queries = blobs
    names = np.array(names)
    renamed = make().fit(X, names[y]).predict(queries)
    assert_array_equal(renamed, names[make().fit(X, y).predict(queries)])


AWKWARD = {
    "ordinary": lambda X, y: (X, y),
    "two classes, as booleans": lambda X, y: (X, y < 2),
    "a class of one row": lambda X, y: (X, np.r_[9, y[1:]]),
    "duplicates with other labels": lambda X, y: (np.r_[X, X[:40]], np.r_[y, y[1:41]]),
    "constant columns": lambda X, y: (X * [1, 0, 1, 1, 0, 1] + [0, 0, 0, 0, 3, 0], y),
    "categorical labels": lambda X, y: (X, pd.Series(y).map("class {}".format).astype("category")),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_probabilities_agree_with_predictions(make, blobs, case):
    X, y = AWKWARD[case](*blobs[:2])
    model = make().fit(X, y)
    probabilities = model.predict_proba(X)
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert model.score(X, y) > 1.2 / len(model.classes_)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    "value, message", [(np.nan, "'c'.*missing.*AutoImputer"), (np.inf, "'c'.*infinite")]
)
def test_a_bad_cell_is_named(make, blobs, frame, value, message):
    X, y, _ = blobs
    spoiled = X.copy()
    spoiled[7, 2] = value
    good, bad = (frame(dict(zip("abcdef", table.T, strict=True))) for table in (X, spoiled))
    with pytest.raises(ValueError, match=message):
        make().fit(bad, y)
    with pytest.raises(ValueError, match=message):
        make().fit(good, y).predict(bad)


def test_other_columns_text_and_empty_tables_are_refused(make, blobs):
    X, y = pd.DataFrame(blobs[0], columns=list("abcdef")), blobs[1]
    with pytest.raises(ValueError, match="zeta"):
        make().fit(X, y).predict(X.rename(columns={"f": "zeta"}))
    with pytest.raises(ValueError, match="'b' is not numeric"):
        make().fit(X.assign(b="word"), y)
    with pytest.raises(ValueError, match="0 sample"):
        make().fit(X[:0], y[:0])


def test_every_invalid_parameter_is_named(make, blobs):
    X, y, _ = blobs
    for name in make().get_params(deep=False).keys() - {"random_state"}:
        with pytest.raises((TypeError, ValueError), match=name):
            make(**{name: "nonsense"}).fit(X, y)
