"""Multiclass classification by error-correcting codes: Ryazanov's thesis, chapter 2."""
