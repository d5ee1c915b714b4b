"""Dials for a model that is trained already."""
