"""Measuring attributes on sentence pairs. `prepare`, `annotate` and oracle requests all come here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from data_prep import politeness
from data_prep.attribute import Attribute
from data_prep.errors import InputError
from data_prep.files import read_versioned
from data_prep.length import length_ratios
from data_prep.manifest import MODEL_FILE, MODEL_FORMAT, MODEL_VERSION, Manifest
from data_prep.subwords import Vocabulary
from data_prep.text import Pair, chunked, read_lines, read_pairs
from data_prep.words import split_words

if TYPE_CHECKING:
    from data_prep.alignment import Aligner

CHUNK_LINES = 5000
PERCENTILES = [0.1, *range(1, 100), 99.9]


def politeness_values(lang: str, rules: str, pairs: Sequence[Pair]) -> np.ndarray:
    levels = politeness.levels(lang)
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    return np.array(
        [levels[label] for label in politeness.label(lang, targets, sources, rules=rules)], np.float32
    )


def word_pairs(source_lang: str, target_lang: str, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs as the aligner needs them: with spaces between words."""
    sources = split_words(source_lang, [source for source, _ in pairs])
    targets = split_words(target_lang, [target for _, target in pairs])
    return list(zip(sources, targets, strict=True))


def describe(name: str, values: np.ndarray, levels: dict[str, float], **facts: Any) -> Attribute:
    """Summarise the training values of an attribute."""
    known = values[~np.isnan(values)]
    if not known.size:
        raise InputError(f"no training pair has a value for {name}; leave it out with --attributes")
    return Attribute(
        name,
        annotated=known.size,
        percentiles=[round(float(value), 6) for value in np.percentile(known, PERCENTILES)],
        levels=levels,
        level_counts={level: int((known == value).sum()) for level, value in levels.items()},
        **facts,
    )


def politeness_rules(attributes: Sequence[Attribute]) -> str:
    return next((a.rules for a in attributes if a.name == "politeness"), Attribute.rules)


@dataclass(frozen=True)
class Annotator:
    """Measures new text with the subwords and alignment table of a data or model folder."""

    folder: Path
    source_lang: str
    target_lang: str
    rules: str = Attribute.rules

    @classmethod
    def of(cls, folder: Path) -> "Annotator":
        if not (folder / MODEL_FILE).is_file():
            manifest = Manifest.load(folder)
            return cls(
                folder, manifest.source_lang, manifest.target_lang, politeness_rules(manifest.attributes)
            )
        with read_versioned(folder / MODEL_FILE, MODEL_FORMAT, MODEL_VERSION) as fields:
            attributes = [Attribute(**entry) for entry in fields["dials"]["attributes"]]
            return cls(folder, fields["source_lang"], fields["target_lang"], politeness_rules(attributes))

    def values(self, name: str, pairs: Sequence[Pair]) -> np.ndarray:
        if name == "politeness":
            return politeness_values(self.target_lang, self.rules, pairs)
        if name == "monotonicity":
            return self._aligner.align(word_pairs(self.source_lang, self.target_lang, pairs)).deviation()
        if name != "length":
            raise InputError(f"{name}=oracle needs labelled pairs: no annotator measures a style")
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
    name: str, file: Path | None, source: Path | None, lang: str | None, rules: str, folder: Path | None
) -> Iterator[str]:
    """One value for each line of `file`, as text."""
    if name == "politeness":
        if lang is None:
            raise InputError(f"politeness needs --lang: one of {', '.join(politeness.languages())}")
        politeness.check(lang, rules)
        if source is None:
            for lines in chunked(read_lines(file), CHUNK_LINES):
                yield from politeness.label(lang, lines, rules=rules)
        else:
            for pairs in chunked(read_pairs(file, source), CHUNK_LINES):
                targets, sources = zip(*pairs, strict=True)
                yield from politeness.label(lang, targets, sources, rules=rules)
        return
    if source is None or folder is None:
        raise InputError(f"{name} needs --source and --data")
    annotator = Annotator.of(folder)
    for pairs in chunked(read_pairs(source, file), CHUNK_LINES):
        yield from ("" if math.isnan(value) else f"{value:.6g}" for value in annotator.values(name, pairs))
