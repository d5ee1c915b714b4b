"""The softmax's denominator and the best words, from logits that come a part of the vocabulary at a time."""

import numpy as np
from numba import float32

from fairseq_control.engines.cpu.kernels.layout import LOGIT_BLOCK
from fairseq_control.engines.cpu.kernels.scalars import exp, kernel


@kernel
def collect(
    logits: np.ndarray,
    first: int,
    count: int,
    negligible: float,
    best: np.ndarray,
    words: np.ndarray,
    totals: np.ndarray,
    asked: np.ndarray,
    answers: np.ndarray,
) -> None:
    """Takes in the first `count` columns of `logits`, which are those of the words from `first` on.

    For each row, `best` and `words` hold the highest logits so far in falling order, and `totals` holds the
    sum of `exp(logit - best[0])`. A block is left out of the sum if all its logits are at least
    `negligible` below the best. `answers` gets the logit of each pair of a row and a word in `asked`.
    """
    for index in range(len(asked)):
        if 0 <= asked[index, 1] - first < count:
            answers[index] = logits[asked[index, 0], asked[index, 1] - first]
    for row in range(len(logits)):
        for index in range((count + LOGIT_BLOCK - 1) // LOGIT_BLOCK):
            start = index * LOGIT_BLOCK
            block = logits[row, start : min(start + LOGIT_BLOCK, count)]
            highest, before = float32(-np.inf), best[row, 0]
            for i in range(len(block)):
                highest = max(highest, block[i])
            if highest > best[row, -1]:
                _insert(block, first + start, best[row], words[row])
            peak, total = best[row, 0], float32(0)
            if highest < peak - float32(negligible):
                continue
            for i in range(len(block)):
                total += exp(block[i] - peak)
            totals[row] = totals[row] * exp(before - peak) + total


@kernel
def _insert(logits: np.ndarray, first: int, best: np.ndarray, words: np.ndarray) -> None:
    lowest = best[-1]
    for i in range(len(logits)):
        if logits[i] > lowest:
            place = len(best) - 1
            while place > 0 and best[place - 1] < logits[i]:
                best[place], words[place] = best[place - 1], words[place - 1]
                place -= 1
            best[place], words[place] = logits[i], first + i
            lowest = best[-1]
