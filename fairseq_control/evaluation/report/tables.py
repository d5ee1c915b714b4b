"""Reads the tables out of the report's page, so that every section's can be saved in other formats.

The macros of page.html put each number in a `data` element, whose class says what kind of number it is.
"""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

_LINE_BREAK = "\0"  # stands for <br> while the white space of the page's source is collapsed


@dataclass
class Cell:
    is_figure: bool  # a `td`; a `th` holds a label or a sentence
    is_sentence: bool
    span: int
    raw_text: str = ""
    numbers: dict[str, float] = field(default_factory=dict)  # by kind, such as mean or low; not rounded

    @property
    def lines(self) -> list[str]:
        """The text as the page shows it."""
        if self.is_sentence:
            return [self.raw_text]
        return [re.sub(r"[ \n]+", " ", line).strip() for line in self.raw_text.split(_LINE_BREAK)]

    @property
    def is_ditto(self) -> bool:
        """Whether this is a label that is left blank because the row above has the same."""
        return not (self.is_figure or self.is_sentence or self.raw_text.strip())


Row = list[Cell]


@dataclass
class Table:
    name: str  # its section, its test set and its own name, as far as it has them
    header: Row = field(default_factory=list)
    groups: list[list[Row]] = field(default_factory=list)  # the page draws a line between groups of rows

    @property
    def titles(self) -> list[str]:
        return [cell.lines[0] for cell in self.header]

    @property
    def rows(self) -> list[Row]:
        return [row for group in self.groups for row in group]


def read_tables(page: str) -> list[Table]:
    """The page's tables. All rows of a table have as many cells as its longest."""
    reader = _TableReader()
    reader.feed(page)
    for table in reader.tables:
        rows = [table.header, *table.rows]
        width = max(map(len, rows))
        for row in rows:
            row += [_blank() for _ in range(width - len(row))]
    return reader.tables


def _blank() -> Cell:
    return Cell(is_figure=True, is_sentence=False, span=1)


class _TableReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self._section = self._set = ""
        self._row: Row = []
        self._cell: Cell | None = None

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        self._set = attributes.get("data-set", self._set)
        if tag == "h2":
            self._section, self._set = attributes.get("id", ""), ""
        elif tag == "table":
            parts = self._section, self._set, attributes.get("data-name")
            self.tables.append(Table("-".join(filter(None, parts))))
        elif tag == "tbody":
            self.tables[-1].groups.append([])
        elif tag == "tr":
            self._start_row(self.tables[-1])
        elif tag in ("th", "td"):
            is_sentence = "text" in attributes.get("class", "").split()
            self._cell = Cell(tag == "td", is_sentence, int(attributes.get("colspan", 1)))
        elif tag == "br":
            self.handle_data(_LINE_BREAK)
        elif tag == "data" and self._cell:
            self._cell.numbers[attributes["class"]] = float(attributes["value"])

    def handle_endtag(self, tag: str) -> None:
        if tag in ("th", "td") and self._cell:
            self._row += [self._cell, *(_blank() for _ in range(self._cell.span - 1))]
            self._cell = None

    def handle_data(self, data: str) -> None:
        if self._cell:
            self._cell.raw_text += data

    def _start_row(self, table: Table) -> None:
        """The first row is the header."""
        self._row = [] if table.header else table.header
        if table.header:
            table.groups = table.groups or [[]]
            table.groups[-1].append(self._row)
