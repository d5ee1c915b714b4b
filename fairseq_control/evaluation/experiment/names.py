"""Short, distinct names for models, test sets and files."""

import os
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from pathlib import Path

from data_prep.common.errors import InputError

GENERIC_NAMES = ("model", "test")  # a path that ends in one of these is named after its parent
MAX_FILE_NAME = 50  # characters, which leaves room for an ending in 255 bytes


def group_models(arguments: Sequence[str]) -> dict[str, list[Path]]:
    """Read `PATH` and `NAME=PATH`. Models of one name are the seeds of one system."""
    given = [_split(argument) for argument in arguments]
    derived = iter(distinct_names([path for name, path in given if not name], [name for name, _ in given]))
    systems: dict[str, list[Path]] = {}
    for name, path in given:
        paths = systems.setdefault(name or next(derived), [])
        if path.resolve() in map(Path.resolve, paths):
            raise InputError(f"{name}={path} is given twice; each seed of a system needs its own model")
        paths.append(path)
    return systems


def distinct_names(paths: Sequence[str | Path], taken: Iterable[str] = ()) -> list[str]:
    """The shortest end of each path that tells it from the others."""
    parts = [Path(os.path.normpath(Path(path).absolute())).parts[1:] for path in paths]
    parts = [own[:-1] if len(own) > 1 and own[-1] in GENERIC_NAMES else own for own in parts]
    used, names = set(taken), []
    for own in parts:
        size = next(n for n in count(1) if all(other[-n:] != own[-n:] for other in set(parts) - {own}))
        stem = "/".join(own[-size:])
        names.append(next(x for n in count(1) if (x := stem if n == 1 else f"{stem}-{n}") not in used))
        used.add(names[-1])
    return names


class FileNames:
    """Names the files of one folder after a user's text, safely on any system, and no two alike."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}

    def of(self, text: str, key: Hashable) -> str:
        """The name of the file that `key` identifies."""
        if key not in self._names:
            safe = re.sub(r"[^\w=+,.-]+|^[.-]|\.$", "_", unicodedata.normalize("NFC", text)[:MAX_FILE_NAME])
            taken = {name.casefold() for name in self._names.values()}
            candidates = (safe if n == 1 else f"{safe}-{n}" for n in count(1))
            self._names[key] = next(name for name in candidates if name.casefold() not in taken)
        return self._names[key]


def _split(argument: str) -> tuple[str, Path]:
    if "=" not in argument or Path(argument).exists():
        return "", Path(argument).expanduser()
    name, _, path = argument.partition("=")
    if not (name and path):
        raise InputError(f"cannot read {argument!r}: write PATH or NAME=PATH")
    return name, Path(path).expanduser()
