"""Running any of fairseq's generators on a batch, under its requests."""

from functools import partial
from typing import Any

import numpy as np
import torch
from fairseq.sequence_scorer import SequenceScorer
from fairseq.utils import apply_to_sample

from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS, PAD, UNK
from fairseq_control.controls.dials import NO_DIALS, Dials
from fairseq_control.engines.fairseq_layers.backend import open_batch
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.controlled import generate, shared_dials
from fairseq_control.search.reader import Part, Reader, Rows
from fairseq_control.tasks.requests import Requests, annotated_values

Sample = dict[str, Any]


def dials_of(models: list[Any]) -> Dials:
    return shared_dials([getattr(model, "dials", NO_DIALS) for model in models])


def with_controls(sample: Sample, controls: np.ndarray) -> Sample:
    inputs = sample["net_input"]
    return sample | {
        "net_input": inputs | {"controls": torch.from_numpy(controls).to(inputs["src_tokens"].device)}
    }


def generate_batch(
    generator: Any, models: list[Any], sample: Sample, requests: Requests, reader: Reader, **forced: Any
) -> Hypotheses:
    """Each sentence's hypotheses. `forced` has the generator's `prefix_tokens` and `constraints`."""
    dials, tokens = dials_of(models), sample["net_input"]["src_tokens"]
    # A row of packed constraints begins with their number.
    if forced["constraints"] is not None and forced["constraints"][:, 1:].eq(UNK).any():
        raise InputError("a constraint has a subword that the target dictionary lacks")

    @torch.no_grad()
    def search(sample: Sample, forced: Sample, controls: np.ndarray) -> Hypotheses:
        return generator.generate(
            models, sample if dials is NO_DIALS else with_controls(sample, controls), **forced
        )

    if isinstance(generator, SequenceScorer):
        if sample.get("target") is None:
            raise InputError("scoring needs references: use fairseq-generate --score-reference")
        return search(sample, forced, requests.controls_for_references(sample, dials))

    def part(rows: Rows) -> Part:
        own = [apply_to_sample(lambda x: x[rows], whole) for whole in (sample, forced)]
        return Part(partial(search, *own), open_batch(models[0], tokens[rows]).score)

    sources = [[token for token in row if token not in (PAD, EOS)] for row in tokens.tolist()]
    oracle = partial(annotated_values, sample, dials)
    found = generate(
        partial(search, sample, forced), sources, dials, requests.of(sample), oracle, reader, part
    )
    for source, outputs in zip(sources, found, strict=True):
        # Given nothing, a model invents a sentence. An empty line should stay empty.
        for output in () if source else outputs:
            output.update(
                tokens=output["tokens"][-1:], positional_scores=torch.zeros(1), score=torch.zeros(())
            )
    return found
