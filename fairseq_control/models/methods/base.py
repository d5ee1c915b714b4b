"""The interface between attribute values and a model."""

from argparse import Namespace
from typing import ClassVar

from torch import Tensor, nn

from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import Slots


class ControlMethod(nn.Module):
    """A method adds positions (slots) to the model's input, shifts the encoder's states, or does both.

    This base class does neither, and serves a model without dials. For the form of `controls`, see
    `controls/values.py`.
    """

    name: ClassVar[str]  # the value of --control-method; a class that sets none only serves as a base
    is_additive: ClassVar[bool] = False  # it only shifts states, and honours the flags for decoder layers

    def __init__(self, args: Namespace, dials: Dials) -> None:
        super().__init__()
        self.dials = dials
        self.slots = Slots()

    def embed(self, controls: Tensor) -> Tensor:
        """The embeddings of the source or memory slots: [batch, slots, dim]. Called only if there are any."""
        raise NotImplementedError

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        """For each decoder layer's index, the vector that it adds to every encoder state: [batch, dim]."""
        return {}
