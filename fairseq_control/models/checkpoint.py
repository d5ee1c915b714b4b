"""What a checkpoint says about its model: fairseq's settings, and the fields that this plugin adds."""

from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fairseq_control.patches import compat  # noqa: F401

# isort: split
import torch
from fairseq.models.transformer import base_architecture

from data_prep.common.errors import InputError
from data_prep.common.files import check_version
from data_prep.common.subwords import Subwords, Vocabulary

VERSION = 3  # written only if the subwords are not SentencePiece's; there is no 2
ATTENTIONS = ("encoder.layers.0.self_attn", "decoder.layers.0.encoder_attn")


@dataclass(frozen=True)
class Provenance:
    """The data that a model was trained on. With it, a checkpoint is enough to export."""

    source_lang: str
    target_lang: str
    vocabulary: Vocabulary
    data: Path

    def state(self) -> dict[str, Any]:
        return {
            "control_version": VERSION if self.vocabulary.source.tokens else 1,
            "languages": [self.source_lang, self.target_lang],
            # Tensors, because safe loading refuses bytes.
            "subwords": [
                torch.frombuffer(bytearray(side.model), dtype=torch.uint8) for side in self.vocabulary
            ],
            "dictionaries": [side.dictionary for side in self.vocabulary],
            "data": str(self.data.resolve()),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Provenance | None":
        """None for the task state of a plain fairseq checkpoint."""
        if "control_version" not in state:
            return None
        check_version("the checkpoint", state["control_version"], VERSION)
        models = [side.numpy().tobytes() for side in state["subwords"]]
        vocabulary = Vocabulary(*map(Subwords, models, state["dictionaries"]))
        source_lang, target_lang = state["languages"]
        return cls(source_lang, target_lang, vocabulary, Path(state["data"]))


def task_settings(state: dict[str, Any]) -> dict[str, Any]:
    task = state["cfg"].get("task") or {}
    return vars(task) if isinstance(task, Namespace) else task


def training_data(state: dict[str, Any]) -> Path:
    """The data folder that a checkpoint was trained on, which may have moved since."""
    return Path(str(task_settings(state).get("data")))


def transformer_arguments(state: dict[str, Any], path: Path) -> Namespace:
    """The model arguments of a Transformer's checkpoint, under the names of fairseq-train's flags."""
    args = state["cfg"]["model"]
    if not all(f"{name}.out_proj.weight" in state["model"] for name in ATTENTIONS):
        raise InputError(f"{path} does not hold a fairseq Transformer")
    if isinstance(args, Namespace):
        base_architecture(args)  # an old release stored none of the settings that came later
        return args
    # fairseq-hydra-train nests them: encoder.layers for encoder_layers.
    nested = {
        f"{x}_{name}": y for x, group in args.items() if isinstance(group, dict) for name, y in group.items()
    }
    return Namespace(**args | nested)
