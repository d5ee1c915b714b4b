"""A fairseq generator that uses the plugin's faster search wherever that gives the same output."""

from typing import Any

import numpy as np
import torch
from fairseq.search import BeamSearch
from fairseq.sequence_generator import SequenceGenerator

from fairseq_control.engines.fairseq_layers.backend import TorchBatch
from fairseq_control.search.beam import Hypotheses
from fairseq_control.search.options import MAX_BEAM, SearchOptions, Stops


class ExactGenerator(SequenceGenerator):
    def generate(self, models: list[Any], sample: dict[str, Any], **kwargs: Any) -> Hypotheses:
        if any(value is not None for value in kwargs.values()) or not self._plugin_search_applies(models):
            return super().generate(models, sample, **kwargs)
        tokens, controls = (sample["net_input"][name] for name in ("src_tokens", "controls"))
        limit = min(int(self.max_len_a * tokens.size(1) + self.max_len_b), self.max_len - 1)
        options = SearchOptions(self.beam_size, self.len_penalty)
        found = TorchBatch(models[0], tokens).search(
            controls.cpu().numpy(), options, Stops.at(np.full(len(tokens), limit))
        )
        return [
            [{key: torch.tensor(x) for key, x in output.items()} | {"alignment": None} for output in outputs]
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
        )
