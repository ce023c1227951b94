import hashlib
import json
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request, Response

from api.dependencies import CurrentStore, CurrentSweeper
from api.jobs import service
from api.jobs.schemas import Job, JobRequest
from api.paging import Page, Paging, page_of_rows
from api.problems import ApiError, problems
from stabcore.store.errors import KeyReusedError
from stabcore.store.jobs import Idempotency
from stabcore.store.tables import JobRow

router = APIRouter(prefix="/jobs", tags=["jobs"], responses=problems(422))

POLL_AGAIN = {"Retry-After": "1"}
ACCEPTED_HEADERS = {
    "Location": {"description": "The job's address.", "schema": {"type": "string"}},
    "Retry-After": {"description": "Seconds until the next poll.", "schema": {"type": "integer"}},
}


def _named_job(job_id: str, store: CurrentStore) -> JobRow:
    return store.jobs.get(job_id)


NamedJob = Annotated[JobRow, Depends(_named_job)]


async def _idempotency(
    request: Request,
    key: Annotated[
        str | None,
        Header(
            alias="Idempotency-Key",
            pattern=r"^[ -~]{1,255}$",
            description="Your name for this submission. Sent again, it returns the same job.",
        ),
    ] = None,
) -> Idempotency | None:
    if key is None:
        return None
    try:
        # The order of the fields and the spacing do not make another request.
        canonical = json.dumps(await request.json(), sort_keys=True)
    except (ValueError, RecursionError):
        return None  # The body's own check is about to refuse it.
    return Idempotency(key, hashlib.sha256(canonical.encode()).hexdigest())


@router.post(
    "", status_code=202, responses={202: {"headers": ACCEPTED_HEADERS}, **problems(400, 415)}
)
def submit_job(
    body: JobRequest,
    request: Request,
    response: Response,
    store: CurrentStore,
    sweeper: CurrentSweeper,
    idempotency: Annotated[Idempotency | None, Depends(_idempotency)],
) -> Job:
    """Queue a study. Whatever can be known to be wrong is a 422 here, not a failed job later."""
    try:
        job = service.submit(store, body, idempotency)
    except KeyReusedError as error:
        raise ApiError(
            422, "idempotency-key-reused", str(error), parameter="Idempotency-Key"
        ) from error
    sweeper.nudge()
    response.headers["Location"] = request.url_for("get_job", job_id=job.id).path
    response.headers.update(POLL_AGAIN)
    return Job.of(job)


@router.get("")
def list_jobs(paging: Paging, store: CurrentStore) -> Page[Job]:
    """Newest first."""
    return page_of_rows(paging, store.jobs.newest, Job.of)


@router.get("/{job_id}", responses=problems(404))
async def get_job(job: NamedJob, response: Response) -> Job:
    """Poll this until `done` is true."""
    if not job.status.done:
        response.headers.update(POLL_AGAIN)
    return Job.of(job)


@router.post("/{job_id}/cancel", responses=problems(404))
def cancel_job(job: NamedJob, store: CurrentStore) -> Job:
    """Stop a job. Safe to repeat; a job that is done stays as it is."""
    return Job.of(store.jobs.cancel(job.id))


@router.delete("/{job_id}", status_code=204, responses=problems(404))
def delete_job(job: NamedJob, store: CurrentStore) -> None:
    """Erase a job and all that it stored, stopping it first if need be."""
    store.jobs.delete(job.id)
    store.trash.empty()
