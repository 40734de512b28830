"""Rubin's rules against a case worked by hand, and against their textbook form."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from mdmissing import pool, pool_test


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
    "mixed": (lambda t: smf.mixedlm("I(y + site) ~ x", t, groups=t["site"]).fit(), 38),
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
