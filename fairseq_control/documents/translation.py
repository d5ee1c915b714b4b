"""Translating a subtitle file or a catalogue into the same format."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.documents.decoding import decoded
from fairseq_control.formats import DOCUMENT_FORMATS, SUBTITLE_FORMATS
from fairseq_control.formats.recognition import ENDINGS, ending_of, format_in
from fairseq_control.formats.review import ReviewEntry
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.translator import Translator

HEAD_BYTES = 20_000  # how many are examined if the name does not show the format


class TranslatedDocument(NamedTuple):
    text: str  # the file's content, with its own line ends; write it as UTF-8
    format: str
    unit: str  # what its parts are called: "cues" or "strings"
    summary: str  # one line of counts
    problems: list[str]  # one for each part that is doubtful, or could not be translated
    review: list[ReviewEntry]  # one for each part that was rephrased or has a problem
    failure: str | None  # says how many parts could not be translated, if any


def translate_document(
    translator: Translator,
    data: bytes,
    name: str,
    attr_weights: str = "",
    *,
    format: str | None = None,
    encoding: str | None = None,
    keep: Sequence[str] = (),
    glossary: Glossary | None = None,
    beam: int = SearchOptions.beam,
    lenpen: float = SearchOptions.lenpen,
    subtitles: Mapping[str, Any] | None = None,
    existing: bytes | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> TranslatedDocument:
    """Translate a whole file. Any fault in it raises InputError.

    Args:
        translator: The model.
        data: The file's content.
        name: The file's name, for its ending and for error messages.
        attr_weights: The request for the whole file.
        format: One of `DOCUMENT_FORMATS`. By default the name or else the content shows it.
        encoding: That of a file without a byte-order mark. By default, what it declares, or UTF-8.
        keep: Terms not to translate.
        glossary: The translations that terms must get.
        beam: The beam size.
        lenpen: The length penalty.
        subtitles: For subtitles, further arguments of `translate_subtitles`, such as `limits`.
        existing: For JSON, the content of the target language's file. Its translations are kept.
        progress: For a catalogue, called now and then with the number of strings done and their total.
    """
    format = format or _format(data, name)
    if format not in DOCUMENT_FORMATS:
        raise InputError(f"{name} is not subtitles or a catalogue: {', '.join(DOCUMENT_FORMATS)}")
    if existing is not None and format != "json":
        raise InputError("--existing is for JSON; other catalogues hold their own translations")
    text = decoded(data, name, encoding, format)
    shared: dict[str, Any] = {"format": format, "name": name, "keep": keep, "glossary": glossary}
    shared |= {"beam": beam, "lenpen": lenpen}

    if format in SUBTITLE_FORMATS:
        from fairseq_control.subtitles.translation import translate_subtitles

        film = translate_subtitles(translator, text, attr_weights, **shared, **(subtitles or {}))
        unit, content, problems, review = "cues", film.text, film.problems, film.review
        summary = f"{film.fitting} of {film.cues} cues fit; {film.rephrased} rephrased"
        failed, fate = film.untranslated, "they keep their text"
    else:
        try:
            from fairseq_control.catalogues.translation import translate_catalogue
        except ModuleNotFoundError as error:
            raise InputError(f'catalogues need {error.name}: pip install ".[catalogues]"') from error

        old = None if existing is None else decoded(existing, "the file of existing translations", encoding)
        app = translate_catalogue(translator, text, attr_weights, **shared, existing=old, progress=progress)
        unit, content, problems, review = "strings", app.text, app.problems, app.review
        summary = f"{app.translated} strings translated, {app.kept} kept; {app.rephrased} rephrased"
        failed, fate = (
            app.untranslated,
            "they keep their text" if format == "json" else "they stay as they were",
        )
    failure = f"could not translate {failed:,} of the {unit}; {fate}" if failed else None
    summary += f", {len(problems)} reported"
    return TranslatedDocument(content, format, unit, summary, problems, review, failure)


def _format(data: bytes, name: str) -> str | None:
    return ENDINGS.get(ending_of(PurePath(name))) or format_in(
        data[:HEAD_BYTES].decode("utf-8-sig", "replace")
    )
