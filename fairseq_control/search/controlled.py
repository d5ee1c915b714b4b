"""Running a search under requests. Every interface translates through `generate`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from data_prep.annotate.length import length_ratios
from data_prep.common.attribute import NEUTRAL
from data_prep.common.errors import InputError
from fairseq_control.controls.dials import RELATIVE_RANGE, Dials
from fairseq_control.controls.request import Request
from fairseq_control.controls.values import Measure, resolve
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.percentages import at_percentages
from fairseq_control.search.reader import Part, Reader, Rows, RowSearch, Search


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
    reader: Reader | None = None,
    part: Callable[[Rows], Part] | None = None,
) -> Hypotheses:
    """The hypotheses of each sentence under its request, which may take several searches.

    Without a `reader`, a percentage counts subwords, and a register is applied to every sentence.
    Without `part`, each further search takes all sentences, and a percentage may cut a sentence short.
    """
    everything = list(range(len(sources)))

    def search_rows(controls: np.ndarray, rows: Rows) -> Hypotheses:
        if part and len(rows) < len(sources):
            return part(rows).search(controls[rows])
        found = search(controls)
        return [found[row] for row in rows]

    translate: RowSearch = search_rows
    if dials.narrow_politeness and reader and any("politeness" in request for request in requests):
        from fairseq_control.search.registers import RegisterSearch  # it reads word lists

        translate = RegisterSearch(search_rows, sources, dials, reader)

    def translated_ratios(controls: np.ndarray) -> np.ndarray:
        return length_ratios(sources, [best["tokens"][:-1] for best, *_ in translate(controls, everything)])

    others = [{name: x for name, x in request.items() if not x.is_percent} for request in requests]
    if dials.relative_length:
        controls = _with_relative_length(dials, others, oracle, translated_ratios)
    else:
        controls = resolve(dials, others, oracle, translated_ratios)
    return at_percentages(translate, controls, sources, dials, requests, reader, part)


def _with_relative_length(
    dials: Dials,
    requests: Sequence[Request],
    oracle: Measure,
    translated_ratios: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """The controls for a length dial that takes a share of the neutral translation."""
    controls = resolve(dials, requests, oracle, lambda controls: np.ones(len(controls)))
    lengths = controls[:, dials.names.index("length"), 0]
    is_ratio = np.array(["length" in x and x["length"].value != NEUTRAL for x in requests])
    if is_ratio.any():
        free = controls.copy()
        free[:, dials.names.index("length"), 0] = np.nan
        lengths[is_ratio] = np.clip((lengths / translated_ratios(free))[is_ratio], *RELATIVE_RANGE)
    return controls
