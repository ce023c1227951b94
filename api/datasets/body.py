"""Hold an upload to its limit while it streams in."""

from fastapi import Request
from starlette.types import Message

from api.problems import ApiError

# The form parser makes a trip to the thread pool for each piece that it is handed.
GATHERED_BYTES = 1 << 21


def capped(request: Request, most_bytes: int, advice: str) -> Request:
    """The same request, with a body that cannot be read past `most_bytes`."""
    received = 0

    def check(size: int) -> None:
        if size > most_bytes:
            detail = f"The upload is past the limit of {most_bytes:,} bytes. {advice}"
            raise ApiError(413, "too-large", detail)

    async def receive() -> Message:
        nonlocal received
        parts, enough = [], received + GATHERED_BYTES
        while (message := await request.receive())["type"] == "http.request":
            parts.append(message.get("body", b""))
            received += len(parts[-1])
            check(received)
            if received >= enough or not message.get("more_body"):
                return {**message, "body": b"".join(parts)}
        return message

    check(int(request.headers.get("content-length", 0)))
    return Request(request.scope, receive)
