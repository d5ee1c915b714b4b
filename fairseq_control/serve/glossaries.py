"""The glossaries that clients create. Each is one JSON file, so they outlast the server."""

import logging
import os
import re
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from starlette.exceptions import HTTPException

from data_prep.common.errors import InputError
from data_prep.common.files import read_versioned, write_versioned
from data_prep.languages import language
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.translator import Translator

FORMAT, VERSION = "fairseq-control glossary", 1
MAX_GLOSSARIES, QUOTA_EXCEEDED = 1000, 456  # DeepL's limit and status, which Weblate expects
LOADED_GLOSSARIES = 32

Pair = tuple[str, str]  # the codes of a source and a target language, as in their records
T = TypeVar("T")

logger = logging.getLogger(__name__)


class Summary(NamedTuple):
    id: str
    name: str
    created: str
    sizes: Mapping[Pair, int]


class StoredGlossary(NamedTuple):
    """A named glossary, with a dictionary for each pair of languages."""

    id: str
    name: str
    created: str  # in ISO 8601
    dictionaries: Mapping[Pair, Glossary]

    @property
    def summary(self) -> Summary:
        return Summary(self.id, self.name, self.created, {k: len(x) for k, x in self.dictionaries.items()})

    def dictionary(self, pair: Pair, status_if_missing: int = 404) -> Glossary:
        if pair not in self.dictionaries:
            raise HTTPException(status_if_missing, f"glossary {self.id} has no terms for {' to '.join(pair)}")
        return self.dictionaries[pair]


def pair_of(source_lang: str, target_lang: str) -> Pair:
    return language(source_lang).code, language(target_lang).code


def build_index(glossary: Glossary, translator: Translator) -> None:
    """Index a glossary now, and not while other requests of a batch wait for it."""
    glossary.find("", language(translator.source_lang))


class GlossaryStore:
    """A folder of glossaries. Its methods read and write files, so call them outside the event loop."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing = threading.Lock()

    def summaries(self) -> list[Summary]:
        """Oldest first. A damaged file hides no other."""
        found = []
        for path in self.folder.glob("*.json"):
            try:
                with suppress(FileNotFoundError):  # it has just been deleted
                    found.append(_summary(path, _stamp(path)))
            except InputError:
                logger.warning("skipped %s, which is damaged or from a later release", path)
        return sorted(found, key=lambda x: x.created)

    def get(self, id: str) -> StoredGlossary:
        return self._with_file(id, lambda path: _loaded(path, _stamp(path)))

    def terms_for(self, ids: Sequence[str], translator: Translator) -> Glossary:
        """These glossaries' terms for a model's languages. Where they disagree, the earlier one wins."""
        pair = pair_of(translator.source_lang, translator.target_lang)
        first, *others = (self.get(id).dictionary(pair, 400) for id in ids)
        if others:
            first = Glossary({k: term for own in reversed([first, *others]) for k, term in own.items()})
        build_index(first, translator)
        return first

    def create(self, name: str, dictionaries: Mapping[Pair, Glossary]) -> StoredGlossary:
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
        with self._writing:
            if len(list(self.folder.glob("*.json"))) >= MAX_GLOSSARIES:
                raise HTTPException(QUOTA_EXCEEDED, f"there are {MAX_GLOSSARIES:,} glossaries; delete some")
            return self._write(StoredGlossary(str(uuid.uuid4()), name, now, dictionaries))

    def change(self, id: str, changed: Callable[[StoredGlossary], StoredGlossary]) -> StoredGlossary:
        with self._writing:
            return self._write(changed(self.get(id)))

    def delete(self, id: str) -> None:
        with self._writing:
            self._with_file(id, Path.unlink)

    def _with_file(self, id: str, action: Callable[[Path], T]) -> T:
        if re.fullmatch(r"[0-9a-f-]{36}", id):  # so that it names no file elsewhere
            with suppress(FileNotFoundError, NotADirectoryError):
                return action(self.folder / f"{id}.json")
        raise HTTPException(404, f"there is no glossary {id!r}")

    def _write(self, glossary: StoredGlossary) -> StoredGlossary:
        dictionaries = [
            {"source_lang": source, "target_lang": target, "entries": dict(terms)}
            for (source, target), terms in glossary.dictionaries.items()
        ]
        fields = {"name": glossary.name, "created": glossary.created, "dictionaries": dictionaries}
        scratch = self.folder / f".{glossary.id}.partial-{os.getpid()}"
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_versioned(scratch, FORMAT, VERSION, fields)
            with scratch.open("r+b") as file:
                os.fsync(file.fileno())
            scratch.replace(self.folder / f"{glossary.id}.json")
        except OSError as error:
            with suppress(OSError):
                scratch.unlink()
            raise HTTPException(507, f"cannot write to {self.folder}: {error.strerror}") from error
        return glossary


def _stamp(path: Path) -> object:
    """Differs for each version of a file, so that servers which share a folder see each other's changes."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns, status.st_size


def _read(path: Path) -> StoredGlossary:
    with read_versioned(path, FORMAT, VERSION) as fields:
        dictionaries = {
            pair_of(x["source_lang"], x["target_lang"]): Glossary(x["entries"])
            for x in fields["dictionaries"]
        }
        return StoredGlossary(path.stem, str(fields["name"]), str(fields["created"]), dictionaries)


@lru_cache(LOADED_GLOSSARIES)
def _loaded(path: Path, stamp: object) -> StoredGlossary:
    return _read(path)


@lru_cache(2 * MAX_GLOSSARIES)
def _summary(path: Path, stamp: object) -> Summary:
    return _read(path).summary
