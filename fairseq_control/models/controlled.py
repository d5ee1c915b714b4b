"""Mixins that add a control method to an encoder, a decoder and a model of any architecture.

Each class is mixed in before the plain one. Encoder outputs have the form of fairseq's Transformer.
"""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
import torch
from fairseq.models import FairseqEncoderDecoderModel, FairseqIncrementalDecoder
from fairseq.models.fairseq_encoder import FairseqEncoder
from torch import Tensor

from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import Slots
from fairseq_control.models.low_rank import steered
from fairseq_control.models.methods import ControlMethod, build_method
from fairseq_control.models.methods.tags import WordsAndTags

Encoded = dict[str, Any]


class ControlledEncoder(FairseqEncoder):
    control: ControlMethod

    def forward(self, src_tokens: Tensor, src_lengths: Tensor, controls: Tensor, **kwargs: Any) -> Encoded:
        return self.steer(self.encode(src_tokens, controls, **kwargs), controls)

    def encode(self, tokens: Tensor, controls: Tensor, **kwargs: Any) -> Encoded:
        """Run the encoder's layers. Without source slots, the result does not depend on the controls."""
        embeddings = self.embed_tokens(tokens)
        if count := self.control.slots.source:
            embeddings = torch.cat([self.control.embed(controls), embeddings], dim=1)
            # Positions count what is not padding, so padding may stay between the slots and the words.
            tokens = torch.cat([tokens.new_full((len(tokens), count), self.dictionary.bos()), tokens], dim=1)
        return super().forward(tokens, None, token_embeddings=embeddings, **kwargs)

    def steer(self, encoded: Encoded, controls: Tensor) -> Encoded:
        """Add what the decoder needs of the controls: shifts, memory slots and target tags."""
        steered = {
            **encoded,
            "shifts": self.control.shifts(controls),
            "target_tags": self.target_tags(controls),
        }
        if count := self.control.slots.memory:
            (states,), (padding,) = encoded["encoder_out"], encoded["encoder_padding_mask"]
            steered["encoder_out"] = [torch.cat([self.memory_slots(controls).transpose(0, 1), states])]
            steered["encoder_padding_mask"] = [
                torch.cat([padding.new_zeros(len(padding), count), padding], 1)
            ]
        return steered

    def memory_slots(self, controls: Tensor) -> Tensor:
        return self.embed_scale * self.control.embed(controls)

    def target_tags(self, controls: Tensor) -> Tensor:
        """The tags that the decoder is given after its start symbol: [batch, target slots]."""
        if self.control.slots.target:
            return self.control.ids(controls)  # type: ignore[operator]
        return controls.new_zeros((len(controls), 0), dtype=torch.long)

    def reorder_encoder_out(self, encoder_out: Encoded, new_order: Tensor) -> Encoded:
        return {
            **super().reorder_encoder_out(encoder_out, new_order),
            "shifts": {layer: shift[new_order] for layer, shift in encoder_out["shifts"].items()},
            "target_tags": encoder_out["target_tags"][new_order],
        }

    def max_positions(self) -> int:
        return super().max_positions() - self.control.slots.source


class ControlledDecoder(FairseqIncrementalDecoder):
    """Inserts the target tags and removes their outputs, so that no search, score or limit sees a tag."""

    slots: Slots

    def extract_features(
        self, prev_output_tokens: Tensor, encoder_out: Encoded, incremental_state: Any = None, **kwargs: Any
    ) -> Any:
        start, words = prev_output_tokens[:, :1], prev_output_tokens[:, 1:]
        tokens = torch.cat([start, self.tag_tokens(encoder_out["target_tags"]), words], dim=1)
        if incremental_state is not None and not words.size(1):
            for length in range(1, tokens.size(1)):
                super().extract_features(tokens[:, :length], encoder_out, incremental_state, **kwargs)
        x, extra = super().extract_features(tokens, encoder_out, incremental_state, **kwargs)
        first = self.slots.target if incremental_state is None else 0
        if extra["attn"][0] is not None:  # alignments point at words, never at tags
            extra["attn"] = [extra["attn"][0][:, first:, self.slots.source + self.slots.memory :]]
        return x[:, first:], extra

    def tag_tokens(self, tags: Tensor) -> Tensor:
        return tags + len(self.dictionary)

    def max_positions(self) -> int:
        return super().max_positions() - self.slots.target


class ControlledModel(FairseqEncoderDecoderModel):
    dials: Dials
    takes_layouts = False  # whether it can train on packed batches and use the plugin's search
    has_updates = False  # whether it is a retrofitted model with low-rank updates

    def add_control(self, args: Namespace) -> None:
        self.dials = Dials.from_json(args.dials)
        self.encoder.control = control = build_method(args, self.dials)
        self.decoder.slots = control.slots
        if control.slots.target:
            self.decoder.embed_tokens = WordsAndTags(self.decoder.embed_tokens, control)  # type: ignore[arg-type]

    def steered(self, controls: np.ndarray) -> AbstractContextManager[None]:
        """A context in which the low-rank updates, if there are any, follow `controls`."""
        return (
            steered(self.dials, controls, next(self.parameters()).device)
            if self.has_updates
            else nullcontext()
        )

    @property
    def slots(self) -> Slots:
        return self.decoder.slots

    def forward(self, *words: Tensor, controls: Tensor, **inputs: Any) -> Any:
        named = dict(zip(("src_tokens", "src_lengths", "prev_output_tokens"), words, strict=False))
        return next(self.outputs([controls], **named, **inputs))

    def outputs(
        self,
        variants: Sequence[Tensor],
        src_tokens: Tensor,
        src_lengths: Tensor,
        prev_output_tokens: Tensor,
        **kwargs: Any,
    ) -> Iterator[Any]:
        """The output for one batch under each variant of the controls, sharing the encoder pass if it can."""
        encoded = None
        for controls in variants:
            if encoded is None or self.slots.source:
                encoded = self.encoder.encode(src_tokens, controls)
            yield self.decoder(prev_output_tokens, self.encoder.steer(encoded, controls), **kwargs)


def require_task(task: Any) -> None:
    if not hasattr(task, "attributes"):
        raise InputError("a controlled model needs --task controlled_translation")
