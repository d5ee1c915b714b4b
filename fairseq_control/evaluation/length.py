"""How long the outputs are, against their references."""

import math
from collections.abc import Sequence, Sized

import numpy as np

from fairseq_control.evaluation.bootstrap import percent, ratio


def counts(outputs: Sequence[Sized], references: Sequence[Sized]) -> np.ndarray:
    y, x = (np.array([len(subwords) for subwords in side]) for side in (outputs, references))
    return np.column_stack([y, x, x * y, x * x, y > 3 * x + 10, np.ones_like(x)])


def shift(totals: np.ndarray) -> float:
    """The realized shift: the slope of output length regressed on reference length, with an intercept."""
    y, x, xy, xx, _, size = totals
    spread = size * xx - x * x
    return (size * xy - x * y) / spread if spread else math.nan


def total_ratio(totals: np.ndarray) -> float:
    """Unlike the slope, this does not fall when the lengths are merely noisy."""
    return ratio(totals[:2])


def runaways(totals: np.ndarray) -> float:
    """Percent of outputs far longer than any request. A few that never stop decide the slope."""
    return percent(totals[-2:])
