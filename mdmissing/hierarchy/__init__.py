"""Kornoushenko's classifier over a semantic hierarchy of features."""
