"""The progress bar of `translate`."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def line_progress(file: Path | None, encoding: str) -> Iterator[Callable[[int], object]]:
    """Give a function that advances the bar by a number of lines.

    The bar is shown only if standard error is a terminal and the output is redirected.
    """
    if sys.stdout.isatty() or not sys.stderr.isatty():
        yield lambda lines: None
        return
    from tqdm.contrib.logging import tqdm_logging_redirect

    from fairseq_control.formats.reading import LineReader

    total = sum(1 for _ in LineReader(file, encoding)) if file and file.is_file() else None
    loggers = [logging.getLogger("fairseq_control")]
    with tqdm_logging_redirect(total=total, unit=" lines", leave=False, loggers=loggers) as bar:
        yield bar.update
