"""The progress bar of `translate`."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tqdm import tqdm


@contextmanager
def _bar(unit: str) -> Iterator["tqdm | None"]:
    """Give a bar if standard error is a terminal and the output is redirected, and otherwise None."""
    if sys.stdout.isatty() or not sys.stderr.isatty():
        yield None
        return
    from tqdm.contrib.logging import tqdm_logging_redirect

    loggers = [logging.getLogger("fairseq_control")]
    with tqdm_logging_redirect(unit=f" {unit}", leave=False, loggers=loggers) as bar:
        yield bar


@contextmanager
def line_progress(file: Path | None, encoding: str) -> Iterator[Callable[[int], object]]:
    """Give a function that advances the bar by a number of lines."""
    from fairseq_control.formats.reading import LineReader

    with _bar("lines") as bar:
        if bar is not None and file and file.is_file():
            bar.reset(sum(1 for _ in LineReader(file, encoding)))
        yield (lambda lines: None) if bar is None else bar.update


@contextmanager
def string_progress() -> Iterator[Callable[[int, int], None]]:
    """Give a function that shows how many of a catalogue's strings are done."""

    def show(done: int, total: int) -> None:
        if bar is not None:
            bar.total = total
            bar.update(done - bar.n)

    with _bar("strings") as bar:
        yield show
