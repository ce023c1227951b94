"""Hands heavy requests to their processes.

A body is taken in whole before its request gets a process, and a reply is sent after it has given
the process back. So a slow client holds none, except through a long download.
"""

import asyncio
import re
from collections.abc import Callable
from typing import IO

import anyio
from fastapi import Request
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.access.paths import route_path
from api.heavy.bodies import PIECE_BYTES, spooled
from api.heavy.process import HeavyProcess
from api.heavy.turns import Turns
from api.problems import ApiError, respond
from stabcore.store.errors import UnavailableError

HEAVY = re.compile(r"POST /v1/(?!jobs/[^/]+/cancel$)|GET /v1/jobs/[^/]+/(?!(result|webhook)$)")
PASSED_ON = "method", "scheme", "server", "root_path", "path", "query_string", "headers", "state"
# A longer reply is sent as it is made, to a client that takes each piece within the time.
HELD_BYTES = 64 << 20
STALLED_SECONDS = 60


def is_heavy(scope: Scope) -> bool:
    """Whatever has a body, or works through a job's outputs."""
    return bool(HEAVY.match(f"{scope['method']} {route_path(scope)}"))


class HeavyRequests:
    def __init__(self, app: ASGIApp, turns: Turns, on_job_queued: Callable[[], None]) -> None:
        self._app, self._turns, self._on_job_queued = app, turns, on_job_queued

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not is_heavy(scope):
            return await self._app(scope, receive, send)
        request = Request(scope, receive)
        reply, owner = _Reply(request, send), request.state.owner
        try:
            with self._turns.admitted(owner):
                async with spooled(request) as body, self._turns.turn(owner) as process:
                    wanted = not await request.is_disconnected()
                    if wanted:
                        await _relay(scope, body, process, reply)
            if not wanted:
                raise ClientDisconnect
            if reply.status == 202:
                self._on_job_queued()
            await reply.flush()
        except (ApiError, ClientDisconnect, TimeoutError, UnavailableError) as error:
            # Once a reply has begun, all that can be done is to leave it unfinished.
            if not reply.begun:
                await (await respond(request, error))(scope, receive, send)
        except asyncio.CancelledError:
            # The server is stopping, and this request's time to finish is up.
            if reply.begun:
                raise
            refusal = ApiError(503, "unavailable", "The service is stopping. Try again.")
            await (await respond(request, refusal))(scope, receive, send)
        return None


class _Reply:
    def __init__(self, request: Request, send: Send) -> None:
        self._request, self._send = request, send
        self._held: list[Message] = []
        self._size = 0
        self.status, self.begun = 0, False

    async def add(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            # A second start is an error that came up while the first reply was being made.
            if self.begun:
                raise ClientDisconnect
            self._held, self._size, self.status = [], 0, message["status"]
        self._held.append(message)
        self._size += len(message.get("body", b""))
        if self._size > HELD_BYTES:
            if await self._request.is_disconnected():
                raise ClientDisconnect
            await self.flush()

    async def flush(self) -> None:
        self.begun = True
        while self._held:
            with anyio.fail_after(STALLED_SECONDS):
                await self._send(self._held.pop(0))


async def _relay(scope: Scope, body: IO[bytes], process: HeavyProcess, reply: _Reply) -> None:
    """Carry ASGI's messages both ways. The process adds two: a call for the body, and the end."""
    await process.send({name: scope[name] for name in PASSED_ON})
    while (message := await process.receive())["type"] != "end":
        if message["type"] == "receive":
            piece = await anyio.to_thread.run_sync(body.read, PIECE_BYTES)
            more = len(piece) == PIECE_BYTES
            await process.send({"type": "http.request", "body": piece, "more_body": more})
        else:
            await reply.add(message)
    scope.update(message["scope"])
