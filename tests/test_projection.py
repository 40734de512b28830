"""The projection onto a row's constraints, against a general minimiser and brute force."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from mdmissing import AutoImputer, ChainedImputer, ampute
from mdmissing.structure.constraints import Guesses, likeliest_levels
from mdmissing.structure.core import least_feasible_move, project_numbers
from mdmissing.structure.discovery import discover
from mdmissing.structure.formulas import Formula, Logarithm, Term
from mdmissing.structure.lookups import Lookup
from mdmissing.structure.pairwise import Exclusion, Order
from mdmissing.tables.data import read_data

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_the_active_set_agrees_with_a_general_minimiser():
    rng = np.random.default_rng(0)
    slopes, one_sided = rng.normal(size=(60, 7, 5)), np.arange(7) >= 2
    slack = rng.exponential(size=(60, 7)) * one_sided
    misses = -np.einsum("rck,rk->rc", slopes, 2 * rng.normal(size=(60, 5))) - slack
    moves = least_feasible_move(slopes, misses, one_sided)
    for A, r, found in zip(slopes, misses, moves, strict=True):
        conditions = [
            {"type": "eq", "fun": lambda u, A=A, r=r: (A @ u + r)[:2]},
            {"type": "ineq", "fun": lambda u, A=A, r=r: -(A @ u + r)[2:]},
        ]
        best = minimize(lambda u: u @ u, np.zeros(5), constraints=conditions, tol=1e-12)
        assert found == pytest.approx(best.x, abs=1e-4)


def test_a_sum_a_product_an_order_and_limits_are_met_by_the_least_move():
    rng = np.random.default_rng(0)
    terms, logs = [Term(i, 0) for i in (3, 0, 1, 2)], [Logarithm(i, 0) for i in (4, 0, 1)]
    rules = [
        Formula((3, 0, 1, 2), 0, 0, tuple(terms), np.array([-1.0, 1, 1, 1]), 0.0),
        Formula((4, 0, 1), 0, 0, tuple(logs), np.array([-1.0, 1, 1]), 0.0),
        Order((0, 1), 0, 0),
    ]
    parts = np.column_stack([np.sort(rng.uniform(3, 9, (40, 2))), rng.uniform(0, 1, 40)])
    truth = np.column_stack([parts, parts.sum(axis=1), parts[:, 0] * parts[:, 1]])
    spread = rng.uniform(0.3, 1, truth.shape) * [1, 1, 1, 0, 0]
    guesses = np.abs(truth + spread * rng.normal(size=truth.shape))
    found = project_numbers(rules, guesses, spread, np.tile([0, np.inf], (5, 1)))
    for x, m, s, t in zip(found, guesses, spread, truth, strict=True):
        conditions = [
            {"type": "eq", "fun": lambda x, t=t: [x.sum() - t[3], x[0] * x[1] - t[4]]},
            {"type": "ineq", "fun": lambda x: [x[1] - x[0], x[2]]},
        ]
        cost = lambda x, m=m, s=s: np.sum(((x - m[:3]) / s[:3]) ** 2)  # noqa: E731
        best = minimize(cost, t[:3], constraints=conditions, tol=1e-12)
        assert x == pytest.approx([*best.x, *t[3:]], abs=2e-3)


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("draws", [False, True])
def test_a_sum_and_a_product_that_share_cells_both_hold(whole, draws):
    parts = np.random.default_rng(0).uniform(2, 30, (400, 3))
    X = pd.DataFrame(parts.round() if whole else parts, columns=[*"abc"])
    X = X.assign(total=X.sum(axis=1), area=X["a"] * X["b"])
    X.loc[:29, [*"abc"]] = np.nan
    filled = ChainedImputer().fit(X).sample(X, 1)[0] if draws else AutoImputer().fit_transform(X)
    np.testing.assert_allclose(filled[[*"abc"]].sum(axis=1), X["total"], rtol=1e-5)
    np.testing.assert_allclose(filled["a"] * filled["b"], X["area"], rtol=1e-5)
    assert (filled >= 0).all(axis=None) and not (whole and (filled % 1).any(axis=None))


def test_rows_that_need_nothing_and_observed_errors_are_left_alone():
    X = pd.DataFrame(np.random.default_rng(0).integers(99, size=(300, 3))).astype(float)
    X[3] = X[0] + X[1]
    X.loc[0, 3] += 40
    constraints = discover(read_data(X)).constraints
    spread = np.array([[0, 0, 1.0, 0], [1, 1, 1, 0]])
    assert np.array_equal(constraints.project(Guesses(X[:2].to_numpy(), spread)), X[:2])
    assert [rule.exceptions for rule in constraints.rules if rule.kind == "formula"] == [1]


@pytest.mark.parametrize("seed", range(3))
def test_the_likeliest_levels_are_those_of_a_brute_force(seed):
    rng = np.random.default_rng(seed)
    (label,) = read_data(pd.DataFrame({"x": [*"abcd"] * 9})).schema.types
    tables = np.pad(rng.random((2, 4, 4)) < 0.5, [(0, 0), (0, 1), (0, 1)])
    rules = [Exclusion((i, i + 1), 0, 0, (label, label), tables[i]) for i in range(2)]
    chances, values = rng.dirichlet(np.ones(4), (3, 50)), rng.integers(4, size=(50, 3)) + 0.0
    open_cells = rng.random((50, 3)) < 0.7
    options = {i: (np.arange(4.0), chances[i]) for i in range(3)}
    for n, found in enumerate(likeliest_levels(rules, values, open_cells, options)):
        levels = [range(4) if open_cells[n, i] else [int(values[n, i])] for i in range(3)]
        scores = {
            (a, b, c): np.prod(chances[range(3), n, [a, b, c]]) - tables[0, a, b] - tables[1, b, c]
            for a, b, c in product(*levels)
        }
        assert tuple(found) == max(scores, key=scores.get)


def test_an_exclusion_is_listed_and_drawn_cells_obey_it():
    rng = np.random.default_rng(0)
    job = rng.choice(["none", *"abcd"], 800, p=[0.4, 0.15, 0.15, 0.15, 0.15])
    X = pd.DataFrame({"job": job, "wage": (job != "none") * rng.normal(900, 99, 800)})
    model = ChainedImputer().fit(X := ampute(X.assign(age=rng.normal(40, 9, 800)), 0.2))
    (line,) = model.relations_["relation"]
    assert line == "job = none excludes wage != 0, and 4 more"
    for table in model.sample(X, 2):
        assert table["job"].eq("none").eq(table["wage"] == 0).all()


def test_two_columns_are_a_key(real_table):
    truth = real_table("gt/pizzaplace", 2000)[["name", "size", "type", "price"]]
    X = ampute(truth, 0.1)
    pairs = truth["name"] + truth["size"]
    settled = X[["name", "size"]].notna().all(axis=1) & X["price"].isna()
    settled &= pairs.isin(pairs[X[["name", "size", "price"]].notna().all(axis=1)])
    prices = truth.groupby(["name", "size"])["price"].first()
    for filled in AutoImputer().fit_transform(X), ChainedImputer().fit(X).sample(X, 1)[0]:
        assert settled.sum() > 100 and filled["price"][settled].equals(truth["price"][settled])
        listed = filled.join(prices.rename("listed"), on=["name", "size"]).dropna()
        assert listed["price"].eq(listed["listed"]).mean() > 0.995


def test_a_key_s_number_is_the_same_in_every_call():
    rule = Lookup((0, 1, 2), 0, 0, np.empty(0), np.empty(0), True, False)
    rows = np.array([[1.0, 2, 0], [2, 1, 0], [1, 2, 5], [np.nan, 2, 0]])
    keys = rule.key_of(rows)
    assert keys[0] == keys[2] == rule.key_of(rows[:1])[0] != keys[1] and np.isnan(keys[3])


def test_one_column_that_nearly_gives_another_makes_no_key_of_two():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.integers(5, size=(600, 5)))
        X[5] = np.where((X[0] == 0) & (rng.random(600) < 0.1), 7, X[0] // 2)
        rules = discover(read_data(X)).constraints.rules
        assert not any(len(rule.members) > 2 for rule in rules)


@pytest.mark.parametrize("seed", range(3))
def test_a_trait_keeps_its_lookup_from_the_coarsest_key(seed):
    rng = np.random.default_rng(seed)
    room = rng.integers(120, size=1500)
    school = room // 4
    X = pd.DataFrame({"class": [f"c{i}" for i in room], "school": [f"s{i}" for i in school]})
    X["budget"] = np.where(school < 5, np.nan, rng.normal(size=30)[school])
    X["sector"] = np.where(school < 3, np.nan, rng.integers(2, size=30)[school])
    X["teacher"], X["mark"] = rng.normal(size=120)[room], rng.normal(size=1500)
    found = {r.describe(X.columns) for r in discover(read_data(X)).constraints.binding}
    assert {"school gives budget", "school gives sector", "class gives teacher"} <= found
