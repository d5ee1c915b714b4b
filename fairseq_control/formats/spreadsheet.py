"""Writing a CSV file that a spreadsheet opens rightly."""

import csv
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import writing

FORMULA_STARTS = tuple("=+-@＝＋－＠")
MAX_CELL_CHARACTERS = 32_000  # Excel spills a cell of over 32,767 into the next rows


@contextmanager
def new_spreadsheet(path: Path) -> Iterator[Callable[[Iterable[str | float]], None]]:
    """Give a function that writes a row. The rows become the file `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is a folder or a device")
    target = path.resolve()
    partial = target.with_name(f".{target.name}.partial-{os.getpid()}")
    with writing(path):  # Without a byte-order mark, Excel does not read the file as UTF-8.
        file = partial.open("w", encoding="utf-8-sig", errors="replace", newline="")
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)  # a bare semicolon could split a cell

    def write_row(cells: Iterable[str | float]) -> None:
        with writing(path):
            writer.writerow(_as_text(cell) if isinstance(cell, str) else cell for cell in cells)

    try:
        yield write_row
        with writing(path):
            file.close()
            partial.replace(target)
    finally:
        with suppress(OSError):  # on a full disk, closing fails as the write did
            file.close()
        partial.unlink(missing_ok=True)


def _as_text(cell: str) -> str:
    """Escape a cell that a spreadsheet would run as a formula, and cut one that it could not hold."""
    cell = cell.replace("\0", "\ufffd")
    if len(cell) > MAX_CELL_CHARACTERS:
        cell = cell[:MAX_CELL_CHARACTERS] + "…"
    return f"'{cell}" if cell.lstrip().startswith(FORMULA_STARTS) else cell
