"""The protocol, the pictures and the tables of thesis section 3.2."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier, OutputCodeClassifier
from sklearn.preprocessing import StandardScaler

from mdmissing.ecoc.core import distances, joint_weights, leads, widest_margin
from mdmissing.ecoc.decoding import corrected_weights, decoders_by_name, published_weights
from mdmissing.ecoc.learners import LearnerBank, centred_outputs
from mdmissing.ecoc.rows import stratified_folds
from mdmissing.ecoc.schemes import STAGES, codes_by_name, confusion_code

FIXED_CODES = ["one_vs_rest", "one_vs_one", "exhaustive"]
SHORT_NAMES = {
    "hamming": "(2.1)",
    "accuracy": "(2.3)",
    "f_measure": "(2.5)",
    "accuracy_lists": "(2.7)",
    "margin": "(2.10)",
    "margin_accuracy": "(2.12)",
    "joint_margin": "(2.15)",
    "corrected_margin": "corrected",
}
DECODERS = ["learned", "likelihood", *SHORT_NAMES]


def halve(learner: Any, X: Any, y: Any) -> tuple[LearnerBank, np.ndarray, np.ndarray]:
    """Return a bank over one standardised half of the rows, then the other half and its classes."""
    y = np.unique(y, return_inverse=True)[1]
    X, queries, y, truth = train_test_split(X, y, test_size=0.5, stratify=y, random_state=0)
    scale = StandardScaler().fit(X).transform
    bank = LearnerBank(learner, scale(X), y, splits=stratified_folds(y, 3)[:1])
    return bank, scale(queries), truth


def _codes(
    bank: LearnerBank, lengths: Sequence[int], fixed: Sequence[str]
) -> Iterator[tuple[str, np.ndarray]]:
    for name in fixed:
        yield name, codes_by_name()[name].build(bank)
    for n in lengths:
        for name in ("confusion", "dense_random", "sparse_random", "repair"):
            yield name, codes_by_name(n)[name].build(bank)
        for criterion in STAGES:
            yield f"search: {criterion}", codes_by_name(n, [criterion])["search"].build(bank)
        yield "search: two stages", codes_by_name(n, ["trace_w", "accuracy"])["search"].build(bank)


def accuracy_curves(
    bank: LearnerBank,
    queries: np.ndarray,
    truth: np.ndarray,
    lengths: Sequence[int],
    fixed: Sequence[str] = FIXED_CODES,
) -> pd.DataFrame:
    """Return test accuracy in per cent: a row per code and length, a column per decoder."""
    table: dict[tuple[str, int], dict[str, float]] = {}
    for label, code in _codes(bank, lengths, fixed):
        outputs = centred_outputs(bank.learners(code), queries)
        row = table[label, code.shape[1]] = {}
        for name, decoder in decoders_by_name().items():
            if name not in DECODERS:
                continue
            decoding = decoder.fit(bank, code)
            chosen = decoding.scores(outputs[:, decoding.weights > 0]).argmax(axis=1)
            row[name] = 100 * float(np.mean(chosen == truth))
    return pd.DataFrame(table).T.rename_axis(["code", "dichotomies"]).sort_index()


def wrapper_scores(
    bank: LearnerBank, queries: np.ndarray, truth: np.ndarray, lengths: Sequence[int]
) -> pd.Series:
    """Return the same for scikit-learn's three wrappers, by name and number of learners."""
    models = [OneVsRestClassifier(bank.estimator), OneVsOneClassifier(bank.estimator)]
    for n in lengths:
        size = (n + 0.5) / bank.n_classes
        models.append(OutputCodeClassifier(bank.estimator, code_size=size, random_state=0))
    scores = {}
    for model in models:
        model.fit(bank.X, bank.y)
        scores[type(model).__name__, len(model.estimators_)] = 100 * model.score(queries, truth)
    return pd.Series(scores, name="accuracy").rename_axis(["wrapper", "dichotomies"])


_MARKS = ["o-", "s-", "^-", "v-", "D-", "<-", ">-", "x-", "p--", "h--"]


def plot_by_code(curves: pd.DataFrame, wrappers: pd.Series, axes: Any) -> None:
    """Draw each grown code under Hamming's rule and under the learned decoder, on two axes."""
    grown = curves.drop(FIXED_CODES, errors="ignore")
    for ax, decoder in zip(axes, ["hamming", "learned"], strict=True):
        grown[decoder].unstack("code").plot(ax=ax, style=_MARKS, ms=4, lw=1, legend=False)
        for (name, score), mark in zip(
            wrappers.groupby("wrapper"), ["k*", "kP", "k:"], strict=True
        ):
            ax.plot(score[name], mark, ms=9, label=name)
        ax.set(title=f"decoder={decoder!r}", ylabel="test accuracy, %")
    axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)


def plot_by_decoder(curves: pd.DataFrame, axes: Any) -> None:
    """Draw each decoder on a random code and on a searched one, on two axes."""
    for ax, code in zip(axes, ["dense_random", "search: two stages"], strict=True):
        curves.loc[code].plot(ax=ax, style=_MARKS, ms=4, lw=1, legend=False)
        ax.set(title=code, ylabel="test accuracy, %")
    axes[1].legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)


def longest(curves: pd.DataFrame) -> pd.DataFrame:
    """Keep each code at its greatest length."""
    return curves.groupby("code").tail(1).round(1)


def every_pair(curves: pd.DataFrame) -> pd.DataFrame:
    """Show each code at its greatest length, with the thesis' rules under their numbers."""
    return longest(curves).rename(columns=SHORT_NAMES).rename_axis(["code", "N"])


def against_one_vs_one(curves: pd.DataFrame) -> pd.DataFrame:
    """Compare the longest grown codes with one-vs-one, each under the same decoder."""
    table = longest(curves).droplevel("dichotomies")
    pairs, grown = table.loc["one_vs_one"], table.drop(FIXED_CODES, errors="ignore")
    return pd.DataFrame(
        {
            "one-vs-one": pairs,
            "best grown code": grown.max(),
            f"of {len(grown)}, behind one-vs-one": (grown < pairs).sum(),
        }
    )


def take_margins_apart(bank: LearnerBank, queries: np.ndarray, truth: np.ndarray) -> pd.DataFrame:
    """Decode the confusion code by rule (2.15), with the weights of each programme."""
    code = confusion_code(bank, 3 * bank.n_classes)
    p, answers = bank.quality(code).accuracy, centred_outputs(bank.learners(code), queries)
    programmes = {
        "equal weights": np.ones(len(p)),
        "(2.14) alone": joint_weights(code, p),
        "(2.14), columns restored": published_weights(code, p),
        "corrected, ignoring zeros": widest_margin(code, 2 * p - 1)[0],
        "corrected": corrected_weights(code, p),
    }
    flawless = np.where(code[truth] != 0, code[truth], answers)
    table = {
        name: {
            "test accuracy, %": 100 * np.mean(distances(answers, code, p, w).argmin(1) == truth),
            "with no wrong answer, %": 100
            * np.mean(distances(flawless, code, p, w).argmin(1) == truth),
            "columns": np.count_nonzero(w),
            "their mean p, by weight": w @ p / len(p),
            "pairs with no lead": np.sum(leads(code, w * (2 * p - 1)) <= 1e-9) - len(code),
        }
        for name, w in programmes.items()
    }
    return pd.DataFrame.from_dict(table, orient="index")
