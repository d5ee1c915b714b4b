"""Matrix products in int8."""

from collections.abc import Sequence

import numpy as np

from fairseq_control.engines.cpu.graph import Graph, Value

# Seven bits. Without VNNI, x86 adds two products of bytes in 16 bits, which eight would overflow.
LARGEST_WEIGHT = 63
ROWS = 64  # of a matrix are rounded and transposed at a time, which keeps them in the CPU's cache


def int8_products(graph: Graph, x: Value, matrices: Sequence[np.ndarray], is_signed: bool) -> list[Value]:
    """Of x [tokens, inputs] with each matrix [outputs, inputs]."""
    # Each token has a scale of its own, so that its neighbours in the batch change nothing.
    peak = graph("ReduceMax", graph("Abs", x) if is_signed else x, [-1], keepdims=0)
    scale = graph("Max", graph("Div", peak, np.float32(127 if is_signed else 255)), np.float32(1e-8))
    zero = np.uint8(128 if is_signed else 0)
    x = graph("QuantizeLinear", x, scale, graph("Expand", zero, graph("Shape", scale)), axis=0)
    scale = graph("Unsqueeze", scale, [1])
    return [
        graph("Mul", graph("MatMulIntegerToFloat", x, whole, np.float32(1), units, zero), scale)
        for whole, units in map(_rounded, matrices)
    ]


def _rounded(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers [inputs, outputs], and each output's unit."""
    whole, units = np.empty(matrix.shape[::-1], np.int8), np.empty(len(matrix), np.float32)
    for rows in (slice(start, start + ROWS) for start in range(0, len(matrix), ROWS)):
        units[rows] = np.maximum(np.abs(matrix[rows]).max(1), 1e-9) / LARGEST_WEIGHT
        whole[:, rows] = np.rint(matrix[rows] / units[rows, None]).astype(np.int8).T
    return whole, units
