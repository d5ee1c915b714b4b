"""What a request does: it fills slots, shifts the encoder's states, or scales low-rank updates."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import (
    controlled_layers,
    slots_of,
    tag_ids,
    vector_counts,
    weight_table,
)
from fairseq_control.controls.low_rank_scales import FORM, update_scales
from fairseq_control.engines.cpu.conversion import Conversion
from fairseq_control.engines.cpu.description import Tensors
from fairseq_control.engines.cpu.kernels.layout import INPUT_MULTIPLE
from fairseq_control.engines.cpu.linear import Linear, packed, padded


class Update(NamedTuple):
    """Adds `up(w·gate ⊙ down(x) + w·shift)` to a layer's output, where w holds the request's weights."""

    down: Linear
    gate: np.ndarray
    shift: np.ndarray
    up: Linear

    @classmethod
    def of(cls, tensors: Tensors, name: str, layer: Linear, weight_norm: float, vectors: int) -> "Update":
        down, gate, shift, up = (tensors[f"{name}.{part}"] for part in cls._fields)
        rank = len(down)
        expected = [(rank, layer.inputs), (vectors, rank), (vectors, rank), (layer.outputs, rank)]
        if [x.shape for x in (down, gate, shift, up)] != expected:
            raise ValueError(f"{name} has the wrong shape")
        gate_scale, shift_scale = update_scales(weight_norm, layer.inputs, layer.outputs, rank)
        # The kernels need a padded rank. Padding it here spares a copy at each step.
        down = padded(down if layer.factors is None else down / layer.factors, 0, INPUT_MULTIPLE)
        gate, shift, up = (padded(x, 1, INPUT_MULTIPLE) for x in (gate, shift, up))
        # `down` takes the layer's own inputs, as they are prepared for it.
        first, second = Linear(packed(down, None, layer.is_quantised)), Linear(packed(up, None, False))
        return cls(first, gate_scale * gate, shift_scale * shift, second)


@dataclass(frozen=True)
class Steering:
    """The weights through which requests steer a model."""

    dials: Dials
    form: str = FORM  # of the request's weights
    table: np.ndarray | None = None  # the embedding of each tag, or each vector that a prefix is made of
    shifts: Mapping[str, np.ndarray] = field(default_factory=dict)  # by linear layer: what each vector adds
    updates: Mapping[str, Update] = field(default_factory=dict)

    @property
    def changes_encoder(self) -> bool:
        return bool(slots_of(self.dials).source) or any(name.startswith("encoder") for name in self.updates)

    def slots(self, controls: np.ndarray) -> np.ndarray:
        """The embeddings that the method puts into its slots, not yet scaled: [sentences, slots, width]."""
        assert self.table is not None
        if self.dials.uses_tags:
            return self.table[tag_ids(self.dials, controls)]
        return _weighted(weight_table(self.dials, self.form, controls), self.table)


class Adaptation:
    """The linear layers under the requests of one batch."""

    def __init__(self, linears: Mapping[str, Any], steering: Steering, controls: np.ndarray) -> None:
        self.linears = linears
        self.shifts: dict[str, np.ndarray] = {}
        self.updates: dict[str, Update] = {}
        is_steerable = steering.shifts or steering.updates
        if is_steerable and (weights := weight_table(steering.dials, steering.form, controls)).any():
            self.shifts = {name: _weighted(weights, x) for name, x in steering.shifts.items()}
            self.updates = {
                name: x._replace(gate=_weighted(weights, x.gate), shift=_weighted(weights, x.shift))
                for name, x in steering.updates.items()
            }

    def __call__(self, sentences: np.ndarray, name: str, x: np.ndarray) -> np.ndarray:
        """The output of a linear layer for x, whose rows belong to these sentences."""
        layer = self.linears[name]
        y = layer.apply(inputs := layer.prepare(x))
        if (shift := self.shifts.get(name)) is not None:
            y += shift[sentences]
        if update := self.updates.get(name):
            y += update.up(update.down.apply(inputs) * update.gate[sentences] + update.shift[sentences])
        return y


def control_arrays(
    conversion: Conversion, dials: Dials, architecture: Mapping[str, Any]
) -> Iterator[tuple[str, np.ndarray]]:
    """The `table` or the `shifts` of a fairseq model's `Steering`."""
    if not dials.attributes:
        return
    kind = "tags" if dials.uses_tags else "vectors"
    table = np.concatenate([conversion.tensors[f"encoder.control.{kind}.{x.key}"] for x in dials.attributes])
    if dials.uses_tags:
        yield "control", table
        return
    if len(table) != sum(vector_counts(dials, architecture["vector_form"])):
        raise ValueError("the control vectors do not fit the dials")
    table = table * np.float32(architecture["vector_lr_scale"])  # [vectors, sets, width]
    if dials.method == "prefix":
        yield "control", table / np.float32(math.sqrt(table.shape[2]))
        return
    # Adding v to all of the encoder's states leaves the attention weights as they are, and so moves the
    # output of cross-attention by `W_out·W_values·v`. One encoding therefore serves every request.
    layers = controlled_layers(conversion.description.decoder.layers, architecture.get("control_layers"))
    for index, layer in enumerate(layers):
        block = f"decoder.{layer}.cross"
        _, values = np.split(conversion.read(f"{block}.memory.weight"), 2)
        vectors, out = table[:, index % table.shape[1]], conversion.read(f"{block}.out.weight")
        yield f"{block}.out.shift", vectors @ values.T @ out.T


def _weighted(weights: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """By einsum, which unlike BLAS starts no threads and sums each row alike."""
    return np.einsum("bv,v...->b...", weights.astype(np.float32), vectors)
