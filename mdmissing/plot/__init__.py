"""Pictures of gaps, fills and classifiers. Each function takes and returns matplotlib axes."""

from .style import COLORS, STYLE

__all__ = ["COLORS", "STYLE"]
