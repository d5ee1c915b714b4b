"""Reading a model folder: settings, subwords and weights. Nothing in it is code."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from data_prep.common.errors import InputError
from data_prep.common.files import read_versioned, write_versioned
from data_prep.common.manifest import MODEL_FILE, MODEL_FORMAT, MODEL_VERSION
from data_prep.common.subwords import Vocabulary
from fairseq_control.controls.dials import Dials
from fairseq_control.store.pin import Pin

WEIGHTS_FILE = "model.safetensors"
HUGGING_FACE = "hf"  # a kind of model


@dataclass(frozen=True)
class ModelConfig:
    source_lang: str
    target_lang: str
    architecture: dict[str, Any]
    dials: dict[str, Any]
    kind: str = "transformer"
    base: Pin | None = None  # of a retrofitted model, whose own weights are only those that it trained

    def save(self, folder: Path) -> None:
        write_versioned(folder / MODEL_FILE, MODEL_FORMAT, MODEL_VERSION, asdict(self))


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    config: ModelConfig
    dials: Dials
    vocabulary: Vocabulary

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        if not (folder / MODEL_FILE).is_file():
            found = "is not a model folder" if folder.exists() else "does not exist"
            raise InputError(f"{folder} {found}; `fairseq-control export` and `retrofit` make model folders")
        with read_versioned(folder / MODEL_FILE, MODEL_FORMAT, MODEL_VERSION) as fields:
            config = ModelConfig(**fields | {"base": Pin(**fields["base"]) if fields.get("base") else None})
            return cls(folder, config, Dials.from_json(json.dumps(config.dials)), Vocabulary.load(folder))

    def weights(self) -> dict[str, np.ndarray]:
        try:
            return load_file(self.folder / WEIGHTS_FILE)
        except (SafetensorError, OSError) as error:
            raise InputError(f"cannot read {self.folder / WEIGHTS_FILE}: {error}") from None

    def misfit(self) -> InputError:
        return InputError(f"{self.folder / WEIGHTS_FILE} does not belong to the other files in {self.folder}")
