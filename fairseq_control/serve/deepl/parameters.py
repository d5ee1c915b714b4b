"""Reading a call's parameters. DeepL's clients put them in the address, in a form, or in JSON."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, get_origin
from urllib.parse import parse_qsl

from fastapi import Depends, Request
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError
from pydantic_core import from_json
from starlette.exceptions import HTTPException

from data_prep.common.errors import InputError
from fairseq_control.serve.access import FORM, JSON, KEY_NAMES, media_type
from fairseq_control.serve.scheduler import check_size, prepared

MAX_OTHER_FIELDS = 100  # in a form, beside its texts

LanguageCode = Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,2}$")]


class Parameters(BaseModel):
    """A call's parameters. An unknown one is refused, as it might have been meant to change the result."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, protected_namespaces=())


def given(kind: type[Parameters]) -> Any:
    """A FastAPI dependency that reads parameters of this kind."""

    async def read(request: Request) -> Parameters:
        body = await request.body()
        return await prepared(len(body), lambda: _read(request, body, kind))

    return Depends(read)


def body_schema(kind: type[Parameters]) -> dict[str, Any]:
    """What OpenAPI should say of a call that takes these parameters in its body."""
    schema = kind.model_json_schema()
    schema = _inlined(schema, schema.pop("$defs", {}))
    return {"requestBody": {"required": True, "content": {x: {"schema": schema} for x in (JSON, FORM)}}}


def described(errors: Iterable[Mapping[str, Any]]) -> str:
    """The first of pydantic's errors, as a sentence."""
    error = next(iter(errors))
    name = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        return f"this server cannot honour the parameter {name}; leave it out"
    if error["type"] == "string_pattern_mismatch":
        return f"{name} is a language code, such as DE or EN-US"
    return f"{name}: {error['msg']}"


def _read(request: Request, body: bytes, kind: type[Parameters]) -> Parameters:
    body_type = media_type(request)
    if body and body_type not in (JSON, FORM):
        raise HTTPException(415, f"the body's Content-Type must be {JSON} or {FORM}")
    fields = _form_fields(request.scope["query_string"], kind)
    if body:
        fields |= _json_fields(body) if body_type == JSON else _form_fields(body, kind)
    # Some clients send every parameter, and leave those empty that they do not use.
    fields = {name: x for name, x in fields.items() if name not in KEY_NAMES and x not in (None, "", [])}
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise InputError(described(error.errors())) from error


def _json_fields(body: bytes) -> dict[str, Any]:
    try:
        fields = from_json(body.removeprefix(b"\xef\xbb\xbf"), cache_strings=False)
    except ValueError as error:
        raise InputError(f"the body is not valid JSON in UTF-8: {error}") from error
    if not isinstance(fields, dict):
        raise InputError("the body must be a JSON object")
    return fields


def _form_fields(form: bytes, kind: type[Parameters]) -> dict[str, Any]:
    check_size(form.count(b"&") - MAX_OTHER_FIELDS, 0)
    try:
        pairs = parse_qsl(form.decode(), keep_blank_values=True, errors="strict")
    except UnicodeError as error:
        raise InputError("the parameters are not in UTF-8") from error
    fields: dict[str, Any] = {}
    for name, value in pairs:
        if name in kind.model_fields and get_origin(kind.model_fields[name].annotation) is list:
            fields.setdefault(name, []).append(value)
        elif fields.setdefault(name, value) != value:
            raise InputError(f"{name} is given twice")
    return fields


def _inlined(schema: Any, definitions: Mapping[str, Any]) -> Any:
    """A schema with its references replaced, since they would point nowhere in the OpenAPI document."""
    if isinstance(schema, list):
        return [_inlined(x, definitions) for x in schema]
    if isinstance(schema, dict):
        schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
        return {name: _inlined(x, definitions) for name, x in schema.items()}
    return schema
