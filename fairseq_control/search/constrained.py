"""A beam search that writes given terms, each in the form that the model prefers.

A sentence is decoded under two sources at once, and a word scores the mean of its two log-probabilities. One
is the real source. The other, the hint, has the target terms in place of the source's. Models tend to copy
these, so the hint shows where a term belongs, and speaks against the model's own word for it. But a copy
ignores grammar, so it is the real source that chooses the term's article and ending.

A term costs probability. Hypotheses therefore compete only in banks of equal progress through the terms, as
in Post and Vilar (2018) and Hu et al. (2019).
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np

from data_prep.common.subwords import EOS, PAD
from fairseq_control.search.backend import Backend, Batch
from fairseq_control.search.beam import Hypotheses, first_step, is_stopped
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.search.steps import Decoder, Step

MIN_BEAM = 8
NEXT_WORDS = 10  # that each source proposes
UNLISTED_PENALTY = 2.0  # how much less likely than the last of these any other word is taken to be
# How far a hypothesis may be behind the best of its bank. The second is for n-best lists and exact searches.
BANK_MARGIN, WIDE_BANK_MARGIN = 2.5, 5.0
EXTRA_MARGIN = 0.5  # how much further it may be behind the best of all, apart from what its terms cost
MAX_TERM_COST = 5.5  # a term with a higher negative log-probability is one that the model would not write
MAX_OBJECTION = 5.0  # a word that is this much less likely under the hint is the model's own word for a term


@dataclass(eq=False)
class Trie:
    """The ways to go on with a term, by their next subword."""

    children: dict[int, "Trie"] = field(default_factory=dict)
    is_end: bool = False
    after_gap: "Trie | None" = None  # the term's second part, which may come after other words

    def add(self, first: Sequence[int], *later: Sequence[int]) -> None:
        """Add a form of the term, as the subwords of each of its parts."""
        node = self
        for word in first:
            node = node.children.setdefault(word, Trie())
        if later:
            node.after_gap = node.after_gap or Trie()
            node.after_gap.add(*later)
        else:
            node.is_end = True


class Constraint(NamedTuple):
    """The terms that a sentence's translation should have."""

    hint: tuple[int, ...]  # the source with these terms in it
    terms: tuple[Trie, ...]


class _Progress(NamedTuple):
    """How far a hypothesis has come with its terms."""

    waiting: tuple[Trie, ...]  # the terms, and second parts, that it has not begun
    halves: int = 0  # one for each term that it has begun, and one for each that it has ended
    current: Trie | None = None  # the rest of the part that it is writing
    depth: int = 0  # how many subwords of that part it has written
    cost: float = 0.0  # their negative log-probability

    @property
    def offers(self) -> Iterable[Trie]:
        return [self.current] if self.current else dict.fromkeys(self.waiting)

    def after(self, trie: Trie, word: int, cost: float, terms: Sequence[Trie]) -> Iterator["_Progress"]:
        """The states after a subword of one of the `offers`. `terms` are all of the sentence's."""
        node, waiting, halves = trie.children[word], self.waiting, self.halves
        if self.cost + cost > MAX_TERM_COST:
            return
        if not self.current:
            index = waiting.index(trie)
            waiting, halves = waiting[:index] + waiting[index + 1 :], halves + (trie in terms)
        if node.is_end:
            yield _Progress(waiting, halves + 1)
        if node.after_gap:
            yield _Progress((*waiting, node.after_gap), halves)
        if node.children:
            yield _Progress(waiting, halves, node, self.depth + 1, self.cost + cost)


class _Hypothesis(NamedTuple):
    progress: _Progress
    score: float = 0.0  # which ranks it in its bank
    fit: float = 0.0  # the same, but a term's subwords count as under the source that prefers them
    words: tuple[int, ...] = ()
    log_probs: tuple[float, ...] = ()  # of each subword, under the source that prefers it
    parent: int = 0  # the place in the last beam of the hypothesis that it continues

    def extended(
        self, parent: int, word: int, real: float, hinted: float, progress: _Progress | None = None
    ) -> "_Hypothesis":
        """With one more subword. `progress` is given if that belongs to a term."""
        best = max(real, hinted)
        # The hint has only one form of a term, and must not keep the others from starting.
        gain = (real + (best if progress and not self.progress.current else hinted)) / 2
        score, fit = self.score + gain, self.fit + (best if progress else gain)
        words, log_probs = (*self.words, word), (*self.log_probs, best)
        return _Hypothesis(progress or self.progress, score, fit, words, log_probs, parent)


class _Next(dict[int, float]):
    """The log-probabilities of a hypothesis's next subwords under one source."""

    def __init__(self, words: Sequence[int], log_probs: Sequence[float]) -> None:
        super().__init__(zip(words, log_probs, strict=True))
        self.likeliest, self._floor = set(words), log_probs[-1] - UNLISTED_PENALTY

    def __missing__(self, word: int) -> float:
        return self._floor


class _Beam:
    """The search of one sentence. At least one of its hypotheses finishes."""

    def __init__(self, terms: tuple[Trie, ...], options: SearchOptions) -> None:
        self.terms, self.size = terms, max(options.beam, MIN_BEAM)
        self.margin = WIDE_BANK_MARGIN if options.margin == np.inf else BANK_MARGIN
        self.live = [_Hypothesis(_Progress(terms))]
        self.finished: list[_Hypothesis] = []

    def asked(self) -> list[list[int]]:
        """For each live hypothesis, the subwords whose log-probabilities it needs."""
        return [[EOS, *(word for trie in x.progress.offers for word in trie.children)] for x in self.live]

    def advance(self, real: Sequence[_Next], hinted: Sequence[_Next], stopped: Sequence[bool]) -> None:
        """Take one step, given what each source says of each live hypothesis, and whether it must end."""
        rows = enumerate(zip(real, hinted, stopped, strict=True))
        found = [x for row, own in rows for x in self._continuations(row, *own)]
        banks = self._banks(found)
        in_turn = filter(None, chain(*zip_longest(*banks)))
        chosen = list(islice(in_turn, max(self.size, len(banks))))
        self.finished += (x for x in chosen if x.words[-1] == EOS)
        is_done = sum(not x.progress.waiting for x in self.finished) >= self.size
        self.live = [] if is_done else [x for x in chosen if x.words[-1] != EOS]

    def results(self, lenpen: float) -> list[dict[str, Any]]:
        """The hypotheses with the most terms first, and then the best.

        The least that the terms have cost is not counted, or a longer sentence would win by diluting it.
        """
        costs: dict[int, float] = defaultdict(lambda: np.inf)
        for x in self.finished:
            costs[x.progress.halves] = min(costs[x.progress.halves], x.fit - x.score)
        scores = {x: (x.score + costs[x.progress.halves]) / len(x.words) ** lenpen for x in self.finished}
        found: dict[tuple[int, ...], dict[str, Any]] = {}
        for x in sorted(scores, key=lambda x: (len(x.progress.waiting), -scores[x])):
            own = {
                "tokens": np.array(x.words),
                "score": scores[x],
                "positional_scores": np.array(x.log_probs),
            }
            found.setdefault(x.words, own)
        return list(found.values())

    def _continuations(self, row: int, real: _Next, hinted: _Next, must_end: bool) -> Iterator[_Hypothesis]:
        own = self.live[row]
        words = (
            [] if own.progress.current else _ordinary_words(real, hinted, self.margin, is_first=not own.words)
        )
        if must_end or words == [EOS]:  # a term is never added to a finished sentence
            yield own.extended(row, EOS, real[EOS], hinted[EOS])
            return
        yield from (own.extended(row, word, real[word], hinted[word]) for word in words)
        for trie in own.progress.offers:
            for word in trie.children:
                for progress in own.progress.after(trie, word, -max(real[word], hinted[word]), self.terms):
                    yield own.extended(row, word, real[word], hinted[word], progress)

    def _banks(self, found: Sequence[_Hypothesis]) -> list[list[_Hypothesis]]:
        """The hypotheses that survive pruning, best first, in banks from the most progress to the least."""
        length = len(self.live[0].words) + 1
        # One that has ended with all its terms competes as if it had gone on at its mean log-probability.
        ended = (x.fit / len(x.words) * length for x in self.finished if not x.progress.waiting)
        # One that is inside a term may be unable to finish it, so it must not displace all the others.
        settled = (x.fit for x in found if not x.progress.current)
        bar = max(chain(settled, ended), default=-np.inf) - self.margin - EXTRA_MARGIN
        banks: dict[tuple[int, int], list[_Hypothesis]] = defaultdict(list)
        for x in sorted(found, key=lambda x: -x.score):
            if x.fit >= bar - MAX_TERM_COST * ((x.progress.halves + 1) // 2):
                bank = banks[x.progress.halves, x.progress.depth]
                if not bank or x.score >= bank[0].score - self.margin:
                    bank.append(x)
        return [banks[key] for key in sorted(banks, reverse=True)]


def _ordinary_words(real: _Next, hinted: _Next, margin: float, is_first: bool) -> list[int]:
    """The subwords worth trying outside a term. It is only EOS if that is the likeliest."""
    words = (real.likeliest | hinted.likeliest) - ({PAD, EOS} if is_first else {PAD})
    words = {x for x in words if real[x] - hinted[x] <= MAX_OBJECTION} or words
    means = {x: (real[x] + hinted[x]) / 2 for x in words}
    first = max(means, key=means.__getitem__)
    return [EOS] if first == EOS else [x for x in words if means[x] >= means[first] - margin]


class ConstrainedBatch(Batch):
    """Sentences with their constraints. Each has two rows in the backend's batch: its source and its hint."""

    def __init__(
        self, backend: Backend, sources: Sequence[Sequence[int]], constraints: Sequence[Constraint]
    ) -> None:
        self.constraints = constraints
        self.batch = backend.open([x for y, z in zip(sources, constraints, strict=True) for x in (y, z.hint)])

    def decoder(self, controls: np.ndarray) -> Decoder:
        return self.batch.decoder(np.repeat(controls, 2, axis=0))

    def search(self, controls: np.ndarray, options: SearchOptions, stops: Stops) -> Hypotheses:
        """Each sentence's hypotheses. They may lack terms that the model would not write."""
        beams = [_Beam(x.terms, options) for x in self.constraints]
        decoder = self.decoder(controls)
        step = first_step(decoder)
        while len(step.words):
            step = _advance(decoder, step, {row: x for row, x in enumerate(beams) if x.live}, stops)
        return [beam.results(options.lenpen) for beam in beams]

    def score(self, controls: np.ndarray, targets: Sequence[Sequence[list[int]]]) -> list[list[np.ndarray]]:
        """Each token's log-probability under the source that prefers it, as the search reports it."""
        found = self.batch.score(np.repeat(controls, 2, axis=0), [x for x in targets for _ in range(2)])
        return [list(map(np.maximum, x, y)) for x, y in zip(found[::2], found[1::2], strict=True)]


def _advance(decoder: Decoder, step: Step, beams: dict[int, _Beam], stops: Stops) -> Step:
    """Take one step in the beams of the open sentences, and return the next."""
    wanted = [words for beam in beams.values() for words in 2 * beam.asked()]
    asked = [(row, word) for row, words in enumerate(wanted) for word in words]
    top = decoder.advance(step, NEXT_WORDS, np.array(asked))
    rows = list(map(_Next, top.words.tolist(), top.log_probs.tolist()))
    for (row, word), log_prob in zip(asked, top.asked.tolist(), strict=True):
        rows[row][word] = log_prob

    words, parents, sentences, sizes, start = [], [], [], [], 0
    for sentence, beam in beams.items():
        size = len(beam.live)
        stopped = is_stopped(np.array([x.words for x in beam.live]), stops, np.full(size, sentence))
        beam.advance(rows[start : start + size], rows[start + size : start + 2 * size], stopped.tolist())
        for side in (0, 1) if beam.live else ():
            words += [x.words[-1] for x in beam.live]
            parents += [start + side * size + x.parent for x in beam.live]
            sentences.append(2 * sentence + side)
            sizes.append(len(beam.live))
        start += 2 * size
    return Step(*map(np.array, (words, parents, sentences, sizes)))
