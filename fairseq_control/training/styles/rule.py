"""The rules that label a translation's style from the cross-entropy differences of its tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from data_prep.prepare.styles import three_way

# The sign guards of the authors' code: the share of tokens that must favour the first or the second style.
FIRST_SHARE, SECOND_SHARE = 0.6, 0.8


class Evidence(NamedTuple):
    """For each sentence, statistics of `d = log P(token | second style) - log P(token | first style)`."""

    tokens: np.ndarray  # how many there are
    total: np.ndarray  # the sum of d
    magnitude: np.ndarray  # the sum of |d|
    opening: np.ndarray  # the first token's d
    lowest: np.ndarray
    positives: np.ndarray  # how many tokens have d > 0
    negatives: np.ndarray
    marked: np.ndarray  # the sum of d over the markers whose d favours their own style

    @classmethod
    def of(cls, differences: np.ndarray, lengths: np.ndarray, markers: np.ndarray | int = 0) -> "Evidence":
        """`differences` holds the d of all sentences in a row. Each sentence has at least one token.

        `markers` says of each of those tokens which style it marks: -1, 1, or 0 for neither.
        """
        d, starts = differences.astype(np.float64), np.cumsum(lengths) - lengths
        terms = [d, abs(d), d > 0, d < 0, d * (np.sign(d) == markers)]
        total, magnitude, positives, negatives, marked = np.add.reduceat(terms, starts, axis=1)
        lowest = np.minimum.reduceat(d, starts)
        return cls(lengths, total, magnitude, d[starts], lowest, positives, negatives, marked)

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @property
    def threshold(self) -> float:
        """The paper's τ."""
        return float(self.magnitude.sum() / self.tokens.sum())

    def styles(self, sign_guards: bool) -> np.ndarray:
        """Each sentence's style value, or NaN where the evidence is too weak."""
        tau = self.threshold
        if not sign_guards:
            mean = self.total / self.tokens
            return three_way(mean < -tau, mean > tau)
        mean = (self.total - self.opening) / np.maximum(self.tokens - 1, 1)
        return three_way(
            (mean < -tau) & (self.negatives / self.tokens > FIRST_SHARE),
            (mean > tau) & (self.positives / self.tokens > SECOND_SHARE) & (self.lowest > -tau),
        )

    def styles_by_markers(self) -> np.ndarray:
        """Each sentence's style value by its markers alone, or NaN.

        One pronoun can decide a style, and the mean over a sentence drowns it in the other tokens' noise.
        Training on that noise would teach the styles some other difference.
        """
        return three_way(self.marked < -self.threshold, self.marked > self.threshold)
