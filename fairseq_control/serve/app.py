"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from data_prep.common.errors import InputError
from fairseq_control import __version__
from fairseq_control.serve import apertium, api, documents, page, reference
from fairseq_control.serve.deepl import glossaries, languages, translating
from fairseq_control.serve.deepl.parameters import described
from fairseq_control.serve.gate import Gate, refusal
from fairseq_control.serve.glossaries import GlossaryStore
from fairseq_control.serve.models import Models
from fairseq_control.serve.settings import Settings
from fairseq_control.serve.state import State

ROUTERS = [
    api.router,
    documents.router,
    translating.router,
    languages.router,
    glossaries.router,
    apertium.router,
    reference.router,
    page.router,
]


def create_app(models: Models, settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    state = State(models, settings, GlossaryStore(settings.glossary_folder))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        state.scheduler.close()

    app = FastAPI(
        title="fairseq-control",
        version=__version__,
        description="A server that has a key needs the header `Authorization: Bearer KEY`.",
        responses={"4XX": {"description": "Refused. The field `message` says why."}},
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        # Traces would hold addresses and exceptions' messages, and so text and keys.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.shared = state
    for router in ROUTERS:
        app.include_router(router)
    for kind in (HTTPException, InputError, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(Gate, key=settings.key)
    return app


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return refusal(HTTPException(400, described(error.errors())))
    return refusal(error if isinstance(error, HTTPException) else HTTPException(400, str(error)))
