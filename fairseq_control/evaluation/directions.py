"""A test set for rewriting: from each of two styles into each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import corpus_file
from fairseq_control.evaluation.corpus import Corpus, even_sample, read_parallel


@dataclass(frozen=True)
class Direction:
    source: str
    target: str
    corpus: Corpus  # its prefix is the file of the sources
    references: list[list[str]]  # by reference, then by sentence

    @property
    def name(self) -> str:
        return f"{self.source}-{self.target}"


def read_directions(prefix: str, styles: Sequence[str], limit: int | None = None) -> list[Direction]:
    """The two that change the style, then the two that keep it."""
    one, other = styles
    directions = []
    for source, target in [(one, other), (other, one), (one, one), (other, other)]:
        path = corpus_file(prefix, source)
        files = read_parallel(path, *([path] if source == target else _references(prefix, target)))
        rows = even_sample(range(len(files[0])), limit)
        sources, *references = ([lines[row] for row in rows] for lines in files)
        corpus = Corpus(str(path), [row + 1 for row in rows], sources, references[0])
        directions.append(Direction(source, target, corpus, references))
    return directions


def _references(prefix: str, style: str) -> list[Path]:
    """GYAFC's numbered rewrites into a style, or else the parallel file."""
    stem = Path(f"{prefix}.{style}.ref")
    endings = {x.name.removeprefix(stem.name) for x in stem.parent.iterdir() if x.name.startswith(stem.name)}
    numbers = {int(digits) for x in endings if (digits := x.removesuffix(".gz")).isdecimal()}
    found = list(takewhile(numbers.__contains__, count()))
    if len(found) < len(numbers):
        raise InputError(f"{stem}{len(found)} is missing, though {stem}{max(numbers)} exists")
    return [corpus_file(prefix, f"{style}.ref{n}") for n in found] or [corpus_file(prefix, style)]
