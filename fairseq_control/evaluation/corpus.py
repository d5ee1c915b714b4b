"""The text that models are evaluated on."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from data_prep.annotate.annotator import Annotator
from data_prep.annotate.labels import LabelReader, read_labels
from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.text import corpus_file, find_corpus_file, read_lines

T = TypeVar("T")


@dataclass(frozen=True)
class Corpus:
    prefix: str
    lines: list[int]  # where each sentence is in its file, from 1
    sources: list[str]
    references: list[str]
    size: int = 0  # lines in the files, of which these may be a sample

    @classmethod
    def read(cls, prefix: str, source_lang: str, target_lang: str, limit: int | None = None) -> "Corpus":
        sources, references = read_parallel(
            *(corpus_file(prefix, lang) for lang in (source_lang, target_lang))
        )
        rows = even_sample(range(len(sources)), limit)
        return cls(
            prefix,
            [row + 1 for row in rows],
            [sources[r] for r in rows],
            [references[r] for r in rows],
            len(sources),
        )

    @property
    def rows(self) -> range:
        return range(len(self.lines))

    def values(self, annotator: Annotator, attribute: Attribute) -> np.ndarray:
        """Of the references: from PREFIX.NAME for an attribute of the user's, or measured, or else NaN."""
        if attribute.is_own and (file := find_corpus_file(self.prefix, attribute.name)):
            source = corpus_file(self.prefix, annotator.source_lang)
            reader = LabelReader.of(attribute)
            return reader.read(read_labels(file, self.size, source), str(file))[np.array(self.lines) - 1]
        if annotator.can_measure(attribute):
            return annotator.values(attribute.name, list(zip(self.sources, self.references, strict=True)))
        return np.full(len(self.lines), np.nan)

    def example(self, row: int) -> dict[str, object]:
        return {"line": self.lines[row], "source": self.sources[row], "reference": self.references[row]}


def read_parallel(*paths: Path) -> list[list[str]]:
    files = [[unicodedata.normalize("NFC", x) for x in read_lines(path)] for path in paths]
    for path, lines in zip(paths, files, strict=True):
        if not lines:
            raise InputError(f"{path} is empty")
        if len(lines) != len(files[0]):
            raise InputError(f"{paths[0]} has {len(files[0])} lines but {path} has {len(lines)}")
    return files


def even_sample(items: Sequence[T], limit: int | None) -> list[T]:
    """Spread over the whole, because test sets are often sorted by length or by document."""
    size = min(limit or len(items), len(items))
    return [items[(2 * i + 1) * len(items) // (2 * size)] for i in range(size)]
