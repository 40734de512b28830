# The public names. Type checkers read this list, and so does `__init__.py`.

from . import datasets as datasets
from . import plot as plot
from .chained.imputations import Imputations as Imputations
from .chained.imputer import ChainedImputer as ChainedImputer
from .chained.pooling import pool as pool
from .chained.pooling import pool_test as pool_test
from .delaunay.classifier import DelaunayClassifier as DelaunayClassifier
from .ecoc.classifier import ECOCClassifier as ECOCClassifier
from .evaluation.amputation import ampute as ampute
from .evaluation.comparison import compare_imputers as compare_imputers
from .evaluation.gaps import describe_gaps as describe_gaps
from .hierarchy.classifier import MetaFeatureAggregator as MetaFeatureAggregator
from .hierarchy.classifier import HierarchyClassifier as HierarchyClassifier
from .hierarchy.voting import ProximityVoteClassifier as ProximityVoteClassifier
from .imputation.bisection import BisectionImputer as BisectionImputer
from .imputation.global_method import GlobalImputer as GlobalImputer
from .imputation.local import LocalImputer as LocalImputer
from .imputation.sne import SNEImputer as SNEImputer
from .stacking.estimator import AutoImputer as AutoImputer
from .stacking.mixture import MixtureImputer as MixtureImputer
from .tables.partitions import fill_partitions as fill_partitions
from .tables.saving import load as load

__version__: str
