"""Attention that reads keys and values where they lie, so that a search never copies or pads them.

A store has the shape [rows, keys and values, heads, head size]. Indices are unsigned where the compiler
cannot see that they are positive, because numba would otherwise test for a negative one.
"""

import numpy as np
from numba import float32, uint64

from fairseq_control.engines.cpu.kernels.scalars import exp, kernel, narrowed, widened

USUAL_HEAD_SIZE = 64  # the loops are compiled once more for this size, which unrolls them


@kernel
def remember(x: np.ndarray, store: np.ndarray) -> None:
    """Copies the keys and values at the end of each row of `x` to that row of a flattened store."""
    first = uint64(x.shape[1] - store.shape[1])
    for row in range(len(x)):
        for i in range(store.shape[1]):
            store[row, i] = narrowed(x[row, first + uint64(i)], store)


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

    `relative_bias` is [distances, heads], with distance 0 in its middle. `scores` is scratch space of the
    shape [heads, most keys].
    """
    size, reach = store.shape[3], len(relative_bias) // 2
    for query in range(len(queries)):
        rows = lists[owners[query], : lengths[query]]
        for key in range(len(rows)):
            bias = relative_bias[uint64(min(max(key - positions[query], -reach), reach) + reach)]
            keys = store[uint64(rows[key]), 0]
            for head in range(len(keys)):
                if size == USUAL_HEAD_SIZE:
                    product = _dot(queries[query], keys, head, USUAL_HEAD_SIZE)
                else:
                    product = _dot(queries[query], keys, head, size)
                scores[head, key] = product * float32(scale) + bias[head]
        for head in range(len(scores)):
            _softmax(scores[head], len(rows))
            for i in range(size):
                out[query, head, i] = 0
        for key in range(len(rows)):
            values = store[uint64(rows[key]), 1]
            for head in range(len(values)):
                if size == USUAL_HEAD_SIZE:
                    _add(out[query, head], scores[head, key], values[head], USUAL_HEAD_SIZE)
                else:
                    _add(out[query, head], scores[head, key], values[head], size)


@kernel
def _dot(query: np.ndarray, keys: np.ndarray, head: int, size: int) -> float:
    total = float32(0)
    for i in range(size):
        total += query[uint64(head * size + i)] * widened(keys[head, i])
    return total


@kernel
def _add(total: np.ndarray, share: float, value: np.ndarray, size: int) -> None:
    for i in range(size):
        total[i] += share * widened(value[i])


@kernel
def _softmax(scores: np.ndarray, count: int) -> None:
    peak, total = float32(-np.inf), float32(0)
    for i in range(count):
        peak = max(peak, scores[i])
    for i in range(count):
        scores[i] = exp(scores[i] - peak)
        total += scores[i]
    inverse = float32(1) / total
    for i in range(count):
        scores[i] *= inverse
