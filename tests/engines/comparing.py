"""Holding one backend against another."""

import numpy as np

from data_prep.common.subwords import EOS
from fairseq_control.controls.values import controls_from_values


def log_probs(backend, values):
    """Of targets that share beginnings, branch and end at different steps. `values` has four rows."""
    sources = [[5, 6, 7, 8], [9], list(range(10, 50)), [12, 13, 14]]
    rng = np.random.default_rng(0)
    targets = [
        [[*rng.integers(4, 7, 2).tolist(), *rng.integers(4, 60, length).tolist(), EOS] for length in lengths]
        for lengths in ([0, 3, 3, 9], [1], [2, 5, 40], [])
    ]
    found = backend.open(sources).score(controls_from_values(np.array(values, float)), targets)
    return np.concatenate([x for own in found for x in own])
