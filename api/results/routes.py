from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import HTMLResponse, StreamingResponse

from api.datasets.schemas import present_dataset
from api.dependencies import CurrentStore
from api.jobs.routes import POLL_AGAIN, NamedJob
from api.paging import Page, Paging, page_of_list
from api.problems import ApiError, problems
from api.results.schemas import FeatureFilter, FeatureQuery, RankingFilter, RankingQuery, Shortlist
from stabcore.analyses.archive import Archive, signature_in
from stabcore.analyses.associations.table import Associations
from stabcore.base.cohorts import Cohorts
from stabcore.base.errors import InputError
from stabcore.base.records import Association, RankingRecord, ReplicateRecord
from stabcore.base.resources import JobStatus
from stabcore.base.results import ReplicateId, Result, Verdict
from stabcore.base.sets import SetRecord
from stabcore.base.signature import Signature, why_none_from
from stabcore.kernels.arrays import Arrays
from stabcore.report import spreadsheets
from stabcore.report.findings import Findings
from stabcore.report.labels import Labels
from stabcore.report.page import render_report
from stabcore.report.paper import render_paper
from stabcore.store.earlier_results import StoredArchive, load_result
from stabcore.store.errors import MissingError, NotFoundError
from stabcore.store.tables import JobRow

router = APIRouter(prefix="/jobs/{job_id}", tags=["results"], responses=problems(404, 409, 422))

# A page of rankings stops short at about this many features, or some 40 MB of JSON.
MOST_FEATURES_A_PAGE = 1_000_000
CSV: dict[str, Any] = {
    "response_class": StreamingResponse,
    "responses": {200: {"content": {"text/csv": {"schema": {"type": "string"}}}}},
}
# Client generators know no `application/zip`. The file's name says what it is.
BYTES = "application/octet-stream"
ZIP: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {BYTES: {"schema": {"type": "string", "format": "binary"}}}}},
}


def _succeeded_job(job: NamedJob, store: CurrentStore) -> Iterator[JobRow]:
    if not job.status.done:
        detail = f"The job is still {job.status}. Poll it until `done` is true."
        raise ApiError(409, "job-not-finished", detail, headers=POLL_AGAIN)
    if job.status is not JobStatus.SUCCEEDED:
        cause = job.error["message"] if job.error else "It was canceled."
        raise ApiError(409, f"job-{job.status}", f"The job has no result. {cause}")
    try:
        yield job
    except MissingError:
        # A job that was deleted while it was being read is a 404. Any other lost blob is a fault.
        store.jobs.get(job.id)
        raise


SucceededJob = Annotated[JobRow, Depends(_succeeded_job)]


def _archive(job: SucceededJob, store: CurrentStore) -> StoredArchive:
    outputs, outline = store.outputs.shards(job), store.datasets.outline(job.dataset_id)
    return StoredArchive(outline, outputs(job.n_shards).kept, lambda at: outputs(at).kept)


JobArchive = Annotated[StoredArchive, Depends(_archive)]


def _result(job: SucceededJob, archive: JobArchive, store: CurrentStore) -> Result:
    return load_result(store.outputs.result_json(job), archive)


JobResult = Annotated[Result, Depends(_result)]


def _associations(archive: JobArchive) -> Associations:
    if archive.is_of_0_1:
        detail = "Version 0.1 ran this job, and tested no features. Submit it again."
        raise ApiError(409, "no-associations", detail)
    return archive.associations


def _sets(archive: JobArchive) -> list[SetRecord]:
    if (sets := archive.sets) is None:
        raise ApiError(
            409, "no-sets", "The job tested no sets. Give the upload a GMT file in `sets`."
        )
    return sets


JobSets = Annotated[list[SetRecord], Depends(_sets)]
Length = Annotated[
    int | None, Query(ge=1, description="One of the job's `top_k`; by default the recommended one.")
]
ListName = Annotated[
    str | None,
    Query(alias="list", description="One of the job's `lists`, in place of the recommended."),
]
SiteName = Annotated[
    str | None, Query(description="A site that the signature has been transferred to.")
]


def _signature(
    job: NamedJob, store: CurrentStore, k: Length = None, given: ListName = None
) -> Signature:
    if job.status is JobStatus.RUNNING and job.answer_position is not None and not given:
        try:
            early = store.outputs.shards(job)(job.answer_position).scratch
            return _signature_or_why_not(early, k, job)
        except (KeyError, MissingError, NotFoundError):
            # A job's scratch goes when it ends or is planned anew, which it may just have been.
            job = store.jobs.get(job.id)
    with contextmanager(_succeeded_job)(job, store):
        return _signature_or_why_not(store.outputs.shards(job)(job.n_shards).kept, k, job, given)


def _signature_at_site(
    job: NamedJob,
    store: CurrentStore,
    k: Length = None,
    given: ListName = None,
    site: SiteName = None,
) -> Signature:
    if not site:
        return _signature(job, store, k, given)
    if k or given:
        detail = "A site has the one list that it was transferred with, so give `site` alone."
        raise ApiError(422, "invalid-field", detail)
    return store.sites.get(job, site)


def _signature_or_why_not(
    arrays: Arrays, k: int | None, job: JobRow, given: str | None = None
) -> Signature:
    with _blaming_the_query():
        signature = signature_in(arrays, k, given)
    if not signature:
        verdict = Verdict.model_validate(job.verdict) if job.verdict else None
        raise ApiError(409, "no-signature", why_none_from(verdict, job.spec))
    return signature


JobAssociations = Annotated[Associations, Depends(_associations)]
StudySignature = Annotated[Signature, Depends(_signature)]
JobSignature = Annotated[Signature, Depends(_signature_at_site)]


@router.get("/result", response_model=Result)
def get_result(job: SucceededJob, store: CurrentStore) -> Response:
    """The figures as one flat table, with warnings and provenance."""
    return Response(store.outputs.result_json(job), media_type="application/json")


@router.get("/rankings")
def list_rankings(
    query: Annotated[RankingQuery, Query()], archive: JobArchive
) -> Page[RankingRecord]:
    """Each selector's ranking on each replicate. Long rankings make for shorter pages."""
    length = len(archive.outline.features)
    most = max(1, MOST_FEATURES_A_PAGE // min(length, query.top or length))
    page = page_of_list(query, _chosen_rankings(query, archive), most)
    with _blaming_the_query():
        items = [archive.ranking(*which, top=query.top) for which in page.items]
    return Page(items=items, next_page_token=page.next_page_token)


@router.get("/replicates")
def list_replicates(paging: Paging, archive: JobArchive) -> Page[ReplicateRecord]:
    """The samples that each replicate was trained and tested on."""
    return page_of_list(paging, archive.replicates())


@router.get("/features")
def list_features(
    query: Annotated[FeatureQuery, Query()], result: JobResult, archive: JobArchive
) -> Shortlist:
    """The features that a selector picks, the most often picked first.

    By default, for the recommended selector and k.
    """
    selector, k, sample_size = _chosen_shortlist(query, result)
    with _blaming_the_query():
        page = page_of_list(
            query, Labels.of(archive.outline).on(archive.shortlist(selector, k, sample_size))
        )
    return Shortlist(**dict(page), selector=selector, k=k, sample_size=sample_size)


@router.get("/associations")
def list_associations(
    paging: Paging, associations: JobAssociations, archive: JobArchive
) -> Page[Association]:
    """Every tested feature, smallest p first."""
    places = page_of_list(paging, range(len(associations)))
    chosen = slice(places.items[0], places.items[-1] + 1) if places.items else slice(0)
    return Page(
        items=Labels.of(archive.outline).on(associations[chosen]),
        next_page_token=places.next_page_token,
    )


@router.get("/sets")
def list_sets(paging: Paging, sets: JobSets) -> Page[SetRecord]:
    """The data set's sets of features, best first. Those that repeat a better one are under it."""
    return page_of_list(paging, sets)


@router.get("/signature")
def get_signature(signature: JobSignature) -> Signature:
    """The model on the recommended list, fitted on all samples. It needs a signal.

    It is served from the moment that the job has its `answer`.
    """
    return signature


@router.get("/cohorts")
def list_cohorts(archive: JobArchive) -> Cohorts:
    """How the recommended selector and k fare in each cohort, and each listed feature's effect."""
    if not (cohorts := archive.cohorts):
        detail = "The job compared no cohorts. Name the column of cohorts in the upload's `cohort`."
        raise ApiError(409, "no-cohorts", detail)
    return cohorts


def _about(job: SucceededJob, store: CurrentStore) -> dict[str, Any]:
    """What a report tells beside the study."""
    dataset = present_dataset(store.datasets.get(job.dataset_id))
    uploads = {"data": dataset.options}
    if job.test_dataset_id:
        uploads["test_set"] = present_dataset(store.datasets.get(job.test_dataset_id)).options
    about = {"name": dataset.name, "audit": dataset.warnings, "uploads": uploads}
    return about | {"job_id": job.id, "tags": store.jobs.tags(job)}


AboutJob = Annotated[dict[str, Any], Depends(_about)]


@router.get("/report", response_class=HTMLResponse)
def get_report(result: JobResult, archive: JobArchive, about: AboutJob) -> HTMLResponse:
    """The answer in words and figures, as one HTML file that needs no network."""
    page = render_report(result, archive, **about)
    return HTMLResponse(page, headers={"X-Content-Type-Options": "nosniff"})


@router.get("/paper.zip", **ZIP)
def download_paper(
    job: SucceededJob, result: JobResult, archive: JobArchive, about: AboutJob
) -> Response:
    """The report with its tables and figures, every discovery, the methods and a checklist."""
    content = render_paper(result, archive, **about)
    return Response(content, headers=_saved_as(job, "paper.zip"), media_type=BYTES)


@router.get("/metrics.csv", **CSV)
def download_metrics(job: SucceededJob, result: JobResult) -> StreamingResponse:
    """The result's `metrics`, for a spreadsheet."""
    return _attachment(job, "metrics", spreadsheets.metrics(result.metrics))


@router.get("/features.csv", **CSV)
def download_features(
    query: Annotated[FeatureFilter, Query()],
    job: SucceededJob,
    result: JobResult,
    archive: JobArchive,
) -> StreamingResponse:
    """A shortlist, for a spreadsheet. By default, for the recommended selector and k."""
    selector, k, sample_size = _chosen_shortlist(query, result)
    with _blaming_the_query():
        features = Labels.of(archive.outline).on(archive.shortlist(selector, k, sample_size))
    return _attachment(job, "features", spreadsheets.features(selector, k, sample_size, features))


@router.get("/associations.csv", **CSV)
def download_associations(
    job: SucceededJob, associations: JobAssociations, archive: JobArchive
) -> StreamingResponse:
    """Every tested feature, smallest p first, for a spreadsheet."""
    return _attachment(
        job, "associations", spreadsheets.associations(associations, Labels.of(archive.outline))
    )


@router.get("/sets.csv", **CSV)
def download_sets(job: SucceededJob, sets: JobSets) -> StreamingResponse:
    """Every tested set, folded or not, for a spreadsheet."""
    return _attachment(job, "sets", spreadsheets.sets(sets))


@router.get("/rankings.csv", **CSV)
def download_rankings(
    query: Annotated[RankingFilter, Query()], job: SucceededJob, archive: JobArchive
) -> StreamingResponse:
    """A row for each selector, replicate and feature, read and sent one ranking at a time."""
    chosen = _chosen_rankings(query, archive)
    # Once the stream has begun, it is too late to refuse.
    with _blaming_the_query():
        archive.ranking(*chosen[0], top=1)
    rankings = (archive.ranking(*which, top=query.top) for which in chosen)
    return _attachment(job, "rankings", spreadsheets.rankings(rankings, Labels.of(archive.outline)))


def _chosen_shortlist(query: FeatureFilter, result: Result) -> tuple[str, int, int]:
    findings = Findings(result)
    selector = findings.selector if query.selector is None else query.selector
    return selector, query.k or findings.k, query.sample_size or findings.sample_size


def _chosen_rankings(query: RankingFilter, archive: Archive) -> list[tuple[str, ReplicateId]]:
    selectors = archive.selectors if query.selector is None else [query.selector]
    replicates: list[ReplicateId] = archive.replicate_ids
    if query.replicate is not None:
        replicates = [int(query.replicate) if query.replicate.isdecimal() else query.replicate]
    return list(product(selectors, replicates))


def _attachment(job: JobRow, table: str, chunks: Iterator[str]) -> StreamingResponse:
    return StreamingResponse(chunks, headers=_saved_as(job, f"{table}.csv"), media_type="text/csv")


def _saved_as(job: JobRow, name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{job.id}-{name}"'}


@contextmanager
def _blaming_the_query() -> Iterator[None]:
    """The archive points at its argument, which here came as a query parameter."""
    try:
        yield
    except InputError as error:
        parameter = error.pointer and error.pointer.removeprefix("/")
        raise ApiError(422, error.kind, str(error), parameter=parameter) from error
