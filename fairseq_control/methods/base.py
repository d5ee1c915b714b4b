"""The seam between attribute values and a model."""

from typing import NamedTuple

from torch import Tensor, nn


class Slots(NamedTuple):
    """How many extra positions a method fills in each sentence."""

    source: int = 0  # before the source's words
    memory: int = 0  # before the encoder's states, where only the decoder's attention sees them
    target: int = 0  # after the decoder's start symbol


class ControlMethod(nn.Module):
    """A method fills slots, shifts the encoder's states, or both. This one, the plain model, does neither."""

    slots = Slots()

    def embed(self, controls: Tensor) -> Tensor:
        """What goes into the slots: [batch, slots, dim]. Asked only if there are any."""
        raise NotImplementedError

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        """What each decoder layer, by index, adds to every encoder state: [batch, dim]."""
        return {}
