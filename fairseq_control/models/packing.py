"""Attention on packed batches: the flat list of tokens is arranged in rows for it, and flattened again."""

import math
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from fairseq_control.models.attention import ControlledAttention, Layout, project


class _Map(NamedTuple):
    """For each output row the input row that it copies; `holes` are rows of zeros."""

    index: Tensor  # type: ignore[assignment]
    holes: Tensor

    @classmethod
    def of(cls, index: Tensor) -> "_Map":
        return cls(index.clamp(min=0), (index < 0).nonzero().squeeze(1))

    def __call__(self, x: Tensor) -> Tensor:
        return x.index_select(0, self.index).index_fill_(0, self.holes, 0)


class _Move(torch.autograd.Function):
    """Applies a `_Map`. No row is copied twice, so the gradient is a copy too: faster than `index_add`."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, there: _Map, back: _Map) -> Tensor:
        ctx.back = back
        return there(x)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return ctx.back(grad), None, None


class Rows:
    """The layout of one side of a packed batch."""

    def __init__(self, side: dict[str, Tensor]) -> None:
        owners = side["token_of_place"]
        self.sentences = side["sentences"][owners].masked_fill(owners < 0, -1)  # [rows, width]
        self._to_rows, self._to_tokens = _Map.of(owners.flatten()), _Map.of(side["place_of_token"])

    def spread(self, x: Tensor) -> Tensor:
        """[tokens, dim] to [rows, width, dim]."""
        return _Move.apply(x, self._to_rows, self._to_tokens).unflatten(0, self.sentences.shape)

    def gather(self, x: Tensor) -> Tensor:
        """[rows, width, dim] to [tokens, dim]."""
        return _Move.apply(x.flatten(0, 1), self._to_tokens, self._to_rows)


class PackedLayout(Layout):
    """Several sentences share a row, and a mask keeps them apart."""

    def __init__(self, queries: Rows, keys: Rows, causal: bool = False) -> None:
        self.queries, self.keys = queries, keys
        allowed = queries.sentences[:, :, None] == keys.sentences[:, None, :]
        if causal:
            allowed = allowed.tril()
        # An empty place must attend to something, or its softmax is undefined. Its output is dropped.
        allowed |= (queries.sentences < 0)[:, :, None]
        self.bias = torch.where(allowed, 0, -math.inf)[:, None]  # [rows, 1, width, width]

    def attend(self, attention: ControlledAttention, query: Tensor, key: Tensor) -> Tensor:
        q, k, v = attention.q_proj, attention.k_proj, attention.v_proj
        if query is key:
            parts = self.queries.spread(project(query, q, k, v)).chunk(3, -1)
        else:
            parts = (self.queries.spread(q(query)), *self.keys.spread(project(key, k, v)).chunk(2, -1))
        queries, keys, values = map(attention.split_heads, parts)
        self.bias = self.bias.to(queries.dtype)
        if query.is_cpu:  # where the fused kernel takes up to four times as long on rows this short
            weights = self.bias.add(queries @ keys.mT, alpha=attention.scaling).softmax(-1)
            heads = attention.dropout_module(weights) @ values
        else:
            dropout = attention.dropout_module.p if attention.training else 0.0
            heads = F.scaled_dot_product_attention(queries, keys, values, self.bias, dropout)
        return self.queries.gather(heads.transpose(1, 2).flatten(2))
