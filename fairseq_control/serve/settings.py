"""A server's settings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

from data_prep.common.errors import InputError

MIN_KEY_CHARACTERS = 16


def default_glossary_folder() -> Path:
    return user_data_path("fairseq-control", appauthor=False) / "glossaries"


@dataclass(frozen=True)
class Settings:
    """How a server is set up.

    Attributes:
        key: What every client must give. Without one, only requests to a loopback name are answered.
        glossary_folder: Where the clients' glossaries are kept.
        attr_weights: The request for clients of other services' protocols, which cannot turn the dials.
        regions: Target codes such as EN-US that the model for their language may answer.
    """

    key: str | None = field(default=None, repr=False)
    glossary_folder: Path = field(default_factory=default_glossary_folder)
    attr_weights: str = ""
    regions: Sequence[str] = ()

    def __post_init__(self) -> None:
        # OmegaT puts the key into a URL without escaping it.
        if self.key is not None and not re.fullmatch(rf"[A-Za-z0-9_.:-]{{{MIN_KEY_CHARACTERS},}}", self.key):
            raise InputError(
                f"a key has at least {MIN_KEY_CHARACTERS} characters: letters, digits, or any of _ . : -"
            )
