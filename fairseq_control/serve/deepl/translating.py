"""Translating text, XML and HTML."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from data_prep.common.errors import InputError
from data_prep.languages import language
from fairseq_control.serve.deepl.markup import Part, Run, TagRules, parts_of
from fairseq_control.serve.deepl.parameters import LanguageCode, Parameters, body_schema, given
from fairseq_control.serve.routing import Formality, model_for, request_for
from fairseq_control.serve.scheduler import check_size, prepared
from fairseq_control.serve.state import Shared
from fairseq_control.translate.segment import Result, Segment
from fairseq_control.translate.sentences import split_sentences

MAX_GLOSSARY_IDS = 5
CUT_AT_TAGS = "the model could not place the tags, so the text between them was translated piece by piece"

Translate = Callable[[Sequence[str]], Awaitable[list[Result]]]

router = APIRouter(tags=["DeepL"])


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _comma_separated(value: Any) -> Any:
    if not (isinstance(values := _as_list(value), list) and all(isinstance(x, str) for x in values)):
        return value
    return ",".join(values).replace(",", " ").split()


Names = Annotated[list[str], BeforeValidator(_comma_separated), Field(default_factory=list)]


class Translation(Parameters):
    text: Annotated[list[str], BeforeValidator(_as_list)]
    target_lang: LanguageCode
    source_lang: LanguageCode | None = None
    formality: Formality = "default"
    attr_weights: str = Field("", description="not DeepL's: a request such as length=85%")
    glossary_id: str | None = None
    glossary_ids: Annotated[Names, Field(max_length=MAX_GLOSSARY_IDS)]
    split_sentences: Annotated[Literal["0", "1", "nonewlines"], BeforeValidator(str)] | None = None
    tag_handling: Literal["xml", "html"] | None = None
    outline_detection: bool = True
    ignore_tags: Names
    splitting_tags: Names
    non_splitting_tags: Names
    show_billed_characters: bool = False
    # A pair of languages has one model here. DeepL's third choice insists on a better one.
    model_type: Literal["latency_optimized", "prefer_quality_optimized"] | None = None
    # These change nothing: the layout is always preserved, and tags are handled in one way.
    preserve_formatting: bool = False
    tag_handling_version: Literal["v1", "v2"] = "v1"
    enable_beta_languages: bool = False


@router.post("/v2/translate", openapi_extra=body_schema(Translation))
async def translate(state: Shared, asked: Annotated[Translation, given(Translation)]) -> dict[str, Any]:
    """Translate texts. Beside DeepL's fields, a doubtful translation has a `problem`."""
    characters = sum(map(len, asked.text))
    check_size(len(asked.text), characters)
    model = model_for(state, asked.source_lang, asked.target_lang)
    request = request_for(state, model, asked.formality, asked.attr_weights)
    if asked.glossary_id and asked.glossary_ids:
        raise InputError("give glossary_id or glossary_ids, not both")
    ids = [asked.glossary_id] if asked.glossary_id else asked.glossary_ids
    glossary = await asyncio.to_thread(state.glossaries.terms_for, ids, model) if ids else None
    rules = _tag_rules(asked)
    splitting = asked.split_sentences or ("nonewlines" if asked.tag_handling == "html" else "1")

    async def translate_texts(texts: Sequence[str]) -> list[Result]:
        texts = texts if splitting == "1" else list(map(_unwrapped, texts))
        if splitting == "0":
            await prepared(characters, lambda: _check_are_single_sentences(texts, model.source_lang))
        return await state.scheduler.translate(model, [Segment(x, request, glossary=glossary) for x in texts])

    if rules:
        documents = await prepared(characters, lambda: list(_documents(asked.text, rules)))
        results = await _translate_markup(documents, translate_texts)
    else:
        results = await translate_texts(asked.text)
    for number, result in enumerate(results, 1):
        if result.error:
            raise InputError(f"text {number}: {result.error}")
    state.characters += characters
    source_lang = language(model.source_lang).code.upper()
    return {"translations": [_answer(asked, source_lang, *x) for x in zip(asked.text, results, strict=True)]}


def _tag_rules(asked: Translation) -> TagRules | None:
    lists = asked.ignore_tags, asked.splitting_tags, asked.non_splitting_tags
    if not asked.tag_handling:
        if any(lists):
            raise InputError("ignore_tags, splitting_tags and non_splitting_tags need tag_handling")
        return None
    is_html = asked.tag_handling == "html"
    ignored, splitting, non_splitting = ({x.lower() if is_html else x for x in own} for own in lists)
    return TagRules(is_html, ignored, splitting, non_splitting, asked.outline_detection or is_html)


def _documents(texts: Sequence[str], rules: TagRules) -> Iterator[list[Part]]:
    for number, text in enumerate(texts, 1):
        try:
            yield parts_of(text, rules)
        except InputError as error:
            raise InputError(f"text {number}: {error}") from error


async def _translate_markup(documents: Sequence[Sequence[Part]], translate: Translate) -> list[Result]:
    """A result for each document. A run whose tags do not come through is translated again, in pieces."""
    runs = [part for parts in documents for part in parts if isinstance(part, Run)]
    results, failed = await translate([run.text for run in runs]), {}
    for row, (run, result) in enumerate(zip(runs, results, strict=True)):
        if (text := run.restored(result.text)) is not None:
            results[row] = replace(result, text=text)
        elif not result.error:
            failed[row] = run.apart()
    if failed:
        for row, again in zip(failed, await _translate_markup([*failed.values()], translate), strict=True):
            results[row] = replace(again, problems=(*again.problems, CUT_AT_TAGS))
    found = iter(results)
    return [_joined([next(found) if isinstance(x, Run) else Result(x) for x in own]) for own in documents]


def _joined(results: Sequence[Result]) -> Result:
    problems = dict.fromkeys(problem for result in results for problem in result.problems)
    error = next((x.error for x in results if x.error), None)
    return Result("".join(x.text for x in results), problems=tuple(problems), error=error)


def _unwrapped(text: str) -> str:
    """The text with a space for each line end between words. An empty line still ends a paragraph."""
    return re.sub(r"(?<=\S)[ \t\r]*\n[ \t]*(?=\S)", " ", text)


def _check_are_single_sentences(texts: Sequence[str], lang: str) -> None:
    if any(sum(bool(sentence) for _, sentence in split_sentences(x, lang, lang)) > 1 for x in texts):
        raise InputError("split_sentences=0: this server cannot translate several sentences as one")


def _answer(asked: Translation, source_lang: str, text: str, result: Result) -> dict[str, Any]:
    optional = {
        "billed_characters": len(text) if asked.show_billed_characters else None,
        "model_type_used": asked.model_type and "latency_optimized",
        "tag_handling_version": asked.tag_handling and asked.tag_handling_version,
        "problem": result.best.problem,
    }
    fields = {name: value for name, value in optional.items() if value is not None}
    return {"detected_source_language": source_lang, "text": result.text, **fields}
