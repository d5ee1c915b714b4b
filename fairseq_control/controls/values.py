"""The controls: a batch's attribute values, in the array that every control method is given.

`controls[sentence, attribute]` is a pair (value, strength). A value of NaN is neutral.
It is float64 because fairseq's `--fp16` rounds every float32 input.
"""

from collections.abc import Callable, Sequence

import numpy as np

from data_prep.common.attribute import NEUTRAL, ORACLE, Attribute
from fairseq_control.controls.dials import Dials, bucket_of, bucket_values
from fairseq_control.controls.request import Request

# Gives an attribute's value for each sentence of the batch, by the attribute's name.
Measure = Callable[[str], np.ndarray]


def controls_from_values(values: np.ndarray, strength: float = 1) -> np.ndarray:
    return np.stack([values, np.full(values.shape, strength)], axis=-1, dtype=np.float64)


def resolve(
    dials: Dials,
    requests: Sequence[Request],
    oracle: Measure,
    translated_ratios: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Turn a request for each sentence into controls.

    `length=neutral:F` needs a first translation: `translated_ratios` gives its length ratios.
    """
    controls = controls_from_values(np.full((len(requests), len(dials.attributes)), np.nan))
    relative = np.full(controls.shape[:2], np.nan)
    for column, attribute in enumerate(dials.attributes):
        asked = [
            (row, request[attribute.name])
            for row, request in enumerate(requests)
            if attribute.name in request
        ]
        measured = oracle(attribute.name) if any(dial.value == ORACLE for _, dial in asked) else ()
        for row, dial in asked:
            if dial.value == NEUTRAL:
                relative[row, column] = dial.factor
                continue
            value = float(measured[row] if dial.value == ORACLE else dial.value)
            if dials.is_discrete(attribute):
                controls[row, column] = value, dial.factor
            elif dial.bucket_shift and not np.isnan(value):
                controls[row, column, 0] = _shifted(attribute, value, dial.bucket_shift)
            else:
                controls[row, column, 0] = value * dial.factor
    rows, columns = np.nonzero(~np.isnan(relative))
    if rows.size:
        controls[rows, columns, 0] = translated_ratios(controls)[rows] * relative[rows, columns]
    return controls


def _shifted(attribute: Attribute, value: float, shift: int) -> float:
    """A value in the bucket `shift` places from that of `value`, or in the outermost one."""
    members = bucket_values(attribute)
    return members[np.clip(bucket_of(attribute, np.array(value)) + shift, 0, len(members) - 1)]
