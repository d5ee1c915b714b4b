"""Additive interventions (Schioppa et al., 2021): a weighted sum of learned vectors."""

import math
from argparse import Namespace

import torch
from torch import Tensor, nn

from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import Slots, controlled_layers, vector_counts, weight_table
from fairseq_control.models.methods.base import ControlMethod


class WeightedVectors(ControlMethod):
    """Sums `w·V` over the attributes, for each of `count` independent sets of vectors."""

    def __init__(self, args: Namespace, dials: Dials, count: int) -> None:
        super().__init__(args, dials)
        self.form = args.vector_form
        # Under Adam, storing V / s makes V learn s times as fast as the rest.
        self.scale = args.vector_lr_scale
        self.vectors = nn.ParameterDict(
            {
                attribute.key: torch.zeros(own, count, args.encoder_embed_dim)
                for attribute, own in zip(dials.attributes, vector_counts(dials, self.form), strict=True)
            }
        )

    def forward(self, controls: Tensor) -> Tensor:
        weights = torch.from_numpy(weight_table(self.dials, self.form, controls.cpu().numpy()))
        vectors = torch.cat([self.vectors[attribute.key] for attribute in self.dials.attributes])
        # Autocast would round a matrix multiplication, and so lose small changes of a dial.
        return (self.scale * weights.to(vectors)[:, :, None, None] * vectors).sum(1)  # [batch, count, dim]


class AddedVectors(WeightedVectors):
    """Add, and Add2 with `--control-layers 2`: the last decoder layers see shifted encoder states."""

    name = "add"
    is_additive = True

    def __init__(self, args: Namespace, dials: Dials) -> None:
        layers = controlled_layers(args.decoder_layers, args.control_layers)
        super().__init__(args, dials, len(layers) if args.vector_per_layer else 1)
        self.layers = layers

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        vectors = self(controls).unbind(1)
        return {layer: vectors[i % len(vectors)] for i, layer in enumerate(self.layers)}


class PrefixVector(WeightedVectors):
    """The paper's ablation: the sum becomes an embedding before the source."""

    name = "prefix"

    def __init__(self, args: Namespace, dials: Dials) -> None:
        super().__init__(args, dials, 1)
        self.slots = Slots(source=1)
        # The encoder multiplies embeddings by √dim, and this keeps V at the size that it has when added.
        self.scale /= math.sqrt(args.encoder_embed_dim)

    def embed(self, controls: Tensor) -> Tensor:
        return self(controls)
