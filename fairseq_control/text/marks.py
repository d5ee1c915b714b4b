"""Taking emoji and markup out of a text, and putting them in the matching places of its translation."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# Where a mark may go. Japanese and Chinese have no spaces, and take one after punctuation.
STARTS = re.compile(r"(?<![^\s、。，])\S|\Z")
ENDS = re.compile(r"(?<=\w)(?![\w'’-])|\Z")


class Mark(NamedTuple):
    text: str
    place: float  # the share of the other characters that come before it
    space_before: bool
    space_after: bool


def take_marks(text: str, pattern: re.Pattern[str]) -> tuple[str, list[Mark]]:
    total, seen, start, marks = _size(pattern.sub("", text)), 0, 0, []
    for match in pattern.finditer(text):
        seen, start = seen + _size(text[start : match.start()]), match.end()
        before, after = text[: match.start()][-1:], text[start : start + 1]
        marks.append(Mark(match[0], seen / max(total, 1), before.isspace(), after.isspace()))
    pieces = pattern.split(text)
    # A mark may be all that is between two words.
    spaced = (" " * (x[-1:].isalnum() and y[:1].isalnum()) + y for x, y in pairwise(["", *pieces]))
    return " ".join("".join(spaced).split()), marks


def put_marks(text: str, marks: Sequence[Mark]) -> str:
    """The marks stay in their order, and never split a word."""
    starts, ends = ([match.start() for match in pattern.finditer(text)] for pattern in (STARTS, ENDS))
    pieces, done = [], 0
    for mark in marks:
        opens = mark.place == 0 or (mark.space_before and not mark.space_after and mark.place < 1)
        if mark.place in (0, 1):
            place = len(text) if mark.place else 0
        else:
            place = min(starts if opens else ends, key=lambda x: abs(x - mark.place * len(text)))
        place = max(place, done)
        padded = mark.text + " " * mark.space_after if opens else " " * mark.space_before + mark.text
        pieces += [text[done:place], padded]
        done = place
    return "".join([*pieces, text[done:]])


def _size(text: str) -> int:
    return len("".join(text.split()))
