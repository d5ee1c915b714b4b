"""The attributes length and characters."""

import math
from collections.abc import Sequence, Sized

import numpy as np

from data_prep.common.subwords import normalise
from data_prep.common.text import Pair


def length_ratios(sources: Sequence[Sized], targets: Sequence[Sized]) -> np.ndarray:
    """Each target's length divided by its source's, or NaN if either is empty."""
    pairs = zip(map(len, sources), map(len, targets), strict=True)
    return np.array([m / n if n and m else math.nan for n, m in pairs], np.float32)


def character_ratios(pairs: Sequence[Pair]) -> np.ndarray:
    return length_ratios(
        [normalise(source) for source, _ in pairs], [normalise(target) for _, target in pairs]
    )
