"""Cutting a line into clauses, and noting where capital letters carry meaning."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from data_prep.politeness.de.lexicon import CLEAR_IMPERATIVES, IMPERATIVES, VERBS, WORDS
from data_prep.politeness.de.tokens import tokenize

_SENTENCE_MARKS = frozenset(".!?…:\"„“”»«‚‘’'›‹()[]-–—―♪*•>\u2028\u2029")
_CLAUSE_MARKS = frozenset(",;")
_OPENERS = WORDS["polite"] | CLEAR_IMPERATIVES | (IMPERATIVES - VERBS["also a noun"])


class Word(NamedTuple):
    text: str  # in lower case, without a clitic 's
    capital: bool  # capitalised where that is a choice: a noun, a name or a polite pronoun
    lower: bool

    @property
    def caseless(self) -> bool:
        """Whether the word opens a sentence or is in capitals throughout, so that its case says nothing."""
        return not (self.capital or self.lower)


NO_WORD = Word("", capital=False, lower=False)


@dataclass
class Clause:
    line: set[str]  # all words of the line
    mood: str  # the mark that ends its sentence
    opens: bool  # only names and interjections precede it in its sentence
    previous: "Clause | None" = None  # in the same sentence
    end: str = ""  # the mark that ends the clause
    words: list[Word] = field(default_factory=list)
    texts: set[str] = field(default_factory=set)

    def at(self, index: int) -> Word:
        return self.words[index] if 0 <= index < len(self.words) else NO_WORD


def split_clauses(line: str) -> list[Clause]:
    clauses: list[Clause] = []
    vocabulary: set[str] = set()
    for tokens, mood in _sentences(tokenize(line)):
        clause = Clause(vocabulary, mood, opens=not clauses or not _resumes(tokens, clauses[-1]))
        for token in tokens:
            if token not in _CLAUSE_MARKS:
                word = _word(token, not clause.words and clause.previous is None)
                clause.words.append(word)
                clause.texts.add(word.text)
                vocabulary.add(word.text)
            elif clause.words:
                clause.end = token
                clauses.append(clause)
                opens = token == ";" or (clause.opens and _is_vocative(clause))
                clause = Clause(vocabulary, mood, opens, previous=clause)
        if clause.words:
            clause.end = mood
            clauses.append(clause)
    return clauses


def _sentences(tokens: list[str]) -> Iterator[tuple[list[str], str]]:
    """The words and commas between two sentence marks, and the mark that ends them."""
    sentence: list[str] = []
    for token in (*tokens, "."):
        if token[0].isalnum() or token in _CLAUSE_MARKS:
            if sentence and sentence[-1][-1] == "." and token.istitle() and token.lower() in _OPENERS:
                yield sentence, "."  # the dot of "1990." or "usw." also ended the sentence
                sentence = []
            sentence.append(token)
        elif sentence and token[0] in _SENTENCE_MARKS:
            yield sentence, token
            sentence = []


def _resumes(tokens: list[str], last: Clause) -> bool:
    """Whether a sentence goes on after a quotation or a dash: „Ja“, sagt Tom."""
    return tokens[0] in _CLAUSE_MARKS or (tokens[0][0].islower() and last.mood != ".")


@lru_cache(maxsize=100_000)
def _word(token: str, first: bool) -> Word:
    lower = token[0].islower()
    capital = token[0].isupper() and not (first or token.isupper())
    return Word(token.lower().partition("'")[0].rstrip("-"), capital, lower)


def _is_vocative(clause: Clause) -> bool:
    """Whether the clause is only a name, a greeting or an interjection: "Tom", "Na gut", "Liebe Kinder"."""
    return (
        len(clause.words) <= 3
        and clause.words[0].text not in WORDS["not a vocative"]
        and all(not word.lower or word.text in WORDS["filler"] for word in clause.words)
    )
