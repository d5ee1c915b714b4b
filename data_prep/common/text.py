"""Reading and writing text files.

A file may be plain or `.gz`. It is UTF-8, unless it has a byte-order mark or its encoding is given. Only a
line feed ends a line, so that parallel files never shift. In a file that has none, a carriage return does.
"""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, TypeVar

from data_prep.common.errors import InputError

T = TypeVar("T")
U = TypeVar("U")
Pair = tuple[str, str]
Line = str | InputError  # its text, or why that cannot be read

MAX_LINE_BYTES = 1_000_000
BLOCK_BYTES = 1 << 16
BYTE_ORDER_MARKS = {  # UTF-32's comes first, because it begins like UTF-16's
    codecs.BOM_UTF32_LE: "UTF-32LE",
    codecs.BOM_UTF32_BE: "UTF-32BE",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
    codecs.BOM_UTF8: "UTF-8",
}
UNDECODABLE = "\udcff"  # replaces bytes that are not valid; no valid text holds this half of a surrogate pair
codecs.register_error("data_prep.undecodable", lambda error: (UNDECODABLE, error.end))  # type: ignore[attr-defined]


class TextFile:
    """A text file, or standard input if `path` is None.

    Args:
        path: The file.
        encoding: Its encoding, if it has no byte-order mark. Commands that have `--encoding` pass its value,
            and their messages then suggest it.
    """

    def __init__(self, path: Path | None, encoding: str | None = None) -> None:
        self.path, self.name, self._encoding = path, str(path or "standard input"), encoding or "UTF-8"
        self._advice = "save the file as UTF-8" + (", or give its --encoding" if encoding else "")

    def lines(self) -> Iterator[Line]:
        """Stream the lines. One that cannot be read comes as an error, and the reading goes on."""
        lines = _split_lines(self._blocks())
        for first in islice(lines, 1):
            if "\0" in first:  # then no line could be read rightly
                raise InputError(f"{self.name}, line 1: {self._checked(first)}")
            yield self._checked(first)
        yield from map(self._checked, lines)

    def text(self) -> str:
        """The whole content, with its byte-order mark and its own line ends."""
        text = "".join(self._blocks())
        list(self._valid(map(self._checked, _split_lines(iter([text])))))
        return text

    def valid_lines(self) -> Iterator[str]:
        """Stream the lines, and raise InputError at the first that cannot be read."""
        return self._valid(self.lines())

    def _valid(self, lines: Iterable[Line]) -> Iterator[str]:
        for number, line in enumerate(lines, start=1):
            if isinstance(line, InputError):
                raise InputError(f"{self.name}, line {number}: {line}")
            yield line

    def _checked(self, line: str) -> Line:
        if "\0" in line:
            return InputError(f"holds a NUL byte, as binary files and UTF-16 do; {self._advice}")
        try:
            if len(line.encode()) >= MAX_LINE_BYTES:
                return InputError(f"longer than {MAX_LINE_BYTES:,} bytes")
        except UnicodeEncodeError:
            return InputError(f"not valid {self._encoding}; {self._advice}")
        return line.removeprefix("\ufeff").rstrip("\r")

    def _blocks(self) -> Iterator[str]:
        """The decoded content in pieces. A pipe gives what it holds, without waiting for a full block."""
        try:
            with self._open() as file:
                first = file.read1(BLOCK_BYTES)
                marked = (name for mark, name in BYTE_ORDER_MARKS.items() if first.startswith(mark))
                self._encoding = next(marked, self._encoding)
                blocks = chain([first], iter(lambda: file.read1(BLOCK_BYTES), b"")) if first else []
                yield from codecs.iterdecode(blocks, self._encoding, "data_prep.undecodable")
        except (OSError, EOFError, UnicodeError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot read {self.name}: {cause}") from error

    def _open(self) -> AbstractContextManager[Any]:
        if self.path is None:
            return nullcontext(sys.stdin.buffer)
        return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")


def read_lines(path: Path | None) -> Iterator[str]:
    """Stream the lines of a file, or of standard input."""
    return TextFile(path).valid_lines()


def read_exact_lines(path: Path) -> list[str]:
    """The lines of a list of symbols. Unlike `read_lines`, it keeps a U+FEFF that begins a later line."""
    text = TextFile(path).text().removeprefix("\ufeff")
    return [line.rstrip("\r") for line in text.split("\n" if "\n" in text else "\r")]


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
    text = "".join(f"{line}\n" for line in lines)
    with writing(path):
        path.write_text(text, "utf-8", newline="\n")
    return path


@contextmanager
def writing(name: Path | str) -> Iterator[None]:
    """Name the file if the block fails to write it. The system's error for a full disk does not."""
    try:
        yield
    except BrokenPipeError:  # the reader has had enough, which is no fault
        raise
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror or error}") from error


def chunked(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def _split_lines(blocks: Iterator[str]) -> Iterator[str]:
    """The lines in pieces of text. Of a line that is too long, only enough to show that is kept."""
    first = ""
    for block in blocks:
        first += block
        if "\n" in block or len(first) > MAX_LINE_BYTES:
            break
    blocks = chain([first], blocks)
    if "\n" not in first and "\r" in first:
        blocks = (block.replace("\r", "\n") for block in blocks)
    rest = ""
    for block in blocks:
        *lines, rest = (rest[:MAX_LINE_BYTES] + block).split("\n")
        yield from lines
    if rest:
        yield rest
