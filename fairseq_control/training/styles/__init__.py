"""Synthetic supervision for styles (Niu and Carpuat, 2020): inferring labels with the model itself."""

from fairseq_control.patches import compat  # noqa: F401
