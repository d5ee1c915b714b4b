"""Finding a model's files: in a folder, or on the Hub. No code is fetched or run."""

import json
import pickle
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars

from data_prep.common.errors import InputError
from data_prep.common.manifest import MODEL_FORMAT
from fairseq_control.store.pin import Pin

FAMILIES = {"marian": "Marian", "m2m_100": "NLLB", "t5": "T5"}  # by model_type
SETTINGS = ("*.json", "*.model", "*.spm")
WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # in the order that transformers prefers


@dataclass(frozen=True)
class Files:
    name: str
    revision: str | None  # None for a folder
    folder: Path

    @classmethod
    def find(cls, name: str) -> "Files":
        """Of the Hub's newest revision. The weights are downloaded only when they are needed."""
        if Path(name).is_dir():
            files = cls(str(Path(name).resolve()), None, Path(name))
        else:
            folder = _download(name, None, SETTINGS)
            files = cls(name, folder.name, folder)
        if files.config.get("format") == MODEL_FORMAT:
            raise InputError(
                f"{name} is a finished model; for other dials, retrofit its base model or checkpoint"
            )
        if (family := files.config.get("model_type")) not in FAMILIES:
            raise InputError(
                f"{name} is {f'a {family} model' if family else 'no Hugging Face model'}; retrofit takes "
                f"{', '.join(FAMILIES.values())}, or the checkpoint file of a fairseq Transformer"
            )
        return files

    @classmethod
    def pinned(cls, pin: Pin, model: Path) -> "Files":
        """What is in the cache needs no network."""
        if pin.revision is None:
            files = cls(pin.name, None, pin.local_path(model))
        else:
            folder = _cached(pin) or _download(pin.name, pin.revision, (*SETTINGS, *pin.checksums))
            files = cls(pin.name, pin.revision, folder)
        pin.verify([files.folder / name for name in pin.checksums], model)
        return files

    def pin(self) -> Pin:
        for pattern in WEIGHTS:
            if self.revision and not (self.folder / pattern.replace("*", "")).exists():
                _download(self.name, self.revision, (pattern,))
            if weights := sorted(self.folder.glob(pattern)):
                settings = sorted(file for pattern in SETTINGS for file in self.folder.glob(pattern))
                return Pin.of(self.name, self.revision, [*settings, *weights])
        raise InputError(f"{self.name} has no weights: neither {' nor '.join(WEIGHTS)}")

    @cached_property
    def config(self) -> dict[str, Any]:
        with self.reading():
            return dict(json.loads((self.folder / "config.json").read_bytes()))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """The libraries raise many kinds of error for a file that is missing or damaged."""
        try:
            yield
        except InputError:
            raise
        except (pickle.UnpicklingError, EOFError):
            raise InputError(
                f"the weights of {self.name} are cut short, or hold objects unsafe to load"
            ) from None
        except Exception as error:
            raise InputError(f"cannot load the model {self.name}: {_first_line(error)}") from error


def _cached(pin: Pin) -> Path | None:
    with suppress(InputError):
        folder = _download(pin.name, pin.revision, SETTINGS, local_files_only=True)
        return folder if all((folder / name).exists() for name in pin.checksums) else None
    return None


def _download(name: str, revision: str | None, patterns: tuple[str, ...], **options: Any) -> Path:
    try:
        with disable_progress_bars() if patterns == SETTINGS else nullcontext():  # small files
            return Path(
                snapshot_download(
                    name, revision=revision, allow_patterns=list(patterns), ignore_patterns="*/*", **options
                )
            )
    except Exception as error:  # those of the HTTP client too
        raise InputError(
            f"{name} is no file or folder, and cannot be downloaded from the Hugging Face Hub: check the "
            f"name and the network, or give a folder with the model ({_first_line(error)})"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
