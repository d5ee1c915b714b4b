"""Choosing one-to-one links by METEOR's criteria: most links, then fewest chunks, then least distance.

Finding the fewest chunks is NP-hard, so this is a beam search, as METEOR's is. The number of exact links, and
with it LeD, never depends on the beam. A set of positions in the second sentence is stored as a bit mask.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from fairseq_control.evaluation.measures.lepod.alignment import Link

BEAM = 40  # as in METEOR
NEAREST = 6  # how many of the positions of a repeated word are tried

Keys = Callable[[str], Collection[str]]  # two words match if they share a key, such as their stem


class Path(NamedTuple):
    """A hypothesis of the beam: the links of the words so far. A smaller tuple is a better one."""

    inexact: tuple[int, ...]  # minus the number of links of each stage
    joins: int = 0  # minus the number of links that continue a chunk
    distance: int = 0
    used: int = 0  # the positions that are linked
    following: int = 0  # the position that would continue the chunk
    links: tuple = ()  # the last link and those before it, nested


def best_links(first: Sequence[str], second: Sequence[str], stages: Sequence[Keys] = ()) -> list[Link]:
    """Equal words are linked first, and the others by each of `stages` in turn."""
    if first == second:
        return [Link(i, i) for i in range(len(first))]
    if list(first) > list(second):  # break ties the same way, whichever sentence comes first
        return sorted(Link(link.second, link.first) for link in best_links(second, first, stages))
    return _Search(first, second, stages).run()


class _Search:
    def __init__(self, first: Sequence[str], second: Sequence[str], stages: Sequence[Keys]) -> None:
        self.first, self.stages = first, stages
        self.ahead = Counter(first)  # the words that the search has yet to reach
        self.places: dict[str, int] = defaultdict(int)
        for j, word in enumerate(second):
            self.places[word] |= 1 << j
        indexes: list[dict[str, set[str]]] = [defaultdict(set) for _ in stages]
        for keys, index in zip(stages, indexes, strict=True):
            for word in self.places:
                for key in keys(word):
                    index[key].add(word)
        self.similar: dict[str, dict[str, int]] = {word: {} for word in first}  # with the earliest stage
        for word, similar in self.similar.items():
            for stage, (keys, index) in enumerate(zip(stages, indexes, strict=True)):
                for other in {other for key in keys(word) for other in index[key]} - {word}:
                    similar.setdefault(other, stage)

    def run(self) -> list[Link]:
        paths = [Path((0,) * len(self.stages))]
        for i, word in enumerate(self.first):
            self.ahead[word] -= 1
            upcoming = sum(self.places[x] for w in self.first[i + 1 : i + 2] for x in [w, *self.similar[w]])
            merged: dict[tuple[int, int], Path] = {}  # keeps the best of the paths that can continue alike
            for path in paths:
                for new in self._extend(path, i, upcoming):
                    merged[new.used, new.following] = min(new, merged.get((new.used, new.following), new))
            # Credit a chunk that can continue, or the beam would prune chunks that start far away.
            paths = heapq.nsmallest(
                BEAM, merged.values(), key=lambda x: (x.inexact, x.joins - bool(x.following), x.distance)
            )
        links, nested = [], min(paths).links
        while nested:
            link, nested = nested
            links.append(link)
        return links[::-1]

    def _extend(self, path: Path, i: int, upcoming: int) -> Iterator[Path]:
        word = self.first[i]
        choices = [(word, path.inexact)]
        if not self._has_spare(path, word):  # otherwise skipping this word would lose an exact link
            yield path._replace(following=0)
            for other, stage in sorted(self.similar[word].items()):
                if self._has_spare(path, other):
                    choices.append((other, tuple(n - (s == stage) for s, n in enumerate(path.inexact))))
        for other, inexact in choices:
            free = self.places[other] & ~path.used
            starts = free & (upcoming & ~path.used) >> 1
            for j in {*_nearest(free & path.following, i), *_nearest(starts, i), *_nearest(free, i)}:
                yield Path(
                    inexact,
                    path.joins - (path.following == 1 << j),
                    path.distance + abs(i - j),
                    path.used | 1 << j,
                    (starts & 1 << j) << 1,
                    (Link(i, j), path.links),
                )

    def _has_spare(self, path: Path, word: str) -> bool:
        """Whether the second sentence has more unlinked copies of a word than the first has left."""
        return (self.places[word] & ~path.used).bit_count() > self.ahead[word]


def _nearest(positions: int, i: int) -> Iterator[int]:
    before, after = positions & (1 << i) - 1, positions >> i << i
    for _ in range(NEAREST // 2):
        if before:
            yield before.bit_length() - 1
            before ^= 1 << before.bit_length() - 1
        if after:
            yield (after & -after).bit_length() - 1
            after &= after - 1
