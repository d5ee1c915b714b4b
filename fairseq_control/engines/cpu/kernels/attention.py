"""Attention that reads keys and values where they lie, so that a search never copies or pads them."""

import numpy as np
from numba import float32, uint32

from fairseq_control.engines.cpu.kernels.scalars import exp, kernel, narrowed, widened


@kernel
def remember(x: np.ndarray, store: np.ndarray) -> None:
    """Copies the keys and values at the end of each row of `x` to `store`: [rows, 2, heads, head size]."""
    heads, size = store.shape[2], store.shape[3]
    for row in range(len(x)):
        source = x[row, x.shape[1] - 2 * heads * size :]
        for part in range(2):
            for head in range(heads):
                for i in range(size):
                    store[row, part, head, i] = narrowed(
                        source[uint32((part * heads + head) * size) + uint32(i)], store
                    )


@kernel
def attend(
    queries: np.ndarray,
    store: np.ndarray,
    lists: np.ndarray,
    owners: np.ndarray,
    lengths: np.ndarray,
    positions: np.ndarray,
    relative_bias: np.ndarray,
    scale: float,
    scores: np.ndarray,
    out: np.ndarray,
) -> None:
    """Query q attends to the rows `lists[owners[q], :lengths[q]]` of `store`.

    `relative_bias` is [distances, heads], with distance 0 in its middle. `scores` is scratch space, with a
    row for each key and two more.
    """
    heads, size, reach = store.shape[2], store.shape[3], len(relative_bias) // 2
    peaks, totals = scores[-1], scores[-2]
    for query in range(len(queries)):
        rows, length = lists[owners[query]], lengths[query]
        for head in range(heads):
            peaks[head], totals[head] = -np.inf, 0
        for key in range(length):
            keys = store[uint32(rows[key]), 0]
            bias = relative_bias[uint32(min(max(key - positions[query], -reach), reach) + reach)]
            for head in range(heads):
                score = float32(0)
                for i in range(size):
                    score += queries[query, np.uint64(head * size + i)] * widened(keys[head, i])
                scores[key, head] = score = score * float32(scale) + bias[head]
                peaks[head] = max(peaks[head], score)
        for head in range(heads):
            for i in range(size):
                out[query, head, i] = 0
        for key in range(length):
            values = store[uint32(rows[key]), 1]
            for head in range(heads):
                share = exp(scores[key, head] - peaks[head])
                totals[head] += share
                for i in range(size):
                    out[query, head, i] += share * widened(values[head, i])
        for head in range(heads):
            inverse = float32(1) / totals[head]
            for i in range(size):
                out[query, head, i] *= inverse
