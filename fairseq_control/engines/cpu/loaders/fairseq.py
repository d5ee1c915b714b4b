"""fairseq's Transformer, with this plugin's control vectors or tags."""

import math
import re

import numpy as np

from data_prep.common.subwords import PAD
from fairseq_control.engines.cpu.description import SIDES, Description, Source, Stack, Tensors, Unsupported
from fairseq_control.engines.cpu.loaders.base import (
    Loader,
    activation,
    fairseq_style_layers,
    first_present,
    sinusoids,
)

POSITIONS = 1024  # unless the model says otherwise, as in fairseq
# Anything else that fairseq can put into a Transformer has weights of its own.
KNOWN_WEIGHTS = re.compile(
    r"encoder\.control\..*|.*\.update\.\w+|.*\.(version|_float_tensor)"
    r"|decoder\.(output_projection|embed_tokens\.words)\.weight"
    r"|(en|de)coder\.(embed_tokens|embed_positions|layernorm_embedding|layer_norm|layers\.\d+\."
    r"((self|encoder)_attn(\.(q|k|v|out)_proj|_layer_norm)|fc[12]|final_layer_norm))\.(weight|bias)"
)
OLD_NAMES = {
    "layer_norms.0": "self_attn_layer_norm",
    "layer_norms.1": "final_layer_norm",  # only the encoder's had numbers
    "embed_out": "output_projection.weight",
}


class FairseqLoader(Loader):
    def describe(self) -> Description:
        config, width = self.config, self.config["encoder_embed_dim"]
        if (
            width != config["decoder_embed_dim"]
            or config.get("cross_self_attention")
            or config.get("no_cross_attention")
        ):
            raise Unsupported(
                "a decoder of another width than the encoder, or with another kind of attention"
            )
        stacks = self._stack("encoder", "source"), self._stack("decoder", "target")
        scale = 1.0 if config["no_scale_embedding"] else math.sqrt(width)
        return Description(*stacks, activation(config["activation_fn"]), scale)

    def sources(self, tensors: Tensors) -> dict[str, Source]:
        if unknown := [name for name in tensors if not KNOWN_WEIGHTS.fullmatch(name)]:
            raise Unsupported(f"the weight {unknown[0]}")
        found = fairseq_style_layers(self.description, tensors)
        found["encoder.words"] = source = "encoder.embed_tokens.weight"
        found["decoder.words"] = target = first_present(
            tensors, "decoder.embed_tokens.weight", "decoder.embed_tokens.words.weight", source
        )
        found["output.weight"] = first_present(tensors, "decoder.output_projection.weight", target)
        for side in SIDES:
            stack, width = self.description.stack(side), self.config[f"{side}_embed_dim"]
            positions = PAD + 1 + np.arange(stack.positions)  # fairseq counts them from the padding index on
            if f"{side}.embed_positions.weight" in tensors:
                found[f"{side}.positions"] = tensors[f"{side}.embed_positions.weight"][positions]
            elif not self.config["no_token_positional_embeddings"]:
                found[f"{side}.positions"] = sinusoids(positions, width, width // 2 - 1)
        return found

    def updated_layers(self) -> dict[str, str]:
        return {
            f"decoder.{layer}.feed_forward.{ours}": f"decoder.layers.{layer}.{theirs}.update"
            for layer in range(self.description.decoder.layers)
            for ours, theirs in (("in", "fc1"), ("out", "fc2"))
        }

    def _stack(self, side: str, text: str) -> Stack:
        config, heads = self.config, self.config[f"{side}_attention_heads"]
        return Stack(
            config[f"{side}_layers"],
            heads,
            config[f"{side}_embed_dim"] // heads,
            config.get(f"max_{text}_positions", POSITIONS),
            config[f"{side}_normalize_before"],
        )


def upgraded(tensors: Tensors) -> Tensors:
    """The weights of a checkpoint under today's names, if an old release of fairseq wrote it."""
    renamed: dict[str, np.ndarray] = {}
    old = set()
    for name in tensors:
        if match := re.fullmatch(r"(.*)\.in_proj_(weight|bias)", name):
            parts = zip("qkv", np.split(tensors[name], 3), strict=True)
            renamed |= {f"{match[1]}.{kind}_proj.{match[2]}": x for kind, x in parts}
        elif match := re.search("|".join(map(re.escape, OLD_NAMES)), name):
            renamed[name.replace(match[0], OLD_NAMES[match[0]])] = tensors[name]
        if match:
            old.add(name)
    return {name: tensors[name] for name in tensors if name not in old} | renamed if old else tensors
