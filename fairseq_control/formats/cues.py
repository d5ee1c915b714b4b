"""What the subtitle formats share: each cue's text is replaced, and all else stays as it is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.protection.spans import Span, between, interleaved

LINE_END = re.compile(r"\r{0,2}\n|\r")  # converting a Windows file twice doubles its carriage returns
LANGUAGE_FIELD = re.compile(r"lang(?:uage)?[ \t]*[:=][ \t]*([\w-]+)", re.IGNORECASE)
POSITION_TAG = re.compile(r"\\(?:an?\d+|pos\([^()]*\)|move\([^()]*\))")


class FileLine(NamedTuple):
    number: int
    start: int  # its offset in the file
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Cue(NamedTuple):
    name: str  # its number or identifier in the file, or else its position
    line_number: int  # of its times
    start: int  # in milliseconds
    end: int
    times: tuple[str, str]  # the start and the end as the file writes them
    lines: list[str]
    span: Span  # of its text in the file
    place: str = ""  # whatever sets its position on the screen
    speaker: str | None = None  # if the format has a field for it
    problem: str | None = None  # a doubt about how it was read


@dataclass
class Document:
    """A subtitle file. Each format has a subclass, and a function `read(text, name)` that returns one."""

    text: str
    cues: list[Cue]
    language_spans: Sequence[Span] = ()  # where the header names the file's language

    markup = re.compile(TAG)  # matches one tag; it has no groups

    def translated(self, lines: Sequence[list[str]], language: str) -> str:
        """The file's content in another language, with these lines in place of each cue's own."""
        line_break = self.line_break()
        changes = [(span, language) for span in self.language_spans]
        changes += [
            (x.span, line_break.join(own)) for x, own in zip(self.cues, lines, strict=True) if own != x.lines
        ]
        changes.sort()
        return interleaved(between(self.text, [span for span, _ in changes]), [new for _, new in changes])

    def line_break(self) -> str:
        """What separates the lines of a cue."""
        first = LINE_END.search(self.text)
        return first[0] if first else "\n"

    def unescaped(self, text: str) -> str:
        """What a text without markup shows on the screen."""
        return text

    def escaped(self, text: str, source: str) -> str:
        """The inverse of `unescaped`, for a text that replaces `source`."""
        return text


def file_lines(text: str) -> Iterator[FileLine]:
    """The lines of a file, without byte-order marks. Files that were joined have several."""
    start = 0
    ends = [*(match.span() for match in LINE_END.finditer(text)), (len(text), len(text))]
    for number, (end, next_start) in enumerate(ends, start=1):
        line = text[start:end].lstrip("\ufeff")
        yield FileLine(number, end - len(line), line)
        start = next_start


def language_spans(header: Sequence[FileLine]) -> list[Span]:
    """The values of the header's fields such as `Language: en`."""
    found = ((line, LANGUAGE_FIELD.fullmatch(line.text.rstrip())) for line in header)
    return [(line.start + match.start(1), line.start + match.end(1)) for line, match in found if match]


def error_at(name: str, line: FileLine, cause: str) -> InputError:
    return InputError(f"{name}, line {line.number}: {cause}")
