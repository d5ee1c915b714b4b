"""Byte-pair encoding by the codes of subword-nmt or fastBPE, which splits a word into `Fahr@@ rad`."""

from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_exact_lines

MARK, WORD_END = "@@", "</w>"
VERSION_LINE = "#version: "
LONGEST_WORD = 1000  # a longer one is left in characters, since merging takes quadratic time


class Codes:
    """The merges of BPE, in the order in which they were learned.

    Args:
        merges: Each is two units with a space between them.
        version: subword-nmt's. The end of a word is a unit of its own in 0.1, and part of the last
            character in 0.2 and in fastBPE.
    """

    def __init__(self, merges: Sequence[str], version: str) -> None:
        self.merges, self.version = merges, version

    @classmethod
    def read(cls, path: Path) -> "Codes":
        """Read either tool's file. fastBPE's has a count after each merge, and names no version."""
        rows = [(number, x.strip(" ").split(" ")) for number, x in enumerate(read_exact_lines(path), 1) if x]
        if not rows:
            raise InputError(f"{path} is empty")
        is_fast = len(rows[0][1]) == 3
        version = "0.2" if is_fast else "0.1"
        if (first := " ".join(rows[0][1])).startswith(VERSION_LINE):
            version, rows = first.removeprefix(VERSION_LINE), rows[1:]
        if version not in ("0.1", "0.2"):
            raise InputError(f"{path} has BPE codes of version {version}; 0.1 and 0.2 are supported")
        for number, row in rows:
            if len(row) < 2 or len(row) > 3 or not all(map(str.isdigit, row[2:])):
                raise InputError(f"{path}, line {number}: BPE codes have two units a line, and maybe a count")
        return cls([" ".join(row[:2]) for _, row in rows], version)

    def lines(self) -> list[str]:
        """The lines of a file for subword-nmt."""
        return [VERSION_LINE + self.version, *self.merges]

    def split(self, word: str, known: Container[str] | None = None) -> list[str]:
        """The symbols of a word. Given the `known` symbols, merges that lead to others are undone."""
        units = [*word, WORD_END] if self.version == "0.1" else [*word[:-1], word[-1] + WORD_END]
        ranks = self._ranks if len(word) <= LONGEST_WORD else {}
        while found := [ranks[pair] for pair in map(" ".join, pairwise(units)) if pair in ranks]:
            units = _merged(units, *self.merges[min(found)].split(" "))
        if units[-1] == WORD_END:
            units[-2:] = [units[-2] + WORD_END]
        if known is not None:
            units = [part for unit in units for part in self._known_parts(unit, known)]
        return list(map(_symbol, units))

    def can_make(self, symbol: str) -> bool:
        """Whether a dictionary's symbol is one character, or the result of a merge."""
        bare = symbol.removesuffix(MARK)
        is_merged = bare in self._halves and (bare != symbol or self.version == "0.1")
        return len(bare) == 1 or is_merged or symbol + WORD_END in self._halves

    def _known_parts(self, unit: str, known: Container[str]) -> Iterator[str]:
        halves = self._halves.get(unit)
        if _symbol(unit) in known or halves is None or halves[1] == WORD_END:
            yield unit
        else:
            for half in halves:
                yield from self._known_parts(half, known)

    @cached_property
    def _ranks(self) -> dict[str, int]:
        return {merge: rank for rank, merge in reversed(list(enumerate(self.merges)))}  # the first counts

    @cached_property
    def _halves(self) -> dict[str, list[str]]:
        """For each unit that a merge makes, the two that it is made of."""
        return {merge.replace(" ", ""): merge.split(" ") for merge in self.merges}


def join_words(symbols: Sequence[str]) -> list[str]:
    """The words that BPE split into these symbols."""
    return f"{' '.join(symbols)} ".replace(f"{MARK} ", "").split()


def _merged(units: Sequence[str], left: str, right: str) -> list[str]:
    merged: list[str] = []
    for unit in units:
        if unit == right and merged and merged[-1] == left:
            merged[-1] += unit
        else:
            merged.append(unit)
    return merged


def _symbol(unit: str) -> str:
    return unit.removesuffix(WORD_END) if unit.endswith(WORD_END) else unit + MARK
