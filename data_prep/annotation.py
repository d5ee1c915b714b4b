"""Measuring attributes on sentence pairs. `prepare`, `annotate` and oracle requests all come here."""

import math
from collections.abc import Iterator, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from data_prep import politeness
from data_prep.attribute import Attribute
from data_prep.errors import InputError
from data_prep.subwords import Vocabulary
from data_prep.text import Pair, chunked, read_lines, read_pairs

if TYPE_CHECKING:
    from data_prep.alignment import Aligner

CHUNK_LINES = 5000
PERCENTILES = [0.1, *range(1, 100), 99.9]


def length_ratios(sources: Sequence[Sized], targets: Sequence[Sized]) -> np.ndarray:
    """Target subwords for each source subword."""
    pairs = zip(map(len, sources), map(len, targets), strict=True)
    return np.array([m / n if n and m else math.nan for n, m in pairs], np.float32)


def politeness_values(lang: str, pairs: Sequence[Pair]) -> np.ndarray:
    levels = politeness.levels(lang)
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    return np.array([levels[label] for label in politeness.label(lang, targets, sources)], np.float32)


def levels_of(name: str, lang: str) -> dict[str, float]:
    return politeness.levels(lang) if name == "politeness" else {}


def describe(name: str, lang: str, values: np.ndarray) -> Attribute:
    """Summarise the training values of an attribute."""
    known = values[~np.isnan(values)]
    if not known.size:
        raise InputError(f"no training pair has a value for {name}; leave it out with --attributes")
    levels = levels_of(name, lang)
    return Attribute(
        name,
        annotated=known.size,
        percentiles=[round(float(value), 6) for value in np.percentile(known, PERCENTILES)],
        levels=levels,
        level_counts={level: int((known == value).sum()) for level, value in levels.items()},
    )


@dataclass(frozen=True)
class Annotator:
    """Measures new text with the subwords and alignment table of a data or model folder."""

    folder: Path
    lang: str

    def values(self, name: str, pairs: Sequence[Pair]) -> np.ndarray:
        if name == "politeness":
            return politeness_values(self.lang, pairs)
        if name == "monotonicity":
            return self._aligner.align(pairs).deviation()
        sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
        return length_ratios(self._vocabulary.source.encode(sources), self._vocabulary.target.encode(targets))

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    @cached_property
    def _aligner(self) -> "Aligner":
        from data_prep.alignment import Aligner  # numba is slow to import

        return Aligner.load(self.folder)


def annotate_file(
    name: str, file: Path | None, source: Path | None, lang: str | None, folder: Path | None
) -> Iterator[str]:
    """One value for each line of `file`, as text."""
    if name == "politeness":
        if lang is None:
            raise InputError(f"politeness needs --lang: one of {', '.join(politeness.languages())}")
        politeness.levels(lang)  # refuses an unknown language even if the file is empty
        if source is None:
            for lines in chunked(read_lines(file), CHUNK_LINES):
                yield from politeness.label(lang, lines)
        else:
            for pairs in chunked(read_pairs(file, source), CHUNK_LINES):
                yield from politeness.label(lang, *zip(*pairs, strict=True))
        return
    if source is None or folder is None:
        raise InputError(f"{name} needs --source and --data")
    annotator = Annotator(folder, lang or "")
    for pairs in chunked(read_pairs(source, file), CHUNK_LINES):
        yield from ("" if math.isnan(value) else f"{value:.6g}" for value in annotator.values(name, pairs))
