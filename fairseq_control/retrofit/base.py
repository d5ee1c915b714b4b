"""What `retrofit` needs of a pretrained model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from torch import nn

from data_prep.errors import InputError
from data_prep.subwords import Vocabulary
from fairseq_control.dials import Dials
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.stored_model import ModelConfig


class Base(ABC):
    @abstractmethod
    def vocabulary(
        self, source_lang: str, target_lang: str, subword_models: Sequence[Path]
    ) -> Vocabulary: ...

    @abstractmethod
    def with_dials(
        self, langs: tuple[str, str], vocabulary: Vocabulary, dials: Dials, settings: RetrofitSettings
    ) -> tuple[ModelConfig, nn.Module]:
        """The model has `max_source` and `max_target`, and only what is to be trained is not frozen.

        It maps sources, targets and controls to the log-probabilities of all target tokens, end to end.
        """


def check_layers(wanted: int, layers: int) -> None:
    if not 0 <= wanted <= layers:
        raise InputError(f"--finetune-layers must be from 0 to the decoder's {layers}")
