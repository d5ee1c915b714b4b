"""Searching for rephrasings, in rounds of growing effort.

Each round turns the length dial further than the one before, and its search drops the hypotheses that can no
longer fit. The model then scores the candidates with no length requested. A candidate that looks cut off, or
has lost a fact of the free translation, is rejected.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from data_prep.common.attribute import RATIOS, Attribute
from data_prep.common.subwords import SPECIALS, WORD_START
from fairseq_control.controls.request import DialValue, Request, accepted
from fairseq_control.search.options import MAX_BEAM, Bounds, SearchOptions
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.facts import facts_of
from fairseq_control.translate.fitting.checks import MIN_LENGTH_SHARE, Facts, is_faithful, keeps_facts
from fairseq_control.translate.fitting.choice import OverBudget
from fairseq_control.translate.passage import Candidate, Draft, Passage
from fairseq_control.translate.segment import Result


class Round(NamedTuple):
    """How hard one round of the search tries."""

    overshoot: float  # the factor by which the dial asks for more change than the budget needs
    min_beam: int
    margin: float  # see `SearchOptions`
    others_share: float = 1  # see `OverBudget.size_ranges`
    min_share: float = MIN_LENGTH_SHARE  # the dial asks for at least this share of the free length
    is_bounded: bool = True  # whether the search drops what cannot fit


ROUNDS = [
    Round(0.95, 4, 2.5, others_share=0.5),
    Round(1.05, 8, 3.5, others_share=0.7),
    Round(1.15, 16, 6, others_share=0.9),
    Round(1.4, 16, 7),
    Round(1.8, 32, 10),
    # What cannot fit should at least come close, and a bounded search would drop such translations.
    Round(1, 8, 4, min_share=0.55, is_bounded=False),
    Round(1, 8, 4, min_share=0.8, is_bounded=False),
]
MIN_ENDING_LOG_PROB = -4.5  # of a sentence's last subword and EOS together
RUNAWAY_PERCENTILE = 95  # of the training lengths: a longer free translation may hold invented words


@dataclass(frozen=True)
class Fitter:
    """Makes the results of passages, and rephrases those that miss their budgets."""

    drafter: Drafter

    def __call__(self, passages: Sequence[Passage], options: SearchOptions) -> list[Result]:
        results = [passage.free_result() for passage in passages]
        # The drafts are copied because segments with the same text share them, and they may change below.
        missed = [
            (row, replace(passage, drafts=list(map(copy, passage.drafts))), passage.segment.budget)
            for row, passage in enumerate(passages)
            if passage.segment.budget and results[row].problems
        ]
        if not missed:
            return results
        options = replace(options, nbest=MAX_BEAM, first_margin=np.inf)
        self._replace_runaways([draft for _, passage, _ in missed for draft in passage.drafts], options)
        over_budget = {row: OverBudget(passage, budget) for row, passage, budget in missed}
        left = list(over_budget.values())
        for effort in ROUNDS:
            left = [item for item in left if item.best().problems]
            beam = max(effort.min_beam, options.beam)
            self._round(left, effort, replace(options, beam=beam, margin=effort.margin))
        for row, item in over_budget.items():
            best, free = item.best(), results[row].text
            results[row] = best if best.text == free else replace(best, free=free)
        return results

    def _replace_runaways(self, drafts: list[Draft], options: SearchOptions) -> None:
        """Replace free translations that did not end, or are unusually long, by ones of the usual length.

        Rephrasings are checked against the free translation, so that has to be sound itself.
        """
        if not (dial := self._dial):
            return
        drafts = [draft for draft in drafts if draft.source and _may_be_runaway(draft, dial)]
        requests = [_with_length(draft.request, dial, dial.median) for draft in drafts]
        lang = self.drafter.target_lang
        for draft, found in zip(drafts, self.drafter.redraft(drafts, requests, options, None), strict=True):
            free, source = draft.candidates[0], self._source_facts(draft)
            kept = [x for x in found if free.is_cut or keeps_facts(x.text, free.text, lang, source)]
            draft.candidates = list(filter(_is_complete, kept)) or draft.candidates

    def _round(self, items: list[OverBudget], effort: Round, options: SearchOptions) -> None:
        """Translate each sentence of `items` again, and add the faithful candidates to its options."""
        for counts_spaces in {item.budget.counts_spaces for item in items}:
            group = [item for item in items if item.budget.counts_spaces == counts_spaces]
            sentences = [
                (item, index, draft)
                for item in group
                for index, draft in enumerate(item.passage.drafts)
                if draft.source
            ]
            requests = [self._request(item, draft, effort) for item, _, draft in sentences]
            ranges = [x for item in group for x in item.size_ranges(effort.others_share)]
            low, high = np.array(ranges).reshape(-1, 2).T
            bounds = Bounds(self._widths[counts_spaces], low, high) if effort.is_bounded else None
            found = self.drafter.redraft([draft for _, _, draft in sentences], requests, options, bounds)
            for (item, index, draft), candidates in zip(sentences, found, strict=True):
                item.add(index, self._faithful(candidates, draft))

    def _faithful(self, candidates: list[Candidate], draft: Draft) -> list[Candidate]:
        free, lang, source = draft.candidates[0].text, self.drafter.target_lang, self._source_facts(draft)
        return [x for x in candidates if _is_complete(x) and is_faithful(x.text, free, lang, source)]

    def _source_facts(self, draft: Draft) -> Facts:
        return facts_of(self.drafter.source_lang, draft.masked.restore(draft.masked.text) or "")

    def _request(self, item: OverBudget, draft: Draft, effort: Round) -> Request:
        """The draft's request, with the length dial turned towards the budget."""
        if not (dial := self._dial):
            return draft.request
        budget, size = item.budget, max(1, item.free_size)
        factor = np.clip(size, budget.low - item.separator_size, budget.high - item.separator_size) / size
        factor = factor / effort.overshoot if factor < 1 else factor * effort.overshoot
        factor = np.clip(factor, effort.min_share, 1 / effort.min_share)
        return _with_length(draft.request, dial, np.clip(factor * _free_ratio(draft, dial), *accepted(dial)))

    @cached_property
    def _dial(self) -> Attribute | None:
        """The dial that sets the length. `characters` is preferred, because budgets count characters."""
        dials = {attribute.name: attribute for attribute in self.drafter.searcher.dials.attributes}
        return dials.get("characters") or dials.get("length")

    @cached_property
    def _widths(self) -> dict[bool, np.ndarray]:
        """The number of characters in each subword, by whether spaces count."""
        pieces = ["" if x in SPECIALS else x for x in self.drafter.vocabulary.target.symbols]
        return {
            True: np.array([len(piece) for piece in pieces]),
            False: np.array([len(piece.replace(WORD_START, "")) for piece in pieces]),
        }


def _is_complete(candidate: Candidate) -> bool:
    """Asked to be short, a model may stop mid-sentence. With no length requested, that ending is unlikely."""
    return not candidate.is_cut and bool(candidate.log_probs[-2:].sum() > MIN_ENDING_LOG_PROB)


def _may_be_runaway(draft: Draft, dial: Attribute) -> bool:
    is_long = _free_ratio(draft, dial) > dial.percentiles[RUNAWAY_PERCENTILE]
    return draft.candidates[0].is_cut or (is_long and not draft.request.keys() & RATIOS)


def _with_length(request: Request, dial: Attribute, value: float) -> Request:
    others = {name: asked for name, asked in request.items() if name not in RATIOS}
    return others | {dial.name: DialValue(float(value))}


def _free_ratio(draft: Draft, dial: Attribute) -> float:
    """The free translation's length over the source's, in the dial's unit."""
    free = draft.candidates[0]
    if dial.name == "length":
        return free.subwords / len(draft.source)
    return len(free.text) / len(draft.masked.text)
