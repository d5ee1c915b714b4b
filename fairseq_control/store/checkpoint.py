"""Reading fairseq checkpoints safely, and the fields that this plugin adds to them."""

import pickle
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from data_prep.common.errors import InputError
from data_prep.common.files import check_version
from data_prep.common.subwords import Subwords, Vocabulary
from fairseq_control.patches import compat  # noqa: F401

VERSION = 1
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
            "control_version": VERSION,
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


def read_checkpoint(path: Path, for_fairseq: bool = False) -> dict[str, Any]:
    """Load a checkpoint without running code. `for_fairseq` also requires what fairseq's own loader needs."""
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (pickle.UnpicklingError, RuntimeError, EOFError, KeyError, IndexError, ValueError) as error:
        raise InputError(f"{path} is cut short, is no checkpoint, or holds objects unsafe to load") from error
    parts = {"model", "optimizer_history"} if for_fairseq else {"model"}
    has_parts = isinstance(state, dict) and parts <= state.keys()
    if not (has_parts and ("model" in state["cfg"] if state.get("cfg") else state.get("args"))):
        raise InputError(f"{path} is not a fairseq checkpoint")
    # Before 0.10.2, fairseq kept all its arguments in one place.
    return state if state.get("cfg") else state | {"cfg": dict.fromkeys(("model", "task"), state["args"])}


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
        return args
    # fairseq-hydra-train nests them: encoder.layers for encoder_layers.
    nested = {
        f"{x}_{name}": y for x, group in args.items() if isinstance(group, dict) for name, y in group.items()
    }
    return Namespace(**args | nested)
