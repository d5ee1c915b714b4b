"""Placing pairs of tags around the matching words of a translation, well nested."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fairseq_control.translate.protection.numbers import NUMBER
from fairseq_control.translate.protection.spans import Span, covered, visible_size
from fairseq_control.translate.protection.verbatim import is_unspaced

# For each character of a translation other than white space, how much it speaks for being inside a pair.
Evidence = np.ndarray


class Pair(NamedTuple):
    """The opening and the closing tag around some words. One is empty if it lies in another sentence."""

    opening: str
    closing: str
    start: int  # in the masked sentence
    end: int
    parent: int | None  # the index of the pair around it, which comes before it

    def is_partial(self, source: str) -> bool:
        """Whether the sentence has words outside the pair."""
        return any(map(str.isalnum, source[: self.start] + source[self.end :]))


class Placement(NamedTuple):
    """Where a pair goes in a translation. It matches its words if the sum of their evidence is positive."""

    evidence: float
    span: Span


def evidence_of_position(pair: Pair, source: str, translation: str) -> Evidence:
    """The evidence without a model: the characters at the same relative place speak for the pair."""
    if not pair.is_partial(source):
        return np.ones(visible_size(translation))
    places = np.linspace(0, len(source), 2 * visible_size(translation) + 1)[1::2]
    return np.where((pair.start <= places) & (places <= pair.end), 1.0, -1.0)


def place_pairs(
    pairs: Sequence[Pair], evidence: Sequence[Evidence], source: str, translation: str, whole: Iterable[Span]
) -> list[Placement]:
    """Give each pair the run of words with the most evidence, inside its parent and beside its siblings.

    Among siblings, the pair with the strongest evidence chooses first. No tag goes inside a span of `whole`.
    """
    words = _words(translation, whole)
    visible = np.cumsum([0, *(not x.isspace() for x in translation)])
    weights = [np.array([own[visible[a] : visible[b]].sum() for a, b in words]) for own in evidence]

    def best(index: int, room: Span, free: Sequence[Span]) -> Placement:
        pair = pairs[index]
        edge = room[1] if pair.opening else room[0]
        found = [Placement(-np.inf, (edge, edge))]
        for space in free:
            own = [i for i, (start, end) in enumerate(words) if space[0] <= start and end <= space[1]]
            # A tag whose partner is in another sentence encloses that end of this one.
            if own and (pair.opening or space[0] == room[0]) and (pair.closing or space[1] == room[1]):
                total, first, last = _heaviest_run(weights[index][own], pair)
                run = words[own[first]][0], words[own[last]][1]
                found.append(Placement(total, _with_punctuation(run, space, pair, source, translation)))
        return max(found)

    placed: dict[int, Placement] = {}
    for parent in [None, *range(len(pairs))]:
        room = (0, len(translation)) if parent is None else placed[parent].span
        free, left = [room], [index for index, pair in enumerate(pairs) if pair.parent == parent]
        while left:
            placement, index = max((best(index, room, free), index) for index in left)
            placed[index], (start, end) = placement, placement.span
            left.remove(index)
            free = [x for a, b in free for x in ((a, min(b, start)), (max(a, end), b)) if x[0] < x[1]]
    return [placed[index] for index in range(len(pairs))]


def _heaviest_run(weights: np.ndarray, pair: Pair) -> tuple[float, int, int]:
    """The greatest sum of consecutive weights, with the first and the last index of that run."""
    totals = np.cumsum([0, *weights])
    before = np.minimum.accumulate(totals[:-1]) if pair.opening else np.zeros(len(weights))
    sums = totals[1:] - before  # of the best run that ends at each word
    last = int(sums.argmax()) if pair.closing else len(weights) - 1
    first = last - int(totals[last::-1].argmin()) if pair.opening else 0
    return float(sums[last]), first, last


def _with_punctuation(run: Span, space: Span, pair: Pair, source: str, translation: str) -> Span:
    """Widen a run of words over the punctuation on the sides where the source's tags enclose some."""
    if (inner := source[pair.start : pair.end]) == source:
        return space
    start, end = run
    if not inner[:1].isalnum():
        start -= len(re.findall(r"\A[^\w\s]*", translation[space[0] : start][::-1])[0])
    if not inner[-1:].isalnum():
        end += len(re.findall(r"\A(?:[、。，]+| ?[^\w\s]+(?!\w))?", translation[end : space[1]])[0])
    return start if pair.opening else space[0], end if pair.closing else space[1]


def _words(text: str, whole: Iterable[Span]) -> list[Span]:
    """The units that a tag does not split. In a script without spaces, each letter is one."""
    spans = [*whole, *(match.span() for match in re.finditer(NUMBER, text))]
    is_term, continued = covered(spans), covered((start + 1, end) for start, end in spans)
    words: list[Span] = []
    for place, character in enumerate(text):
        is_accent = unicodedata.category(character)[0] == "M"
        if character.isalnum() or is_accent or place in is_term:
            is_new = not (is_accent or place in continued) and any(
                map(is_unspaced, text[place - 1 : place + 1])
            )
            start = words.pop()[0] if words and words[-1][1] == place and not is_new else place
            words.append((start, place + 1))
    return words
