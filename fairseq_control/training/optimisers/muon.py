"""`--optimizer muon`: orthogonalised momentum (Jordan et al., 2024) for the layers, Adam for the rest."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import torch
from fairseq.optim import FairseqOptimizer, register_optimizer
from fairseq.optim.adam import FairseqAdam, FairseqAdamConfig
from torch import Tensor, nn

from data_prep.common.errors import InputError
from fairseq_control.training.hardware import has_fast_bfloat16
from fairseq_control.training.optimisers.adam import FusedAdam

HIDDEN = "hidden"
EMBEDDINGS = "embed|output_projection|adaptive_softmax"

# A quintic that, applied five times, takes every singular value to about 1.
QUINTIC, ITERATIONS = (3.4445, -4.7750, 2.0315), 5


def mark_hidden_matrices(model: nn.Module) -> None:
    """Label the matrices that Muon orthogonalises, since an optimiser is not told the tensors' names.

    The label goes in `param_group`, which fairseq preserves when it copies weights under --fp16.
    """
    for name, module in model.named_modules():
        if isinstance(module, nn.Linear | nn.LSTM | nn.LSTMCell) and not re.search(EMBEDDINGS, name):
            for weight in module.parameters():
                if weight.dim() == 2 and not hasattr(weight, "param_group"):
                    weight.param_group = HIDDEN  # type: ignore[attr-defined]


def orthogonalise(matrices: Tensor) -> Tensor:
    """Newton-Schulz on [count, rows, columns], with rows ≤ columns.

    torch's own Muon always does this in bfloat16, which most CPUs emulate slowly.
    """
    a, b, c = QUINTIC
    x = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-12)
    if has_fast_bfloat16(x.device):
        x = x.bfloat16()
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Muon(FusedAdam):
    supports_flat_params = False
    supports_memory_efficient_fp16 = False

    def update(self, group: dict[str, Any], params: Iterable[Tensor]) -> None:
        by_shape: dict[tuple[int, ...], list[Tensor]] = {}
        for p in params:
            is_hidden = getattr(p, "param_group", None) == HIDDEN
            by_shape.setdefault(tuple(sorted(p.shape)) if is_hidden else (), []).append(p)
        super().update(group, by_shape.pop((), []))
        for (_, columns), members in by_shape.items():
            directions = torch.stack([_wide(self._nesterov(p, group["momentum"])) for p in members])
            # At this scale an update is about as large as Adam's, so one --lr serves both.
            rate = group["lr"] * 0.2 * math.sqrt(columns)
            for p, direction in zip(members, orthogonalise(directions), strict=True):
                _wide(p.mul_(1 - group["lr"] * group["weight_decay"])).sub_(direction, alpha=rate)

    def _nesterov(self, p: Tensor, momentum: float) -> Tensor:
        assert p.grad is not None
        if not self.state[p]:
            self.state[p]["momentum"] = torch.zeros_like(p)
        return p.grad.lerp(self.state[p]["momentum"].lerp_(p.grad, 1 - momentum), momentum)


def _wide(matrix: Tensor) -> Tensor:
    return matrix.T if matrix.size(0) > matrix.size(1) else matrix


@dataclass
class MuonConfig(FairseqAdamConfig):
    muon_momentum: float = field(default=0.95, metadata={"help": "momentum of the layers' matrices"})


@register_optimizer("muon", dataclass=MuonConfig)
class FairseqMuon(FairseqAdam):
    def __init__(self, cfg: MuonConfig, params: list[Tensor]) -> None:
        FairseqOptimizer.__init__(self, cfg)
        if not any(getattr(p, "param_group", None) == HIDDEN for p in params):
            raise InputError(
                "--optimizer muon needs --task controlled_translation, layers to train, "
                "and with --fp16 also --fp16-no-flatten-grads"
            )
        self._optimizer = Muon([{"params": params, "momentum": cfg.muon_momentum}], **self.optimizer_config)
