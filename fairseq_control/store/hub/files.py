"""Finding a Hugging Face model's files, in a folder or on the Hub. No code is fetched or run."""

import json
import os
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError
from data_prep.common.manifest import MODEL_FORMAT
from fairseq_control.store.pin import Pin

FAMILIES = {"marian": "Marian", "m2m_100": "NLLB, M2M-100", "mbart": "mBART", "t5": "T5"}  # by model_type
TOKENIZER_FILES = ("*.model", "*.spm", "tokenizer.json")
SMALL_FILES = ("*.json", "*.model", "*.spm")
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")  # in the order that transformers prefers


@dataclass(frozen=True)
class Files:
    """A model's files on this machine. The weights are downloaded only when they are asked for."""

    name: str
    revision: str | None  # the Hub's commit, or None for a folder
    folder: Path
    pinned_weights: tuple[str, ...] = ()

    @classmethod
    def find(cls, name: str, revision: str | None = None) -> "Files":
        """The files of a folder, or of a name on the Hub. A model that is downloaded needs no network."""
        if not Path(name).is_dir():
            folder = _downloaded(name, revision or "main") or _download(name, revision, SMALL_FILES)
            files = cls(name, folder.name, folder)
        elif revision is None:
            files = cls(str(Path(name).resolve()), None, Path(name))
        else:
            raise InputError(f"--revision is for a name on the Hugging Face Hub, and {name} is a folder")
        if files.config.get("format") == MODEL_FORMAT:
            raise InputError(
                f"{name} is a finished model; for other dials, retrofit its base model or checkpoint"
            )
        if (family := files.config.get("model_type")) not in list(FAMILIES):
            raise InputError(
                f"{name} is {f'a {family} model' if family else 'no Hugging Face model'}; "
                f"the supported families are {', '.join(FAMILIES.values())}"
            )
        return files

    @classmethod
    def pinned(cls, pin: Pin, model: Path) -> "Files":
        """The files that the `model` folder was made from, checked against their checksums."""
        if pin.revision is None:
            folder = pin.local_path(model)
        else:
            folder = _repository(pin.name) / "snapshots" / pin.revision
            if not all((folder / name).exists() for name in ("config.json", *pin.checksums)):
                folder = _download(pin.name, pin.revision, (*SMALL_FILES, *pin.checksums))
        pin.verify([folder / name for name in pin.checksums], model)
        weights = tuple(name for name in pin.checksums if name.endswith((".safetensors", ".bin")))
        return cls(pin.name, pin.revision, folder, weights)

    def pin(self) -> Pin:
        weights = self.weight_files
        return Pin.of(self.name, self.revision, [*self.small_files, *weights])

    @cached_property
    def config(self) -> dict[str, Any]:
        return self.json("config.json")

    @property
    def ties_output(self) -> bool:
        """Whether the output layer is the decoder's embedding, whatever else the weight files hold.

        transformers 5 saves every T5 as tied, and marks those that are not by `scale_decoder_outputs`.
        """
        return all(self.config.get(key, True) for key in ("tie_word_embeddings", "scale_decoder_outputs"))

    @property
    def small_files(self) -> list[Path]:
        """The configuration and the tokenizer."""
        return sorted(file for pattern in SMALL_FILES for file in self.folder.glob(pattern))

    @cached_property
    def weight_files(self) -> list[Path]:
        """One file or its shards, downloaded now if need be."""
        if self.pinned_weights:
            return [self.folder / name for name in self.pinned_weights]
        with self.reading():
            found = _complete_weights(self.folder)
            for name in WEIGHT_FILES:
                if self.revision and not found:
                    _download(self.name, self.revision, _shards(self.folder, name))
                    found = _complete_weights(self.folder)
        if not found:
            raise InputError(f"{self.name} has no complete weights: neither {' nor '.join(WEIGHT_FILES)}")
        return found

    def json(self, name: str, *, optional: bool = False) -> dict[str, Any]:
        """The content of one of the JSON files. An optional file that is missing counts as empty."""
        path = self.folder / name
        try:
            return {} if optional and not path.exists() else dict(json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot load the model {self.name}: {name}: {_first_line(error)}") from error

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turns the many errors that libraries raise for a missing or damaged file into an InputError."""
        try:
            yield
        except InputError:
            raise
        except (pickle.UnpicklingError, EOFError) as error:
            raise InputError(
                f"the weights of {self.name} are cut short, or hold objects unsafe to load"
            ) from error
        except Exception as error:
            raise InputError(f"cannot load the model {self.name}: {_first_line(error)}") from error


def _shards(folder: Path, name: str) -> list[str]:
    index = folder / f"{name}.index.json"
    if (folder / name).exists() or not index.exists():
        return [name]
    return sorted({Path(shard).name for shard in json.loads(index.read_bytes())["weight_map"].values()})


def _complete_weights(folder: Path) -> list[Path]:
    choices = ([folder / shard for shard in _shards(folder, name)] for name in WEIGHT_FILES)
    return next((files for files in choices if all(file.is_file() for file in files)), [])


def _repository(name: str) -> Path:
    """A model's folder in the cache of huggingface_hub, which is too slow to import at each start."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    expanded = os.path.expandvars(os.path.expanduser(cache))  # noqa: PTH111 (Path's fails without a home)
    return Path(expanded, "--".join(["models", *name.split("/")]))


def _downloaded(name: str, revision: str) -> Path | None:
    """The cached snapshot of a branch, tag or commit, if it has all that translating needs."""
    repository = _repository(name)
    with suppress(OSError, ValueError, KeyError):
        reference = repository / "refs" / revision
        folder = (
            repository / "snapshots" / (reference.read_text().strip() if reference.exists() else revision)
        )
        has_tokenizer = any(any(folder.glob(pattern)) for pattern in TOKENIZER_FILES)
        if has_tokenizer and (folder / "config.json").exists() and _complete_weights(folder):
            return folder
    return None


def _download(name: str, revision: str | None, patterns: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars() if patterns == SMALL_FILES else nullcontext():
            return Path(
                snapshot_download(
                    name, revision=revision, allow_patterns=list(patterns), ignore_patterns="*/*"
                )
            )
    except Exception as error:  # those of the HTTP client too
        raise InputError(
            f"{name} does not exist here, and cannot be downloaded from the Hugging Face Hub: check the "
            f"name and the network, or give a folder with the model ({_first_line(error)})"
        ) from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
