"""The parameters of the model."""

from typing import NamedTuple

import numpy as np

from data_prep.alignment.corpus import NULL, Corpus, starts_of

NULL_PROBABILITY = 0.08
UNSEEN_PROBABILITY = 1e-5
RARITY_POWER = 0.1
BLOCK_WORDS = 64


class Table(NamedTuple):
    """log t(target word | source word), sparse. Target word `f` has entries `starts[f] : starts[f + 1]`."""

    starts: np.ndarray  # int64
    sources: np.ndarray  # int32
    log_probs: np.ndarray  # float32
    floor: np.ndarray  # float32, for each source word: its log t where there is no entry
    tension: float

    def pruned(self, floor: np.ndarray) -> "Table":
        """The table without the entries that are no larger than `floor`."""
        is_kept, sizes = np.empty(len(self.sources), bool), []
        # In blocks, because indexing would make temporary arrays larger than the table.
        for start in range(0, len(self.starts) - 1, BLOCK_WORDS):
            starts = self.starts[start : start + BLOCK_WORDS + 1]
            entries = slice(starts[0], starts[-1])
            is_kept[entries] = self.log_probs[entries] > floor[self.sources[entries]]
            sizes.append(np.diff(np.searchsorted(np.flatnonzero(is_kept[entries]), starts - starts[0])))
        starts = starts_of(np.concatenate(sizes))
        return Table(starts, self.sources[is_kept], self.log_probs[is_kept], floor, self.tension)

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
    """log t for words that never met, for each source word.

    Training links a rare target word near the diagonal, leaning to a rare source word, and seldom to
    the null word. This floor makes a new word do the same. Its constants bring the links and δ of
    held-out text closest to what that text gets when it is trained on.
    """
    counts = np.ones(corpus.source.vocabulary_size)
    np.add.at(counts, corpus.source.words, 1.0)
    floor = np.log(UNSEEN_PROBABILITY / counts**RARITY_POWER).astype(np.float32)
    floor[NULL] = -np.inf
    return floor
