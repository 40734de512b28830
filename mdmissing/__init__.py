"""Fill missing values and classify, with every method derived in a notebook."""

# A name's module loads on first use, so a script pays only for the methods that it calls.

from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets, plot
    from .delaunay.classifier import DelaunayClassifier
    from .ecoc.classifier import ECOCClassifier
    from .evaluation.amputation import ampute
    from .evaluation.comparison import compare_imputers
    from .tables.partitions import fill_partitions
    from .chained.imputations import Imputations
    from .chained.imputer import ChainedImputer
    from .chained.pooling import pool
    from .chained.wald import pool_test
    from .hierarchy.aggregation import MetaFeatureAggregator
    from .hierarchy.classifier import HierarchyClassifier
    from .hierarchy.voting import ProximityVoteClassifier
    from .stacking.estimator import AutoImputer
    from .imputation.bisection import BisectionImputer
    from .imputation.global_method import GlobalImputer
    from .imputation.local import LocalImputer
    from .stacking.mixture import MixtureImputer
    from .imputation.sne import SNEImputer

__version__ = version("mdmissing")

__all__ = [
    "AutoImputer",
    "BisectionImputer",
    "ChainedImputer",
    "DelaunayClassifier",
    "ECOCClassifier",
    "GlobalImputer",
    "HierarchyClassifier",
    "Imputations",
    "LocalImputer",
    "MetaFeatureAggregator",
    "MixtureImputer",
    "ProximityVoteClassifier",
    "SNEImputer",
    "ampute",
    "compare_imputers",
    "datasets",
    "fill_partitions",
    "plot",
    "pool",
    "pool_test",
]

_HOMES = {
    "AutoImputer": "stacking.estimator",
    "BisectionImputer": "imputation.bisection",
    "ChainedImputer": "chained.imputer",
    "DelaunayClassifier": "delaunay.classifier",
    "ECOCClassifier": "ecoc.classifier",
    "GlobalImputer": "imputation.global_method",
    "HierarchyClassifier": "hierarchy.classifier",
    "Imputations": "chained.imputations",
    "LocalImputer": "imputation.local",
    "MetaFeatureAggregator": "hierarchy.aggregation",
    "MixtureImputer": "stacking.mixture",
    "ProximityVoteClassifier": "hierarchy.voting",
    "SNEImputer": "imputation.sne",
    "ampute": "evaluation.amputation",
    "compare_imputers": "evaluation.comparison",
    "fill_partitions": "tables.partitions",
    "pool": "chained.pooling",
    "pool_test": "chained.wald",
}


def __getattr__(name: str) -> Any:
    if name in ("datasets", "plot"):
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
