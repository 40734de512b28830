"""The feature hierarchy: accuracy against the paper's peers, and speed against its double loop."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from experiments.dermatology import paper_groups
from mdmissing import HierarchyClassifier, MetaFeatureAggregator, ProximityVoteClassifier
from mdmissing.datasets import load, make_clusters
from mdmissing.hierarchy import rho_scorer
from mdmissing.hierarchy.core import (
    count_by_double_loop,
    likelihood_scores,
    likelihoods,
    published_scores,
    published_weights,
)

from .measure import timed

# The defaults were chosen on the first list, on other splits, and never on the second.
DEVELOPMENT = (
    "wine",
    "breast_cancer",
    "iris",
    "vehicle",
    "cleveland",
    "movement_libras",
    "satimage",
)
FRESH = ("digits", "balance")


def five_by_two(model, X, y, seed=0) -> dict[str, np.ndarray]:
    folds = RepeatedStratifiedKFold(n_splits=2, n_repeats=5, random_state=seed)
    scoring = {"accuracy": "accuracy", "rho": rho_scorer}
    return cross_validate(model, X, y, cv=folds, scoring=scoring, error_score="raise")


def likelihood_votes() -> dict[str, object]:
    return {
        "Likelihood vote, the paper's groups": HierarchyClassifier(paper_groups()),
        "Likelihood vote, learned groups": HierarchyClassifier(),
        "Likelihood vote, 34 plain features": ProximityVoteClassifier(),
    }


def dermatology() -> pd.DataFrame:
    X, y = load("dermatology")
    groups = paper_groups()
    grouped = sorted(set().union(*groups.values()))
    select = FunctionTransformer(lambda table: table.iloc[:, grouped])
    others = {
        "Likelihood vote, the paper's groups, criterion ρ": HierarchyClassifier(
            groups, criterion="rho"
        ),
        "Published vote, the paper's groups": HierarchyClassifier(
            groups, vote="published", monotone=False
        ),
        "Published vote, 34 plain features": ProximityVoteClassifier(vote="published"),
        "LDA on learned groups": make_pipeline(
            MetaFeatureAggregator(), LinearDiscriminantAnalysis()
        ),
        "Multinomial naive Bayes, 26 attributes": make_pipeline(select, MultinomialNB()),
        "Tree, 26 attributes": make_pipeline(select, DecisionTreeClassifier(random_state=0)),
        "kNN, 26 attributes": make_pipeline(select, KNeighborsClassifier()),
        "LDA, 26 attributes": make_pipeline(select, LinearDiscriminantAnalysis()),
    }
    rows = {}
    for name, model in (likelihood_votes() | others).items():
        result = five_by_two(model, X, y)
        rows[name] = {
            "Accuracy, %": 100 * result["test_accuracy"].mean(),
            "S.d. over folds": f"{100 * result['test_accuracy'].std(ddof=1):.1f}",
            "ρ": result["test_rho"].mean(),
        }
    return pd.DataFrame(rows).T.rename_axis("Model")


def seeds() -> pd.DataFrame:
    X, y = load("dermatology")
    rows = {}
    for name, model in likelihood_votes().items():
        results = [five_by_two(model, X, y, seed) for seed in range(1, 11)]
        accuracy = np.array([100 * result["test_accuracy"].mean() for result in results])
        rho = np.array([result["test_rho"].mean() for result in results])
        rows[name] = {
            "Mean accuracy, %": accuracy.mean(),
            "Range": f"{accuracy.min():.1f} to {accuracy.max():.1f}",
            "Mean ρ": rho.mean(),
            "Range of ρ": f"{rho.min():.2f} to {rho.max():.2f}",
        }
    return pd.DataFrame(rows).T.rename_axis("Model")


def tables() -> pd.DataFrame:
    models = {
        "Hierarchy": HierarchyClassifier(),
        "Plain vote": ProximityVoteClassifier(),
        "Groups + LDA": make_pipeline(MetaFeatureAggregator(), LinearDiscriminantAnalysis()),
        "LDA": LinearDiscriminantAnalysis(),
        "Tree": DecisionTreeClassifier(random_state=0),
        "kNN": make_pipeline(StandardScaler(), KNeighborsClassifier()),
    }
    rows = {}
    for name in DEVELOPMENT + FRESH:
        X, y = load(name)
        rows[name] = {"Groups": f"{X.shape[1]} → {len(MetaFeatureAggregator().fit(X, y).groups_)}"}
        for label, model in models.items():
            rows[name][label] = 100 * five_by_two(model, X, y)["test_accuracy"].mean()
    return pd.DataFrame(rows).T.rename_axis("Table")


def predict_by_double_loop(model, W, codes, queries) -> np.ndarray:
    counts, sizes = count_by_double_loop(W, codes, queries, model.radii_), model.class_sizes_
    if model.vote == "published":
        scores = published_scores(published_weights(counts, sizes, queries), sizes)
    else:
        scores = likelihood_scores(likelihoods(counts, sizes, model.h_, model.smoothing), sizes)
    return scores.argmax(axis=1)


def speed(n_rows: int = 20_000) -> pd.DataFrame:
    rows = {}
    for vote, n_columns in [("likelihood", 6), ("published", 6), ("likelihood", 12)]:
        X, y = make_clusters(2 * n_rows, n_columns, n_clusters=6)
        W, codes, queries = X[:n_rows], y[:n_rows], X[n_rows:]
        model = ProximityVoteClassifier(vote=vote, n_jobs=1).fit(W[:100], codes[:100])  # Compiles.
        _, fit = timed(partial(model.fit, W, codes))
        expected, slow = timed(partial(predict_by_double_loop, model, W, codes, queries))
        predicted, fast = timed(partial(model.predict, queries), 10)
        rows[vote, n_columns] = {
            "Fit, s": fit,
            "Predict, ms": 1000 * fast,
            "Double loop, s": slow,
            "Speed-up": slow / fast,
            "Answers that differ": str(np.sum(predicted != expected)),
        }
    return pd.DataFrame(rows).T.rename_axis(["Vote", "Columns"])


BENCHMARKS = {
    "hierarchy-dermatology": dermatology,
    "hierarchy-seeds": seeds,
    "hierarchy-tables": tables,
    "hierarchy-speed": speed,
}
