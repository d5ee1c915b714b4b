"""Translating a file or a pipe of any length in constant memory."""

import sys
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from data_prep.text import chunked, read_lines, side_by_side
from fairseq_control.decoding.beam import SearchOptions
from fairseq_control.translator import Translator

CHUNK_LINES = 4000


def translate_lines(
    translator: Translator,
    file: Path | None,
    request: str | Path,
    references: Path | None,
    options: SearchOptions,
) -> Iterator[list[str]]:
    """Translations, a chunk at a time. `request` is one for all lines, or a file with one for each."""
    rows: Iterator[tuple]  # line, request, reference
    if isinstance(request, Path):
        rows = side_by_side(file, read_lines(file), request, translator.parser.parse_file(request))
    else:
        rows = zip(read_lines(file), repeat(translator.parser.parse(request)))
    if references:
        rows = ((*row, line) for row, line in side_by_side(file, rows, references, read_lines(references)))

    size = 1 if file is None and sys.stdin.isatty() else CHUNK_LINES
    for index, chunk in enumerate(chunked(rows, size)):
        texts, requests, *rest = zip(*chunk, strict=True)
        (results,) = translator.search(
            texts, [requests], options, rest[0] if rest else None, 1 + index * size
        )
        yield [best.text for best, *_ in results]
