"""fairseq's Transformer encoder and decoder, with a control method between them."""

from typing import Any

import torch
from fairseq.models.transformer import TransformerDecoderBase, TransformerEncoderBase
from torch import Tensor

from fairseq_control.methods import ControlMethod
from fairseq_control.models.attention import Layout, Memory
from fairseq_control.models.packing import PackedLayout, Rows

Side = dict[str, Tensor]


class ControlledEncoder(TransformerEncoderBase):
    control: ControlMethod

    def forward(
        self, src_tokens: Tensor, src_lengths: Tensor, controls: Tensor, **kwargs: Any
    ) -> dict[str, Any]:
        embeddings = self.embed_tokens(src_tokens)
        if self.control.prefix_length:
            embeddings = torch.cat([self.control.prefix(controls), embeddings], dim=1)
            # Positions count what is not padding, so padding may stay between the prefix and the words.
            stand_ins = src_tokens.new_full(
                (len(src_tokens), self.control.prefix_length), self.dictionary.bos()
            )
            src_tokens = torch.cat([stand_ins, src_tokens], dim=1)
        out = super().forward(src_tokens, src_lengths, token_embeddings=embeddings, **kwargs)
        return {**out, "shifts": self.control.shifts(controls)}

    def reorder_encoder_out(self, encoder_out: dict[str, Any], new_order: Tensor) -> dict[str, Any]:
        shifts = {layer: shift[new_order] for layer, shift in encoder_out["shifts"].items()}
        return {**super().reorder_encoder_out(encoder_out, new_order), "shifts": shifts}

    def max_positions(self) -> int:
        return super().max_positions() - self.control.prefix_length

    def forward_packed(self, side: Side, rows: Rows, controls: Tensor) -> Memory:
        x = self.embed_tokens(side["tokens"])
        if self.control.prefix_length:
            x = x.index_copy(0, side["prefix_tokens"], self.control.prefix(controls).flatten(0, 1))
        x = _with_positions(self, x, _packed_positions(self, side))
        layout = PackedLayout(rows, rows)
        for layer in self.layers:
            x = layer(x, layout)
        shifts = {
            i: shift.index_select(0, side["sentences"]) for i, shift in self.control.shifts(controls).items()
        }
        return Memory(x if self.layer_norm is None else self.layer_norm(x), shifts)


class ControlledDecoder(TransformerDecoderBase):
    prefix_length: int

    def extract_features(self, prev_output_tokens: Tensor, encoder_out: dict[str, Any], **kwargs: Any) -> Any:
        memory = Memory(encoder_out["encoder_out"][0], encoder_out["shifts"])
        x, extra = super().extract_features(
            prev_output_tokens, {**encoder_out, "encoder_out": [memory]}, **kwargs
        )
        if extra["attn"][0] is not None:  # alignments point at words, never at tags
            extra["attn"] = [extra["attn"][0][..., self.prefix_length :]]
        return x, extra

    def forward_packed(self, side: Side, source_rows: Rows, memory: Memory) -> Tensor:
        rows = Rows(side)
        x = _with_positions(self, self.embed_tokens(side["tokens"]), _packed_positions(self, side))
        return self._layers(x, memory, PackedLayout(rows, source_rows), PackedLayout(rows, rows, causal=True))

    def step(self, tokens: Tensor, position: int, source: Layout, history: Layout) -> Tensor:
        """Logits for what follows `tokens`, one token for each hypothesis: [hypotheses, vocabulary]."""
        positions = _positions(self, position + 1, tokens)
        x = _with_positions(self, self.embed_tokens(tokens), None if positions is None else positions[-1])
        return self.output_layer(self._layers(x, Memory(x, {}), source, history))  # `source` holds the states

    def _layers(self, x: Tensor, memory: Memory, source: Layout, history: Layout) -> Tensor:
        for layer in self.layers:
            x = layer(x, memory, source, self_attn_padding_mask=history)[0]
        return x if self.layer_norm is None else self.layer_norm(x)


def _positions(coder: Any, length: int, like: Tensor) -> Tensor | None:
    """The embeddings of the first `length` positions, if the model has any."""
    if coder.embed_positions is None:
        return None
    return coder.embed_positions(like.new_full((1, length), coder.dictionary.bos()))[0]


def _packed_positions(coder: Any, side: Side) -> Tensor | None:
    table = _positions(coder, int(side["positions"].max()) + 1, side["tokens"])
    return None if table is None else table.index_select(0, side["positions"])


def _with_positions(coder: Any, embeddings: Tensor, positions: Tensor | None) -> Tensor:
    x = coder.embed_scale * embeddings
    if positions is not None:
        x = x + positions
    if coder.layernorm_embedding is not None:
        x = coder.layernorm_embedding(x)
    return coder.dropout_module(x)
