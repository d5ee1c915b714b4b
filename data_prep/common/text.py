"""Reading lines of text. Only a line feed ends a line, so that parallel files never shift."""

import gzip
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice, zip_longest
from pathlib import Path
from typing import IO, TypeVar

from data_prep.common.errors import InputError

T = TypeVar("T")
U = TypeVar("U")
Pair = tuple[str, str]

MAX_LINE_BYTES = 1_000_000


def read_lines(path: Path | None) -> Iterator[str]:
    """Stream the lines of a UTF-8 file, plain or `.gz`, or of standard input."""
    name = path or "standard input"
    number = 0
    try:
        with _open(path) as file:
            while line := file.readline(MAX_LINE_BYTES + 1):
                number += 1
                if len(line) > MAX_LINE_BYTES:
                    raise InputError(f"{name}, line {number}: longer than {MAX_LINE_BYTES:,} bytes")
                text = line.decode().removeprefix("\ufeff").rstrip("\r\n")
                if "\0" in text:
                    raise InputError(f"{name}, line {number}: holds a NUL byte; save the file as UTF-8 text")
                if number == 1 and "\r" in text and not line.endswith(b"\n"):
                    raise InputError(f"{name}: lines end in CR alone; save the file with LF or CRLF")
                yield text
    except UnicodeDecodeError as error:
        raise InputError(f"{name}, line {number}: not valid UTF-8; save the file as UTF-8") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from error


def read_pairs(first: Path | None, second: Path | None) -> Iterator[Pair]:
    """Stream two files side by side. They must have the same number of lines."""
    return side_by_side(first, read_lines(first), second, read_lines(second))


def side_by_side(
    first: Path | None, lefts: Iterable[T], second: Path | None, rights: Iterable[U]
) -> Iterator[tuple[T, U]]:
    """Pair up what was read from two files, line by line."""
    lines = zip_longest(lefts, rights)
    for done, (left, right) in enumerate(lines):
        if left is None or right is None:
            longer = done + 1 + sum(1 for _ in lines)
            counts = (done, longer) if left is None else (longer, done)
            raise InputError(
                f"{first or 'standard input'} has {counts[0]} lines "
                f"but {second or 'standard input'} has {counts[1]}"
            )
        yield left, right


def corpus_file(prefix: str | Path, lang: str) -> Path:
    """`PREFIX.LANG`, or else `PREFIX.LANG.gz`."""
    if path := find_corpus_file(prefix, lang):
        return path
    raise InputError(f"neither {prefix}.{lang} nor {prefix}.{lang}.gz exists")


def find_corpus_file(prefix: str | Path, lang: str) -> Path | None:
    return next(filter(Path.exists, (Path(f"{prefix}.{lang}"), Path(f"{prefix}.{lang}.gz"))), None)


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8", newline="\n")
    return path


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def _open(path: Path | None) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
    if path is None:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
