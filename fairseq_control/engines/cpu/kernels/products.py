"""Matrix multiplication with a packed matrix, in int8 or float32."""

import numpy as np
from numba import float32, int32

from fairseq_control.engines.cpu.kernels.scalars import kernel
from fairseq_control.engines.cpu.kernels.tile import SHAPE, tile

ROWS, FLOAT_ROWS, PANELS, LOWEST = SHAPE.rows, SHAPE.float_rows, SHAPE.panels, SHAPE.lowest_input
BLOCK_BYTES = 1 << 18  # of inputs, which stay in the second-level cache while the weights pass by


@kernel
def quantise(x: np.ndarray, out: np.ndarray, scales: np.ndarray) -> None:
    """Rounds `x` to bytes, with a scale and an offset for each row.

    A row's neighbours in the batch therefore change nothing.
    """
    for row in range(len(x)):
        low, high = float32(0), float32(1e-20)
        for i in range(x.shape[1]):
            low, high = min(low, x[row, i]), max(high, x[row, i])
        scale = (high - low) / float32(255)
        inverse = float32(1) / scale
        for i in range(x.shape[1]):
            out[row, i] = int32((x[row, i] - low) * inverse + float32(0.5)) + LOWEST
        scales[row, 0], scales[row, 1] = scale, low - scale * float32(LOWEST)


@kernel
def multiply(
    x: np.ndarray, scales: np.ndarray, matrix: np.ndarray, terms: np.ndarray, out: np.ndarray
) -> None:
    """`out = (x · matrix) * scale * unit + offset * weight_sum + bias`

    `scales` has the scale and the offset of each row. `terms` has, for each panel, the unit, the sum of
    the weights and the bias of its outputs.
    """
    blocks = 1 + len(x) * x.strides[0] // BLOCK_BYTES
    rows = ROWS if x.itemsize == 1 else FLOAT_ROWS
    tiles = (len(x) + rows - 1) // rows
    for block in range(blocks):
        for panel in range(len(matrix) // PANELS):
            for index in range(block * tiles // blocks, (block + 1) * tiles // blocks):
                tile(x, scales, matrix, terms, out, index * rows, panel * PANELS)
