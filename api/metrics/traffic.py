"""Times, counts and logs requests."""

import logging
import time
from http import HTTPMethod

from prometheus_client import Histogram
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)

BUCKETS = (0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60)


def request_histogram() -> Histogram:
    return Histogram(
        "stabcore_http_request_seconds",
        "Time that this API process took to answer.",
        ("method", "operation", "status"),
        buckets=BUCKETS,
        registry=None,
    )


def operation_of(scope: Scope) -> str:
    """The name of the route that answered, here or in a process for heavy requests."""
    return str(scope.get("operation") or getattr(scope.get("route"), "name", "none"))


class Traffic:
    """Records the operation's name and never the URL, whose query may hold users' text."""

    def __init__(self, app: ASGIApp, histogram: Histogram) -> None:
        self._app, self._histogram = app, histogram

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), 500

        async def note_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self._app(scope, receive, note_status)
        finally:
            self._record(scope, status, time.perf_counter() - began)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        operation = operation_of(scope)
        self._histogram.labels(method, operation, status).observe(seconds)
        # Polls would drown all else.
        level = logging.DEBUG if method in ("GET", "HEAD") and status < 400 else logging.INFO
        if log.isEnabledFor(level):
            fields = {"method": method, "operation": operation, "status": status}
            fields |= {"ms": round(1000 * seconds, 1), "owner": scope.get("state", {}).get("owner")}
            ids = scope.get("path_params", {}) if status < 400 else {}
            log.log(level, "Answered a request.", extra=fields | ids)
