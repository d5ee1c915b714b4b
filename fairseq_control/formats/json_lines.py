"""JSON lines: each line is an object with a text and, optionally, its own request, budget, glossary and id.

The `id` of these segments is a dict of the fields to copy to the output, because null is a valid id too.
"""

import json
from collections.abc import Sequence
from typing import Any

from data_prep.common.errors import InputError
from fairseq_control.controls.request import RequestParser
from fairseq_control.formats.lines import LineSettings, read_line
from fairseq_control.translate.glossary.entries import Glossary
from fairseq_control.translate.segment import Result, Segment, Translation

EXPECTED = 'expected an object with a string under "text"'


def read_json_line(line: str, settings: LineSettings, parser: RequestParser) -> list[Segment] | Result:
    """A segment for each request of `settings`, changed by the line's own fields, or else an error result."""
    if not line.strip():
        return read_line(line, settings)
    copied = None
    try:
        fields = _object(line)
        copied = {"id": fields.pop("id")} if "id" in fields else None
        if not isinstance(text := fields.pop("text", None), str):
            raise InputError(EXPECTED)
        limits = {name: fields.pop(name) for name in ("max_chars", "isometric") if name in fields}
        if isinstance(most := limits.get("max_chars"), float) and most.is_integer():
            limits["max_chars"] = int(most)  # pandas writes 40.0 in a column that has gaps
        if limits.get("max_chars") is not None or limits.get("isometric"):
            settings = settings._replace(max_chars=None, isometric=False)  # the line has a budget of its own
        if (terms := fields.pop("glossary", None)) is not None:
            if not isinstance(terms, dict):
                raise InputError('glossary is an object such as {"account": "Konto"}')
            settings = settings._replace(glossary=Glossary(terms))
        written = fields.pop("attr_weights", None) or ""
        requests = [parser.parse(written, default, fields.items()) for default in settings.requests]
        return read_line(text, settings._replace(requests=requests, **limits), copied)
    except InputError as error:
        return Result(error=str(error), id=copied)


def write_json_line(results: Sequence[Result], with_nbest: bool) -> str:
    """An object with the translation, or with `variants` if there are several requests."""
    objects = [_result_fields(result, with_nbest) for result in results]
    fields = objects[0] if len(objects) == 1 else {"variants": objects}
    return json.dumps((results[0].id or {}) | fields, ensure_ascii=False)


def _object(line: str) -> dict[str, Any]:
    try:
        fields = json.loads(line)
        # Refuse what could not be written again: half a surrogate pair, or 1e999, which is read as infinity.
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}") from error
    if not isinstance(fields, dict):
        raise InputError(EXPECTED)
    return fields


def _result_fields(result: Result, with_nbest: bool) -> dict[str, Any]:
    if result.error:
        return {"error": result.error}
    nbest = {"nbest": list(map(_translation_fields, result.nbest))} if with_nbest else {}
    rephrased = {} if result.free is None else {"rephrased": True, "free": result.free}
    return _translation_fields(result.best) | rephrased | nbest


def _translation_fields(translation: Translation) -> dict[str, Any]:
    problem = {"problem": translation.problem} if translation.problem else {}
    return {"text": translation.text, "score": round(translation.score, 4), **problem}
