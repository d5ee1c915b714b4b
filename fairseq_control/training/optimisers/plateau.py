"""`checkpoint_plateau`: fairseq's `reduce_lr_on_plateau`, counted in checkpoints instead of epochs."""

from dataclasses import dataclass, field
from typing import Any, List  # noqa: UP035 (fairseq reads List[X] in configs)

from fairseq import checkpoint_utils
from fairseq.dataclass import FairseqDataclass
from fairseq.optim.lr_scheduler import FairseqLRScheduler, register_lr_scheduler
from omegaconf import II

from data_prep.common.errors import InputError


@dataclass
class CheckpointPlateauConfig(FairseqDataclass):
    lr_shrink: float = field(default=0.7, metadata={"help": "the factor of each reduction"})
    lr_patience: int = field(default=4, metadata={"help": "checkpoints without a new best to wait for"})
    lr: List[float] = II("optimization.lr")  # noqa: UP006, RUF009
    save_interval_updates: int = II("checkpoint.save_interval_updates")


@register_lr_scheduler("checkpoint_plateau", dataclass=CheckpointPlateauConfig)
class CheckpointPlateau(FairseqLRScheduler):
    def __init__(self, cfg: CheckpointPlateauConfig, optimizer: Any) -> None:
        super().__init__(cfg, optimizer)
        self.wait = cfg.lr_patience * cfg.save_interval_updates
        if self.wait <= 0:
            raise InputError("checkpoint_plateau needs --save-interval-updates and --lr-patience above 0")
        self.lr, self.since = cfg.lr[0], 0

    def state_dict(self) -> dict[str, Any]:
        return {"best": self.best, "lr": self.lr, "since": self.since}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.best, self.lr, self.since = (state_dict[key] for key in ("best", "lr", "since"))

    def step(self, epoch: int, val_loss: float | None = None) -> float:
        return self.lr

    def step_update(self, num_updates: int) -> float:
        # A scheduler gets the validation loss only when an epoch ends, so read fairseq's best score instead.
        best = getattr(checkpoint_utils.save_checkpoint, "best", None)
        if best is not None and best != self.best:
            self.best, self.since = best, num_updates
        elif best is not None and num_updates - self.since >= self.wait:
            self.lr, self.since = self.lr * self.cfg.lr_shrink, num_updates
        self.optimizer.set_lr(self.lr)
        return self.lr
