"""Reading and writing the syntax of ICU messages."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_prep.common.errors import InputError

MAX_DEPTH = 10
HEADER = r"\{\s*([\w.-]+)\s*,\s*(plural|select|selectordinal)\s*,(?:\s*offset:\s*(\d{1,9}))?"
KEY = r"(\s*(=\d{1,9}(?:\.\d+)?|[\w-]+)\s*)\{"
ARGUMENT = r"\{(?:[^{}]|\{[^{}]*\})*\}"  # as {name} or {price, number, ::currency/EUR}


class Verbatim(NamedTuple):
    """An argument without branches, or quoted text such as '{'."""

    text: str


class Count(NamedTuple):
    """The sign #, which shows the number of the nearest plural argument around it."""

    name: str
    offset: int
    is_in_select: bool  # only some libraries replace it there


class Branch(NamedTuple):
    key: str
    spaced_key: str  # with the white space around it
    parts: Sequence["Part"]


class Choice(NamedTuple):
    """A plural, select or selectordinal argument."""

    opening: str  # all that precedes the first key
    name: str
    kind: str
    offset: int
    branches: Sequence[Branch] = ()
    closing: str = "}"


Part = str | Verbatim | Count | Choice


def has_choice(text: str) -> bool:
    return "{" in text and bool(re.search(HEADER, text))


def parse(text: str) -> list[Part]:
    """The parts of a message, with its doubled apostrophes made single. Bad syntax raises InputError."""
    parts, end = _parts(text, 0, [])
    if end < len(text):
        raise InputError(f"the brace at character {end + 1} closes nothing")
    return parts


def write(parts: Sequence[Part], around: Sequence[Choice] = ()) -> str:
    """The message with these parts. It raises InputError if a count has no spelling where it stands."""
    return "".join(_written(parts, around))


def _parts(text: str, start: int, around: list[Choice]) -> tuple[list[Part], int]:
    """The parts from `start` up to a closing brace or the end, and that position."""
    plural = _nearest_plural(around)
    special = "{}#" if plural else "{}"
    token = re.compile(rf"(?P<quoted>'[{special}](?:[^']|'')*'?)|''?|[{special}]|[^'{special}]+")
    parts: list[Part] = []
    while (match := token.match(text, start)) and match[0] != "}":
        part: Part
        end = match.end()
        if match["quoted"]:
            part = Verbatim(match[0] + "'" * (match[0].count("'") % 2))  # the message's end closes it too
        elif match[0] == "{":
            part, end = _argument(text, start, around)
        elif match[0] == "#" and plural:
            part = Count(plural.name, plural.offset, plural is not around[-1])
        else:
            part = match[0].replace("''", "'")
        parts.append(part)
        start = end
    return parts, start


def _argument(text: str, start: int, around: list[Choice]) -> tuple[Verbatim | Choice, int]:
    if not (header := re.compile(HEADER).match(text, start)):
        if simple := re.compile(ARGUMENT).match(text, start):
            return Verbatim(simple[0]), simple.end()
        raise InputError(f"the brace at character {start + 1} is not closed")
    if len(around) == MAX_DEPTH:
        raise InputError(f"its arguments are nested more than {MAX_DEPTH} deep")
    fields = header[0], header[1], header[2], int(header[3] or 0)
    branches, end = [], header.end()
    while key := re.compile(KEY).match(text, end):
        parts, end = _parts(text, key.end(), [*around, Choice(*fields)])
        branches.append(Branch(key[2], key[1], parts))
        end += 1
    if not (branches and (closing := re.compile(r"\s*\}").match(text, end))):
        raise InputError(f"the argument {header[1]} lacks a branch or a closing brace")
    return Choice(*fields, branches, closing[0]), closing.end()


def _written(parts: Sequence[Part], around: Sequence[Choice]) -> Iterator[str]:
    plural = _nearest_plural(around)
    for part in parts:
        if isinstance(part, str):
            yield re.sub("[{}#]+" if plural else "[{}]+", r"'\g<0>'", part.replace("'", "''"))
        elif isinstance(part, Verbatim):
            yield part.text
        elif isinstance(part, Choice):
            yield part.opening
            yield from (f"{x.spaced_key}{{{write(x.parts, [*around, part])}}}" for x in part.branches)
            yield part.closing
        elif (
            plural
            and (plural.name, plural.offset) == (part.name, part.offset)
            and (part.is_in_select or plural is around[-1])
        ):
            yield "#"
        elif part.offset:
            raise InputError(f"the # of {part.name} has an offset, and cannot move into another argument")
        else:
            yield f"{{{part.name}, number}}"


def _nearest_plural(around: Sequence[Choice]) -> Choice | None:
    return next((choice for choice in reversed(around) if choice.kind != "select"), None)
