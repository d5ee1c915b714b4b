"""Translating a file or a pipe of lines, of any length, in constant memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, repeat
from pathlib import Path
from typing import NamedTuple, TypeVar

from data_prep.common.errors import InputError
from data_prep.common.text import Line, side_by_side
from fairseq_control.controls.request import needs_references
from fairseq_control.formats.json_lines import read_json_line, write_json_line
from fairseq_control.formats.lines import LineSettings, read_line, write_line
from fairseq_control.formats.reading import LineReader
from fairseq_control.formats.recognition import HEAD_LINES, check_is_json_lines, check_is_text
from fairseq_control.formats.review import ReviewEntry, problems_of, reason_for
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.oracle import NO_REFERENCE
from fairseq_control.translate.segment import Result, Segment
from fairseq_control.translate.translator import NO_NBEST_WITH_BUDGET, Translator

CHUNK_CHARACTERS = 250_000  # how much is translated at a time
SEGMENT_OVERHEAD = 10  # in characters, so that a chunk of empty lines is limited too

T = TypeVar("T")
Parsed = list[Segment] | Result  # a line's segments, or the error result of a line that gave none


class InputLine(NamedTuple):
    number: int
    line: str  # empty if it could not be read
    parsed: Parsed


class OutputLine(NamedTuple):
    """The answer to one input line."""

    number: int
    text: str
    problems: list[str]
    error: str | None
    is_rephrased: bool
    review: list[ReviewEntry]  # one for each request under which the line was rephrased or is doubtful


@dataclass(frozen=True)
class Stream:
    """Iterating over it translates `file`, and gives the output lines a chunk at a time."""

    translator: Translator
    file: Path | None  # None is standard input
    settings: LineSettings
    options: SearchOptions
    format: str | None = None  # text or jsonl; None is text, unless the input looks like something else
    nbest: int | None = None  # with it, the output is JSON lines whatever the input
    request_file: Path | None = None  # a request for each line, in place of those in `settings`
    reference_file: Path | None = None
    encoding: str = "UTF-8"  # of `file`, if it has no byte-order mark

    def __post_init__(self) -> None:
        """Refuse at once what would fail on every line."""
        if not self.reference_file and any(map(needs_references, self.settings.requests)):
            raise InputError(NO_REFERENCE)
        if (self.nbest or 1) > 1 and (self.settings.max_chars or self.settings.isometric):
            raise InputError(NO_NBEST_WITH_BUDGET)

    def __iter__(self) -> Iterator[list[OutputLine]]:
        reader = LineReader(self.file, self.encoding)
        head: list[str] = []
        for chunk in self._chunks(reader):
            if self.format != "text" and len(head) < HEAD_LINES:
                head += [row.line for row in chunk[: HEAD_LINES - len(head)]]
                (check_is_json_lines if self.format else check_is_text)(head, reader.name)
            segments = [x for row in chunk if isinstance(row.parsed, list) for x in row.parsed]
            results = iter(self.translator.translate_segments(segments, self.options, self.nbest or 1))
            yield [self._output(row, results) for row in chunk]

    def _chunks(self, reader: LineReader) -> Iterator[list[InputLine]]:
        """The parsed lines. A chunk ends when it is full, or when a pipe pauses."""
        chunk, size = [], 0
        rows = self._beside(self._beside(reader, self.request_file), self.reference_file)
        for number, ((line, request), reference) in enumerate(rows, start=1):
            parsed = self._parse(line, request, reference)
            chunk.append(InputLine(number, line if isinstance(line, str) else "", parsed))
            texts = [x.text for x in parsed] if isinstance(parsed, list) else [str(line)]
            size += sum(len(text) + SEGMENT_OVERHEAD for text in texts) * (self.nbest or 1)
            if size >= CHUNK_CHARACTERS or reader.has_paused():
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def _beside(self, rows: Iterable[T], file: Path | None) -> Iterator[tuple[T, Line | None]]:
        """Each row with the same line of another file, or with None if there is no such file."""
        return side_by_side(self.file, rows, file, LineReader(file)) if file else zip(rows, repeat(None))

    def _parse(self, line: Line, request: Line | None, reference: Line | None) -> Parsed:
        if isinstance(line, InputError):
            return Result(error=str(line))
        if isinstance(reference, InputError):
            return Result(error=f"in {self.reference_file}: {reference}")
        if isinstance(request, InputError):
            return Result(error=f"in {self.request_file}: {request}")
        settings = self.settings._replace(reference=reference)
        if request is not None:
            try:
                settings = settings._replace(requests=[self.translator.parser.parse(request)])
            except InputError as error:
                return Result(error=f"in {self.request_file}: {error}")
        if self.format == "jsonl":
            return read_json_line(line, settings, self.translator.parser)
        return read_line(line, settings)

    def _output(self, row: InputLine, translated: Iterator[Result]) -> OutputLine:
        """The answer to a line, which takes a result from `translated` for each of its segments."""
        if isinstance(row.parsed, Result):
            source, results = row.line, [row.parsed]
        else:
            source, results = row.parsed[0].text, list(islice(translated, len(row.parsed)))
        results = [x for x in results if x.error][:1] or results  # one error stands for the whole line
        is_json = self.format == "jsonl" or self.nbest
        return OutputLine(
            row.number,
            write_json_line(results, with_nbest=bool(self.nbest)) if is_json else write_line(results),
            [x for result in results for x in result.problems],
            results[0].error,
            any(result.free is not None for result in results),
            list(_review(row.number, source, results)),
        )


def _review(number: int, source: str, results: list[Result]) -> Iterator[ReviewEntry]:
    for column, result in enumerate(results, start=1):
        if reason := reason_for(result.is_rephrased, problems_of(result)):
            request = f"request {column}: " if len(results) > 1 else ""
            yield ReviewEntry(str(number), "", source, result.free or "", result.text, request + reason)
