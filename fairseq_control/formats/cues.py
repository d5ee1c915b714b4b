"""What the subtitle formats share: a file is a list of cues, whose text is replaced while all else stays."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

from data_prep.common.errors import InputError

MODULES = {"srt": "fairseq_control.formats.srt", "vtt": "fairseq_control.formats.webvtt"}
TIME_LINE = re.compile(r"\s*[\w:]*\d:\d.*(-\s*>\s*\w*:?\d|-->)")  # even a damaged one


class Cue(NamedTuple):
    name: str  # its number or identifier in the file, or else its position
    start: int  # in milliseconds
    end: int
    lines: list[str]


class Document(Protocol):
    """A subtitle file. Each format's module has a `read(text, name)` that returns one."""

    cues: list[Cue]

    def with_lines(self, lines: Sequence[list[str]]) -> str:
        """The file's content, with these lines in place of each cue's own."""

    def escaped(self, text: str) -> str:
        """Plain text as the format writes it."""

    def unescaped(self, text: str) -> str:
        """The inverse of `escaped`."""


def read_document(text: str, format: str, name: str) -> Document:
    """Parse the content of a subtitle file. Error messages call it `name`."""
    if format not in MODULES:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(MODULES)}")
    try:
        module = import_module(MODULES[format])
    except ModuleNotFoundError as error:
        raise InputError(f'subtitles need {error.name}: pip install ".[subtitles]"') from error
    return module.read(text.removeprefix("\ufeff").replace("\r\n", "\n"), name)


def check_time_lines(text: str, cue_count: int, time_pattern: str, name: str) -> None:
    """Refuse a file with more time lines than cues.

    The libraries skip a cue with a damaged time, or take it for the text of the cue before it.
    """
    found = {number: x for number, x in enumerate(text.split("\n"), start=1) if TIME_LINE.match(x)}
    if len(found) > cue_count:
        valid = re.compile(rf"\s*{time_pattern}\s*-->\s*{time_pattern}")
        damaged = [number for number, line in found.items() if not valid.match(line)]
        where = f"{name}, line {damaged[0]}" if damaged else name
        raise InputError(f"{where}: cannot read a cue's times")
