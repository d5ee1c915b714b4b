"""What the decoder's attention remembers between the steps of a search."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from fairseq_control.models.attention import ControlledAttention, Layout, project
from fairseq_control.models.encoder_decoder import TransformerDecoder


@dataclass(frozen=True)
class SourceCache(Layout):
    """Cross-attention keys and values, held once for all hypotheses of a sentence.

    They also serve every request to an additive model. Adding v to all encoder states adds the same to
    all of a query's logits, so the softmax stays as it is, and the heads' output moves by `W_v·v`.
    """

    keys: list[Tensor]  # for each layer: [sentences, heads, length, head dim]
    values: list[Tensor]
    allowed: Tensor  # [sentences, 1, 1, length]
    offsets: dict[int, Tensor]  # W_v·v by layer: [sentences, 1, dim]
    grid: tuple[Tensor, ...] = ()  # of the present step: see `Step.grid`

    @classmethod
    def of(cls, decoder: TransformerDecoder, states: Tensor, padding: Tensor) -> "SourceCache":
        attentions = [layer.encoder_attn for layer in decoder.layers]
        keys = [attention.split_heads(attention.k_proj(states)).contiguous() for attention in attentions]
        values = [attention.split_heads(attention.v_proj(states)).contiguous() for attention in attentions]
        return cls(keys, values, ~padding[:, None, None], {})

    def shifted(self, decoder: TransformerDecoder, shifts: dict[int, Tensor]) -> "SourceCache":
        offsets = {
            i: F.linear(v, decoder.layers[i].encoder_attn.v_proj.weight)[:, None] for i, v in shifts.items()
        }
        return SourceCache(self.keys, self.values, self.allowed, offsets)

    def select(self, sentences: Tensor) -> "SourceCache":
        keys, values = ([x.index_select(0, sentences) for x in xs] for xs in (self.keys, self.values))
        offsets = {layer: offset[sentences] for layer, offset in self.offsets.items()}
        return SourceCache(keys, values, self.allowed[sentences], offsets)

    def attend(self, attention: ControlledAttention, query: Tensor, key: Tensor) -> Tensor:
        layer = attention.layer_index
        cells, rows, columns = self.grid
        queries = attention.split_heads(attention.q_proj(query)[cells])
        heads = F.scaled_dot_product_attention(queries, self.keys[layer], self.values[layer], self.allowed)
        output = heads.transpose(1, 2).flatten(2)  # [sentences, hypotheses, dim]
        return (output + self.offsets[layer] if layer in self.offsets else output)[rows, columns]


class History(Layout):
    """Self-attention keys and values of each hypothesis so far."""

    def __init__(self) -> None:
        self.past: dict[int, Tensor] = {}  # by layer: [steps, hypotheses, keys and values]
        self.parents = torch.empty(0)  # which earlier hypothesis each present one continues

    def attend(self, attention: ControlledAttention, query: Tensor, key: Tensor) -> Tensor:
        past = self.past.get(attention.layer_index)
        new = project(query, attention.k_proj, attention.v_proj)
        grown = new.new_empty(1 if past is None else len(past) + 1, *new.shape)
        if past is not None:  # one copy both reorders the cache and makes room
            torch.index_select(past, 1, self.parents, out=grown[:-1])
        grown[-1] = new
        self.past[attention.layer_index] = grown
        keys, values = map(attention.split_heads, grown.transpose(0, 1).chunk(2, -1))
        queries = attention.split_heads(attention.q_proj(query)[:, None])
        return F.scaled_dot_product_attention(queries, keys, values).flatten(1)
