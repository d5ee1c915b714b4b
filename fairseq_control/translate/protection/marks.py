"""Taking emoji and markup out of a text, and putting them at the same relative place in its translation."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from fairseq_control.translate.protection.numbers import NUMBER
from fairseq_control.translate.protection.spans import Span, between, blanked, merged, visible_size

TAG = (  # of HTML, WebVTT or SubStation; the first form allows angle brackets in an attribute
    r"""<\w+(?:\s+[\w:-]+=(?:"[^"]*"|'[^']*')){1,30}\s*/?>"""
    r"|</?[A-Za-z][^<>]*>|</?\d[\d:.]*/?>|\{\\[^{}]*\}"
)
OPENS_WORD = r"[\w{%$@#(\[]"

# Where a mark may go. Japanese and Chinese have no spaces, so there it may follow punctuation.
BEFORE_WORD = r"(?<![^\s、。，])(?=\S)"
AFTER_OPENING = r"(?<![\w'’-])(?=\w)"  # as a quotation mark after a bracket
AFTER_WORD = r"(?<=\w)(?![\w'’-])"
AFTER_PUNCTUATION = r"(?<=\S)(?!\S)|(?<=[、。，])"
BEFORE_LETTER = r"[^\W\d_]"
# A line break or a no-break space takes the place of a space.
FOR_SPACE = " "
FOR_SPACE_AFTER_NUMBER = r"(?<=\d) "


class Mark(NamedTuple):
    """A tag or a symbol that was taken out of a text."""

    text: str  # with the space that goes with it
    place: float  # the share of the other characters that come before it
    positions: str  # a pattern for where it may be put back
    letter: str = ""  # the one that an access key marks


def marks_at(text: str, spans: Sequence[Span], spellings: Sequence[str]) -> list[Mark]:
    """A mark for each span of the text, which will be written as its entry in `spellings`."""
    pieces = between(text, spans)
    rest, sizes = "".join(pieces), list(accumulate(map(visible_size, pieces)))
    marks, offset, last = [], 0, ""
    for (start, end), spelling, piece, seen in zip(spans, spellings, pieces, sizes, strict=False):
        offset, last = offset + len(piece), piece.rstrip()[-1:] or last
        lead, trail = " " * text[start - 1 : start].isspace(), " " * text[end : end + 1].isspace()
        place = seen / max(sizes[-1], 1)
        if not seen or (lead and re.match(OPENS_WORD, rest[offset : offset + 1])):
            marks.append(Mark(spelling + trail, place, BEFORE_WORD))
        elif not last.isalnum() and rest[offset : offset + 1].isalnum():
            marks.append(Mark(spelling, place, AFTER_OPENING))
        else:
            marks.append(Mark(lead + spelling, place, AFTER_WORD if last.isalnum() else AFTER_PUNCTUATION))
    return marks


def places(text: str, marks: Iterable[Mark], whole: Iterable[Span]) -> Iterator[tuple[Span, str]]:
    """Where each mark goes, in order, and its text. None goes inside a number or a span of `whole`."""
    spans = merged([*whole, *(match.span() for match in re.finditer(NUMBER, text))])
    around = {place: (start, end) for start, end in spans for place in range(start + 1, end)}
    ends = [0, *(place for place, character in enumerate(text, 1) if not character.isspace())]
    done = 0
    for mark in marks:
        start = end = ideal = ends[round(mark.place * (len(ends) - 1))]
        if mark.letter:
            place = place_of_key(blanked(text, spans, "\0"), mark.letter, ideal)
            yield (place, place), mark.text
            continue
        if 0 < mark.place < 1:
            found = [match.span() for match in re.finditer(mark.positions, text)]
            if mark.positions in (FOR_SPACE, FOR_SPACE_AFTER_NUMBER):
                spaces = found or [match.span() for match in re.finditer(FOR_SPACE, text)]
                found = [x for x in spaces if x[0] >= done and x[0] not in around]
                if not found and mark.text.startswith("&"):
                    continue  # no words are left for a no-break space to join
            else:
                edges = (
                    around[x][mark.positions in (AFTER_WORD, AFTER_PUNCTUATION)] if x in around else x
                    for x, _ in found
                )
                found = [(x, x) for x in edges]
            start, end = min(found, key=lambda x: abs(x[0] - ideal), default=(len(text), len(text)))
        yield (max(start, done), max(end, done)), mark.text
        done = max(end, done)


def place_of_key(text: str, letter: str, ideal: int) -> int:
    """Where an access key goes: before the same letter if there is one, and at a word's start if it can."""

    def distance(place: int) -> tuple[bool, bool, int]:
        return text[place].lower() != letter.lower(), text[place - 1 : place].isalpha(), abs(place - ideal)

    return min((match.start() for match in re.finditer(BEFORE_LETTER, text)), key=distance, default=0)
