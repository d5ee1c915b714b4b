"""Measuring attributes on sentence pairs. `prepare`, `annotate` and oracle requests all come here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from data_prep import politeness
from data_prep.annotate.functions import Function, applied, installed, politeness_rules
from data_prep.annotate.labels import known_values
from data_prep.annotate.length import character_ratios, length_ratios
from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.files import read_versioned
from data_prep.common.manifest import MODEL_FILE, MODEL_FORMAT, MODEL_VERSION, Manifest
from data_prep.common.subwords import Vocabulary
from data_prep.common.text import Pair
from data_prep.languages.words import split_words

if TYPE_CHECKING:
    from data_prep.alignment import Aligner

CHUNK_LINES = 5000
PERCENTILES = [0.1, *range(1, 100), 99.9]


def politeness_values(
    lang: str, rules: politeness.Rules, pairs: Sequence[Pair], levels: Mapping[str, float] | None = None
) -> np.ndarray:
    """The weight of each pair's level among `levels`, which by default are the annotator's own."""
    levels = levels or politeness.levels(lang, rules)
    sources, targets = [source for source, _ in pairs], [target for _, target in pairs]
    return np.array(
        [levels[label] for label in politeness.label(lang, targets, sources, rules=rules)], np.float32
    )


def word_pairs(source_lang: str, target_lang: str, pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs with spaces between their words, as the aligner needs them."""
    sources = split_words(source_lang, [source for source, _ in pairs])
    targets = split_words(target_lang, [target for _, target in pairs])
    return list(zip(sources, targets, strict=True))


def describe(name: str, values: np.ndarray, levels: dict[str, float], **facts: Any) -> Attribute:
    """Summarise the training values of an attribute."""
    known = values[~np.isnan(values)]
    if not known.size:
        raise InputError(f"no training pair has a value for {name}; leave that attribute out")
    return Attribute(
        name,
        annotated=known.size,
        percentiles=[round(float(value), 6) for value in np.percentile(known, PERCENTILES)],
        levels=levels,
        level_counts={level: int((known == value).sum()) for level, value in levels.items()},
        **facts,
    )


@dataclass(frozen=True)
class Annotator:
    """Measures new text with the subwords and alignment table of a data or model folder."""

    folder: Path
    source_lang: str
    target_lang: str
    attributes: Sequence[Attribute] = ()
    functions: Mapping[str, Function] = field(default_factory=dict)  # for the user's own attributes

    @classmethod
    def of(cls, folder: Path, functions: Mapping[str, Function] | None = None) -> "Annotator":
        if not (folder / MODEL_FILE).is_file():
            manifest = Manifest.load(folder)
            return cls(
                folder, manifest.source_lang, manifest.target_lang, manifest.attributes, functions or {}
            )
        with read_versioned(folder / MODEL_FILE, MODEL_FORMAT, MODEL_VERSION) as fields:
            attributes = [Attribute(**entry) for entry in fields["dials"]["attributes"]]
            return cls(folder, fields["source_lang"], fields["target_lang"], attributes, functions or {})

    @cached_property
    def rules(self) -> politeness.Rules:
        """What labels politeness: a learned annotator among the functions, or else the folder's rules."""
        return politeness_rules(self.functions, politeness.rules_of(self.attributes))

    def can_measure(self, attribute: Attribute) -> bool:
        return bool(self._function(attribute.name)) if attribute.is_own else not attribute.is_style

    def values(self, name: str, pairs: Sequence[Pair]) -> np.ndarray:
        if own := next((x for x in self.attributes if x.name == name and x.is_own), None):
            if not (function := self._function(name)):
                raise InputError(
                    f"nothing measures {name} on a reference: give it a value, or an --annotator"
                )
            return known_values(applied(name, function, pairs), own.levels)
        if name == "characters":
            return character_ratios(pairs)
        if name == "politeness":
            levels = next((x.levels for x in self.attributes if x.name == name), None)
            return politeness_values(self.target_lang, self.rules, pairs, levels)
        if name == "monotonicity":
            return self._aligner.align(word_pairs(self.source_lang, self.target_lang, pairs)).deviation()
        if name != "length":
            raise InputError(f"{name}=oracle needs labelled pairs: no annotator measures a style")
        sources, targets = ([pair[side] for pair in pairs] for side in (0, 1))
        return length_ratios(self._vocabulary.source.encode(sources), self._vocabulary.target.encode(targets))

    def _function(self, name: str) -> Function | None:
        return self.functions.get(name) or installed(name)

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary.load(self.folder)

    @cached_property
    def _aligner(self) -> "Aligner":
        from data_prep.alignment import Aligner  # numba is slow to import

        return Aligner.load(self.folder)
