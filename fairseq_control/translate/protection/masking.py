"""Masking a sentence before it is translated, and restoring what was masked in its translation.

A protected term stays in the sentence as long as the model copies it. Failing that, a name or a number is
substituted for it: models copy both, and inflect the sentence around them. The last resort is to take the
term out, and put it back like a tag.
"""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

from data_prep.common.subwords import Subwords, normalise
from fairseq_control.translate.protection.marks import TAG, Mark, put_marks, take_marks
from fairseq_control.translate.protection.terms import (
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
MAX_NESTED_TAGS = 3
MAX_TAG_CHARACTERS = 1000
TAGGED_NUMBER = re.compile(rf"(?<=>){COMPOUND_NUMBER.pattern}(?=</)")
# A quick test for markup, placeholders, long numbers and links.
MAY_NEED_MASKING = re.compile(r"[<{%@#]|\d[.,]?\d[.,]?\d|www\.|://")


@dataclass(frozen=True)
class MaskedSource:
    """A sentence as the model gets it, with what is needed to restore the masked parts."""

    text: str
    substitutes: Sequence[tuple[str, str]] = ()  # pairs of a word in `text` and the term that it replaces
    marks: Sequence[Mark] = ()  # what was taken out
    digits: Set[str] = frozenset()  # of the long numbers, whose separators the model may change
    was_upper_case: bool = False
    is_raw: bool = False  # nothing is protected, and the model gets the text whatever it holds

    @property
    def is_copied(self) -> bool:
        """Whether the sentence bypasses the model."""
        return not (self.is_raw or has_words(self.text))

    def restore(self, translation: str) -> str | None:
        """Put terms and marks back. Return None if a term or a number is lost, or a term is repeated."""
        if self.digits and not self.digits <= long_numbers(translation):
            return None
        case = str.upper if self.was_upper_case else str
        if self.substitutes:
            terms = dict(self.substitutes)
            pattern = whole_words(terms, translation, ending="s?")  # a genitive's s stays
            found = pattern.findall(translation)
            if sorted(found) != sorted(substitute for substitute, _ in self.substitutes):
                return None
            translation = _interleaved(map(case, pattern.split(translation)), [terms[x] for x in found])
        else:
            translation = case(translation)
        if not self.marks:
            return translation
        kept = whole_words((term for _, term in self.substitutes), translation)
        return put_marks(translation, self.marks, kept).strip()


class Protection:
    """Masks the listed terms, and whatever a model with these subwords would damage."""

    def __init__(self, subwords: Subwords, terms: Iterable[str]) -> None:
        self.known = subwords.characters
        self.listed = whole_words(filter(None, map(normalise, terms)))

    def maskings(self, sentence: str) -> Iterator[MaskedSource]:
        """The ways to mask a sentence, least intrusive first. The last can always be restored."""
        text = normalise(sentence)
        unknown, listed = set(text) - self.known, list(self.listed.finditer(text))
        if not (unknown or listed or text.isupper() or MAY_NEED_MASKING.search(text)):
            yield MaskedSource(text)
            return
        visible = re.sub(TAG, lambda match: " " * len(match[0]), text)
        spans = [x.span() for x in (*listed, *VERBATIM.finditer(visible), *TAGGED_NUMBER.finditer(text))]
        words = _without(visible, spans)
        if is_upper_case := words.isupper() and bool(re.search(r"[^\W\d]{2}", words)):
            unknown = {x for x in unknown if x.lower() not in self.known}
        spans += (x.span() for x in whole_words(unreadable_terms(visible, unknown), text).finditer(visible))
        spans = merged(_with_its_tags(text, *span) for span in merged(spans))
        terms, rest = [text[start:end] for start, end in spans], _without(visible, spans)
        # Unknown symbols are taken out, as is the digit that begins a keycap emoji. A curly apostrophe
        # inside a word stays, and is later replaced by a straight one.
        others = re.escape("".join(x for x in unknown if not x.isalnum()))
        symbol = rf"|[\d#*](?=\ufe0f)|(?!(?<=\w)’\w)[{others}]" if others else ""
        symbols = TAG + symbol

        mask = partial(self._mask, text, is_upper_case)
        yield replace(mask(terms, symbols, 0), digits=long_numbers(rest))
        terms += filter(long_numbers, COMPOUND_NUMBER.findall(rest))
        yield from (mask(terms, symbols, attempt) for attempt in (1, 2))
        yield mask([], f"{whole_words(terms, text).pattern}|{symbols}", 0)

    def _mask(
        self, text: str, is_upper_case: bool, terms: list[str], symbols: str, attempt: int
    ) -> MaskedSource:
        """Substitute words for `terms`, and take out what matches the pattern `symbols`."""
        # A term inside a tag is taken out with the tag.
        pattern = re.compile(f"({whole_words(terms, text).pattern})|{TAG}")
        found = list(filter(None, pattern.findall(text)))
        chosen: dict[str, str] = {}
        for term in dict.fromkeys(found):
            chosen[term] = self._substitute(term, attempt, " ".join([text, *chosen.values()]))
        substituted = pattern.sub(lambda x: chosen.get(x[1], x[0]), text)
        bare, marks = take_marks(substituted, re.compile(f"(?:{symbols})+"))
        if is_upper_case:
            bare = _in_lower_case(bare, whole_words(chosen.values(), bare))
        bare = bare if "’" in self.known else bare.replace("’", "'")
        return MaskedSource(
            bare, [(chosen[term], term) for term in found], marks, was_upper_case=is_upper_case
        )

    def _substitute(self, term: str, attempt: int, taken: str) -> str:
        """The word that the model gets for a term: at first the term itself, then one not in `taken`."""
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
    """Whether a text has a letter. For numbers and punctuation alone, a model would invent words."""
    return any(map(str.isalpha, text))


def _without(text: str, spans: Iterable[Span]) -> str:
    edges = [0, *chain(*merged(spans)), len(text)]
    return " ".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _with_its_tags(text: str, start: int, end: int) -> Span:
    """Widen a term's span over the tags that enclose nothing else, so that they move with it."""
    for _ in range(MAX_NESTED_TAGS):
        opening = text.rfind("<", max(0, start - MAX_TAG_CHARACTERS), start)
        tag = re.fullmatch(r"<(\w+)\b[^>]*>", text[opening:start]) if opening >= 0 else None
        if not (tag and text.startswith(closing := f"</{tag[1]}>", end)):
            break
        start, end = opening, end + len(closing)
    return start, end


def _in_lower_case(text: str, kept: re.Pattern[str]) -> str:
    """Rewrite an upper-case sentence in sentence case, which models know better. `kept` is unchanged."""
    between = [re.sub(r"\bi\b", "I", x.lower()) for x in kept.split(text)]
    between[0] = re.sub(r"\w", lambda match: match[0].upper(), between[0], count=1)
    return _interleaved(between, kept.findall(text))


def _interleaved(between: Iterable[str], terms: Sequence[str]) -> str:
    return "".join(x + term for x, term in zip(between, [*terms, ""], strict=True))
