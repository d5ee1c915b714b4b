"""Placing pairs of tags around the matching words of a translation, well nested."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from fairseq_control.translate.protection.numbers import NUMBER
from fairseq_control.translate.protection.spans import Span, merged
from fairseq_control.translate.protection.verbatim import is_unspaced

# For each character of a translation other than white space, how much it speaks for being inside a pair.
Evidence = np.ndarray


class Pair(NamedTuple):
    """An opening and a closing tag that were taken out of a sentence. Either may lie in another sentence."""

    opening: str
    closing: str
    start: int  # in the masked sentence
    end: int
    parent: int | None  # the index of the pair around it, which comes before it


class Placement(NamedTuple):
    span: Span
    is_matched: bool  # whether any word speaks for it


def is_partial(pair: Pair, source: str) -> bool:
    """Whether the sentence has words outside the pair."""
    return any(map(str.isalnum, source[: pair.start] + source[pair.end :]))


def evidence_of_position(pair: Pair, source: str, translation: str) -> Evidence:
    """The evidence without a model: the characters at the same relative place speak for the pair."""
    size = len("".join(translation.split()))
    places = (np.arange(size) + 0.5) / max(size, 1) * len(source)
    return np.where((pair.start <= places) & (places <= pair.end), 1.0, -1.0)


def place_pairs(
    pairs: Sequence[Pair], evidence: Sequence[Evidence], source: str, translation: str, whole: Iterable[Span]
) -> list[Placement]:
    """Give each pair the run of words with the most evidence, inside its parent and beside its siblings."""
    words = _words(translation, whole)
    visible = np.cumsum([0, *(not x.isspace() for x in translation)])
    weights = [np.array([own[visible[a] : visible[b]].sum() for a, b in words]) for own in evidence]
    placed: dict[int, Placement] = {}

    def best(index: int, room: Span, free: list[Span]) -> tuple[float, Span]:
        pair = pairs[index]
        if not is_partial(pair, source):
            weights[index] = np.ones(len(words))
        # A tag whose partner is in another sentence encloses that end of this one.
        spaces = [x for x in free if (pair.opening or x[0] == room[0]) and (pair.closing or x[1] == room[1])]
        runs = [
            run
            for space in spaces
            if (run := _best_run(pair, source, translation, words, weights[index], space))
        ]
        edge = room[0] if not pair.opening else room[1]
        return max(runs, default=(-np.inf, (edge, edge)))

    for parent in [None, *range(len(pairs))]:
        room = (0, len(translation)) if parent is None else placed[parent].span
        free, left = [room], [index for index, pair in enumerate(pairs) if pair.parent == parent]
        while left:
            (gain, (start, end)), index = max((best(index, room, free), index) for index in left)
            placed[index] = Placement((start, end), gain > 0)
            left.remove(index)
            free = [x for a, b in free for x in ((a, min(b, start)), (max(a, end), b)) if x[0] < x[1]]
    return [placed[index] for index in range(len(pairs))]


def _best_run(
    pair: Pair, source: str, translation: str, words: Sequence[Span], weights: np.ndarray, space: Span
) -> tuple[float, Span] | None:
    """The weight and the span of the heaviest run of words within `space`."""
    own = [index for index, (start, end) in enumerate(words) if space[0] <= start and end <= space[1]]
    if not own:
        return None
    totals = np.cumsum([0, *weights[own]])
    gains = totals[None, 1:] - totals[:-1, None]  # by first and last word
    gains[np.tril_indices(len(own), -1)] = -np.inf
    if not pair.opening:
        gains[1:] = -np.inf
    if not pair.closing:
        gains[:, :-1] = -np.inf
    first, last = np.unravel_index(gains.argmax(), gains.shape)
    start, end = words[own[first]][0], words[own[last]][1]
    # Punctuation is enclosed on the sides where the source encloses some.
    if not source[pair.start].isalnum():
        start -= len(re.findall(r"\A[^\w\s]*", translation[space[0] : start][::-1])[0])
    if not source[pair.end - 1].isalnum():
        end += len(re.findall(r"\A(?: ?[^\w\s]+(?!\w)|[、。，]+)?", translation[end : space[1]])[0])
    is_whole = (pair.start, pair.end) == (0, len(source))
    start, end = (
        start if pair.opening and not is_whole else space[0],
        end if pair.closing and not is_whole else space[1],
    )
    return float(gains[first, last]), (start, end)


def _words(text: str, whole: Iterable[Span]) -> list[Span]:
    """The places between which a tag may go. In a script without spaces, each character is one."""
    spaced = "".join([" " if is_unspaced(x) else x for x in text])
    words = [
        x.span()
        for pattern in (r"[\w\u0300-\u036f\u0900-\u0963\u0b80-\u0bff]+", NUMBER)
        for x in re.finditer(pattern, spaced)
    ]
    return sorted([*merged([*whole, *words]), *_unspaced(text, merged(whole))])


def _unspaced(text: str, whole: Sequence[Span]) -> list[Span]:
    taken = {place for start, end in whole for place in range(start, end)}
    found: list[Span] = []
    for place, character in enumerate(text):
        if is_unspaced(character) and place not in taken:
            if character.isalnum():
                found.append((place, place + 1))
            elif found and found[-1][1] == place:  # a vowel or tone mark stays on its letter
                found[-1] = found[-1][0], place + 1
    return found
