"""The text of one split: parallel files, one after another."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from data_prep.common.errors import InputError
from data_prep.common.text import Pair, read_pairs

T = TypeVar("T")


class Part(NamedTuple):
    source: Path
    target: Path
    style: float = math.nan  # of all its targets


class Corpus:
    """The pairs of one split. They are read once on opening, so that a fault shows before any long work."""

    def __init__(self, name: str, parts: Sequence[Part]) -> None:
        self.name, self.parts = name, parts
        self.sizes, self.characters = [0] * len(parts), 0
        for index, part in enumerate(parts):
            for source, target in progress(read_pairs(part.source, part.target), f"checking {name}"):
                self.sizes[index] += 1
                self.characters += len(source.strip()) + len(target.strip())
            if not self.sizes[index]:
                raise InputError(f"{part.source} and {part.target} hold no text")
        self.pairs = sum(self.sizes)
        if not self.characters:
            raise InputError(f"{parts[0].source} and {parts[0].target} hold no text")

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(read_pairs(part.source, part.target) for part in self.parts)


def progress(items: Iterable[T] | None, stage: str, total: int | None = None) -> "tqdm[T]":
    """A progress bar, shown only on a terminal."""
    return tqdm(items, desc=stage, total=total, unit=" pairs", unit_scale=True, mininterval=1, disable=None)
