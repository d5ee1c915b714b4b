"""Synthetic supervision for styles (Niu and Carpuat, 2020): what a model can tell about unlabelled pairs."""

from fairseq_control.patches import compat  # noqa: F401
