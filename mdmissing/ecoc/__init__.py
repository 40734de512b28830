"""Multiclass classification by error-correcting codes: Ryazanov's thesis, chapter 2."""

from .learners import NewtonLogistic

__all__ = ["NewtonLogistic"]
