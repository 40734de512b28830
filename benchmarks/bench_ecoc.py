"""ECOCClassifier beside scikit-learn's multiclass wrappers."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from mdmissing import ECOCClassifier
from mdmissing.datasets import load, make_clusters
from mdmissing.ecoc.decoders import likelihood_distances
from mdmissing.ecoc.learners import centred_outputs

from .measure import timed

TABLES = ["satimage", "segment", "digits", "vowel", "movement_libras", "letter"]
FEW_CLASSES = ["iris", "wine", "balance", "vehicle", "cleveland", "dermatology", "satimage"]
LEARNERS = {
    "logistic": LogisticRegression(max_iter=1000),
    "depth-6 tree": DecisionTreeClassifier(max_depth=6, random_state=0),
}
MEMORISERS = {
    "unpruned tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(20, random_state=0),
}


def splits(name: str) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield five standardised, stratified 70/30 splits of at most 3,000 rows."""
    X, y = (part.to_numpy() for part in load(name))
    if len(y) > 3000:
        X, _, y, _ = train_test_split(X, y, train_size=3000, stratify=y, random_state=0)
    for train, test in StratifiedShuffleSplit(5, test_size=0.3, random_state=0).split(X, y):
        scale = StandardScaler().fit(X[train]).transform
        yield scale(X[train]), y[train], scale(X[test]), y[test]


def output_code(learner, y) -> OutputCodeClassifier:
    """Return scikit-learn's random code with as many columns as our default."""
    K = len(np.unique(y))
    n_columns = min(3 * K, K * (K - 1) // 2)
    return OutputCodeClassifier(learner, code_size=(n_columns + 0.5) / K, random_state=0)


MODELS: dict[str, Callable] = {
    "ECOCClassifier": lambda learner, y: ECOCClassifier(learner, random_state=0),
    "OneVsOneClassifier": lambda learner, y: OneVsOneClassifier(learner),
    "OutputCodeClassifier": output_code,
    # Calibration changes no prediction, so it is left out here.
    "one-vs-one, learned decoder": lambda learner, y: ECOCClassifier(
        learner, code="one_vs_one", cv=None
    ),
    "learner alone": lambda learner, y: clone(learner),
}


def summarise(records: list[dict], digits: dict[str, int] | int) -> pd.DataFrame:
    """Average over the splits, and add each learner's mean over the tables."""
    tables = pd.DataFrame(records).groupby(["learner", "table"], sort=False).mean()
    parts = []
    for learner, part in tables.groupby("learner", sort=False):
        parts += [part, part.mean().to_frame((learner, "**mean**")).T]
    table = pd.concat(parts).rename_axis(["learner", "table"])
    places = digits if isinstance(digits, dict) else dict.fromkeys(table, digits)
    return table.apply(lambda column: column.map(f"{{:.{places.get(column.name, 3)}f}}".format))


def accuracy(tables: list[str], models: list[str]) -> pd.DataFrame:
    records = []
    for label, learner in LEARNERS.items():
        for name in tables:
            for X, y, queries, truth in splits(name):
                fitted = {model: MODELS[model](learner, y).fit(X, y) for model in models}
                scores = {model: 100 * fitted[model].score(queries, truth) for model in models}
                records.append({"learner": label, "table": name, **scores})
    return summarise(records, 1)


def calibration() -> pd.DataFrame:
    records = []
    for label, learner in MEMORISERS.items():
        for name in TABLES:
            for X, y, queries, truth in splits(name):
                model = ECOCClassifier(learner).fit(X, y)
                scores = model.decision_function(queries)
                # The code does not depend on the decoder, so these learners serve both.
                outputs = centred_outputs(model.estimators_, queries)
                dense = ECOCClassifier(
                    learner, code="dense_random", decoder="likelihood", random_state=0
                )
                rivals = {
                    "default": scores,
                    "uncalibrated": scores / model.sharpness_,
                    "likelihood": -likelihood_distances(outputs, model.code_),
                    "likelihood, dense code": dense.fit(X, y).decision_function(queries),
                }
                record = {key: log_loss(truth, softmax(s, axis=1)) for key, s in rivals.items()}
                record["confidence, %"] = 100 * softmax(scores, axis=1).max(axis=1).mean()
                record["accuracy, %"] = 100 * np.mean(model.classes_[scores.argmax(1)] == truth)
                records.append({"learner": label, "table": name, **record})
    return summarise(records, {"confidence, %": 1, "accuracy, %": 1})


def fit_speed() -> pd.DataFrame:
    rows = {}
    for label, learner in {**LEARNERS, "linear SVM": LinearSVC(random_state=0)}.items():
        for name in TABLES:
            X, y, _, _ = next(splits(name))
            _, ours = timed(partial(ECOCClassifier(learner).fit, X, y), repeats=3)
            _, theirs = timed(partial(output_code(learner, y).fit, X, y), repeats=3)
            rows[label, name] = ours, theirs, ours / theirs
    columns = ["ECOCClassifier, s", "OutputCodeClassifier, s", "ratio"]
    return pd.DataFrame(rows, index=columns).T.rename_axis(["learner", "table"])


def predict_speed() -> pd.DataFrame:
    X, y, queries, _ = next(splits("letter"))
    rows = {}
    for label, learner in LEARNERS.items():
        ours, theirs = (
            1000 * timed(partial(wrapper(learner).fit(X, y).predict, queries), repeats=7)[1]
            for wrapper in (ECOCClassifier, OneVsOneClassifier)
        )
        rows[label] = ours, theirs, theirs / ours
    columns = ["ECOCClassifier, ms", "OneVsOneClassifier, ms", "times as fast"]
    return pd.DataFrame(rows, index=columns).T.rename_axis("learner")


def many_classes() -> pd.DataFrame:
    X, y = make_clusters(6000, n_columns=8, n_clusters=200)
    X = StandardScaler().fit_transform(X)
    X, queries, y, truth = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    learner = LEARNERS["logistic"]
    rows = {}
    for model in (ECOCClassifier(learner), output_code(learner, y), OneVsRestClassifier(learner)):
        _, fit = timed(partial(model.fit, X, y))
        score, predict = timed(partial(model.score, queries, truth))
        rows[type(model).__name__] = len(model.estimators_), 100 * score, fit, predict
    columns = ["learners", "accuracy, %", "fit, s", "predict, s"]
    return pd.DataFrame(rows, index=columns).T.astype({"learners": int}).rename_axis("model")


BENCHMARKS = {
    "ecoc-accuracy": partial(accuracy, TABLES, list(MODELS)),
    "ecoc-few-classes": partial(
        accuracy, FEW_CLASSES, ["ECOCClassifier", "OneVsOneClassifier", "learner alone"]
    ),
    "ecoc-calibration": calibration,
    "ecoc-speed-fit": fit_speed,
    "ecoc-speed-predict": predict_speed,
    "ecoc-speed-classes": many_classes,
}
