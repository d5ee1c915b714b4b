"""Low-rank updates that the request scales, so that they vanish when nothing is asked for."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# The library's layers pass on no argument of ours. Each thread has a value of its own.
_weights: ContextVar[Tensor | None] = ContextVar("weights", default=None)

# Under Adam, each matrix's step is in proportion to these: the sizes at which they start.
DOWN_SIZE, GATE_SIZE = 0.3, 0.7


@contextmanager
def steered(weights: Tensor) -> Iterator[None]:
    """`weights` is [sentences, vectors]. A batch may have several rows for each sentence, side by side."""
    token = _weights.set(weights if weights.any() else None)
    try:
        yield
    finally:
        _weights.reset(token)


class LowRank(nn.Module):
    """Adds `up(w·gate ⊙ down(x) + w·shift)` to a linear layer's output.

    All attributes share the two matrices, so what one learns about the data serves the others.
    """

    def __init__(self, layer: nn.Linear, rank: int, vectors: int) -> None:
        super().__init__()
        self.down = nn.Parameter(DOWN_SIZE * torch.randn(rank, layer.in_features))
        self.gate = nn.Parameter(GATE_SIZE * torch.randn(vectors, rank))
        self.shift = nn.Parameter(torch.zeros(vectors, rank))
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))
        # In units of the layer's own weights, whose size differs a hundredfold between models.
        self.up_scale = float(layer.weight.detach().norm()) / math.sqrt(layer.out_features * rank)
        self.down_scale = self.up_scale / (DOWN_SIZE * math.sqrt(layer.in_features))
        layer.register_forward_hook(self._updated)

    def _updated(self, layer: nn.Linear, inputs: Sequence[Tensor], output: Tensor) -> Tensor:
        if (weights := _weights.get()) is None:
            return output
        low = F.linear(inputs[0], self.down).reshape(len(weights), -1, len(self.down))
        gate, shift = self.down_scale * weights @ self.gate, self.up_scale * weights @ self.shift
        return output + F.linear(torch.addcmul(shift[:, None], low, gate[:, None]), self.up).view_as(output)
