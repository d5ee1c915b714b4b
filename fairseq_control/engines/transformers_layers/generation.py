"""Searching with transformers' own `generate`, so that exact output is the base model's."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import takewhile
from typing import cast

import numpy as np
import torch
from transformers.modeling_outputs import BaseModelOutput

from data_prep.common.subwords import EOS, PAD, UNK
from data_prep.common.text import chunked
from fairseq_control.engines.transformers_layers.model import HfModel, Sentences
from fairseq_control.search.options import SearchOptions

Beams = list[list[list[int]]]  # for each sentence, its hypotheses, best first


def generate(
    model: HfModel, sources: Sentences, controls: np.ndarray, options: SearchOptions, limits: np.ndarray
) -> Beams:
    """The `options.nbest` best targets of each source, each with at most its limit of subwords, and EOS.

    The library computes a whole batch until its last sentence ends. So the first run has a short limit,
    and only the sentences that reach it are run again.
    """
    short = min(int(limits.min()), 2 * max(map(len, sources)) + 10)
    beams = _run(model, sources, controls, options, short)
    if late := [row for row, beam in enumerate(beams) if max(map(len, beam)) >= short]:
        again = _run(model, [sources[row] for row in late], controls[late], options, int(limits[late].max()))
        for row, beam in zip(late, again, strict=True):
            beams[row] = beam
    is_neutral = np.isnan(controls[:, :, 0]).all(1)
    return [
        [_finished(words[:limit], neutral) for words in beam[: options.nbest]]
        for beam, limit, neutral in zip(beams, limits, is_neutral, strict=True)
    ]


def _finished(words: Sequence[int], is_neutral: bool) -> list[int]:
    """The library's text leaves unknown characters out, so neutral output turns them into padding."""
    return [*(PAD if word == UNK and is_neutral else word for word in words), EOS]


@torch.inference_mode()
def _run(
    model: HfModel, sources: Sentences, controls: np.ndarray, options: SearchOptions, limit: int
) -> Beams:
    """Whole beams, without EOS. The model's own generation settings hold, except for those set here."""
    states, mask = model.encode(sources, controls)
    settings = deepcopy(model.base.generation_config)
    settings.do_sample, settings.return_dict_in_generate = False, False
    settings.num_beams, settings.num_return_sequences = options.beam, options.beam
    settings.length_penalty = options.lenpen if options.beam > 1 else None
    settings.max_length, settings.max_new_tokens = len(model.start) + limit + 1, None
    settings.decoder_start_token_id = model.start[0]
    settings.forced_bos_token_id = next(iter(model.frame.before_target), settings.forced_bos_token_id)
    with model.steered(controls):
        ids = model.base.generate(
            encoder_outputs=BaseModelOutput(cast(torch.FloatTensor, states)),
            attention_mask=mask,
            generation_config=settings,
        )
    outputs = model.our_ids[ids[:, len(model.start) :].cpu().numpy()].tolist()
    return list(chunked((list(takewhile(EOS.__ne__, words)) for words in outputs), options.beam))
