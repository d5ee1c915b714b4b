"""LeD and PoD of two sentences whose words are linked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fairseq_control.evaluation.bootstrap import percent


class Link(NamedTuple):
    """A link between two positions, counted from 0. Only METEOR's paraphrases span several words."""

    first: int
    second: int
    first_length: int = 1
    second_length: int = 1


@dataclass(frozen=True)
class Alignment:
    """The words of two sentences, and the links between them."""

    first: Sequence[str]
    second: Sequence[str]
    links: Sequence[Link]

    def led(self) -> float:
        """The share of words without an exact link, averaged over the two sentences."""
        if not self.first or not self.second:
            return float(bool(self.first or self.second))
        exact = sum(m for i, j, m, n in self.links if self.first[i : i + m] == self.second[j : j + n])
        return 1 - (exact / len(self.first) + exact / len(self.second)) / 2

    def pod(self, skip_commas: bool = False) -> float:
        """The sum of the longest move in each reordered segment, over the number of links."""
        targets = [j for i, j, *_ in sorted(self.links) if not (skip_commas and self.first[i] == ",")]
        rank = {j: index for index, j in enumerate(sorted(targets))}
        total = running = largest = 0
        for index, j in enumerate(targets):
            running += rank[j] - index
            largest = max(largest, abs(rank[j] - index))
            if not running:  # the words so far only changed places with each other: a segment ends
                total, largest = total + largest, 0
        return total / len(targets) if targets else 0.0


def counts(alignments: Iterable[Alignment], skip_commas: bool = False) -> np.ndarray:
    return np.array([(alignment.led(), alignment.pod(skip_commas), 1) for alignment in alignments])


def led(totals: np.ndarray) -> float:
    return percent(totals[[0, 2]])


def pod(totals: np.ndarray) -> float:
    return percent(totals[[1, 2]])
