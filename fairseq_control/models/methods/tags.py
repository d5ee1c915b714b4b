"""Tags: the baselines of Schioppa et al. (2021), and the variants of Niu and Carpuat (2020)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import slots_of, tag_count, tag_ids
from fairseq_control.models.methods.base import ControlMethod


class Tags(ControlMethod):
    """Tags have embeddings of their own, so the dictionary stays as `prepare` wrote it."""

    def __init__(self, dials: Dials, dim: int) -> None:
        super().__init__()
        self.dials = dials
        self.slots = slots_of(dials)
        self.tags = nn.ParameterDict(
            {a.key: torch.randn(tag_count(a), dim) * dim**-0.5 for a in dials.attributes}
        )

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, torch.cat([self.tags[a.key] for a in self.dials.attributes]))

    def ids(self, controls: Tensor) -> Tensor:
        return torch.from_numpy(tag_ids(self.dials, controls.cpu().numpy())).to(controls.device)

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
