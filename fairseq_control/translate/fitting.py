"""Rephrasing translations until they fit their budgets.

Each round asks the length dial for more than the one before, in a search that spends its beam only on
what can still fit. The model then judges the results with no length asked for. Whatever looks cut off,
or has lost a fact of the free translation, is set aside.
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from data_prep.common.attribute import RATIOS, Attribute
from data_prep.common.subwords import SPECIALS, WORD_START
from fairseq_control.controls.request import DialValue, Request, accepted
from fairseq_control.search.options import MAX_BEAM, Bounds, SearchOptions
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.drafts import Drafter
from fairseq_control.translate.facts import facts_of
from fairseq_control.translate.faithful import LEAST_SHARE, Facts, is_faithful, keeps_facts, lost_letters
from fairseq_control.translate.passage import Candidate, Draft, Passage
from fairseq_control.translate.segment import Result


class Round(NamedTuple):
    overshoot: float  # of the dial
    beam: int  # at least
    margin: float
    give: float = 1  # the other sentences of a paragraph are expected at this share of their best so far
    share: float | None = (
        None  # the dial goes no further than this share of the free length, and no bounds hold
    )


ROUNDS = [
    Round(0.95, 4, 2.5, 0.5),
    Round(1.05, 8, 3.5, 0.7),
    Round(1.15, 16, 6, 0.9),
    Round(1.4, 16, 7),
    Round(1.8, 32, 10),
]
# What cannot fit should at least come close, and bounds would hide that.
LAST_ROUNDS = [Round(1, 8, 4, share=share) for share in (0.55, 0.8)]
REWARD = 0.3  # for each character, against the probability's taste for saying less
LOSS = 0.5  # for each character of the free translation that is gone
MOST_SURPRISE = 4.5  # of a sentence's last subword and EOS, as a negative log-probability
SUSPECT_PERCENTILE = 95  # of the training lengths: a longer free translation may be made up
MOST_TOTALS = 200  # kept while combining the sentences of a paragraph

# After its cost: how unlikely it is with no length asked for, and what it loses.
Option = tuple[float, Candidate]


@dataclass
class Misfit:
    passage: Passage
    budget: Budget
    options: list[list[Option]]  # for each sentence, the free translation first

    def size(self, candidate: Candidate) -> int:
        return self.budget.size(candidate.text)

    @cached_property
    def free_size(self) -> int:
        return sum(self.size(own[0][1]) for own in self.options)

    @cached_property
    def between(self) -> int:
        return self.budget.size("".join(self.passage.separators))

    def ranges(self, give: float) -> Iterator[tuple[float, float]]:
        """What the model may write for each sentence that it translates, if the others give way."""
        budget, sizes = self.budget, [[self.size(x) for _, x in own] for own in self.options]
        longest, shortest = sum(map(max, sizes)), sum(map(min, sizes))
        for draft, own in zip(self.passage.drafts, sizes, strict=True):
            if draft.source:
                fixed = self.between - budget.counts_spaces  # the first subword has a space too
                fixed += sum(budget.size(term) - len(stand_in) for stand_in, term in draft.disguise.stand_ins)
                fixed += sum(len(mark.text) for mark in draft.disguise.marks)
                yield (
                    budget.low - fixed - (longest - max(own)) / give,
                    budget.high - fixed - (shortest - min(own)) * give,
                )

    def best(self) -> Result:
        """The cheapest choice that fits, or else the one that misses by least."""
        totals: dict[int, tuple[float, tuple]] = {self.between: (0.0, ())}
        for own in self.options:
            grown: dict[int, tuple[float, tuple]] = {}
            for total, (so_far, chain) in totals.items():
                for cost, candidate in own:
                    size = total + self.size(candidate)
                    if size not in grown or so_far + cost < grown[size][0]:
                        grown[size] = so_far + cost, (chain, candidate)
            totals = {size: grown[size] for size in sorted(grown)[:: 1 + len(grown) // MOST_TOTALS]}
        _, chain = totals[min(totals, key=lambda x: (self.budget.miss(x), totals[x][0]))]
        chosen = []
        while chain:
            chain, candidate = chain
            chosen.append(candidate)
        return self.passage.result(chosen[::-1])


@dataclass(frozen=True)
class Fitter:
    drafter: Drafter
    source_lang: str
    lang: str

    def __call__(self, passages: Sequence[Passage], options: SearchOptions) -> list[Result]:
        """The result of each passage. A free translation that fits its budget stays as it is."""
        options = replace(options, nbest=MAX_BEAM, first_margin=np.inf)
        results = [passage.free_result() for passage in passages]
        missed = {
            row: passage.segment.budget
            for row, passage in enumerate(passages)
            if passage.segment.budget and results[row].problems
        }
        if not missed:
            return results
        # Segments with the same text share their drafts, which are about to change.
        copies = {row: replace(passages[row], drafts=list(map(copy, passages[row].drafts))) for row in missed}
        self._replace_runaways([draft for passage in copies.values() for draft in passage.drafts], options)
        misfits = {
            row: Misfit(passage, missed[row], [[_option(x.candidates[0], x)] for x in passage.drafts])
            for row, passage in copies.items()
        }
        left = list(misfits.values())
        for effort in ROUNDS + LAST_ROUNDS:
            left = [misfit for misfit in left if misfit.best().problems]
            self._round(
                left, effort, replace(options, beam=max(effort.beam, options.beam), margin=effort.margin)
            )
        for row, misfit in misfits.items():
            best, free = misfit.best(), results[row].text
            results[row] = best if best.text == free else replace(best, free=free)
        return results

    def _replace_runaways(self, drafts: list[Draft], options: SearchOptions) -> None:
        """Rephrasings are held against the free translation, which is no use if that ran on."""
        if not (dial := self._dial):
            return
        drafts = [draft for draft in drafts if draft.source and _may_have_run_on(draft, dial)]
        requests = [_with_length(draft.request, dial, dial.median) for draft in drafts]
        for draft, found in zip(drafts, self.drafter.redraft(drafts, requests, options, None), strict=True):
            free, source = draft.candidates[0], self._facts(draft)
            kept = [x for x in found if free.is_cut or keeps_facts(x.text, free.text, self.lang, source)]
            draft.candidates = list(filter(_is_whole, kept)) or draft.candidates

    def _round(self, misfits: list[Misfit], effort: Round, options: SearchOptions) -> None:
        for counts_spaces in {misfit.budget.counts_spaces for misfit in misfits}:
            group = [misfit for misfit in misfits if misfit.budget.counts_spaces == counts_spaces]
            places = [(x, i) for x in group for i, draft in enumerate(x.passage.drafts) if draft.source]
            drafts = [misfit.passage.drafts[i] for misfit, i in places]
            requests = [
                self._request(misfit, draft, effort.overshoot, effort.share or LEAST_SHARE)
                for (misfit, _), draft in zip(places, drafts, strict=True)
            ]
            low, high = np.array([x for misfit in group for x in misfit.ranges(effort.give)]).reshape(-1, 2).T
            bounds = Bounds(self._widths[counts_spaces], low, high) if effort.share is None else None
            found = self.drafter.redraft(drafts, requests, options, bounds)
            for (misfit, i), draft, candidates in zip(places, drafts, found, strict=True):
                misfit.options[i] += [_option(x, draft) for x in self._faithful(candidates, draft)]

    def _faithful(self, candidates: list[Candidate], draft: Draft) -> list[Candidate]:
        free, source = draft.candidates[0].text, self._facts(draft)
        return [x for x in candidates if _is_whole(x) and is_faithful(x.text, free, self.lang, source)]

    def _facts(self, draft: Draft) -> Facts:
        return facts_of(self.source_lang, draft.disguise.undo(draft.disguise.text) or "")

    def _request(self, misfit: Misfit, draft: Draft, overshoot: float, least: float) -> Request:
        if not (dial := self._dial):
            return draft.request
        budget, size = misfit.budget, max(1, misfit.free_size)
        factor = np.clip(size, budget.low - misfit.between, budget.high - misfit.between) / size
        factor = np.clip(factor / overshoot if factor < 1 else factor * overshoot, least, 1 / least)
        return _with_length(draft.request, dial, np.clip(factor * _ratio(draft, dial), *accepted(dial)))

    @cached_property
    def _dial(self) -> Attribute | None:
        """Budgets count characters, so that dial is the better one."""
        dials = {attribute.name: attribute for attribute in self.drafter.searcher.dials.attributes}
        return dials.get("characters") or dials.get("length")

    @cached_property
    def _widths(self) -> dict[bool, np.ndarray]:
        pieces = ["" if x in SPECIALS else x for x in self.drafter.vocabulary.target.symbols]
        return {
            True: np.array([len(piece) for piece in pieces]),
            False: np.array([len(piece.replace(WORD_START, "")) for piece in pieces]),
        }


def _is_whole(candidate: Candidate) -> bool:
    """Under a short length, a model may end too soon. Without one, that ending surprises it."""
    return not candidate.is_cut and bool(candidate.log_probs[-2:].sum() > -MOST_SURPRISE)


def _may_have_run_on(draft: Draft, dial: Attribute) -> bool:
    is_long = _ratio(draft, dial) > dial.percentiles[SUSPECT_PERCENTILE]
    return draft.candidates[0].is_cut or (is_long and not draft.request.keys() & RATIOS)


def _with_length(request: Request, dial: Attribute, value: float) -> Request:
    return {name: x for name, x in request.items() if name not in RATIOS} | {
        dial.name: DialValue(float(value))
    }


def _ratio(draft: Draft, dial: Attribute) -> float:
    free = draft.candidates[0]
    return (
        free.subwords / len(draft.source)
        if dial.name == "length"
        else len(free.text) / len(draft.disguise.text)
    )


def _option(candidate: Candidate, draft: Draft) -> Option:
    lost = lost_letters(candidate.text, draft.candidates[0].text)
    return -float(candidate.log_probs.sum()) - REWARD * len(candidate.text) + LOSS * lost, candidate
