"""Keeps every translation of an evaluation, and saves them as text files that any scorer can read."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from data_prep.common.text import write_lines
from fairseq_control.evaluation.bootstrap import Json
from fairseq_control.evaluation.corpus import Corpus, Lines, Rows, texts_of
from fairseq_control.evaluation.experiment.models import Model
from fairseq_control.evaluation.experiment.names import FileNames

FOLDER = "translations"


class Entry(NamedTuple):
    """One model's translations of a corpus, or of some of its rows, under one request."""

    set_name: str
    corpus: Corpus
    model: Model
    mode: str
    request: str
    lines: Lines


def save_translations(entries: list[Entry], report: Path) -> list[Json]:
    """Write REPORT/translations/SET/SYSTEM-SEED/MODE.txt. Return the list of the files for results.json."""
    names: dict[Path, FileNames] = defaultdict(FileNames)

    def inside(folder: Path, name: str, key: object) -> Path:
        folder.mkdir(exist_ok=True)
        return folder / names[folder].of(name, key)

    index: dict[Path, Json] = {}
    for set_name, corpus, model, mode, request, lines in entries:
        set_folder = inside(report / FOLDER, set_name, id(corpus))
        if not set_folder.exists():
            set_folder.mkdir()
            _write_corpus(set_folder / "test", corpus, corpus.rows)
        model_folder = inside(set_folder, f"{model.system}-{model.seed}", id(model))
        stem, rows = inside(model_folder, mode, mode), sorted(lines)
        file = write_lines(Path(f"{stem}.txt"), texts_of(lines, rows))
        if len(rows) < len(corpus.rows):
            _write_corpus(stem, corpus, rows)
        index[file] = {
            "set": set_name,
            "system": model.system,
            "seed": model.seed,
            "mode": mode,
            "request": request,
            "sentences": len(rows),
            "file": file.relative_to(report).as_posix(),
        }
    return list(index.values())


def _write_corpus(stem: Path, corpus: Corpus, rows: Rows) -> None:
    """Write the sources and references of these rows, and their line numbers in the user's files."""
    numbers = list(map(str, corpus.lines))
    columns = {"source": corpus.sources, "reference": corpus.references, "lines": numbers}
    for ending, column in columns.items():
        write_lines(Path(f"{stem}.{ending}"), (column[row] for row in rows))
