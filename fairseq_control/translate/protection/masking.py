"""The ways to mask a sentence before it is translated.

A protected term stays in the sentence as long as the model copies it. Failing that, a name or a number is
substituted for it: models copy both, and inflect the sentence around them. The last resort is to take the
term out, put it back by its position, and report that.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from data_prep.common.subwords import Subwords, normalise
from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.protection.numbers import COMPOUND_NUMBER, long_numbers
from fairseq_control.translate.protection.reading import read
from fairseq_control.translate.protection.removal import masked
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import Span, blanked, interleaved, merged
from fairseq_control.translate.protection.survey import SAMPLE, Survey, survey
from fairseq_control.translate.protection.terms import whole_words
from fairseq_control.translate.protection.verbatim import NUMERIC, verbatim_spans

NAMES = ("Tom", "John", "Mary", "Bob", "Alice", "Paul", "Peter", "Anna")
NUMBERS = ("25", "18", "30", "50", "40", "15", "60", "80", *map(str, range(31, 100, 2)))
YEARS = ("2013", "2000", "1990", "2010")
# A quick test for anything but words, short numbers and the punctuation of prose.
MAY_NEED_MASKING = re.compile(r"""[^\w .,!?'"():;’„“”-]|_|\d[.,]?\d[.,]?\d|www\.|:\w|\(\)|(?<!\w)-\S""")


class Protection:
    """Masks the listed terms, and whatever a model with these subwords would damage."""

    def __init__(self, subwords: Subwords, terms: Iterable[str]) -> None:
        self.known = subwords.characters
        self.listed = whole_words(filter(None, map(normalise, terms)))

    def maskings(self, sentence: str, escapes: Mapping[int, str] | None = None) -> Iterator[MaskedSource]:
        """The ways to mask a sentence, least intrusive first. The last can always be restored.

        `escapes` says how the text around the sentence spells certain characters.
        """
        escapes = escapes or {}
        reading = read(unicodedata.normalize("NFC", sentence).strip())
        text = reading.text
        is_special = (
            reading.gaps or text.isupper() or MAY_NEED_MASKING.search(text) or self.listed.search(text)
        )
        if has_words(text) and not is_special and self.known.issuperset(set(text)):
            yield MaskedSource(text, escapes=escapes)
            return
        if not has_words(text) or not has_words((found := survey(reading, self.listed, self.known)).rest):
            yield MaskedSource(sentence.strip(), is_copied=True)
            return
        yield replace(
            self._mask(found, 0, escapes), numbers=long_numbers(blanked(found.rest, found.terms, "\0"))
        )
        numbers = [
            x.span()
            for x in re.finditer(
                COMPOUND_NUMBER, blanked(found.rest, [*found.terms, *found.marks, *found.gaps], "\0")
            )
            if long_numbers(x[0])
        ]
        found = replace(found, terms=merged([*found.terms, *numbers]))
        yield from (self._mask(found, attempt, escapes) for attempt in (1, 2))
        last = self._mask(found, None, escapes)
        terms = ", ".join(dict.fromkeys(reading.spelling(*span) for span in found.terms))
        problem = f"the model did not keep all of these, so they were placed by position: {terms}"
        yield replace(last, problems=(*last.problems, problem))

    def _mask(self, found: Survey, attempt: int | None, escapes: Mapping[int, str]) -> MaskedSource:
        """Substitute words for the terms. Without an attempt's number, the terms are taken out."""
        words = {} if attempt is None else self._substitutes(found, attempt)
        source = masked(found, words)
        text = source.text if "’" in self.known else source.text.replace("’", "'")
        if found.is_upper_case:
            text = _in_lower_case(text, whole_words(words.values(), text))
        return replace(source, text=text, escapes=escapes, was_upper_case=found.is_upper_case)

    def _substitutes(self, found: Survey, attempt: int) -> dict[Span, str]:
        """The word that the model gets for each term: at first the term, then one that the text lacks."""
        text = found.reading.text
        terms = {span: text[slice(*span)] for span in found.terms}
        pools = {
            pool: [x for x in pool if x not in text and self.known.issuperset(x)]
            for pool in (NAMES, NUMBERS, YEARS)
        }
        in_text = set(re.findall(r"\w+", found.rest))
        chosen: dict[str, str] = {}
        used: set[str] = set()
        for term in dict.fromkeys(terms.values()):
            bare = (
                re.sub(rf"{TAG}|\A[*_~]{{1,3}}(?=\w.*[*_~]\Z)|(?<=\w)[*_~]{{1,3}}\Z", "", term)
                if not term.startswith("__")
                else term
            )
            sample = re.fullmatch(SAMPLE, bare)
            if sample and attempt == 0 and sample[1] not in in_text:
                word = sample[1]
            elif attempt == 0 and bare not in used and bare not in in_text and self._may_stay(bare):
                word = bare
            else:
                word = next(
                    (x for pool in _pools(bare, attempt) for x in pools[pool] if x not in used), NAMES[0]
                )
            chosen[term] = word
            used.add(word)
        return {span: chosen[term] for span, term in terms.items()}

    def _may_stay(self, term: str) -> bool:
        """Whether the model may be left to copy a term."""
        is_readable = any(map(str.isalnum, term)) and self.known.issuperset(term) and "’" not in term
        return is_readable and term == term.strip() and "](" not in term and not verbatim_spans(term)


def has_words(text: str) -> bool:
    """Whether a text has a letter. For numbers and punctuation alone, a model would invent words."""
    return any(map(str.isalpha, text))


def _pools(term: str, attempt: int) -> list[tuple[str, ...]]:
    """Where to look for a term's substitute, in order. The second attempt tries the other kind of word."""
    is_number = (not re.search(r"[^\W\d]{2}", term) and re.search(r"\d", term)) or re.search(
        NUMERIC, term.replace("_", " ")
    )
    pools = (
        [YEARS, NUMBERS]
        if re.fullmatch(r"[12]\d{3}", term)
        else [NUMBERS, NAMES]
        if is_number
        else [NAMES, NUMBERS]
    )
    return pools[::-1] if attempt == 2 else pools


def _in_lower_case(text: str, kept: re.Pattern[str]) -> str:
    """Rewrite an upper-case sentence in sentence case, which models know better. `kept` is unchanged."""
    between = [re.sub(r"\bi\b", "I", x.replace("İ", "i").lower()) for x in kept.split(text)]
    between[0] = re.sub(r"\w", lambda match: match[0].upper(), between[0], count=1)
    return interleaved(between, kept.findall(text))
