"""Hold an upload to its limit while it streams in."""

from fastapi import Request
from starlette.types import Message

from api.problems import ApiError


def capped(request: Request, most_bytes: int, advice: str) -> Request:
    """The same request, with a body that cannot be read past `most_bytes`."""
    received = 0

    def check(size: int) -> None:
        if size > most_bytes:
            detail = f"The upload is past the limit of {most_bytes:,} bytes. {advice}"
            raise ApiError(413, "too-large", detail)

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)
