"""From the cross-entropy difference of a translation's tokens to its style."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_prep.prepare.styles import three_way

# The guards in the authors' code: how many tokens must lean to the style.
FIRST_SHARE, SECOND_SHARE = 0.6, 0.8


class Evidence(NamedTuple):
    """By sentence, what the rule needs of `d = log P(token | second style) - log P(token | first)`."""

    tokens: np.ndarray
    total: np.ndarray
    magnitude: np.ndarray
    opening: np.ndarray
    lowest: np.ndarray
    positives: np.ndarray
    negatives: np.ndarray

    @classmethod
    def of(cls, differences: np.ndarray, lengths: np.ndarray) -> "Evidence":
        """`differences` lie end to end, and each sentence has at least one."""
        d, starts = differences.astype(np.float64), np.cumsum(lengths) - lengths
        total, magnitude, positives, negatives = np.add.reduceat([d, abs(d), d > 0, d < 0], starts, axis=1)
        return cls(lengths, total, magnitude, d[starts], np.minimum.reduceat(d, starts), positives, negatives)

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def threshold(self) -> float:
        """The paper's τ."""
        return float(self.magnitude.sum() / self.tokens.sum())

    def styles(self, sign_guards: bool) -> np.ndarray:
        tau = self.threshold
        if not sign_guards:
            mean = self.total / self.tokens
            return three_way(mean < -tau, mean > tau)
        mean = (self.total - self.opening) / np.maximum(self.tokens - 1, 1)
        return three_way(
            (mean < -tau) & (self.negatives / self.tokens > FIRST_SHARE),
            (mean > tau) & (self.positives / self.tokens > SECOND_SHARE) & (self.lowest > -tau),
        )
