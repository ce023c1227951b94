import hashlib
import json
from contextlib import suppress
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from api.dependencies import CurrentSettings, CurrentStore
from api.jobs import service
from api.jobs.polls import Polls
from api.jobs.schemas import Estimate, JobQuery, JobRequest, SubmitQuery, WebhookInfo, present_job
from api.paging import Page, page_of_rows
from api.problems import problems
from stabcore.base.resources import Job
from stabcore.store.descriptions import for_each
from stabcore.store.errors import NotFoundError, UnavailableError
from stabcore.store.jobs import Idempotency
from stabcore.store.tables import JobRow

router = APIRouter(prefix="/jobs", tags=["jobs"], responses=problems(422))

POLL_AGAIN = {"Retry-After": "1"}
ACCEPTED_HEADERS = {
    "Location": {"description": "The job's address.", "schema": {"type": "string"}},
    "Retry-After": {"description": "Seconds until the next poll.", "schema": {"type": "integer"}},
}
SUBMIT_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Estimate, "description": "The outcome of a dry run"},
    202: {"headers": ACCEPTED_HEADERS},
    **problems(400, 404, 415),
}


async def _named_job(job_id: str, request: Request) -> JobRow:
    polls: Polls = request.app.state.polls
    return await polls.get(job_id, request.state.owner)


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


@router.post("", status_code=202, response_model=Job, responses=SUBMIT_RESPONSES)
def submit_job(
    body: JobRequest,
    query: Annotated[SubmitQuery, Query()],
    idempotency: Annotated[Idempotency | None, Depends(_idempotency)],
    request: Request,
    response: Response,
    store: CurrentStore,
    settings: CurrentSettings,
) -> Job | Response:
    """Queue a study. Whatever can be known to be wrong is a 422 here, not a failed job later."""
    if query.dry_run:
        estimate = service.estimate(store, settings, body)
        return Response(estimate.model_dump_json(), media_type="application/json")
    job = service.submit(store, settings, body, idempotency)
    response.headers["Location"] = request.url_for("get_job", job_id=job.id).path
    response.headers.update(POLL_AGAIN)
    return present_job(job, body.tags)


@router.get("")
def list_jobs(query: Annotated[JobQuery, Query()], store: CurrentStore) -> Page[Job]:
    """Newest first."""
    newest = partial(store.jobs.newest, statuses=query.status, tags=query.tag)
    page = page_of_rows(query, newest, lambda job: job)

    def present(job: JobRow) -> Job | None:
        with suppress(NotFoundError):  # Deleted since it was listed.
            return present_job(job, store.jobs.tags(job))
        return None

    items = list(filter(None, for_each(present, page.items)))
    return Page(items=items, next_page_token=page.next_page_token)


@router.get("/{job_id}", responses=problems(404))
async def get_job(job: NamedJob, response: Response, store: CurrentStore) -> Job:
    """Poll this until `done` is true."""
    if not job.status.done:
        response.headers.update(POLL_AGAIN)
    return present_job(
        job, await run_in_threadpool(store.jobs.tags, job) if job.tags_sha256 else {}
    )


@router.get("/{job_id}/webhook", responses=problems(404))
def get_webhook(job: NamedJob, store: CurrentStore) -> WebhookInfo:
    """Whether the job's webhook has been delivered, and if not, why."""
    return WebhookInfo.model_validate(store.webhooks.get(job))


@router.post("/{job_id}/cancel", responses=problems(404))
def cancel_job(job: NamedJob, store: CurrentStore) -> Job:
    """Stop a job. Safe to repeat; a job that is done stays as it is."""
    return present_job(store.jobs.cancel(job.id), store.jobs.tags(job))


@router.delete("/{job_id}", status_code=204, responses=problems(404))
def delete_job(job: NamedJob, store: CurrentStore) -> None:
    """Erase a job and all that it stored, stopping it first if need be."""
    store.jobs.delete(job.id)
    with suppress(UnavailableError):  # The sweeper will see to it.
        store.trash.empty()
