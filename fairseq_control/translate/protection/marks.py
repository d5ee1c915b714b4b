"""Taking emoji and markup out of a text, and putting them in the matching places of its translation."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from fairseq_control.translate.protection.terms import NOTHING, NUMBER, VERBATIM, merged

TAG = (  # of HTML, WebVTT or SubStation; the first form allows angle brackets in an attribute
    r"""<\w+(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*')){1,30}\s*/?>"""
    r"|</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}"
)
OPENS_WORD = re.compile(r"[\w{%$@#(\[]")

# Where a mark may go. Japanese and Chinese have no spaces, so there it may follow punctuation.
BEFORE_WORD = re.compile(r"(?<![^\s、。，])\S")
AFTER_WORD = re.compile(r"(?<=\w)(?![\w'’-])")
AFTER_PUNCTUATION = re.compile(r"(?<=\S)(?!\S)|(?<=[、。，])")


class Mark(NamedTuple):
    """A tag or a symbol that was taken out of a text."""

    text: str  # with the space that goes with it
    place: float  # the share of the other characters that come before it
    positions: re.Pattern[str]  # matches the positions where it may be put back


def take_marks(text: str, pattern: re.Pattern[str]) -> tuple[str, list[Mark]]:
    """The text without the matches of `pattern`, and those as marks."""
    pieces = pattern.split(text)
    total, seen, marks = sum(map(_size, pieces)), 0, []
    for match, (before, after) in zip(pattern.finditer(text), pairwise(pieces), strict=True):
        seen += _size(before)
        lead, trail = " " * before[-1:].isspace(), " " * after[:1].isspace()
        if not seen or (lead and OPENS_WORD.match(after)):
            marks.append(Mark(match[0] + trail, seen / max(total, 1), BEFORE_WORD))
        else:
            positions = AFTER_WORD if before.rstrip()[-1:].isalnum() else AFTER_PUNCTUATION
            marks.append(Mark(lead + match[0], seen / total, positions))
    # Where only a mark separated two words, a space replaces it.
    spaced = (" " * (x[-1:].isalnum() and y[:1].isalnum()) + y for x, y in pairwise(["", *pieces]))
    return " ".join("".join(spaced).split()), marks


def put_marks(text: str, marks: Sequence[Mark], terms: re.Pattern[str] = NOTHING) -> str:
    """Insert each mark near its relative place, in order, outside words, numbers, placeholders and terms."""
    spans = merged(match.span() for pattern in (terms, VERBATIM, NUMBER) for match in pattern.finditer(text))
    around = {place: (start, end) for start, end in spans for place in range(start + 1, end)}
    pieces, done = [], 0
    for mark in marks:
        place = ideal = round(mark.place * len(text))
        if 0 < mark.place < 1:
            positions = (match.start() for match in mark.positions.finditer(text))
            edges = (around[x][mark.positions is not BEFORE_WORD] if x in around else x for x in positions)
            _, place = min(((abs(x - ideal), x) for x in edges), default=(0, len(text)))
        place = max(place, done)
        pieces += [text[done:place], mark.text]
        done = place
    return "".join([*pieces, text[done:]])


def _size(text: str) -> int:
    return len("".join(text.split()))
