"""Choosing one candidate for each sentence of a segment, so that the whole fits its budget."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from fairseq_control.translate.budget import Budget
from fairseq_control.translate.fitting.checks import lost_letters
from fairseq_control.translate.passage import Candidate, Passage
from fairseq_control.translate.segment import Result

LENGTH_REWARD = 0.3  # for each character, to offset the model's preference for short output
LOSS_PENALTY = 0.5  # for each character of the free translation that is lost
MAX_TOTALS = 200  # how many distinct total sizes are kept while the sentences are combined


class Option(NamedTuple):
    """A candidate for one sentence."""

    candidate: Candidate
    size: int  # as the budget counts it
    cost: float  # its negative log-probability with no length requested, with the reward and the penalty


class OverBudget:
    """A passage whose free translation misses its budget, with the options found so far for each sentence."""

    def __init__(self, passage: Passage, budget: Budget) -> None:
        self.passage, self.budget = passage, budget
        self.separator_size = budget.size("".join(passage.separators))
        self.options: list[list[Option]] = [[] for _ in passage.drafts]
        for index, draft in enumerate(passage.drafts):
            self.add(index, draft.candidates[:1])
        self.free_size = sum(own[0].size for own in self.options)  # without the separators

    def add(self, index: int, candidates: Iterable[Candidate]) -> None:
        """Add options for the sentence at `index`."""
        free = self.passage.drafts[index].candidates[0].text
        for candidate in candidates:
            cost = -float(candidate.log_probs.sum()) - LENGTH_REWARD * len(candidate.text)
            cost += LOSS_PENALTY * lost_letters(candidate.text, free)
            self.options[index].append(Option(candidate, self.budget.size(candidate.text), cost))

    def size_ranges(self, others_share: float) -> Iterator[tuple[float, float]]:
        """The fewest and the most characters that the model may write, for each sentence that it translates.

        The other sentences are expected to shrink to `others_share` of their shortest options so far, or to
        grow by its inverse.
        """
        budget, sizes = self.budget, [[option.size for option in own] for own in self.options]
        longest, shortest = sum(map(max, sizes)), sum(map(min, sizes))
        for draft, own in zip(self.passage.drafts, sizes, strict=True):
            if draft.source:
                fixed = self.separator_size - budget.counts_spaces  # the first subword has a space too
                fixed += sum(budget.size(term) - len(word) for word, term in draft.masked.substitutes)
                fixed += sum(len(mark.text) for mark in draft.masked.marks)
                yield (
                    budget.low - fixed - (longest - max(own)) / others_share,
                    budget.high - fixed - (shortest - min(own)) * others_share,
                )

    def best(self) -> Result:
        """The cheapest combination of options that fits, or else the one that misses by least."""
        # For each total size, the lowest cost and its candidates, as a linked list from the last sentence.
        totals: dict[int, tuple[float, tuple]] = {self.separator_size: (0.0, ())}
        for own in self.options:
            extended: dict[int, tuple[float, tuple]] = {}
            for total, (so_far, chain) in totals.items():
                for candidate, size, cost in own:
                    if total + size not in extended or so_far + cost < extended[total + size][0]:
                        extended[total + size] = so_far + cost, (chain, candidate)
            totals = {size: extended[size] for size in sorted(extended)[:: 1 + len(extended) // MAX_TOTALS]}
        _, chain = totals[min(totals, key=lambda size: (self.budget.miss(size), totals[size][0]))]
        chosen = []
        while chain:
            chain, candidate = chain
            chosen.append(candidate)
        return self.passage.result(chosen[::-1])
