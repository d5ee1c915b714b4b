"""Reading a file or a pipe, and noticing when a pipe pauses."""

import gzip
import os
import stat
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from queue import Empty, Queue
from threading import Thread
from typing import Any

from data_prep.common.errors import InputError
from data_prep.common.text import Line, TextFile

PAUSE_SECONDS = 0.005  # a pipe that is silent for this long has paused
QUEUED_LINES = 256  # how far a pipe is read ahead


class LineReader(TextFile):
    """Iterating over it gives each line of a file, or the reason why that line cannot be read.

    A pipe or a terminal is read by a thread. That shows when the writer pauses, on any operating system.
    """

    def __init__(self, path: Path | None, encoding: str | None = None) -> None:
        super().__init__(path, encoding)
        self.is_pipe = _is_pipe(path)
        self._queue: Queue[Line | None] = Queue(QUEUED_LINES)  # None ends it
        self._taken: list[Line | None] = []  # what `has_paused` took from the queue
        self._failure: Exception | None = None  # what ended the thread too soon

    def __iter__(self) -> Iterator[Line]:
        if not self.is_pipe:
            yield from self.lines()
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
            for line in self.lines():
                self._queue.put(line)
        except Exception as error:
            self._failure = error
        self._queue.put(None)

    def _open(self) -> AbstractContextManager[Any]:
        if self.is_pipe and not self.path:  # Python aborts on exit if a thread is waiting inside sys.stdin
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return super()._open()


def read_bytes(path: Path | None) -> bytes:
    """The whole content of a file, which may be `.gz`, or of standard input."""
    try:
        data = path.read_bytes() if path else sys.stdin.buffer.read()
        return gzip.decompress(data) if path and path.suffix.lower() == ".gz" else data
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path or 'standard input'}: {cause}") from error


def _is_pipe(path: Path | None) -> bool:
    """Whether reading may have to wait for a writer, as it never does for a regular file."""
    try:
        return not stat.S_ISREG((path.stat() if path else os.fstat(sys.stdin.fileno())).st_mode)
    except (OSError, ValueError):  # opening a missing file reports it; a replaced sys.stdin has no descriptor
        return False
