"""The settings of `retrofit`. They are apart from it so that `--help` need not import torch."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class RetrofitSettings:
    pretrained: str
    data: Path
    out: Path
    attrs: str | None = None
    updates: int = 800
    batch_tokens: int = 400
    contrasts: int = 0
    shortenings: Path | None = None
    default: str | None = None
    lr: float = 0.01
    rank: int | None = None
    finetune_layers: int = 0
    source_tag: str | None = None
    target_tag: str | None = None
    seed: int = 1
    device: str | None = None

    @property
    def has_contrasts(self) -> bool:
        return bool(self.contrasts or self.shortenings)
