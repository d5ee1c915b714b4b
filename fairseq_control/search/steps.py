"""One step of a decoder: what the search gives it, and what it answers."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np


class Step(NamedTuple):
    """The hypotheses that go on. Those of a sentence lie next to each other."""

    words: np.ndarray  # the last word of each hypothesis
    parents: np.ndarray  # the hypothesis of the step before that each continues
    sentences: np.ndarray  # those still open, in order
    sizes: np.ndarray  # how many hypotheses each has

    def grid(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Lays the hypotheses out with a row for each sentence in `held`, which includes the open ones.

        Returns the hypothesis in each cell, any for a spare one, and each hypothesis's row and column.
        """
        rows = np.repeat(np.searchsorted(held, self.sentences), self.sizes)
        columns = np.arange(len(rows)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        cells = np.zeros((len(held), self.sizes.max()), np.int64)
        cells[rows, columns] = np.arange(len(rows))
        return cells, rows, columns


class TopK(NamedTuple):
    """For each hypothesis, the likeliest next words, best first."""

    log_probs: np.ndarray
    words: np.ndarray
    asked: np.ndarray  # the log-probabilities that were asked for


class Decoder(ABC):
    """One run of a model's decoder over a batch."""

    tags: np.ndarray  # the tokens that it must be fed after its start symbol: [sentences, target slots]

    @abstractmethod
    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        """The `count` best next words, and the log-probability for each hypothesis and word in `asked`."""
