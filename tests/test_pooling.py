"""Rubin's rules against a case worked by hand, their textbook form, and R's mice."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from mdmissing import ChainedImputer, pool, pool_test


def test_a_case_worked_by_hand():
    # Within 4 and between 1, so T = 4 + 4/3 and a quarter of it is due to the gaps.
    # Then df = 2 / (1/4)**2 = 32, for which the tables give t = 2.0369.
    row = pool([1, 2, 3], [2, 4, 6]).iloc[0]
    expected = {
        "estimate": 2,
        "std_error": 2.3094,
        "lower": 2 - 2.0369 * 2.3094,
        "upper": 2 + 2.0369 * 2.3094,
        "df": 32,
        "missing_information": 41 / 140,
    }
    assert row.drop(["p_value", "mc_error"]).to_dict() == pytest.approx(expected, abs=2e-4)
    assert row["mc_error"] == pytest.approx(np.sqrt(1 / 3))


def test_the_small_sample_correction_by_hand():
    # The observed data have 18/20 * 17 * 3/4 = 11.475, and 32 * 11.475 / 43.475 = 8.4462.
    row = pool([1, 2, 3], [2, 4, 6], df_complete=17).iloc[0]
    assert row["df"] == pytest.approx(8.4462, abs=1e-4)
    assert row["missing_information"] == pytest.approx(0.25 + 0.75 * 2 / 11.4462, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_the_form_in_terms_of_the_variance_ratio(seed):
    rng = np.random.default_rng(seed)
    m, complete = int(rng.integers(2, 30)), int(rng.integers(3, 200))
    Q, U = rng.normal(size=(m, 4)), rng.exponential(size=(m, 4))
    r = (1 + 1 / m) * Q.var(axis=0, ddof=1) / U.mean(axis=0)
    old, observed = (m - 1) * (1 + 1 / r) ** 2, (complete + 1) / (complete + 3) * complete / (1 + r)
    df, error = old * observed / (old + observed), np.sqrt((1 + r) * U.mean(axis=0))
    result = pool(Q, U, complete, confidence=0.9)
    assert np.allclose(result["df"], df) and (df < complete).all()
    assert np.allclose(result["missing_information"], (r + 2 / (df + 3)) / (1 + r))
    assert np.allclose(
        result[["lower", "upper"]].T, stats.t.interval(0.9, df, Q.mean(axis=0), error)
    )


def test_the_interval_touches_zero_at_the_p_value():
    p_value = pool([1, 2, 3], [0.2, 0.4, 0.6], 17)["p_value"].item()
    lower = pool([1, 2, 3], [0.2, 0.4, 0.6], 17, confidence=1 - p_value)["lower"].item()
    assert lower == pytest.approx(0, abs=1e-6)


def test_every_form_of_input_gives_the_same_answer():
    Q = pd.DataFrame({"a": [1.0, 2, 3], "b": [5.0, 9, 4]})
    U = pd.DataFrame({"a": [2.0, 4, 6], "b": [1.0, 1, 2]})
    expected = pool(Q, U)
    assert expected.index.tolist() == ["a", "b"]
    rows = [Q.iloc[0], Q.iloc[1][::-1], Q.iloc[2]]
    matrices = [np.diag(u - 0.5) + 0.5 for u in U.to_numpy()]
    for variances in (
        [u[::-1] for _, u in U.iterrows()],
        list(U.to_numpy()),
        matrices,
        [pd.DataFrame(c, Q.columns, Q.columns).iloc[::-1, ::-1] for c in matrices],
    ):
        pd.testing.assert_frame_equal(pool(rows, variances), expected)
    assert np.array_equal(pool(Q.to_numpy(), U.to_numpy()), expected)
    assert np.array_equal(pool(Q["b"], (u for u in U["b"])), expected.loc[["b"]])


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
def test_degenerate_cases():
    same = pool([0.1] * 3, [4] * 3).iloc[0]
    assert (same["df"], same["missing_information"]) == (np.inf, 0)
    assert same["upper"] == pytest.approx(0.1 + 2 * 1.959964)
    assert pool([3, 3], [0, 0], 10)[["lower", "upper"]].iloc[0].tolist() == [3, 3]
    assert pool([1, 2], [0, 0], 10)[["lower", "upper"]].iloc[0].tolist() == [-np.inf, np.inf]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1], [1]), "at least two"),
        (([1, 2], [1, 1, 1]), "got 2 and 3"),
        ((1, 1), "estimates must be a list"),
        ((["a", "b"], [1, 1]), "estimates must hold numbers"),
        (([1, np.nan], [1, 1]), r"estimates\[1\] is nan"),
        (([1, 2], [1, -1]), r"variances\[1\] is -1"),
        (([[1, 2], [1, 2, 3]], [[1, 1], [1, 1]]), "same model"),
        (([pd.Series({"a": 1}), pd.Series({"b": 1})], [1, 1]), "same model"),
        (([np.eye(2)] * 2, [np.eye(2)] * 2), "number or a vector"),
        (([1, 2], [1, 1], 0), "df_complete"),
    ],
)
def test_invalid_input_is_refused_by_name(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        pool(*arguments)


def test_confidence_is_a_share():
    with pytest.raises(ValueError, match="confidence"):
        pool([1, 2], [1, 1], confidence=95)


def completed(n=40, m=5):
    """Return tables without random numbers, so that R can make the same."""
    i = np.arange(1, n + 1)
    base = pd.DataFrame({"x": np.sin(i), "g": i % 3, "y": np.cos(2.0 * i) + (i % 3) / 3})
    base = base.assign(event=1 * (i % 4 > 0), site=i // 5)
    return [base.assign(y=base["y"] + (i % 2) * np.sin(i * (k + 1.5))) for k in range(1, m + 1)]


MODELS = {
    "linear": (lambda t: smf.ols("y ~ x + C(g)", t).fit(), 36),
    "clustered": (lambda t: smf.ols("y ~ x", t).fit("pinv", "cluster", {"groups": t["site"]}), 8),
    "glm": (lambda t: smf.glm("event ~ y", t, family=sm.families.Binomial()).fit(), 38),
    "cox": (lambda t: smf.phreg("np.exp(y) ~ x + g", t, status=t["event"].to_numpy()).fit(), 28),
    "mixed": (lambda t: smf.mixedlm("I(y + site) ~ x", t, groups=t["site"]).fit(), 8),
    "gee": (lambda t: smf.gee("y ~ x", "site", t).fit(), 8),
    "clustered cox": (lambda t: smf.phreg("np.exp(y) ~ x", t).fit(groups=t["site"].to_numpy()), 8),
    "multinomial": (lambda t: smf.mnlogit("g ~ y", t).fit(disp=False), 36),
    "arrays": (lambda t: sm.MNLogit(t["g"].to_numpy(), t[["x", "y"]].to_numpy()).fit(disp=0), 36),
}


@pytest.mark.parametrize("name", MODELS)
def test_fitted_models_are_read_like_their_own_numbers(name):
    analysis, df = MODELS[name]
    fits = [analysis(table) for table in completed(m=3)]
    size = 2 if name == "mixed" else None
    Q, errors = ([np.ravel(getattr(f, a), "F")[:size] for f in fits] for a in ("params", "bse"))
    result = pool(fits)
    assert np.allclose(result, pool(Q, np.square(errors), df))
    assert np.allclose(np.diag(pd.DataFrame(result.attrs["covariance"])), result["std_error"] ** 2)
    assert name != "cox" or result.index.tolist() == ["x", "g"]
    ratios, ends = pool(fits, exponentiate=True), ["estimate", "lower", "upper"]
    assert np.allclose(ratios[ends], np.exp(result[ends]))
    assert np.array_equal(ratios.drop(columns=ends), result.drop(columns=ends))


def test_the_joint_test_and_the_pooled_table_agree_with_mice():
    # From mice 3.19.0: D1(fits of y ~ x + factor(g), fits of y ~ x), and pool(fits).
    fits = [smf.ols("y ~ x + C(g)", table).fit() for table in completed()]
    for terms in ("g", "C(g)", ["C(g)[T.1]", "C(g)[T.2]"]):
        assert pool_test(fits, terms).tolist() == pytest.approx(
            [4.8067211069, 2, 33.209763207, 0.014675695049, 0.036988655433], rel=1e-9
        )
    assert pool_test(fits, "g", np.inf)["df2"] == pytest.approx(1814.7556375, rel=1e-9)
    assert pool(fits).loc["x", ["std_error", "df"]].tolist() == pytest.approx(
        [0.18561789978, 33.210495781], rel=1e-9
    )


def test_the_joint_test_without_gaps_is_the_ordinary_one():
    fit = smf.ols("y ~ x * C(g)", completed()[0]).fit()
    result = pool_test([fit] * 2, "x:g")
    assert result["statistic"] == pytest.approx(fit.f_test(np.eye(6)[-2:]).fvalue)
    assert result["df1"] == 2 and 30 < result["df2"] < 34
    assert pool_test([MODELS["multinomial"][0](table) for table in completed()], "y")["df1"] == 2


def test_fits_that_answer_different_questions_are_refused():
    table = completed()[0]
    fit = smf.ols("y ~ x + g", table).fit()
    assert np.allclose(pool([fit, smf.ols("y ~ g + x", table).fit()]), pool([fit, fit]))
    for other, message in [
        (smf.ols("y ~ x", table).fit(), r"differ in the terms \['g'\]"),
        (smf.ols("y ~ x + g", table[1:]).fit(), "used 39 rows"),
        (smf.ols("y ~ x + g", table), "not a fitted model"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            pool([fit, other])
    with pytest.raises(ValueError, match="terms lists 'z'"):
        pool_test([fit, fit], ["x", "z"])


# pooling.R says how these were made.
MICE = pd.read_csv(Path(__file__).with_name("pooling.csv"), header=None).groupby(0)[1].agg(list)
TERMS = ["estimate", "std_error", "df", "missing_information"]
SCALAR = ["estimate", "lower", "upper", "std_error", "df"]
NESTED = {
    "linear": (smf.ols, "y ~ C(g) + x", "y ~ x", {}),
    "logistic": (smf.logit, "event ~ y + x + site", "event ~ site", {}),
    "poisson": (smf.glm, "site ~ y + x", "site ~ x", {"family": sm.families.Poisson()}),
}


def nested_fits(name):
    model, larger, smaller, options = NESTED[name]
    return [
        [model(f, t, **options).fit(disp=0, tol=1e-13) for t in completed()]
        for f in (larger, smaller)
    ]


def as_in_mice(result, name):
    return np.ravel(result, "F").tolist() == pytest.approx(MICE[name], rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("name", NESTED)
@pytest.mark.parametrize("method", ["D2", "D3"])
def test_d2_and_d3_agree_with_mice(name, method):
    fits, null = nested_fits(name)
    assert as_in_mice(pool_test(fits, null=null, method=method), f"{method} {name}")


def test_d2_takes_bare_statistics_and_d1_a_smaller_model():
    fits, null = nested_fits("linear")
    wald = [2 * fit.f_test(np.eye(4)[1:3]).fvalue for fit in fits]
    assert as_in_mice(pool_test(wald, method="D2", df=2), "D2 linear")
    assert pool_test(fits, null=null).equals(pool_test(fits, "g"))
    assert pool_test([6.0] * 3, method="D2", df=2)["p_value"] == pytest.approx(np.exp(-3))


@pytest.mark.parametrize(
    "analysis",
    [
        lambda f, t: smf.mnlogit("g ~ " + f, t).fit(disp=0),
        lambda f, t: smf.phreg("np.exp(site) ~ " + f, t, status=t["event"].to_numpy()).fit(),
        lambda f, t: smf.glm("site ~ " + f, t).fit(),
    ],
)
def test_d3_without_gaps_is_the_likelihood_ratio(analysis):
    fit, null = (analysis(formula, completed()[0]) for formula in ("x + y", "x"))
    result = pool_test([fit] * 2, null=[null] * 2, method="D3")
    assert result["statistic"] * result["df1"] == pytest.approx(2 * (fit.llf - null.llf), abs=1e-6)


def test_contrasts_predictions_and_r_squared_agree_with_mice():
    linear, logistic = nested_fits("linear")[0], nested_fits("logistic")[0]
    contrasts = {"difference": {"C(g)[T.2]": 1, "C(g)[T.1]": -1}}
    contrasts["ratio"] = lambda b: b["C(g)[T.1]"] / b["C(g)[T.2]"]
    for name, row in pool(linear, contrasts=contrasts).iterrows():
        assert as_in_mice(row[SCALAR], name)
    row = pd.DataFrame({"x": [0.5], "g": 2, "y": 1, "site": 3})
    assert as_in_mice(pool(linear, predict=row)[SCALAR], "mean")
    binomial = sm.families.Binomial()
    glms = [smf.glm(NESTED["logistic"][1], t, family=binomial).fit(tol=1e-14) for t in completed()]
    for fits in (logistic, glms):
        assert as_in_mice(pool(fits, predict=row)[SCALAR], "probability")
    for kind in ("plain", "adjusted"):
        columns = ["estimate", "lower", "upper", "missing_information"]
        assert as_in_mice(pool(linear, r_squared=kind)[columns], kind)


def test_the_interval_of_a_small_r_squared_starts_at_zero():
    fits = [smf.ols("y ~ x", table).fit() for table in completed()]
    assert pool(fits, r_squared="plain")["lower"].item() == 0


@pytest.fixture(scope="module")
def tables():
    """The tables of `completed`, as if `sample` had drawn them."""
    gappy = completed()[0].mask(np.eye(40, 5, dtype=bool) & (np.arange(5) == 2))
    drawn = ChainedImputer(group=None, time=None).fit(gappy).sample(gappy, 5)
    drawn[:] = [table.assign(time=np.exp(table["y"])) for table in completed()]
    return drawn


@pytest.mark.filterwarnings("ignore")
def test_lifelines_agrees_with_mice(tables):
    lifelines = pytest.importorskip("lifelines")

    def cox(table, **options):
        exact = {"precision": 1e-12, "r_precision": 1e-15}
        fitter = lifelines.CoxPHFitter()
        return fitter.fit(table, "time", "event", formula="x + g", fit_options=exact, **options)

    assert as_in_mice(tables.pool(cox)[TERMS], "cox")
    assert as_in_mice(tables.pool(lambda t: cox(t, cluster_col="site"))[TERMS], "clustered cox")
    clustered = [cox(tables[0], cluster_col="site")] * 2
    with pytest.raises(ValueError, match="how many clusters"):
        pool(clustered)
    with pytest.raises(ValueError, match="no covariances"):
        pool_test(clustered, ["x", "g"], 8)
    fit = lifelines.WeibullAFTFitter().fit(tables[0], "time", "event", formula="x + g")
    assert np.allclose(pool([fit] * 2)["std_error"], fit.standard_errors_)


def test_linearmodels_is_read_with_its_clusters(tables):
    models = pytest.importorskip("linearmodels")
    formula = "y ~ 1 + C(g) + x"
    plain = tables.pool(
        lambda t: models.IV2SLS.from_formula(formula, t).fit(cov_type="unadjusted", debiased=True)
    )
    assert as_in_mice(plain[TERMS], "linear")
    table = tables[0].assign(visit=np.arange(1, 41) % 5)
    panel = models.PanelOLS.from_formula(
        "y ~ x + EntityEffects", table.set_index(["site", "visit"])
    )
    iv = models.IV2SLS.from_formula("y ~ 1 + [x ~ g]", table)
    for fit, df in [
        (panel.fit(), 30),
        (panel.fit(cov_type="clustered", cluster_entity=True), 8),
        (panel.fit(cov_type="clustered", cluster_time=True), 4),
        (iv.fit(cov_type="clustered", clusters=table["site"]), 8),
    ]:
        assert np.allclose(pool([fit] * 2), pool([fit.params] * 2, [fit.std_errors**2] * 2, df))
    with pytest.raises(ValueError, match="how many clusters"):
        pool([panel.fit(cov_type="clustered", clusters=panel.dependent.dataframe.gt(0) * 1)] * 2)


@pytest.mark.parametrize("as_array", [False, True])
def test_a_vector_autoregression_keeps_its_names(as_array):
    table = completed()[0][["y", "event"]].set_axis(["y1", "y2"], axis=1)
    named, fit = (
        sm.tsa.VAR(each).fit(2) for each in (table, table.to_numpy() if as_array else table)
    )
    for (equation, term), row in pool([fit] * 2).iterrows():
        expected = named.params.loc[term, equation], named.stderr.loc[term, equation]
        assert (row["estimate"], row["std_error"]) == pytest.approx(expected)


def test_an_analysis_must_say_what_its_variances_are(tables):
    for ambiguous in (lambda t: [t.x.mean(), t.y.mean()], lambda t: t.mean(), lambda t: 1.0):
        with pytest.raises(TypeError, match='"estimate": q, "variance": u'):
            tables.pool(ambiguous)
    named = tables.pool(lambda t: {"estimate": t.y.mean(), "variance": t.y.sem() ** 2})
    assert named.equals(tables.pool(lambda t: (t.y.mean(), t.y.sem() ** 2)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, n: pool(f, contrasts={"a": {"z": 1}}), "weights for some of"),
        (lambda f, n: pool(f, contrasts=[0, 1]), "contrasts must map"),
        (lambda f, n: pool(f, contrasts={"a": lambda b: np.nan}), "not finite"),
        (lambda f, n: pool(f, contrasts={"a": {"x": 1}}, r_squared="plain"), "only one of"),
        (lambda f, n: pool(f, predict=pd.DataFrame({"x": [1, np.nan], "g": 1})), "no gaps"),
        (lambda f, n: pool_test(f), "either terms"),
        (lambda f, n: pool_test(n, null=f), "only some of the terms"),
        (lambda f, n: pool_test(f, "g", method="D3"), "as null"),
        (lambda f, n: pool_test([1.0, 2.0], method="D2"), "and df"),
        (
            lambda f, n: pool_test([e.model.fit(cov_type="HC1") for e in f], null=n, method="D3"),
            "Use D1",
        ),
    ],
)
def test_a_request_that_cannot_be_met_says_why(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(*nested_fits("linear"))


def test_the_file_for_r_has_the_bytes_that_r_writes(tmp_path):
    table = pd.DataFrame({"y": np.sin(np.arange(30.0))}, pd.Index(np.arange(30) + 7, name="id"))
    table["level"] = pd.Categorical(["low", "high"] * 15, ["low", "high"], ordered=True)
    table.loc[7, "y"] = np.nan
    drawn = ChainedImputer().fit(table).sample(table, 2)
    assert drawn.long()["id"].tolist() == list(range(7, 37)) * 3
    drawn.to_rds(tmp_path / "long.rds")
    written = gzip.decompress((tmp_path / "long.rds").read_bytes()).hex()
    # From serialize(x, NULL, version = 2): the start of 90 doubles led by NA, and of a factor.
    assert "0000000e0000005a7ff00000000007a2" in written
    assert "0000030d0000005a0000000100000002" in written
