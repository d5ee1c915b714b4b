"""Finding listed terms, and words that the model cannot read."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set

from data_prep.common.subwords import normalise
from fairseq_control.translate.protection.reading import read
from fairseq_control.translate.protection.spans import Span
from fairseq_control.translate.protection.verbatim import UNSPACED, is_unspaced

NOTHING = re.compile("(?!)")  # never matches
JOINERS = ("Po", "Pc", "Sm")  # the Unicode categories of symbols that join words, as & and _ do


def unreadable_terms(text: str, unknown: Set[str]) -> list[Span]:
    """The words with a letter in `unknown`, and those that such a symbol joins, as in AT&T."""
    letters = "".join(x for x in unknown if x.isalnum())
    joiners = re.escape("".join(x for x in unknown if unicodedata.category(x) in JOINERS))
    found = []
    if letters:
        words = re.finditer(rf"(?:{_letter(text)}|[{letters}\u0300-\u036f])+", text)
        found += [word.span() for word in words if not unknown.isdisjoint(word[0])]
    if joiners:
        found += (x.span() for x in re.finditer(rf"\b[^\W_]+(?:[{joiners}]+[^\W_]+)+", text, re.ASCII))
    return found


def as_read(text: str) -> str:
    """The form in which listed terms are compared with a text."""
    return read(normalise(text)).text


def occurring(terms: Sequence[str], texts: Iterable[str]) -> list[str]:
    """The terms whose words all occur in the texts. A pattern for every term of a long list is slow."""
    if not terms:
        return []
    word = re.compile(f"{_letter(None)}+")
    present = {x for text in texts for x in word.findall(as_read(text))}
    return [term for term in terms if present.issuperset(word.findall(as_read(term)))]


def whole_words(terms: Iterable[str], text: str | None = None, ending: str = "") -> re.Pattern[str]:
    """A pattern that matches the terms as whole words, with a straight or a curly apostrophe.

    A term may be followed by the pattern `ending`. With `text`, the result compiles faster, but is valid only
    for that text and parts of it.
    """
    letter = _letter(text)
    ordered = sorted(set(terms), key=lambda term: (-len(term), term))
    choices = "|".join(re.sub("['’]", "['’]", re.escape(x)) for x in ordered)
    start, end = f"(?:(?<!{letter})|(?!{letter}))", f"(?:(?<!{letter})|(?={ending}(?!{letter})))"
    return re.compile(f"{start}(?:{choices}){end}") if choices else NOTHING


def _letter(text: str | None) -> str:
    """A pattern for one letter of a script that separates its words by spaces.

    With `text`, it excludes only the unspaced letters in that text: compiling their whole ranges takes longer
    than translating a sentence.
    """
    if text is None:
        return rf"[^\W{UNSPACED}]"
    return rf"[^\W{''.join(sorted(filter(is_unspaced, set(text))))}]"
