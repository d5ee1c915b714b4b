"""The result of aligning: at most one source position for each target word."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from data_prep.alignment.corpus import MAX_WORDS, Corpus

NO_LINK = -1
_BLOCK = 20_000  # pairs at a time, to bound temporary arrays


class Links:
    """The links of every pair of a corpus, in order."""

    def __init__(self, corpus: Corpus, positions: np.ndarray) -> None:
        """`positions` runs parallel to the corpus's target words."""
        self.target_lengths = corpus.target_lengths
        self._source_lengths = corpus.source.lengths
        self._starts = corpus.target.starts
        self._positions = positions

    def __len__(self) -> int:
        return len(self.target_lengths)

    def lines(self) -> Iterator[str]:
        """One `i-j i-j …` for each pair: source and target positions, from 0."""
        label = cache(lambda code: f"{code // MAX_WORDS}-{code % MAX_WORDS}")
        for block, pair, i, j in self._blocks():
            labels = list(map(label, (i * MAX_WORDS + j).tolist()))
            bounds = np.searchsorted(pair, np.arange(block.start, block.stop + 1))
            for start, stop in pairwise(bounds.tolist()):
                yield " ".join(labels[start:stop])

    def deviation(self) -> np.ndarray:
        """δ for each pair: the mean of `abs(i/n - j/m)` over its links, from 1. NaN without links."""
        result = np.empty(len(self), np.float32)
        for block, pair, i, j in self._blocks():
            distance = np.abs((i + 1) / self._source_lengths[pair] - (j + 1) / self.target_lengths[pair])
            row, size = pair - block.start, block.stop - block.start
            with np.errstate(invalid="ignore"):
                result[block] = np.bincount(row, distance, size) / np.bincount(row, minlength=size)
        return result

    def _blocks(self) -> Iterator[tuple[slice, np.ndarray, np.ndarray, np.ndarray]]:
        """A range of pairs, then the pair, source position and target position of each of its links."""
        for first in range(0, len(self), _BLOCK):
            stop = min(first + _BLOCK, len(self))
            starts = self._starts[first : stop + 1]
            pair = np.repeat(np.arange(first, stop), np.diff(starts))
            i = self._positions[starts[0] : starts[-1]].astype(np.int64)
            j = np.arange(starts[0], starts[-1]) - self._starts[pair]
            linked = i != NO_LINK
            yield slice(first, stop), pair[linked], i[linked], j[linked]
