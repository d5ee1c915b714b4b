"""The list of terms that are not to be translated: one on each line."""

import csv
import re
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines

# These may also be part of a term, so they show columns only if every line has the same one.
SEPARATORS = (r",(?! )", ";", "=", r"\|", "->|→")


def read_terms(path: Path) -> list[str]:
    """The terms of a file. A glossary is refused, as none of its lines would ever match."""
    lines = {number: line.strip() for number, line in enumerate(read_lines(path), start=1) if line.strip()}
    is_csv = path.suffix.lower() == ".csv"
    shared = [x for x in SEPARATORS if all(re.search(rf"\S\s?(?:{x})\s?\S", line) for line in lines.values())]
    terms = []
    for number, line in lines.items():
        cells = _csv_cells(line) if is_csv else line.split("\t")
        if len(cells) > 1 or (shared and len(lines) > 1 and not is_csv):
            raise InputError(
                f"{path}, line {number}: this has several columns, but --keep-file takes one term on each "
                "line, which stays untranslated. If the whole line is the term, give it with --keep"
            )
        terms += cells
    return terms


def _csv_cells(line: str) -> list[str]:
    """The cells that are not empty, whichever delimiter the spreadsheet wrote."""
    line = line[: csv.field_size_limit()].replace("\r", " ")
    cells = max((next(csv.reader([line], delimiter=delimiter)) for delimiter in ",;\t"), key=len)
    if re.fullmatch(r'"(?:[^"]|"")*"[,;\t]*', line):  # one quoted cell, which may hold any delimiter
        cells = next(csv.reader([line.rstrip(",;\t")]))
    return [cell.strip() for cell in cells if cell.strip()]
