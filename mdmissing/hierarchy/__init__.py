"""Classification with a semantic hierarchy of features, after E. K. Kornoushenko (2019)."""

from .core import rho_score, rho_scorer

__all__ = ["rho_score", "rho_scorer"]
