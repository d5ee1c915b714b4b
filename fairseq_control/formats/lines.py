"""Translating a file or a pipe of any length in constant memory."""

import json
import re
import select
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines, side_by_side
from fairseq_control.controls.request import Request, request_text
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.segment import Segment, Translation
from fairseq_control.translate.translator import ONE_ONLY, Translator

CHUNK_CHARACTERS = 250_000
STRUCTURED = re.compile(r'WEBVTT\b|[\d:,.]+ --> \d|\{\s*"\w+"\s*:')
PAUSE_SECONDS = 0.005  # of a pipe, after which the lines so far are answered


class Row(NamedTuple):
    text: str
    requests: Sequence[Request]  # one for each setting
    budget: Budget | None
    reference: str | None
    echo: dict[str, Any]  # for the JSON output


@dataclass(frozen=True)
class Stream:
    translator: Translator
    file: Path | None
    settings: Sequence[Request] | Path  # for all lines, or a file with a request for each
    options: SearchOptions
    references: Path | None = None
    max_chars: int | None = None
    isometric: bool = False
    keep: Sequence[str] = ()
    nbest: int | None = None
    format: str | None = None  # text or jsonl; None is text, unless it looks like something else

    def __iter__(self) -> Iterator[tuple[list[str], list[str]]]:
        """A chunk at a time: an output line for each input line, and reports of problems."""
        first = 1
        for chunk in self._chunks(self._rows()):
            echoes = [row.echo for row in chunk]
            segments = [
                Segment(x.text, request, x.budget, self.keep, x.reference, number)
                for number, x in enumerate(chunk, start=first)
                for request in x.requests
            ]
            results = self.translator.translate_segments(segments, self.options, self.nbest or 1)
            for result in results:
                if result.error:
                    raise InputError(f"line {result.id}: {result.error}")
            remaining = iter(results)
            by_line = [[next(remaining).nbest for _ in row.requests] for row in chunk]
            problems = [
                f"line {number}: {best.problem}"
                for number, found in enumerate(by_line, start=first)
                for best, *_ in found
                if best.problem
            ]
            yield list(map(self._formatted, by_line, echoes)), problems
            first += len(chunk)

    def _rows(self) -> Iterator[Row]:
        lines: Iterator[tuple] = zip(read_lines(self.file), repeat(self.settings))
        if isinstance(self.settings, Path):
            requests = ([request] for request in self.translator.parser.parse_file(self.settings))
            lines = side_by_side(self.file, read_lines(self.file), self.settings, requests)
        rows: Iterable[tuple] = zip(lines, repeat(None))
        if self.references:
            rows = side_by_side(self.file, lines, self.references, read_lines(self.references))
        for number, ((line, settings), reference) in enumerate(rows, start=1):
            try:
                if self.format is None and number <= 3 and STRUCTURED.match(line):
                    raise InputError("this looks like subtitles or JSON; give --format, which may be text")
                if self.format == "jsonl" and line.strip():
                    yield self._json_row(line, settings, reference)
                else:
                    yield Row(line, settings, Budget.of(line, self.max_chars, self.isometric), reference, {})
            except InputError as error:
                raise InputError(f"{self.file or 'standard input'}, line {number}: {error}") from None

    def _json_row(self, line: str, settings: Sequence[Request], reference: str | None) -> Row:
        try:
            fields = json.loads(line)
            # An escape can spell half a character, and 1e999 is read as infinity.
            json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid JSON: {error}") from None
        if not isinstance(fields, dict) or not isinstance(text := fields.pop("text", None), str):
            raise InputError('expected an object with a string under "text"')
        echo = {"id": fields.pop("id")} if "id" in fields else {}
        limits = self.max_chars, self.isometric
        if fields.keys() & {"max_chars", "isometric"}:
            limits = fields.pop("max_chars", None), fields.pop("isometric", None)
        own = f"{fields.pop('attr_weights', None) or ''},{request_text(fields)}"
        requests = [self.translator.parser.parse(own, request) for request in settings]
        if (budget := Budget.of(text, *limits)) and (self.nbest or 1) > 1:
            raise InputError(ONE_ONLY)
        return Row(text, requests, budget, reference, echo)

    def _chunks(self, rows: Iterator[Row]) -> Iterator[list[Row]]:
        chunk, size = [], 0
        for row in rows:
            chunk.append(row)
            size += (len(row.text) + 10) * len(row.requests) * (self.nbest or 1)
            if size >= CHUNK_CHARACTERS or (self.file is None and _has_paused()):
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _formatted(self, found: Sequence[list[Translation]], echo: dict[str, Any]) -> str:
        if self.format != "jsonl" and not self.nbest:
            return "\t".join(best.text for best, *_ in found)
        settings = [_fields(x[0]) | ({"nbest": list(map(_fields, x))} if self.nbest else {}) for x in found]
        return json.dumps(
            echo | (settings[0] if len(settings) == 1 else {"variants": settings}), ensure_ascii=False
        )


def _fields(translation: Translation) -> dict[str, Any]:
    problem = {"problem": translation.problem} if translation.problem else {}
    return {"text": translation.text, "score": round(translation.score, 4), **problem}


def _has_paused() -> bool:
    try:
        return not select.select([sys.stdin], [], [], PAUSE_SECONDS)[0]
    except (OSError, ValueError):  # no file descriptor, and so no pipe
        return False
