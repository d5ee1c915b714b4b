"""Low-rank updates that the request scales, so that they vanish when nothing is asked for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import vector_counts, weight_table
from fairseq_control.controls.low_rank_scales import DOWN_SIZE, FORM, GATE_SIZE, update_scales

# The models' layers pass on no argument of ours. Each thread has a value of its own.
_weights: ContextVar[Tensor | None] = ContextVar("weights", default=None)


@contextmanager
def steered(dials: Dials, controls: np.ndarray, device: torch.device) -> Iterator[None]:
    """A batch may have several rows for each sentence of `controls`, side by side."""
    weights = weight_table(dials, FORM, controls) if dials.attributes else np.zeros(0)
    token = _weights.set(torch.from_numpy(weights).to(device) if weights.any() else None)
    try:
        yield
    finally:
        _weights.reset(token)


class LowRank(nn.Module):
    """Adds `up(w·gate ⊙ down(x) + w·shift)` to a linear layer's output.

    All attributes share the two matrices, so what one learns about the data serves the others.
    """

    def __init__(self, layer: nn.Linear, rank: int, vectors: int, is_time_first: bool) -> None:
        super().__init__()
        self.is_time_first = is_time_first  # as in fairseq
        self.down = nn.Parameter(DOWN_SIZE * torch.randn(rank, layer.in_features))
        self.gate = nn.Parameter(GATE_SIZE * torch.randn(vectors, rank))
        self.shift = nn.Parameter(torch.zeros(vectors, rank))
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        weight_norm = float(layer.weight.detach().norm())
        self.gate_scale, self.shift_scale = update_scales(
            weight_norm, layer.in_features, layer.out_features, rank
        )
        layer.register_forward_hook(self._updated)

    @torch.no_grad()
    def spread(self, vectors: list[int], factor: float) -> None:
        """Moves these vectors apart, and keeps what they have in common."""
        for table in (self.gate, self.shift):
            table[vectors] = table[vectors].mean(0).lerp(table[vectors], factor)

    @torch.no_grad()
    def reserve(self, ranks: int) -> None:
        """Silences the last `ranks`. With no gate and no `up`, they get no gradient either."""
        self.gate[:, len(self.down) - ranks :] = 0

    @torch.no_grad()
    def train_only(self, vectors: range, ranks: int) -> None:
        """Gives the reserved ranks to these vectors, and freezes all that the other vectors use."""
        is_own = torch.arange(len(self.down), device=self.down.device) >= len(self.down) - ranks
        mask = torch.zeros_like(self.gate)
        mask[vectors] = is_own.to(mask)
        self.gate[vectors] = (GATE_SIZE * torch.randn_like(mask) * mask)[vectors]
        masks = [(self.down, is_own[:, None]), (self.up, is_own), (self.gate, mask), (self.shift, mask)]
        for weight, kept in masks:
            weight.register_hook(kept.mul)

    def scaled(self) -> dict[str, Tensor]:
        """The four matrices of the formula."""
        gate, shift = self.gate_scale * self.gate, self.shift_scale * self.shift
        return {"down": self.down, "gate": gate, "shift": shift, "up": self.up}

    def _updated(self, layer: nn.Linear, inputs: Sequence[Tensor], output: Tensor) -> Tensor:
        if (weights := _weights.get()) is None:
            return output
        down, gate, shift, up = self.scaled().values()
        shape = (-1, len(weights)) if self.is_time_first else (len(weights), -1)
        weights = weights.to(gate).unsqueeze(0 if self.is_time_first else 1)
        low = torch.addcmul(
            weights @ shift, F.linear(inputs[0], down).reshape(*shape, len(down)), weights @ gate
        )
        return output + F.linear(low, up).view_as(output)


def low_ranks(layers: Sequence[nn.Linear], rank: int, dials: Dials, is_time_first: bool) -> list[LowRank]:
    vectors = sum(vector_counts(dials, FORM))
    return [LowRank(layer, rank, vectors, is_time_first) for layer in layers]
