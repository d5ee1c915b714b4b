"""The paper's baselines: a tag for each attribute, before the source."""

import torch
from torch import Tensor, nn

from fairseq_control.dials import Dials, bucket_edges, bucket_of
from fairseq_control.methods.base import ControlMethod


class Tags(ControlMethod):
    """Tags have embeddings of their own, so the dictionary stays as `prepare` wrote it."""

    def __init__(self, dials: Dials, dim: int) -> None:
        super().__init__()
        self.dials = dials
        self.prefix_length = len(dials.attributes)
        # Row 0 is the neutral tag, and a row for each bucket follows.
        self.tags = nn.ParameterDict(
            {a.name: torch.randn(len(bucket_edges(a)) + 2, dim) * dim**-0.5 for a in dials.attributes}
        )

    def prefix(self, controls: Tensor) -> Tensor:
        values = controls[:, :, 0].cpu()
        tags = []
        for attribute, column in zip(self.dials.attributes, values.unbind(1), strict=True):
            rows = torch.from_numpy(bucket_of(attribute, column.numpy())) + 1
            tags.append(self.tags[attribute.name][rows.masked_fill(column.isnan(), 0)])
        prefix = torch.stack(tags, dim=1)
        if self.training and self.dials.method == "tag_inv":
            order = torch.rand(values.shape, device=prefix.device).argsort(1)
            prefix = prefix.take_along_dim(order[:, :, None], dim=1)
        return prefix
