"""The OpenAPI description as a plain page. FastAPI's own pages would load scripts from other hosts."""

import json
from html import escape
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse

HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>fairseq-control: endpoints</title>
<h1>Endpoints</h1><p>For programs: <a href="/openapi.json">openapi.json</a></p>"""

router = APIRouter(include_in_schema=False)


@router.get("/docs")
async def reference(request: Request) -> HTMLResponse:
    paths = request.app.openapi()["paths"]
    sections = [
        _section(f"{method.upper()} {path}", x) for path in paths for method, x in paths[path].items()
    ]
    return HTMLResponse(HEAD + "".join(sections), headers={"Content-Security-Policy": "default-src 'none'"})


def _section(title: str, operation: dict[str, Any]) -> str:
    inputs = {name: operation[name] for name in ("parameters", "requestBody") if name in operation}
    details = f"<details><summary>Input</summary><pre>{escape(json.dumps(inputs, indent=2))}</pre></details>"
    description = escape(operation.get("description", ""))
    return f"<h2>{escape(title)}</h2><p>{description}</p>{details if inputs else ''}"
