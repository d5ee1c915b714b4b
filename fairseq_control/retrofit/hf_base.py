"""A Hugging Face model gets low-rank updates."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from data_prep.common.errors import InputError
from data_prep.common.subwords import Subwords, Vocabulary
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import check_finetune_layers
from fairseq_control.retrofit.base import Base, checked_rank
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.tokenizer import Tokenizer
from fairseq_control.store.model_folder import HUGGING_FACE, ModelConfig

if TYPE_CHECKING:
    from torch import nn


class HfBase(Base):
    def __init__(self, name: str) -> None:
        self.files = Files.find(name)
        self.tokenizer = Tokenizer(self.files)

    def vocabulary(self, source_lang: str, target_lang: str, subword_models: Sequence[Path]) -> Vocabulary:
        self.tokenizer.check_direction(source_lang, target_lang)
        vocabulary = self.tokenizer.vocabulary()
        if subword_models and Subwords.load(subword_models[0]).symbols != vocabulary.source.symbols:
            raise InputError(
                f"{subword_models[0]} has other subwords than the model; "
                f"prepare with --pretrained {self.files.name} alone"
            )
        return vocabulary

    def with_dials(
        self, langs: tuple[str, str], vocabulary: Vocabulary, dials: Dials, settings: RetrofitSettings
    ) -> tuple[ModelConfig, "nn.Module"]:
        # Imported here, so that `prepare --pretrained` needs neither torch nor transformers.
        from fairseq_control.engines.transformers_layers.model import (
            HfModel,
            decoder_layers,
            load_base,
            updated_layers,
        )

        frame = self.tokenizer.frame(*langs, settings.source_tag, settings.target_tag)
        base = load_base(self.files)
        check_finetune_layers(settings.finetune_layers, len(decoder_layers(base)))
        rank = checked_rank(settings.rank, base, updated_layers(base))
        architecture = {"frame": frame._asdict(), "rank": rank, "finetune_layers": settings.finetune_layers}
        config = ModelConfig(*langs, architecture, dials.stored(), HUGGING_FACE, self.files.pin())
        return config, HfModel(base, self.tokenizer, vocabulary, dials, architecture)
