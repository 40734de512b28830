"""What every classifier promises."""

import inspect
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.datasets import make_classification
from sklearn.metrics import balanced_accuracy_score, log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import mdmissing
from mdmissing.datasets import load

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


CLASSIFIERS = [
    "ECOCClassifier",
    "DelaunayClassifier",
    "ProximityVoteClassifier",
    "HierarchyClassifier",
]
with_the_aggregator = pytest.mark.parametrize(
    "make", [*CLASSIFIERS, "MetaFeatureAggregator"], indirect=True
)


@pytest.fixture(params=CLASSIFIERS)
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


def positive_classes(n_rows, **options):
    """Three classes in eight columns, shifted so that the hierarchy accepts them."""
    X, y = make_classification(n_rows, 8, n_informative=5, n_classes=3, random_state=0, **options)
    return X - X.min(axis=0), y


def test_balanced_class_weights_find_the_rare_classes(make):
    X, y = positive_classes(4000, weights=[0.96, 0.03, 0.01], flip_y=0, class_sep=1.5)
    plain, balanced = (
        balanced_accuracy_score(y[2000:], model.fit(X[:2000], y[:2000]).predict(X[2000:]))
        for model in (make(), make().set_params(class_weight="balanced"))
    )
    assert balanced > max(plain + 0.03, 0.75)


def test_a_class_weight_goes_to_the_class_that_it_names(make):
    X, y = positive_classes(900, flip_y=0.1, class_sep=0.7)
    y = np.array(["c", "a", "b"])[y]
    plain, tilted = (
        np.mean(model.fit(X[:400], y[:400]).predict(X[400:]) == "c")
        for model in (make(), make().set_params(class_weight={"a": 1, "b": 1, "c": 10}))
    )
    assert tilted > plain + 0.1


def test_no_class_is_called_impossible_when_labels_are_noisy(make):
    X, y = positive_classes(2000, flip_y=0.1, class_sep=2)
    probabilities = make().fit(X[:500], y[:500]).predict_proba(X[500:])
    assert probabilities.min() > 0
    assert probabilities[np.arange(1500), y[500:]].min() > 1e-5
    assert log_loss(y[500:], probabilities) < 0.65 * np.log(3)


def assert_as_good(model, reference, X, y):
    assert model.score(X, y) >= reference.score(X, y) - 0.02
    assert log_loss(y, model.predict_proba(X)) <= 1.1 * log_loss(y, reference.predict_proba(X))


REPEATS = {
    "doubled": np.tile(np.arange(500), 2),
    "bootstrap": np.random.default_rng(0).integers(500, size=500),
    "uneven": np.repeat(np.arange(500), np.random.default_rng(0).integers(1, 5, size=500)),
}


@pytest.mark.parametrize("kind", REPEATS)
def test_copies_of_rows_do_no_harm(make, kind):
    X, y = positive_classes(2000, flip_y=0.1, class_sep=0.7)
    rows, distinct = REPEATS[kind], np.unique(REPEATS[kind])
    reference = make().fit(X[distinct], y[distinct])
    assert_as_good(make().fit(X[rows], y[rows]), reference, X[500:], y[500:])


def test_an_oversampled_class_is_not_taken_for_many_witnesses(make):
    X, y = positive_classes(2000, flip_y=0.1, class_sep=0.7)
    common, rare = np.flatnonzero(y[:500] > 0), np.flatnonzero(y[:500] == 0)[:10]
    losses = []
    for rows in (np.r_[common, rare], np.r_[common, np.repeat(rare, 15)]):
        unseen = make().fit(X[rows], y[rows]).predict_proba(X[500:]).clip(1e-3)
        losses.append(log_loss(y[500:], unseen / unseen.sum(axis=1, keepdims=True)))
    assert losses[1] < 1.15 * losses[0]


@pytest.mark.parametrize("columns", [slice(None), 2], ids=["row", "cell"])
@pytest.mark.parametrize("value", [9999, 1e12])
def test_one_outlying_row_does_no_harm(make, columns, value):
    X, y = positive_classes(2000, flip_y=0.1, class_sep=1.5)
    spoiled = X[:500].copy()
    spoiled[7, columns] = value
    assert_as_good(make().fit(spoiled, y[:500]), make().fit(X[:500], y[:500]), X[500:], y[500:])


def test_one_outlying_row_does_no_harm_to_a_small_table(make):
    X, y = (part.to_numpy() for part in load("iris"))
    spoiled = X[::2].copy()
    spoiled[7] = 9999
    clean, outlying = (
        make().fit(rows, y[::2]).score(X[1::2], y[1::2]) for rows in (X[::2], spoiled)
    )
    assert outlying >= clean - 0.02


def answers(model, X):
    return model.predict_proba(X) if hasattr(model, "predict_proba") else model.transform(X)


@with_the_aggregator
def test_a_failed_refit_changes_nothing(make, blobs):
    X, y = pd.DataFrame(blobs[0], columns=list("abcdef")), blobs[1]
    model = make().fit(X, y)
    before = answers(model, X)
    with pytest.raises(ValueError, match="missing label"):
        model.fit(X.iloc[:, :0:-1], np.r_[np.nan, y[1:]])
    assert_array_equal(answers(model, X), before)


@with_the_aggregator
def test_a_pickle_from_another_version_is_refused(make, blobs, monkeypatch):
    stored = pickle.dumps(make().fit(*blobs[:2]))
    monkeypatch.setattr("mdmissing.foundations.fitting.this_version", lambda: "99.0")
    with pytest.raises(ValueError, match="pickled by mdmissing.*this is 99.0"):
        pickle.loads(stored)


def fit_until(model, X, y, last_call):
    """Fit, with Ctrl-C at that call of a function of the package; return the number of calls."""
    calls = 0

    def count(frame, event, _):
        nonlocal calls
        is_ours = frame.f_globals.get("__name__", "").startswith("mdmissing.")
        if event == "call" and is_ours and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            calls += 1
            if calls == last_call:
                raise KeyboardInterrupt

    sys.setprofile(count)
    try:
        model.fit(X, y)
    finally:
        sys.setprofile(None)
    return calls


@with_the_aggregator
@pytest.mark.parametrize("progress", [0.1, 0.5, 0.9])
def test_an_interrupted_refit_changes_nothing(make, blobs, progress):
    X, y, queries = blobs
    model, other = make(n_jobs=1).fit(X, y), (X[:, :0:-1], y % 3)
    before = answers(model, queries)
    calls = fit_until(make(n_jobs=1), *other, last_call=None)
    with pytest.raises(KeyboardInterrupt):
        fit_until(model, *other, last_call=int(progress * calls))
    assert_array_equal(answers(model, queries), before)


@with_the_aggregator
def test_a_lazy_frame_is_refused_by_name(make, blobs):
    X, y = pl.DataFrame(dict(zip("abcdef", blobs[0].T, strict=True))), blobs[1]
    with pytest.raises(TypeError, match="LazyFrame.*collect"):
        make().fit(X.lazy(), y)
    with pytest.raises(TypeError, match="LazyFrame.*collect"):
        answers(make().fit(X, y), X.lazy())


@pytest.mark.parametrize("n_levels", [6, 20])
def test_a_few_values_that_always_recur_are_not_taken_for_copies(make, n_levels):
    level = np.random.default_rng(0).integers(n_levels, size=600)
    X, y = np.eye(n_levels)[level], level % 2
    assert log_loss(y, make().fit(X, y).predict_proba(X)) < 0.2


def test_an_outlying_row_has_no_vote_in_the_hierarchy(blobs):
    X, y, _ = blobs
    clean = mdmissing.HierarchyClassifier().fit(X, y)
    outlying = mdmissing.HierarchyClassifier().fit(np.r_[X, np.full((1, 6), 9999)], np.r_[y, 0])
    assert_allclose(outlying.predict_proba(X), clean.predict_proba(X))


def test_an_outlying_row_leaves_the_other_rows_weights_and_groups_alone(blobs):
    X, y, _ = blobs
    spoiled, labels = np.r_[X, np.full((1, 6), 9999)], np.r_[y, 0]
    clean = mdmissing.MetaFeatureAggregator().fit(X, y)
    outlying = mdmissing.MetaFeatureAggregator().fit(spoiled, labels)
    assert outlying.groups_ == clean.groups_
    assert_allclose(outlying.transform(X), clean.transform(X))
    assert outlying.transform(spoiled).max() < 1.5 * clean.transform(X).max()
