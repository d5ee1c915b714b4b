"""Additive interventions (Schioppa et al., 2021): a weighted sum of learned vectors."""

import math
from argparse import Namespace

import torch
from torch import Tensor, nn

from data_prep.attribute import Attribute
from fairseq_control.dials import Dials
from fairseq_control.methods.base import ControlMethod, Slots

MONOTONICITY_SHIFT = 0.1  # in the paper's form, keeps δ = 0 apart from neutral


class WeightedVectors(ControlMethod):
    """Sums `w·V` over the attributes, for each of `count` independent sets of vectors."""

    def __init__(self, args: Namespace, dials: Dials, count: int) -> None:
        super().__init__()
        self.dials = dials
        self.form = args.vector_form
        # Under Adam, storing V / s makes V learn s times as fast as the rest.
        self.scale = args.vector_lr_scale
        nothing = torch.zeros(0, 2)
        self.vectors = nn.ParameterDict(
            {
                attribute.name: torch.zeros(
                    self.weights(attribute, nothing).size(1), count, args.encoder_embed_dim
                )
                for attribute in dials.attributes
            }
        )

    def forward(self, controls: Tensor) -> Tensor:
        attributes = self.dials.attributes
        weights = torch.cat([self.weights(a, controls[:, i]) for i, a in enumerate(attributes)], dim=1)
        vectors = torch.cat([self.vectors[attribute.name] for attribute in attributes])
        # Not a matrix product, which autocast would round: a dial needs fine steps.
        return (self.scale * weights.to(vectors)[:, :, None, None] * vectors).sum(1)  # [batch, count, dim]

    def weights(self, attribute: Attribute, control: Tensor) -> Tensor:
        """The weight of each of the attribute's vectors: [batch, vectors]. All zero when neutral."""
        value, strength = control[:, :1], control[:, 1:]
        if self.dials.is_discrete(attribute):
            weights = (value == value.new_tensor(list(attribute.levels.values()))) * strength
        elif attribute.levels or self.form == "paper":
            weights = value + (MONOTONICITY_SHIFT if attribute.name == "monotonicity" else 0)
        else:
            # One vector says that there is a request, so that the other is free to say how much.
            weights = torch.cat([torch.ones_like(value), _standardised(attribute, value)], dim=1)
        return weights.masked_fill(value.isnan(), 0)


class AddedVectors(WeightedVectors):
    """Add, and Add2 with `--control-layers 2`: the last decoder layers see shifted encoder states."""

    def __init__(self, args: Namespace, dials: Dials) -> None:
        layers = range(
            args.decoder_layers - (args.control_layers or args.decoder_layers), args.decoder_layers
        )
        super().__init__(args, dials, len(layers) if args.vector_per_layer else 1)
        self.layers = layers

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        vectors = self(controls).unbind(1)
        return {layer: vectors[i % len(vectors)] for i, layer in enumerate(self.layers)}


class PrefixVector(WeightedVectors):
    """The paper's ablation: the sum is one more source embedding."""

    slots = Slots(source=1)

    def __init__(self, args: Namespace, dials: Dials) -> None:
        super().__init__(args, dials, 1)
        # The encoder multiplies embeddings by √dim, and this keeps V at the size that it has when added.
        self.scale /= math.sqrt(args.encoder_embed_dim)

    def embed(self, controls: Tensor) -> Tensor:
        return self(controls)


def _standardised(attribute: Attribute, value: Tensor) -> Tensor:
    """Distance from the median, in units that are standard deviations for a normal distribution."""
    marks = value.new_tensor([attribute.percentiles[p] for p in (16, 50, 84)])
    if attribute.name == "length":  # half as long is as far from 1 as twice as long
        value, marks = value.log(), marks.log()
    return (value - marks[1]) / ((marks[2] - marks[0]) / 2).clamp(min=0.02)
