"""`controlled_lstm`: the attentional LSTM of Niu and Carpuat (2020), who used Sockeye's."""

from argparse import ArgumentParser, Namespace
from typing import Any

import torch
from fairseq.data import Dictionary
from fairseq.models import (
    FairseqEncoder,
    FairseqIncrementalDecoder,
    register_model,
    register_model_architecture,
)
from fairseq.models.transformer import Embedding
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from data_prep.common.errors import InputError
from fairseq_control.models.controlled import (
    ControlledDecoder,
    ControlledEncoder,
    ControlledModel,
    Encoded,
    require_task,
)
from fairseq_control.models.options import (
    add_control_arguments,
    checked_dials,
    set_control_defaults,
    set_defaults,
)

MAX_POSITIONS = 1024


class PlainEncoder(FairseqEncoder):
    """One bidirectional layer, each direction half of the model's size."""

    def __init__(self, dictionary: Dictionary, embed_tokens: nn.Embedding, dropout: float) -> None:
        super().__init__(dictionary)
        dim = embed_tokens.embedding_dim
        self.embed_tokens, self.embed_scale = embed_tokens, dim**0.5
        self.dropout = nn.Dropout(dropout)
        self.lstm = nn.LSTM(dim, dim // 2, bidirectional=True)

    def forward(self, src_tokens: Tensor, src_lengths: Any, token_embeddings: Tensor) -> Encoded:
        padding = src_tokens.eq(self.dictionary.pad())
        # The LSTM needs the padding last, wherever it is now.
        order = padding.byte().argsort(dim=1, stable=True).T[:, :, None]
        x = self.dropout(self.embed_scale * token_embeddings).transpose(0, 1).take_along_dim(order, 0)
        states, (last, _) = self.lstm(pack_padded_sequence(x, (~padding).sum(1).cpu(), enforce_sorted=False))
        states = pad_packed_sequence(states, total_length=len(x))[0].take_along_dim(order.argsort(0), 0)
        return {"encoder_out": [states], "encoder_padding_mask": [padding], "last": torch.cat(tuple(last), 1)}

    def reorder_encoder_out(self, encoder_out: Encoded, new_order: Tensor) -> Encoded:
        return {
            "encoder_out": [encoder_out["encoder_out"][0][:, new_order]],
            "encoder_padding_mask": [encoder_out["encoder_padding_mask"][0][new_order]],
            "last": encoder_out["last"][new_order],
        }

    def max_positions(self) -> int:
        return MAX_POSITIONS


class MLPAttention(nn.Module):
    def __init__(self, dim: int) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(dim, dim, bias=False), nn.Linear(dim, dim, bias=False)
        self.score = nn.Sequential(nn.LayerNorm(dim), nn.Tanh(), nn.Linear(dim, 1, bias=False))

    def forward(self, query: Tensor, keys: Tensor, padding: Tensor) -> Tensor:
        """Weights over the source: [batch, length]. `keys` have been through `self.key`."""
        scores = self.score(keys + self.query(query)[:, None]).squeeze(2)
        return scores.masked_fill(padding, -torch.inf).softmax(1)


class PlainDecoder(FairseqIncrementalDecoder):
    """One layer with input feeding: each step gets the previous step's output as well as the word."""

    def __init__(self, dictionary: Dictionary, embed_tokens: nn.Embedding, dropout: float) -> None:
        super().__init__(dictionary)
        dim = embed_tokens.embedding_dim
        self.embed_tokens, self.embed_scale = embed_tokens, dim**0.5
        self.dropout = nn.Dropout(dropout)
        self.start = nn.ModuleList(_tanh_layer(dim, dim) for _ in ("hidden", "cell"))
        self.cell = nn.LSTMCell(2 * dim, dim)
        self.attention = MLPAttention(dim)
        self.combine = _tanh_layer(2 * dim, dim)
        self.output_projection = nn.Linear(dim, len(dictionary))
        self.output_projection.weight = embed_tokens.weight

    def forward(self, tokens: Tensor, encoder_out: Encoded, incremental_state: Any = None) -> Any:
        features, extra = self.extract_features(tokens, encoder_out, incremental_state)
        return self.output_layer(features), extra

    def extract_features(self, tokens: Tensor, encoder_out: Encoded, incremental_state: Any = None) -> Any:
        states, padding = (
            encoder_out["encoder_out"][0].transpose(0, 1),
            encoder_out["encoder_padding_mask"][0],
        )
        if encoder_out["shifts"]:
            states = states + encoder_out["shifts"][0][:, None]
        if cached := self.get_incremental_state(incremental_state, "state"):
            hidden, cell, output, keys = cached
            tokens = tokens[:, -1:]
        else:
            hidden, cell = (layer(encoder_out["last"]) for layer in self.start)
            output, keys = torch.zeros_like(hidden), self.attention.key(states)

        # The same dropout mask for all steps (Gal and Ghahramani, 2016).
        kept_output, kept_hidden = self.dropout(hidden.new_ones(2, *hidden.shape))
        outputs, weights = [], []
        for word in self.dropout(self.embed_scale * self.embed_tokens(tokens)).unbind(1):
            hidden, cell = self.cell(torch.cat([word, output * kept_output], 1), (hidden * kept_hidden, cell))
            weights.append(self.attention(hidden, keys, padding))
            output = self.combine(torch.cat([hidden, (weights[-1][:, None] @ states).squeeze(1)], 1))
            outputs.append(output)
        self.set_incremental_state(incremental_state, "state", (hidden, cell, output, keys))
        return torch.stack(outputs, 1), {"attn": [torch.stack(weights, 1)]}

    def output_layer(self, features: Tensor) -> Tensor:
        return self.output_projection(features)

    def reorder_incremental_state(self, incremental_state: Any, new_order: Tensor) -> None:
        if cached := self.get_incremental_state(incremental_state, "state"):
            self.set_incremental_state(incremental_state, "state", [x[new_order] for x in cached])

    def max_positions(self) -> int:
        return MAX_POSITIONS


class LSTMEncoder(ControlledEncoder, PlainEncoder):  # type: ignore[misc]
    pass


class LSTMDecoder(ControlledDecoder, PlainDecoder):  # type: ignore[misc]
    pass


@register_model("controlled_lstm")
class ControlledLSTM(ControlledModel):
    @staticmethod
    def add_args(parser: ArgumentParser) -> None:
        parser.add_argument(
            "--encoder-embed-dim", type=int, metavar="N", help="size of embeddings and layers"
        )
        parser.add_argument("--dropout", type=float, metavar="D")
        add_control_arguments(parser)

    @classmethod
    def build_model(cls, args: Namespace, task: Any) -> "ControlledLSTM":
        require_task(task)
        if args.encoder_embed_dim % 2:
            raise InputError("--encoder-embed-dim must be even: each direction has half")
        args.dials = getattr(args, "dials", None) or checked_dials(args, task.attributes).to_json()
        source, target = task.source_dictionary, task.target_dictionary
        words = [Embedding(len(side), args.encoder_embed_dim, side.pad()) for side in (source, target)]
        model = cls(
            LSTMEncoder(source, words[0], args.dropout),
            LSTMDecoder(target, words[0 if source == target else 1], args.dropout),
        )
        model.add_control(args)
        return model


def _tanh_layer(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.LayerNorm(outputs), nn.Tanh())


@register_model_architecture("controlled_lstm", "tag_lstm")
def tag_lstm(args: Namespace) -> None:
    set_control_defaults(args, "tag_src_tgt")
    set_defaults(args, encoder_embed_dim=512, dropout=0.2, decoder_layers=1)


@register_model_architecture("controlled_lstm", "additive_lstm")
def additive_lstm(args: Namespace) -> None:
    set_control_defaults(args, "add")
    tag_lstm(args)
