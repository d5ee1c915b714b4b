"""Running a search under requests. Every interface translates through `generate`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from data_prep.annotation import length_ratios
from data_prep.errors import InputError
from data_prep.subwords import EOS, PAD
from fairseq_control.controls import Measure, resolve
from fairseq_control.dials import Dials
from fairseq_control.request import Request

Hypotheses = list[list[dict[str, Any]]]  # as in fairseq: for each sentence, best first
Search = Callable[[Tensor], Hypotheses]  # translates one batch under the given controls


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
    search: Search, tokens: Tensor, dials: Dials, requests: Sequence[Request], oracle: Measure
) -> Hypotheses:
    sources = [[token for token in row if token not in (PAD, EOS)] for row in tokens.tolist()]

    def search_with(controls: np.ndarray) -> Hypotheses:
        return search(torch.from_numpy(controls).to(tokens.device))

    def translated_ratios(controls: np.ndarray) -> np.ndarray:
        return length_ratios(sources, [best["tokens"][:-1] for best, *_ in search_with(controls)])

    return search_with(resolve(dials, requests, oracle, translated_ratios))


def blank_empty_sources(hypotheses: Hypotheses, tokens: Tensor) -> None:
    """Given nothing, a model invents a sentence. An empty line should stay empty."""
    sizes = tokens.ne(PAD).sum(1)
    for row in (sizes == 1).nonzero().flatten().tolist():
        for hypothesis in hypotheses[row]:
            hypothesis["tokens"] = hypothesis["tokens"][-1:]
            hypothesis["positional_scores"] = torch.zeros(1)
            hypothesis["score"] = torch.zeros(())
