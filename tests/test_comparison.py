"""`compare_imputers` against scores worked out independently."""

from functools import partial

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.dummy import DummyClassifier
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.preprocessing import StandardScaler

from mdmissing import LocalImputer, ampute, compare_imputers
from mdmissing.datasets import load
from mdmissing.evaluation.comparison import energy_distance
from mdmissing.tables.adapter import AdaptedImputer

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def scores(*arguments, **options):
    results = compare_imputers(*arguments, **options)
    return results.drop(columns=["seconds", "seconds_std"], errors="ignore")


@pytest.fixture
def spy():
    """An imputer that fills with the mean, and keeps the tables that it was shown."""
    calls = []

    class Spy(AdaptedImputer):
        def fit(self, X, y=None):
            assert y is None
            calls.append(("fit", X))
            return super().fit(X)

        def transform(self, X):
            calls.append(("transform", X))
            return super().transform(X)

    return Spy(SimpleImputer()), calls


def test_energy_distance_by_hand_and_against_scipy():
    assert energy_distance([[0, 0]], [[3, 4]]) == 10
    assert energy_distance([[0, 0], [3, 4]], [[0, 0]]) == 2 * 2.5 - 2.5
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(1700, 1)), rng.exponential(size=(1500, 1))
    assert energy_distance(a, b) == pytest.approx(stats.energy_distance(a[:, 0], b[:, 0]) ** 2)
    assert energy_distance(a, a[::-1]) == pytest.approx(0, abs=1e-12)
    with pytest.raises(ValueError, match="columns"):
        energy_distance(a, [[1, 2]])


@pytest.mark.parametrize("new_rows", [False, True])
def test_errors_match_a_direct_calculation(spy, new_rows):
    imputer, calls = spy
    X = load("penguins")[0].drop(columns="year")
    result = scores(X, imputer, mechanism="mcar", n_repeats=1, new_rows=new_rows).iloc[0]
    train, test = calls[0][1], calls[-1][1]
    hidden, truth = test.isna() & X.loc[test.index].notna(), X.loc[test.index]
    numbers, labels = X.columns[1:5], ["island", "sex"]
    errors = (truth[numbers] - train[numbers].mean()) / X[numbers].std(ddof=0)
    wrong = truth[labels] != train[labels].mode().iloc[0]
    assert result["numeric_error"] == pytest.approx(np.nanmean(errors[hidden] ** 2) ** 0.5)
    assert result["category_error"] == pytest.approx(wrong.to_numpy()[hidden[labels]].mean())
    assert len(test) == (86 if new_rows else 344)


def test_the_energy_score_is_that_of_the_standardised_tables(spy):
    imputer, calls = spy
    X = load("iris")[0]
    result = scores(X, imputer, n_repeats=1)
    scale, damaged = StandardScaler().fit(X).transform, calls[0][1]
    expected = energy_distance(scale(X), scale(damaged.fillna(damaged.mean())))
    assert result["energy_distance"].item() == pytest.approx(expected)


@pytest.mark.parametrize("new_rows", [False, True])
def test_the_downstream_imputer_never_sees_the_test_rows(spy, new_rows):
    imputer, calls = spy
    X, y = load("iris")
    result = scores(
        X, imputer, y, n_repeats=1, test_size=0.2, new_rows=new_rows, estimator=DummyClassifier()
    )
    train, test = [table for call, table in calls if call == "fit"][-1], calls[-1][1]
    assert sorted([*train.index, *test.index]) == list(range(150))
    assert y[test.index].value_counts().tolist() == [10, 10, 10]
    assert test.isna().any(axis=None)
    assert result["downstream_score"].item() == pytest.approx(1 / 3)


def test_an_unrelated_target_scores_at_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(120, 30)), rng.integers(2, size=120)
    assert scores(X, SimpleImputer(), y, n_repeats=6)["downstream_score"].item() < 0.6


def test_a_numeric_target_with_gaps_gets_a_regression():
    X = load("iris")[0]
    y = X.pop("petal width (cm)").mask(lambda y: y.index % 7 == 0)
    assert 0.7 < scores(X, KNNImputer(), y)["downstream_score"].item() < 1
    assert (
        scores(X, KNNImputer(), y, scoring="neg_mean_absolute_error")["downstream_score"].item() < 0
    )


def test_peers_do_not_suffer_from_units():
    X = load("wine")[0]
    rescaled = X * np.logspace(-3, 3, X.shape[1])
    pd.testing.assert_frame_equal(scores(X, KNNImputer()), scores(rescaled, KNNImputer()))


@pytest.mark.parametrize("new_rows", [False, True])
def test_a_peer_scores_as_its_adapted_form(new_rows):
    imputers = {"bare": KNNImputer(), "adapted": AdaptedImputer(KNNImputer(), add_indicator=True)}
    results = scores(load("penguins")[0], imputers, new_rows=new_rows)
    assert results.loc["bare"].tolist() == pytest.approx(results.loc["adapted"].tolist())


def test_every_kind_of_table_gives_the_same_scores():
    X, y = load("penguins")
    scores_once = partial(scores, n_repeats=1)
    expected = scores_once(X, KNNImputer(), y)
    pd.testing.assert_frame_equal(
        scores_once(pl.from_pandas(X), KNNImputer(), pl.Series(y)), expected
    )
    pd.testing.assert_frame_equal(scores_once(X.to_numpy(), KNNImputer(), list(y)), expected)
    pd.testing.assert_frame_equal(scores_once(X.set_axis([7] * len(X)), KNNImputer(), y), expected)


def test_declared_codes_score_as_the_labels_that_they_stand_for():
    X = load("penguins")[0]
    coded = X.assign(island=pd.factorize(X["island"])[0])
    imputers = [KNNImputer(), LocalImputer()]
    pd.testing.assert_frame_equal(
        scores(coded, imputers, categorical=["island"]), scores(X, imputers)
    )


def test_dates_are_scored_and_names_and_constants_are_not():
    days = pd.to_timedelta(np.arange(100), unit="D")
    X = pd.DataFrame({"day": pd.Timestamp("2020") + days, "x": np.arange(100.0), "one": 1})
    results = scores(X.assign(name=[f"row {i}" for i in range(100)]), SimpleImputer())
    assert "category_error" not in results
    assert results["numeric_error"].item() == pytest.approx(1, abs=0.15)


def test_the_summary_is_the_mean_and_deviation_of_the_repeats():
    X, imputers = load("iris")[0], [SimpleImputer(), KNNImputer(n_neighbors=3)]
    summary, repeats = scores(X, imputers), scores(X, imputers, summary=False)
    assert summary.index.tolist() == ["SimpleImputer", "KNNImputer(n_neighbors=3)"]
    errors = repeats.groupby("imputer", sort=False)["numeric_error"]
    assert summary["numeric_error"].tolist() == pytest.approx(errors.mean().tolist())
    assert summary["numeric_error_std"].tolist() == pytest.approx(errors.std().tolist())
    assert (summary["numeric_error_std"] > 0).all()


def seeded_run(**options):
    X, y = load("iris")
    imputers = [IterativeImputer(sample_posterior=True, max_iter=2), KNNImputer()]
    return scores(X, imputers, y, n_repeats=2, **options)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_scores_do_not_depend_on_the_backend(backend):
    expected = seeded_run()
    with joblib.parallel_config(backend=backend):
        pd.testing.assert_frame_equal(seeded_run(n_jobs=2), expected)


class Idle(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return X


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"imputers": []}, "empty"),
        ({"imputers": [KNNImputer]}, "instances"),
        ({"imputers": ["mean"]}, "instances"),
        ({"imputers": [KNNImputer(), KNNImputer()]}, "same name"),
        ({"imputers": [Idle()]}, "not an imputer"),
        ({"rate": 0}, "rate"),
        ({"rate": 1e-6}, "hides no cell"),
        ({"n_repeats": 0}, "n_repeats"),
        ({"test_size": 30}, "test_size"),
        ({"test_size": 0.001, "new_rows": True}, "test_size"),
        ({"new_rows": 0.3}, "new_rows"),
        ({"categorical": ["colour"]}, "colour"),
        ({"y": [0, 1]}, "one value for each"),
        ({"y": [0] * 150}, "two distinct"),
        ({"scoring": "accuracy"}, "pass y"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"X": np.ones((9, 2))}, "nothing to score"),
    ],
)
def test_invalid_arguments_are_refused_by_name(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare_imputers(**{"X": load("iris")[0], "imputers": SimpleImputer()} | options)


@pytest.mark.parametrize("new_rows", [False, True])
def test_copies_of_noise_do_not_flatter_neighbours(new_rows):
    X = np.tile(np.random.default_rng(0).normal(size=(150, 5)), (3, 1))
    errors = scores(X, [LocalImputer(), SimpleImputer()], new_rows=new_rows)["numeric_error"]
    assert errors["LocalImputer"] >= errors["SimpleImputer"]


def test_the_tables_own_patterns_are_hidden_by_default(spy):
    imputer, calls = spy
    X = ampute(load("iris")[0], 0.2, columns=[0, 1], together=[0, 1])
    scores(X, imputer, n_repeats=1)
    gaps = calls[0][1].isna().to_numpy()
    assert gaps.sum(axis=0).tolist() == [54, 54, 0, 0] and (gaps[:, 0] == gaps[:, 1]).all()


def test_only_the_users_own_table_is_warned_about():
    X = load("iris")[0].iloc[:, :2].assign(name=[f"row {i}" for i in range(150)])
    scores(X, LocalImputer(), together=[0, 1, 2], n_repeats=1)
    X.iloc[:5, 0] = -999
    with pytest.warns(UserWarning, match="-999") as caught:
        scores(X, [LocalImputer(), SimpleImputer()])
    assert len(caught) == 1


@pytest.fixture
def visits():
    """Forty patients on eight days, shuffled, with unrelated measurements that each one keeps."""
    rng = np.random.default_rng(1)
    patient = np.arange(40).repeat(8)
    table = pd.DataFrame(rng.normal(size=(40, 6))[patient] + rng.normal(0, 0.1, (320, 6)))
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.tile(np.arange(8), 40), "D")
    table = table.add_prefix("x").assign(who=[f"P{i}" for i in patient], day=day)
    return table.sample(frac=1, random_state=0)


def test_a_split_by_group_reverses_the_ranking(visits):
    rivals = {"mean": SimpleImputer(), "nearest": KNNImputer(n_neighbors=1)}
    errors = partial(scores, visits.drop(columns="day"), rivals)
    assert errors(new_rows=True)["numeric_error"].idxmin() == "nearest"
    assert errors(new_rows="group")["numeric_error"].idxmin() == "mean"


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("in_index", [False, True])
@pytest.mark.parametrize(("kind", "key"), [("time", "day"), ("group", "who")])
def test_a_key_parts_the_training_rows_from_the_test_rows(spy, visits, kind, key, in_index, named):
    imputer, calls = spy
    X = visits.set_index(["who", "day"]) if in_index else visits
    scores(X, imputer, visits["x0"], new_rows=kind, split_by=key if named else "auto", n_repeats=2)
    train, test, train_again = (calls[i][1].reset_index()[key] for i in (0, 2, 3))
    assert (train.count(), test.count()) == (240, 80)
    assert not set(train) & set(test)
    assert train.max() < test.min() if kind == "time" else set(train) != set(train_again)


def test_rows_without_a_time_are_on_neither_side(spy, visits):
    imputer, calls = spy
    X = pl.from_pandas(visits.assign(day=visits["day"].mask(visits["who"] == "P0")))
    scores(X, imputer, new_rows="time", split_by="day", n_repeats=1)
    assert (len(calls[0][1]), len(calls[-1][1])) == (39 * 6, 39 * 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"new_rows": "time"}, "none was found.*split_by"),
        ({"new_rows": "group"}, "none was found.*split_by"),
        ({"new_rows": "later"}, "new_rows must be"),
        ({"split_by": "a"}, "split_by needs"),
        ({"new_rows": "time", "split_by": "site"}, "'site' must be a column of numbers"),
        ({"new_rows": "group", "split_by": "site"}, "only one value"),
        ({"new_rows": "group", "split_by": "absent"}, "absent"),
    ],
)
def test_a_split_without_a_key_is_refused(options, message):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    with pytest.raises(ValueError, match=message):
        compare_imputers(X.assign(site="north"), SimpleImputer(), **options)
