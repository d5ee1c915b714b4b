"""What every request passes through: checks of access and size, a watch on its client, and the log."""

import asyncio
import json
import logging
import traceback
from collections.abc import Awaitable
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fairseq_control.serve.access import FORM, check_key, check_site, media_type
from fairseq_control.serve.scheduler import too_busy

MAX_BODY_BYTES, MAX_HELD_BYTES = 10_000_000, 200_000_000  # of one request, and of all together
UPLOAD_SECONDS = 60
HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store", "X-Frame-Options": "DENY"}

logger = logging.getLogger(__name__)


def refusal(error: HTTPException) -> Response:
    """An error in DeepL's form. It is ASCII, because its message may quote text that is not valid Unicode."""
    content = json.dumps({"message": error.detail})
    return Response(content, error.status_code, error.headers, "application/json")


class Gate:
    """ASGI middleware. The application gets a request only once its whole body has arrived."""

    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self.app, self._key, self._held_bytes = app, key, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        has_answered = False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered, headers = True, MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if message["status"] >= 400:
                    logger.info("%s: status %d", _route(scope), message["status"])
            await send(message)

        try:
            with suppress(ClientDisconnect):
                await self._admit(Request(scope, receive), answer)
        except HTTPException as error:
            await refusal(error)(scope, receive, answer)
        except Exception as error:
            # An exception's message may quote the text, so only its type and its place are logged.
            frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
            logger.error("%s failed with %s:\n%s", _route(scope), type(error).__name__, frames)
            if not has_answered:
                await refusal(HTTPException(500, "the server failed; its log says where"))(
                    scope, receive, answer
                )

    async def _admit(self, request: Request, send: Send) -> None:
        check_site(request, self._key is not None)
        is_form = media_type(request) == FORM  # which may hold the key
        if not is_form:
            check_key(request, self._key)
        chunks: list[bytes] = []
        try:
            try:
                await asyncio.wait_for(self._read(request, chunks), UPLOAD_SECONDS)
            except asyncio.TimeoutError as error:
                message = f"the request did not arrive within {UPLOAD_SECONDS} seconds"
                raise HTTPException(408, message, {"Connection": "close"}) from error
            chunks[:] = [body := b"".join(chunks)]
            if is_form:
                check_key(request, self._key, body)
            await _while_connected(self.app(request.scope, _replaying(body), send), request.receive)
        finally:
            self._held_bytes -= sum(map(len, chunks))

    async def _read(self, request: Request, chunks: list[bytes]) -> None:
        size = 0
        async for chunk in request.stream():
            size += len(chunk)
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"a request may have at most {MAX_BODY_BYTES:,} bytes")
            if chunk and self._held_bytes + len(chunk) > MAX_HELD_BYTES:
                raise too_busy()
            chunks.append(chunk)
            self._held_bytes += len(chunk)


def _replaying(body: bytes) -> Receive:
    messages: asyncio.Queue[Message] = asyncio.Queue()
    messages.put_nowait({"type": "http.request", "body": body})
    return messages.get


async def _while_connected(handling: Awaitable[None], receive: Receive) -> None:
    """Handle a request, but cancel that if its client goes."""
    handler, watcher = asyncio.ensure_future(handling), asyncio.ensure_future(receive())
    try:
        await asyncio.wait([handler, watcher], return_when=asyncio.FIRST_COMPLETED)
        if handler.done():
            handler.result()
    finally:
        handler.cancel()
        watcher.cancel()
        await asyncio.gather(handler, watcher, return_exceptions=True)


def _route(scope: Scope) -> str:
    """The route as we declared it. The address that was asked for may hold text or a key."""
    return getattr(scope.get("route"), "path", "a request")
