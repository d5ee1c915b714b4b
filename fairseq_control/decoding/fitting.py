"""Rephrasing translations until they fit their budgets.

Each round asks the length dial for more than the one before, in a search that spends its beam only on
what can still fit. The model then judges the results with no length asked for. Whatever looks cut off,
or has lost a fact of the free translation, is set aside.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from data_prep.subwords import SPECIALS, WORD_START
from fairseq_control.decoding.drafts import Candidate, Draft, Drafter
from fairseq_control.decoding.options import MAX_BEAM, Bounds, SearchOptions
from fairseq_control.decoding.passage import Passage, Translation
from fairseq_control.request import Request, Setting
from fairseq_control.text.budget import Budget
from fairseq_control.text.facts import facts_of

# For each round: how far the dial overshoots, the least beam, and the margin.
ROUNDS = [(0.95, 4, 2.5), (1.05, 8, 3.5), (1.15, 16, 6.0), (1.4, 16, 7.0)]
REWARD = 0.3  # for each character, against the probability's taste for saying less
MOST_SURPRISE = 4.5  # of a sentence's last subword and EOS, as a negative log-probability
# Shorter than this share of the free translation, or longer than its inverse, a sentence says something else.
LEAST_SHARE = 0.5
LAST_SHARES = (0.55, 0.7, 0.85)  # asked for, without bounds, when nothing has fitted
MOST_TOTALS = 200  # kept while combining the sentences of a paragraph

Option = tuple[float, Candidate]  # after its cost: how unlikely it is when no length is asked for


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

    def best(self) -> Translation:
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
        return self.passage.joined(chosen[::-1])


@dataclass(frozen=True)
class Fitter:
    drafter: Drafter
    lang: str

    def __call__(self, passages: Sequence[Passage], options: SearchOptions) -> list[Translation]:
        """For passages whose free translation does not fit."""
        misfits = [
            Misfit(x, x.budget, [[_option(y.candidates[0])] for y in x.drafts]) for x in passages if x.budget
        ]
        left, options = misfits, replace(options, nbest=MAX_BEAM)
        for overshoot, beam, margin in ROUNDS:
            self._round(left, overshoot, replace(options, beam=max(beam, options.beam), margin=margin))
            left = [misfit for misfit in left if misfit.best().problem]
        # What cannot fit should at least come close, and bounds would hide that.
        for share in LAST_SHARES:
            self._round(left, 1, replace(options, beam=max(8, options.beam), margin=4.0), share)
        return [misfit.best() for misfit in misfits]

    def _round(
        self,
        misfits: list[Misfit],
        overshoot: float,
        options: SearchOptions,
        share: float | None = None,
    ) -> None:
        for counts_spaces in {misfit.budget.counts_spaces for misfit in misfits}:
            group = [misfit for misfit in misfits if misfit.budget.counts_spaces == counts_spaces]
            places = [(x, i) for x in group for i, draft in enumerate(x.passage.drafts) if draft.source]
            drafts = [misfit.passage.drafts[i] for misfit, i in places]
            requests = [
                self._request(misfit, draft, overshoot, share or LEAST_SHARE)
                for (misfit, _), draft in zip(places, drafts, strict=True)
            ]
            low, high = np.array([self._range(*place) for place in places]).reshape(-1, 2).T
            bounds = Bounds(self._widths[counts_spaces], low, high) if share is None else None
            for (misfit, i), found in zip(
                places, self.drafter.redraft(drafts, requests, options, bounds), strict=True
            ):
                free = misfit.options[i][0][1]
                misfit.options[i] += [_option(x) for x in found if _stands_for(x, free, self.lang)]

    def _request(self, misfit: Misfit, draft: Draft, overshoot: float, least: float) -> Request:
        budget, size = misfit.budget, max(1, misfit.free_size)
        factor = np.clip(size, budget.low - misfit.between, budget.high - misfit.between) / size
        factor = np.clip(factor / overshoot if factor < 1 else factor * overshoot, least, 1 / least)
        free = draft.candidates[0]
        ratios = {
            "length": free.subwords / len(draft.source),
            "characters": len(free.text) / len(draft.disguise.text),
        }
        return draft.request | {
            dial.name: Setting(float(np.clip(factor * ratios[dial.name], dial.low, dial.high)))
            for dial in self.drafter.searcher.dials.attributes
            if dial.name in ratios
        }

    def _range(self, misfit: Misfit, index: int) -> tuple[float, float]:
        """What the model may write for one sentence, if the others give way as far as they can."""
        budget, disguise = misfit.budget, misfit.passage.drafts[index].disguise
        others = misfit.free_size - misfit.size(misfit.options[index][0][1])
        fixed = misfit.between + sum(
            budget.size(term) - len(stand_in) for stand_in, term in disguise.stand_ins
        )
        fixed += sum(len(mark.text) for mark in disguise.marks) - budget.counts_spaces  # the first subword's
        return budget.low - fixed - others / LEAST_SHARE, budget.high - fixed - others * LEAST_SHARE

    @cached_property
    def _widths(self) -> dict[bool, np.ndarray]:
        pieces = ["" if x in SPECIALS else x for x in self.drafter.vocabulary.target.symbols]
        return {
            True: np.array([len(piece) for piece in pieces]),
            False: np.array([len(piece.replace(WORD_START, "")) for piece in pieces]),
        }


def _option(candidate: Candidate) -> Option:
    return -float(candidate.log_probs.sum()) - REWARD * len(candidate.text), candidate


def _stands_for(candidate: Candidate, free: Candidate, lang: str) -> bool:
    """Under a short length, a model may end a sentence too soon. Without one, that ending surprises it."""
    is_whole = not candidate.is_cut and candidate.log_probs[-2:].sum() > -MOST_SURPRISE
    return bool(is_whole) and is_faithful(candidate.text, free.text, lang)


def is_faithful(text: str, free: str, lang: str) -> bool:
    """Whether a rephrasing can stand for the free translation, as far as patterns can tell."""
    if not LEAST_SHARE <= len(text) / max(len(free), 1) <= 1 / LEAST_SHARE:
        return False
    words, free_words = (re.findall(r"\w+", x.lower()) for x in (text, free))
    is_cut = len(words) < len(free_words) and words == free_words[: len(words)]
    if is_cut or _ending(text) != _ending(free) or _stutters(words) > _stutters(free_words):
        return False
    facts, free_facts = facts_of(lang, text), facts_of(lang, free)
    return all(facts[kind] == free_facts[kind] for kind in ("numbers", "negation"))


def _ending(text: str) -> str:
    """A question, a statement or neither."""
    marks = re.findall(r"\W*\Z", text[-20:])[0]
    return "?" if re.search("[?？]", marks) else "." if re.search("[.!…。！]", marks) else ""


def _stutters(words: list[str]) -> int:
    return sum(map(str.__eq__, words, words[1:]))
