"""The constants of a retrofit's low-rank updates, which training and every backend must share."""

import math

FORM = "standardised"  # of the request's weights

# The sizes at which these matrices start. Under Adam, their steps are in proportion to them.
DOWN_SIZE, GATE_SIZE = 0.3, 0.7


def update_scales(weight_norm: float, inputs: int, outputs: int, rank: int) -> tuple[float, float]:
    """The factors of an update's stored gate and shift.

    They are in units of the updated layer's weights, whose size differs a hundredfold between models.
    """
    shift_scale = weight_norm / math.sqrt(outputs * rank)
    return shift_scale / (DOWN_SIZE * math.sqrt(inputs)), shift_scale
