"""Stored files: written whole or not at all, and versioned."""

import fcntl
import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from data_prep.common.errors import InputError


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yield a scratch folder that becomes `path` if the block succeeds. Never overwrites."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists; remove it or choose another --out")
    if os.path.ismount(path):  # nothing can be renamed to it
        raise InputError(f"{path} is a mount point; give --out a new folder inside it")
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    prefix = f".{path.name}.partial-"
    for old in path.parent.glob(f"{glob.escape(prefix)}*"):
        with suppress(OSError), _locked(old) as is_abandoned:
            if is_abandoned:
                shutil.rmtree(old)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=path.parent))
    try:
        # A folder inside, because mkdtemp's own is private to its owner.
        folder = scratch / path.name
        folder.mkdir()
        with _locked(scratch):
            yield folder
            folder.rename(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Yields whether it got the lock, which ends with the process."""
    descriptor, got = os.open(folder, os.O_RDONLY), False
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            got = True
        yield got
    finally:
        os.close(descriptor)


def checksum(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_versioned(path: Path, kind: str, version: int, fields: dict[str, Any]) -> None:
    content = {"format": kind, "version": version, **fields}
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


@contextmanager
def read_versioned(path: Path, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Yield the fields of a JSON file. A field that the block misses is reported as damage."""
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") != kind:
            raise InputError(f"{path} does not describe a {kind} folder")
        check_version(path, fields.pop("version"), version)
        yield fields
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or does not describe a {kind} folder: {error!r}") from None


def check_version(name: Path | str, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{name} has format version {found}, and this release reads up to {known}; "
            "upgrade fairseq-control"
        )
