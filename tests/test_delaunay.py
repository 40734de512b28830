"""The Delaunay classifier against SciPy, its optimality conditions and awkward tables."""

import doctest
import math
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.interpolate import LinearNDInterpolator
from scipy.optimize import nnls
from scipy.spatial import Delaunay, QhullError
from sklearn.datasets import make_moons
from sklearn.exceptions import NotFittedError

from mdmissing import DelaunayClassifier
from mdmissing.datasets import load
from mdmissing.delaunay import classifier
from mdmissing.delaunay.core import (
    active_set,
    adjacency,
    bandwidths,
    build_patches,
    patch_corners,
    smooth,
    virtual_simplices,
)
from mdmissing.delaunay.points import Points, distinct_rows
from mdmissing.delaunay.published import (
    cast_rays,
    fit_published,
    most_simplices,
    on_positive_side,
    settle,
    triangulate,
)
from mdmissing.delaunay.solver import BallSearch, prepare, solve

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
both_methods = pytest.mark.parametrize("method", ["implicit", "published"])


def normalised(X):
    return X / np.abs(X).max()


TABLES = {
    "gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "lattice": lambda rng, n, d: rng.integers(1, 4, (n, d)).astype(float),
    "flat": lambda rng, n, d: (
        rng.normal(size=(n, (d + 1) // 2)) @ rng.normal(size=((d + 1) // 2, d))
    ),
    "line": lambda rng, n, d: np.outer(rng.normal(size=n), rng.normal(size=d)),
    "sphere": lambda rng, n, d: (X := rng.normal(size=(n, d))) / np.linalg.norm(X, axis=1)[:, None],
    "near duplicates": lambda rng, n, d: (
        rng.normal(size=(n, d))[rng.integers(n // 3, size=n)]
        + 10.0 ** rng.integers(-14, -5) * rng.normal(size=(n, d))
    ),
    "mixed units": lambda rng, n, d: rng.normal(size=(n, d)) * np.logspace(0, -5, d),
    "outlier": lambda rng, n, d: np.r_[1e9 * np.ones((1, d)), rng.normal(size=(n - 1, d))],
}


@pytest.mark.parametrize("d", [2, 3, 4, 5, 6])
@pytest.mark.parametrize("seed", range(3))
def test_rays_scipy_and_the_solver_agree_inside_the_hull(d, seed):
    rng = np.random.default_rng([d, seed])
    X, y = rng.normal(size=(35, d)), rng.random(35) < 0.5
    queries = rng.dirichlet(np.full(35, 0.2), 150) @ X
    oracle = Delaunay(X)
    share = LinearNDInterpolator(oracle, y.astype(float))(queries)
    clear = np.abs(share - 0.5) > 1e-3

    patches = build_patches(X, virtual_simplices(oracle.simplices, y), y)
    for k in range(3):
        assert_array_equal(on_positive_side(patches, X[[k]], y[[k]], queries), share > 0.5)
    published = DelaunayClassifier("published", smoothing_iter=0).fit(X, y)
    assert_array_equal(published.predict(queries)[clear], share[clear] > 0.5)

    implicit = DelaunayClassifier(epsilon=1e-6, gamma=0).fit(X, y)
    assert_allclose(implicit.predict_proba(queries)[:, 1], share, atol=1e-3)
    supports = implicit.training_weights(queries).indices.reshape(-1, d + 1)
    assert_array_equal(supports, np.sort(oracle.simplices[oracle.find_simplex(queries)]))


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize(
    "epsilon, gamma, tolerance",
    [(1e-6, 0, 1e-9), (0.1, 0, 1e-9), (0.1, 0.3, 1e-7), (0.1, 300, 1e-9), (1e-6, 1e-3, 1e-4)],
)
def test_the_solver_ends_at_the_optimum_over_all_rows(kind, epsilon, gamma, tolerance):
    for seed, (n, d) in enumerate([(6, 1), (200, 1), (150, 2), (200, 4), (12, 20), (150, 60)]):
        rng = np.random.default_rng(seed)
        X = normalised(TABLES[kind](rng, n + 6, d))
        points = distinct_rows(X[:n])[0]
        masses = rng.choice([1, 1, 3, 10_000], len(points))
        far = rng.normal(size=(3, d)) * [[1], [10], [1e5]]
        queries = np.r_[X[-9:], (X[:4] + X[4:8]) / 2, np.zeros((1, d)), far]
        search = BallSearch(points, tree=seed % 2 == 0)
        w = solve(search, masses, prepare(search, masses, queries), epsilon, gamma).toarray()
        assert w.min() >= 0
        assert_allclose(w.sum(axis=1), 1)

        Y = points - queries[:, None]
        squares = (Y**2).sum(axis=2)
        h2 = np.sort(squares)[:, : d + 1].mean(axis=1, keepdims=True)
        gradient = np.einsum("qid,qd->qi", Y, np.einsum("qi,qid->qd", w, Y))
        gradient += epsilon * (squares / 2 + gamma * h2 * w / masses)
        level = (w * gradient).sum(axis=1, keepdims=True)
        scale = squares + (w * squares).sum(axis=1, keepdims=True) + h2
        assert (level - gradient <= tolerance * scale).all()
        assert gamma > 0 or (w > 0).sum(axis=1).max() <= d + 1


@pytest.mark.parametrize("epsilon, gamma", [(1e-4, 0), (0.1, 0), (0.1, 0.3), (0.1, 30)])
@pytest.mark.parametrize("d", [1, 3, 12])
def test_the_compiled_solvers_agree_with_the_chapters(epsilon, gamma, d):
    rng = np.random.default_rng(d)
    points, queries = np.split(rng.uniform(-1, 1, (90, d)), [80])
    search, masses = BallSearch(points), rng.integers(1, 4, 80)
    found = solve(search, masses, prepare(search, masses, queries), epsilon, gamma).toarray()
    for query, weights in zip(queries, found, strict=True):
        Y = points - query
        ridges = epsilon * gamma * bandwidths((Y**2).sum(axis=1), d) / masses
        assert_allclose(weights, active_set(Y, epsilon, ridges)[-1], atol=1e-5)


def test_outside_the_hull_the_weights_give_its_nearest_point():
    rng = np.random.default_rng(0)
    X, queries = rng.normal(size=(40, 3)), 6 * rng.normal(size=(20, 3))
    model = DelaunayClassifier(epsilon=1e-6, gamma=0).fit(X, X[:, 0] > 0)
    nearest = [nnls(np.r_[X.T, np.full((1, 40), 1e4)], np.r_[q, 1e4])[0] @ X for q in queries]
    assert_allclose(model.training_weights(queries) @ X, nearest, atol=1e-3)


@pytest.mark.parametrize("tree", [True, False])
@pytest.mark.parametrize("spread", [1, 1e-8])
def test_the_ball_search_is_exact(tree, spread):
    rng = np.random.default_rng(0)
    points, centres = np.split(0.5 + spread * rng.uniform(-0.5, 0.5, (3040, 4)), [3000])
    limits = spread**2 * rng.uniform(0, 0.06, 40)
    skip = rng.integers(-1, 3000, (40, 600), dtype=np.int32)
    found, _ = BallSearch(points, tree).inside(centres, limits, skip, 7)
    for centre, limit, skipped, answer in zip(centres, limits, skip, found, strict=True):
        distances = ((points - centre) ** 2).sum(axis=1)
        wanted = [i for i in distances.argsort() if distances[i] < limit and i not in skipped]
        assert set(answer) - {-1} == set(wanted[:7])


def test_a_query_between_tight_clusters_may_use_thousands_of_rows():
    rng = np.random.default_rng(0)
    y = np.arange(20_000) % 2
    X = y[:, None] + 1e-9 * rng.normal(size=(20_000, 3))
    model = DelaunayClassifier(gamma=1).fit(X, y)
    assert model.training_weights([[0.5] * 3]).nnz == 20_000
    assert_allclose(model.predict_proba([[0.5] * 3]), 0.5, atol=1e-3)


def test_the_leave_one_out_score_equals_refitting_without_each_row_and_its_copies():
    rng = np.random.default_rng(1)
    X = rng.integers(5, size=(40, 2))
    y = np.where(rng.random(40) < 0.15, rng.integers(3, size=40), X[:, 0] // 2)
    costs = np.array([1.0, 3, 0.5])
    options = {"metric": "euclidean", "class_weight": dict(enumerate(costs))}
    model = DelaunayClassifier(**options).fit(X, y)
    assert model.cv_losses_[model.gamma_] == min(model.cv_losses_.values())
    for gamma in (0.3, 3):
        scores, hits, weights = [], [], []
        for row, label in zip(X, y, strict=True):
            equal = (row == X).all(axis=1)
            copies = math.gcd(*np.bincount(y[equal]))
            out = np.flatnonzero(equal & (y == label))[:copies]
            refit = DelaunayClassifier(gamma=gamma, **options)
            refit.fit(np.delete(X, out, 0), np.delete(y, out))
            vote = refit.training_weights([row]) @ np.eye(3)[np.delete(y, out)]
            scores.append(((vote - np.eye(3)[label]) ** 2).sum())
            hits.append(vote[0, label])
            weights.append(costs[label] / copies)
        assert_allclose(model.cv_losses_[gamma], np.average(scores, weights=weights))
        etas = np.linspace(1e-4, 0.5, 5000)[:, None]
        rows = np.array(weights) * np.sum(weights / costs[y]) / np.sum(weights)
        likelihood = np.log((1 - etas) * hits + etas / 3) @ rows + np.log(etas[:, 0])
        fitted = DelaunayClassifier(gamma=gamma, **options).fit(X, y).label_smoothing_
        assert_allclose(fitted, etas[likelihood.argmax(), 0], atol=2e-4)


def thin_classes(n_rows):
    """Two classes that differ only across the direction in which all six columns move."""
    rng, y = np.random.default_rng(0), np.arange(n_rows) % 2
    X = rng.normal(size=(n_rows, 3)) @ rng.normal(size=(3, 6)) + 0.05 * rng.normal(size=(n_rows, 6))
    return X + np.outer(y, [0.2, -0.2, 0, 0, 0, 0]), y


def test_the_learned_metric_finds_a_thin_gap_and_its_weights_keep_the_users_units():
    X, y = thin_classes(700)
    learned = DelaunayClassifier().fit(X[:60], y[:60])
    plain = DelaunayClassifier(metric="euclidean").fit(X[:60], y[:60])
    assert learned.shrinkage_ < 1 == plain.shrinkage_
    assert learned.score(X[60:], y[60:]) > plain.score(X[60:], y[60:]) + 0.03
    exact = DelaunayClassifier(metric="learned", epsilon=1e-6, gamma=0).fit(X[:60], y[:60])
    inside = np.random.default_rng(0).dirichlet(np.ones(60), 5) @ X[:60]
    assert exact.shrinkage_ < 1
    assert_allclose(exact.training_weights(inside) @ X[:60], inside, atol=1e-3)


def test_emphasis_finds_two_telling_columns_among_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(900, 30)), np.arange(900) % 4
    X[:, :2] += 3 * np.c_[y % 2, y // 2]
    learned = DelaunayClassifier().fit(X[:300], y[:300])
    plain = DelaunayClassifier(metric="euclidean").fit(X[:300], y[:300])
    assert learned.emphasis_ > 1 == plain.emphasis_
    losses = [
        ((m.predict_proba(X[300:]) - np.eye(4)[y[300:]]) ** 2).sum() for m in (learned, plain)
    ]
    assert losses[0] < 0.9 * losses[1]


def test_the_learned_metric_needs_no_scaler():
    X, y = load("wine")
    model = DelaunayClassifier().fit(X[::2], y[::2])
    assert model.standardized_ and model.score(X[1::2], y[1::2]) > 0.95


def test_a_wide_table_of_noise_is_not_mistaken_for_signal():
    X = np.random.default_rng(0).normal(size=(60, 50))
    assert min(DelaunayClassifier().fit(X, np.arange(60) % 2).cv_losses_.values()) > 0.45


def test_doubling_the_table_changes_no_probability():
    X, y = thin_classes(150)
    once = DelaunayClassifier().fit(X[:100], y[:100])
    twice = DelaunayClassifier().fit(np.tile(X[:100], (2, 1)), np.tile(y[:100], 2))
    assert_allclose(twice.predict_proba(X[100:]), once.predict_proba(X[100:]), atol=1e-9)


def test_a_lookup_table_whose_rows_all_recur_is_remembered():
    rng = np.random.default_rng(0)
    X, table = rng.integers(6, size=(2000, 3)), rng.random((6, 6, 6)) < 0.5
    y = table[tuple(X.T)]
    assert DelaunayClassifier().fit(X[:1500], y[:1500]).score(X[1500:], y[1500:]) > 0.99


def test_as_published_the_hull_is_smoothed_too():
    X, y = [[0, 0], [0, 2], [4, 1]], [0, 0, 1]  # The patch runs from (2, 0.5) to (2, 1.5).
    for pin_hull, low in [(True, 0.5), (False, 0.9)]:
        points = Points.of(np.array(X, float), np.array(y), True, np.ones(2))[0]
        patches = fit_published(points, [(1, 0.4)], pin_hull).patches[0]
        heights = np.array([low - 0.01, low + 0.01])
        crossings = cast_rays(patches, np.c_[[1, 1], heights], np.c_[[3, 3], heights])
        assert crossings.tolist() == [0, 1]


def test_only_as_published_can_a_ray_pass_round_the_end_of_the_surface():
    X, y = make_moons(60, noise=0.1, random_state=0)
    queries = np.random.default_rng(0).uniform(-4, 4, (2000, 2))
    pinned, free = (
        DelaunayClassifier("published", smoothing_iter=0, pin_hull=pin).fit(X, y).predict(queries)
        for pin in (True, False)
    )
    inside = Delaunay(X).find_simplex(queries) >= 0
    assert_array_equal(pinned[inside], free[inside])
    assert (pinned != free).any()


@pytest.mark.parametrize("gamma", ["auto", 1])
def test_label_smoothing_is_slight_on_clean_labels_and_follows_the_noise(gamma):
    X, y = make_moons(600, noise=0.05, random_state=0)
    clean = DelaunayClassifier(gamma=gamma).fit(X, y)
    assert 1 / 601 <= clean.label_smoothing_ < 0.005
    assert 0 < clean.predict_proba(X).min() < 0.003
    noisy = DelaunayClassifier(gamma=gamma).fit(X, y ^ (np.arange(600) % 20 == 0))
    assert 0.01 < noisy.label_smoothing_ < 0.15


def test_noise_calls_for_more_smoothing():
    clean, noisy = (make_moons(400, noise=noise, random_state=0) for noise in (0.03, 0.4))
    assert DelaunayClassifier().fit(*clean).gamma_ < DelaunayClassifier().fit(*noisy).gamma_
    assert DelaunayClassifier("published").fit(*clean).smoothing_iter_ == 0
    assert DelaunayClassifier("published").fit(*noisy).smoothing_iter_ > 0


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_weights_are_the_prediction(class_weight):
    X, y = load("haberman")
    model = DelaunayClassifier(class_weight=class_weight).fit(X, y)
    queries = X.iloc[[5, 80, 5, 200]] + 0.25
    weights = model.training_weights(queries)
    indicators = y.to_numpy()[:, None] == model.classes_
    votes, eta = weights @ indicators.astype(float), model.label_smoothing_
    assert_allclose((1 - eta) * votes + eta / 2, model.predict_proba(queries))
    table = model.explain(queries)
    assert_array_equal(table["label"], y.to_numpy()[table["row"]])
    assert_array_equal(table["weight"], weights.toarray()[table["query"], table["row"]])
    assert table.groupby("query")["weight"].is_monotonic_decreasing.all()
    assert not hasattr(DelaunayClassifier("published"), "explain")


@both_methods
def test_row_order_units_and_constant_columns_change_nothing(method):
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(80, 3)).astype(float), rng.integers(3, size=80)
    queries, order = rng.integers(-1, 9, (40, 3)) / 2, rng.permutation(80)
    expected = DelaunayClassifier(method).fit(X, y).predict_proba(queries)
    for factor in (2.0**-900, 2.0**900):
        table, moved = (factor * np.c_[A + 1024, np.ones(len(A))] for A in (X[order], queries))
        model = DelaunayClassifier(method, n_jobs=2).fit(table, y[order])
        assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(moved), expected)


@both_methods
@pytest.mark.parametrize("kind", TABLES)
def test_degenerate_tables_give_probabilities(method, kind):
    for seed, (n, d) in enumerate([(3, 4), (4, 3), (30, 1), (50, 2), (40, 4)]):
        rng = np.random.default_rng(seed)
        X, y = TABLES[kind](rng, n, d), np.arange(n) % 3
        if (method, kind) == ("published", "outlier"):
            X[0] = 1e3
        model = DelaunayClassifier(method).fit(X, y)
        queries = np.r_[X, rng.normal(size=(5, d)), np.full((1, d), -1e308)]
        probabilities = model.predict_proba(queries)
        assert probabilities.min() >= 0
        assert_allclose(probabilities.sum(axis=1), 1)


@both_methods
def test_one_distinct_row_gives_the_class_shares(method):
    model = DelaunayClassifier(method).fit(np.ones((4, 2)), list("abbb"))
    shares = np.array([[0.25, 0.75]] * 2)
    eta = getattr(model, "label_smoothing_", 0)
    assert_allclose(model.predict_proba([[0, 5], [1, 1]]), (1 - eta) * shares + eta / 2)
    model = DelaunayClassifier(method).fit([[0, 0], [1, 1]], ["a", "b"])
    assert model.predict([[0.2, 0.1], [3, 0]]).tolist() == ["a", "b"]


@pytest.mark.parametrize("kind", ["gaussian", "lattice", "flat", "line", "sphere", "mixed units"])
def test_the_unsmoothed_surface_separates_the_training_points(kind):
    rng = np.random.default_rng(0)
    X = distinct_rows(TABLES[kind](rng, 70, 4))[0]
    y = rng.integers(3, size=len(X))
    assert_array_equal(DelaunayClassifier("published", smoothing_iter=0).fit(X, y).predict(X), y)


@pytest.mark.parametrize("kind", ["gaussian", "lattice"])
def test_after_smoothing_all_extreme_points_agree_as_references(kind):
    rng = np.random.default_rng(0)
    X = distinct_rows(
        rng.normal(size=(150, 3))
        if kind == "gaussian"
        else np.indices((5,) * 3).reshape(3, -1).T / 4
    )[0]
    positive, mesh = rng.random(len(X)) < 0.5, triangulate(X)
    virtual = virtual_simplices(mesh.simplices, positive)
    moved = smooth(mesh.vertices, adjacency(virtual, positive), mesh.on_hull, 10, 0.6)
    assert np.abs(moved - X).max() > 0.1
    patches, queries = (
        build_patches(moved, virtual, positive),
        rng.dirichlet([0.05] * len(X), 300) @ X,
    )
    votes = [on_positive_side(patches, moved[[k]], positive[[k]], queries) for k in mesh.corners]
    assert (votes == votes[0]).all()


def test_smoothing_follows_its_formula():
    rng = np.random.default_rng(0)
    X, positive = rng.normal(size=(30, 2)), rng.random(30) < 0.5
    virtual, pinned = virtual_simplices(Delaunay(X).simplices, positive), np.arange(30) < 5
    expected = X.copy()
    for i in range(5, 30):
        near = {j for s in virtual if i in s for j in s if j != i and positive[j] == positive[i]}
        if near:
            expected[i] = 0.7 * X[i] + 0.3 * X[list(near)].mean(axis=0)
    assert_allclose(smooth(X, adjacency(virtual, positive), pinned, 1, 0.3), expected)


@pytest.mark.parametrize("d", [2, 3, 4])
def test_a_ray_through_a_corner_of_the_surface_is_counted_once(d):
    X = np.r_[np.zeros((1, d)), np.eye(d), -np.eye(d)]
    positive = np.arange(len(X)) == 0
    virtual = virtual_simplices(triangulate(X).simplices, positive)
    ends = np.vstack([1.5 * patch_corners(X, simplex, positive) for simplex in virtual])
    assert (cast_rays(build_patches(X, virtual, positive), 0 * ends, ends) == 1).all()


def test_claims_come_before_shares():
    claims = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0]], dtype=bool)
    shares = np.array([[0.3, 0.3, 0.4], [0, 0, 1], [0.1, 0.2, 0.7]])
    assert settle(claims, shares).argmax(axis=1).tolist() == [2, 0, 1]


@pytest.mark.parametrize("shape", [(30, 9), (200, 8), (1000, 6), (70_000, 3)])
def test_a_hopeless_size_is_refused_before_qhull_starts(shape, monkeypatch):
    monkeypatch.setattr(
        "mdmissing.delaunay.published.Delaunay", lambda *a, **k: pytest.fail("Qhull started")
    )
    X, model = np.random.default_rng(0).normal(size=shape), DelaunayClassifier("published")
    with pytest.raises(ValueError, match="method='implicit'"):
        model.fit(X, X[:, 0] > 0)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_quadratic_growth_is_refused_and_the_bound_holds():
    t = np.linspace(-1, 1, 5_000)
    X = np.r_[np.c_[t, 0 * t, 0 * t], np.c_[0 * t, t, 0 * t + 1]]
    with pytest.raises(ValueError, match="samples predict.*method='implicit'"):
        DelaunayClassifier("published").fit(X, X[:, 2])
    curve = np.linspace(0.1, 1, 20)[:, None] ** [1, 2, 3]
    assert 0.85 * most_simplices(20, 3) < len(Delaunay(curve).simplices) <= most_simplices(20, 3)


def test_an_outlier_that_swamps_qhull_is_refused_and_leaves_the_default_unharmed():
    rng = np.random.default_rng(0)
    X, y = TABLES["outlier"](rng, 300, 3), rng.random(300) < 0.5
    with pytest.raises(ValueError, match="orders of magnitude.*method='implicit'"):
        DelaunayClassifier("published").fit(X, y)
    model, queries = DelaunayClassifier(gamma=1), rng.normal(size=(50, 3))
    expected = model.fit(X[1:], y[1:]).predict_proba(queries)
    assert_allclose(model.fit(X, y).predict_proba(queries), expected, atol=1e-9)


def test_a_qhull_error_is_translated(monkeypatch):
    def fail(*arguments, **options):
        raise QhullError("QH6154")

    monkeypatch.setattr("mdmissing.delaunay.published.Delaunay", fail)
    with pytest.raises(ValueError, match="too nearly flat.*method='implicit'"):
        DelaunayClassifier("published").fit(*make_moons(30, random_state=0))


@pytest.mark.parametrize(
    "name, value",
    [
        ("epsilon", 0),
        ("epsilon", np.nan),
        ("gamma", -1),
        ("gamma", 1e-9),
        ("gamma", None),
        ("smoothing_iter", 1.5),
        ("smoothing_step", 1),
        ("n_jobs", 0),
        ("verbose", "yes"),
    ],
)
def test_a_parameter_out_of_range_is_named(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        DelaunayClassifier(**{name: value}).fit([[0], [1]], [0, 1])


@both_methods
@pytest.mark.filterwarnings("ignore:IProgress")
def test_verbose_shows_progress(method, capsys):
    DelaunayClassifier(method, verbose=True).fit(*make_moons(30, random_state=0))
    assert "Choosing" in capsys.readouterr().err


def test_the_docstring_example():
    assert doctest.testmod(classifier) == (0, 4)
