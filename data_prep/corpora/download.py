"""Downloads that are kept only when whole."""

import logging
from http.client import HTTPException
from pathlib import Path
from urllib.request import Request, urlopen

from tqdm import tqdm

from data_prep.common.errors import InputError
from data_prep.common.files import checksum
from data_prep.corpora.archives import Archive, is_archive

logger = logging.getLogger(__name__)

# Some hosts turn away urllib's own name.
HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; fairseq-control)"}
TIMEOUT_SECONDS = 60


def download(archive: Archive, folder: Path, mirror: str | None = None) -> Path:
    path = folder / archive.name
    if path.exists():
        return path
    url = f"{mirror.rstrip('/')}/{archive.name}" if mirror else archive.url
    logger.info("downloading %s", url)
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"partial-{archive.name}"
    try:
        _copy(url, partial)
        if not matches(archive, partial):
            raise ValueError(f"its checksum is not {archive.checksum}")
        if archive.is_packed and not is_archive(partial):
            raise ValueError("what came is no archive")
        return partial.rename(path)
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"cannot download {url}: {error}; try again, or give a copy with --data") from error
    finally:
        partial.unlink(missing_ok=True)


def matches(archive: Archive, path: Path) -> bool:
    """Whether the file has the published checksum. True if none is known."""
    if archive.checksum is None:
        return True
    algorithm, _, wanted = archive.checksum.partition(":")
    return checksum(path, algorithm) == wanted


def _copy(url: str, path: Path) -> None:
    with urlopen(Request(url, headers=HEADERS), timeout=TIMEOUT_SECONDS) as response, path.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0))
        with tqdm(total=size or None, unit="B", unit_scale=True, disable=None, leave=False) as bar:
            while block := response.read(1 << 20):
                bar.update(file.write(block))
        if file.tell() < size:
            raise ValueError(f"it broke off after {file.tell():,} of {size:,} bytes")
