"""Cutting a line into clauses, and noting where capital letters carry meaning."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from data_prep.politeness.de.lexicon import WORDS
from data_prep.politeness.de.tokens import tokenize

_SENTENCE_MARKS = frozenset(".!?…:\"„“”»«‚‘’'›‹()[]-–—―♪*•>\u2028\u2029")
_CLAUSE_MARKS = frozenset(",;")


class Word(NamedTuple):
    text: str  # in lower case, without a clitic 's
    capital: bool  # capitalised where that is a choice: a noun, a name or a polite pronoun
    lower: bool  # neither is true at the start of a sentence, or in capitals throughout


NO_WORD = Word("", capital=False, lower=False)


@dataclass
class Clause:
    words: list[Word] = field(default_factory=list)
    texts: set[str] = field(default_factory=set)
    end: str = ""  # the mark that ends the clause
    mood: str = ""  # the mark that ends its sentence
    opens: bool = True  # only names and interjections precede it in its sentence
    previous: "Clause | None" = None  # in the same sentence
    line: set[str] = field(default_factory=set)  # all words of the line

    def at(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else NO_WORD


def split_clauses(line: str) -> list[Clause]:
    clauses: list[Clause] = []
    clause = Clause()
    for token in (*tokenize(line), "."):
        if token[0].isalnum():
            word = _word(token, not clause.words and clause.previous is None)
            clause.words.append(word)
            clause.texts.add(word.text)
        elif token in _CLAUSE_MARKS and clause.words:
            clause.end = token
            clauses.append(clause)
            opens = token == ";" or (clause.opens and _is_call(clause))
            clause = Clause(opens=opens, previous=clause, line=clause.line)
        elif token[0] in _SENTENCE_MARKS:
            if clause.words:
                clause.end = token
                clauses.append(clause)
            part: Clause | None = clause
            while part:
                part.mood = token
                clause.line.update(part.texts)
                part = part.previous
            clause = Clause(line=clause.line)
    return clauses


@lru_cache(maxsize=100_000)
def _word(token: str, first: bool) -> Word:
    lower = token[0].islower()
    capital = token[0].isupper() and not (first or token.isupper())
    return Word(token.lower().partition("'")[0].rstrip("-"), capital, lower)


def _is_call(clause: Clause) -> bool:
    """A name, a greeting or an interjection: "Tom", "Na gut", "Liebe Kinder"."""
    return (
        len(clause.words) <= 3
        and clause.words[0].text not in WORDS["not a call"]
        and all(not word.lower or word.text in WORDS["filler"] for word in clause.words)
    )
