"""Running a search under requests. Every interface translates through `generate`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from data_prep.annotate.length import length_ratios
from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import Request
from fairseq_control.controls.values import Measure, resolve
from fairseq_control.search.beam import Hypotheses

Search = Callable[[np.ndarray], Hypotheses]  # translates one batch under the given controls


def shared_dials(members: Sequence[Dials]) -> Dials:
    """The dials of an ensemble. A request must mean the same to each member, and reach each."""

    def meaning(dials: Dials) -> Any:
        levels = [(attribute.name, attribute.levels) for attribute in dials.attributes]
        return levels, dials.continuous, dials.uses_tags, dials.has_neutral

    if any(meaning(dials) != meaning(members[0]) for dials in members):
        found = "; ".join(
            f"{dials.method} with {', '.join(dials.names) or 'no attributes'}" for dials in members
        )
        raise InputError(
            f"the models of an ensemble need the same attributes, in the same form; found: {found}"
        )
    return members[0]


def generate(
    search: Search,
    sources: Sequence[Sequence[int]],
    dials: Dials,
    requests: Sequence[Request],
    oracle: Measure,
) -> Hypotheses:
    def translated_ratios(controls: np.ndarray) -> np.ndarray:
        return length_ratios(sources, [best["tokens"][:-1] for best, *_ in search(controls)])

    return search(resolve(dials, requests, oracle, translated_ratios))
