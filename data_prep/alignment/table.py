"""The parameters of the model."""

from typing import NamedTuple

import numpy as np

from data_prep.alignment.corpus import NULL, Corpus

NULL_PROBABILITY = 0.08
UNSEEN_COUNT = 1e-3


class Table(NamedTuple):
    """log t(target word | source word), sparse. Target word `f` has entries `starts[f] : starts[f + 1]`."""

    starts: np.ndarray  # int64
    sources: np.ndarray  # int32
    log_probs: np.ndarray  # float32
    floor: np.ndarray  # float32, for each source word: its log t where there is no entry
    tension: float

    def pruned(self, floor: np.ndarray) -> "Table":
        """Without the entries that `floor` can stand in for."""
        kept = np.flatnonzero(self.log_probs > floor[self.sources])
        starts = np.searchsorted(kept, self.starts)
        return Table(starts, self.sources[kept], self.log_probs[kept], floor, self.tension)

    def fits(self, source_size: int, target_size: int) -> bool:
        """Whether every index is in range for these vocabularies. The kernels check none."""
        return bool(
            self.starts.shape == (target_size + 1,)
            and self.floor.shape == (source_size,)
            and self.sources.shape == self.log_probs.shape == (self.starts[-1],)
            and np.all(np.diff(self.starts, prepend=0) >= 0)
            and np.all((self.sources >= 0) & (self.sources < source_size))
            and np.isfinite(self.tension)
        )


def unseen_floor(corpus: Corpus) -> np.ndarray:
    """log t for words that never met, as if they had met a tiny fraction of a time.

    In training a rare target word goes to a rare source word near the diagonal. A floor that falls
    with the source word's frequency makes a new word do the same; a flat one would pin it to the
    diagonal, and make new text look more monotone than it is.
    """
    counts = np.ones(corpus.source.vocabulary_size)
    np.add.at(counts, corpus.source.words, 1.0)
    counts[NULL] += len(corpus.target.words)
    return np.log(UNSEEN_COUNT / counts).astype(np.float32)
