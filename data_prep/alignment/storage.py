"""The table file: one compressed `.npz` of plain arrays, the same for both aligners."""

import os
import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from data_prep.alignment.corpus import ClosedVocabulary, Vocabulary
from data_prep.alignment.table import Table
from data_prep.common.errors import InputError

FORMAT = "fairseq-control alignment"
VERSION = 1


def write(path: Path, kind: str, source: Vocabulary, target: Vocabulary, table: Table) -> None:
    partial = path.parent / f".{path.name}.partial-{os.getpid()}"
    try:
        try:
            with partial.open("wb") as file:
                np.savez_compressed(
                    file,
                    format=FORMAT,
                    version=VERSION,
                    kind=kind,
                    source_words=np.frombuffer(b"\n".join(source), np.uint8),
                    target_words=np.frombuffer(b"\n".join(target), np.uint8),
                    **table._asdict(),
                )
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error


def read(path: Path) -> tuple[str, ClosedVocabulary, ClosedVocabulary, Table]:
    damaged = InputError(f"{path} is not an alignment table, or is damaged")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if str(arrays["format"]) != FORMAT:
                raise damaged
            if (version := int(arrays["version"])) > VERSION:
                raise InputError(
                    f"{path} has table format {version}, but this release reads up to {VERSION}; "
                    "upgrade fairseq-control"
                )
            kind = str(arrays["kind"])
            source = ClosedVocabulary(arrays["source_words"].tobytes().split())
            target = ClosedVocabulary(arrays["target_words"].tobytes().split())
            table = Table(
                arrays["starts"].astype(np.int64),
                arrays["sources"].astype(np.int32),
                arrays["log_probs"].astype(np.float32),
                arrays["floor"].astype(np.float32),
                float(arrays["tension"]),
            )
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except (BadZipFile, EOFError, KeyError, RuntimeError, TypeError, ValueError, zlib.error) as error:
        raise damaged from error
    # A repeated word would leave ids beyond the vocabulary's size.
    numbered = all(max(words.values(), default=0) < words.size for words in (source, target))
    if not (numbered and table.fits(source.size, target.size)):
        raise damaged
    return kind, source, target, table
