"""Tables of thousands of columns, and tables that are mostly gaps."""

import numpy as np
import pandas as pd
import pytest

import mdmissing
from mdmissing import AutoImputer, ChainedImputer, LocalImputer
from mdmissing.tables.encoding import MAX_WIDTH, WIDEST

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
NOISE = 0.5


def factors(n_rows, n_columns, rate):
    """Return three factors with noise, each column in its own units; and the table with gaps."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=(n_rows, 3)) @ rng.normal(size=(3, n_columns))
    units = rng.lognormal(0, 2, n_columns)
    truth = pd.DataFrame((signal + NOISE * rng.normal(size=signal.shape) + 3) * units)
    truth = truth.rename(columns="g{}".format)
    return truth, truth.mask(rng.random(truth.shape) < rate), units


@pytest.fixture(scope="module")
def wide():
    truth, table, units = factors(70, MAX_WIDTH + 1, 0.1)
    kind = pd.Series(np.where(truth["g0"] > truth["g0"].median(), "high", "low"))
    table = table.assign(kind=kind.mask(table.index % 5 == 0))
    return AutoImputer(n_jobs=1).fit(table[:50]), table, truth, units, kind


def test_fitted_and_new_rows_come_near_the_noise_and_are_covered(wide):
    imputer, table, truth, units, kind = wide
    cells = imputer.explain(table)
    labels, cells = cells[cells["column"] == "kind"], cells[cells["column"] != "kind"]
    assert np.mean(labels["value"].to_numpy() == kind[labels["row"]].to_numpy()) > 0.75
    columns = truth.columns.get_indexer(cells["column"])
    true = truth.to_numpy()[cells["row"], columns]
    misses = (cells["value"].to_numpy(float) - true) / units[columns]
    covered = ((cells["lower"] <= true) & (true <= cells["upper"])).to_numpy()
    for own in (cells["row"].to_numpy() < 50, cells["row"].to_numpy() >= 50):
        assert np.sqrt(np.mean(misses[own] ** 2)) < 1.15 * NOISE
        assert 0.88 < covered[own].mean() < 0.95
    assert np.median(imputer.report_["error"][:-1] / units) == pytest.approx(NOISE, rel=0.15)


def test_a_saved_wide_fit_fills_one_row_as_it_does_a_batch(wide, tmp_path):
    imputer, table, *_ = wide
    imputer.save(tmp_path / "wide")
    assert (tmp_path / "wide").stat().st_size < 10e6
    alone = mdmissing.load(tmp_path / "wide").transform(table[60:61])
    pd.testing.assert_frame_equal(alone, imputer.transform(table[60:63])[:1])


def test_draws_of_a_wide_table_are_refused(wide):
    imputer, table, *_ = wide
    with pytest.raises(ValueError, match="`sample` the limit is 2,000"):
        imputer.sample(table[:2])


def test_a_table_that_is_mostly_gaps_is_filled_by_its_factors():
    truth, table, units = factors(200, 150, 0.8)
    imputer = AutoImputer(relations=False, not_applicable="fill", n_jobs=1)
    misses = ((imputer.fit_transform(table) - truth) / units).to_numpy()[table.isna()]
    assert np.sqrt(np.mean(misses**2)) < 1.3 * NOISE
    assert imputer.report_["weight_low_rank"].min() > 0.9


@pytest.mark.parametrize(
    ("imputer", "limit"),
    [
        (AutoImputer(), WIDEST),
        (AutoImputer([LocalImputer()]), MAX_WIDTH),
        (ChainedImputer(), MAX_WIDTH),
    ],
)
def test_too_many_columns_are_refused_before_any_is_read(imputer, limit):
    unreadable = np.full((3, limit + 1), np.inf)
    with pytest.raises(ValueError, match=f"limit is {limit:,}"):
        imputer.fit(unreadable)


def test_the_levels_of_a_label_count_towards_the_limit():
    labels = pd.DataFrame(np.tile(list("abcde"), (401, 8)).T)
    with pytest.raises(ValueError, match="2,005 columns"):
        LocalImputer().fit(labels)
