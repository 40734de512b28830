"""Each built-in learner has a table that it should win, so a broken one is noticed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mdmissing import AutoImputer, ChainedImputer, ampute
from mdmissing.datasets import load
from mdmissing.learners.base import Context, Ensemble, Learner, Prediction, Predictor
from mdmissing.learners.registry import BUILT_IN
from mdmissing.tables.data import read_data


def noise(rng):
    return rng.normal(size=(200, 12))


def linear(rng):
    X = rng.normal(size=(250, 25))
    return np.column_stack([X.sum(axis=1) + 0.5 * rng.normal(size=250), X])


def two_heavy_tailed_planes(rng):
    X, side = rng.standard_t(3, size=(500, 8)), rng.choice([-1, 1], 500)
    y = side * X.sum(axis=1) + 0.5 * rng.standard_t(3, 500)
    return np.column_stack([y, X + 8 * side[:, None]])


def many_tilted_clusters(rng):
    cluster, X = rng.integers(25, size=2000), rng.normal(size=(2000, 4))
    y = np.sum(X * rng.normal(size=(25, 4))[cluster], axis=1) + 0.05 * rng.normal(size=2000)
    return np.column_stack([y, X + 12 * rng.normal(size=(25, 4))[cluster]])


def sum_of_logarithms(rng):
    X = rng.normal(size=(400, 8))
    return np.column_stack([X.sum(axis=1) + 0.1 * rng.normal(size=400), np.sinh(2 * X)])


def near_duplicates(rng):
    return np.tile(rng.normal(size=(700, 6)), (4, 1)) + 0.01 * rng.normal(size=(2800, 6))


def smooth_in_many_columns(rng):
    X = rng.normal(size=(900, 10))
    return np.column_stack([np.sum(np.tanh(X) + 0.6 * X**2, axis=1), X])


def thresholds(rng):
    X = rng.normal(size=(800, 8))
    return np.column_stack([(X[:, 0] > 0.3) + (X[:, 1] > -0.5) * 2.0 * (X[:, 2] > 0), X])


TABLES = {
    "mean": noise,
    "gaussian": linear,
    "student": two_heavy_tailed_planes,
    "mixtures": many_tilted_clusters,
    "compressed": sum_of_logarithms,
    "local": near_duplicates,
    "kernel": smooth_in_many_columns,
    "forest": thresholds,
}


@pytest.mark.parametrize("name", TABLES)
def test_a_learner_wins_its_own_table(name):
    rng = np.random.default_rng(0)
    truth = read_data(TABLES[name](rng))
    gaps = (rng.random(truth.values.shape) < 0.25) & (np.arange(truth.values.shape[1]) == 0)
    data = truth.with_values(np.where(gaps, np.nan, truth.values))
    found = Ensemble.fit(BUILT_IN, data, Context(rng)).predict(data, gaps, 1)[0]
    target = data.schema.types[0].encode(truth.values[gaps])
    errors = {each: np.sqrt(np.mean((p.mean - target) ** 2)) for each, p in found.items()}
    assert min(errors, key=errors.get) == name, errors


@pytest.mark.parametrize("name", ["gaussian", "local", "kernel", "forest"])
def test_the_winner_earns_the_most_weight(name):
    report = AutoImputer(relations=False).fit(TABLES[name](np.random.default_rng(0))).report_
    assert report.filter(like="weight_").loc[0].idxmax() == f"weight_{name}"


class KnowsPositives(Learner, Predictor):
    """Knows that column 1 is cos(300 x), but says so only where x is positive."""

    def columns(self, data):
        return [1]

    def fit(self, data, context):
        return self

    def predict(self, data, wanted, context):
        x = data.values[wanted[1], 0]
        guesses = np.where(x > 0, np.cos(300 * x), np.nan)
        return {1: Prediction(data.schema.types[1].encode(guesses), np.ones(len(x)))}


def test_where_a_learner_abstains_the_others_fill_and_the_interval_widens():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    truth = np.column_stack([x, np.cos(300 * x) + rng.normal(0, 0.05, 2000)])
    X = ampute(truth, 0.3, columns=[1])
    lines = AutoImputer([KnowsPositives()]).fit(X).explain(X)
    true, answers = truth[lines["row"], 1], x[lines["row"]] > 0
    covered, width = lines["lower"].le(true) & lines["upper"].ge(true), lines.eval("upper - lower")
    assert np.std((lines["value"] - true)[answers]) < 0.06
    assert width[answers].mean() < 0.25 < 1.5 < width[~answers].mean()
    assert covered.groupby(answers).mean().tolist() == pytest.approx([0.9, 0.9], abs=0.07)


@pytest.mark.parametrize("inner", [AutoImputer(), ChainedImputer()])
def test_an_imputer_that_reads_structure_can_be_a_candidate(inner):
    truth = load("penguins")[0].dropna().assign(name=lambda d: "bird " + d.index.astype(str))
    X = ampute(truth, 0.1, columns=["island", "body_mass_g"])
    model = AutoImputer({"inner": inner}).fit(X)
    assert model.transform(X).notna().all(axis=None)
    assert model.report_["weight_inner"].max() > 0


def test_the_guides_example_learner_earns_weight_and_abstains_on_a_new_group():
    guide = (Path(__file__).parents[1] / "docs" / "contributing.md").read_text(encoding="utf-8")
    names = {"__name__": __name__}
    exec(guide.split("## Add a learner")[1].split("```python")[1].split("```")[0], names)
    rng = np.random.default_rng(0)
    shop = np.repeat(np.arange(60), 15)
    sales = rng.normal(0, 5, 60)[shop] + rng.standard_t(1.5, 900).clip(-30, 30)
    X = pd.DataFrame({"shop": [f"s{i}" for i in shop], "sales": sales})
    model = AutoImputer([names["GroupMedian"]()]).fit(X)
    assert model.report_.loc["sales", "weight_GroupMedian"] > 0.1
    new = model.transform(pd.DataFrame({"shop": ["new"], "sales": [np.nan]}))
    assert abs(new["sales"].item() - sales.mean()) < 2


@pytest.mark.parametrize("heading, predicts", [("record_id", True), ("Unnamed: 0", False)])
def test_a_serial_number_predicts_and_is_never_filled_but_saved_row_numbers_do_not(
    heading, predicts
):
    rng = np.random.default_rng(0)
    truth = pd.DataFrame({heading: np.arange(600.0), "level": rng.normal(size=600).cumsum()})
    truth = truth.assign(other=rng.normal(size=600)).sample(frac=1, random_state=0)
    X = ampute(ampute(truth, 0.2, columns="level"), 0.01, columns=heading)
    with pytest.warns(UserWarning, match="identifiers"):
        filled = AutoImputer().fit_transform(X)
    assert filled[heading].isna().equals(X[heading].isna())
    assert ((filled - truth)["level"][X["level"].isna()].abs().median() < 1) == predicts
