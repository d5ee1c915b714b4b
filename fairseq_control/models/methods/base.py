"""The seam between attribute values and a model."""

from torch import Tensor, nn

from fairseq_control.controls.encoding import Slots


class ControlMethod(nn.Module):
    """A method fills slots, shifts the encoder's states, or both. This one, the plain model, does neither."""

    slots = Slots()

    def embed(self, controls: Tensor) -> Tensor:
        """What goes into the slots: [batch, slots, dim]. Asked only if there are any."""
        raise NotImplementedError

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        """What each decoder layer, by index, adds to every encoder state: [batch, dim]."""
        return {}
