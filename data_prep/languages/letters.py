"""Restoring the characters that a model lacks, from the words around its unknown symbol."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from data_prep.common.subwords import UNKNOWN_SIGN
from data_prep.languages import language, spelling

CONTEXT = 80  # the characters that are read on each side of an unknown symbol
# A pattern for what precedes the first word of a sentence, a quotation or a line of dialogue.
SENTENCE_START = r"(?:^\W*|[.!?:…]\W+|[«“„] ?| \")"
WORD_BEFORE, WORD_AFTER = rf"(?<![\w{UNKNOWN_SIGN}])[\w{UNKNOWN_SIGN}]*\Z", rf"[\w{UNKNOWN_SIGN}]*"


class Place(NamedTuple):
    """A letter in a listed word, and what stands on each side of it. A space is the edge of the word."""

    before: str
    letter: str
    after: str


@dataclass(frozen=True)
class Spelling:
    """Where a language has characters that a model may lack.

    Attributes:
        words: Lower-case words with such letters. A star at either end stands for further letters, if any;
            "*œu*" needs one before its first. If several words fit, the longest wins, and then the first.
        signs: For a character that no word can tell, patterns for the text before it and after it.
        stand_ins: For a letter, a pattern that finds the plain letters that are written for it, as "oe" is
            for "œ". The pattern's first group precedes them, and is kept.
        repairs: Patterns for misspellings that are never right, with their replacements.
    """

    words: str = ""
    signs: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    stand_ins: Mapping[str, str] = field(default_factory=dict)
    repairs: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def places(self) -> list[Place]:
        """Each letter of the words that is not ASCII, with the most telling first."""
        words = [f" {word} ".replace(" *", "").replace("* ", "") for word in self.words.split()]
        return [
            Place(word[:index], letter, word[index + 1 :])
            for word in sorted(words, key=len, reverse=True)
            for index, letter in enumerate(word)
            if not letter.isascii()
        ]

    def restore_unknown(self, text: str, writable: Container[str]) -> str:
        """Replaces each unknown symbol by the character that fits there, among those not `writable`.

        A symbol stays if none fits.
        """

        def restored(symbol: re.Match[str]) -> str:
            before = text[max(0, symbol.start() - CONTEXT) : symbol.start()]
            after = text[symbol.end() : symbol.end() + CONTEXT]
            return next((x for x in self._fitting(before, after) if x not in writable), UNKNOWN_SIGN)

        return re.sub(UNKNOWN_SIGN, restored, text)

    def replace_stand_ins(self, text: str, writable: Container[str]) -> str:
        """Writes each letter that is not `writable` in the place of its stand-in."""
        for letter, pattern in self.stand_ins.items():
            if re.search(pattern, text) and letter not in writable:
                text = re.sub(pattern, rf"\1{letter}", text)
        return text

    def repaired(self, text: str) -> str:
        for pattern, replacement in self.repairs.items():
            text = re.sub(pattern, replacement, text)
        return text

    def _fitting(self, before: str, after: str) -> Iterator[str]:
        """The characters that can stand between two texts, the likeliest first."""
        for sign, (opening, closing) in self.signs.items():
            if re.match(closing, after) and re.search(rf"(?:{opening})\Z", before):
                yield sign
        head, tail = re.findall(WORD_BEFORE, before)[0], re.findall(WORD_AFTER, after)[0]
        left, right = f" {head.lower()}", f"{tail.lower()} "
        for place in self.places:
            if (head or place.before) and left.endswith(place.before) and right.startswith(place.after):
                yield from _cases(place.letter, head, tail, before)


@cache
def spelling_of(code: str) -> Spelling:
    """A language's spelling. For a language without a file, it is empty and changes no text."""
    code = language(code).code
    name = f"{spelling.__name__}.{code}"
    return import_module(name).SPELLING if code.isalpha() and find_spec(name) else Spelling()


def _cases(letter: str, head: str, tail: str, before: str) -> list[str]:
    """The cases that a letter can have between the `head` and the `tail` of its word."""
    if (head + tail).isupper():
        return [letter.upper()]
    if tail != tail.lower():  # as in "⁇Land", where the symbol is a sign before the word
        return []
    if head:
        return [letter]
    return [letter.upper()] if re.search(rf"{SENTENCE_START}\Z", before) else [letter, letter.upper()]
