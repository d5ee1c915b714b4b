"""Writing folders atomically, checksums, and JSON files with a format version."""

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
    from filelock import FileLock  # slow to import

    # A lock ends with its process, so a scratch folder that can be locked was left by a killed run.
    prefix, lock_name = f".{path.name}.partial-", f"{path.name}.lock"
    for old in path.parent.glob(f"{glob.escape(prefix)}*"):
        with suppress(OSError, NotImplementedError):
            with FileLock(old / lock_name, timeout=0):
                pass  # Windows cannot remove an open file
            shutil.rmtree(old)
    scratch = Path(tempfile.mkdtemp(prefix=prefix, dir=path.parent))
    lock = FileLock(scratch / lock_name, timeout=0)
    try:
        with suppress(OSError, NotImplementedError):  # some file systems have no locks
            lock.acquire()
        # A folder inside, because mkdtemp's own is private to its owner.
        folder = scratch / path.name
        folder.mkdir()
        yield folder
        if os.name == "nt" and path.exists():  # Windows cannot rename onto an empty folder
            path.rmdir()
        folder.rename(path)
    finally:
        lock.release()
        shutil.rmtree(scratch, ignore_errors=True)


def checksum(path: Path, algorithm: str = "sha256") -> str:
    digest = hashlib.new(algorithm, usedforsecurity=False)
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def write_versioned(path: Path, kind: str, version: int, fields: dict[str, Any]) -> None:
    content = {"format": kind, "version": version, **fields}
    path.write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", "utf-8")


@contextmanager
def read_versioned(path: Path, kind: str, version: int) -> Iterator[dict[str, Any]]:
    """Yield the fields of a JSON file. If the block needs one that is missing, the file counts as damaged."""
    try:
        fields = json.loads(path.read_bytes())
        if fields.pop("format") != kind:
            raise InputError(f"{path} is not a {kind} file")
        check_version(path, fields.pop("version"), version)
        yield fields
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or is not a {kind} file: {error!r}") from error


def check_version(name: Path | str, found: int, known: int) -> None:
    if found > known:
        raise InputError(
            f"{name} has format version {found}, and this release reads up to {known}; "
            "upgrade fairseq-control"
        )
