"""A fairseq generator that uses the plugin's faster search wherever that gives the same output."""

from typing import Any

import numpy as np
import torch
from fairseq.search import BeamSearch
from fairseq.sequence_generator import SequenceGenerator

from data_prep.common.subwords import EOS, PAD, Vocabulary
from fairseq_control.engines.fairseq_layers.backend import TorchBatch
from fairseq_control.search.backend import Backend
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.options import MAX_BEAM, SearchOptions, Stops
from fairseq_control.tasks.engine import load_engine, search_in_parts


class ExactGenerator(SequenceGenerator):
    def __init__(self, vocabulary: Vocabulary, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.vocabulary = vocabulary
        self.engine: Backend | None = None
        self.is_first_batch = True

    def generate(self, models: list[Any], sample: dict[str, Any], **kwargs: Any) -> Hypotheses:
        if any(value is not None for value in kwargs.values()) or not self._plugin_search_applies(models):
            return super().generate(models, sample, **kwargs)
        tokens, controls = sample["net_input"]["src_tokens"], sample["net_input"]["controls"].cpu().numpy()
        if self.is_first_batch:
            self.engine = load_engine(models[0], self.vocabulary, len(tokens) * self.beam_size)
            self.is_first_batch = False
        limit = min(int(self.max_len_a * tokens.size(1) + self.max_len_b), self.max_len - 1)
        options = SearchOptions(self.beam_size, self.len_penalty)
        rows = [[token for token in row if token != PAD] for row in tokens.tolist()] if self.engine else []
        if self.engine and all(row[-1:] == [EOS] for row in rows):  # the engine ends every source with EOS
            found = search_in_parts(self.engine, [row[:-1] for row in rows], controls, options, limit)
        else:
            found = TorchBatch(models[0], tokens).search(
                controls, options, Stops.at(np.full(len(tokens), limit))
            )
        return [
            [
                {key: torch.as_tensor(x) for key, x in output.items()} | {"alignment": None}
                for output in outputs
            ]
            for outputs in found
        ]

    def _plugin_search_applies(self, models: list[Any]) -> bool:
        return (
            len(models) == 1
            and getattr(models[0], "takes_layouts", False)
            and type(self.search) is BeamSearch
            and self.beam_size <= min(MAX_BEAM, self.vocab_size // 2 - 1)
            and abs(self.len_penalty) <= 10
            and self.normalize_scores
            and (self.min_len, self.unk_penalty, self.temperature) == (1, 0, 1)
            and self.repeat_ngram_blocker is None
            and self.lm_model is None
            and self.token_indices_to_suppress is None
        )
