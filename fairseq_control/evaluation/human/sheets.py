"""A rater's sheet: written as CSV, and read back as a spreadsheet saves it."""

import codecs
import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.formats.spreadsheet import new_spreadsheet

ITEM, ANSWER, SAME = "item", "answer", "same"
ANSWERS = {"a": "A", "b": "B", SAME: SAME, "tie": SAME}
DELIMITERS = ",;\t"


class Row(NamedTuple):
    place: str  # file and line
    item: str
    answer: str  # as typed


def write_sheet(path: Path, question: str, texts: Mapping[str, Mapping[str, str]]) -> None:
    with new_spreadsheet(path) as write_row:
        write_row([ITEM, *next(iter(texts.values())), f"{ANSWER}: {question} A, B or {SAME}"])
        for item, cells in texts.items():
            write_row([item, *cells.values(), ""])


def read_sheet(path: Path) -> Iterator[Row]:
    lines = io.StringIO(_decode(path), newline="").readlines()
    start, delimiter, columns = _find_header(path, lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    line = start + 1
    try:
        for cells in reader:
            item, answer = (cells[column].strip() if column < len(cells) else "" for column in columns)
            if (item or answer) and item.lower() != ITEM:  # sheets pasted together repeat the header
                yield Row(f"{path}, line {line}", item.lower(), answer)
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: broken quotation marks ({error}); save the sheet as CSV from a spreadsheet"
        ) from error


def _decode(path: Path) -> str:
    data = path.read_bytes()
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Items and answers are ASCII, so it does not matter in which code page the sentences were saved.
    text = data.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not a text file; save the sheet as CSV")
    return text


def _find_header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[int]]:
    """The index of the header line, its delimiter, and the columns of the item and the answer."""
    for delimiter in DELIMITERS:
        reader, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
        with suppress(csv.Error):  # the wrong delimiter can make one cell of the whole file
            for cells in reader:
                names = [cell.partition(":")[0].strip().lower() for cell in cells]
                if ITEM in names and names.count(ANSWER) > 1:
                    raise InputError(
                        f"{path}, line {start + 1}: two {ANSWER} columns; a sheet is for one rater"
                    )
                if ITEM in names and ANSWER in names:
                    return start, delimiter, [names.index(ITEM), names.index(ANSWER)]
                start = reader.line_num
    raise InputError(
        f"{path} has no header with the columns {ITEM} and {ANSWER}, between commas, semicolons or tabs"
    )
