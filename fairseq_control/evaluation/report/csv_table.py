"""Writes a table as CSV, with each number in a column of its own."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fairseq_control.evaluation.report.tables import Cell, Table
from fairseq_control.formats.spreadsheet import new_spreadsheet

NO_FIGURE = ("–", "baseline")  # what the page shows where there is no number

Column = list[str | float]  # its title, then its cells


def write_csv(table: Table, path: Path) -> None:
    columns: list[Column] = []
    for index, title in enumerate(_distinct(table.titles)):
        cells = [row[index] for row in table.rows]
        columns += _number_columns(title, cells) or [[title, *_texts(cells)]]
    with new_spreadsheet(path) as write_row:
        for row in zip(*columns, strict=True):
            write_row(row)


def _distinct(titles: Sequence[str]) -> Iterator[str]:
    """Complete a title that is used twice, such as "p", with the last one before it that is not."""
    subject = ""
    for title in titles:
        is_repeated = titles.count(title) > 1
        yield f"{subject} {title}".strip() if is_repeated else title
        subject = subject if is_repeated else title


def _number_columns(title: str, cells: Sequence[Cell]) -> list[Column]:
    """A column for each kind of number in these cells. The first kind keeps the title as it is."""
    kinds = dict.fromkeys(kind for cell in cells for kind in cell.numbers)
    return [
        [f"{title} {kind}" if index else title, *(cell.numbers.get(kind, "") for cell in cells)]
        for index, kind in enumerate(kinds)
    ]


def _texts(cells: Sequence[Cell]) -> Iterator[str]:
    """Each cell's text. Every row gets all its labels, so that the rows can be sorted and filtered."""
    text = ""
    for cell in cells:
        text = text if cell.is_ditto else " ".join(cell.lines)
        yield "" if cell.is_figure and text in NO_FIGURE else text
