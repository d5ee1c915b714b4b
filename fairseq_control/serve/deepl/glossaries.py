"""Creating, reading, changing and deleting glossaries. In version 2, a glossary has only one dictionary."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import Field

from data_prep.common.errors import InputError
from fairseq_control.serve.deepl.parameters import LanguageCode, Parameters, body_schema, given
from fairseq_control.serve.glossaries import Pair, StoredGlossary, Summary, pair_of
from fairseq_control.serve.state import Shared
from fairseq_control.translate.glossary.entries import Glossary

Name = Annotated[str, Field(max_length=1024)]
Json = dict[str, Any]

# The routes are plain functions, which FastAPI runs in threads.
router = APIRouter(tags=["DeepL"])


class Dictionary(Parameters):
    source_lang: LanguageCode
    target_lang: LanguageCode
    entries: str
    entries_format: Literal["tsv", "csv"] = "tsv"


class NewV2(Dictionary):
    name: Name


class NewV3(Parameters):
    name: Name
    dictionaries: list[Dictionary]


class Changes(Parameters):
    name: Name | None = None
    dictionaries: list[Dictionary] = Field(default_factory=list)


@router.post("/v2/glossaries", status_code=201, openapi_extra=body_schema(NewV2))
def create_v2(state: Shared, new: Annotated[NewV2, given(NewV2)]) -> Json:
    """Create a glossary for one pair of languages."""
    return _as_v2(state.glossaries.create(new.name, _parsed([new])).summary)


@router.post("/v3/glossaries", status_code=201, openapi_extra=body_schema(NewV3))
def create_v3(state: Shared, new: Annotated[NewV3, given(NewV3)]) -> Json:
    """Create a glossary with a dictionary for each pair of languages."""
    return _as_v3(state.glossaries.create(new.name, _parsed(new.dictionaries)).summary)


@router.get("/v2/glossaries")
def list_v2(state: Shared) -> Json:
    """The glossaries that have one dictionary."""
    return {"glossaries": [_as_v2(x) for x in state.glossaries.summaries() if len(x.sizes) == 1]}


@router.get("/v3/glossaries")
def list_v3(state: Shared) -> Json:
    """All glossaries."""
    return {"glossaries": list(map(_as_v3, state.glossaries.summaries()))}


@router.get("/v2/glossaries/{id}")
def get_v2(state: Shared, id: str) -> Json:
    """A glossary's name, languages and size."""
    return _as_v2(state.glossaries.get(id).summary)


@router.get("/v3/glossaries/{id}")
def get_v3(state: Shared, id: str) -> Json:
    """A glossary's name, and the languages and size of each dictionary."""
    return _as_v3(state.glossaries.get(id).summary)


@router.get("/v2/glossaries/{id}/entries")
def entries_v2(state: Shared, id: str) -> Response:
    """A glossary's terms, as TSV."""
    glossary = state.glossaries.get(id)
    terms = glossary.dictionary(_only_pair(glossary.summary))
    return Response(_as_tsv(terms), media_type="text/tab-separated-values")


@router.get("/v3/glossaries/{id}/entries")
def entries_v3(state: Shared, id: str, source_lang: str, target_lang: str) -> Json:
    """One dictionary's terms, as TSV in a JSON object."""
    pair = pair_of(source_lang, target_lang)
    entries = _as_tsv(state.glossaries.get(id).dictionary(pair))
    return {"dictionaries": [_languages(pair) | {"entries": entries, "entries_format": "tsv"}]}


@router.delete("/v2/glossaries/{id}", status_code=204)
@router.delete("/v3/glossaries/{id}", status_code=204)
def delete(state: Shared, id: str) -> None:
    """Delete a glossary."""
    state.glossaries.delete(id)


@router.patch("/v3/glossaries/{id}", openapi_extra=body_schema(Changes))
def edit(state: Shared, id: str, changes: Annotated[Changes, given(Changes)]) -> Json:
    """Rename a glossary, or add terms to it. A source term that it has already gets the new translation."""
    added = _parsed(changes.dictionaries)

    def changed(old: StoredGlossary) -> StoredGlossary:
        merged = {pair: Glossary({**old.dictionaries.get(pair, {}), **x}) for pair, x in added.items()}
        return old._replace(name=changes.name or old.name, dictionaries={**old.dictionaries, **merged})

    return _as_v3(state.glossaries.change(id, changed).summary)


@router.put("/v3/glossaries/{id}/dictionaries", openapi_extra=body_schema(Dictionary))
def put_dictionary(state: Shared, id: str, dictionary: Annotated[Dictionary, given(Dictionary)]) -> Json:
    """Replace or add the dictionary for one pair of languages."""
    ((pair, terms),) = _parsed([dictionary]).items()
    state.glossaries.change(id, lambda old: old._replace(dictionaries={**old.dictionaries, pair: terms}))
    return _size(pair, len(terms))


@router.delete("/v3/glossaries/{id}/dictionaries", status_code=204)
def delete_dictionary(state: Shared, id: str, source_lang: str, target_lang: str) -> None:
    """Delete the dictionary for one pair of languages."""

    def changed(old: StoredGlossary) -> StoredGlossary:
        deleted = old.dictionary(pair_of(source_lang, target_lang))
        return old._replace(dictionaries={k: x for k, x in old.dictionaries.items() if x is not deleted})

    state.glossaries.change(id, changed)


def _parsed(dictionaries: Iterable[Dictionary]) -> dict[Pair, Glossary]:
    found = {}
    for dictionary in dictionaries:
        if (pair := pair_of(dictionary.source_lang, dictionary.target_lang)) in found:
            raise InputError(f"there are two dictionaries for {' to '.join(pair)}")
        try:
            found[pair] = Glossary(_entries(dictionary, pair))
        except csv.Error as error:
            raise InputError(f"the entries are not valid {dictionary.entries_format}: {error}") from error
        if not found[pair]:
            raise InputError(f"there are no entries for {' to '.join(pair)}")
    return found


def _entries(dictionary: Dictionary, pair: Pair) -> Iterator[tuple[str, str]]:
    """The protocol fixes the format, so nothing is guessed as it is in a spreadsheet's file.

    A row may go on with its two languages, and is skipped if they are others.
    """
    lines = io.StringIO(dictionary.entries.removeprefix("\ufeff"), newline=None)
    if dictionary.entries_format == "tsv":
        rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    else:
        rows = csv.reader(lines, strict=True)
    for cells in rows:
        if not "".join(cells).strip():
            continue
        if len(cells) not in (2, 4):
            raise InputError(f"entries, line {rows.line_num}: expected a source term and a target term")
        if not any(cells[2:]) or pair_of(*cells[2:]) == pair:
            yield cells[0], cells[1]


def _as_tsv(terms: Glossary) -> str:
    return "\n".join(map("\t".join, terms.items()))


def _as_v2(glossary: Summary) -> Json:
    pair = _only_pair(glossary)
    return _identity(glossary) | {"ready": True} | _size(pair, glossary.sizes[pair])


def _as_v3(glossary: Summary) -> Json:
    return _identity(glossary) | {"dictionaries": [_size(*x) for x in glossary.sizes.items()]}


def _only_pair(glossary: Summary) -> Pair:
    if len(glossary.sizes) != 1:
        raise InputError(f"glossary {glossary.id} has {len(glossary.sizes)} dictionaries; use /v3/glossaries")
    return next(iter(glossary.sizes))


def _identity(glossary: Summary) -> Json:
    return {"glossary_id": glossary.id, "name": glossary.name, "creation_time": glossary.created}


def _size(pair: Pair, count: int) -> Json:
    return _languages(pair) | {"entry_count": count}


def _languages(pair: Pair) -> Json:
    return {"source_lang": pair[0], "target_lang": pair[1]}
