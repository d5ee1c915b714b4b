"""Getting the user's terms, and what the model cannot read, through a translation unharmed.

A term stays in the sentence as long as the model copies it. Failing that, a name or a number stands in for
it: models copy both, and inflect the sentence around them. The last resort is to take it out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from data_prep.common.subwords import Subwords, normalise
from fairseq_control.translate.marks import TAG, Mark, put_marks, take_marks
from fairseq_control.translate.terms import (
    COMPOUND_NUMBER,
    VERBATIM,
    Span,
    long_numbers,
    merged,
    unreadable_terms,
    whole_words,
)

NAMES = ("Tom", "John", "Mary", "Bob", "Alice", "Paul", "Peter", "Anna")
NUMBERS = ("25", "18", "30", "50", "40", "15", "60", "80")
YEARS = ("2013", "2000", "1990", "2010")
MOST_NESTED_TAGS, LONGEST_TAG = 3, 1000
TAGGED_NUMBER = re.compile(rf"(?<=>){COMPOUND_NUMBER.pattern}(?=</)")
SUSPECT = re.compile(r"[<{%@#]|\d[.,]?\d[.,]?\d|www\.|://")


@dataclass(frozen=True)
class Disguise:
    """A sentence as the model gets it."""

    text: str
    stand_ins: Sequence[tuple[str, str]] = ()  # each with its term
    marks: Sequence[Mark] = ()
    digits: Set[str] = frozenset()  # of numbers that the model may write its own way
    was_capitals: bool = False
    is_raw: bool = False  # nothing is protected, and the model gets the text whatever it holds

    @property
    def is_copied(self) -> bool:
        """Whether the sentence bypasses the model."""
        return not (self.is_raw or has_words(self.text))

    def undo(self, translation: str) -> str | None:
        """None if the translation has lost a term or a number, or repeats a term."""
        if self.digits and not self.digits <= long_numbers(translation):
            return None
        case = str.upper if self.was_capitals else str
        if self.stand_ins:
            terms = dict(self.stand_ins)
            pattern = whole_words(terms, translation, ending="s?")  # a genitive's s stays
            found = pattern.findall(translation)
            if sorted(found) != sorted(stand_in for stand_in, _ in self.stand_ins):
                return None
            translation = _woven(map(case, pattern.split(translation)), [terms[x] for x in found])
        else:
            translation = case(translation)
        if not self.marks:
            return translation
        kept = whole_words((term for _, term in self.stand_ins), translation)
        return put_marks(translation, self.marks, kept).strip()


class Protection:
    def __init__(self, subwords: Subwords, terms: Iterable[str]) -> None:
        self.known = subwords.characters
        self.listed = whole_words(filter(None, map(normalise, terms)))

    def disguises(self, sentence: str) -> Iterator[Disguise]:
        """The best first. The last cannot fail."""
        text = normalise(sentence)
        unknown, listed = set(text) - self.known, list(self.listed.finditer(text))
        if not (unknown or listed or text.isupper() or SUSPECT.search(text)):
            yield Disguise(text)
            return
        visible = re.sub(TAG, lambda match: " " * len(match[0]), text)
        spans = [x.span() for x in (*listed, *VERBATIM.finditer(visible), *TAGGED_NUMBER.finditer(text))]
        words = _without(visible, spans)
        if is_capitals := words.isupper() and bool(re.search(r"[^\W\d]{2}", words)):
            unknown = {x for x in unknown if x.lower() not in self.known}
        spans += (x.span() for x in whole_words(unreadable_terms(visible, unknown), text).finditer(visible))
        spans = merged(_with_its_tags(text, *span) for span in merged(spans))
        terms, rest = [text[start:end] for start, end in spans], _without(visible, spans)
        # A keycap emoji begins with a digit that the model knows. An apostrophe gets the plain form instead.
        others = re.escape("".join(x for x in unknown if not x.isalnum()))
        symbol = rf"|[\d#*](?=\ufe0f)|(?!(?<=\w)’\w)[{others}]" if others else ""
        symbols = TAG + symbol

        disguise = partial(self._disguise, text, is_capitals)
        yield replace(disguise(terms, symbols, 0), digits=long_numbers(rest))
        terms += filter(long_numbers, COMPOUND_NUMBER.findall(rest))
        yield from (disguise(terms, symbols, attempt) for attempt in (1, 2))
        yield disguise([], f"{whole_words(terms, text).pattern}|{symbols}", 0)

    def _disguise(
        self, text: str, is_capitals: bool, terms: list[str], symbols: str, attempt: int
    ) -> Disguise:
        # A term inside a tag leaves with the tag.
        pattern = re.compile(f"({whole_words(terms, text).pattern})|{TAG}")
        found = list(filter(None, pattern.findall(text)))
        chosen: dict[str, str] = {}
        for term in dict.fromkeys(found):
            chosen[term] = self._stand_in(term, attempt, " ".join([text, *chosen.values()]))
        disguised = pattern.sub(lambda x: chosen.get(x[1], x[0]), text)
        bare, marks = take_marks(disguised, re.compile(f"(?:{symbols})+"))
        if is_capitals:
            bare = _in_lower_case(bare, whole_words(chosen.values(), bare))
        bare = bare if "’" in self.known else bare.replace("’", "'")
        return Disguise(bare, [(chosen[term], term) for term in found], marks, was_capitals=is_capitals)

    def _stand_in(self, term: str, attempt: int, taken: str) -> str:
        bare = re.sub(TAG, "", term)
        is_distinct = bare == term or taken.count(bare) == 1  # from the same words without tags
        if attempt == 0 and is_distinct and self.known.issuperset(bare) and not VERBATIM.search(bare):
            return bare
        is_number = not re.search(r"[^\W\d]{2}", bare) and bool(re.search(r"\d", bare))
        pools: list[Sequence[str]] = [NUMBERS, NAMES] if is_number else [NAMES, NUMBERS]
        pools = [YEARS, NUMBERS] if re.fullmatch(r"[12]\d{3}", bare) else pools
        choices = (x for pool in (pools[::-1] if attempt == 2 else pools) for x in pool)
        return next((x for x in choices if x not in taken and self.known.issuperset(x)), term)


def has_words(text: str) -> bool:
    """Numbers and punctuation alone are copied: a model would invent words for them."""
    return any(map(str.isalpha, text))


def _without(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *chain(*merged(spans)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _with_its_tags(text: str, start: int, end: int) -> Span:
    """Tags that hold nothing else go wherever the term goes."""
    for _ in range(MOST_NESTED_TAGS):
        opening = text.rfind("<", max(0, start - LONGEST_TAG), start)
        tag = re.fullmatch(r"<(\w+)\b[^>]*>", text[opening:start]) if opening >= 0 else None
        if not (tag and text.startswith(closing := f"</{tag[1]}>", end)):
            break
        start, end = opening, end + len(closing)
    return start, end


def _in_lower_case(text: str, kept: re.Pattern[str]) -> str:
    """Models seldom know sentences in capitals."""
    between = [re.sub(r"\bi\b", "I", x.lower()) for x in kept.split(text)]
    between[0] = re.sub(r"\w", lambda match: match[0].upper(), between[0], count=1)
    return _woven(between, kept.findall(text))


def _woven(between: Iterable[str], terms: Sequence[str]) -> str:
    return "".join(x + term for x, term in zip(between, [*terms, ""], strict=True))
