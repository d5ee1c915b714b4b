"""What a loader does, and the names that fairseq's Transformer shares with the BART family."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from fairseq_control.engines.cpu.description import SIDES, Description, Source, Tensors, Unsupported

# Their names in fairseq and in transformers.
ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "silu", "silu": "silu"} | dict.fromkeys(
    ("gelu_new", "gelu_pytorch_tanh", "gelu_fast", "gelu_accurate"), "gelu_tanh"
)


class Loader(ABC):
    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.description = self.describe()

    @abstractmethod
    def describe(self) -> Description:
        """Uses the configuration alone, so that a start from the cache reads none of the model's weights."""

    @abstractmethod
    def sources(self, tensors: Tensors) -> dict[str, Source]:
        """Where each of the engine's weights is found."""

    def updated_layers(self) -> dict[str, str]:
        """The linear layers that a retrofit updates, each with the name of its update in the model folder."""
        names = [
            f"{side}.{layer}.{kind}.out" for side in SIDES for layer, kind in self.description.blocks(side)
        ]
        return {name: f"updates.{index}" for index, name in enumerate(names)}


def activation(name: str) -> str:
    if name not in ACTIVATIONS:
        raise Unsupported(f"the activation {name}")
    return ACTIVATIONS[name]


def first_present(tensors: Tensors, *names: str) -> str:
    """A tied matrix is stored under any one of its names."""
    return next((name for name in names if name in tensors), names[0])


def fairseq_style_layers(description: Description, tensors: Tensors, prefix: str = "") -> dict[str, Source]:
    """The sources of all norms and blocks."""
    found: dict[str, Source] = {}
    for side in SIDES:
        for ours, theirs in (("first_norm", "layernorm_embedding"), ("last_norm", "layer_norm")):
            if f"{prefix}{side}.{theirs}.weight" in tensors:
                found |= _with_bias(f"{side}.{ours}", f"{prefix}{side}.{theirs}")
        if f"{prefix}{side}.layers.{description.stack(side).layers}.fc1.weight" in tensors:
            raise ValueError(f"the {side} has more layers than its settings say")
        for index, kind in description.blocks(side):
            layer = f"{prefix}{side}.layers.{index}"
            attention = f"{layer}.{'self' if kind == 'self' else 'encoder'}_attn"
            q, k, v, out = (f"{attention}.{x}_proj" for x in ("q", "k", "v", "out"))
            parts = {
                "self": {"norm": [f"{attention}_layer_norm"], "in": [q, k, v], "out": [out]},
                "cross": {"norm": [f"{attention}_layer_norm"], "in": [q], "memory": [k, v], "out": [out]},
                "feed_forward": {
                    "norm": [f"{layer}.final_layer_norm"],
                    "in": [f"{layer}.fc1"],
                    "out": [f"{layer}.fc2"],
                },
            }
            for part, names in parts[kind].items():
                found |= _with_bias(f"{side}.{index}.{kind}.{part}", *names)
    return found


def sinusoids(positions: np.ndarray, width: int, steps: int) -> np.ndarray:
    """Sines, then cosines, whose frequency falls to a ten-thousandth in so many `steps`."""
    rates = np.exp(np.arange(width // 2, dtype=np.float32) * np.float32(-np.log(10000) / steps))
    angles = positions.astype(np.float32)[:, None] * rates
    return np.pad(np.hstack([np.sin(angles), np.cos(angles)]), [(0, 0), (0, width % 2)])


def _with_bias(ours: str, *theirs: str) -> dict[str, Source]:
    return {f"{ours}.{part}": [f"{name}.{part}" for name in theirs] for part in ("weight", "bias")}
