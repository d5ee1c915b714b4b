"""The text of one split: parallel files, one after another."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary, normalise
from data_prep.common.subwords.stock import as_in_sample
from data_prep.common.text import Pair, read_pairs

T = TypeVar("T")

SAMPLE_PAIRS = 10_000  # from the start of a corpus, to see how it is split


class Indices(NamedTuple):
    """A pair that is split into subwords, as dictionary indices without EOS."""

    source: list[int]
    target: list[int]

    def text(self, vocabulary: Vocabulary) -> Pair:
        return vocabulary.source.decode(self.source), vocabulary.target.decode(self.target)


class Part(NamedTuple):
    """Two parallel files of raw text."""

    source: Path
    target: Path
    style: float = math.nan  # of all its targets
    skips_equal: bool = False  # whether to leave out the pairs that have the same words on both sides

    def pairs(self) -> Iterator[Pair]:
        pairs = read_pairs(self.source, self.target)
        return filterfalse(has_equal_sides, pairs) if self.skips_equal else pairs

    def rows(self) -> Iterator[Pair]:
        """The pairs in the form that they are stored in."""
        return self.pairs()


class SplitPart(NamedTuple):
    """Two parallel files that come split into subwords. Annotators get their text detokenised."""

    source: Path
    target: Path
    rows: Callable[[], Iterator[Indices]]
    vocabulary: Vocabulary
    style: float = math.nan

    def pairs(self) -> Iterator[Pair]:
        return (row.text(self.vocabulary) for row in self.rows())


def has_equal_sides(pair: Pair) -> bool:
    return normalise(pair[0]) == normalise(pair[1])


def fitted_to(part: SplitPart, vocabulary: Vocabulary) -> Vocabulary:
    """The vocabulary, made to split new text as this training text was split."""
    sample = list(islice(part.rows(), SAMPLE_PAIRS))
    return Vocabulary(*(as_in_sample(vocabulary[side], (x[side] for x in sample)) for side in (0, 1)))


class Corpus:
    """The pairs of one split. They are read once on opening, so that a fault shows before any long work."""

    def __init__(self, name: str, parts: Sequence[Part | SplitPart]) -> None:
        self.name, self.parts = name, parts
        self.sizes, self.characters = [0] * len(parts), 0
        for index, part in enumerate(parts):
            rows: Iterator[Pair | Indices] = part.rows()
            for row in progress(rows, f"checking {name}"):
                self.sizes[index] += 1
                self.characters += sum(len(x.strip() if isinstance(x, str) else x) for x in row)
            if not self.sizes[index]:
                raise InputError(f"{part.source} and {part.target} hold no text")
        self.pairs = sum(self.sizes)
        if not self.characters:
            raise InputError(f"{parts[0].source} and {parts[0].target} hold no text")

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(part.pairs() for part in self.parts)


def progress(items: Iterable[T] | None, stage: str, total: int | None = None) -> "tqdm[T]":
    """A progress bar, shown only on a terminal."""
    return tqdm(items, desc=stage, total=total, unit=" pairs", unit_scale=True, mininterval=1, disable=None)
