"""Draws against known distributions, and against the promises about tables."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit, logit

from mdmissing import AutoImputer, ChainedImputer, Imputations, MixtureImputer, ampute, plot
from mdmissing.chained import imputer as draws
from mdmissing.datasets import load

pytestmark = pytest.mark.filterwarnings(
    "error", "ignore::ResourceWarning", "ignore:Nearly all gaps"
)
N = np.nan


def sample(X, n_imputations=5, imputer=None, **options):
    return (imputer or ChainedImputer()).fit(X).sample(X, n_imputations, **options)


def drawn(tables, X, column):
    return pd.concat([table[column][X[column].isna()] for table in tables])


@pytest.mark.parametrize("make", [ChainedImputer, MixtureImputer, AutoImputer])
def test_draws_keep_the_table_differ_from_each_other_and_repeat(make):
    X = ampute(load("penguins")[0][::3], 0.2).astype({"island": "category"})
    X.iloc[0] = None
    model = make().fit(X)
    tables = model.sample(X, n_imputations=3, random_state=1)
    for table in tables:
        assert table.notna().all(axis=None) and set(table["sex"]) == {"male", "female"}
        assert table.mask(X.isna()).equals(X)
    assert len({table["body_mass_g"].iloc[0] for table in tables}) == 3
    again = model.set_params(n_jobs=1).sample(X, n_imputations=3, random_state=1)
    assert all(a.equals(b) for a, b in zip(tables, again, strict=True))
    assert model.sample(pl.from_pandas(X), 1)[0].schema == pl.from_pandas(X).schema


def test_draws_have_the_right_noise_and_unclipped_tails():
    rng = np.random.default_rng(0)
    x = rng.normal(size=500)
    X = np.column_stack([x, x + 0.5 * rng.normal(size=500)])
    queries = np.tile([[1.0, N], [x.max(), N]], (2000, 1))
    drawn = np.array(MixtureImputer().fit(X).sample(queries, 10))[:, :, 1]
    assert drawn[:, ::2].mean() == pytest.approx(1, abs=0.1)
    assert drawn[:, ::2].std() == pytest.approx(0.5, abs=0.1)  # From 63 donors.
    assert drawn.max() > X[:, 1].max()


def test_draws_carry_the_doubt_about_the_parameters():
    X = np.random.default_rng(0).normal(size=(25, 1))
    drawn = np.array(MixtureImputer().fit(X).sample(np.full((4000, 1), N), 60))
    standard_error = X.std() / np.sqrt(25)
    assert 0.7 * standard_error < drawn.mean(axis=(1, 2)).std() < 1.5 * standard_error


def test_drawn_labels_keep_their_effect():
    X, species = load("penguins")
    X = X.assign(species=species).dropna()

    def effect(table):
        design = pd.get_dummies(table[["flipper_length_mm", "sex", "species"]]).drop(
            columns="sex_female"
        )
        return np.linalg.lstsq(design.astype(float), table["body_mass_g"])[0][1]

    effects = []
    for seed in range(3):
        damaged = ampute(X, 0.4, columns=["sex"], random_state=seed)
        effects += map(effect, ChainedImputer().fit(damaged).sample(damaged, 4, seed))
    assert np.mean(effects) == pytest.approx(effect(X), rel=0.08)


def test_sampling_awkward_tables():
    for X in ([[1.0, 2.0], [1.0, N]], [[1.0, N], [2.0, 3.0], [N, 4.0]], [[1.0, 2.0], [3.0, 4.0]]):
        for table in MixtureImputer().fit(X).sample(X, 2):
            assert np.isfinite(table).all()
            assert_array_equal(table[~np.isnan(X)], np.array(X)[~np.isnan(X)])
    with pytest.raises(ValueError, match="n_imputations"):
        MixtureImputer().fit(X).sample(X, 0)


def test_the_odds_ratio_of_a_large_two_by_two_table_is_not_inflated():
    rng = np.random.default_rng(0)
    x = rng.random(40_000) < 0.1
    X = pd.DataFrame({"x": x, "y": rng.random(40_000) < expit(-3 + 1.5 * x)}, dtype=float)
    X["y"] = X["y"].mask(rng.random(40_000) < 0.3)

    def log_odds_ratio(table):
        cells = pd.crosstab(table["x"], table["y"]).to_numpy()
        return np.sum(np.log(cells) * [[1, -1], [-1, 1]]), np.sum(1 / cells)

    # The complete rows are efficient here, so the pooled answer must be theirs.
    pooled, (estimate, variance) = sample(X, 20).pool(log_odds_ratio).iloc[0], log_odds_ratio(X)
    assert pooled["estimate"] == pytest.approx(estimate, abs=0.025)
    assert pooled["std_error"] == pytest.approx(np.sqrt(variance), rel=0.15)
    assert pooled["lower"] < 1.5 < pooled["upper"]


def test_a_product_survives_the_draws():
    rng = np.random.default_rng(0)
    arm, (x, noise) = rng.integers(2, size=2000), rng.normal(size=(2, 2000))
    X = pd.DataFrame(
        {"arm": arm, "x": x, "y": np.where(rng.random(2000) < 0.5, N, arm * x + noise)}
    )
    slopes = [np.polyfit(x[arm == 1], table["y"][arm == 1], 1)[0] for table in sample(X)]
    assert np.mean(slopes) == pytest.approx(1, abs=0.1)


def test_noise_keeps_its_size_when_predictors_are_many():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 31))
    X[:, 30] += X[:, :30].sum(axis=1) / 3
    queries = np.append(np.zeros(30), N) * np.ones((500, 1))
    residuals = np.linalg.lstsq(np.column_stack([np.ones(100), X[:, :30]]), X[:, 30])[1][0]
    values = np.array(ChainedImputer().fit(X).sample(queries, 40))[:, :, 30]
    assert values.var(axis=1).mean() == pytest.approx(residuals / 69, rel=0.2)


def test_codes_without_an_order_are_not_drawn_as_ranks():
    rng = np.random.default_rng(0)
    x = rng.normal(size=600)
    codes = np.array([1.0, 3, 2])[np.digitize(x, [-0.5, 0.5])]
    X = pd.DataFrame({"x": x, "code": np.where(rng.random(600) < 0.3, N, codes)})
    values = drawn(sample(X), X, "code")
    assert np.mean(values == codes[values.index]) > 0.85


def test_every_draw_is_a_value_that_its_column_could_hold(real_table):
    X = real_table("survival/pbc").drop(columns="id")
    tables = sample(X, imputer=ChainedImputer(bounds={"chol": (110, 1800)}, keep=["trig"]))
    assert drawn(tables, X, "chol").between(110, 1800).all()
    assert (drawn(tables, X, "copper") % 1 == 0).all() and drawn(tables, X, "copper").min() >= 0
    assert set(drawn(tables, X, "ascites")) == {0, 1} and drawn(tables, X, "trig").isna().all()
    assert "trig" not in tables.summary().index and tables.summary()["mixed"].all()


def test_a_point_mass_keeps_its_share_and_many_levels_follow_their_rows():
    rng = np.random.default_rng(0)
    town = rng.integers(40, size=800)
    full = pd.DataFrame({"town": [f"t{i}" for i in town], "north": town + rng.normal(0, 0.1, 800)})
    full["area"] = rng.lognormal(6, 0.3, 800) * (rng.random(800) < 0.4)
    X = ampute(full, 0.25, columns=["town", "area"])
    tables = sample(X)
    areas, towns = drawn(tables, X, "area"), drawn(tables, X, "town")
    assert np.mean(areas == 0) == pytest.approx(0.6, abs=0.07) and areas[areas > 0].min() > 100
    assert np.mean(towns == full["town"][towns.index].to_numpy()) > 0.9


@pytest.mark.parametrize("make", [ChainedImputer, MixtureImputer, AutoImputer])
def test_nobody_leaves_before_arriving(make):
    rng = np.random.default_rng(0)
    admitted = pd.Series(
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(730, size=400), "D")
    )
    stays = np.rint(rng.gamma(2, 2.5, 400))
    X = pd.DataFrame({"admitted": admitted, "left": admitted + pd.to_timedelta(stays, "D")})
    X = X.mask(rng.random((400, 2)) < [0.1, 0.25])
    days = pd.concat(
        (t["left"] - t["admitted"]).dt.days[X.isna().any(axis=1)] for t in sample(X, 5, make())
    )
    assert days.min() >= 0 and days.std() == pytest.approx(stays.std(), rel=0.2)


@pytest.mark.parametrize("seed", range(3))
def test_dates_that_are_all_missing_move_together(seed):
    """Drawn one at a time they would creep, and the chains would not mix."""
    rng = np.random.default_rng(seed)
    ordered = rng.integers(730, size=400)
    days = ordered[:, None] + np.rint(rng.gamma(2, 2, (400, 3))).cumsum(axis=1)
    full = pd.DataFrame(days, columns=["paid", "sent", "arrived"])
    full["price"] = ordered + rng.normal(0, 200, 400)
    X = full.copy()
    X.loc[:79, ["paid", "sent", "arrived"]] = np.nan
    tables = sample(X, 10)
    drawn = pd.concat(table[:80] for table in tables)
    assert tables.n_sweeps <= 14 and drawn.eval("paid <= sent <= arrived").all()
    assert drawn.eval("arrived - paid").mean() == pytest.approx(8, abs=1)
    assert drawn["paid"].corr(drawn["price"]) == pytest.approx(0.72, abs=0.12)
    new = ChainedImputer().fit(X).sample(X[:1], 2)[0]
    assert new.eval("paid <= sent <= arrived").all()


def test_a_total_stays_exact_and_its_parts_keep_moving():
    rng = np.random.default_rng(0)
    full = pd.DataFrame(rng.integers(0, 50, (400, 3)), columns=["a", "b", "c"], dtype=float)
    X = ampute(full.assign(total=full.sum(axis=1)), 0.25)
    tables = sample(X)
    for table in tables:
        assert (
            table["total"].equals(table["a"] + table["b"] + table["c"]) and table.min().min() >= 0
        )
    free = X["a"].isna() & X["total"].isna()
    values = np.array([table["a"][free] for table in tables])
    assert values.std(axis=0, ddof=1).mean() == pytest.approx(full["a"].std(), rel=0.25)


def test_a_declared_formula_holds():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.uniform(1, 3, 150), "b": rng.uniform(1, 3, 150)})
    X = ampute(X.assign(c=X["a"] + np.sqrt(X["b"] + X["a"])), 0.3, columns=["a", "c"])
    imputer = AutoImputer(derived={"c": lambda d: d["a"] + np.sqrt(d["b"] + d["a"])})
    for table in sample(X, 2, imputer, n_sweeps=2):
        assert np.allclose(table["c"], table["a"] + np.sqrt(table["b"] + table["a"]))


def visits(n_subjects=100, n_visits=6):
    rng = np.random.default_rng(0)
    subject, visit = np.divmod(np.arange(n_subjects * n_visits), n_visits)
    level = rng.normal(size=n_subjects)[subject]
    full = pd.DataFrame({"subject": subject, "y": level + 0.5 * rng.normal(size=len(level))})
    full["well"] = 1.0 * (2 * level + rng.normal(size=len(level)) > 0)
    return full.assign(sex=rng.choice(["f", "m"], n_subjects)[subject]), visit


def likeness(table, column):
    values = table.sort_index()[column].to_numpy().reshape(-1, 6)
    return np.corrcoef(values.T)[np.triu_indices(6, 1)].mean()


@pytest.mark.parametrize("imputer", [ChainedImputer(), AutoImputer(group="subject")])
def test_groups_keep_their_likeness(imputer):
    full = visits()[0].sample(frac=1, random_state=0)
    X = ampute(full, 0.3, columns=["y", "well", "sex"])
    X.loc[X["subject"] < 5, "sex"] = None
    tables = sample(X, imputer=imputer)
    assert tables.group == "subject"
    for column in ("y", "well"):
        found = np.mean([likeness(table, column) for table in tables])
        assert found == pytest.approx(likeness(full, column), abs=0.06)
    assert all(table.groupby("subject")["sex"].nunique().max() == 1 for table in tables)
    newcomer = pd.DataFrame({"subject": 777, "y": [2.4, 2.5, 2.6, N], "well": N, "sex": "f"})
    assert drawn(imputer.sample(newcomer, 5), newcomer, "y").mean() == pytest.approx(2.3, abs=0.7)


def test_weak_clusters_are_found_unless_groups_are_turned_off():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(800, 4))).add_prefix("x").assign(clinic=np.arange(800) // 20)
    X["x0"] = (X["x0"] + 0.45 * rng.normal(size=40)[X["clinic"]]).mask(rng.random(800) < 0.2)
    assert sample(X, 1, n_sweeps=1).group == "clinic"
    assert sample(X, 1, AutoImputer(group=None)).group is None


def test_a_series_is_bridged_between_its_neighbours():
    rng = np.random.default_rng(0)
    days = pd.date_range("2020-01-01", periods=500, name="day")
    X = pd.DataFrame({"level": rng.normal(size=500).cumsum()}, days).mask(
        rng.random((500, 1)) < 0.4
    )
    tables = sample(X, imputer=AutoImputer())
    assert tables.time == "day" and "day" in tables.long()
    assert np.mean([table["level"].diff().std() for table in tables]) == pytest.approx(1, abs=0.15)


def test_calls_on_other_rows_share_parameters_but_not_noise():
    rng = np.random.default_rng(0)
    imputer = ChainedImputer().fit(ampute(rng.multivariate_normal([0] * 3, 1 + np.eye(3), 30), 0.1))
    batches = np.dstack([rng.normal(1, 0.01, (2, 400)), np.full((2, 400, 2), N)])
    with pytest.warns(UserWarning, match="Nearly all gaps"):
        first, second = (np.array(imputer.sample(batch, 15))[:, :, 1] for batch in batches)
    assert abs(np.corrcoef(first[0], second[0])[0, 1]) < 0.2
    assert np.corrcoef(first.mean(axis=1), second.mean(axis=1))[0, 1] > 0.85


def test_rows_beyond_those_kept_are_drawn_too_and_threads_change_nothing(monkeypatch):
    for name, value in {"KEPT_CELLS": 0, "KEPT_ROWS": 700, "THREADED_CELLS": 0}.items():
        monkeypatch.setattr(draws, name, value)
    X = ampute(np.random.default_rng(0).multivariate_normal([0] * 3, 4 + np.eye(3), 3000), 0.3)
    imputer = ChainedImputer(n_jobs=2).fit(X)
    tables = imputer.sample(X, 2)
    assert np.corrcoef(tables[0].T)[0, 1] == pytest.approx(0.8, abs=0.04)
    assert_array_equal(tables, imputer.set_params(n_jobs=1).sample(X, 2))
    assert_array_equal(tables[0][~np.isnan(X)], X[~np.isnan(X)])


def test_shifts_move_each_kind_of_column_by_their_amount():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2020-01-01")
    columns = {
        "sbp": (rng.normal(130, 15, 3000).round(), -5, lambda x: x.mean(), -5),
        "smokes": (
            rng.choice(["no", "yes"], 3000, p=[0.7, 0.3]),
            1,
            lambda x: logit(np.mean(x == "yes")),
            1,
        ),
        "ill": (1.0 * (rng.random(3000) < 0.7), -1, lambda x: logit(x.mean()), -1),
        "score": (
            rng.choice([1.0, 2, 3, 9], 3000, p=[0.4, 0.3, 0.29, 0.01]),
            0.3,
            lambda x: x.mean(),
            0.3,
        ),
        "seen": (
            start + pd.to_timedelta(rng.integers(60, size=3000), "D"),
            pd.Timedelta(days=4),
            lambda x: (x - start).dt.days.mean(),
            4,
        ),
    }
    for name, (values, shift, statistic, expected) in columns.items():
        X = (
            pd.DataFrame({name: values})
            .mask(rng.random((3000, 1)) < 0.5)
            .assign(x=rng.normal(size=3000))
        )
        imputer = ChainedImputer(missing_values={"score": []} if name == "score" else None).fit(X)
        plain, moved = (
            drawn(imputer.sample(X, 5, shift=s), X, name) for s in (None, {name: shift})
        )
        assert statistic(moved) - statistic(plain) == pytest.approx(expected, rel=0.15), name


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shift": {"nope": 1}}, "not a column"),
        ({"shift": {"island": 1}}, "no direction"),
        ({"shift": {"body_mass_g": "a"}}, "must be a number"),
        ({"shift": {"bill_depth_mm": 1}}, "not drawn"),
        ({"shift": 3}, "dictionary"),
        ({"n_sweeps": 0}, "n_sweeps"),
    ],
)
def test_invalid_options_are_refused_by_name(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sample(load("penguins")[0], imputer=ChainedImputer(keep=["bill_depth_mm"]), **options)


def test_slow_chains_run_longer_and_short_ones_are_flagged():
    X = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.8], [0.8, 1]], 400)
    X[40::2, 0] = X[41::2, 1] = N
    tables = sample(X, 10)
    assert tables.n_sweeps > 6 and tables.summary()["mixed"].all()
    assert np.mean([np.corrcoef(t.T)[0, 1] for t in tables]) == pytest.approx(
        np.corrcoef(X[:40].T)[0, 1], abs=0.08
    )
    assert not sample(X, 10, n_sweeps=4).summary()["mixed"].any()


def test_imputations_stack_summarise_plot_and_pickle():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {"a": rng.integers(1, 90, 50), "b$x$": rng.choice(["u", "v"], 50)},
        index=rng.permutation(50),
    )
    X.iloc[:5, 0], X.iloc[3:10, 1] = -999, None
    tables = pickle.loads(pickle.dumps(sample(X, 3, ChainedImputer(missing_values=-999))))
    assert isinstance(tables, list) and isinstance(tables, Imputations) and len(tables) == 3

    long = tables.long()
    assert long.columns.tolist() == [".imp", ".id", "a", "b$x$"] and len(tables.long(False)) == 150
    assert (
        long[".id"].tolist() == [*range(1, 51)] * 4
        and long[".imp"].tolist() == np.repeat(range(4), 50).tolist()
    )
    assert long[:50].isna().sum().tolist() == [0, 0, 5, 7]
    assert long["a"][100:150].tolist() == tables[1]["a"].tolist()

    row, values = tables.summary().loc["a"], np.array([table["a"].iloc[:5] for table in tables])
    assert [row["gaps"], row["observed"], row["drawn"]] == pytest.approx(
        [5, X["a"].iloc[5:].mean(), values.mean()]
    )
    lines = plot.chains(tables, "a").lines
    assert [line.get_ydata()[-1] for line in lines[:3]] == pytest.approx(values.mean(axis=1))
    assert plot.chains(tables, "b$x$").get_title() == r"b\$x\$"
    with pytest.raises(ValueError, match="no chains"):
        plot.chains(tables, "c")


@pytest.mark.parametrize("factor", [1e-200, 1e6])
def test_rescaling_a_table_rescales_its_draws(factor):
    X = ampute(np.random.default_rng(0).multivariate_normal([0, 0], 1 + np.eye(2), 60), 0.2)
    plain, scaled = sample(X, 2), sample(X * factor, 2)
    assert np.allclose(np.array(scaled) / factor, plain)
    assert np.allclose(scaled.summary()["drawn_sd"] / factor, plain.summary()["drawn_sd"])


def test_each_level_lends_its_own_spread():
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=1001)
    X = pd.DataFrame({"kind": kind, "y": rng.normal(3 * kind, 0.2 + kind)})
    X = ampute(X, 0.4, columns=["y"])
    values = drawn(sample(X), X, "y")
    assert values.groupby(kind[values.index]).std().tolist() == pytest.approx([0.2, 1.2], rel=0.15)


def test_a_choice_carries_the_doubt_about_its_share():
    X = np.repeat([[0.0], [1.0]], 20, axis=0)
    shares = np.mean(ChainedImputer().fit(X).sample(np.full((3000, 1), N), 60), axis=(1, 2))
    assert shares.std() == pytest.approx(np.sqrt(0.25 / 40), rel=0.25)


def test_a_choice_keeps_its_likeness_with_only_the_group_to_go_by():
    full = visits()[0][["subject", "well"]]
    tables = sample(ampute(full, 0.4, columns=["well"]))
    found = np.mean([likeness(table, "well") for table in tables])
    assert found == pytest.approx(likeness(full, "well"), abs=0.07)


def test_a_shift_of_a_complete_column_is_pointed_out():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 2)), columns=["age", "sbp"])
    X.loc[:9, "sbp"] = np.nan
    with pytest.warns(UserWarning, match="no effect on 'age'"):
        MixtureImputer().fit(X).sample(X, 2, shift={"age": 10})


def test_the_chains_follow_the_share_of_variance_between_groups():
    X = ampute(visits()[0][["subject", "y"]], 0.5, columns=["y"])
    tables = sample(X)
    last = tables.traces().query("sweep == sweep.max()")["group_share"]
    shares = [t.groupby("subject")["y"].transform("mean").var() / t["y"].var() for t in tables]
    assert last.tolist() == pytest.approx(shares)


def test_a_wage_goes_with_a_job_and_both_can_change():
    rng = np.random.default_rng(0)
    job = rng.choice(["none", "clerk", "smith"], 600, p=[0.3, 0.4, 0.3])
    full = pd.DataFrame({"job": job, "wage": rng.lognormal(3, 0.3, 600) * (job != "none")})
    full["hours"] = rng.normal(20 * (job != "none"), 3)
    X = ampute(full, 0.2, columns=["job", "wage"])
    X.loc[:59, ["job", "wage"]], X.loc[300:, "hours"] = N, N  # So the hours are drawn last.
    tables = sample(X, 10)
    assert all(table["job"].eq("none").equals(table["wage"] == 0) for table in tables)
    agree = [np.mean(table["job"][:60].eq("none") == (job[:60] == "none")) for table in tables]
    assert np.mean(agree) > 0.9


def test_a_name_and_a_size_give_the_price_in_draws(real_table):
    full = real_table("gt/pizzaplace").sample(2000, random_state=0)[["name", "size", "price"]]
    X = ampute(full, 0.1)
    menu = X.dropna().drop_duplicates()
    settled = X["price"].isna() & X.merge(menu, "left", ["name", "size"])["price_y"].notna().values
    assert settled.sum() > 100
    for table in sample(X, 2):
        assert table["price"][settled].equals(full["price"][settled])
        listed = table.merge(menu, on=["name", "size"])
        assert len(listed) > 1950 and listed["price_x"].eq(listed["price_y"]).all()


@pytest.mark.parametrize("hidden", [["a", "b", "c"], ["a", "b"], ["a", "b", "total"]])
def test_formulas_that_share_cells_all_hold(hidden):
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (300, 3)), columns=["a", "b", "c"])
    X = X.assign(total=X.sum(axis=1), product=X["a"] * X["b"])
    X.loc[:29, hidden] = N
    for table in sample(X, 3):
        assert np.allclose(table.eval("a + b + c"), table["total"]) and table.min().min() >= 0
        assert np.allclose(table.eval("a * b"), table["product"])


@pytest.mark.parametrize("seed", range(3))
def test_a_trait_has_one_value_in_each_of_nested_groups(seed):
    rng = np.random.default_rng(seed)
    room = np.arange(960) // 8
    school = room // 4
    X = pd.DataFrame({"room": [f"r{i}" for i in room], "school": [f"s{i}" for i in school]})
    X["sector"] = rng.choice(["state", "church", "private"], 30)[school]
    X["area"] = rng.normal(50, 5, 120)[room]
    X["mark"] = rng.normal(rng.normal(size=120)[room])
    X = ampute(X, 0.1, random_state=seed)
    X.loc[school < 4, "sector"] = X.loc[room % 10 == 0, "area"] = N
    X.loc[room % 20 == 19, "school"] = X.loc[room == 119, "sector"] = N
    tables = sample(X, 4)
    for table in tables:
        assert table.groupby("school")["sector"].nunique().max() == 1
        assert table.groupby("room")[["school", "sector", "area"]].nunique().max().max() == 1
    assert len({table["area"][X["room"] == "r0"].iloc[0] for table in tables}) > 1


def test_the_chained_imputer_says_what_its_draws_follow_and_fills_obey_it():
    X = visits()[0].assign(x=np.random.default_rng(1).normal(size=600))
    X = ampute(X.assign(total=X["x"] + X["y"]), 0.2, columns=["x", "y", "total"])
    imputer = ChainedImputer().fit(X)
    assert imputer.group_ == imputer.sample(X, 1, n_sweeps=1).group == "subject"
    assert imputer.relations_["relation"].str.contains("total").any()
    filled = imputer.transform(X)
    assert np.allclose(filled["x"] + filled["y"], filled["total"])
