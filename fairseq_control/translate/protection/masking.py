"""The ways to mask a sentence before it is translated.

A protected term stays in the sentence as long as the model copies it. Failing that, a name or a number is
substituted for it: models copy both, and inflect the sentence around them. The last resort is to take the
term out, put it back by its position, and report that.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from data_prep.common.subwords import Subwords
from fairseq_control.translate.protection.numbers import COMPOUND_NUMBER, checked_numbers
from fairseq_control.translate.protection.reading import read
from fairseq_control.translate.protection.removal import masked
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.protection.spans import Span, interleaved, merged
from fairseq_control.translate.protection.substitutes import ATTEMPTS, misses_sample, substitutes
from fairseq_control.translate.protection.survey import Survey, survey
from fairseq_control.translate.protection.terms import as_read, whole_words

OTHER_NUMBER = "the model saw another number for a #, so the words around it may have the wrong form"
# A quick test for anything but words, short numbers and the punctuation of prose.
MAY_NEED_MASKING = re.compile(
    r"""[^\w .,!?'"():;’-]|_|\d[.,\d]\d|www\.|yy|YY|MM|:\w|\(\)|(?<!\w)(?:-\S|\.\w)"""
)


class Protection:
    """Masks the listed terms, and whatever a model with these subwords would damage."""

    def __init__(self, subwords: Subwords, terms: Iterable[str]) -> None:
        self.known = subwords.characters
        self.listed = whole_words(filter(None, map(as_read, terms)))

    def maskings(self, sentence: str, escapes: Mapping[int, str] | None = None) -> Iterator[MaskedSource]:
        """The ways to mask a sentence, least intrusive first. The last can always be restored.

        `escapes` says how the text around the sentence spells certain characters.
        """
        reading = read(unicodedata.normalize("NFC", sentence).strip())
        if not reading.gaps and self._is_plain(reading.text):
            yield MaskedSource(reading.text, escapes=escapes)
            return
        found = survey(reading, self.listed, self.known) if has_words(reading.text) else None
        if not (found and has_words(found.rest)):
            yield MaskedSource(sentence.strip(), is_copied=True)
            return
        first = self._mask(found, substitutes(found, self.known, 0), escapes)
        yield replace(first, numbers=checked_numbers(found.rest))

        numbers = [x.span() for x in re.finditer(COMPOUND_NUMBER, found.rest) if checked_numbers(x[0])]
        found = found._replace(terms=merged([*found.terms, *numbers]))
        for attempt in range(1, ATTEMPTS):
            yield self._mask(found, substitutes(found, self.known, attempt), escapes)

        last = self._mask(found, {}, escapes)
        terms = ", ".join(dict.fromkeys(reading.spelling(*span) for span in found.terms))
        problem = f"the model did not keep these as they must be, so they were placed by position: {terms}"
        yield replace(last, problems=(*last.problems, problem))

    def _is_plain(self, text: str) -> bool:
        is_special = text.isupper() or MAY_NEED_MASKING.search(text) or self.listed.search(text)
        return not is_special and has_words(text) and self.known.issuperset(set(text))

    def _mask(
        self, found: Survey, words: Mapping[Span, str], escapes: Mapping[int, str] | None
    ) -> MaskedSource:
        source = masked(found, words)
        text = source.text if "’" in self.known else source.text.replace("’", "'")
        if found.is_upper_case:
            text = _in_lower_case(text, whole_words(words.values(), text))
        problems = source.problems + (OTHER_NUMBER,) * misses_sample(found, words)
        return replace(
            source, text=text, escapes=escapes, problems=problems, was_upper_case=found.is_upper_case
        )


def has_words(text: str) -> bool:
    """Whether a text has a letter. For numbers and punctuation alone, a model would invent words."""
    return any(map(str.isalpha, text))


def _in_lower_case(text: str, kept: re.Pattern[str]) -> str:
    """Rewrite an upper-case sentence in sentence case, which models know better. `kept` is unchanged."""
    # İ would become two characters, and move the tags after it.
    between = [re.sub(r"\bi\b", "I", x.replace("İ", "i").lower()) for x in kept.split(text)]
    between[0] = re.sub(r"\w", lambda match: match[0].upper(), between[0], count=1)
    return interleaved(between, kept.findall(text))
