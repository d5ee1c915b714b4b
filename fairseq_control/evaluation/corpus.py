"""The text that models are evaluated on."""

import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from data_prep.annotate.annotator import Annotator
from data_prep.annotate.labels import LabelReader, read_labels
from data_prep.common.attribute import Attribute
from data_prep.common.errors import InputError
from data_prep.common.text import corpus_file, find_corpus_file, read_lines

T = TypeVar("T")
Rows = Sequence[int]  # positions in a corpus, from 0
Lines = Mapping[int, str]  # one model's translations of one variant, by row


@dataclass(frozen=True)
class Corpus:
    """Sources and their references: all lines of a pair of files, or a sample of them."""

    prefix: str
    lines: list[int]  # where each sentence is in its file, from 1
    sources: list[str]
    references: list[str]
    size: int = 0  # lines in the files, of which these may be a sample
    _values: dict[Hashable, np.ndarray] = field(default_factory=dict, init=False, repr=False, compare=False)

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

    def reference_values(self, annotator: Annotator, attribute: Attribute) -> np.ndarray:
        """An attribute's value for each reference, or NaN where it is unknown. It is found only once."""
        # Built-in attributes depend on the model's subwords and alignment table, a user's on its levels.
        key = attribute.name, tuple(attribute.levels.items()) if attribute.is_own else annotator.folder
        if key not in self._values:
            self._values[key] = self._find_values(annotator, attribute)
        return self._values[key]

    def _find_values(self, annotator: Annotator, attribute: Attribute) -> np.ndarray:
        """Read a user's attribute from the file PREFIX.NAME if there is one. Otherwise measure it."""
        if attribute.is_own and (file := find_corpus_file(self.prefix, attribute.name)):
            source = corpus_file(self.prefix, annotator.source_lang)
            reader = LabelReader.of(attribute)
            return reader.read(read_labels(file, self.size, source), str(file))[np.array(self.lines) - 1]
        if annotator.can_measure(attribute):
            return annotator.values(attribute.name, list(zip(self.sources, self.references, strict=True)))
        return np.full(len(self.lines), np.nan)

    def example(self, row: int, outputs: Mapping[str, str]) -> dict[str, object]:
        """A sentence and some translations of it, as results.json shows them."""
        source, reference = self.sources[row], self.references[row]
        return {"line": self.lines[row], "source": source, "reference": reference, "outputs": outputs}


def texts_of(lines: Lines, rows: Rows) -> list[str]:
    return [lines[row] for row in rows]


def read_parallel(*paths: Path) -> list[list[str]]:
    """The lines of each file, in NFC. All files must have the same number of lines."""
    files = [[unicodedata.normalize("NFC", x) for x in read_lines(path)] for path in paths]
    for path, lines in zip(paths, files, strict=True):
        if not lines:
            raise InputError(f"{path} is empty")
        if len(lines) != len(files[0]):
            raise InputError(f"{paths[0]} has {len(files[0])} lines but {path} has {len(lines)}")
    return files


def even_sample(items: Sequence[T], limit: int | None) -> list[T]:
    """Up to `limit` evenly spaced items, because test sets are often sorted by length or by document."""
    size = min(limit or len(items), len(items))
    return [items[(2 * i + 1) * len(items) // (2 * size)] for i in range(size)]
