"""Linear layers: packing a matrix for the kernels, and multiplying by it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from fairseq_control.engines.cpu.kernels.calling import load_kernels
from fairseq_control.engines.cpu.kernels.layout import INPUT_MULTIPLE, OUTPUT_MULTIPLE, PANEL

LARGEST_SUM = 32767 // 255  # of four weights of one sign, whose products AVX2 adds in 16 bits
SHRINKAGE = 0.98  # an output's weights are scaled by this until their rounded sums are within that limit
ROUNDED_ROWS = 256  # of a matrix at a time, so that they stay in the CPU's cache


class Inputs(NamedTuple):
    """A batch in the form that a packed matrix takes."""

    values: np.ndarray
    scales: np.ndarray  # the scale and the offset of each row


def packed(weight: np.ndarray, bias: np.ndarray | None, is_quantised: bool) -> dict[str, np.ndarray]:
    """The arrays of a `Linear`, from a matrix [outputs, inputs]."""
    bias = np.zeros(len(weight), np.float32) if bias is None else bias
    return (packed_bytes if is_quantised else packed_floats)(weight, bias)


def packed_floats(weight: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    return _in_panels(weight.astype(np.float32, copy=False), np.ones_like(bias), np.zeros_like(bias), bias)


def packed_bytes(weight: np.ndarray, bias: np.ndarray) -> dict[str, np.ndarray]:
    whole, units = np.empty(weight.shape, np.int8), np.empty(len(weight), np.float32)
    for start in range(0, len(weight), ROUNDED_ROWS):
        rows = slice(start, start + ROUNDED_ROWS)
        whole[rows], units[rows] = quantised(weight[rows])
    return _in_panels(whole, units, units * whole.sum(1, dtype=np.int32), bias)


def quantised(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers, and the unit of each output: the finest with which no CPU's sums can overflow."""
    units = np.maximum(_largest_sums(weight), 1e-20) / (LARGEST_SUM - 1)
    whole = np.rint(weight / units[:, None])
    rows: np.ndarray = np.arange(len(whole))
    while len(rows := rows[_largest_sums(whole[rows]) > LARGEST_SUM]):
        units[rows] /= SHRINKAGE
        whole[rows] = np.rint(weight[rows] / units[rows, None])
    return whole.astype(np.int8), units


def _largest_sums(weight: np.ndarray) -> np.ndarray:
    """For each output. Of eight weights, AVX2 adds those at 0, 1, 4 and 5, and those at 2, 3, 6 and 7."""
    weight = padded(weight, 1, INPUT_MULTIPLE)
    sums = []
    for part in (np.maximum(weight, 0), np.maximum(-weight, 0)):
        pairs = part[:, 0::2] + part[:, 1::2]
        sums += [(pairs[:, i::4] + pairs[:, i + 2 :: 4]).max(1) for i in range(2)]
    return np.max(sums, axis=0)


def _in_panels(weight: np.ndarray, *terms: np.ndarray) -> dict[str, np.ndarray]:
    words = np.ascontiguousarray(padded(padded(weight, 0, OUTPUT_MULTIPLE), 1, INPUT_MULTIPLE)).view(np.int32)
    table = padded(np.stack(terms, axis=1, dtype=np.float32), 0, OUTPUT_MULTIPLE)
    matrix, table = (x.reshape(-1, PANEL, x.shape[1]).transpose(0, 2, 1).copy() for x in (words, table))
    return {"matrix": matrix.view(weight.dtype), "terms": table, "shape": np.array(weight.shape)}


def padded(array: np.ndarray, axis: int, multiple: int) -> np.ndarray:
    missing = -array.shape[axis] % multiple
    return np.pad(array, [(0, missing * (i == axis)) for i in range(2)]) if missing else array


class Linear:
    def __init__(self, arrays: Mapping[str, np.ndarray], prefix: str = "") -> None:
        self.matrix, self.terms = arrays[f"{prefix}matrix"], arrays[f"{prefix}terms"]
        self.outputs, self.inputs = arrays[f"{prefix}shape"].tolist()
        self.factors = arrays.get(f"{prefix}factors")  # of the inputs; the matrix is divided by them
        self.is_quantised, self.run = self.matrix.dtype == np.int8, load_kernels()

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.apply(self.prepare(x))

    def apply(self, inputs: Inputs) -> np.ndarray:
        out = self.multiply(inputs, 0, self.outputs)
        return out if out.shape[1] == self.outputs else out[:, : self.outputs].copy()

    def prepare(self, x: np.ndarray) -> Inputs:
        """The result serves any layer with the same type, width and factors."""
        if x.shape[1] != self.inputs:
            raise ValueError(f"a layer with {self.inputs} inputs is given {x.shape[1]}")
        x, scales = x if self.factors is None else x * self.factors, np.empty((len(x), 2), np.float32)
        if not self.is_quantised:
            scales[:] = 1, 0
            return Inputs(padded(x, 1, INPUT_MULTIPLE), scales)
        values = np.empty((len(x), 4 * self.matrix.shape[1]), np.uint8)  # its padding meets zero weights
        self.run("quantise", x, values, scales)
        return Inputs(values, scales)

    def multiply(self, inputs: Inputs, start: int, count: int) -> np.ndarray:
        """These outputs, followed by any padding. `start` is a multiple of `OUTPUT_MULTIPLE`."""
        panels = slice(start // PANEL, (start + count + -count % OUTPUT_MULTIPLE) // PANEL)
        matrix = self.matrix[panels]
        out = np.empty((len(inputs.values), PANEL * len(matrix)), np.float32)
        self.run("multiply", *inputs, matrix, self.terms[panels], out)
        return out
