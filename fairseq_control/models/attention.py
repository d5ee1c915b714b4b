"""fairseq's attention, extended to read shifted encoder states and to let a `Layout` compute the heads."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from fairseq.modules import MultiheadAttention
from torch import Tensor, nn


class Memory(NamedTuple):
    """The encoder's states and their shifts. fairseq's layers pass it to attention in place of the states."""

    states: Tensor
    shifts: dict[int, Tensor]  # by decoder layer; each broadcasts to `states`


class Layout(ABC):
    """Computes attention over a flat [tokens, dim] tensor, knowing which sentence each token belongs to.

    It travels through fairseq's layers in place of a padding mask. Everything else in a layer acts on
    each token alone, so packed training and the beam search both run fairseq's own layer code.
    """

    @abstractmethod
    def attend(self, attention: "ControlledAttention", query: Tensor, key: Tensor) -> Tensor:
        """The concatenated outputs of the heads, before the output projection: [tokens, dim]."""


class ControlledAttention(MultiheadAttention):
    layer_index: int  # set in the decoder

    def forward(
        self, query: Tensor, key: Any, value: Any, key_padding_mask: Any = None, **kwargs: Any
    ) -> Any:
        if isinstance(key, Memory):
            shift = key.shifts.get(self.layer_index)
            is_cached = "prev_key" in self._get_input_buffer(kwargs.get("incremental_state"))
            key = value = key.states if shift is None or is_cached else key.states + shift
        if isinstance(key_padding_mask, Layout):
            return self.out_proj(key_padding_mask.attend(self, query, key)), None
        return super().forward(query, key, value, key_padding_mask, **kwargs)

    def split_heads(self, x: Tensor) -> Tensor:
        """[batch, length, dim] to [batch, heads, length, head dim]."""
        return x.unflatten(2, (self.num_heads, -1)).transpose(1, 2)


def project(x: Tensor, *layers: nn.Linear) -> Tensor:
    """Apply several projections in one matrix multiplication. Their outputs are concatenated."""
    return F.linear(
        x, torch.cat([layer.weight for layer in layers]), torch.cat([layer.bias for layer in layers])
    )
