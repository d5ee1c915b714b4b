"""Opening a stored model: its configuration, subwords and weights. Nothing in it is code."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from data_prep.common.errors import InputError
from data_prep.common.files import read_versioned, write_versioned
from data_prep.common.manifest import MODEL_FILE, MODEL_FORMAT, MODEL_VERSION, needs_version_3
from data_prep.common.subwords import Subwords, Vocabulary
from data_prep.languages import language
from fairseq_control.controls.dials import NO_DIALS, Dials
from fairseq_control.store.hub.files import Files
from fairseq_control.store.hub.languages import tag_code, wrong_direction
from fairseq_control.store.hub.subwords import HubSubwords
from fairseq_control.store.hub.tokenizer import Tokenizer
from fairseq_control.store.integrity import WEIGHTS_FILE, check_values, verify_checksums
from fairseq_control.store.pin import Pin
from fairseq_control.store.ready import model_path, ready_names

VERSION_1_DIALS = {"method", "attributes", "continuous"}
VERSION_2_DIALS = VERSION_1_DIALS | {"relative_length", "narrow_politeness"}
HUGGING_FACE = "hf"  # a kind of model
HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")


@dataclass(frozen=True)
class ModelConfig:
    source_lang: str
    target_lang: str
    architecture: dict[str, Any]
    dials: dict[str, Any]
    kind: str = "transformer"
    base: Pin | None = None  # the pretrained model that holds the weights which this one did not train

    def save(self, folder: Path) -> None:
        """Writes the oldest version that holds the model, so that older releases open what they can.

        The model's subwords must be in the folder already.
        """
        if needs_version_3(folder, self.dials["attributes"]) or not self.dials.keys() <= VERSION_2_DIALS:
            version = MODEL_VERSION
        else:
            version = 1 if self.dials.keys() <= VERSION_1_DIALS else 2
        write_versioned(folder / MODEL_FILE, MODEL_FORMAT, version, asdict(self))


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    config: ModelConfig
    dials: Dials
    vocabulary: Vocabulary

    @classmethod
    def open(
        cls,
        name: str | os.PathLike[str],
        *,
        source_lang: str | None = None,
        target_lang: str | None = None,
        revision: str | None = None,
    ) -> "StoredModel":
        """Opens a ready model, one of our model folders, or a Hugging Face model's folder or name.

        A Hugging Face model has no dials. It needs the languages unless its own files declare them.
        """
        folder = model_path(Path(name))
        if _is_hugging_face(folder):
            return cls._as_it_is(Files.find(folder.as_posix(), revision), source_lang, target_lang)
        if not (folder / MODEL_FILE).is_file():
            found = "is not a model folder" if folder.exists() else "does not exist"
            raise InputError(
                f"{folder} {found}; the ready models are {' and '.join(ready_names())}, "
                "and `fairseq-control export` and `retrofit` make model folders"
            )
        if revision is not None:
            raise InputError(f"--revision is for a name on the Hugging Face Hub, and {folder} is a folder")
        with read_versioned(folder / MODEL_FILE, MODEL_FORMAT, MODEL_VERSION) as fields:
            config = ModelConfig(**fields | {"base": Pin(**fields["base"]) if fields.get("base") else None})
            dials = Dials.from_json(json.dumps(config.dials))
        verify_checksums(folder)
        subwords = HubSubwords if config.kind == HUGGING_FACE else Subwords
        sides = [subwords.load(file) for file in Vocabulary.files(folder)]
        own = config.source_lang, config.target_lang
        asked = source_lang or own[0], target_lang or own[1]
        if asked != own and [language(x).code for x in asked] != [language(x).code for x in own]:
            raise wrong_direction(folder, " to ".join(own), *asked)
        return cls(folder, config, dials, Vocabulary(sides[0], sides[-1]))

    @classmethod
    def _as_it_is(cls, files: Files, source_lang: str | None, target_lang: str | None) -> "StoredModel":
        tokenizer = Tokenizer(files)
        asked = tokenizer.languages(source_lang, target_lang)
        architecture = {"frame": tokenizer.frame(*asked)._asdict()}
        source, target = (language(tag_code(code)).code for code in asked)
        pin = Pin(files.name, files.revision, {})
        config = ModelConfig(source, target, architecture, NO_DIALS.stored(), HUGGING_FACE, pin)
        return cls(files.folder, config, NO_DIALS, tokenizer.vocabulary())

    @property
    def has_weights(self) -> bool:
        """False for a Hugging Face model that is used as it is: all its weights are those of `base`."""
        return self.config.kind != HUGGING_FACE or bool(self.dials.attributes)

    def weights(self) -> dict[str, np.ndarray]:
        """The model's own weights, without those of its base."""
        path = self.folder / WEIGHTS_FILE
        try:
            tensors = load_file(path) if self.has_weights else {}
        except (SafetensorError, OSError) as error:
            raise InputError(f"cannot read {path}: {error}") from error
        for name, tensor in tensors.items():
            check_values(name, tensor, path)
        return {name: x.astype(np.float32) if x.dtype == np.float16 else x for name, x in tensors.items()}

    def misfit(self) -> InputError:
        return InputError(f"{self.folder / WEIGHTS_FILE} does not belong to the other files in {self.folder}")


def _is_hugging_face(path: Path) -> bool:
    """A path that does not exist is taken for OWNER/NAME on the Hub, unless OWNER is a folder here."""
    if not path.exists():
        return bool(HUB_NAME.fullmatch(path.as_posix())) and not path.parent.exists()
    with suppress(OSError, ValueError, TypeError, RecursionError):
        return "model_type" in json.loads((path / MODEL_FILE).read_bytes())
    return False
