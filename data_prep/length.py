"""The length attribute."""

import math
from collections.abc import Sequence, Sized

import numpy as np


def length_ratios(sources: Sequence[Sized], targets: Sequence[Sized]) -> np.ndarray:
    """Target subwords for each source subword."""
    pairs = zip(map(len, sources), map(len, targets), strict=True)
    return np.array([m / n if n and m else math.nan for n, m in pairs], np.float32)
