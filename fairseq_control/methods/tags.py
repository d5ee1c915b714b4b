"""Tags: the baselines of Schioppa et al. (2021), and the variants of Niu and Carpuat (2020)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fairseq_control.dials import Dials, bucket_edges, bucket_of
from fairseq_control.methods.base import ControlMethod, Slots


class Tags(ControlMethod):
    """Tags have embeddings of their own, so the dictionary stays as `prepare` wrote it."""

    def __init__(self, dials: Dials, dim: int) -> None:
        super().__init__()
        self.dials = dials
        count = len(dials.attributes)
        variants = {"tag_src_block": Slots(memory=count), "tag_src_tgt": Slots(source=count, target=count)}
        self.slots = variants.get(dials.method, Slots(source=count))
        # Row 0 is the neutral tag, and a row for each bucket follows.
        self.tags = nn.ParameterDict(
            {a.name: torch.randn(len(bucket_edges(a)) + 2, dim) * dim**-0.5 for a in dials.attributes}
        )

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, torch.cat([self.tags[name] for name in self.dials.names]))

    def ids(self, controls: Tensor) -> Tensor:
        """Each sentence's tags, numbered over all attributes: [batch, attributes]."""
        columns, first = [], 0
        for attribute, values in zip(self.dials.attributes, controls[:, :, 0].cpu().unbind(1), strict=True):
            rows = torch.from_numpy(bucket_of(attribute, values.numpy())) + 1
            columns.append(first + rows.masked_fill(values.isnan(), 0))
            first += len(self.tags[attribute.name])
        return torch.stack(columns, dim=1).to(controls.device)

    def embed(self, controls: Tensor) -> Tensor:
        ids = self.ids(controls)
        if self.training and self.dials.method == "tag_inv":
            ids = ids.gather(1, torch.rand(ids.shape, device=ids.device).argsort(1))
        return self(ids)


class WordsAndTags(nn.Module):
    """For a decoder that reads tags. They are numbered past the words, so it cannot write one."""

    def __init__(self, words: nn.Embedding, tags: Tags) -> None:
        super().__init__()
        self.words, self.tags = words, tags

    def forward(self, tokens: Tensor) -> Tensor:
        size = self.words.num_embeddings
        words, tags = self.words(tokens.clamp(max=size - 1)), self.tags((tokens - size).clamp(min=0))
        return torch.where(tokens[..., None] < size, words, tags)
