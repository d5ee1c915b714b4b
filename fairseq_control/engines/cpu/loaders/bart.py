"""The BART family: BART itself, mBART, Marian (OPUS-MT), and M2M-100 with NLLB."""

import math

import numpy as np

from fairseq_control.engines.cpu.description import SIDES, Description, Source, Stack, Tensors
from fairseq_control.engines.cpu.loaders.base import (
    Loader,
    activation,
    fairseq_style_layers,
    first_present,
    sinusoids,
)

SHARED = (
    "model.shared.weight",
    "model.encoder.embed_tokens.weight",
    "model.decoder.embed_tokens.weight",
    "lm_head.weight",
)


class BartLoader(Loader):
    normalises_first = False
    # transformers' defaults, for a configuration that leaves these out.
    default_activation, scales_embeddings = "gelu", False

    def describe(self) -> Description:
        config = self.config
        is_scaled = config.get("scale_embedding", self.scales_embeddings)
        return Description(
            self._stack("encoder"),
            self._stack("decoder"),
            activation(config.get("activation_function", self.default_activation)),
            math.sqrt(config["d_model"]) if is_scaled else 1.0,
        )

    def sources(self, tensors: Tensors) -> dict[str, Source]:
        found = fairseq_style_layers(self.description, tensors, "model.")
        is_tied = self.config.get("tie_word_embeddings", True)
        is_shared = is_tied and self.config.get("share_encoder_decoder_embeddings", True)
        for side in SIDES:
            own = () if is_shared else (f"model.{side}.embed_tokens.weight",)
            found[f"{side}.words"] = first_present(tensors, *own, *SHARED)
            found[f"{side}.positions"] = self.positions(side, tensors)
        # The configuration decides, because some uploads hold an lm_head that was never trained.
        found["output.weight"] = found["decoder.words"] if is_tied else "lm_head.weight"
        if "final_logits_bias" in tensors:
            found["output.bias"] = tensors["final_logits_bias"].reshape(-1)
        return found

    def positions(self, side: str, tensors: Tensors) -> np.ndarray:
        return tensors[f"model.{side}.embed_positions.weight"][2:]  # as in fairseq, the first two are unused

    def _stack(self, side: str) -> Stack:
        config, heads = self.config, self.config[f"{side}_attention_heads"]
        positions = config.get("max_position_embeddings", 1024)
        return Stack(
            config[f"{side}_layers"], heads, config["d_model"] // heads, positions, self.normalises_first
        )


class MBartLoader(BartLoader):
    normalises_first = True


class MarianLoader(BartLoader):
    def positions(self, side: str, tensors: Tensors) -> np.ndarray:
        width = self.config["d_model"]
        return sinusoids(np.arange(self.description.stack(side).positions), width, width // 2)


class M2M100Loader(BartLoader):
    normalises_first = True
    default_activation, scales_embeddings = "relu", True

    def positions(self, side: str, tensors: Tensors) -> np.ndarray:
        width, first = self.config["d_model"], self.config.get("pad_token_id", 1) + 1
        return sinusoids(first + np.arange(self.description.stack(side).positions), width, width // 2 - 1)
