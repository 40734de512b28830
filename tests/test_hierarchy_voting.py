"""The proximity vote against the paper's double loop, and the classifier, scorer and picture."""

import math
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.metrics import log_loss
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.pipeline import make_pipeline

from experiments.dermatology import paper_groups
from mdmissing import HierarchyClassifier, MetaFeatureAggregator, ProximityVoteClassifier
from mdmissing.datasets import load
from mdmissing.hierarchy import rho_score, rho_scorer
from mdmissing.hierarchy.core import count_by_double_loop
from mdmissing.hierarchy.voting import count_in_windows, sort_columns
from mdmissing.plot.classifiers import label_weights

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
each_vote = pytest.mark.parametrize("vote", ["likelihood", "published"])
each_criterion = pytest.mark.parametrize("criterion", ["accuracy", "rho"])


def oracle(W, y, query, ranges, h, vote, criterion):
    """Score the classes with Python loops and nothing from the library."""
    sizes = [list(y).count(label) for label in range(max(y) + 1)]
    scores = [0.0] * len(sizes)
    for j, z in enumerate(query):
        near = [c for row, c in zip(W, y, strict=True) if abs(row[j] - z) <= ranges[j] / h]
        for label, size in enumerate(sizes):
            count = near.count(label)
            if vote == "likelihood" and near:
                scores[label] += math.log((count + 0.1) / (size + 0.1 * h))
            elif vote == "published" and count and z != 0:
                g = count / (len(near) * size)
                scores[label] -= g * math.log2(g)
    if vote == "published":
        return np.array(scores if any(scores) else sizes, dtype=float)
    return np.array(scores) + (np.log(sizes) if criterion == "accuracy" else 0)


def draw(seed, n_rows=45):
    """Unequal classes, with graded and continuous columns, and zeros in each."""
    rng = np.random.default_rng(seed)
    y = np.array([0, 0, 0, 1, 1, 2])[np.arange(n_rows) % 6]
    X = np.maximum(rng.normal(1 + rng.random((3, 4))[y] * 2, 1), 0)
    X[:, :2] = X[:, :2].round()
    return X, y


@each_vote
@each_criterion
@pytest.mark.parametrize("seed", range(5))
def test_probabilities_match_the_double_loop(vote, criterion, seed):
    X, y = draw(seed)
    queries = np.vstack([draw(seed + 100, 20)[0], np.zeros(4), np.full(4, 99), [99, 1, 1, -99]])
    h = [1, 2, 3, 4.5, 12][seed]
    model = ProximityVoteClassifier(h, vote=vote, criterion=criterion).fit(X, y)
    scores = np.array([oracle(X, y, z, np.ptp(X, axis=0), h, vote, criterion) for z in queries])
    if vote == "likelihood":
        scores = np.exp(scores / model.temperature_)
    assert_allclose(model.predict_proba(queries), scores / scores.sum(axis=1, keepdims=True))


@each_vote
@each_criterion
def test_h_is_chosen_by_really_leaving_each_row_out(vote, criterion):
    X, y = draw(7)
    ranges, expected = np.ptp(X, axis=0), {}
    for h in (2, 5, 11):
        scores = [
            oracle(np.delete(X, i, 0), np.delete(y, i), X[i], ranges, h, vote, criterion)
            for i in range(len(X))
        ]
        right = np.argmax(scores, axis=1) == y
        recalls = [right[y == label].mean() for label in range(3)]
        expected[h] = right.mean() if criterion == "accuracy" else sum(recalls)
    model = ProximityVoteClassifier([2, 5, 11], vote=vote, criterion=criterion).fit(X, y)
    assert model.h_scores_ == pytest.approx(expected)
    assert expected[model.h_] == pytest.approx(max(expected.values()))


@pytest.mark.parametrize("seed", range(40))
def test_sorted_counts_equal_pairwise_counts(seed):
    rng = np.random.default_rng(seed)
    n_rows, n_classes = rng.integers(1, 70), rng.integers(1, 12)
    W, queries = rng.integers(10, size=(n_rows, 4)) / 10, rng.integers(-4, 14, size=(30, 4)) / 10
    codes, radii = rng.integers(n_classes, size=n_rows), rng.integers(1, 12, size=4) / 10
    inside = np.abs(W - queries[:, None]) <= radii
    expected = np.stack([inside[:, codes == k].sum(axis=1) for k in range(codes.max() + 1)], axis=1)
    assert_array_equal(count_in_windows(sort_columns(W, codes), queries, radii), expected)
    assert_array_equal(count_by_double_loop(W, codes, queries, radii), expected)


def test_the_search_goes_finer_only_while_that_helps():
    x = np.random.default_rng(0).random((3000, 1))
    stripes = (x[:, 0] * 30).astype(int) % 2
    model = ProximityVoteClassifier().fit(x, stripes)
    assert 48 < model.h_ == max(model.h_scores_) / 2
    assert list(ProximityVoteClassifier([3, 48]).fit(x, stripes).h_scores_) == [3, 48]


@each_vote
def test_units_and_constant_columns_change_nothing(vote):
    X, y = draw(0)
    X[:, :2] = np.minimum(X[:, :2], 3)  # With h = 3, whole grades lie on the windows' edges.
    expected = ProximityVoteClassifier(3, vote=vote).fit(X, y).predict_proba(X)
    other = np.column_stack([X * [0.1, 1.1, 1e8, 1e-8], np.full(len(X), 5)])
    assert_allclose(
        ProximityVoteClassifier(3, vote=vote).fit(other, y).predict_proba(other), expected
    )


def test_blocks_and_threads_change_nothing():
    rng = np.random.default_rng(0)
    y = np.arange(900) % 30
    X = rng.normal(size=(30, 20))[y] + rng.normal(size=(900, 20))
    one, two = (ProximityVoteClassifier([4, 8], n_jobs=n).fit(X, y) for n in (1, 2))
    assert one.h_scores_ == two.h_scores_
    assert_array_equal(one.predict_proba(X), two.predict_proba(X))
    assert_allclose(one.predict_proba(X[-1:]), one.predict_proba(X)[-1:])


def test_the_model_does_not_grow_with_the_number_of_classes():
    X = np.random.default_rng(0).random((1500, 3))
    few, many = (ProximityVoteClassifier(8).fit(X, np.arange(1500) % k) for k in (2, 500))
    assert len(pickle.dumps(many)) < 1.5 * len(pickle.dumps(few))


@each_vote
def test_every_class_may_have_one_row(vote):
    probabilities = ProximityVoteClassifier(vote=vote).fit([[1], [9]], [0, 1]).predict_proba([[1]])
    assert probabilities.sum() == pytest.approx(1)


def test_temperature_undoes_repeated_columns():
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 2
    X = np.tile(rng.normal(y, 1)[:, None], 10)
    once, tenfold = (ProximityVoteClassifier(12).fit(X[:1000, :k], y[:1000]) for k in (1, 10))
    assert 8 < tenfold.temperature_ < 13
    loss = log_loss(y[1000:], once.predict_proba(X[1000:, :1]))
    assert log_loss(y[1000:], tenfold.predict_proba(X[1000:])) == pytest.approx(loss, abs=0.02)


def test_criterion_rho_favours_the_small_class():
    y = np.arange(4000) % 20 == 0
    X = np.random.default_rng(0).normal(y, 1)[:, None]
    plain, fair = (
        ProximityVoteClassifier(criterion=name).fit(X[:2000], y[:2000])
        for name in ("accuracy", "rho")
    )
    assert rho_scorer(fair, X[2000:], y[2000:]) > rho_scorer(plain, X[2000:], y[2000:]) + 0.2
    assert plain.score(X[2000:], y[2000:]) > fair.score(X[2000:], y[2000:])


@pytest.mark.parametrize("h", [0, 0.5, np.inf, np.nan, True, None, [], [4, "8"], [[4]]])
def test_bad_h_is_named(h):
    with pytest.raises((TypeError, ValueError), match="h must be"):
        ProximityVoteClassifier(h).fit(*draw(0))


def test_an_overflowing_range_is_named():
    with pytest.raises(ValueError, match="Column 1 has a range too wide"):
        ProximityVoteClassifier().fit([[0, -1e308], [1, 1e308]], [0, 1])


def test_verbose_shows_both_stages(capsys):
    HierarchyClassifier(verbose=True).fit(*draw(0))
    printed = capsys.readouterr().err
    assert "groups: " in printed and "h: " in printed


def test_the_classifier_is_the_pipeline():
    X, y = load("wine")
    first = {"max_group_size": 2, "monotone": False}
    second = {"h": [5, 9], "criterion": "rho", "smoothing": 0.5}
    pipeline = make_pipeline(MetaFeatureAggregator(**first), ProximityVoteClassifier(**second))
    expected = pipeline.fit(X, y).predict_proba(X * 30)
    with config_context(transform_output="pandas"):
        assert_array_equal(
            HierarchyClassifier(**first, **second).fit(X, y).predict_proba(X * 30), expected
        )
    with pytest.raises(ValueError, match="Negative.*'ash'"):
        HierarchyClassifier().fit(X, y).predict(X.assign(ash=-1))


@each_vote
def test_label_weights_account_for_the_prediction(vote):
    X, y = load("dermatology")
    model = HierarchyClassifier(paper_groups(), vote=vote).fit(X[::2], y[::2])
    for i in range(1, 60, 2):
        frame = model.label_weights(X.iloc[i])
        assert list(frame.columns) == list(paper_groups()) and list(frame.index) == [*range(1, 7)]
        if vote == "published":
            scores = -(frame * np.log2(frame.where(frame > 0))).sum(axis=1)
        else:
            scores = frame.prod(axis=1) * y[::2].value_counts().sort_index()
            scores **= 1 / model.voter_.temperature_
        assert_allclose(scores / scores.sum(), model.predict_proba(X.iloc[[i]])[0])
        assert frame.attrs["prediction"] == scores.idxmax()


def test_label_weights_take_one_row_in_any_form():
    X, y = draw(0)
    model = ProximityVoteClassifier().fit(X, y)
    expected = model.label_weights([1, 99, 2, 2])
    assert list(expected.isna().all()) == [False, True, False, False]
    assert_array_equal(model.label_weights(np.array([[1, 99, 2, 2]])), expected)
    named = ProximityVoteClassifier().fit(pd.DataFrame(X, columns=list("abcd")), y)
    row = {"a": 1, "b": 99, "c": 2, "d": 2}
    for x in (pd.Series(row), pd.DataFrame([row]), pl.DataFrame([row])):
        assert_array_equal(named.label_weights(x), expected)
    with pytest.raises(ValueError, match="one row, got 45"):
        model.label_weights(X)


def test_rho_sums_the_recalls_of_the_classes_present():
    assert rho_score(list("aaaabb"), list("aaacba")) == 3 / 4 + 1 / 2
    assert rho_score([0, 0, 1], [0, 1, 1], sample_weight=[3, 1, 5]) == 3 / 4 + 1
    assert rho_score([True, False], [False, True]) == 0


@pytest.mark.parametrize(
    "model, accuracy",
    [
        (HierarchyClassifier(paper_groups()), 0.925),
        (HierarchyClassifier(), 0.947),
        (ProximityVoteClassifier(), 0.97),
    ],
)
def test_quality_on_dermatology(model, accuracy):
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=5, random_state=0)
    scoring = {"accuracy": "accuracy", "rho": rho_scorer}
    result = cross_validate(model, *load("dermatology"), cv=folds, scoring=scoring)
    assert result["test_accuracy"].mean() >= accuracy
    assert result["test_rho"].mean() >= 5.47


class TestPicture:
    def test_draws_the_weights_on_the_given_axes_with_names_as_text(self):
        frame = pd.DataFrame({r"$\oops$": [0.5, 0.0], "<b>": np.nan}, index=["$_$", "b"])
        frame.attrs["prediction"] = "$_$"
        _, ax = plt.subplots()
        before = dict(plt.rcParams)
        assert label_weights(frame, ax=ax) is ax
        ax.figure.canvas.draw()
        assert dict(plt.rcParams) == before
        assert [text.get_text() for text in ax.get_yticklabels()] == [r"\$\oops\$", "<b>"]
        assert_array_equal(ax.images[0].get_array().filled(np.nan), frame.T)

    @pytest.mark.parametrize("own_figure, n_classes", [(True, 6), (False, 6), (True, 100)])
    def test_labels_do_not_overlap_with_80_features(self, own_figure, n_classes):
        frame = pd.DataFrame(np.random.default_rng(0).uniform(0.4, 0.5, (n_classes, 80)))
        frame.iloc[1:, 77] = 0
        frame = frame.add_prefix("a rather long feature name ").add_prefix("the class ", axis=0)
        ax = label_weights(frame, ax=None if own_figure else plt.subplots()[1])
        ax.figure.canvas.draw()
        names = [text.get_text() for text in ax.get_yticklabels()]
        assert frame.columns[77] in names
        assert len(names) == 80 if own_figure else "of 80 features" in ax.get_ylabel()
        for labels in (ax.get_yticklabels(), ax.get_xticklabels()):
            boxes = [text.get_window_extent() for text in labels]
            assert not any(a.overlaps(b) for a, b in zip(boxes, boxes[1:], strict=False))

    def test_an_object_without_votes_is_drawn(self):
        model = ProximityVoteClassifier().fit(*draw(0))
        ax = label_weights(model.label_weights([99] * 4))
        ax.figure.canvas.draw()
        assert [text.get_text() for text in ax.texts] == ["no vote"] * 4

    @pytest.mark.parametrize(
        "weights", [np.ones((2, 2)), pd.DataFrame(), pd.DataFrame([["a"]]), pd.DataFrame([[-1]])]
    )
    def test_other_input_is_refused(self, weights):
        with pytest.raises((TypeError, ValueError), match="weights must"):
            label_weights(weights)
