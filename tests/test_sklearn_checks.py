"""scikit-learn's own checks, on every estimator with its defaults."""

from sklearn.datasets import make_blobs
from sklearn.utils import estimator_checks, get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import mdmissing

PUBLIC = [getattr(mdmissing, name) for name in mdmissing.__all__]
ESTIMATORS = [each() for each in PUBLIC if hasattr(each, "fit")]


def positive_blobs(*arguments, **options):
    X, y = make_blobs(*arguments, **options)
    return X - X.min(), y


@parametrize_with_checks(ESTIMATORS)
def test_sklearn_check(estimator, check, monkeypatch):
    if get_tags(estimator).input_tags.positive_only:
        # The check of class weights overlooks this tag, and would pass negative numbers.
        monkeypatch.setattr(estimator_checks, "make_blobs", positive_blobs)
    check(estimator)
