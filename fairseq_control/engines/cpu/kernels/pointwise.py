"""What a layer does to each token alone, between its matrix multiplications."""

import numpy as np
from numba import float32

from fairseq_control.engines.cpu.kernels.layout import ACTIVATIONS
from fairseq_control.engines.cpu.kernels.scalars import exp, kernel

RELU, GELU, GELU_TANH = map(ACTIVATIONS.index, ("relu", "gelu", "gelu_tanh"))
# Abramowitz and Stegun's formula 7.1.26 for erfc, highest power first. Its error is under 1.5e-7.
ERFC = tuple(np.float32(x) for x in (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0))


@kernel
def normalise(
    x: np.ndarray, gain: np.ndarray, bias: np.ndarray, epsilon: float, centres: int, out: np.ndarray
) -> None:
    """Layer normalisation, or RMS normalisation unless it `centres`."""
    width = float32(x.shape[1])
    for row in range(len(x)):
        mean, squares = float32(0), float32(0)
        if centres:
            for i in range(x.shape[1]):
                mean += x[row, i]
            mean /= width
        for i in range(x.shape[1]):
            squares += (x[row, i] - mean) * (x[row, i] - mean)
        inverse = float32(1) / np.sqrt(squares / width + float32(epsilon))
        for i in range(x.shape[1]):
            out[row, i] = (x[row, i] - mean) * inverse * gain[i] + bias[i]


@kernel
def activate(x: np.ndarray, activation: int, out: np.ndarray) -> None:
    """In a gated layer `x` is twice as wide as `out`, and its second half multiplies the result."""
    width = out.shape[1]
    for row in range(len(x)):
        if activation == RELU:
            for i in range(width):
                out[row, i] = max(x[row, i], float32(0))
        elif activation == GELU:
            for i in range(width):
                out[row, i] = _gelu(x[row, i])
        else:
            # (1 + tanh(y)) / 2 is the sigmoid of 2y, so the tanh form of GELU is SiLU with another argument.
            linear = float32(np.sqrt(8 / np.pi) if activation == GELU_TANH else 1)
            cubic = linear * float32(0.044715 if activation == GELU_TANH else 0)
            for i in range(width):
                value = x[row, i]
                out[row, i] = value / (
                    float32(1) + exp(min(-value * (linear + cubic * value * value), float32(80)))
                )
        gates = x[row, width:]
        for i in range(len(gates)):
            out[row, i] *= gates[i]


@kernel
def _gelu(x: float) -> float:
    size = abs(x) * float32(np.sqrt(0.5))
    t, tail = float32(1) / (float32(1) + float32(0.3275911) * size), float32(0)
    for coefficient in ERFC:
        tail = tail * t + coefficient
    return max(x, float32(0)) - float32(0.5) * abs(x) * tail * exp(-size * size)
