"""From a torch model's logits to what the search needs of them."""

import math

import torch
from torch import Tensor

from fairseq_control.search.options import MAX_BEAM
from fairseq_control.search.steps import TopK


def top_k(logits: Tensor, count: int, asked: Tensor) -> TopK:
    log_probs = logits.log_softmax(1, torch.float32)
    return TopK(*(x.cpu().numpy() for x in (*_top(log_probs, count), log_probs[asked.unbind(1)])))


def _top(log_probs: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Sorting is slow and a maximum is fast. The best words lie in the blocks with the best maxima."""
    size = log_probs.size(1)
    block = math.gcd(size, 64)
    block = block if block >= 8 and size // block >= MAX_BEAM + 2 else 1
    blocks = log_probs.unflatten(1, (-1, block))
    chosen = blocks.amax(2).topk(min(count, size), sorted=False).indices
    best, places = blocks.take_along_dim(chosen[:, :, None], 1).flatten(1).topk(min(count, size))
    return best, chosen.gather(1, places // block) * block + places % block
