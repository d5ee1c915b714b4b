"""The seam between attribute values and a model."""

from torch import Tensor, nn


class ControlMethod(nn.Module):
    """A method acts before the encoder, after it, or both. This one does neither: it is the plain model."""

    prefix_length = 0

    def prefix(self, controls: Tensor) -> Tensor:
        """Embeddings that precede the source: [batch, prefix_length, dim]. Asked only if there are any."""
        raise NotImplementedError

    def shifts(self, controls: Tensor) -> dict[int, Tensor]:
        """What each decoder layer, by index, adds to every encoder state: [batch, dim]."""
        return {}
