"""Our own endpoints: the models, and translating the objects of JSON lines."""

import json
from itertools import islice
from typing import Any

from fastapi import APIRouter, Request, Response

from data_prep.common.errors import InputError
from fairseq_control.formats.json_lines import read_json_line, write_json_line
from fairseq_control.formats.lines import LineSettings
from fairseq_control.serve.models import named
from fairseq_control.serve.state import Shared
from fairseq_control.translate.segment import Result

router = APIRouter(prefix="/api", tags=["fairseq-control"])


@router.get("/models")
async def list_models(state: Shared) -> list[dict[str, Any]]:
    """Each model's name, languages and dials."""
    return [
        {"name": name, "source_lang": x.source_lang, "target_lang": x.target_lang, "attributes": x.attributes}
        for name, x in state.models.items()
    ]


@router.post("/translate")
async def translate(request: Request, state: Shared, model: str | None = None) -> Response:
    """Translate a list of objects."""
    chosen = named(state.models, model)
    try:
        objects = await request.json()
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from error
    parsed = [read_json_line(json.dumps(x), LineSettings(), chosen.parser) for x in objects]
    segments = [x for own in parsed if not isinstance(own, Result) for x in own]
    results = iter(await state.scheduler.translate(chosen, segments))
    lines = [
        write_json_line([x] if isinstance(x, Result) else list(islice(results, 1)), False) for x in parsed
    ]
    return Response(f"[{', '.join(lines)}]", media_type="application/json")
