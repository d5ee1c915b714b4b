"""Our own endpoints: the health check, the models, and translating the objects of JSON lines."""

import asyncio
import json
from typing import Any, NamedTuple

from fastapi import APIRouter, Request, Response

from data_prep.common.errors import InputError
from fairseq_control.formats.json_lines import read_json_line, write_json_line
from fairseq_control.formats.lines import LineSettings
from fairseq_control.serve.access import JSON, KEY_NAMES, media_type
from fairseq_control.serve.glossaries import build_index
from fairseq_control.serve.models import Model, named
from fairseq_control.serve.scheduler import check_size, prepared
from fairseq_control.serve.state import Shared
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.segment import Result, Segment

JSON_LINES = ("application/jsonl", "application/x-ndjson")

OBJECT = {
    "type": "object",
    "required": ["text"],
    "properties": {
        "text": {"type": "string"},
        "id": {"description": "copied to the answer"},
        "attr_weights": {"type": "string"},
        "max_chars": {"type": "integer", "minimum": 1},
        "isometric": {"type": "boolean"},
        "glossary": {"type": "object", "additionalProperties": {"type": "string"}},
    },
    "additionalProperties": {"type": ["string", "number", "null"], "description": "a dial's value"},
}
BODIES = {
    JSON: {"schema": {"anyOf": [OBJECT, {"type": "array", "items": OBJECT}]}},
    JSON_LINES[0]: {"schema": {"type": "string"}},
}

router = APIRouter(tags=["fairseq-control"])


class Objects(NamedTuple):
    items: list[Segment | Result]  # an object that cannot be translated has its error result already
    is_one_object: bool


@router.head("/health", include_in_schema=False)
@router.get("/health")
async def health() -> dict[str, str]:
    """Answers once the models are loaded, however busy they are."""
    return {"status": "ok"}


@router.get("/api/models")
async def list_models(state: Shared) -> list[dict[str, Any]]:
    """Each model's name, languages and dials."""
    return [
        {
            "name": name,
            "source_lang": x.source_lang,
            "target_lang": x.target_lang,
            "attributes": x.attributes,
            "has_neutral": x.dials.has_neutral,
        }
        for name, x in state.models.items()
    ]


@router.post("/api/translate", openapi_extra={"requestBody": {"required": True, "content": BODIES}})
async def translate(
    request: Request, state: Shared, model: str | None = None, glossary_id: str | None = None
) -> Response:
    """Translate one object, a list of them, or JSON lines. The answer has the same form.

    Each answer has `text`, `score`, any `problem`, and `rephrased` and `free` if a limit changed it.
    In a list or in lines, an object that cannot be translated gets an `error`, and the others go on.
    """
    if unknown := request.query_params.keys() - {"model", "glossary_id", *KEY_NAMES}:
        raise InputError(f"{min(unknown)!r} belongs in each object, not in the address")
    chosen, body, kind = named(state.models, model), await request.body(), media_type(request)
    stored = (
        await asyncio.to_thread(state.glossaries.terms_for, [glossary_id], chosen) if glossary_id else None
    )
    objects = await prepared(len(body), lambda: _read(body, kind in JSON_LINES, chosen, stored))
    translated = iter(
        await state.scheduler.translate(chosen, [x for x in objects.items if isinstance(x, Segment)])
    )
    results = [x if isinstance(x, Result) else next(translated) for x in objects.items]
    lines = [write_json_line([result], with_nbest=False) for result in results]
    if kind in JSON_LINES:
        return Response("".join(f"{line}\n" for line in lines), media_type=kind)
    if objects.is_one_object and results[0].error:
        raise InputError(results[0].error)
    return Response(lines[0] if objects.is_one_object else f"[{', '.join(lines)}]", media_type=JSON)


def _read(body: bytes, is_lines: bool, model: Model, stored: Glossary | None) -> Objects:
    try:
        text = body.decode("utf-8-sig")
        value: Any = None if is_lines else json.loads(text)
    except (ValueError, RecursionError) as error:
        advice = f"JSON lines need the Content-Type {JSON_LINES[0]}"
        raise InputError(f"the body is not valid JSON in UTF-8: {error}. {advice}") from error
    is_one_object = not (is_lines or isinstance(value, list))
    if is_lines:
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    else:
        check_size(1 if is_one_object else len(value), 0)
        lines = [text] if is_one_object else list(map(json.dumps, value))
    check_size(len(lines), 0)
    items = [_read_line(line, model, stored) for line in lines]
    check_size(len(items), sum(len(x.text) for x in items if isinstance(x, Segment)))
    return Objects(items, is_one_object)


def _read_line(line: str, model: Model, stored: Glossary | None) -> Segment | Result:
    found = read_json_line(line, LineSettings(glossary=stored), model.parser)
    if isinstance(found, Result):
        return found
    if found[0].glossary:
        build_index(found[0].glossary, model)
    return found[0]
