"""Pictures of gaps, fills and classifiers. Each function takes and returns matplotlib axes."""

from .codes import code_matrix, confusion_graph
from .missingness import fills, gaps
from .results import comparison, report
from .style import COLORS, STYLE
from .surfaces import decision_surface
from .traces import chains
from .votes import label_weights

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
]
