"""Glossary files: a source term and its translation on each line, as TSV or CSV."""

import os
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import TextFile
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.glossary.table import Languages, parse_glossary

WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def read_glossary(
    path: str | os.PathLike[str], languages: Languages | None = None, encoding: str | None = None
) -> Glossary:
    """The glossary in a file.

    Args:
        path: The file.
        languages: The model's source and target language. They choose among columns that are titled by
            language. Without them, the first two such columns are taken.
        encoding: The file's encoding, if it is not UTF-8 and has no byte-order mark.
    """
    if Path(path).suffix.lower() in WORKBOOKS:
        raise InputError(f"{path} is a workbook; save its sheet as CSV in UTF-8")
    return parse_glossary(TextFile(Path(path), encoding).text(), languages, str(path))
