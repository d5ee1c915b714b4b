"""Reading the lines of a file or a pipe, so that a bad line does not end the reading."""

import codecs
import gzip
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import IO

from data_prep.common.errors import InputError
from data_prep.common.text import MAX_LINE_BYTES

PAUSE_SECONDS = 0.005  # a pipe that is silent for this long has paused
QUEUED_LINES = 256  # how far a pipe is read ahead

Line = str | InputError  # its text, or why that cannot be read


class LineReader:
    """The lines of a UTF-8 file, plain or `.gz`, or of standard input if `path` is None.

    A pipe or a terminal is read by a thread. That shows when the writer pauses, on any operating system.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self.name = path, str(path or "standard input")
        self.is_pipe = _is_pipe(path)
        self._queue: Queue[Line | None] = Queue(QUEUED_LINES)  # None ends it
        self._taken: list[Line | None] = []  # what `has_paused` took from the queue
        self._failure: Exception | None = None  # what ended the thread too soon

    def __iter__(self) -> Iterator[Line]:
        if not self.is_pipe:
            yield from self._lines()
            return
        Thread(target=self._fill_queue, daemon=True).start()
        while (line := self._taken.pop() if self._taken else self._queue.get()) is not None:
            yield line
        if self._failure:
            raise self._failure

    def has_paused(self) -> bool:
        """Whether the next line has yet to be written. Its writer may be waiting for our answer."""
        if self.is_pipe and not self._taken:
            try:
                self._taken.append(self._queue.get(timeout=PAUSE_SECONDS))
            except Empty:
                return True
        return False

    def _fill_queue(self) -> None:
        try:
            for line in self._lines():
                self._queue.put(line)
        except Exception as error:
            self._failure = error
        self._queue.put(None)

    def _lines(self) -> Iterator[Line]:
        try:
            with self._open() as file:
                line = file.readline(MAX_LINE_BYTES + 1)
                self._check_first_line(line)
                while line:
                    yield _decoded(line)
                    while len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):
                        line = file.readline(MAX_LINE_BYTES + 1)  # skip the rest of a line that is too long
                    line = file.readline(MAX_LINE_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(
                f"cannot read {self.name}: {getattr(error, 'strerror', None) or error}"
            ) from error

    def _open(self) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
        if self.path:
            return gzip.open(self.path) if self.path.suffix.lower() == ".gz" else self.path.open("rb")
        if self.is_pipe:  # Python aborts on exit if a thread is still waiting inside sys.stdin
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return nullcontext(sys.stdin.buffer)

    def _check_first_line(self, line: bytes) -> None:
        """Refuse a file in which no line could be read rightly."""
        if line.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in line:
            raise InputError(f"{self.name}, line 1: this is UTF-16 or binary; save the file as UTF-8 text")
        if b"\r" in line.rstrip(b"\r") and not line.endswith(b"\n"):
            raise InputError(f"{self.name}: lines end in CR alone; save the file with LF or CRLF")


def _decoded(line: bytes) -> Line:
    if len(line) > MAX_LINE_BYTES:
        return InputError(f"longer than {MAX_LINE_BYTES:,} bytes")
    if b"\0" in line:
        return InputError("holds a NUL byte; save the file as UTF-8 text")
    try:
        return line.decode().removeprefix("\ufeff").rstrip("\r\n")
    except UnicodeDecodeError:
        return InputError("not valid UTF-8; save the file as UTF-8")


def _is_pipe(path: Path | None) -> bool:
    """Whether reading may have to wait for a writer, as it never does for a regular file."""
    try:
        return not stat.S_ISREG((path.stat() if path else os.fstat(sys.stdin.fileno())).st_mode)
    except (OSError, ValueError):  # opening a missing file reports it; a replaced sys.stdin has no descriptor
        return False
