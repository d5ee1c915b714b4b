"""A stored Transformer as arrays, with the parts that are cheaper outside a graph: embeddings and control."""

import math
import re
from typing import Any

import numpy as np

from data_prep.common.subwords import PAD
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import controlled_layers, slots_of, tag_ids, weight_table

MAX_POSITIONS = 1024  # unless the model says otherwise, as in fairseq
ACTIVATIONS = {"relu": "Relu", "gelu": "Gelu"}
KNOWN_WEIGHTS = re.compile(
    r"encoder\.control\..*|decoder\.(output_projection|embed_tokens\.words)\.weight|.*\.update\.\w+"
    r"|(en|de)coder\.(embed_tokens|embed_positions|layernorm_embedding|layer_norm|layers\.\d+\."
    r"((self|encoder)_attn(\.(q|k|v|out)_proj|_layer_norm)|fc[12]|final_layer_norm))\.(weight|bias)"
)


def is_supported(architecture: dict[str, Any], arrays: dict[str, np.ndarray]) -> bool:
    """Whatever else fairseq can put in a Transformer has weights of its own."""
    return architecture.get("activation_fn") in ACTIVATIONS and all(map(KNOWN_WEIGHTS.fullmatch, arrays))


class Weights:
    def __init__(self, architecture: dict[str, Any], dials: Dials, arrays: dict[str, np.ndarray]) -> None:
        self.architecture, self.dials, self.arrays, self.slots = architecture, dials, arrays, slots_of(dials)
        # A tied matrix is stored once, under its first name.
        self.source_words = arrays["encoder.embed_tokens.weight"]
        names = [name for name in arrays if name.startswith("decoder.embed_tokens.")]
        self.target_words = arrays[names[0]] if names else self.source_words
        self.output = arrays.get("decoder.output_projection.weight", self.target_words)
        self.has_updates = "rank" in architecture
        self.dim = self.source_words.shape[1]
        self.scale = np.float32(1 if architecture["no_scale_embedding"] else math.sqrt(self.dim))
        self.source_positions, self.target_positions = map(self._positions, ("encoder", "decoder"))

        kind = "tags" if dials.uses_tags else "vectors"
        tables = [arrays[f"encoder.control.{kind}.{attribute.key}"] for attribute in dials.attributes]
        self._control = np.concatenate(tables) if tables else np.zeros((0, 1, self.dim), np.float32)
        if self.slots.target:  # numbered past the words
            self.target_words = np.concatenate([self.target_words, self._control])

    def layers(self, side: str) -> list[str]:
        return [f"{side}.layers.{index}" for index in range(self.architecture[f"{side}_layers"])]

    def drop_layers(self) -> None:
        """Once the graphs have their copies. Control still needs cross-attention's keys and values."""
        for name in [x for x in self.arrays if not re.search(r"encoder_attn\.[kv]_proj", x)]:
            del self.arrays[name]

    def asked(self, controls: np.ndarray) -> np.ndarray:
        """The request's weights: [batch, vectors]."""
        return weight_table(self.dials, self.architecture["vector_form"], controls).astype("f")

    def slot_embeddings(self, controls: np.ndarray) -> np.ndarray:
        """[batch, slots, dim], not yet scaled."""
        if self.dials.uses_tags:
            return self._control[tag_ids(self.dials, controls)]
        return self._weighted(self._control, controls) / np.float32(math.sqrt(self.dim))

    def target_tags(self, controls: np.ndarray) -> np.ndarray:
        if self.slots.target:
            return len(self.output) + tag_ids(self.dials, controls)
        return np.empty((len(controls), 0), np.int64)

    def value_offsets(self, controls: np.ndarray) -> dict[int, np.ndarray]:
        """By decoder layer, what the added vectors v do to cross-attention: its values move by `W_v·v`."""
        if self.dials.method != "add" or np.isnan(controls[:, :, 0]).all():
            return {}
        layers = controlled_layers(len(self.layers("decoder")), self.architecture.get("control_layers"))
        sets = self._control.shape[1]
        return {
            layer: self._weighted(self.projected(self._control[:, i % sets], layer, "v"), controls)
            for i, layer in enumerate(layers)
        }

    def projected(self, x: np.ndarray, layer: int, kind: str) -> np.ndarray:
        """By cross-attention's k or v, without the bias. einsum, unlike BLAS, starts no threads."""
        return np.einsum(
            "...i,oi->...o", x, self.arrays[f"decoder.layers.{layer}.encoder_attn.{kind}_proj.weight"]
        )

    def _weighted(self, vectors: np.ndarray, controls: np.ndarray) -> np.ndarray:
        return np.einsum(
            "bv,v...->b...", self.architecture["vector_lr_scale"] * self.asked(controls), vectors
        )

    def _positions(self, side: str) -> np.ndarray:
        """A row for each position that the side takes. fairseq counts them from the padding index on."""
        size = self.architecture.get(
            f"max_{'source' if side == 'encoder' else 'target'}_positions", MAX_POSITIONS
        )
        if (learned := self.arrays.get(f"{side}.embed_positions.weight")) is not None:
            return learned[PAD + 1 :][:size]
        table, half = np.zeros((size, self.dim), np.float32), self.dim // 2
        if not self.architecture["no_token_positional_embeddings"]:
            rates = np.exp(np.arange(half, dtype="f") * np.float32(-math.log(10000) / (half - 1)))
            angles = np.arange(PAD + 1, PAD + 1 + size, dtype="f")[:, None] * rates
            table[:, :half], table[:, half : 2 * half] = np.sin(angles), np.cos(angles)
        return table
