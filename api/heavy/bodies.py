"""Takes in a request's body, and refuses one that is larger than its route could need."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from tempfile import SpooledTemporaryFile
from typing import IO

from anyio import move_on_after, to_thread
from fastapi import Request

from api.access.paths import route_path
from api.problems import ApiError
from stabcore.readers import LIMITS
from stabcore.store.errors import unavailable

MEGABYTE = 1_000_000
LISTS_BYTES = 100 * MEGABYTE
PIECE_BYTES = 1 << 20
# A body counts among its owner's requests, so one that has stopped coming must give up its place.
STALLED_SECONDS = 30
LISTS = re.compile(r"/v1/(measures|jobs/[^/]+/tasks/[^/]+/answer)")
UPLOADS = re.compile(
    r"/v1/(datasets(/json)?|console/sheets?|jobs/[^/]+/(predictions|validation|sites))"
)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


@asynccontextmanager
async def spooled(request: Request) -> AsyncIterator[IO[bytes]]:
    """The whole body: in memory if it is small, or else in a temporary file that has no name."""
    limit, refusal = _limit(request)
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    body = SpooledTemporaryFile(PIECE_BYTES)  # noqa: SIM115
    try:
        gathered = bytearray()
        async for piece in _pieces(request):
            gathered += piece
            if body.tell() + len(gathered) > limit:
                raise refusal
            if gathered and (len(gathered) >= PIECE_BYTES or not piece):
                await to_thread.run_sync(_write, body, gathered)
                gathered.clear()
        body.seek(0)
        yield body
    finally:
        with suppress(OSError):  # On a full disk, closing fails as the write did.
            body.close()


async def _pieces(request: Request) -> AsyncIterator[bytes]:
    """The last is empty."""
    stream, piece = request.stream(), None
    while piece != b"":
        with move_on_after(STALLED_SECONDS) as wait:
            piece = await anext(stream)
        if wait.cancelled_caught or piece is None:
            detail = f"Nothing more of the body came for {STALLED_SECONDS} seconds. Send it again."
            raise ApiError(408, "body-stalled", detail, headers={"Connection": "close"})
        yield piece


def _write(body: IO[bytes], piece: bytearray) -> None:
    try:
        body.write(piece)
        body.flush()
    except OSError as error:
        raise unavailable("temporary folder", error) from error


def _limit(request: Request) -> tuple[int, ApiError]:
    path = route_path(request.scope)
    if not UPLOADS.fullmatch(path):
        limit = LISTS_BYTES if LISTS.fullmatch(path) else MEGABYTE
        detail = f"This route takes a body of at most {limit // MEGABYTE} MB."
        return limit, ApiError(413, "body-too-large", detail)
    if media_type(request) == "multipart/form-data":
        limit, advice = LIMITS.file_bytes, "Leave out features that you do not need."
    else:
        limit, advice = LIMITS.json_bytes, "Send a file instead of JSON."
    detail = f"The upload is past the limit of {limit:,} bytes. {advice}"
    return limit, ApiError(413, "too-large", detail)
