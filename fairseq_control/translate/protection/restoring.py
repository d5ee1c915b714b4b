"""A masked sentence, and restoring what was masked in its translation."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairseq_control.translate.protection.marks import Mark, places
from fairseq_control.translate.protection.numbers import has_numbers, has_separator, misspelled_numbers
from fairseq_control.translate.protection.pairs import Evidence, Pair, evidence_of_position, place_pairs
from fairseq_control.translate.protection.spans import Span, between, blanked, interleaved
from fairseq_control.translate.protection.terms import whole_words
from fairseq_control.translate.protection.verbatim import is_positional, verbatim_spans


class Restored(NamedTuple):
    text: str
    problems: tuple[str, ...] = ()


class Edit(NamedTuple):
    """Text that replaces a span of a translation. `rank` orders the edits at one place."""

    span: Span
    rank: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class MaskedSource:
    """A sentence as the model gets it, with what is needed to restore the masked parts."""

    text: str
    substitutes: Sequence[tuple[str, str]] = ()  # pairs of a word in `text` and the term that it replaces
    loose_marks: Sequence[Mark] = ()  # what was taken out, and goes back to its relative place
    pairs: Sequence[Pair] = ()  # the tags that were taken out, and go back around their words
    numbers: Sequence[str] = ()  # those left to the model, which may change their separators
    escapes: Mapping[int, str] | None = None  # how the source spells certain characters
    problems: tuple[str, ...] = ()  # of every translation that is restored in this way
    was_upper_case: bool = False
    is_copied: bool = False  # the sentence has nothing to translate, and bypasses the model

    @property
    def marks(self) -> list[Mark]:
        """All that was taken out, which adds to the length of a translation."""
        tags = [tag for x in self.pairs for tag in ((x.opening, x.start), (x.closing, x.end))]
        return [*self.loose_marks, *(Mark(tag, place / len(self.text), "") for tag, place in tags)]

    def recased(self, translation: str) -> str:
        """A lower-cased model's translation, with the substitutes spelled as they were given."""
        words = {word.lower(): word for word, _ in self.substitutes}
        return whole_words(words, translation, ending="s?").sub(lambda x: words.get(x[0], x[0]), translation)

    def restore(self, translation: str) -> str | None:
        """The text of `restored`, with tags at their relative places."""
        restored = self.restored(translation, {})
        return restored.text if restored else None

    def restored(self, translation: str, evidence: Mapping[int, Evidence]) -> Restored | None:
        """Put terms and marks back. Return None if a term or a number is lost, repeated or misplaced.

        `evidence` says which characters match a pair of tags, by the pair's index.
        """
        if not (self.substitutes or self.loose_marks or self.pairs or self.numbers):
            return Restored(self._spelled(translation), self.problems)
        edits = self._terms(translation)
        if edits is None:
            return None
        if self.numbers:
            rest = blanked(translation, (x.span for x in edits), "\0")
            if not has_numbers(rest, self.numbers):
                return None
            is_fixed = any(has_separator(x) and not verbatim_spans(x) for _, x in self.substitutes)
            edits += [Edit(span, (), x) for span, x in misspelled_numbers(rest, self.numbers, is_fixed)]
        whole = [edit.span for edit in edits]
        keys = {mark.text for mark in self.loose_marks if mark.letter}  # they go inside an opening tag
        marks = places(translation, self.loose_marks, whole) if self.loose_marks else ()
        for index, (span, text) in enumerate(marks):
            edits.append(Edit(span, (3 if text in keys else 1, index), text))
        tags, problems = self._tags(translation, evidence, whole) if self.pairs else ([], [])
        edits = sorted(edits + tags)
        pieces = map(self._spelled, between(translation, (edit.span for edit in edits)))
        return Restored(interleaved(pieces, (x.text for x in edits)).strip(), (*self.problems, *problems))

    def _terms(self, translation: str) -> list[Edit] | None:
        """Each term in place of its substitute. Placeholders such as %s must have kept their order."""
        if not self.substitutes:
            return []
        terms = defaultdict(list)
        for word, term in reversed(self.substitutes):
            terms[word].append(term)
        # A genitive's s stays, and so does the ending of an ordinal.
        patterns = [whole_words((x for x in terms if not x.isdigit()), translation, ending="s?").pattern]
        for number in filter(str.isdigit, terms):
            ending = "" if re.search(rf"{number}[A-Za-z]", self.text) else "|[A-Za-z]"
            patterns.append(rf"(?<!\d)(?<!\d[.,]){number}(?![.,]?\d{ending})")
        found = list(re.finditer("|".join(patterns), translation))
        if sorted(match[0] for match in found) != sorted(word for word, _ in self.substitutes):
            return None
        ordered = [word for word, term in self.substitutes if is_positional(term)]
        if ordered != [match[0] for match in found if match[0] in ordered]:
            return None
        return [Edit(match.span(), (), terms[match[0]].pop()) for match in found]

    def _tags(
        self, translation: str, evidence: Mapping[int, Evidence], whole: Sequence[Span]
    ) -> tuple[list[Edit], list[str]]:
        """The tags of each pair at their places, and a problem for each pair that matches no word."""
        own = [
            evidence[index] if index in evidence else evidence_of_position(pair, self.text, translation)
            for index, pair in enumerate(self.pairs)
        ]
        edits, problems = [], []
        placements = place_pairs(self.pairs, own, self.text, translation, whole)
        for index, (pair, (total, (start, end))) in enumerate(zip(self.pairs, placements, strict=True)):
            if start < end:  # at one place, inner tags close first, and outer tags open first
                edits += [
                    Edit((start, start), (2, index), pair.opening),
                    Edit((end, end), (0, -index), pair.closing),
                ]
            else:
                edits.append(self._empty(index, start))
            if total <= 0:
                words = self.text[pair.start : pair.end]
                problems.append(f'the tags around "{words}" match no words of the translation')
        return edits, problems

    def _empty(self, index: int, place: int) -> Edit:
        """The tags of a pair that encloses nothing, in the order that keeps all tags well nested."""
        pair = self.pairs[index]
        if not pair.opening:
            return Edit((place, place), (0, -index), pair.closing)
        if not pair.closing:
            return Edit((place, place), (2, index), pair.opening)
        return Edit((place, place), (0, -len(self.pairs), index), pair.opening + pair.closing)

    def _spelled(self, text: str) -> str:
        text = text.upper() if self.was_upper_case else text
        return text.translate(self.escapes) if self.escapes else text
