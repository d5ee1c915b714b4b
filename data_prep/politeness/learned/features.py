"""Splitting a line into words, and describing each by its spelling and its neighbours.

Stored annotators hold these features by name, so a change here needs a new version of their format.
"""

import re
import unicodedata
from typing import NamedTuple

START, END = "^", "."  # stand for the neighbour that the first and the last word of a clause lack
LEAST_STEM, LONGEST_ENDING = 2, 5  # letters

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff"
_COMBINING = "\u0300-\u036f\u0900-\u0963\u0970-\u0dff"  # \w lacks the vowel signs of Indian scripts
# In a script without spaces, each character counts as a word.
_WORD = re.compile(rf"[{_UNSPACED}]|-?(?:(?![{_UNSPACED}])[\w{_COMBINING}])+")
_CLAUSE = re.compile(r"([^.!?…,;:¿¡\"“”„«»()–—。、「」।؟،]+)([?؟]?)")
# Tags, placeholders, addresses and abbreviations such as U.S.
_NOT_TEXT = re.compile(r"<[^<>]*>|\{\w*\}|%\(\w+\)\w|\bhttps?://\S+|\b(?:[A-Z]\.){2,}")


class Word(NamedTuple):
    text: str  # in lower case
    context: tuple[str, ...]  # the features that depend on the rest of its clause

    @property
    def features(self) -> tuple[str, ...]:
        return (*spelling(self.text), *self.context)


def words_of(line: str) -> list[Word]:
    words = []
    for clause, question_mark in _CLAUSE.findall(_NOT_TEXT.sub(" ", unicodedata.normalize("NFKC", line))):
        written = _WORD.findall(clause)
        texts = [START, START, *map(str.lower, written), END]
        for place, as_written in enumerate(written):
            earlier, before, text, after = texts[place : place + 4]
            context = _neighbours(earlier, before, text, after)
            if question_mark:
                context.append(f"[{text}] in question")
                if place < 2:  # where the verb of a question stands
                    context.append(f"[*{text[-1]}] opens question")
            if place and as_written.istitle():  # a name, or a pronoun such as Sie or Lei
                context += ["[] capital letter", f"[{text}] capital letter"]
            words.append(Word(text, tuple(context)))
    return words


def spelling(text: str) -> list[str]:
    """A word, its endings and its beginnings. A star stands for the letters that are left out."""
    beginnings = [f"{text[:3]}*", f"{text[:4]}*"] if len(text) > 3 else []
    return [text, *endings(text[LEAST_STEM:]), *beginnings]


def endings(letters: str) -> list[str]:
    return [f"*{letters[-size:]}" for size in range(1, min(LONGEST_ENDING, len(letters)) + 1)]


def _neighbours(earlier: str, before: str, text: str, after: str) -> list[str]:
    """Pairs of the word or its ending, in brackets, and a neighbour. Empty brackets stand for any word."""
    owns = [text, "", *endings(text[LEAST_STEM:])[:2]]
    pairs = [pair for own in owns for pair in (f"{before} [{own}]", f"[{own}] {after}")]
    pairs += [f"*{before[-1]} [*{text[-1]}]", f"[*{text[-1]}] *{after[-1]}"]  # nouns agree, verbs do not
    return [*pairs, f"{earlier} {before} [{text}]"] if len(text) == 1 else pairs
