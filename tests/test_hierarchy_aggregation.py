"""MetaFeatureAggregator: the formula, the groups, and what every estimator promises."""

import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from mdmissing import MetaFeatureAggregator
from mdmissing.datasets import load

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")

GROUPS = {"left": ["a", "b", "c"], "right": ["c", "d"], "single": ["f"]}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    y = np.arange(90) % 3
    X = rng.poisson(rng.uniform(0.3, 5, size=(3, 6))[y]).astype(float)
    return pd.DataFrame(X, columns=list("abcdef")), y


def by_formula(train, row, group):
    shares = [row[k] / sum(train[:, k]) for k in group if sum(train[:, k]) > 0]
    return -sum(y * math.log2(y) for y in shares if y > 0)


@pytest.mark.parametrize("seed", range(10))
def test_published_weights_follow_the_formula(seed):
    rng = np.random.default_rng(seed)
    train = rng.exponential(size=(6, 7)) * (rng.random((6, 7)) < 0.5)
    rows = np.vstack([train, train.sum(axis=0) * rng.random((4, 7))])
    groups = [rng.choice(7, size, replace=False) for size in (1, 3, 7)]
    weights = MetaFeatureAggregator(groups, monotone=False).fit(train).transform(rows)
    expected = [[by_formula(train, row, group) for group in groups] for row in rows]
    assert_allclose(weights, expected, atol=1e-12)


def test_names_and_positions_agree(table):
    X, _ = table
    named = MetaFeatureAggregator(GROUPS).set_output(transform="pandas").fit(X)
    placed = MetaFeatureAggregator([(2, 0, 1), {2, 3}, range(5, 6)]).fit(X.to_numpy())
    shuffled = X.sample(frac=1, random_state=0)
    result = named.transform(shuffled)
    assert list(result.columns) == list(GROUPS) and result.index.equals(shuffled.index)
    assert_array_equal(result, placed.transform(shuffled.to_numpy()))
    assert named.groups_ == GROUPS
    assert placed.groups_ == {"group_0": [0, 1, 2], "group_1": [2, 3], "group_2": [5]}
    polars = pl.DataFrame({name: X[name].to_numpy() for name in X})
    assert_array_equal(MetaFeatureAggregator(GROUPS).fit_transform(polars), named.transform(X))


@pytest.mark.parametrize(
    "groups, message",
    [
        ({"g": ["a", "zeta"]}, "'g'.*unknown column 'zeta'"),
        ({"g": [6]}, "'g'.*unknown column 6"),
        ({"g": [-1]}, "'g'.*unknown column -1"),
        ({"g": ["a"], "void": []}, "'void' is empty"),
        ([[0], []], "'group_1' is empty"),
        ({"g": ["a", 0]}, "'g' repeats the column 'a'"),
        ({"g": "ab"}, "'g' must be a list"),
        (["a", "b"], "'group_0' must be a list"),
        ({"g": [True, False]}, "'g' holds True"),
        ({"g": [1.5]}, "'g' holds 1.5"),
        ({1: [0], "1": [1]}, "'1' twice"),
        ({}, "groups is empty"),
    ],
)
def test_bad_groups_are_named(table, groups, message):
    with pytest.raises((TypeError, ValueError), match=message):
        MetaFeatureAggregator(groups).fit(*table)


def test_names_need_a_frame_and_learning_needs_labels(table):
    X, _ = table
    with pytest.raises(ValueError, match="'a'.*no column names"):
        MetaFeatureAggregator(GROUPS).fit(X.to_numpy())
    with pytest.raises(ValueError, match="labels, or set groups"):
        MetaFeatureAggregator().fit(X)
    with pytest.raises(ValueError, match="at most 500. Set groups"):
        MetaFeatureAggregator().fit(np.ones((1503, 2)), np.arange(1503) // 3)


@pytest.mark.parametrize(
    "value, message",
    [(-2, "Negative.*'c' holds -2"), (np.nan, "'c'.*AutoImputer"), (np.inf, "'c'.*infinite")],
)
def test_a_bad_cell_is_named(table, value, message):
    X, y = table
    bad = X.copy()
    bad.loc[7, "c"] = value
    with pytest.raises(ValueError, match=message):
        MetaFeatureAggregator().fit(bad, y)
    with pytest.raises(ValueError, match=message):
        MetaFeatureAggregator().fit(X, y).transform(bad)


def test_bad_tables_and_parameters_are_refused(table):
    X, y = table
    with pytest.raises(ValueError, match="zeta"):
        MetaFeatureAggregator().fit(X, y).transform(X.rename(columns={"f": "zeta"}))
    with pytest.raises(ValueError, match="0 sample"):
        MetaFeatureAggregator().fit(X[:0], y[:0])
    with pytest.raises(ValueError, match="'b' is too large"):
        MetaFeatureAggregator().fit(X.assign(b=1e308), y)
    for name in ("groups", "max_group_size", "monotone"):
        with pytest.raises(TypeError, match=name):
            MetaFeatureAggregator(**{name: "nonsense"}).fit(X, y)


def test_an_all_zero_column_is_as_if_absent(table):
    X, _ = table
    with_it = MetaFeatureAggregator([["a", "b"], ["b"]]).fit(X.assign(b=0.0)).transform(X)
    assert_array_equal(with_it[:, :1], MetaFeatureAggregator([["a"]]).fit_transform(X))
    assert not with_it[:, 1].any()


def test_weights_never_fall_beyond_the_training_sums():
    values = np.r_[0, np.geomspace(1e-3, 1e3, 200), 1e308][:, None]
    weights = MetaFeatureAggregator([[0]]).fit([[0.1], [0.2]]).transform(values).ravel()
    assert weights[0] == 0 and (np.diff(weights) >= 0).all()
    assert weights[-1] == pytest.approx(math.log2(math.e) / math.e)
    published = MetaFeatureAggregator([[0]], monotone=False).fit([[0.1], [0.2]])
    assert published.transform(values).min() == 0


def test_units_and_class_names_change_nothing(table):
    X, y = table
    model = MetaFeatureAggregator().fit(X, y)
    rescaled = X * [1e-6, 1, 7, 1e9, 0.3, 2]
    assert_allclose(MetaFeatureAggregator().fit_transform(rescaled, y), model.transform(X))
    renamed = MetaFeatureAggregator().fit(X, np.array(["z", "x", "y"])[y])
    assert sorted(renamed.groups_.values()) == sorted(model.groups_.values())


def test_learning_finds_planted_markers():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 3
    X = rng.uniform(1, 2, size=(600, 20))
    for label in range(3):
        X[y == label, 3 * label : 3 * label + 3] += 1
    groups = MetaFeatureAggregator(max_group_size=3).fit(X, y).groups_
    assert [groups[f"high_in_{k}"] for k in range(3)] == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def test_learning_matches_a_plain_greedy_search():
    X, y = load("wine")
    shares = X / X.sum()
    terms = -shares * np.log2(shares)

    def separation(group):
        weight = terms[group].sum(axis=1)
        ours, rest = weight[y == 1], weight[y != 1]
        return (rest.mean() - ours.mean()) / np.sqrt(ours.var(ddof=0) + rest.var(ddof=0))

    group, best = [], 0
    while True:
        score, column = max((separation([*group, c]), c) for c in X if c not in group)
        if score <= best:
            break
        group, best = [*group, column], score
    assert set(MetaFeatureAggregator().fit(X, y).groups_["low_in_1"]) == set(group)


@pytest.mark.parametrize("n_columns", [1, 2, 4, 300])
def test_learned_groups_are_distinct_and_skip_constants(n_columns):
    X = np.random.default_rng(0).random((40, n_columns))
    X = np.column_stack([X, np.zeros(40), np.full(40, 0.7)])
    groups = list(MetaFeatureAggregator().fit(X, np.arange(40) % 5).groups_.values())
    assert len(set(map(tuple, groups))) == len(groups) > 0
    assert all(0 < len(group) <= 32 and max(group) < n_columns for group in groups)


def test_a_table_without_information_gets_one_group():
    assert MetaFeatureAggregator().fit(np.ones((6, 2)), [0, 1] * 3).groups_ == {"all": [0, 1]}


@pytest.mark.parametrize("groups", [None, [[0, 1, 2], [2, 5]]])
def test_is_quiet_stateless_and_leaves_the_input_alone(table, groups, capsys):
    X, y = np.array(table[0], order="C"), table[1]
    X.flags.writeable = False
    model = clone(MetaFeatureAggregator(groups)).fit(X, y)
    stored, weights = pickle.dumps(model), model.transform(X)
    assert_array_equal(np.vstack([model.transform(row[None]) for row in X]), weights)
    assert pickle.dumps(model) == stored
    assert_array_equal(pickle.loads(stored).transform(X), weights)
    assert_array_equal(clone(model).fit_transform(X, y), weights)
    assert capsys.readouterr() == ("", "")


def test_verbose_shows_progress(table, capsys):
    MetaFeatureAggregator(verbose=True).fit(*table)
    assert "groups" in capsys.readouterr().err


def test_works_in_a_searched_column_transformer(table):
    columns = ColumnTransformer([("meta", MetaFeatureAggregator(), list("abcdef"))])
    grid = {"columntransformer__meta__groups": [None, GROUPS]}
    search = GridSearchCV(make_pipeline(columns, GaussianNB()), grid, cv=2).fit(*table)
    assert search.best_score_ > 0.7
    columns.set_params(meta__groups=GROUPS).fit(*table)
    assert list(columns.get_feature_names_out()) == ["meta__left", "meta__right", "meta__single"]


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
    ],
)
def test_output_names_follow_scikit_learn(check):
    check("MetaFeatureAggregator", MetaFeatureAggregator())
