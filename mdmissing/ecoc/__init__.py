"""Multiclass classification by error-correcting codes: Ryazanov's thesis, chapter 2."""

from .logistic import NewtonLogistic

__all__ = ["NewtonLogistic"]
