"""Mixtures fitted by EM to rows with gaps."""
