"""Synthetic supervision for styles (Niu and Carpuat, 2020): what a model can tell about unlabelled pairs."""

from fairseq_control import compat  # noqa: F401
