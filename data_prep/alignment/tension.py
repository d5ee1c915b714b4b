"""Fitting the tension, which says how strongly links keep to the diagonal.

This follows what the fast_align binary does, which is not quite its paper's gradient. The two
aligners have to reach the same tension for their links, and so their δ, to agree.
"""

import numpy as np

from data_prep.alignment.corpus import MAX_WORDS, Corpus, starts_of

INITIAL_TENSION = 4.0
_LIMITS = (0.1, 14.0)
_STEPS = 8
_RATE = 20.0


class TensionFitter:
    def __init__(self, corpus: Corpus) -> None:
        # One row for each target position j of each distinct shape: n source and m target words.
        base = MAX_WORDS + 1
        shapes, pairs = np.unique(corpus.source.lengths * base + corpus.target.lengths, return_counts=True)
        n, m = np.divmod(shapes, base)
        self.n, self.m = np.repeat(n, m), np.repeat(m, m)
        self.j = np.arange(m.sum()) - np.repeat(starts_of(m)[:-1], m) + 1
        self.share = np.repeat(pairs, m) / len(corpus.target.words)

    def fit(self, tension: float, observed: float) -> float:
        """Move the prior's mean distance from the diagonal towards the `observed` one."""
        for _ in range(_STEPS):
            _, distance = _prior_sums(self.j, self.m, self.n, tension)
            mass, _ = _prior_sums(self.j, self.n, self.m, tension)  # the binary swaps the lengths here
            expected = np.sum(self.share * distance / mass)
            tension = float(np.clip(tension + _RATE * (expected - observed), *_LIMITS))
        return tension


def _prior_sums(j: np.ndarray, m: np.ndarray, n: np.ndarray, tension: float) -> np.ndarray:
    """Σ w and Σ w·d over source positions i, where `d = abs(i/n - j/m)` and `w = exp(-tension·d)`."""
    before = j * n // m
    after = (n - before) % 2**32  # negative with swapped lengths, where the binary's integer wraps
    ratio = np.exp(-tension / n)
    sums = np.zeros((2, len(j)))
    # On either side of the diagonal, the weights are a geometric series.
    for terms, nearest in ((before, j / m - before / n), (after, (before + 1) / n - j / m)):
        tail = ratio**terms
        series = (1 - tail) / (1 - ratio)
        steps = (ratio * series - terms * tail) / (1 - ratio)
        sums += np.exp(-tension * nearest) * np.array([series, nearest * series + steps / n])
    return sums
