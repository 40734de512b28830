"""Quick complete-data analyses for the simulations. Each returns estimates and their variances."""

import numpy as np
from scipy.special import digamma, expit, polygamma

Result = tuple[np.ndarray, np.ndarray]


def stack(*columns: object) -> np.ndarray:
    return np.column_stack(columns).astype(float)


def with_constant(X: np.ndarray) -> np.ndarray:
    return stack(np.ones(len(X)), X)


def joined(*results: Result) -> Result:
    return np.hstack([r[0] for r in results]), np.hstack([r[1] for r in results])


def mean(y: np.ndarray) -> Result:
    y = np.asarray(y, float)
    return y.mean(), y.var(ddof=1) / len(y)


def least_squares(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the slopes and their classical covariance matrix."""
    X, y = with_constant(X), np.asarray(y, float)
    inverse = np.linalg.inv(X.T @ X)
    slopes = inverse @ X.T @ y
    return slopes[1:], (inverse * np.sum((y - X @ slopes) ** 2) / (len(y) - len(slopes)))[1:, 1:]


def robust_least_squares(X: np.ndarray, y: np.ndarray, clusters: object = None) -> Result:
    """Return the slopes with sandwich variances: HC2, or by cluster."""
    X, y = with_constant(X), np.asarray(y, float)
    weights = np.linalg.solve(X.T @ X, X.T)
    slopes = weights @ y
    influence = weights * (y - X @ slopes)
    if clusters is None:
        return slopes[1:], (influence**2 @ (1 / (1 - np.sum(weights.T * X, axis=1))))[1:]
    codes = np.unique(clusters, return_inverse=True)[1]
    sums = np.array([np.bincount(codes, line) for line in influence])
    return slopes[1:], np.sum(sums**2, axis=1)[1:] * sums.shape[1] / (sums.shape[1] - 2)


def _newton(derivatives: object, start: np.ndarray) -> Result:
    theta = start
    for _ in range(25):
        gradient, information = derivatives(theta)
        covariance = np.linalg.inv(information)
        step = covariance @ gradient
        theta = theta + step / max(1, np.sqrt(gradient @ step) / 8)
        if gradient @ step < 1e-6:
            break
    return theta, covariance.diagonal()


def logistic(X: np.ndarray, y: np.ndarray) -> Result:
    X, y = with_constant(X), np.asarray(y, float)

    def derivatives(slopes: np.ndarray) -> Result:
        p = expit(X @ slopes)
        return (y - p) @ X, X.T * (p * (1 - p)) @ X

    slopes, variances = _newton(derivatives, np.zeros(X.shape[1]))
    return slopes[1:], variances[1:]


def poisson(X: np.ndarray, y: np.ndarray) -> Result:
    """Return the slopes with sandwich variances, which allow for overdispersion."""
    X, y = with_constant(X), np.asarray(y, float)

    def derivatives(slopes: np.ndarray) -> Result:
        means = np.exp(X @ slopes)
        return (y - means) @ X, X.T * means @ X

    slopes = _newton(derivatives, np.log(y.mean()) * np.eye(X.shape[1])[0])[0]
    weights, means = np.linalg.solve(derivatives(slopes)[1], X.T), np.exp(X @ slopes)
    leverages = means * np.sum(weights.T * X, axis=1)
    return slopes[1:], (weights**2 @ ((y - means) / (1 - leverages)) ** 2)[1:]


def log_variance(y: np.ndarray) -> Result:
    """Estimate, without bias, the logarithm of the variance within the rows of a normal matrix."""
    y = np.atleast_2d(y)
    half = len(y) * (y.shape[1] - 1) / 2
    return np.log(y.var(axis=1, ddof=1).mean() * half) - digamma(half), polygamma(1, half)


def proportional_odds(X: np.ndarray, ranks: np.ndarray) -> Result:
    """Fit a cumulative logit model to the ranks 0, 1, ... by Fisher's scoring."""
    ranks, X = np.asarray(ranks, int), X - X.mean(axis=0)
    n_cuts, observed = ranks.max(), np.eye(ranks.max() + 1)[ranks]
    design = np.dstack(
        [np.tile(np.eye(n_cuts), (len(X), 1, 1)), -np.repeat(X[:, None], n_cuts, axis=1)]
    )

    def derivatives(theta: np.ndarray) -> Result:
        below = expit(design @ theta)
        p = np.diff(below, axis=1, prepend=0, append=1).ravel()
        slopes = np.diff(design * (below * (1 - below))[..., None], axis=1, prepend=0, append=0)
        slopes = slopes.reshape(len(p), -1)
        return observed.ravel() / p @ slopes, slopes.T / p @ slopes

    shares = observed.mean(axis=0).cumsum()[:-1]
    start = np.append(np.log(shares / (1 - shares)), np.zeros(X.shape[1]))
    theta, variances = _newton(derivatives, start)
    return theta[n_cuts:], variances[n_cuts:]


def cox(X: np.ndarray, time: np.ndarray, event: np.ndarray) -> Result:
    """Fit Cox's model, with Breslow's treatment of ties."""
    order = np.argsort(-np.asarray(time))
    X, time = (X - X.mean(axis=0))[order], -np.asarray(time)[order]
    events = np.flatnonzero(np.asarray(event)[order])
    last = time.searchsorted(time[events], "right") - 1

    def derivatives(slopes: np.ndarray) -> Result:
        risks = np.exp(X @ slopes)
        totals = risks.cumsum()[last]
        means = (risks[:, None] * X).cumsum(axis=0)[last] / totals[:, None]
        hazards = np.bincount(last, 1 / totals, len(X))[::-1].cumsum()[::-1]
        return np.sum(X[events] - means, axis=0), X.T * (risks * hazards) @ X - means.T @ means

    return _newton(derivatives, np.zeros(X.shape[1]))


def intraclass(y: np.ndarray) -> Result:
    """Return Fisher's z of the intraclass correlation of a matrix with a row for each subject."""
    n, k = y.shape
    ratio = k * y.mean(axis=1).var(ddof=1) / y.var(axis=1, ddof=1).mean()
    return np.log(ratio) / 2, k / (2 * (k - 1) * (n - 2))
