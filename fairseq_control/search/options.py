"""The options and limits of a search."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from data_prep.common.errors import InputError

MAX_BEAM = 100
USUAL_LENGTH = 16  # subwords of a sentence; longer ones come in smaller batches
MARGIN_GROWTH = 0.2


@dataclass(frozen=True)
class SearchOptions:
    """How wide a search is, and how it prunes. The defaults are those of fairseq, which does not prune."""

    beam: int = 5
    lenpen: float = 1.0
    margin: float = math.inf  # a hypothesis is dropped once its log-probability is this far behind
    first_margin: float = math.inf  # the margin starts here, and grows as the best log-probability falls
    nbest: int = MAX_BEAM  # how many results are needed; a search may give more

    def __post_init__(self) -> None:
        if not (isinstance(self.beam, int) and 1 <= self.beam <= MAX_BEAM):
            raise InputError(f"the beam, and so an n-best list, must be a whole number from 1 to {MAX_BEAM}")
        if not (isinstance(self.lenpen, int | float) and abs(self.lenpen) <= 10):
            raise InputError("the length penalty must be from -10 to 10")

    def threshold(self, best: np.ndarray) -> np.ndarray:
        """The lowest log-probability that is not pruned, given a sentence's best."""
        return best - np.minimum(self.first_margin - MARGIN_GROWTH * np.maximum(best, -1e9), self.margin)


class Stops(NamedTuple):
    """For each sentence, after how many subwords a hypothesis is ended."""

    always: np.ndarray
    if_looping: np.ndarray

    @classmethod
    def at(cls, limits: np.ndarray) -> "Stops":
        return cls(limits, limits)
