"""Requests such as `length=85%`: turning a dial until the translation has that share of its free length."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.languages import language
from fairseq_control.controls.dials import RELATIVE_RANGE, Dials
from fairseq_control.controls.request import Request
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.reader import Reader, RowSearch

ROUNDS = 3
TOLERANCE = 0.04  # a sentence whose share is this close to the request is not searched again

Outputs = list[dict[str, Any]]  # the hypotheses of one sentence


@dataclass
class _Aim:
    """The search for one sentence's length."""

    column: int
    share: float
    free: Outputs
    value: float  # of the dial in the next round
    limits: tuple[float, float]
    best: Outputs
    miss: float  # how far the share of `best` is from `share`


def at_percentages(
    search: RowSearch,
    controls: np.ndarray,
    sources: Sequence[Sequence[int]],
    dials: Dials,
    requests: Sequence[Request],
    reader: Reader | None,
) -> Hypotheses:
    """Translate under `controls`, which lack the percentages. Then search again for those that have one.

    Each round corrects the dial by the factor that the last one missed by. The nearest translation wins,
    which may be the free one.
    """
    found = search(controls, list(range(len(sources))))
    aims = {}
    for row, request in enumerate(requests):
        for name, wanted in request.items():
            if wanted.is_percent and sources[row] and _size(found[row], reader):
                column, free, share = dials.names.index(name), found[row], wanted.factor
                value, limits = _free_value(dials, dials.attributes[column], sources[row], free, reader)
                aims[row] = _Aim(column, share, free, share * value, limits, free, abs(1 - share))
    controls = controls.copy()
    for _ in range(ROUNDS):
        rows = []
        for row, aim in aims.items():
            value = np.clip(aim.value, *aim.limits)
            if aim.miss > TOLERANCE and value != controls[row, aim.column, 0]:
                controls[row, aim.column, 0] = value
                rows.append(row)
        for row, outputs in zip(rows, search(controls, rows) if rows else [], strict=True):
            aim = aims[row]
            share = max(1, _size(outputs, reader)) / _size(aim.free, reader)
            aim.value *= aim.share / share
            if abs(share - aim.share) < aim.miss and _keeps_facts(outputs, aim.free, reader):
                aim.best, aim.miss = outputs, abs(share - aim.share)
    return [aims[row].best if row in aims else outputs for row, outputs in enumerate(found)]


def _size(outputs: Outputs, reader: Reader | None) -> int:
    return len(reader.best(outputs)) if reader else len(outputs[0]["tokens"]) - 1


def _free_value(
    dials: Dials, dial: Attribute, source: Sequence[int], free: Outputs, reader: Reader | None
) -> tuple[float, tuple[float, float]]:
    """The dial's value for the free translation, and the range that it was trained on."""
    if dial.name == "length" and dials.relative_length:
        return 1, RELATIVE_RANGE
    if dial.name == "length":
        ratio = _size(free, None) / len(source)
    else:
        ratio = len(reader.best(free)) / max(1, len(reader.source(source))) if reader else dial.median
    return ratio, (dial.low, dial.high)


def _keeps_facts(outputs: Outputs, free: Outputs, reader: Reader | None) -> bool:
    """Whether the translation has as many negations and questions as the free one, and the same digits."""
    if not reader:
        return True
    texts, negation = [reader.best(x).lower() for x in (outputs, free)], language(reader.target_lang).negation
    digits, free_digits = (sorted(re.findall(r"\d+", text)) for text in texts)
    patterns = filter(None, (negation, r"\?"))
    return digits == free_digits and all(len({len(re.findall(x, y)) for y in texts}) == 1 for x in patterns)
