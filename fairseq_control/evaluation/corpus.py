"""The text that models are evaluated on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from data_prep.errors import InputError
from data_prep.text import corpus_file, read_lines

T = TypeVar("T")


@dataclass(frozen=True)
class Corpus:
    prefix: str
    lines: list[int]  # where each sentence is in its file, from 1
    sources: list[str]
    references: list[str]

    @classmethod
    def read(cls, prefix: str, source_lang: str, target_lang: str, limit: int | None = None) -> "Corpus":
        sources, references = read_parallel(
            *(corpus_file(prefix, lang) for lang in (source_lang, target_lang))
        )
        rows = even_sample(range(len(sources)), limit)
        return cls(
            prefix, [row + 1 for row in rows], [sources[r] for r in rows], [references[r] for r in rows]
        )

    @property
    def rows(self) -> range:
        return range(len(self.lines))

    def example(self, row: int) -> dict[str, object]:
        return {"line": self.lines[row], "source": self.sources[row], "reference": self.references[row]}


def read_parallel(*paths: Path) -> list[list[str]]:
    files = [list(read_lines(path)) for path in paths]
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
