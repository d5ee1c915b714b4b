"""What the engine knows of a model, whatever its family.

A stack is a row of layers, and a layer a row of blocks: `self`, in the decoder `cross`, and `feed_forward`.
Each block has a norm, a linear layer `in`, then attention or an activation, and a linear layer `out`. These
are the engine's names for the weights, where SIDE is `encoder` or `decoder`:

    SIDE.words                                   the embeddings, not yet scaled
    SIDE.positions                               if there are any: a row for each position
    SIDE.relative_bias                           if there is one: [distances, heads], with 0 in the middle
    SIDE.first_norm, SIDE.last_norm              if there are any: after the embeddings, and after all layers
    SIDE.LAYER.BLOCK.norm, .in, .out             `in` gives queries, keys and values in `self`, queries in
                                                 `cross`, and in a gated `feed_forward` both halves
    decoder.LAYER.cross.memory                   keys and values from the encoder's states
    output                                       the logits

A norm or a linear layer has a `.weight`, and may have a `.bias`.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# One weight: its name in the model's own files, several names whose rows are joined, or the array itself.
Source = str | list[str] | np.ndarray
Tensors = Mapping[str, np.ndarray]
SIDES = ("encoder", "decoder")


class Unsupported(Exception):
    """The model has a part that the engine lacks."""


class Stack(NamedTuple):
    layers: int
    heads: int
    head_size: int
    positions: int  # the most tokens that it takes
    normalises_first: bool  # a block's norm comes before it, or else after the residual sum


@dataclass(frozen=True)
class Description:
    encoder: Stack
    decoder: Stack
    activation: str  # one of `kernels.layout.ACTIVATIONS`
    embedding_scale: float
    is_gated: bool = False
    centres_norms: bool = True  # layer normalisation, or else RMS normalisation
    norm_epsilon: float = 1e-5
    scales_attention: bool = True  # by the inverse root of the head size
    output_scale: float = 1.0  # of the logits

    def stack(self, side: str) -> Stack:
        return self.encoder if side == "encoder" else self.decoder

    def blocks(self, side: str) -> Iterator[tuple[int, str]]:
        """The layer and the kind of each block, in the order in which they run."""
        kinds = ("self", "feed_forward") if side == "encoder" else ("self", "cross", "feed_forward")
        return ((layer, kind) for layer in range(self.stack(side).layers) for kind in kinds)
