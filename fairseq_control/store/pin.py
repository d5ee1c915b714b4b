"""A model's reference to the pretrained model whose weights it uses."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.manifest import MODEL_FILE
from fairseq_control.store.cache import cached_checksum


@dataclass(frozen=True)
class Pin:
    name: str  # an absolute path, or a name on the Hugging Face Hub
    revision: str | None  # the Hub's commit
    checksums: dict[str, str]  # SHA-256, by file name; empty for a model that is used as it is

    @classmethod
    def of(cls, name: str, revision: str | None, files: Iterable[Path]) -> "Pin":
        return cls(name, revision, {file.name: cached_checksum(file) for file in files})

    def local_path(self, model: Path) -> Path:
        """Where a base without a revision lies. A relative path starts at the `model` folder."""
        if not (path := model / self.name).exists():
            raise InputError(
                f"{model} needs its base model, and {path} is gone; "
                f'if that has moved, put its path under "base" in {model / MODEL_FILE}'
            )
        return path

    def verify(self, files: Iterable[Path], model: Path) -> None:
        """Refuses files that have changed. They are given in the order of the checksums."""
        if [cached_checksum(file) for file in files if file.is_file()] != list(self.checksums.values()):
            raise InputError(
                f"the base model {self.name} has changed since {model} was made from it; "
                "restore the base model, or retrofit again"
            )
