"""Finds the markers of each style: subwords that its side of the rewrites has and the other lacks."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from data_prep.common.errors import InputError

# How many times as frequent a marker is in its style. Each count is raised by one, so rare subwords are none.
MIN_RATIO = 10


def find_markers(
    first: Iterable[Sequence[int]], second: Iterable[Sequence[int]], vocabulary_size: int
) -> np.ndarray:
    """For each subword: -1 if it marks the first style, 1 if the second, and otherwise 0.

    `first` and `second` are the same sentences in the two styles, so their topic cancels out.
    """
    one, other = (
        np.bincount(np.fromiter(chain.from_iterable(side), np.int64), minlength=vocabulary_size)
        for side in (first, second)
    )
    is_lopsided = np.maximum(one, other) + 1 >= MIN_RATIO * (np.minimum(one, other) + 1)
    markers = np.sign(other - one) * is_lopsided
    if not (markers.min() < 0 < markers.max()):
        raise InputError(
            "--style-markers needs, for each style, a subword that is frequent in its rewrites and rare in "
            "the other's; give more rewrites, or leave the option out"
        )
    return markers
