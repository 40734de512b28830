"""Numbers with cells such as <0.4 among them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from mdmissing import AutoImputer, ChainedImputer, GlobalImputer, LocalImputer
from mdmissing.chained.censored import Truncated, fit_tobit

IMPUTERS = [AutoImputer, ChainedImputer]


def study(n=300, seed=0):
    """Return a complete table in which log(lead) is normal, and it with lead below 0.6 censored."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=n)
    score = 0.8 * x + 0.6 * rng.normal(size=n)
    lead = np.exp(score).round(3)
    truth = pd.DataFrame({"x": x, "lead": lead, "z": score + 0.3 * rng.normal(size=n)})
    return truth, truth.assign(lead=np.where(lead < 0.6, "<0.6", lead.astype(str)))


@pytest.fixture(scope="module", params=IMPUTERS)
def fitted(request):
    return request.param(n_jobs=1).fit(study()[1])


def completions(imputer, X):
    return [imputer.transform(X), *imputer.sample(X, 3)]


def test_truncated_distributions_agree_with_scipy():
    rng = np.random.default_rng(0)
    centre, deviation = rng.normal(0, 9, 200), rng.uniform(0.3, 3, 200)
    ends = np.sort(rng.normal(0, 3, (200, 2)))
    ends[:60, 0], ends[60:120, 1] = -np.inf, np.inf
    ours = Truncated(centre, deviation, ends, False)
    theirs = stats.truncnorm(*((ends.T - centre) / deviation), centre, deviation)
    np.testing.assert_allclose(ours.mean(), theirs.mean(), atol=1e-5)
    np.testing.assert_allclose(ours.quantile(0.2), theirs.ppf(0.2), atol=1e-6)


def test_the_fit_agrees_with_scipy_on_both_sides_and_its_draws_with_repeated_samples():
    rng, one = np.random.default_rng(0), np.ones((1, 1000))
    ends = np.array([[-np.inf, np.inf]])

    def fit(y):
        return fit_tobit(one, y.clip(9, 13), 1.0 * (y < 9) - (y > 13), may_log=False)

    model = fit(y := rng.normal(10, 2, 1000))
    law, beyond = model.given(one[:, :1], ends), (y < 9, y > 13)
    data = stats.CensoredData(
        y[~(beyond[0] | beyond[1])], left=[9] * sum(beyond[0]), right=[13] * sum(beyond[1])
    )
    np.testing.assert_allclose([*law.centre, *law.deviation], stats.norm.fit(data), atol=0.01)
    drawn = [model.drawn(rng).given(one[:, :1], ends).centre for _ in range(300)]
    repeated = [fit(rng.normal(10, 2, 1000)).given(one[:, :1], ends).centre for _ in range(300)]
    assert np.std(drawn) == pytest.approx(np.std(repeated), rel=0.15)


def test_cells_come_back_as_numbers_near_the_truth(fitted):
    truth, X = study()
    below = truth["lead"] < 0.6
    for filled in completions(fitted, X):
        assert filled["lead"].dtype == float
        assert filled["lead"][below].between(0, 0.6, "neither").all()
        pd.testing.assert_frame_equal(filled[~below], truth[~below])
        assert filled["lead"][below].mean() == pytest.approx(truth["lead"][below].mean(), abs=0.04)
    assert fitted.transform(X)["lead"][below].corr(truth["lead"]) > 0.7


def test_every_spelling_and_new_limits_are_obeyed_against_the_rest_of_the_row(fitted):
    cells = [
        "<0.01",
        "< 0.4",
        "<=0.4",
        "≤0.4",
        "<1e-3",
        ">200",
        ">= 3",
        "≥3",
        "3+",
        "<-1",
        1.5,
        None,
    ]
    low = np.array([0, 0, 0, 0, 0, 200, 3, 3, 3, -np.inf, 1.5, 0])
    high = np.array([0.01, 0.4, 0.4, 0.4, 1e-3, *[np.inf] * 4, -1, 1.5, np.inf])
    X = pd.DataFrame({"x": np.linspace(1, -1, 12), "lead": cells, "z": np.linspace(1, -1, 12)})
    for filled in completions(fitted, X[:6]) + completions(fitted, X[6:]):
        rows = filled.index
        assert filled["lead"].between(low[rows], high[rows]).all()


def test_a_fill_does_not_depend_on_the_batch(fitted):
    X = study(40, 1)[1]
    X.loc[::3, "z"] = X.loc[::4, "x"] = np.nan
    alone = pd.concat(fitted.transform(X[i : i + 1]) for i in range(len(X)))
    pd.testing.assert_frame_equal(alone, fitted.transform(X))


def test_a_batch_without_limits_comes_back_numeric(fitted):
    truth, X = study()
    detected = truth["lead"] >= 0.6
    for batch in (X[detected], truth[detected]):
        pd.testing.assert_frame_equal(fitted.transform(batch), truth[detected])


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_limits_may_first_appear_in_a_batch(imputer):
    truth, X = study(100, 1)
    below = truth["lead"] < 0.6
    for filled in completions(imputer(n_jobs=1).fit(study()[0]), X):
        assert filled["lead"][below].between(0, 0.6, "neither").all()
        assert filled["lead"][below].corr(truth["lead"]) > 0.4


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_ordinary_gaps_are_unbiased_and_censored_cells_inform_other_columns(imputer):
    truth, X = study(900)
    X.loc[::3, "lead"] = X.loc[1::3, "z"] = None
    model = imputer(n_jobs=1).fit(X[["lead", "z"]])
    low_lead = X["lead"].isna() & (truth["z"] < -0.8)
    low_z = X["z"].isna() & (X["lead"] == "<0.6")
    for filled in completions(model, X[["lead", "z"]]):
        for name, rows, error in [("lead", low_lead, 0.12), ("z", low_z, 0.25)]:
            assert filled[name][rows].mean() == pytest.approx(truth[name][rows].mean(), abs=error)


def test_a_relation_settles_a_censored_cell_unless_it_breaks_the_limit():
    a, b = np.random.default_rng(0).lognormal(size=(2, 200)).round(2)
    model = ChainedImputer().fit(pd.DataFrame({"a": a, "b": b, "total": (a + b).round(2)}))
    X = pd.DataFrame({"a": "<0.4", "b": 1.0, "total": [1.13, None, 3.0]})
    for filled in completions(model, X):
        assert filled["a"].between(0, 0.4, "neither").all()
        np.testing.assert_allclose(filled["a"][:2] + 1, filled["total"][:2])


def test_polars_frames_and_object_arrays():
    X = study()[1]
    expected = ChainedImputer().fit_transform(X)["lead"].tolist()
    frame = ChainedImputer().fit_transform(pl.DataFrame(X.to_dict("list")))
    assert frame["lead"].dtype == pl.Float64 and frame["lead"].to_list() == expected
    assert ChainedImputer().fit_transform(X.to_numpy(object))[:, 1].tolist() == expected


def test_explain_gives_intervals_on_the_right_side():
    truth, X = study(600)
    X.loc[0, "x"] = np.nan
    lines = AutoImputer(n_jobs=1).fit(X).explain(X).query("column == 'lead'")
    true = truth["lead"][lines["row"]].to_numpy()
    assert len(lines) == np.sum(X["lead"] == "<0.6")
    assert set(lines["source"]) == {"censored: at most 0.6"}
    assert lines["lower"].min() > 0 and lines["upper"].max() < 0.6
    assert 0.82 < np.mean((lines["lower"] <= true) & (true <= lines["upper"])) < 0.97


def test_declarations_hold():
    truth, X = study()
    below = truth["lead"] < 0.6
    for filled in completions(ChainedImputer(bounds={"lead": (0.3, None)}).fit(X), X):
        assert filled["lead"][below].between(0.3, 0.6).all()
    with pytest.raises(ValueError, match="censored outside its bounds"):
        ChainedImputer(bounds={"lead": (0.6, None)}).fit(X)
    for filled in completions(ChainedImputer(keep="lead").fit(X), X):
        pd.testing.assert_frame_equal(filled, X)
    assert ChainedImputer(add_indicator=True).fit_transform(X).iloc[:, 3].equals(below)


def test_a_panel_with_new_rows_and_a_shift():
    truth, X = study()
    X = X.assign(unit=np.arange(300) % 30, day=np.arange(300) // 30)
    X.loc[::7, "lead"] = None
    model = ChainedImputer(group="unit", time="day").fit(X[:240])
    for filled in model.sample(X, 2, shift={"lead": 5}, n_sweeps=3):
        assert filled["lead"][X["lead"] == "<0.6"].between(0, 0.6, "neither").all()
        assert filled["lead"][::7].min() > 4


@pytest.mark.parametrize("scale", [["0", "1", "2", "3+"], ["<1", "1", "2", "3", "4", "5", "6"]])
def test_short_scales_stay_labels(scale):
    X = pd.DataFrame({"v": [*scale * 10, None], "x": np.arange(10 * len(scale) + 1)})
    filled = ChainedImputer().fit_transform(X)["v"]
    assert filled[:-1].tolist() == scale * 10 and filled.iloc[-1] in scale


@pytest.mark.parametrize("imputer", [GlobalImputer, LocalImputer])
def test_other_imputers_refuse_and_name_those_that_do_not(imputer):
    truth, X = study(60)
    with pytest.raises(ValueError, match=r"'<0\.6'.*AutoImputer and ChainedImputer"):
        imputer().fit(X)
    with pytest.raises(ValueError, match=r"'<0\.6'.*AutoImputer and ChainedImputer"):
        imputer().fit(truth).transform(X)
