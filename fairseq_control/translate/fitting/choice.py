"""Choosing one option for each sentence of a segment, so that the whole fits its budget."""

from collections.abc import Iterable, Sequence

from fairseq_control.translate.budget import Budget
from fairseq_control.translate.fitting.sentence import Option, Sentence
from fairseq_control.translate.passage import Candidate, Passage

MAX_COST_OF_MISS = 2.0  # what still does not fit may lose a filler, but no detail
MAX_TOTALS = 200  # how many distinct total sizes are kept while the sentences are combined


class OverBudget:
    """A passage whose free translation misses its budget."""

    def __init__(self, passage: Passage, budget: Budget, sentences: Sequence[Sentence]) -> None:
        self.passage, self.budget, self.sentences = passage, budget, sentences
        self.separator_size = budget.size("".join(passage.separators))
        self.free_size = self.separator_size + sum(x.options[0].size for x in sentences)

    @property
    def factor(self) -> float:
        """The factor by which the free translation's length must change."""
        return min(max(self.free_size, self.budget.low), self.budget.high) / max(1, self.free_size)

    def fits(self) -> bool:
        return not self._cheapest(x.options for x in self.sentences)[0]

    def excess(self) -> int:
        """By how many characters the passage is too long with its shortest options."""
        shortest = sum(min(option.size for option in x.options) for x in self.sentences)
        return self.separator_size + shortest - self.budget.high

    def best(self) -> list[Candidate]:
        """The cheapest candidates that fit. If none do, the closest of those that cost little."""
        miss, chosen = self._cheapest(x.options for x in self.sentences)
        if miss:
            _, chosen = self._cheapest(
                [y for y in x.options if y.cost < MAX_COST_OF_MISS] for x in self.sentences
            )
        return chosen

    def nearest(self) -> list[Candidate]:
        """The candidates that come closest to the budget, and the cheapest of those."""
        return self._cheapest(x.options for x in self.sentences)[1]

    def _cheapest(self, options: Iterable[Sequence[Option]]) -> tuple[int, list[Candidate]]:
        """The smallest miss, and the cheapest candidates that have it."""
        # For each total size, the lowest cost and its candidates, as a linked list from the last sentence.
        totals: dict[int, tuple[float, tuple]] = {self.separator_size: (0.0, ())}
        for own in options:
            extended: dict[int, tuple[float, tuple]] = {}
            for total, (so_far, chain) in totals.items():
                for candidate, size, cost in own:
                    if total + size not in extended or so_far + cost < extended[total + size][0]:
                        extended[total + size] = so_far + cost, (chain, candidate)
            totals = {size: extended[size] for size in sorted(extended)[:: 1 + len(extended) // MAX_TOTALS]}
        size = min(totals, key=lambda size: (self.budget.miss(size), totals[size][0]))
        chain, chosen = totals[size][1], []
        while chain:
            chain, candidate = chain
            chosen.append(candidate)
        return self.budget.miss(size), chosen[::-1]
