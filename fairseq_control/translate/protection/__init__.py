"""Carrying terms, numbers, markup and unknown characters through a translation unchanged."""
