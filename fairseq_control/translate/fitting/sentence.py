"""The sound ways to translate one sentence, and what to try next for a shorter one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from data_prep.languages import Language
from data_prep.politeness import Rules
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.fitting.checks import Change, Checker, Omitted
from fairseq_control.translate.fitting.edits import (
    DETAIL,
    FILLER,
    Edit,
    combined,
    edited,
    shortenings,
    shorter_wordings,
)
from fairseq_control.translate.glossary.usage import missing, wordings
from fairseq_control.translate.passage import Candidate, Draft

# How far the log-probability of a rephrasing may be below that of the best translation of the same source.
MAX_DEFICIT = {Change.OMISSION: 2.0, Change.GRAMMAR: 0.7, Change.WORDING: 0.7}
CHANGE_COST = {Change.OMISSION: 0.0, Change.GRAMMAR: 2.0, Change.WORDING: 3.0}
# Limits on the model's doubt: its mean for a change to be taken, for a line to go unreported, and its peak.
MAX_DOUBT_TO_CHANGE, MAX_DOUBT_UNREPORTED, MAX_PEAK_DOUBT = 0.3, 0.24, 2.0
UNSURE = "rephrased, but the model is unsure of this sentence"
# No check sees what another word means, and about one in four of them changes the sense.
REWORDED = "rephrased with other words, whose meaning is not checked"
REPORT_COST = 5.0
SAVING_MARGIN = 1.25  # the factor by which a translation may shrink more than its source


class Option(NamedTuple):
    """An accepted translation of a sentence."""

    candidate: Candidate
    size: int  # as the budget counts it
    cost: float  # how much is lost or put at risk; 0 for the free translation


class Sentence:
    """A sentence of a passage that misses its budget. Its first option is the free translation."""

    def __init__(
        self, draft: Draft, budget: Budget, source: Language, target: Language, rules: Rules
    ) -> None:
        self.draft, self.budget, self.source, self.target = draft, budget, source, target
        self.free = draft.candidates[0]
        self.options = [Option(self.free, budget.size(self.free.text), 0.0)]
        self.best = self.free  # the best translation of the full source with no length requested
        self._checker = Checker(draft.masked.restore(draft.masked.text) or "", self.free.text, target, rules)

    def consider(self, candidates: Sequence[Candidate], best: Candidate, edits: Sequence[Edit] = ()) -> None:
        """Add the sound ones of these translations of the source, which was shortened by `edits`.

        What may be left out is decided by the edits alone. The model judges only the wording: against `best`,
        the best translation of the same shortened source.
        """
        full = self.draft.masked.text
        omitted = Omitted.between(full, edited(full, edits), self.source)
        doubt = float(best.doubts.mean())
        for candidate in filter(self._is_whole, candidates):
            has_peak = candidate.doubts.max() > MAX_PEAK_DOUBT
            warning = UNSURE if has_peak or doubt > MAX_DOUBT_UNREPORTED else None
            if candidate.text == self.free.text:
                self._add(self.free, 0.0, warning)
            elif change := self._checker.change(candidate.text, omitted):
                deficit = max(0.0, best.log_prob - candidate.log_prob)
                # Where the model is unsure, its other words are often worse than the free translation's.
                is_safe = change == Change.OMISSION or not (has_peak or doubt > MAX_DOUBT_TO_CHANGE)
                if is_safe and deficit <= MAX_DEFICIT[change]:
                    cost = deficit + CHANGE_COST[change] + sum(edit.cost for edit in edits)
                    self._add(candidate, cost, warning or (REWORDED if change == Change.WORDING else None))

    def consider_omissions(self, candidates: Sequence[Candidate]) -> None:
        """Add those of a dial's translations that only leave words out. Its other words are often wrong."""
        warning = UNSURE if self.best.doubts.mean() > MAX_DOUBT_UNREPORTED else None
        for candidate in filter(self._is_whole, candidates):
            deficit = (candidate.subwords + 1) * (candidates[0].score - candidate.score)
            if deficit <= MAX_DEFICIT[Change.OMISSION] and (lost := self._checker.omitted(candidate.text)):
                self._add(candidate, DETAIL + FILLER * lost + max(0, deficit), warning)

    def _is_whole(self, candidate: Candidate) -> bool:
        """Whether a candidate has its end, its glossary terms, and no problem that the free one lacks."""
        return not (
            candidate.is_cut
            or set(candidate.problems) - set(self.free.problems)
            or missing(self.draft.terms, candidate.written, self.draft.masked, self.target)
        )

    def next_edits(self, needed: int) -> tuple[Edit, ...]:
        """The cheapest untried edits of the source that should save `needed` characters, or else the most."""
        if not self._untried:
            return ()
        edits = min(self._untried, key=lambda x: (max(0, needed - self._saving(x)), sum(y.cost for y in x)))
        self._untried.remove(edits)
        return edits

    @property
    def possible_saving(self) -> float:
        """The most characters that the untried edits of the source may save."""
        return max(map(self._saving, self._untried), default=0)

    def _saving(self, edits: Sequence[Edit]) -> float:
        growth = len(self.free.text) / len(self.draft.masked.text)
        return SAVING_MARGIN * max(1, growth) * sum(edit.saving for edit in edits)

    @cached_property
    def _untried(self) -> list[tuple[Edit, ...]]:
        masked = self.draft.masked
        is_marked_inside = any(0 < mark.place < 1 for mark in masked.loose_marks)
        if is_marked_inside or any(pair.is_partial(masked.text) for pair in masked.pairs):
            return []  # a tag or a symbol may belong to the words that would be left out
        kept = [
            *(x for x, _ in masked.substitutes),
            *(masked.text[x.start : x.end] for x in self.draft.terms),
        ]
        return list(combined(shortenings(masked.text, self.source, kept)))

    def _add(self, candidate: Candidate, cost: float, warning: str | None) -> None:
        """Add a candidate, and its forms with more and more of the target language's shorter wordings."""
        problems = self.free.problems
        if warning:
            problems, cost = (*problems, warning), cost + REPORT_COST
        candidate = candidate._replace(problems=problems)
        masked = self.draft.masked
        kept = [*(term for _, term in masked.substitutes), *(mark.text for mark in masked.marks)]
        kept += wordings(self.draft.terms, candidate.written, self.target)
        edits = shorter_wordings(candidate.text, self.target, kept)
        for count in range(len(edits) + 1):
            text = edited(candidate.text, edits[:count])
            if text != self.free.text:
                own_cost = cost + sum(edit.cost for edit in edits[:count])
                self.options.append(Option(candidate._replace(text=text), self.budget.size(text), own_cost))

    def shortened(self, edits: Sequence[Edit]) -> Draft:
        """A draft of the edited source, without subwords or candidates yet."""
        text = edited(self.draft.masked.text, edits)
        pairs = [pair._replace(start=0, end=len(text)) for pair in self.draft.masked.pairs]
        masked = replace(self.draft.masked, text=text, pairs=pairs)
        forced = [x.moved(-sum(y.saving for y in edits if y.end <= x.start)) for x in self.draft.forced]
        return replace(self.draft, masked=masked, source=[], candidates=[], terms=(), forced=forced)
