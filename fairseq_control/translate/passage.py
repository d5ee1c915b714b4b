"""One input text: its sentences' drafts, and how they make a translation."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fairseq_control.translate.budget import Budget
from fairseq_control.translate.drafts import Candidate, Draft


class Translation(NamedTuple):
    text: str
    score: float  # natural log-probability over length ** lenpen; for several sentences, their mean
    problem: str | None = None  # it misses its budget, or the model did not end it


@dataclass
class Passage:
    separators: list[str]  # one before each sentence
    drafts: list[Draft]

    def joined(self, chosen: Sequence[Candidate], budget: Budget | None = None) -> Translation:
        text = "".join([separator + x.text for separator, x in zip(self.separators, chosen, strict=True)])
        problem = budget.problem(text) if budget else None
        if cut := [x.subwords for x in chosen if x.is_cut]:
            problem = f"the model did not end a sentence, and was stopped after {cut[0]} subwords"
        return Translation(
            text, sum([x.score for x in chosen]) / max(1, sum([bool(x.subwords) for x in chosen])), problem
        )

    def free(self, budget: Budget | None = None) -> Translation:
        return self.joined([draft.candidates[0] for draft in self.drafts], budget)

    def best(self, count: int) -> list[Translation]:
        if count == 1:
            return [self.free()]
        choices: list[tuple[float, tuple[Candidate, ...]]] = [(0, ())]
        for draft in self.drafts:
            pairs = [(score + x.score, chosen, x) for score, chosen in choices for x in draft.candidates]
            choices = [
                (score, (*chosen, x)) for score, chosen, x in heapq.nlargest(count, pairs, key=lambda x: x[0])
            ]
        return [self.joined(chosen) for _, chosen in choices]
