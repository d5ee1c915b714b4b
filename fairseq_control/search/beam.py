"""The one beam search. Without a margin it gives fairseq's output, ties aside.

A backend computes the model's steps. Hypotheses lie in one flat batch, those of a sentence next to each
other, and a sentence has only as many as are worth going on with.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from data_prep.common.subwords import EOS, PAD
from fairseq_control.search.options import SearchOptions, Stops
from fairseq_control.search.steps import Decoder, Step, TopK

LOOP_SUBWORDS = 4

Hypotheses = list[list[dict[str, Any]]]  # as in fairseq: for each sentence, best first


def is_stopped(tokens: np.ndarray, stops: Stops, sentences: np.ndarray) -> np.ndarray:
    """Which of these hypotheses of one length must end. One loops if it has had its last words twice."""
    length = tokens.shape[1]
    stopped = length >= stops.always[sentences]
    if (suspects := ~stopped & (length >= stops.if_looping[sentences])).any():
        runs = sliding_window_view(tokens[suspects], LOOP_SUBWORDS, axis=1)
        stopped[suspects] = (runs == runs[:, -1:]).all(2).sum(1) > 2
    return stopped


def beam_search(decoder: Decoder, options: SearchOptions, stops: Stops) -> Hypotheses:
    beam, step = options.beam, first_step(decoder)
    count = len(step.sentences)
    finished: Hypotheses = [[] for _ in range(count)]
    places, best_finished = np.full(count, beam), np.full(count, -np.inf)
    tokens, totals = np.empty((count, 0), np.int64), np.zeros((count, 1), np.float32)
    for length in range(1, stops.always.max() + 2):
        # Two more than the beam, so that enough go on beside EOS and padding.
        top = decoder.advance(step, beam + 2, _endings(step))
        cells, owners, _ = step.grid(step.sentences)
        own = step.sentences[owners]
        log_probs, words = _allowed(top, is_first=length == 1, is_last=is_stopped(tokens, stops, own))
        scores = totals[:, -1:] + log_probs

        # Pruning. A finished hypothesis competes as if it had gone on at its mean log-probability.
        bar = np.maximum.reduceat(scores.max(1), cells[:, 0])
        bar = np.maximum(bar, best_finished[step.sentences] * length**options.lenpen)
        scores[scores < options.threshold(bar)[owners, None]] = -np.inf

        # Twice the beam, so that enough go on if every hypothesis could also end.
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
    return [sorted(outputs, key=lambda output: -output["score"]) for outputs in finished]


def first_step(decoder: Decoder) -> Step:
    """Feeds the decoder its start symbol and tags, but for the last of them, which the step holds."""
    everything = np.arange(len(decoder.tags))
    step = Step(np.full_like(everything, EOS), everything, everything, np.ones_like(everything))
    for tags in decoder.tags.T:
        decoder.advance(step, 1, _endings(step))
        step = step._replace(words=tags)
    return step


def _endings(step: Step) -> np.ndarray:
    return np.column_stack([np.arange(len(step.words)), np.full_like(step.words, EOS)])


def _allowed(top: TopK, is_first: bool, is_last: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rules out padding, an empty translation, and anything but EOS for a hypothesis that must end."""
    log_probs, words, ending = top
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
