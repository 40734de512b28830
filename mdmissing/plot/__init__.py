"""Pictures of gaps, fills and classifiers. Each function takes and returns matplotlib axes."""

from .classifiers import code_matrix, confusion_graph
from .missingness import fills, gaps
from .results import comparison, report
from .style import COLORS, STYLE
from .classifiers import decision_surface
from .results import chains
from .classifiers import label_weights
from .timelines import series

__all__ = [
    "COLORS",
    "STYLE",
    "chains",
    "code_matrix",
    "comparison",
    "confusion_graph",
    "decision_surface",
    "fills",
    "gaps",
    "label_weights",
    "report",
    "series",
]
