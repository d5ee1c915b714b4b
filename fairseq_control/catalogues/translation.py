"""Translating the strings that a catalogue lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.text import chunked
from fairseq_control.catalogues import nested_json, po, xliff
from fairseq_control.catalogues.access_keys import AccessKeys
from fairseq_control.catalogues.masking import Masked, masked
from fairseq_control.catalogues.messages import Catalogue, Languages, Message
from fairseq_control.catalogues.placeholders import damage
from fairseq_control.controls.request import DialValue, Request, needs_references
from fairseq_control.formats.review import ReviewEntry, problems_of, reason_for
from fairseq_control.search.options import SearchOptions
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.icu.branches import LEFT_UNTRANSLATED
from fairseq_control.translate.icu.syntax import has_choice
from fairseq_control.translate.oracle import NO_REFERENCE
from fairseq_control.translate.segment import Result, Segment
from fairseq_control.translate.translator import Translator

CHUNK_MESSAGES = 1000  # how many are translated at a time
READERS = {"po": po.read, "xliff": xliff.read, "json": nested_json.read}


class TranslatedCatalogue(NamedTuple):
    text: str  # the file's content
    translated: int  # how many strings got a translation; each plural form counts
    untranslated: int  # how many could not get one
    kept: int  # how many entries had one already
    rephrased: int
    problems: list[str]  # one for each string that is doubtful, or was not translated
    review: list[ReviewEntry]


def translate_catalogue(
    translator: Translator,
    text: str,
    attr_weights: str = "",
    *,
    format: str,
    name: str = "the catalogue",
    existing: str | None = None,
    keep: Sequence[str] = (),
    glossary: Glossary | None = None,
    beam: int = SearchOptions.beam,
    lenpen: float = SearchOptions.lenpen,
    progress: Callable[[int, int], object] | None = None,
) -> TranslatedCatalogue:
    """Translate the content of a "po", "xliff" or "json" file. `translate_document` explains the rest."""
    if translator.exact:
        raise InputError("--exact protects no placeholders, so it cannot translate a catalogue")
    blank = Segment("", _request(translator, attr_weights), keep=keep, glossary=glossary)
    catalogue = _read(text, format, name, Languages(*translator.languages), existing)
    keys = AccessKeys([message.text for message in catalogue.messages])
    results: list[Result] = []
    for chunk in chunked(catalogue.messages, CHUNK_MESSAGES):
        results += _translate(translator, chunk, keys, blank, SearchOptions(beam, lenpen))
        if progress:
            progress(len(results), len(catalogue.messages))

    broken = {x.entry for x, result in zip(catalogue.messages, results, strict=True) if result.error} - {None}
    for index, message in enumerate(catalogue.messages):
        if message.entry in broken and not results[index].error:
            results[index] = Result(error="another of its plural forms failed")

    problems, review = [], []
    for message, result in zip(catalogue.messages, results, strict=True):
        if own := problems_of(result):
            problems.append(f"{message.name}: {'; '.join(own)}")
        if reason := reason_for(result.is_rephrased, own):
            source, before, after = map(message.shown, (message.text, result.free or "", result.text))
            review.append(ReviewEntry(message.name, "", source, before, after, reason))
    failed, rephrased = sum(bool(x.error) for x in results), sum(x.is_rephrased for x in results)
    content = catalogue.write([None if x.error else x.text for x in results])
    return TranslatedCatalogue(
        content, len(results) - failed, failed, catalogue.kept, rephrased, problems, review
    )


def _read(text: str, format: str, name: str, languages: Languages, existing: str | None) -> Catalogue:
    if existing is not None:
        return nested_json.read(text, name, languages, existing)
    return READERS[format](text, name, languages)


def _request(translator: Translator, attr_weights: str) -> Request:
    """The user's request, with domain=software as the default if the model was trained for it."""
    default = {
        x.name: DialValue(x.levels["software"])
        for x in translator.dials.attributes
        if x.name == "domain" and x.level_counts.get("software")
    }
    request = translator.parser.parse(attr_weights, default)
    if needs_references(request):
        raise InputError(NO_REFERENCE)
    return request


def _translate(
    translator: Translator,
    messages: Sequence[Message],
    keys: AccessKeys,
    blank: Segment,
    options: SearchOptions,
) -> Iterator[Result]:
    """A result for each message. `blank` has all that their segments share."""
    lang = Languages(*translator.languages).target_tag("_")
    jobs: list[Segment | Result] = []
    for message in messages:
        try:
            source = masked(message, keys, lang)
            jobs.append(replace(blank, text=source.text, budget=_budget(message, source), id=source))
        except InputError as error:
            jobs.append(Result(error=f"the ICU message is not valid: {error}"))
    results = iter(translator.translate_segments([x for x in jobs if isinstance(x, Segment)], options))
    for message, job in zip(messages, jobs, strict=True):
        yield _checked(message, job, next(results), lang) if isinstance(job, Segment) else job


def _budget(message: Message, source: Masked) -> Budget | None:
    """The message's limit, corrected for the characters that masking adds or takes."""
    if not message.max_chars:
        return None
    return Budget(0, max(1, message.max_chars + len(source.text) - message.size(source.source)))


def _checked(message: Message, segment: Segment, result: Result, lang: str) -> Result:
    """The result in the catalogue's own terms, or an error if a program could not use it."""
    source: Masked = segment.id
    if error := result.error or next((x for x in result.problems if x.startswith(LEFT_UNTRANSLATED)), None):
        return Result(error=error)
    if not result.text.strip() and message.text.strip():
        return Result(error="the model wrote nothing")
    text = source.restored(result.text, lang)
    if error := damage(source.source, text, message.flags):
        return Result(error=f"{error}: {message.shown(text)!r}")
    problems = [*message.problems, *result.problems]
    if segment.budget and message.max_chars and not has_choice(text):
        problems = [x for x in problems if x != segment.budget.problem(result.text)]
        if message.size(text) > message.max_chars:
            problems.append(f"does not fit: {message.size(text)} characters for {message.max_chars}")
    return Result(text, problems=tuple(problems), free=result.free and source.restored(result.free, lang))
