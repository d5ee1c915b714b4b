"""A retrofitted model's reference to the model that it was made from."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.files import checksum
from data_prep.common.manifest import MODEL_FILE


@dataclass(frozen=True)
class Pin:
    name: str  # an absolute path, or a name on the Hugging Face Hub
    revision: str | None  # the Hub's commit
    checksums: dict[str, str]  # SHA-256, by file name

    @classmethod
    def of(cls, name: str, revision: str | None, files: Iterable[Path]) -> "Pin":
        return cls(name, revision, {file.name: checksum(file) for file in files})

    def local_path(self, model: Path) -> Path:
        """A relative path counts from the `model` folder, so that the two can move together."""
        if not (path := model / self.name).exists():
            raise InputError(
                f"{model} needs its base model, and {path} is gone; "
                f'if that has moved, put its path under "base" in {model / MODEL_FILE}'
            )
        return path

    def verify(self, files: Iterable[Path], model: Path) -> None:
        """`files` are in the order of the checksums."""
        if [checksum(file) for file in files if file.is_file()] != list(self.checksums.values()):
            raise InputError(
                f"the base model {self.name} has changed since {model} was made from it; "
                "restore the base model, or retrofit again"
            )
