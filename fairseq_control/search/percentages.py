"""Requests such as `length=85%`: turning a dial until the translation has that share of its free length."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from data_prep.common.attribute import Attribute
from data_prep.languages import language
from fairseq_control.controls.dials import RELATIVE_RANGE, Dials
from fairseq_control.controls.request import Request
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.reader import Part, Reader, Rows, RowSearch

ROUNDS = 3
TOLERANCE = 0.04  # a sentence whose share is this close to the request is not searched again
# A dial that finds nothing to leave out breaks the sentence off. Without the request, the model gives the
# last subword and the end of such a sentence a log-probability below this.
LEAST_ENDING = -3.0
# The checks here are few, and about half of the changed sentences that pass them are unsound.
UNCHECKED = "the length dial changed a sentence, and its meaning is not checked"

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
    part: Callable[[Rows], Part] | None,
) -> Hypotheses:
    """Translate under `controls`, which lack the percentages. Then search again for those that have one.

    Each round corrects the dial by the factor that the last one missed by. The nearest translation that
    passes the checks wins, which may be the free one.
    """
    found = search(controls, list(range(len(sources))))
    aims = {}
    for row, request in enumerate(requests):
        for name, wanted in request.items():
            if wanted.is_percent and sources[row] and _size(found[row], reader):
                column, free, share = dials.names.index(name), found[row], wanted.factor
                value, limits = _free_value(dials, dials.attributes[column], sources[row], free, reader)
                aims[row] = _Aim(column, share, free, share * value, limits, free, abs(1 - share))
    turned = controls.copy()
    for _ in range(ROUNDS):
        rows = []
        for row, aim in aims.items():
            value = np.clip(aim.value, *aim.limits)
            if aim.miss > TOLERANCE and value != turned[row, aim.column, 0]:
                turned[row, aim.column, 0] = value
                rows.append(row)
        nearer = {}
        for row, outputs in zip(rows, search(turned, rows) if rows else [], strict=True):
            aim = aims[row]
            share = max(1, _size(outputs, reader)) / _size(aim.free, reader)
            aim.value *= aim.share / share
            if abs(share - aim.share) < aim.miss and _keeps_facts(outputs, aim.free, reader):
                nearer[row] = outputs, abs(share - aim.share)
        for row in _complete({row: outputs for row, (outputs, _) in nearer.items()}, controls, part):
            outputs, aims[row].miss = nearer[row]
            aims[row].best = [output | {"problem": UNCHECKED} for output in outputs]
    return [aims[row].best if row in aims else outputs for row, outputs in enumerate(found)]


def _complete(found: dict[int, Outputs], controls: np.ndarray, part: Callable[[Rows], Part] | None) -> Rows:
    """The rows whose translation ends where the model, under `controls`, might end it too."""
    rows = list(found)
    if not (rows and part):
        return rows
    scores = part(rows).score(controls[rows], [[x[0]["tokens"].tolist()] for x in found.values()])
    return [row for row, (own,) in zip(rows, scores, strict=True) if own[-2:].sum() >= LEAST_ENDING]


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
    """Whether the translation has the free one's digits, qualifiers, negations and questions."""
    if not reader:
        return True
    record = language(reader.target_lang)

    def facts(text: str) -> tuple[list[str], int, int]:
        words = [
            x for x in re.findall(r"\d+|[^\W\d]+", text) if x.isdigit() or x in (record.qualifiers or ())
        ]
        return sorted(words), record.negations(text), sum(map(text.count, record.question_marks or "?"))

    return facts(reader.best(outputs).lower()) == facts(reader.best(free).lower())
