"""Every error as an RFC 9457 problem that names its cause and place."""

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from stabcore.base.errors import InputError
from stabcore.base.problems import Fault, Problem, make_problem
from stabcore.store.errors import (
    NO_ROOM,
    DamagedError,
    FullError,
    InUseError,
    KeyReusedError,
    NotFoundError,
    QueueFullError,
    QuotaError,
    UnavailableError,
)

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"
MOST_FAULTS = 20
RETRY_AFTER = {429: {"Retry-After": "5"}, 503: {"Retry-After": "2"}}
# pydantic's error types that deserve a problem type of their own.
KINDS = {
    "extra_forbidden": "unknown-field",
    "missing": "missing-field",
    "union_tag_not_found": "missing-field",
    "json_invalid": "malformed-json",
}


class ApiError(Exception):
    """A refusal that only makes sense over HTTP."""

    def __init__(
        self,
        status: int,
        kind: str,
        detail: str,
        *,
        headers: Mapping[str, str] | None = None,
        **place: Any,
    ) -> None:
        super().__init__(detail)
        self.problem = make_problem(status, kind, detail, **place)
        self.headers = headers


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Describe a route's errors for OpenAPI."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    # The names of RFC 9110, which Python's own table has only from 3.13.
    names = {413: "Content Too Large", 422: "Unprocessable Content"}
    return {
        status: {"description": names.get(status, HTTPStatus(status).phrase), "content": content}
        for status in statuses
    }


def install_problem_handlers(app: FastAPI) -> None:
    expected = ApiError, InputError, RequestValidationError, HTTPException
    from_store = InUseError, KeyReusedError, NotFoundError, QueueFullError, QuotaError
    for error_type in (*expected, *from_store, DamagedError, UnavailableError, Exception):
        app.add_exception_handler(error_type, respond)


async def respond(_request: Request, error: Exception) -> Response:
    problem = _as_problem(error)
    fields = {"type": problem.type, "title": problem.title} | problem.model_dump(exclude_none=True)
    headers = error.headers if isinstance(error, ApiError | HTTPException) else None
    headers = headers or RETRY_AFTER.get(problem.status)
    return Response(json.dumps(fields), problem.status, headers, MEDIA_TYPE)


def _as_problem(error: Exception) -> Problem:
    match error:
        case ApiError():
            return error.problem
        case InputError():
            place = {"pointer": error.pointer, "row": error.row, "column": error.column}
            offers = {"candidates": error.candidates, "choices": error.choices}
            return make_problem(422, error.kind, str(error), **offers, **place)
        case RequestValidationError():
            return _invalid_request(error.errors(), error.body)
        case NotFoundError():
            return make_problem(404, "not-found", str(error))
        case InUseError():
            return make_problem(409, "in-use", str(error))
        case HTTPException(__cause__=OSError() as cause):  # FastAPI could not spool a form.
            return _as_problem(cause)
        case HTTPException():
            kind = HTTPStatus(error.status_code).name.lower().replace("_", "-")
            return make_problem(error.status_code, kind, error.detail)
        case KeyReusedError():
            kind = "idempotency-key-reused"
            return make_problem(422, kind, str(error), parameter="Idempotency-Key")
        case QueueFullError():
            return make_problem(429, "too-many-jobs", str(error))
        case QuotaError():
            return make_problem(403, "quota-exceeded", str(error))
        case ClientDisconnect():
            # Only the log sees it. The status is the one that nginx logs.
            return make_problem(499, "client-left", "The client closed the connection.")
        case DamagedError():
            log.error("%s", error)
            return make_problem(500, "damaged-data", str(error))
        case OSError() if NO_ROOM.search(str(error)):
            return _as_problem(FullError("temporary folder", error))
        case FullError():
            log.error("%r", error)
            return make_problem(507, "storage-full", f"{error} Deleting jobs makes room.")
        case UnavailableError():
            log.error("%r", error)
            return make_problem(503, "unavailable", f"{error} Try again.")
        case _:
            detail = "Stabcore failed on this request. The server's log has the details."
            return make_problem(500, "internal-error", detail)


def in_body(error: ValidationError, body: Any) -> RequestValidationError:
    """The error that FastAPI would have raised, had it parsed the body."""
    errors = [each | {"loc": ("body", *each["loc"])} for each in error.errors(include_url=False)]
    return RequestValidationError(errors, body=body)


def _invalid_request(errors: Sequence[Any], body: Any) -> Problem:
    if isinstance(body, bytes):
        detail = "Send the body as JSON, with the header Content-Type: application/json."
        return make_problem(415, "unsupported-media-type", detail)
    # A misspelt field explains a missing one, so it comes first.
    errors = sorted(errors, key=lambda error: error["type"] != "extra_forbidden")[:MOST_FAULTS]
    faults = [_fault(error, body) for error in errors]
    cause = errors[0].get("ctx", {}).get("error")
    kind = cause.kind if isinstance(cause, InputError) else KINDS.get(errors[0]["type"])
    others = faults if len(faults) > 1 else None
    return make_problem(422, kind or "invalid-field", **faults[0].model_dump(), errors=others)


def _fault(error: Mapping[str, Any], body: Any) -> Fault:
    source, *location = error["loc"]
    context = error.get("ctx", {})
    if error["type"] == "json_invalid":
        where = f" at character {location[0]}" if location else ""
        return Fault(detail=f"The body is not valid JSON: {context['error']}{where}.")
    message = _explain(error)
    if source != "body":
        return Fault(detail=f"{location[0]}: {message}", parameter=str(location[0]))

    path = _path_in(body, location, ends_in_gap=error["type"] == "missing")
    if "discriminator" in context:
        path.append(context["discriminator"].strip("'"))
    pointer = "".join(f"/{str(step).replace('~', '~0').replace('/', '~1')}" for step in path)
    return Fault(detail=f"{pointer or 'The body'}: {message}", pointer=pointer)


def _explain(error: Mapping[str, Any]) -> str:
    context = error.get("ctx", {})
    match error["type"]:
        case "extra_forbidden":
            return "There is no such field."
        case "union_tag_not_found":
            return "Field required."
        case "model_attributes_type" | "model_type":
            return "Input should be an object."
        case "is_instance_of" if context["class"] == "UploadFile":
            return "This field must hold a file, not text. With curl, write -F file=@PATH."
        case "union_tag_invalid":
            return f"{context['tag']!r} is not one of {context['expected_tags']}."
        case "literal_error" | "enum":
            return f"{error['input']!r:.80} is not one of {context['expected']}."
        case _:
            return f"{error['msg'].removeprefix('Value error, ').rstrip('.')}."


def _path_in(body: Any, location: Sequence[int | str], *, ends_in_gap: bool) -> list[int | str]:
    """Keep the steps that lead through the body, and drop pydantic's names for union members."""
    path = []
    for step in location[:-1] if ends_in_gap else location:
        if (isinstance(body, Mapping) and step in body) or (
            isinstance(body, list) and isinstance(step, int)
        ):
            path.append(step)
            body = body[step]  # type: ignore[index]
    return [*path, *location[-1:]] if ends_in_gap else path
