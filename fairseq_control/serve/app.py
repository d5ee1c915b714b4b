"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from data_prep.common.errors import InputError
from fairseq_control import __version__
from fairseq_control.serve import api
from fairseq_control.serve.models import Models
from fairseq_control.serve.scheduler import Scheduler
from fairseq_control.serve.state import State

ROUTERS = [api.router]


def create_app(models: Models) -> FastAPI:
    state = State(models, Scheduler())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        state.scheduler.close()

    app = FastAPI(
        title="fairseq-control", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.state.shared = state
    for router in ROUTERS:
        app.include_router(router)
    for kind in (InputError, HTTPException):
        app.add_exception_handler(kind, _refusal)
    return app


async def _refusal(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"message": error.detail}, error.status_code, error.headers)
    return JSONResponse({"message": str(error)}, 400)
