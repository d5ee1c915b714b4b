"""Ranges of characters in a text."""

from collections.abc import Iterable
from itertools import chain

Span = tuple[int, int]


def merged(spans: Iterable[Span]) -> list[Span]:
    """The spans in order, with those that touch or overlap merged into one."""
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        else:
            found.append((start, end))
    return found


def covered(spans: Iterable[Span]) -> set[int]:
    """The positions of the characters in the spans."""
    return {place for start, end in spans for place in range(start, end)}


def between(text: str, spans: Iterable[Span]) -> list[str]:
    """The pieces of the text before, between and after spans that are in order and do not overlap."""
    edges = [0, *chain(*spans), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with `filler` for each character in the spans, so that positions stay the same."""
    spans = merged(spans)
    return interleaved(between(text, spans), [filler * (end - start) for start, end in spans])


def interleaved(pieces: Iterable[str], inserts: Iterable[str]) -> str:
    """The pieces joined, with an insert between each two."""
    return "".join(piece + insert for piece, insert in zip(pieces, [*inserts, ""], strict=True))


def visible_size(text: str) -> int:
    """The number of characters other than white space."""
    return len("".join(text.split()))
