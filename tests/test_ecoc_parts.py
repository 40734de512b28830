"""The codes, decoders and searches, each against a slow and obvious oracle."""

import warnings
from itertools import combinations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.optimize import linprog
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from mdmissing.ecoc import codes, core, decoding, learners, schemes
from mdmissing.ecoc.core import distances, likelihood_distances
from mdmissing.ecoc.decoding import Validation
from mdmissing.ecoc.learners import LearnerBank
from mdmissing.ecoc.rows import copy_sets, effective_size, outlier_rows, stratified_folds
from mdmissing.ecoc.schemes import clearly_beats

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def gaussians(rng, n_classes=6, n_rows=120):
    y = rng.permutation(n_rows) % n_classes
    return 1.5 * rng.normal(size=(n_classes, 4))[y] + rng.normal(size=(n_rows, 4)), y


def assert_valid(code):
    columns = [tuple(column) for column in code.T.tolist()]
    assert all(1 in column and -1 in column for column in columns)
    assert len({*columns, *(tuple(-a for a in column) for column in columns)}) == 2 * len(columns)
    assert all((first * second == -1).any() for first, second in combinations(code, 2))


@pytest.mark.parametrize("K", [2, 3, 4, 7])
def test_classical_codes(K):
    lengths = {
        core.one_vs_rest: K if K > 2 else 1,
        core.one_vs_one: K * (K - 1) // 2,
        core.exhaustive: 2 ** (K - 1) - 1,
    }
    for build, length in lengths.items():
        assert build(K).shape == (K, length)
        assert_valid(build(K))
    two_sided = [c for c in product([-1, 0, 1], repeat=K) if 1 in c and -1 in c]
    assert codes.count_dichotomies(K, dense=False) == len(two_sided) // 2


@pytest.mark.parametrize("dense", [True, False])
def test_random_codes_are_valid_from_the_shortest_length_to_the_longest(rng, dense):
    for K in (2, 3, 4, 5, 8, 9, 16, 33):
        least, most = (K - 1).bit_length(), min(codes.count_dichotomies(K, dense), 90)
        for n in {least, min(least + 1, most), (least + most) // 2, most}:
            code = codes.random_code(K, n, rng, dense)
            assert code.shape == (K, n)
            assert_valid(code)
            assert not dense or code.all()


def test_distances_follow_the_published_costs(rng):
    code, outputs = codes.random_code(5, 8, rng, dense=False), rng.uniform(-1, 1, (6, 8))
    trust, weights = rng.random((5, 8)), rng.random(8)
    expected, likelihood = np.zeros((2, 6, 5))
    for i, k, j in product(range(6), range(5), range(8)):
        costs = {1: 1 - trust[k, j], -1: trust[k, j], 0: 0.5}
        expected[i, k] += weights[j] * costs[np.sign(outputs[i, j]) * code[k, j]]
        likelihood[i, k] -= np.log((1 + code[k, j] * outputs[i, j]) / 2)
    assert_allclose(distances(outputs, code, trust, weights), expected)
    assert_allclose(likelihood_distances(outputs, code), likelihood)


def test_quality_is_out_of_fold_and_weighted(rng):
    X, y = gaussians(rng)
    weights, splits = rng.uniform(0.5, 2, len(y)), stratified_folds(y, 3)
    code = codes.random_code(6, 5, rng)
    quality = LearnerBank(GaussianNB(), X, y, weights, splits).quality(code)
    for j, column in enumerate(code.T):
        truth = column[y] > 0
        guess = cross_val_predict(
            GaussianNB(), X, truth, cv=splits, params={"sample_weight": weights}
        )
        assert_allclose(quality.accuracy[j], accuracy_score(truth, guess, sample_weight=weights))
        assert_allclose(quality.f_measure[j], f1_score(truth, guess, sample_weight=weights))
        lists = [np.average((guess == truth)[y == k], weights=weights[y == k]) for k in range(6)]
        assert_allclose(quality.lists[:, j], lists)


def test_folds_are_stratified_and_keep_a_lone_row_for_training():
    y = np.r_[np.arange(30) % 3, 3]
    splits = stratified_folds(y, 5)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(30))
    for train, test in splits:
        assert np.bincount(y[test]).tolist() == [2, 2, 2]
        assert sorted([*train, *test]) == list(range(31))


@pytest.mark.parametrize("K, dense", [(6, True), (6, False), (40, True)])
def test_margins_match_the_whole_programme(rng, K, dense):
    code, p = codes.random_code(K, 20, rng, dense), rng.uniform(0.6, 1, 20)
    opposite = np.array([a * b == -1 for a, b in combinations(code, 2)])
    for apart, together in [(1.0, 0.0), (p, 1 - p), (2 * p - 1, 0.0)]:
        gains = np.where(opposite, apart, together)
        # Scaled to a margin of 1, the best weights are those with the least sum.
        best = 20 / linprog(np.ones(20), -gains, -np.ones(len(gains))).fun
        weights, margin = core.widest_margin(code, apart, together)
        assert weights.min() >= 0
        assert_allclose([margin, (gains @ weights).min(), weights.sum()], [best, best, 20], 1e-6)


def test_a_coin_takes_the_published_programme_but_never_the_decoder(rng):
    code, p = codes.random_code(10, 30, rng), np.r_[0.5, np.full(29, 0.95)]
    assert np.flatnonzero(core.widest_margin(code, p, 1 - p)[0]).tolist() == [0]
    assert decoding.corrected_weights(code, p)[0] == 0
    for weigh in (decoding.published_weights, decoding.corrected_weights):
        assert_array_equal(distances(code, code, p, weigh(code, p)).argmin(axis=1), range(10))


def test_the_corrected_decoder_never_inverts_a_learner_that_is_worse_than_a_coin(rng):
    code, p = codes.random_code(10, 30, rng), np.r_[np.full(20, 0.2), np.full(10, 0.95)]
    assert np.all(decoding.floored(p) > 0.5)
    assert_array_equal(decoding.floored(p)[20:], p[20:])
    nearest = distances(code, code, decoding.floored(p), decoding.corrected_weights(code, p))
    assert_array_equal(nearest.argmin(axis=1), range(10))


@pytest.mark.parametrize("table", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("name", ["trace_w", "ball_hall"])
def test_the_search_by_theorem_2_1_follows_the_definition(rng, name, table):
    X, y = gaussians(rng, 8)
    counts = rng.integers(1, 4, len(y))
    rows, labels = X.repeat(counts, axis=0), y.repeat(counts)

    def index(column):
        sides = [rows[column[labels] == sign] for sign in (1, -1)]
        return sum(
            side.var(axis=0).sum() * (len(side) if name == "trace_w" else 1) for side in sides
        )

    criterion = core.cluster_criterion(
        core.summarise(table(X), y, 1.0 * counts), getattr(core, name)
    )
    taken = core.identities(core.one_vs_rest(8))
    path = core.climb(np.tile([1, -1], 4), criterion, taken, rng)
    for column, following in zip(path, [*path[1:], path[-1]], strict=True):
        flips = column * (1 - 2 * np.eye(8, dtype=int))
        moves = np.flatnonzero(np.abs(flips.sum(axis=1)) < 6)
        direct = [index(option) for option in (column, *flips[moves])]
        assert_allclose(-criterion(column, moves), direct)
        assert_allclose(index(following), min(direct))


def test_repairs_are_as_the_lemma_says_and_within_the_bound(rng):
    code, y = codes.random_code(5, 6, rng), rng.integers(5, size=200)
    answers = code[y] * rng.choice([1, -1], p=[0.75, 0.25], size=(200, 6))

    def right(answers, code):
        return (answers[:, None] != code).sum(axis=2).argmin(axis=1) == y

    graph = core.repair_graph(answers, code, y, np.ones(200))
    for column in core.exhaustive(5).T:
        mended = ~right(answers, code) & right(np.c_[answers, column[y]], np.c_[code, column])
        assert_array_equal(core.repairable(core.deficits(answers, code, y), y, column), mended)
        assert mended.sum() <= graph[np.ix_(column > 0, column < 0)].sum()


def test_best_cut_is_exact_for_few_classes(rng):
    graph = np.triu(rng.random((7, 7)), 1)
    graph += graph.T
    cuts = [np.array([1, *signs]) for signs in product([1, -1], repeat=6)]
    code = np.zeros((7, 0), dtype=np.int8)
    for best in sorted(cuts, key=lambda cut: cut @ graph @ cut)[:3]:
        code = np.c_[code, schemes.best_cut(graph, code, rng)]
        assert abs(code[:, -1] @ best) == 7


def test_best_cut_finds_a_planted_cut_among_many_classes(rng):
    planted = rng.choice([-1, 1], size=30)
    graph = 1.0 * (planted[:, None] != planted)
    assert abs(schemes.best_cut(graph, np.zeros((30, 0), dtype=np.int8), rng) @ planted) == 30


def test_the_learned_decoder_is_multinomial_regression(rng):
    X, y = gaussians(rng)
    outputs, weights = np.tanh(X), rng.uniform(0.5, 2, len(y))
    scores = core.decoder_scores(decoding.fit_decoder(outputs, y, weights, C=3), outputs)
    oracle = LogisticRegression(C=3, tol=1e-8, max_iter=1000).fit(outputs, y, weights)
    assert_allclose(softmax(scores, axis=1), oracle.predict_proba(outputs), atol=0.01)


def test_the_blend_finds_the_factors_that_made_the_labels(rng):
    parts = 2 * rng.normal(size=(3, 5000, 4))
    y = (np.tensordot([0.25, 1, -0.2], parts, 1) + rng.gumbel(size=(5000, 4))).argmax(axis=1)
    assert_allclose(decoding.fit_blend(parts, y, np.ones(5000), 5000), [0.25, 1, 0], atol=0.08)


def test_the_blend_stays_unsure_of_a_few_rows_that_are_all_right():
    sure = 20 * np.eye(4)
    [factor] = decoding.fit_blend(sure[None], np.arange(4), np.ones(4), 4)
    assert softmax(factor * sure[0])[0] == pytest.approx(5 / 6 + 1 / 24)


@pytest.mark.parametrize("n_effective, wins", [(100, True), (20, False), (0, False)])
def test_a_rival_must_win_by_a_standard_error(n_effective, wins):
    y = np.zeros(100, dtype=int)
    bank = LearnerBank(GaussianNB(), y[:, None], y)

    def validation(losses):
        scores = np.log(np.c_[np.exp(-losses), 1 - np.exp(-losses)])
        return Validation(np.arange(100), scores, np.ones(1), n_effective)

    # The gains have mean 0.2 and deviation 1, so it takes more than 25 rows.
    alternative, baseline = validation(np.tile([0.8, 2.8], 50)), validation(np.full(100, 2.0))
    assert clearly_beats(alternative, baseline, bank) == wins
    assert not clearly_beats(baseline, alternative, bank)


def test_candidates_cut_the_heaviest_edges():
    graph = np.zeros((6, 6))
    graph[[0, 0, 4, 3], [1, 4, 5, 2]] = 9, 5, 3, 1
    columns = schemes.candidate_columns(graph + graph.T, (0, 1), sizes=(2, 4))
    assert np.array(columns).tolist() == [[1, -1, 0, 0, 0, 0], [1, -1, 0, 0, -1, 1]]


@pytest.mark.parametrize("K, n", [(2, 1), (3, 2), (3, 3), (5, 10), (8, 3), (17, 5), (17, 9)])
def test_the_confusion_code_is_valid(rng, K, n):
    code = schemes.confusion_code(LearnerBank(learners.NewtonLogistic(), *gaussians(rng, K)), n)
    assert code.shape == (K, n)
    assert_valid(code)


@pytest.mark.parametrize("C, scale", [(1.0, 1.0), (0.01, 1.0), (100.0, [1e3, 1, 1e-3, 1])])
def test_newton_finds_scikit_learns_optimum(rng, C, scale):
    X, y = gaussians(rng)
    X, weights = (X + 5) * scale, rng.uniform(0.5, 2, len(y))
    ours = learners.NewtonLogistic(C).fit(X, y < 3, weights)
    oracle = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-11).fit(X, y < 3, weights)
    assert_allclose(ours.predict_proba(X), oracle.predict_proba(X), atol=1e-7)


@pytest.mark.parametrize("table", [sparse.csr_array, lambda X: np.tile(X, 40)])
@pytest.mark.parametrize("n_rows", [30, 150])
def test_sparse_and_wide_tables_reach_the_same_optimum(rng, table, n_rows):
    X, y = gaussians(rng, n_rows=n_rows)
    ours = learners.NewtonLogistic().fit(table(X), y < 3)
    oracle = LogisticRegression(solver="newton-cholesky", tol=1e-11).fit(table(X), y < 3)
    assert_allclose(ours.predict_proba(table(X)), oracle.predict_proba(table(X)), atol=0.01)


def test_newton_gives_up_on_overflow():
    X = 1e200 * np.arange(8.0).reshape(4, 2)
    assert learners.newton_logistic(X, np.arange(4) < 2, np.ones(4), 1.0) is None


def test_newton_shortens_a_step_that_would_raise_the_loss():
    rng, ridge = np.random.default_rng(0), np.r_[1e-3, 1e-3, 0]
    for _ in range(100):
        A = np.c_[rng.standard_cauchy((8, 2)), np.ones(8)] * np.tile([1, -1], 4)[:, None]
        _, losses, settled = zip(
            *learners.newton_steps(A, rng.lognormal(0, 3, 8), ridge), strict=True
        )
        assert settled[-1] and (np.diff(losses) <= 0).all()


@parametrize_with_checks([learners.NewtonLogistic()])
def test_the_default_learner_is_a_scikit_learn_classifier(estimator, check):
    with warnings.catch_warnings(action="ignore"):
        check(estimator)


def test_single_precision_finds_the_same_decoder(rng):
    X, y = gaussians(rng, 30, 3000)
    outputs = np.tanh(X @ rng.normal(size=(4, 12)) / 3)
    assert 30 * outputs.size > decoding.DECODER.large
    scores = core.decoder_scores(decoding.fit_decoder(outputs, y, np.ones(3000)), outputs)
    oracle = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-8).fit(outputs, y)
    assert np.abs(softmax(scores, axis=1) - oracle.predict_proba(outputs)).max(1).mean() < 0.01


def worst_leads(code, weights):
    """Try every string of answers that has none wrong."""
    answers = np.array(list(product([-1, 1], repeat=code.shape[1])))
    distance = distances(answers, code, weights=weights)
    flawless = (answers[:, None] * code >= 0).all(axis=2)
    return np.array(
        [(distance - distance[:, [k]])[flawless[:, k]].min(0) for k in range(len(code))]
    )


def test_the_guaranteed_lead_is_the_worst_case(rng):
    code, weights = codes.random_code(5, 8, rng, dense=False), rng.random(8)
    assert_allclose(core.leads(code, weights), worst_leads(code, weights), atol=1e-12)


def test_the_corrected_programme_maximises_the_worst_lead(rng):
    code, p = codes.random_code(4, 10, rng, dense=False), rng.uniform(0.7, 1, 10)
    pairs = ~np.eye(4, dtype=bool)
    gains = np.column_stack([worst_leads(code, w)[pairs] for w in np.diag(2 * p - 1)])
    best = 10 / linprog(np.ones(10), -gains, -np.ones(12)).fun
    assert (gains @ decoding.corrected_weights(code, p)).min() == pytest.approx(best)


@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array])
def test_copies_share_a_fold(rng, table):
    X, y = gaussians(rng)
    drawn = rng.permutation(np.arange(120).repeat(rng.integers(1, 5, 120)))
    X, y = X[drawn], y[drawn]
    splits = stratified_folds(y, 4, copy_sets(table(X), y))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    for train, test in splits:
        assert not {*map(tuple, X[train])} & {*map(tuple, X[test])}


@pytest.mark.parametrize("table", [np.asarray, sparse.csr_array])
def test_a_slip_is_an_outlier_even_if_copied_but_a_far_class_is_not(rng, table):
    X, y = gaussians(rng, 3, 900)
    X[:4], y[:4] = X[:4] + 5000, 3
    X[10:40], y[10:40] = 9999, 0
    X[50:60, 0] = np.nan
    assert np.flatnonzero(outlier_rows(table(X), y)).tolist() == list(range(10, 40))


def test_coupling_recovers_the_probabilities_behind_exact_answers(rng):
    P = rng.dirichlet(np.full(5, 20), size=10)
    code = core.one_vs_one(5)
    exact = P @ code / (P @ np.abs(code))
    assert_allclose(np.exp(core.coupled_scores(exact, code)), P)
    assert np.isfinite(core.coupled_scores(code, code)).all()


def test_a_few_heavy_rows_are_little_evidence(rng):
    X, y = gaussians(rng, 2, 100)
    counts = np.r_[np.full(3, 3), np.ones(97, dtype=int)]
    expected = 106**2 / (3 * 9 + 97)
    assert effective_size(X, y, 1.0 * counts) == pytest.approx(expected)
    written_out = X.repeat(counts, axis=0), y.repeat(counts), np.ones(106)
    assert effective_size(*written_out) == pytest.approx(expected)
