"""Draws for trials and surveys: compatible steps, repeated measures, controls and reports."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

import mdmissing
from benchmarks.designs import DESIGNS, long_trial, with_product
from mdmissing import ChainedImputer, ampute

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def sample(X, n_imputations=5, shift=None, **settings):
    return ChainedImputer(n_jobs=1, **settings).fit(X).sample(X, n_imputations, shift=shift)


def drawn(tables, X, column):
    return pd.concat([table[column][X[column].isna()] for table in tables])


def hidden(full, column, share=0.4):
    lost = np.random.default_rng(1).random(len(full)) < share
    return full.assign(**{column: full[column].mask(lost)})


@pytest.mark.parametrize(
    ("family", "design", "slope"),
    [
        ("linear", "x in a product", 1.0),
        ("logistic", "logistic product", 2.0),
        ("Poisson", "Poisson product", 0.4),
        ("Cox", "Cox product", 0.8),
    ],
)
def test_a_covariate_keeps_its_product(family, design, slope):
    full = with_product(np.random.default_rng(0), 2000, [0.5, 0.3, slope], family)
    X = hidden(full, "x")
    tables, analyse = sample(X), DESIGNS[design].analyse
    found = np.mean([analyse(table)[0][1] for table in tables])
    assert found == pytest.approx(analyse(X.dropna())[0][1], rel=0.08)  # Unbiased here.
    assert "x × z" in tables.models().loc["x", "compatible_with"][0]


@pytest.mark.parametrize(
    ("design", "words"),
    [
        ("product among ten", "arm × x"),
        ("x hidden by y", "compatibly"),
        ("dropout", "at each visit given the earlier ones"),
        ("unequal spread", "a spread that depends on arm"),
        ("twelve clinics", "the levels of clinic"),
        ("classes in schools", "random intercepts for room and school"),
    ],
)
def test_draws_agree_with_the_table_before_its_gaps(design, words):
    design, misses = DESIGNS[design], []
    for seed in range(4):
        full, X = design.simulate(seed)
        tables, (estimates, variances) = sample(X), design.analyse(full)
        found = np.mean([design.analyse(table)[0] for table in tables], axis=0)
        misses.append((found - estimates) / np.sqrt(variances))
    assert np.abs(np.mean(misses, axis=0)).max() < 1 and words in tables.methods()


def test_chains_go_on_while_a_product_grows():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 5000))
    full = pd.DataFrame({"y": (x + z) / 2 + x * z + noise, "x": x, "z": z})
    X = full.assign(x=full["x"].mask(rng.logistic(2 * full["y"]) > 1))
    analyse = DESIGNS["x in a product"].analyse
    found = np.mean([analyse(table)[0][1] for table in sample(X)])
    assert found == pytest.approx(analyse(full)[0][1], abs=0.05)


def test_without_a_grid_of_visits_each_subject_keeps_a_slope():
    full = long_trial(np.random.default_rng(0), 150).drop(index=[1, 7])
    X = full.assign(y=full["y"].mask((full["visit"] == 4) & (full["subject"] % 4 < 2)))
    tables, lost = sample(X, group="subject", time="visit"), X["y"].isna()
    first = full.groupby("subject")["y"].transform("first")
    changes = np.mean([(table["y"] - first)[lost] for table in tables], axis=0)
    assert "random slopes" in tables.methods()
    assert np.polyfit(changes, (full["y"] - first)[lost], 1)[0] == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("n_subjects", [40, 300])  # A mixed model, and the wide form.
@pytest.mark.parametrize(
    ("analysis", "shift"), [(None, None), ("y ~ C(smokes)", None), (None, {"smokes": 2})]
)
def test_nobody_goes_back_to_never(n_subjects, analysis, shift):
    rng = np.random.default_rng(0)
    subject, visit = np.divmod(np.arange(n_subjects * 8), 8)
    states = np.minimum(np.cumsum(rng.random((n_subjects, 8)) < 0.25, axis=1), 2).ravel()
    names = np.array(["never", "current", "former"])
    smokes = pd.Categorical(names[states], names, ordered=True) if shift else names[states]
    X = hidden(pd.DataFrame({"id": subject, "visit": visit, "smokes": smokes}), "smokes", 0.2)
    X = X.assign(y=rng.normal(states)) if analysis else X
    for table in sample(X, 2, shift, analysis=analysis, group="id", time="visit"):
        codes = pd.Index(names).get_indexer(table["smokes"]).reshape(-1, 8)
        assert codes.min() == 0 and np.diff(codes).min() == 0


def visits_in_columns():
    rng = np.random.default_rng(0)
    values = rng.multivariate_normal([50] * 4, 100 * (0.85 + 0.15 * np.eye(4)), 200)
    X = pd.DataFrame(values, columns=[*"abcd"]).assign(arm=np.arange(200) % 2)
    X.loc[:79, ["c", "d"]] = np.nan
    return X.assign(change=X["d"] - X["a"])


@pytest.mark.parametrize("n_fitted", [200, 170])  # With the second, some rows are new.
def test_a_shift_is_exact_and_keeps_to_its_rows(n_fitted):
    X = visits_in_columns()
    imputer, amounts = ChainedImputer().fit(X[-n_fitted:]), -5 * X["arm"]
    plain, moved = (imputer.sample(X, 1, shift=s)[0] for s in (None, {"c": amounts, "d": amounts}))
    for column in ("c", "d", "change"):
        assert np.allclose((moved - plain)[column], amounts * X[column].isna())


@pytest.mark.parametrize("column", ["d", "change"])  # The chains draw one, and compute the other.
def test_a_shift_of_a_formulas_member_moves_nothing_else(column):
    X = visits_in_columns()
    imputer, amounts = ChainedImputer().fit(X), -5 * X["arm"] * X["d"].isna()
    plain, moved = (imputer.sample(X, 1, shift=s)[0] for s in (None, {column: amounts}))
    assert np.allclose(moved - plain, (0 * plain).assign(d=amounts, change=amounts))


@pytest.mark.parametrize("methods", [None, {"ill": "pmm"}])
def test_a_shift_of_log_odds_moves_the_same_draws_one_way(methods):
    rng = np.random.default_rng(0)
    x, arm = rng.normal(size=4000), np.arange(4000) % 2
    X = hidden(pd.DataFrame({"x": x, "arm": arm, "ill": 1.0 * (rng.logistic(2 * x) > 0)}), "ill")
    imputer, rows = ChainedImputer(methods=methods).fit(X), X["ill"].isna() & (arm == 1)
    plain, less, more = (
        np.array([table["ill"] for table in imputer.sample(X, 5, shift={"ill": k * arm})])
        for k in (0, 1, 3)
    )
    assert np.array_equal(plain[:, ~rows], more[:, ~rows])
    assert np.all((plain <= less) & (less <= more))
    for k, found in {1: less, 3: more}.items():
        assert found[:, rows].mean() == pytest.approx(expit(2 * x[rows] + k).mean(), abs=0.025)


def test_a_shifted_gate_stays_open_where_its_column_is_answered():
    rng = np.random.default_rng(0)
    dead = rng.random(600) < 0.3
    X = pd.DataFrame({"dead": 1.0 * dead, "score": np.where(dead, np.nan, rng.normal(size=600))})
    X = X.mask(rng.random((600, 2)) < 0.25).assign(age=rng.normal(size=600))
    (table,), lost = sample(X, 1, {"dead": 30}), X["dead"].isna()
    assert table["dead"][lost].equals(1.0 * X["score"][lost].isna().rename("dead"))
    assert table["score"].isna().equals(table["dead"].eq(1).rename("score"))


def test_the_paragraph_gives_the_shift_that_a_floor_left():
    X = hidden(
        pd.DataFrame(np.random.default_rng(0).uniform(0, 10, (300, 2)), columns=[*"ab"]), "a"
    )
    plain, moved = sample(X), sample(X, shift={"a": -5})
    left = -drawn(plain, X, "a").clip(upper=5).mean()
    assert "of a by -5 (" in moved.methods() and f"by {left:+.3g} on average" in moved.methods()
    assert sample(X, shift={"a": 5}).methods().endswith("gaps of a by +5.")


@pytest.mark.parametrize("shares", [[0.3, 0.7], [0.7, 0.3]])
def test_the_paragraph_gives_log_odds_as_they_were_asked_for(shares):
    X = trial(100).assign(ill=np.random.default_rng(1).choice(["no", "yes"], 100, p=shares))
    X.loc[:29, "ill"] = None
    assert "by +1 in the log odds of 'yes'" in sample(X, 1, {"ill": 1}).methods()


def test_the_paragraph_names_a_visit_by_its_time():
    X = DESIGNS["dropout"].simulate(0)[1]
    text = sample(X.assign(visit=4 * X["visit"]), 2).methods()
    assert "(y at visit 8)" in text and "[" not in text


def test_a_shift_of_log_odds_keeps_to_its_rows():
    rng = np.random.default_rng(0)
    X = hidden(pd.DataFrame(1.0 * (rng.random((3000, 2)) < 0.5), columns=["arm", "ill"]), "ill")
    tables = sample(X, shift={"ill": X["arm"].to_numpy()})
    ill = drawn(tables, X, "ill")
    assert logit(ill.groupby(X["arm"][ill.index].to_numpy()).mean()).tolist() == pytest.approx(
        [0, 1], abs=0.25
    )
    assert "by +1 in the log odds" in tables.methods()


@pytest.mark.parametrize(
    "amounts", [[1, 2], pd.Series(np.ones(200), np.arange(200) + 1), np.full(200, np.nan)]
)
def test_a_shift_that_does_not_match_the_rows_is_refused(amounts):
    with pytest.raises((TypeError, ValueError), match=r"shift\['c'\] must"):
        sample(visits_in_columns(), shift={"c": amounts})


def test_a_quotient_stays_plausible():
    rng = np.random.default_rng(0)
    full = pd.DataFrame({"area": rng.uniform(0.01, 1, 300), "people": rng.lognormal(8, 1.5, 300)})
    full["people"] *= np.where(full["area"] < 0.2, 0.01, 1)
    X = full.assign(density=full["people"] / full["area"])
    X.loc[:99, ["area", "density"]] = np.nan
    X.loc[:19, "people"] = X["people"].max()
    tables = sample(X)
    assert all(np.allclose(t["density"], t["people"] / t["area"]) for t in tables)
    assert drawn(tables, X, "density").max() <= 1.5 * X["density"].max()


def test_a_total_of_forty_items_agrees_with_them():
    rng = np.random.default_rng(0)
    items = np.clip(np.rint(rng.normal(rng.normal(3, 0.7, (300, 1)), 1, (300, 40))), 1, 5)
    X = ampute(pd.DataFrame(items).add_prefix("q"), 0.035)
    X = X.assign(total=X.sum(axis=1, skipna=False), age=rng.integers(18, 80, 300))
    table = ChainedImputer().fit(X).sample(X, 1, n_sweeps=1)[0]
    assert table["total"].equals(table.filter(like="q").sum(axis=1))


@pytest.mark.parametrize("not_applicable", ["keep", "fill"])
def test_a_kept_column_that_is_lost_with_its_gate_does_not_kill(not_applicable):
    rng = np.random.default_rng(0)
    dead = rng.random(1000) < 0.3
    X = pd.DataFrame({"dead": 1.0 * dead, "score": np.where(dead, np.nan, rng.normal(size=1000))})
    X = X.mask((rng.random((1000, 1)) < 0.25).repeat(2, axis=1)).assign(age=rng.normal(size=1000))
    tables = sample(X, keep=["score"], not_applicable=not_applicable)
    assert drawn(tables, X, "dead").mean() == pytest.approx(0.3, abs=0.07)


def trial(n=300):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"arm": rng.choice(["drug", "placebo"], n), "x": rng.normal(size=n)})
    return X.assign(z=rng.normal(size=n), y=rng.normal(X["x"], 0.5))


def test_a_declared_product_of_three_is_kept():
    full = trial(1500)
    product = lambda t: (t["arm"] == "drug") * t["x"] * t["z"] * 2 - t["x"] * t["z"]  # noqa: E731
    full["y"] += 0.5 * product(full)
    X = hidden(hidden(full, "x")[::-1], "y", 0.2)
    tables = sample(X, analysis="y ~ arm * x * z")
    slopes = [np.polyfit(product(table), table["y"] - table["x"], 1)[0] for table in tables]
    assert np.mean(slopes) == pytest.approx(0.5, abs=0.05)
    assert "the linear model y ~ arm * x * z" in tables.methods()


def test_a_declared_covariate_in_a_series_follows_its_outcome():
    rng = np.random.default_rng(0)
    full = pd.DataFrame({"day": pd.date_range("2020", periods=600), "x": rng.normal(size=600)})
    X = hidden(full.assign(y=rng.normal(full["x"], 1)), "x")
    tables, lost = sample(X, analysis="y ~ x", time="day"), X["x"].isna()
    slopes = [np.polyfit(X["y"][lost], table["x"][lost], 1)[0] for table in tables]
    assert np.mean(slopes) == pytest.approx(0.5, abs=0.08)  # Cov(x, y) / Var(y).


def test_predictors_may_leave_out_what_the_strata_hold():
    X = hidden(trial(), "y")
    tables = sample(X, 1, analysis="y ~ arm:I(x**2)", predictors={"y": ["x"]}, by="arm")
    assert "x ** 2" in tables.methods() and "z" not in tables.models().loc["y", "predictors"]


@pytest.mark.parametrize(
    ("analysis", "family"),
    [
        ("Surv(`days alive`, dead) ~ bs(x, df=3) + C(arm)", "Cox"),
        ("dead ~ x + z", "logistic"),
        ("np.log(`days alive`) ~ I(x**2) + arm:x", "linear"),
    ],
)
def test_each_kind_of_outcome_can_be_declared(analysis, family):
    X = trial(120)
    X = hidden(X.assign(dead=X["z"] + X["y"] > 0, **{"days alive": np.exp(X.pop("y"))}), "x", 0.2)
    imputer = ChainedImputer(analysis=analysis).fit(X)
    assert f"the {family} model" in imputer.sample(X, 1, n_sweeps=2).methods()
    assert imputer.sample(X.assign(z=X["z"] + 0.1), 1, n_sweeps=2)[0].notna().all(axis=None)


def test_prescribed_methods_predictors_and_strata_are_obeyed():
    full = trial()
    X = hidden(full.assign(y=full["y"] * np.where(full["arm"] == "drug", 1, -1)), "y")
    matched = sample(X, methods={"y": "pmm"}, by="arm")
    for arm, sign in {"drug": 1, "placebo": -1}.items():
        rows = X["arm"] == arm
        y = drawn([table[rows] for table in matched], X[rows], "y")
        assert y.isin(X["y"][rows]).all() and sign * np.corrcoef(y, X["x"][y.index])[0, 1] > 0.75
    assert "predictive mean matching, separately by arm" in matched.methods()

    X = hidden(full, "y")
    blind = sample(X, 20, methods={"y": "norm"}, predictors={"y": ["z"]})
    y = drawn(blind, X, "y")
    assert abs(np.corrcoef(y, X["x"][y.index])[0, 1]) < 0.1 and not y.isin(X["y"]).any()
    assert y.std() == pytest.approx(X["y"].std(), rel=0.08)
    assert blind.models().loc["y", ["predictors", "terms"]].tolist() == [["z"], []]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"analysis": "y ~ nope"}, "'nope' is no column"),
        ({"analysis": "x + z"}, "must start with"),
        ({"analysis": "y ~ x +"}, "cannot be used"),
        ({"analysis": "y ~ np.log(x)"}, "not finite"),
        ({"analysis": "log(y) ~ x"}, "cannot be negative"),
        ({"analysis": ["y ~ x"]}, "must be a formula"),
        ({"methods": {"y": "logreg"}}, "pmm"),
        ({"methods": {"y": "pmm"}, "keep": ["y"]}, "not drawn"),
        ({"predictors": {"y": ["nope"]}}, "not a column"),
        ({"analysis": "y ~ x * z", "predictors": {"y": ["x"]}}, r"\['y'\] leaves out \['z'\]"),
        ({"analysis": "y ~ x * z", "predictors": {"x": ["z"]}}, r"\['x'\] leaves out \['y'\]"),
        ({"by": "x"}, "few values"),
        ({"by": "arm"}, "has gaps"),
    ],
)
def test_wrong_controls_are_refused_at_fit(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ChainedImputer(**settings).fit(hidden(trial(60), "arm", 0.1))


def test_the_paragraph_is_true_of_its_run():
    X = trial(200)
    X.loc[:49, "y"] = X.loc[40:59, "x"] = np.nan
    text = ChainedImputer().fit(X).sample(X, 3, random_state=7, n_sweeps=2).methods()
    facts = ["30.0% were incomplete", "x 10.0%, y 25.0%", "3 completed tables", "seed 7"]
    facts += [mdmissing.__version__, "2 sweeps, too few to judge"]
    assert [fact for fact in facts if fact not in text] == []


def test_a_censored_outcome_keeps_its_declared_product():
    full = with_product(np.random.default_rng(0), 600, [0.5, 0.5, 1], "linear").round(2)
    X = full.assign(y=np.where(full["y"] < 0, "<0", full["y"].astype(str)))
    analyse = DESIGNS["x in a product"].analyse
    found = [analyse(table.astype(float))[0][1] for table in sample(X, analysis="y ~ x * z")]
    assert np.mean(found) == pytest.approx(analyse(full)[0][1], abs=0.1)


def test_a_noisy_arm_does_not_widen_the_draws_of_a_quiet_one():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(12):
        arm, x = np.arange(300) % 2, rng.normal(size=300)
        full = pd.DataFrame({"arm": arm, "x": x, "y": rng.normal(x / 2, 1 + 9 * arm)})
        X = hidden(full, "y")
        noise, quiet = full["y"] - x / 2, X["y"].isna() & (arm == 0)
        squares = [np.mean((table["y"] - x / 2)[quiet] ** 2) for table in sample(X)]
        ratios.append(np.mean(squares) / np.mean(noise[~quiet & (arm == 0)] ** 2))
    assert np.mean(ratios) == pytest.approx(1, abs=0.3)  # Doubt about the slopes adds a little.


def test_an_odd_row_of_a_quiet_arm_is_not_magnified_in_a_noisy_one():
    rng, arm = np.random.default_rng(0), np.arange(600) % 2
    x = rng.normal(size=600)
    noise = np.where(
        arm, rng.uniform(-6, 6, 600), 4 * (rng.random(600) < 0.04) + rng.normal(0, 0.3, 600)
    )
    X = hidden(pd.DataFrame({"arm": arm, "x": x, "y": 3 * x + noise}), "y")
    assert max(np.abs(table["y"] - 3 * x).max() for table in sample(X, 10)) < 9
