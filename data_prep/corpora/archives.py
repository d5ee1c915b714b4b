"""Finding a corpus's files in a local copy, and reading them out of archives."""

import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from data_prep.common.errors import InputError

ARCHIVE_SUFFIXES = (".zip", ".tgz", ".tar.gz", ".tar")
GZIP_MAGIC = b"\x1f\x8b"


@dataclass(frozen=True)
class Archive:
    url: str
    members: tuple[str, ...]  # the files that we need; none if its reader opens the archive itself
    checksum: str | None = None  # ALGORITHM:DIGEST
    saved_as: str | None = None  # where the URL's own name is ambiguous
    is_packed: bool = True  # or else a plain file

    @property
    def name(self) -> str:
        return self.saved_as or self.url.rpartition("/")[2]


def locate(archive: Archive, folder: Path) -> list[Path]:
    """Find the unpacked members in `folder`, with or without their subfolders, or else the archive."""
    for names in (archive.members, [_base(member) for member in archive.members], [archive.name]):
        paths = [folder / name for name in names]
        if paths and all(path.is_file() for path in paths):
            return paths
    unpacked = " and ".join(archive.members)
    wanted = f"neither {archive.name} nor {unpacked}" if unpacked else f"no {archive.name}"
    raise InputError(f"{folder} holds {wanted}; it comes from {archive.url}")


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == GZIP_MAGIC or zipfile.is_zipfile(path) or tarfile.is_tarfile(path)


def unpack(archive: Archive, paths: list[Path], scratch: Path) -> list[Path]:
    """A plain file for each member. No name from inside an archive is ever used as a path."""
    if not archive.members:
        return paths
    if not paths[0].name.lower().endswith(ARCHIVE_SUFFIXES):
        if len(paths) != len(archive.members):
            raise InputError(f"{paths[0]} is not an archive like {archive.name}")
        return paths
    targets = {_base(member): scratch / _base(member) for member in archive.members}
    missing = set(targets)
    try:
        for name, source in _files(paths[0]):
            if name in missing:
                missing.remove(name)
                with targets[name].open("wb") as target:
                    while block := source.read(1 << 20):
                        target.write(block.replace(b"\0", b""))  # crawled text may hold some
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{paths[0]} is damaged or no archive; fetch it again ({error})") from error
    if missing:
        raise InputError(f"{paths[0]} does not hold {', '.join(sorted(missing))}")
    return list(targets.values())


def _files(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    with zipped.open(entry) as file:
                        yield _base(entry.filename), file
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield _base(member.name), content


def _base(name: str) -> str:
    return PurePosixPath(name).name
