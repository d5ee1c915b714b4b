"""What `retrofit` needs of a pretrained model."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from data_prep.common.errors import InputError
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.dials import Dials
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.store.model_folder import ModelConfig

if TYPE_CHECKING:
    from torch import nn

LEAST_RANK, MOST_RANK = 4, 16


class Base(ABC):
    can_be_baked = False

    @abstractmethod
    def vocabulary(self, source_lang: str, target_lang: str, subword_models: Sequence[Path]) -> Vocabulary:
        """The model's subwords. Refuses languages that it does not translate between."""

    @abstractmethod
    def with_dials(
        self, langs: tuple[str, str], vocabulary: Vocabulary, dials: Dials, settings: RetrofitSettings
    ) -> tuple[ModelConfig, nn.Module]:
        """The new model's configuration, and a module in which only the weights to train are not frozen.

        The module has `max_source` and `max_target`. It maps sources, targets and controls to the
        log-probabilities of all target tokens, concatenated.
        """


def checked_rank(wanted: int | None, model: nn.Module, layers: Sequence[nn.Linear]) -> int:
    """The rank of the updates. By default they get just under 1% as many weights as the model has."""
    if wanted and wanted > (width := min(min(layer.weight.shape) for layer in layers)):
        raise InputError(f"--rank must be at most the model's width, {width}")
    affordable = sum(x.numel() for x in model.parameters()) // (
        100 * sum(sum(x.weight.shape) for x in layers)
    )
    return wanted or min(max(affordable, LEAST_RANK), MOST_RANK)
