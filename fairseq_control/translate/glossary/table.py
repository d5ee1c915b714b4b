"""Parsing a glossary from a table: TSV or CSV, as a spreadsheet saves it."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.subwords import normalise
from data_prep.languages import known_languages, language
from fairseq_control.translate.glossary.entries import Glossary

logger = logging.getLogger(__name__)

DELIMITERS = "\t;,"
MAX_ROWS_ABOVE_TITLES = 5
SOURCE_TITLE = r"(?:source|src|original)(?:[ _](?:term|text|string|word|language))?s?|terms?"
TARGET_TITLE = r"(?:target|tgt|translated)(?:[ _](?:term|text|string|word|language))?s?|translations?"

Languages = tuple[str, str]  # the codes of the source and the target language


class Row(NamedTuple):
    line: int
    cells: list[str]


class Columns(NamedTuple):
    source: int
    target: int
    languages: Languages | None = None  # as their titles say


def parse_glossary(text: str, languages: Languages | None = None, name: str = "the glossary") -> Glossary:
    """The glossary in the text of a TSV or CSV file.

    The terms are in the first two columns, unless a row of titles names others.

    Args:
        text: The table.
        languages: The model's source and target language. They choose among columns that are titled by
            language, in any order.
        name: What messages call the table.
    """
    rows = _rows(text.removeprefix("\ufeff"), name)
    columns, rows = _columns(rows, languages, name)
    line, incomplete = 0, []

    def entries() -> Iterator[tuple[str, str]]:
        nonlocal line
        for line, cells in rows:
            source, target = (cells[x] if x < len(cells) else "" for x in columns[:2])
            if source and target:
                yield source, target
            else:
                incomplete.append(line)

    try:
        glossary = Glossary(entries(), columns.languages)
    except InputError as error:
        raise InputError(f"{name}, line {line}: {error}") from error
    if not glossary:
        raise InputError(
            f"{name} has no terms: each line needs a source term and its translation, "
            "separated by a tab, a semicolon or a comma"
        )
    if incomplete:
        message = "%s: skipped %d of its rows, which lack a term or its translation; the first is on line %d"
        logger.warning(message, name, len(incomplete), incomplete[0])
    return glossary


def _rows(text: str, name: str) -> list[Row]:
    """The rows that are not empty, split at the delimiter that gives the most of them two cells."""
    if re.match(r"\s*(?:<\?xml|<tbx|<martif|[{\[]\s*[\"{\[])", text):
        raise InputError(f"{name} is XML or JSON, but a glossary is a table; export it as TSV or CSV")
    attempts = [_split(text, delimiter) for delimiter in DELIMITERS]
    rows, broken_line = max(attempts, key=lambda x: sum(len(row.cells) > 1 for row in x[0]))
    if broken_line:
        raise InputError(f"{name}, line {broken_line}: a quotation mark opens a cell, and none closes it")
    return rows


def _split(text: str, delimiter: str) -> tuple[list[Row], int | None]:
    """The rows without comments, up to the first that cannot be read, and the line of that one."""
    # The last line is lost in a cell if a quotation mark is left open.
    lines = io.StringIO(f"{text}\n\n", newline=None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line, cells = [], 1, [""]
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not re.match(r"# |sep=.?\Z", cells[0]):
                rows.append(Row(line, list(map(normalise, cells))))
            line = reader.line_num + 1
    except csv.Error:
        return rows, line
    return rows, rows[-1].line if cells and rows else None


def _columns(rows: list[Row], languages: Languages | None, name: str) -> tuple[Columns, list[Row]]:
    """Which columns hold the terms, and the rows below any titles."""
    may_be_entry = False  # after a row that may be one, only the model's own languages make titles
    for index, (line, cells) in enumerate(rows[: MAX_ROWS_ABOVE_TITLES + 1]):
        named = {_language_of(cell.lower()) for cell in cells}
        is_sure = languages and len(named & {language(code).code for code in languages}) == 2
        if (is_sure or not may_be_entry) and (columns := _titled(cells, languages, f"{name}, line {line}")):
            return columns, rows[index + 1 :]
        may_be_entry |= sum(map(bool, cells)) > 1
    filled = sorted({column for row in rows for column, cell in enumerate(row.cells) if cell})
    if filled and all(row.cells[filled[0] :][:1] == [""] or row.cells[filled[0]].isdigit() for row in rows):
        del filled[0]  # the rows are numbered
    return Columns(filled[0], filled[1]) if len(filled) > 1 else Columns(0, 1), rows


def _titled(cells: Sequence[str], languages: Languages | None, place: str) -> Columns | None:
    """The columns that these cells name, if they are titles."""
    titles = [cell.lower() for cell in cells]
    codes = list(map(_language_of, titles))
    named = list(dict.fromkeys(filter(None, codes)))
    if languages:
        wanted = [language(code) for code in languages]
        for record in wanted:  # "Deutsch" and "Englisch" begin with their three-letter codes
            if record.code not in codes:
                starts = record.three_letter_codes
                codes = [x or record.code * y.startswith(starts) for x, y in zip(codes, titles, strict=True)]
        source, target = (record.code for record in wanted)
        if source != target and source in codes and target in codes:
            return Columns(codes.index(source), codes.index(target), (source, target))
        if len(named) > 1 or (source != target == codes[0] and not any(codes[1:]) and named):
            raise InputError(
                f"{place}: the columns are {', '.join(named)}, but {source} and {target} are needed"
            )
    elif len(named) > 1:
        return Columns(codes.index(named[0]), codes.index(named[1]), (named[0], named[1]))
    sources, targets = (
        [column for column, title in enumerate(titles) if re.fullmatch(pattern, title)]
        for pattern in (SOURCE_TITLE, TARGET_TITLE)
    )
    return Columns(sources[0], targets[0]) if sources and targets else None


def _language_of(title: str) -> str:
    """The code of the language that a title such as "de", "de-AT", "German" or "Term (de)" names, if any."""
    match = re.fullmatch(r"(\w+?)(?:[-_]\w{2,4}| terms?)?(?: ?[(\[](\w+?)(?:[-_ ].*)?[)\]])?", title)
    for word in filter(None, match.groups() if match else ()):
        for record in known_languages():
            if word in (record.code, (record.name or "").lower()):
                return record.code
    return ""
