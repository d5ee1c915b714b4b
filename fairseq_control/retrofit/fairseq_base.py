"""A fairseq Transformer gets vectors and low-rank updates in each decoder layer."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_control.patches import compat  # noqa: F401

# isort: split
import numpy as np
import torch
from torch import Tensor, nn

from data_prep.common.errors import InputError
from data_prep.common.subwords import EOS, PAD, Vocabulary
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.encoding import check_finetune_layers
from fairseq_control.controls.low_rank_scales import FORM
from fairseq_control.models.checkpoint import Provenance, transformer_arguments
from fairseq_control.models.controlled import ControlledModel
from fairseq_control.models.options import VECTOR_LR_SCALES, architecture_of, refuse_dials
from fairseq_control.models.pretrained import add_low_ranks, load_and_freeze, updated_layers
from fairseq_control.patches.safe_loading import read_checkpoint
from fairseq_control.retrofit.base import Base, checked_rank
from fairseq_control.retrofit.settings import RetrofitSettings
from fairseq_control.search.backend import padded
from fairseq_control.store.model_folder import ModelConfig
from fairseq_control.store.pin import Pin
from fairseq_control.store.stock import check_direction, checkpoint_vocabulary
from fairseq_control.store.torch_model import build_model


class FairseqBase(Base):
    can_be_baked = True

    def __init__(self, path: Path) -> None:
        self.path, self.state = path, read_checkpoint(path)
        self.args = transformer_arguments(self.state, path)
        refuse_dials(self.args, path)

    def vocabulary(self, source_lang: str, target_lang: str, subword_models: Sequence[Path]) -> Vocabulary:
        check_direction(self.state, self.path, source_lang, target_lang)
        if provenance := Provenance.from_state(self.state.get("task_state") or {}):
            return provenance.vocabulary
        return checkpoint_vocabulary(self.state, self.path, (source_lang, target_lang), subword_models)

    def with_dials(
        self, langs: tuple[str, str], vocabulary: Vocabulary, dials: Dials, settings: RetrofitSettings
    ) -> tuple[ModelConfig, nn.Module]:
        for name in ("source_tag", "target_tag", "contrasts", "shortenings", "default"):
            if getattr(settings, name) != getattr(RetrofitSettings, name):
                raise InputError(f"--{name.replace('_', '-')} is for Hugging Face models")
        architecture = architecture_of(self.args)
        check_finetune_layers(settings.finetune_layers, self.args.decoder_layers)
        architecture |= {
            "control_layers": None,
            "vector_per_layer": True,
            "vector_form": FORM,
            "vector_lr_scale": VECTOR_LR_SCALES[FORM],
            "finetune_layers": settings.finetune_layers,
        }
        pin = Pin.of(str(self.path.resolve()), None, [self.path])
        config = ModelConfig(*langs, architecture, dials.stored(), base=pin)
        model = build_model(config, vocabulary)
        try:
            load_and_freeze(model, self.state["model"], settings.finetune_layers)
        except RuntimeError as error:
            raise InputError(f"{self.path} is no Transformer that retrofit supports: {error}") from error
        if not model.takes_layouts:
            raise InputError(
                f"{self.path} is not supported: it has adaptive softmax, projected embeddings or the like"
            )
        architecture["rank"] = checked_rank(settings.rank, model, updated_layers(model))
        add_low_ranks(model, architecture["rank"])
        return config, Scorer(model)


class Scorer(nn.Module):
    """Gives the log-probabilities of target tokens, as `Base.with_dials` requires."""

    def __init__(self, model: ControlledModel) -> None:
        super().__init__()
        # The weights keep the names that they have in `model`, which loads them again.
        self.encoder, self.decoder = model.encoder, model.decoder
        self.steered = model.steered
        self.max_source, self.max_target = (limit - 1 for limit in model.max_positions())

    def forward(
        self, sources: Sequence[list[int]], targets: Sequence[list[int]], controls: np.ndarray
    ) -> Tensor:
        device = next(self.parameters()).device
        source, target, given = (
            torch.from_numpy(x).to(device) for x in (padded(sources), padded(targets), controls)
        )
        previous = torch.cat([target.new_full((len(target), 1), EOS), target[:, :-1]], dim=1)
        with self.steered(controls):
            features, _ = self.decoder(previous, self.encoder(source, None, given), features_only=True)
        logits = self.decoder.output_layer(features[target != PAD])
        return -nn.functional.cross_entropy(logits, target[target != PAD], reduction="none")
