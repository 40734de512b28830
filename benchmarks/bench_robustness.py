"""What doubled rows, and one outlying row, do to each classifier."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

import mdmissing
from mdmissing.datasets import load

CLASSIFIERS = (
    "ECOCClassifier",
    "DelaunayClassifier",
    "ProximityVoteClassifier",
    "HierarchyClassifier",
)
TABLES = ("noisy", "iris", "wine", "breast_cancer", "vehicle")
N_SPLITS = 10


def table(name: str) -> tuple[np.ndarray, np.ndarray]:
    """Return a table with each column scaled to run from 0 to 10, and its labels."""
    if name == "noisy":
        X, y = make_classification(
            1000, 8, n_informative=5, n_classes=3, flip_y=0.1, class_sep=0.7, random_state=0
        )
    else:
        X, y = map(np.asarray, load(name))
    return 10 * (X - X.min(axis=0)) / np.ptp(X, axis=0), y


CHANGES: dict[str, Callable] = {
    "clean": lambda X, y: (X, y),
    "doubled": lambda X, y: (np.r_[X, X], np.r_[y, y]),
    "outlier": lambda X, y: (np.r_[np.full((1, X.shape[1]), 9999), X[1:]], y),
}


def scores(classifier: str, name: str) -> np.ndarray:
    """Return the mean accuracy and log loss under each change to the training half."""
    X, y = table(name)
    model, results = getattr(mdmissing, classifier)(n_jobs=1), []
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    for seed in range(N_SPLITS):
        train, test, y_train, y_test = train_test_split(
            X, y, test_size=0.5, stratify=y, random_state=seed
        )
        for change in CHANGES.values():
            probabilities = model.fit(*change(train, y_train)).predict_proba(test)
            right = model.classes_[probabilities.argmax(axis=1)] == y_test
            results.append([100 * right.mean(), log_loss(y_test, probabilities)])
    return np.reshape(results, (N_SPLITS, len(CHANGES), 2)).mean(axis=0)


def robustness(classifiers: tuple[str, ...] = CLASSIFIERS) -> pd.DataFrame:
    rows = {}
    for classifier in classifiers:
        for name in TABLES:
            accuracy, loss = scores(classifier, name).T
            rows[classifier.removesuffix("Classifier"), name] = {
                "Accuracy, %": f"{accuracy[0]:.1f}",
                "Doubled, points": f"{accuracy[1] - accuracy[0]:+z.1f}",
                "Outlier, points": f"{accuracy[2] - accuracy[0]:+z.1f}",
                "Log loss": f"{loss[0]:.3f}",
                "Doubled, %": f"{100 * (loss[1] / loss[0] - 1):+z.1f}",
                "Outlier, %": f"{100 * (loss[2] / loss[0] - 1):+z.1f}",
            }
    return pd.DataFrame(rows).T.rename_axis(["Classifier", "Table"])


BENCHMARKS = {"robustness": robustness}
