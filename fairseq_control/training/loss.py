"""The output layer fused with label-smoothed cross-entropy, computed on a few rows of logits at a time."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

# The number of logits in a chunk: few enough for a CPU's cache, or enough to keep a GPU busy.
CHUNK_LOGITS = {"cpu": 1 << 22, "cuda": 1 << 27}


def linear_cross_entropy(
    features: Tensor, weight: Tensor, target: Tensor, eps: float
) -> tuple[Tensor, Tensor]:
    """Summed loss and negative log-likelihood of the logits `features @ weight.T`, smoothed as in fairseq.

    With `s = eps / (V - 1)`, a token's loss is `logsumexp - (1 - eps - s)·gold logit - s·sum of logits`.
    The last term is linear, so it needs no logits at all.
    """
    device = features.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else features.dtype
    share = eps / (len(weight) - 1)
    with torch.autocast(device, enabled=False):
        loss, nll = _Chunked.apply(
            features.to(dtype), weight, target, 1 - eps - share, torch.is_grad_enabled()
        )
        if eps:
            loss = loss - share * (features.sum(0, dtype=torch.float32) @ weight.sum(0, dtype=torch.float32))
    return loss, nll


def linear_log_probs(features: Tensor, weight: Tensor, target: Tensor) -> Tensor:
    """Each target token's log-probability under the logits `features @ weight.T`."""
    rows = _chunk_rows(weight)
    return torch.cat(
        [
            F.linear(chunk, weight).log_softmax(1)[torch.arange(len(gold), device=gold.device), gold].float()
            for chunk, gold in zip(features.split(rows), target.split(rows), strict=True)
        ]
    )


def _chunk_rows(weight: Tensor) -> int:
    return max(CHUNK_LOGITS.get(weight.device.type, 1 << 22) // len(weight) // 64, 4) * 64


class _Chunked(torch.autograd.Function):
    """`logsumexp - confidence·gold logit`. `forward` takes the gradients too, so no logits are kept."""

    @staticmethod
    def forward(
        ctx: Any, features: Tensor, weight: Tensor, target: Tensor, confidence: float, with_grad: bool
    ) -> tuple[Tensor, Tensor]:
        wants_features, wants_weight = (with_grad and wanted for wanted in ctx.needs_input_grad[:2])
        features_grad = torch.empty_like(features) if wants_features else None
        weight_grad = torch.zeros_like(weight, dtype=torch.float32) if wants_weight else None
        weight = weight.to(features.dtype)
        # float16 cannot hold small probabilities; bfloat16 can.
        softmax_dtype = torch.float32 if features.dtype == torch.float16 else features.dtype
        nll, gold_total = features.new_zeros(2, dtype=torch.float32).unbind()
        rows = _chunk_rows(weight)
        for start in range(0, len(features), rows):
            chunk = features[start : start + rows]
            # Indexing, because `scatter_` on a CPU copies a whole bfloat16 tensor to float32 and back.
            gold = torch.arange(len(chunk), device=chunk.device), target[start : start + rows]
            logits = chunk @ weight.T
            probs = logits.softmax(1, dtype=softmax_dtype)
            gold_probs = probs[gold]
            nll = nll - gold_probs.float().clamp(min=1e-37).log().sum()
            gold_total = gold_total + logits[gold].sum(dtype=torch.float32)
            logits_grad = probs.index_put_(gold, gold_probs - confidence).to(chunk.dtype)
            if features_grad is not None:
                torch.mm(logits_grad, weight, out=features_grad[start : start + rows])
            if weight_grad is not None and chunk.dtype == torch.float32:
                weight_grad.addmm_(logits_grad.T, chunk)
            elif weight_grad is not None:
                weight_grad += logits_grad.T @ chunk
        ctx.grads = features_grad, weight_grad
        ctx.mark_non_differentiable(nll)
        return nll + (1 - confidence) * gold_total, nll

    @staticmethod
    def backward(ctx: Any, scale: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
        return *(None if grad is None else grad * scale for grad in ctx.grads), None, None, None
