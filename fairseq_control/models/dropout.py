"""Dropout that draws one random number for a whole tensor."""

from functools import lru_cache

import numpy as np
import torch
from fairseq.modules import FairseqDropout
from torch import Tensor

OFFSETS = 1 << 20


class FastDropout(FairseqDropout):
    """On a CPU, reads the mask from a fixed pool of independent draws, at a random offset.

    torch draws a mask number by number on one thread, which costs more than the layers do. Within a mask,
    units are still dropped independently. The offset comes from torch's generator, so a resume repeats it.
    """

    def forward(self, x: Tensor, inplace: bool = False) -> Tensor:
        if not (self.training and 0 < self.p < 1 and x.is_cpu):
            return super().forward(x, inplace)
        pool = _pool(self.p, x.dtype, 1 << (x.numel() + OFFSETS).bit_length())
        start = int(torch.randint(OFFSETS, ()))
        return x * pool[start : start + x.numel()].view(x.shape)


@lru_cache(maxsize=8)
def _pool(p: float, dtype: torch.dtype, size: int) -> Tensor:
    kept = np.random.default_rng(0).random(size, np.float32) >= p
    return torch.from_numpy(kept).to(dtype) / (1 - p)
