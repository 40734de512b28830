"""scikit-learn's own checks, on every estimator with its defaults."""

from sklearn.utils.estimator_checks import parametrize_with_checks

import mdmissing

PUBLIC = [getattr(mdmissing, name) for name in mdmissing.__all__]
ESTIMATORS = [each() for each in PUBLIC if hasattr(each, "fit")]


@parametrize_with_checks(ESTIMATORS)
def test_sklearn_check(estimator, check):
    check(estimator)
