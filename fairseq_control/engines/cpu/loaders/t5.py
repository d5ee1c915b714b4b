"""T5: version 1.0, and 1.1 and Flan-T5 with their gated layers and an output matrix of their own."""

import math

import numpy as np

from fairseq_control.engines.cpu.description import SIDES, Description, Source, Stack, Tensors
from fairseq_control.engines.cpu.loaders.base import Loader, activation, first_present

POSITIONS = 512  # they are relative, and T5 was trained on this many


class T5Loader(Loader):
    def describe(self) -> Description:
        config = self.config
        feed_forward = config.get("feed_forward_proj", "relu")
        layers = config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]
        encoder, decoder = (
            Stack(count, config["num_heads"], config["d_kv"], POSITIONS, True) for count in layers
        )
        # As in transformers, this key also tells version 1.0, which scales its output, from 1.1.
        is_scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
        return Description(
            encoder,
            decoder,
            activation("gelu_new" if feed_forward == "gated-gelu" else feed_forward.removeprefix("gated-")),
            embedding_scale=1.0,
            is_gated=feed_forward.startswith("gated-"),
            centres_norms=False,
            norm_epsilon=config.get("layer_norm_epsilon", 1e-6),
            scales_attention=False,
            output_scale=config["d_model"] ** -0.5 if is_scaled else 1.0,
        )

    def sources(self, tensors: Tensors) -> dict[str, Source]:
        words = first_present(tensors, "shared.weight", "encoder.embed_tokens.weight", "lm_head.weight")
        found: dict[str, Source] = {"output.weight": first_present(tensors, "lm_head.weight", words)}
        first = ["wi_0", "wi_1"] if self.description.is_gated else ["wi"]
        for side in SIDES:
            if f"{side}.block.{self.description.stack(side).layers}.layer.0.layer_norm.weight" in tensors:
                raise ValueError(f"the {side} has more layers than its settings say")
            found[f"{side}.words"] = words
            found[f"{side}.last_norm.weight"] = f"{side}.final_layer_norm.weight"
            buckets = tensors[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
            found[f"{side}.relative_bias"] = buckets[self._buckets(len(buckets), side == "encoder")]
            blocks = {
                "self": (0, "SelfAttention", {"in": ["q", "k", "v"], "out": ["o"]}),
                "cross": (1, "EncDecAttention", {"in": ["q"], "memory": ["k", "v"], "out": ["o"]}),
                "feed_forward": (
                    1 if side == "encoder" else 2,
                    "DenseReluDense",
                    {"in": first, "out": ["wo"]},
                ),
            }
            for layer, kind in self.description.blocks(side):
                place, module, parts = blocks[kind]
                ours, theirs = f"{side}.{layer}.{kind}", f"{side}.block.{layer}.layer.{place}"
                found[f"{ours}.norm.weight"] = f"{theirs}.layer_norm.weight"
                for part, names in parts.items():
                    found[f"{ours}.{part}.weight"] = [f"{theirs}.{module}.{name}.weight" for name in names]
        return found

    def _buckets(self, count: int, is_bidirectional: bool) -> np.ndarray:
        """The bucket of each distance from a query to a key.

        Near distances have one each, and far ones share them on a logarithmic scale.
        """
        reach = self.config.get("relative_attention_max_distance", 128)
        offsets = np.arange(-reach, reach + 1)
        count //= 1 + is_bidirectional
        distances, near = np.abs(offsets) if is_bidirectional else np.maximum(-offsets, 0), count // 2
        # In float32, as in training, because some distances lie on the edge of a bucket.
        logarithms = np.log(np.maximum(distances, near) / near).astype(np.float32)
        far = near + (logarithms / np.float32(math.log(reach / near)) * (count - near)).astype(int)
        buckets = np.where(distances < near, distances, np.minimum(far, count - 1))
        return buckets + count * (is_bidirectional & (offsets > 0))
