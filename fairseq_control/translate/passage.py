"""A segment while it is being translated: a draft of each sentence, and how these make a result."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from data_prep.common.subwords import UNKNOWN_SIGN
from fairseq_control.controls.request import Request
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Occurrence
from fairseq_control.translate.protection.restoring import MaskedSource
from fairseq_control.translate.segment import Result, Segment

UNKNOWN_WRITTEN = f"the model wrote {UNKNOWN_SIGN} for a character that it lacks"


class Candidate(NamedTuple):
    """One translation of one sentence."""

    text: str
    score: float
    subwords: int  # how many the model wrote, without EOS
    is_cut: bool = False  # the search stopped it before the model ended it
    log_probs: np.ndarray = np.zeros(1)  # of each subword and EOS
    problems: tuple[str, ...] = ()  # what the source has that could not be carried into it
    written: str = ""  # as the model wrote it, before its terms and marks were restored

    @property
    def doubts(self) -> np.ndarray:
        """How much less likely each subword is than the surest one, which label smoothing keeps below 1."""
        return self.log_probs.max() - self.log_probs

    @property
    def log_prob(self) -> float:
        """The log-probability, without the share that label smoothing takes from every subword."""
        return -float(self.doubts.sum())


@dataclass
class Draft:
    """One sentence under one request, with its candidate translations."""

    masked: MaskedSource
    source: list[int]  # subword ids; empty if the sentence is copied and not translated
    request: Request
    candidates: list[Candidate]  # best first
    terms: Sequence[Occurrence] = ()  # of a glossary, which all its candidates use
    forced: Sequence[Occurrence] = ()  # those that the model writes only in a constrained search


@dataclass(frozen=True)
class Passage:
    """A segment and the drafts of its sentences. It has none if there is an error."""

    segment: Segment
    separators: Sequence[str] = ()  # what goes before each sentence's translation
    drafts: Sequence[Draft] = ()
    error: str | None = None
    free: str | None = None  # the free translation, if a percentage has taken its place in the drafts

    def with_budget(self, budget: Budget | None) -> "Passage":
        return replace(self, segment=replace(self.segment, budget=budget))

    def result(self, chosen: Sequence[Candidate]) -> Result:
        """Join one candidate for each sentence, and check the text against the budget."""
        text = "".join([separator + x.text for separator, x in zip(self.separators, chosen, strict=True)])
        problem = self.segment.budget.problem(text) if self.segment.budget else None
        if cut := [x.subwords for x in chosen if x.is_cut]:
            problem = f"the model did not end a sentence, and was stopped after {cut[0]} subwords"
        score = sum([x.score for x in chosen]) / max(1, sum([bool(x.subwords) for x in chosen]))
        problems = [problem, *(own for x in chosen for own in x.problems)]
        if text.count(UNKNOWN_SIGN) > self.segment.text.count(UNKNOWN_SIGN):
            problems.append(UNKNOWN_WRITTEN)
        distinct, free = (
            tuple(dict.fromkeys(filter(None, problems))),
            None if text == self.free else self.free,
        )
        return Result(text, score, distinct, free=free, id=self.segment.id)

    def free_result(self, nbest: int = 1) -> Result:
        """The result without any rephrasing. Its n-best list has the best combinations of candidates."""
        if self.error:
            return Result(error=self.error, id=self.segment.id)
        if nbest == 1:
            return self.result([draft.candidates[0] for draft in self.drafts])
        choices: list[tuple[float, tuple[Candidate, ...]]] = [(0, ())]
        for draft in self.drafts:
            longer = [(score + x.score, chosen, x) for score, chosen in choices for x in draft.candidates]
            kept = heapq.nlargest(nbest, longer, key=lambda choice: choice[0])
            choices = [(score, (*chosen, x)) for score, chosen, x in kept]
        best, *others = (self.result(chosen) for _, chosen in choices)
        return replace(best, alternatives=tuple(x.best for x in others))
