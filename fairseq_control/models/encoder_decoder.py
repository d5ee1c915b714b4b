"""fairseq's Transformer encoder and decoder, controlled, and able to work on packed batches."""

from typing import Any

from fairseq.models.transformer import TransformerDecoderBase, TransformerEncoderBase
from torch import Tensor

from fairseq_control.models.attention import Layout, Memory
from fairseq_control.models.controlled import ControlledDecoder, ControlledEncoder, Encoded
from fairseq_control.models.packing import PackedLayout, Rows

Side = dict[str, Tensor]


class TransformerEncoder(ControlledEncoder, TransformerEncoderBase):
    def encode_packed(self, side: Side, controls: Tensor) -> Tensor:
        x = self.embed_tokens(side["tokens"])
        if self.control.slots.source:
            x = x.index_copy(0, side["slots"], self.control.embed(controls).flatten(0, 1))
        x = _with_positions(self, x, _packed_positions(self, side))
        rows = Rows(side)
        layout = PackedLayout(rows, rows)
        for layer in self.layers:
            x = layer(x, layout)
        return x if self.layer_norm is None else self.layer_norm(x)

    def steer_packed(self, states: Tensor, side: Side, controls: Tensor) -> Memory:
        """`steer` for a packed batch. `side` is the batch's memory side."""
        if self.control.slots.memory:
            states = (
                states.new_zeros(len(side["tokens"]), states.size(1))
                .index_copy(0, side["words"], states[: len(side["words"])])
                .index_copy(0, side["slots"], self.memory_slots(controls).flatten(0, 1).to(states))
            )
        shifts = self.control.shifts(controls)
        return Memory(states, {i: shift.index_select(0, side["sentences"]) for i, shift in shifts.items()})


class TransformerDecoder(ControlledDecoder, TransformerDecoderBase):
    def extract_features(
        self, prev_output_tokens: Tensor, encoder_out: Encoded, *args: Any, **kw: Any
    ) -> Any:
        memory = Memory(encoder_out["encoder_out"][0], encoder_out["shifts"])
        return super().extract_features(
            prev_output_tokens, encoder_out | {"encoder_out": [memory]}, *args, **kw
        )

    def forward_packed(self, side: Side, tags: Tensor, memory: Memory, memory_side: Side) -> Tensor:
        """The features that predict each target token: [target tokens, dim]."""
        tokens = side["tokens"].index_copy(0, side["slots"], self.tag_tokens(tags).flatten())
        x = _with_positions(self, self.embed_tokens(tokens), _packed_positions(self, side))
        rows = Rows(side)
        x = self._layers(x, memory, PackedLayout(rows, Rows(memory_side)), PackedLayout(rows, rows, True))
        return x.index_select(0, side["words"]) if self.slots.target else x[: len(side["words"])]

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
