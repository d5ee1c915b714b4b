"""Tags: the baselines of Schioppa et al. (2021), and the variants of Niu and Carpuat (2020)."""

from argparse import Namespace

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from data_prep.common.errors import InputError
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import slots_of, tag_count, tag_ids
from fairseq_control.models.methods.base import ControlMethod


class Tags(ControlMethod):
    """A tag for each attribute before the source. Training never masks them, so there is no neutral mode.

    Tags have embeddings of their own, so the dictionary stays as `prepare` wrote it.
    """

    name = "tag"

    def __init__(self, args: Namespace, dials: Dials) -> None:
        if not dials.uses_tags:  # or a request could give a tag a strength, which would do nothing
            raise InputError(f"the control method {dials.method} uses tags, so its name must begin with tag_")
        super().__init__(args, dials)
        self.slots, dim = slots_of(dials), args.encoder_embed_dim
        self.tags = nn.ParameterDict(
            {a.key: torch.randn(tag_count(a), dim) * dim**-0.5 for a in dials.attributes}
        )

    def forward(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, torch.cat([self.tags[a.key] for a in self.dials.attributes]))

    def ids(self, controls: Tensor) -> Tensor:
        return torch.from_numpy(tag_ids(self.dials, controls.cpu().numpy())).to(controls.device)

    def embed(self, controls: Tensor) -> Tensor:
        return self(self.ids(controls))


class MaskedTags(Tags):
    """Tag_mask: a masked attribute gets a neutral tag, as it does in all the variants below."""

    name = "tag_mask"


class ShuffledTags(Tags):
    """Tag_inv: training shuffles the tags, so that their order carries no meaning."""

    name = "tag_inv"

    def embed(self, controls: Tensor) -> Tensor:
        ids = self.ids(controls)
        if self.training:
            ids = ids.gather(1, torch.rand(ids.shape, device=ids.device).argsort(1))
        return self(ids)


class SourceTags(Tags):
    """Tag-Src: Niu and Carpuat's name for tags before the source."""

    name = "tag_src"


class BlockedTags(Tags):
    """Tag-Src-Block: the tags bypass the encoder, and only the decoder's attention sees them."""

    name = "tag_src_block"


class SourceAndTargetTags(Tags):
    """Tag-Src-Tgt: the tags come before the source, and again after the decoder's start symbol."""

    name = "tag_src_tgt"


class WordsAndTags(nn.Module):
    """The embeddings of a decoder that reads tags. Tag ids follow the word ids, so it cannot write a tag."""

    def __init__(self, words: nn.Embedding, tags: Tags) -> None:
        super().__init__()
        self.words, self.tags = words, tags

    def forward(self, tokens: Tensor) -> Tensor:
        size = self.words.num_embeddings
        words, tags = self.words(tokens.clamp(max=size - 1)), self.tags((tokens - size).clamp(min=0))
        return torch.where(tokens[..., None] < size, words, tags)
