"""The one beam search. Without a margin or bounds it gives fairseq's output, ties aside.

A backend computes the model's steps. Hypotheses lie in one flat batch, those of a sentence next to each
other, and a sentence has only as many as are worth going on with.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from data_prep.common.subwords import EOS, PAD
from fairseq_control.search.options import Bounds, SearchOptions, Stops

LOOP_SUBWORDS = 4

Hypotheses = list[list[dict[str, Any]]]  # as in fairseq: for each sentence, best first
Path = tuple[int, ...]  # a sentence, then the first words of a target


class Step(NamedTuple):
    words: np.ndarray  # the last word of each hypothesis
    parents: np.ndarray  # the hypothesis of the step before that each continues
    sentences: np.ndarray  # those still open, in order
    sizes: np.ndarray  # how many hypotheses each has

    def grid(self, held: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Lays the hypotheses out with a row for each sentence in `held`, which includes the open ones.

        Returns the hypothesis in each cell, any for a spare one, and each hypothesis's row and column.
        """
        rows = np.repeat(np.searchsorted(held, self.sentences), self.sizes)
        columns = np.arange(len(rows)) - np.repeat(np.cumsum(self.sizes) - self.sizes, self.sizes)
        cells = np.zeros((len(held), self.sizes.max()), np.int64)
        cells[rows, columns] = np.arange(len(rows))
        return cells, rows, columns


class TopK(NamedTuple):
    """For each hypothesis, the likeliest next words, best first."""

    log_probs: np.ndarray
    words: np.ndarray
    asked: np.ndarray  # the log-probabilities that were asked for


class Decoder(ABC):
    """One run of a model's decoder over a batch."""

    tags: np.ndarray  # given to it after its start symbol: [sentences, target slots]

    @abstractmethod
    def advance(self, step: Step, count: int, asked: np.ndarray) -> TopK:
        """`asked` has rows of a hypothesis and a word."""


class Batch(ABC):
    """Sentences that can be translated under any number of controls."""

    @abstractmethod
    def decoder(self, controls: np.ndarray) -> Decoder: ...

    def search(
        self, controls: np.ndarray, options: SearchOptions, stops: Stops, bounds: Bounds | None = None
    ) -> Hypotheses:
        """Under bounds, a sentence may get no hypothesis."""
        return _search(self.decoder(controls), options, stops, bounds)

    def score(self, controls: np.ndarray, targets: Sequence[Sequence[list[int]]]) -> list[list[np.ndarray]]:
        """The log-probability of each token of each sentence's targets. What they share is computed once."""
        decoder = self.decoder(controls)
        step = _first_step(decoder)
        found: dict[Path, float] = {}
        nodes: dict[Path, int] = {(sentence,): sentence for sentence in range(len(targets))}
        paths = [(sentence, *target) for sentence, own in enumerate(targets) for target in own]
        for length in range(2, max(map(len, paths), default=0) + 1):
            children = sorted({path[:length] for path in paths if len(path) >= length})
            asked = np.array([(nodes[child[:-1]], child[-1]) for child in children])
            found.update(zip(children, decoder.advance(step, 1, asked).asked.tolist(), strict=True))
            going_on = asked[:, 1] != EOS
            nodes = {child: index for index, child in enumerate(compress(children, going_on))}
            parents, words = asked[going_on].T
            step = Step(words, parents, *np.unique([node[0] for node in nodes], return_counts=True))
        return [
            [np.array([found[(sentence, *target[: n + 1])] for n in range(len(target))]) for target in own]
            for sentence, own in enumerate(targets)
        ]


class Backend(ABC):
    max_source: int  # subwords before EOS
    max_target: int
    batch_size: int  # hypotheses
    workers: int  # batches at a time

    @abstractmethod
    def open(self, sources: Sequence[Sequence[int]]) -> Batch:
        """The sources have no EOS."""

    def tidy(self, text: str) -> str:
        """What the model's own decoding does after joining the subwords."""
        return text

    def in_parallel(self) -> AbstractContextManager[None]:
        """Holds while several workers run."""
        return nullcontext()


def padded(sources: Sequence[Sequence[int]]) -> np.ndarray:
    tokens = np.full((len(sources), max(map(len, sources)) + 1), PAD)
    for row, source in zip(tokens, sources, strict=True):
        row[: len(source) + 1] = [*source, EOS]
    return tokens


def is_stopped(tokens: np.ndarray, stops: Stops, sentences: np.ndarray) -> np.ndarray:
    """For hypotheses of one length. One loops if it ends in words that it has had twice before."""
    length = tokens.shape[1]
    stopped = length >= stops.always[sentences]
    if (suspects := ~stopped & (length >= stops.if_looping[sentences])).any():
        runs = sliding_window_view(tokens[suspects], LOOP_SUBWORDS, axis=1)
        stopped[suspects] = (runs == runs[:, -1:]).all(2).sum(1) > 2
    return stopped


def _search(decoder: Decoder, options: SearchOptions, stops: Stops, bounds: Bounds | None) -> Hypotheses:
    beam, step = options.beam, _first_step(decoder)
    count = len(step.sentences)
    finished: Hypotheses = [[] for _ in range(count)]
    places, best_finished = np.full(count, beam), np.full(count, -np.inf)
    tokens, totals = np.empty((count, 0), np.int64), np.zeros((count, 1), np.float32)
    characters = np.zeros(count, np.int64)
    for length in range(1, stops.always.max() + 2):
        # Two more than the beam, so that enough go on beside EOS and padding.
        offers = decoder.advance(step, beam + 2, _endings(step))
        cells, owners, _ = step.grid(step.sentences)
        own = step.sentences[owners]
        log_probs, words = _allowed(offers, is_first=length == 1, is_last=is_stopped(tokens, stops, own))
        scores = totals[:, -1:] + log_probs

        # A finished hypothesis competes as if it went on at its own rate.
        bar = np.maximum.reduceat(scores.max(1), cells[:, 0])
        bar = np.maximum(bar, best_finished[step.sentences] * length**options.lenpen)
        scores[scores < options.threshold(bar)[owners, None]] = -np.inf
        if bounds:
            grown = characters[:, None] + bounds.widths[words]
            scores[grown > bounds.high[own, None]] = -np.inf
            # Bounds must not end a sentence: the model has to prefer that to any word.
            is_early = (grown < bounds.low[own, None]) | (words[:, :1] != EOS)
            scores[(words == EOS) & is_early] = -np.inf

        # Twice the beam, so that enough go on if every hypothesis also offers to end.
        scores, parents, words = _best(scores, words, cells, step.sizes, 2 * beam)
        is_live, ends = scores > -np.inf, words == EOS
        rows, ranks = np.nonzero((is_live & ends)[:, :beam])
        if len(rows):
            closed = _extended(tokens, totals, parents[rows, ranks], words[rows, ranks], scores[rows, ranks])
            normalised = scores[rows, ranks] / length**options.lenpen
            for sentence, score, output, trail in zip(
                step.sentences[rows].tolist(), normalised.tolist(), closed[0], np.diff(closed[1]), strict=True
            ):
                if len(finished[sentence]) < beam:
                    finished[sentence].append({"tokens": output, "score": score, "positional_scores": trail})
            np.subtract.at(places, step.sentences[rows], 1)
            np.maximum.at(best_finished, step.sentences[rows], normalised)

        going_on = is_live & ~ends & (places[step.sentences, None] > 0)
        going_on &= going_on.cumsum(1) <= beam
        sizes = going_on.sum(1)
        if not sizes.any():
            break
        step = Step(words[going_on], parents[going_on], step.sentences[sizes > 0], sizes[sizes > 0])
        tokens, totals = _extended(tokens, totals, step.parents, step.words, scores[going_on])
        if bounds:
            characters = characters[step.parents] + bounds.widths[step.words]
    return [sorted(outputs, key=lambda output: -output["score"]) for outputs in finished]


def _first_step(decoder: Decoder) -> Step:
    everything = np.arange(len(decoder.tags))
    step = Step(np.full_like(everything, EOS), everything, everything, np.ones_like(everything))
    for tags in decoder.tags.T:
        decoder.advance(step, 1, _endings(step))
        step = step._replace(words=tags)  # in the place of the start symbol, which no output has
    return step


def _endings(step: Step) -> np.ndarray:
    return np.column_stack([np.arange(len(step.words)), np.full_like(step.words, EOS)])


def _allowed(offers: TopK, is_first: bool, is_last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    log_probs, words, ending = offers
    log_probs[(words == PAD) | ((words == EOS) & is_first)] = -np.inf
    if is_last.any():
        log_probs[is_last], words[is_last] = -np.inf, EOS
        log_probs[is_last, 0] = ending[is_last]
    return log_probs, words


def _best(
    scores: np.ndarray, words: np.ndarray, cells: np.ndarray, sizes: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sentence, best first: scores, the hypotheses continued, and the words added."""
    table = scores[cells]
    table[np.arange(cells.shape[1]) >= sizes[:, None]] = -np.inf
    table = table.reshape(len(cells), -1)
    chosen = np.argsort(-table, axis=1)[:, :count]
    parents, ranks = cells[:, :1] + chosen // scores.shape[1], chosen % scores.shape[1]
    return np.take_along_axis(table, chosen, 1), parents, words[np.minimum(parents, len(words) - 1), ranks]


def _extended(
    tokens: np.ndarray, totals: np.ndarray, parents: np.ndarray, words: np.ndarray, scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    return np.column_stack([tokens[parents], words]), np.column_stack([totals[parents], scores])
