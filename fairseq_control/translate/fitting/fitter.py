"""Searching for rephrasings, from the cheapest source of candidates to the dearest.

The search itself knows no budget, so each candidate is a sentence that the model would write.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from data_prep import politeness
from data_prep.common.attribute import NEUTRAL, RATIOS, Attribute
from data_prep.languages import language
from fairseq_control.controls.request import DialValue, Request, accepted
from fairseq_control.search.options import MAX_BEAM, SearchOptions
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.failures import FAILURES
from fairseq_control.translate.fitting.checks import can_check
from fairseq_control.translate.fitting.choice import OverBudget
from fairseq_control.translate.fitting.edits import Edit
from fairseq_control.translate.fitting.sentence import Sentence
from fairseq_control.translate.passage import Candidate, Draft, Passage
from fairseq_control.translate.segment import Result

SHORTENED_SOURCES = 2  # how many are tried for a sentence
MIN_BEAM, MIN_FIRST_MARGIN, MIN_MARGIN = 4, 1.0, 2.0  # see `SearchOptions`
MAX_REWORDING = 0.25  # the share of its length that other words alone may take from a passage, or add
DIAL_OVERSHOOT = 1.1  # a model follows its dial only part of the way
# A dial that was taught by contrasts is set to the wanted share to this power, within these limits.
DIAL_POWER, DIAL_LIMITS = 3.5, (0.4, 1.6)


@dataclass(frozen=True)
class Fitter:
    """Makes the results of passages, and rephrases those that miss their budgets."""

    drafter: Drafter
    rules: politeness.Rules = politeness.DEFAULT  # of the annotator that checks the register

    def __call__(self, passages: Sequence[Passage], options: SearchOptions) -> list[Result]:
        results = [passage.free_result() for passage in passages]
        missed = {
            row: self.over_budget(passage, budget)
            for row, (passage, result) in enumerate(zip(passages, results, strict=True))
            if (budget := passage.segment.budget) and not passage.error and budget.problem(result.text)
        }
        if not missed:
            return results
        target = language(self.drafter.target_lang)
        if not can_check(target):
            reason = f"not rephrased, because a rephrasing in {target.name or target.code} cannot be checked"
            return [
                replace(x, problems=(*x.problems, reason)) if row in missed else x
                for row, x in enumerate(results)
            ]

        self.rephrase(list(missed.values()), options)
        for row, item in missed.items():
            best, free = item.passage.result(item.best()), item.passage.free or results[row].text
            results[row] = best if best.text == free else replace(best, free=free)
        return results

    @property
    def checks_dial(self) -> bool:
        """Whether the model's length dial was taught what to leave out, and its output can be checked."""
        return self.drafter.searcher.dials.relative_length and can_check(language(self.drafter.target_lang))

    def rephrase(self, items: Sequence[OverBudget], options: SearchOptions) -> None:
        """Gives the sentences of each item further options, until it fits."""
        options = _widened(options)
        self._try_alternatives([x for item in items for x in _rephrasable(item)], options)
        last = self._try_dial if self.checks_dial else self._try_rewording
        for attempt in (*[self._try_shortened_sources] * SHORTENED_SOURCES, last):
            items = [item for item in items if not item.fits()]
            attempt(items, options)

    def over_budget(self, passage: Passage, budget: Budget) -> OverBudget:
        source, target = language(self.drafter.source_lang), language(self.drafter.target_lang)
        return OverBudget(
            passage, budget, [Sentence(x, budget, source, target, self.rules) for x in passage.drafts]
        )

    def _try_alternatives(self, sentences: Sequence[Sentence], options: SearchOptions) -> None:
        """Consider the n-best list. If a length was requested, take the list without that request."""
        steered = [x for x in sentences if x.draft.request != self._without_length(x.draft.request)]
        found = dict(zip(steered, self._translate([x.draft for x in steered], options), strict=True))
        for sentence in sentences:
            candidates = found.get(sentence) or sentence.draft.candidates
            sentence.best = candidates[0]
            sentence.consider([sentence.free, *candidates], sentence.best)

    def _try_shortened_sources(self, items: Sequence[OverBudget], options: SearchOptions) -> None:
        """Leave words out of the sources of the passages that this may bring within their budgets."""
        jobs: list[tuple[Sentence, tuple[Edit, ...]]] = []
        for item in items:
            sentences, excess = _rephrasable(item), item.excess()
            if 0 < excess <= sum(x.possible_saving for x in sentences):
                jobs += [(x, edits) for x in sentences if (edits := x.next_edits(excess))]
        drafts = [sentence.shortened(edits) for sentence, edits in jobs]
        sources = self.drafter.vocabulary.source.encode([x.masked.text for x in drafts])
        drafts = [replace(draft, source=source) for draft, source in zip(drafts, sources, strict=True)]
        for (sentence, edits), found in zip(jobs, self._translate(drafts, options), strict=True):
            if found:
                sentence.consider(found, found[0], edits)

    def _try_rewording(self, items: Sequence[OverBudget], options: SearchOptions) -> None:
        """Search more widely, with any length dial turned. The output is scored with no length asked."""
        sentences, requests = [], []
        for item in items:
            if abs((factor := item.factor) - 1) <= MAX_REWORDING:
                factor *= DIAL_OVERSHOOT if factor > 1 else 1 / DIAL_OVERSHOOT
                for sentence in _rephrasable(item):
                    draft, dial = sentence.draft, self._dial
                    sentences.append(sentence)
                    requests.append(_with_length(draft, dial, factor) if dial else draft.request)
        found = self.drafter.redraft([x.draft for x in sentences], requests, options)
        for sentence, candidates in zip(sentences, found, strict=True):
            sentence.consider(candidates, sentence.best)

    def _try_dial(self, items: Sequence[OverBudget], options: SearchOptions) -> None:
        """Let a dial that was taught by contrasts choose what to leave out, or what to say at more length."""
        sentences, requests = [], []
        for item in items:
            share = float(np.clip(item.factor**DIAL_POWER, *DIAL_LIMITS))
            for sentence in _rephrasable(item):
                sentences.append(sentence)
                requests.append(sentence.draft.request | {"length": DialValue(NEUTRAL, share)})
        found = self.drafter.redraft([x.draft for x in sentences], requests, options)
        for sentence, candidates in zip(sentences, found, strict=True):
            sentence.consider(candidates, sentence.best)
            sentence.consider_omissions(candidates)

    def _translate(self, drafts: Sequence[Draft], options: SearchOptions) -> list[list[Candidate]]:
        return self.drafter.redraft(drafts, [self._without_length(x.request) for x in drafts], options)

    def _without_length(self, request: Request) -> Request:
        lengths = RATIOS if self.drafter.searcher.dials.has_neutral else ()
        return {name: value for name, value in request.items() if name not in lengths}

    @cached_property
    def _dial(self) -> Attribute | None:
        """The dial that sets the length. `characters` is preferred, because budgets count characters."""
        dials = {attribute.name: attribute for attribute in self.drafter.searcher.dials.attributes}
        return dials.get("characters") or dials.get("length")


def _widened(options: SearchOptions) -> SearchOptions:
    """Options for a search that finds alternatives, and not only the best translation."""
    first_margin, margin = max(options.first_margin, MIN_FIRST_MARGIN), max(options.margin, MIN_MARGIN)
    beam = max(options.beam, MIN_BEAM)
    return replace(options, beam=beam, first_margin=first_margin, margin=margin, nbest=MAX_BEAM)


def _rephrasable(item: OverBudget) -> list[Sentence]:
    """A rephrasing is checked against the free translation, so that must not have failed."""
    return [
        x
        for x in item.sentences
        if x.draft.source and not x.free.is_cut and FAILURES.isdisjoint(x.free.problems)
    ]


def _with_length(draft: Draft, dial: Attribute, factor: float) -> Request:
    """The draft's request, with the dial at `factor` times the length of its free translation."""
    free = draft.candidates[0]
    is_in_subwords = dial.name == "length"
    ratio = free.subwords / len(draft.source) if is_in_subwords else len(free.text) / len(draft.masked.text)
    others = {name: value for name, value in draft.request.items() if name not in RATIOS}
    return others | {dial.name: DialValue(float(np.clip(factor * ratio, *accepted(dial))))}
