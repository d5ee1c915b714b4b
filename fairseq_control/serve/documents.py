"""The endpoint that translates a whole subtitle file or catalogue. The page's file drop calls it."""

import json
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from pydantic import BaseModel, Field

from data_prep.common.errors import InputError
from fairseq_control.documents.translation import translate_document
from fairseq_control.formats.review import ReviewEntry, new_review
from fairseq_control.serve.models import named
from fairseq_control.serve.state import Shared
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.translator import Translator

router = APIRouter(prefix="/api", tags=["fairseq-control"])


class Upload(BaseModel, extra="forbid"):  # a misspelt field would otherwise do nothing
    """A file, and what is asked of its translation."""

    file: UploadFile = Field(description="SRT, WebVTT, ASS, SSA, PO, XLIFF or JSON")
    attr_weights: str = Field("", description="A request, such as politeness=polite,length=90%")
    glossary: str = Field("", description='A JSON object, such as {"account": "Konto"}')
    encoding: str = Field("", description="Of a file that neither is UTF-8 nor names its own")


class Document(BaseModel):
    """A translated file, and its review."""

    name: str = Field(description="A name for the file, with the target language")
    text: str = Field(description="The file's content. Save it as UTF-8, with its own line ends")
    summary: str = Field(description="One line of counts")
    failure: str | None = Field(description="Says how many cues or strings were not translated, if any")
    review: list[dict[str, str]] = Field(description=f"Rows with {', '.join(ReviewEntry._fields)}")
    review_csv: str = Field(description="The same rows, as --review writes them")


@router.post("/documents")
async def translate_file(
    upload: Annotated[Upload, Form(media_type="multipart/form-data")], state: Shared, model: str | None = None
) -> Document:
    """Translate a subtitle file or a catalogue into the same format."""
    data, name = await upload.file.read(), PurePosixPath(upload.file.filename or "").name or "file"

    def job(translator: Translator) -> Document:
        glossary, encoding = _glossary(upload.glossary), upload.encoding or None
        found = translate_document(
            translator, data, name, upload.attr_weights, glossary=glossary, encoding=encoding
        )
        return Document(
            name=translated_name(name, translator.source_lang, translator.target_lang),
            text=found.text,
            summary=found.summary,
            failure=found.failure,
            review=[entry._asdict() for entry in found.review],
            review_csv=_as_csv(found.review),
        )

    return await state.scheduler.run(named(state.models, model), job)


def translated_name(name: str, source_lang: str, target_lang: str) -> str:
    """Such as film.de.srt for film.srt or film.en.srt, de.json for en.json, app.de.po for app.pot."""
    path = PurePosixPath(name)
    parts = path.stem.split(".")
    if parts[-1].lower() == source_lang.lower():
        parts.pop()
    return ".".join([*parts, target_lang]) + (".po" if path.suffix.lower() == ".pot" else path.suffix)


def _glossary(text: str) -> Glossary | None:
    try:
        entries = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"the glossary is not valid JSON: {error}") from error
    return Glossary(entries) or None


def _as_csv(review: Iterable[ReviewEntry]) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder, "review.csv")
        with new_review(path) as add:
            for entry in review:
                add(entry)
        return path.read_bytes().decode()  # keeps the byte-order mark and the line ends
