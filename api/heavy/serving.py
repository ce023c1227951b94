"""What a process for heavy requests does: answer one request after another."""

import asyncio
import gc
import logging
from contextlib import suppress
from multiprocessing.connection import Connection

from fastapi import Request
from starlette.types import ASGIApp, Message, Scope

from api.app import create_bare_app
from api.heavy.bodies import PIECE_BYTES
from api.metrics.traffic import operation_of
from api.problems import respond
from worker.logs import configure_logging
from worker.settings import Settings

log = logging.getLogger(__name__)

# From 2.4, a streaming reply does not listen for the client's leaving. The API does that.
ASGI = {"type": "http", "http_version": "1.1", "asgi": {"version": "3.0", "spec_version": "2.4"}}


def serve(pipe: Connection) -> None:
    """Until the API closes the pipe, as it also does by being killed."""
    settings = Settings()
    configure_logging(settings)
    app = create_bare_app(settings, settings.open_store())
    gc.freeze()
    with suppress(EOFError, ConnectionError), asyncio.Runner() as runner:
        pipe.send({"type": "ready"})
        while True:
            scope = pipe.recv() | ASGI
            runner.run(_answer(app, scope, pipe))
            found = {"operation": operation_of(scope), "path_params": scope.get("path_params", {})}
            pipe.send({"type": "end", "scope": found})


async def _answer(app: ASGIApp, scope: Scope, pipe: Connection) -> None:
    async def receive() -> Message:
        pipe.send({"type": "receive"})
        message: Message = pipe.recv()
        return message

    async def send(message: Message) -> None:
        # In pieces, so that the API never copies much at once.
        body = message.get("body", b"")
        last = max(0, len(body) - 1) // PIECE_BYTES * PIECE_BYTES
        for at in range(0, last, PIECE_BYTES):
            pipe.send({**message, "body": body[at : at + PIECE_BYTES], "more_body": True})
        pipe.send({**message, "body": body[last:]} if last else message)

    try:
        await app(scope, receive, send)
    except Exception as error:
        # Starlette wraps an error that has a handler, if it comes up in the middle of a stream.
        cause = error.__cause__ if type(error) is RuntimeError else error
        refusal = await respond(Request(scope), cause if isinstance(cause, Exception) else error)
        await refusal(scope, receive, send)
        log.exception("A request failed.")
