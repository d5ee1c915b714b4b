"""Making translations use the terms of their glossaries, or reporting that they do not.

Only a sentence whose free translation lacks a term is searched again.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from data_prep.languages import language
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.facts import facts_of, words_in_order
from fairseq_control.translate.failures import failure
from fairseq_control.translate.glossary.constraints import hint
from fairseq_control.translate.glossary.entries import Glossary, Occurrence, Term
from fairseq_control.translate.glossary.forms import uses
from fairseq_control.translate.glossary.usage import (
    found_in,
    is_other_word_class,
    missing,
    repeats,
    unreadable_in,
)
from fairseq_control.translate.passage import Candidate, Draft, Passage
from fairseq_control.translate.protection.terms import NOTHING

ROUNDS = 2  # a translation that gains one term may lose another, which the next round forces too
MAX_FORCED = 12  # terms of one sentence, which bounds the size of its beam
MAX_NEWLY_COPIED = 1  # words of the source that the free translation did not leave untranslated


def with_glossaries(drafter: Drafter, passages: Sequence[Passage], options: SearchOptions) -> list[Passage]:
    """The passages, with new drafts for the sentences that have terms. Other segments may share the old."""
    sentences: dict[tuple[int, int], _Sentence] = {}
    for passage in passages:
        if glossary := passage.segment.glossary:
            for draft in passage.drafts:
                if draft.source and (id(glossary), id(draft)) not in sentences:
                    sentences[id(glossary), id(draft)] = _Sentence(draft, glossary, drafter)
    if not sentences:
        return list(passages)

    for _ in range(ROUNDS):
        left = [x for x in sentences.values() if x.untried]
        drafts = [x.next_draft() for x in left]
        found = drafter.redraft(drafts, [x.request for x in drafts], options)
        for sentence, candidates in zip(left, found, strict=True):
            sentence.consider(candidates)
    final = {key: sentence.result(options.nbest) for key, sentence in sentences.items()}
    return [
        replace(x, drafts=[final.get((id(x.segment.glossary), id(draft)), draft) for draft in x.drafts])
        for x in passages
    ]


def unused(term: Term) -> str:
    """The problem of a translation that lacks a term."""
    return f'the glossary\'s "{term.target}" could not be used for "{term.source}"'


class _Sentence:
    """A sentence under a glossary, with the translations that use the most of its terms so far."""

    def __init__(self, free: Draft, glossary: Glossary, drafter: Drafter) -> None:
        self.source, self.target = language(drafter.source_lang), language(drafter.target_lang)
        self.free = self.best = free
        self.terms = found_in(free.masked, glossary, self.source)
        if drafter.vocabulary.target.is_lower_cased:
            self.terms = [x._replace(term=Term(x.term.source, x.term.target.lower())) for x in self.terms]
        self.unreadable = unreadable_in(
            free.masked, glossary, self.source, drafter.vocabulary.source.characters
        )
        self.forced: list[Occurrence] = []
        self.missing = self._missing(free.candidates[0])
        self.untried = self._to_force(self.missing)

    def next_draft(self) -> Draft:
        """What to search next."""
        self.forced = [*self.forced, *self.untried]
        return replace(self.free, forced=self.forced)

    def consider(self, candidates: Sequence[Candidate]) -> None:
        """Take the candidates of a constrained search, if they are sound and lack fewer terms."""
        sound = sorted(filter(self._is_sound, candidates), key=lambda x: len(self._missing(x)))
        lost = self._missing(sound[0]) if sound else self.missing
        self.untried = self._to_force(lost)
        if len(lost) < len(self.missing):
            self.best, self.missing = replace(self.free, forced=self.forced, candidates=sound), lost

    def result(self, count: int) -> Draft:
        """The draft with at most `count` candidates, none of which lacks a term that the best one has."""
        kept = [x for x in self.best.candidates if self._missing(x) == self.missing][:count]
        lacking = [x.term for x in self.missing]
        lacking += (x for x in self.unreadable if not uses(x.target, kept[0].text, self.target))
        return replace(
            self.best,
            candidates=[x._replace(problems=(*x.problems, *map(unused, lacking))) for x in kept],
            terms=[x for x in self.terms if x not in self.missing],
            forced=[x for x in self.best.forced if x not in self.missing],
        )

    def _missing(self, candidate: Candidate) -> list[Occurrence]:
        return missing(self.terms, candidate.written, self.free.masked, self.target)

    def _to_force(self, terms: Sequence[Occurrence]) -> list[Occurrence]:
        text, languages = self.free.masked.text, (self.source, self.target)
        new = [x for x in terms if x not in self.forced and not is_other_word_class(x, text, *languages)]
        return new[: MAX_FORCED - len(self.forced)]

    def _is_sound(self, candidate: Candidate) -> bool:
        """Whether a candidate keeps the negations and numbers, and has no fault that the search may cause."""
        masked, free, target = self.free.masked, self.free.candidates[0], self.target
        hinted = replace(self.free, masked=replace(masked, text=hint(masked.text, self.forced, target)))
        if candidate.is_cut or failure(hinted, candidate, self.source, target):
            return False
        words, free_words, source_words, hint_words = (
            set(words_in_order(x)) for x in (candidate.written, free.written, masked.text, hinted.masked.text)
        )
        if free_words - target.function_words < words - target.function_words:
            return False  # the term has replaced no word, so it stands beside the model's own
        unelided = [len(re.findall(target.missed_elision or NOTHING, x.written)) for x in (candidate, free)]
        versions = [(target, candidate.written), (target, free.written), (self.source, masked.text)]
        own_negations, *other_negations = (record.negations(text) for record, text in versions)
        own_numbers, *other_numbers = (facts_of(record.code, text)["numbers"] for record, text in versions)
        return (
            own_negations in other_negations
            and own_numbers in other_numbers
            and len((words - free_words) & source_words & hint_words) <= MAX_NEWLY_COPIED
            and unelided[0] <= unelided[1]
            and set(candidate.problems) <= set(free.problems)
            and not repeats(self.terms, candidate.written, free.written, target)
        )
