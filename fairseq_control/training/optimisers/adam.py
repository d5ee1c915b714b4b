"""fairseq's Adam, in torch's fused kernel."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer
from fairseq.optim.adam import Adam, FairseqAdam
from torch import Tensor
from torch.optim.adamw import adamw


class FusedAdam(Adam):
    """Keeps fairseq's arithmetic and its state, so either can resume the other's checkpoint."""

    @torch.no_grad()
    def step(self, closure: Callable[[], Tensor] | None = None) -> None:
        for group in self.param_groups:
            self.update(group, [p for p in group["params"] if p.grad is not None])

    def update(self, group: dict[str, Any], params: Sequence[Tensor]) -> None:
        by_step: dict[int, list[Tensor]] = {}
        for p in params:
            state = self.state[p]
            if not state:
                state.update(step=0, exp_avg=torch.zeros_like(p), exp_avg_sq=torch.zeros_like(p))
            by_step.setdefault(int(state["step"]), []).append(p)
            state["step"] += 1
        beta1, beta2 = group["betas"]
        for step, members in by_step.items():
            adamw(
                members,
                [p.grad for p in members],  # type: ignore[misc]
                [self.state[p]["exp_avg"] for p in members],
                [self.state[p]["exp_avg_sq"] for p in members],
                [],
                list(members[0].new_full((len(members),), step).unbind()),
                fused=True,
                amsgrad=False,
                maximize=False,
                beta1=beta1,
                beta2=beta2,
                lr=group["lr"],
                weight_decay=group["weight_decay"],
                # fairseq adds eps before the bias correction, and torch after it.
                eps=group["eps"] / math.sqrt(1 - beta2 ** (step + 1)),
            )


def fuse_adam(optimizer: FairseqOptimizer) -> None:
    """Put `FusedAdam` inside fairseq's wrapper, since the name `adam` cannot be registered twice."""
    inner = getattr(optimizer, "fp32_optimizer", optimizer)
    if isinstance(inner, FairseqAdam) and type(inner.optimizer) is Adam:
        fused = FusedAdam(inner.optimizer.param_groups)
        fused.state = inner.optimizer.state
        inner.optimizer = fused
