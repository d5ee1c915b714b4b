"""Filling in oracle requests with the values that the references have."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from data_prep.common.attribute import ORACLE
from data_prep.common.text import Pair
from fairseq_control.controls.request import needs_references
from fairseq_control.translate.segment import Segment

NO_REFERENCE = "oracle needs references: give --references FILE, or references= in Python"

# Gives the named attribute's value for each pair of a source and its reference.
Measure = Callable[[str, list[Pair]], Iterable[float]]


def with_oracle_values(segments: Sequence[Segment], measure: Measure) -> list[Segment]:
    """Replace `oracle` in each request by a number. All sentences of a segment get the value of the whole."""
    pairs: dict[str, dict[Pair, None]] = defaultdict(dict)  # for each attribute, an ordered set
    for segment in segments:
        if segment.reference is not None:
            for name in needs_references(segment.request):
                pairs[name][segment.text, segment.reference] = None
    values = {name: dict(zip(own, measure(name, list(own)), strict=True)) for name, own in pairs.items()}

    def filled(segment: Segment) -> Segment:
        if segment.reference is None:
            return segment
        pair = segment.text, segment.reference
        request = {
            name: replace(asked, value=float(values[name][pair])) if asked.value == ORACLE else asked
            for name, asked in segment.request.items()
        }
        return replace(segment, request=request)

    return list(map(filled, segments))
