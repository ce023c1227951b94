"""Refuses a request body that is larger than its route could need."""

from fastapi import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from api.problems import ApiError, respond

MEGABYTE = 1_000_000
# Uploads are streamed, and their route has a limit of its own.
LIMITS = {"/v1/datasets": None, "/v1/measures": 100 * MEGABYTE}


class BodyLimit:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        limit = LIMITS.get(scope["path"], MEGABYTE) if request.method == "POST" else MEGABYTE
        declared = int(request.headers.get("content-length", 0))
        if limit is None or (declared <= limit and "transfer-encoding" not in request.headers):
            return await self._app(scope, receive, send)

        # A chunked body shows its size only as it comes.
        messages: list[Message] = []
        size = 0
        while max(size, declared) <= limit and (not messages or messages[-1].get("more_body")):
            messages.append(await receive())
            size += len(messages[-1].get("body", b""))
        if max(size, declared) > limit:
            detail = f"This route takes a body of at most {limit // MEGABYTE} MB."
            refusal = await respond(request, ApiError(413, "body-too-large", detail))
            return await refusal(scope, receive, send)

        messages.reverse()

        async def replay() -> Message:
            return messages.pop() if messages else await receive()

        return await self._app(scope, replay, send)
