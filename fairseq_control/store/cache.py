"""Arrays that are computed once from some files, kept on disk, and mapped into memory by later runs.

An entry is one file: its arrays, a JSON index, and the length of that index. It is written under a scratch
name and then renamed, so neither a kill nor a race can leave half of one. Any entry may be deleted.
"""

import hashlib
import json
import logging
import mmap
import os
import time
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np

from data_prep.common.files import checksum

ALIGNMENT = 64  # bytes, a cache line
# A checksum of all of an entry would take longer than the rest of a start. It covers the beginning, which
# is all of the kernels, and then a sample at each stride.
CHECKED_BYTES, SAMPLE_STRIDE, SAMPLE_BYTES = 1 << 20, 1 << 18, 256
ABANDONED_SECONDS = 3600
UNREADABLE = (OSError, ValueError, KeyError, TypeError)

Arrays = Mapping[str, np.ndarray]
Build = Callable[[], Arrays | Iterable[tuple[str, np.ndarray]]]

logger = logging.getLogger(__name__)


def cached(kind: str, sources: Sequence[Path], key: object, build: Build) -> Arrays:
    """The arrays that `build` makes from the `sources` as they are now. They may be read-only.

    The `repr` of `key` names whatever else the arrays depend on. Where the cache cannot be written, they are
    built in memory each time.
    """
    stamps = _stamps(sources)
    name = hashlib.sha256(repr((list(stamps), key)).encode()).hexdigest()[:32]
    try:
        path = cache_folder() / f"{kind}-{name}.arrays"
        with suppress(*UNREADABLE):
            return _read(path, stamps)
        _write(path, stamps, build)
        return _read(path, stamps)
    except (OSError, _Outdated) as error:
        logger.debug("cannot use the cache: %s", error)
    return dict(build())


def cached_checksum(path: Path) -> str:
    """The SHA-256 of a file, which is read again only if it has changed."""
    entry = cached("checksum", [path], None, lambda: {"sha256": np.array([checksum(path)], "S")})
    return entry["sha256"].item().decode()


def cache_folder() -> Path:
    if folder := os.environ.get("FAIRSEQ_CONTROL_CACHE"):
        return Path(folder)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "fairseq-control"
    except RuntimeError as error:
        raise FileNotFoundError("there is no home folder") from error


class _Outdated(ValueError):
    """The entry or one of its sources has changed since the entry was written."""


def _stamps(sources: Sequence[Path]) -> dict[str, list[int]]:
    """The status time is among them because a copy or an archive can set the modification time."""
    found = {str(path.resolve()): path.stat() for path in sources}
    return {name: [x.st_size, x.st_mtime_ns, x.st_ctime_ns] for name, x in found.items()}


def _open(path: Path) -> tuple[mmap.mmap, dict[str, Any]]:
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return content, json.loads(content[-8 - int.from_bytes(content[-8:], "little") : -8])


def _read(path: Path, stamps: dict[str, list[int]]) -> Arrays:
    content, index = _open(path)
    with path.open("rb", buffering=0) as file:
        found = stamps, path.stat().st_mtime, _sampled_crc32(file, index["size"])
    if found != (index["sources"], index["written"], index["crc32"]):
        raise _Outdated(f"{path} is out of date or damaged")
    return {
        name: np.ndarray(shape, dtype, content, offset)
        for name, (shape, dtype, offset) in index["arrays"].items()
    }


def _sampled_crc32(file: IO[bytes], size: int) -> int:
    """Reads from the file, because reading from the mapping would bring far more of it into memory."""
    file.seek(0)
    crc32 = zlib.crc32(file.read(min(size, CHECKED_BYTES)))
    for start in range(CHECKED_BYTES, size - SAMPLE_BYTES, SAMPLE_STRIDE):
        file.seek(start)
        crc32 = zlib.crc32(file.read(SAMPLE_BYTES), crc32)
    return crc32


def _write(path: Path, stamps: dict[str, list[int]], build: Build) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_unused(path.parent)
    scratch, layout = path.with_suffix(f".{os.urandom(8).hex()}.partial"), {}
    # The entry is dated back, so that any later write to it shows in its modification time.
    written = int(time.time()) // 2 * 2 - 60
    try:
        with scratch.open("x+b") as file:
            arrays = build()
            for name, array in arrays.items() if isinstance(arrays, Mapping) else arrays:
                file.write(bytes(-file.tell() % ALIGNMENT))
                layout[name] = array.shape, array.dtype.str, file.tell()
                file.write(array.tobytes())
            size = file.tell()
            checks = {"written": written, "size": size, "crc32": _sampled_crc32(file, size)}
            index = json.dumps({"sources": stamps, "arrays": layout, **checks}).encode()
            file.seek(size)
            file.write(index + len(index).to_bytes(8, "little"))
            file.flush()
            os.fsync(file.fileno())
        os.utime(scratch, (written, written))
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _remove_unused(folder: Path) -> None:
    """Removes what a killed run left, and the entries of files that are gone."""
    for path in folder.glob("*.partial"):
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink()
    for path in folder.glob("*.arrays"):
        with suppress(*UNREADABLE):
            if not all(Path(source).exists() for source in _open(path)[1]["sources"]):
                path.unlink()
