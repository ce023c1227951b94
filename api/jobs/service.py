"""From a request to a queued job."""

from api.jobs.schemas import Estimate, JobRequest
from stabcore.base.errors import InputError
from stabcore.engine.schedule import Schedule
from stabcore.planning.plan import make_plan
from stabcore.store import Store
from stabcore.store.errors import NotFoundError
from stabcore.store.jobs import Idempotency
from stabcore.store.lifecycle import Workload
from stabcore.store.tables import DatasetRow, JobRow
from worker.courier import refusal
from worker.settings import Settings

GIGABYTE = 1e9
MOST_TASKS = 20_000


def estimate(store: Store, settings: Settings, request: JobRequest) -> Estimate:
    workload, test_id = _admit(store, settings, request)
    return Estimate(
        dataset_id=request.dataset_id,
        test_dataset_id=test_id,
        spec=workload.spec,
        cpu_seconds=workload.seconds,
        memory_bytes=workload.memory_bytes,
        disk_bytes=workload.disk_bytes,
        n_tasks=len(workload.tasks),
        n_shards=len(workload.shard_seconds),
    )


def submit(
    store: Store, settings: Settings, request: JobRequest, idempotency: Idempotency | None
) -> JobRow:
    # Before the checks: limits that have changed since must not hide a job that was accepted.
    if idempotency and (earlier := store.jobs.earlier(idempotency)):
        return earlier
    workload, test_id = _admit(store, settings, request)
    store.blobs.check_room()
    return store.jobs.add(
        workload,
        dataset_id=request.dataset_id,
        test_dataset_id=test_id,
        tags=request.tags,
        webhook=request.webhook.model_dump() if request.webhook else None,
        idempotency=idempotency,
        most_unfinished=settings.max_unfinished_jobs,
    )


def _admit(store: Store, settings: Settings, request: JobRequest) -> tuple[Workload, str | None]:
    """Plan the study against the data set's outline, so that a bad one never becomes a job."""
    if request.webhook and (reason := refusal(request.webhook.url, settings.allowed_webhook_hosts)):
        raise InputError("webhook-not-allowed", reason, pointer="/webhook/url")
    dataset = _referenced(store, request.dataset_id, "/dataset_id")
    chose_test = "test_dataset_id" in request.model_fields_set
    test_id = request.test_dataset_id if chose_test else dataset.test_dataset_id
    test = _referenced(store, test_id, "/test_dataset_id") if test_id else None

    outline = store.datasets.outline
    spec, outlines = request.study(), (outline(dataset.id), outline(test.id) if test else None)
    workload = Workload.of(Schedule(make_plan(spec, *outlines)))
    if spec.forecast == "auto" and _refusal(workload, settings):
        # A forecast that nobody asked for must not be what passes a limit.
        spec = spec.model_copy(update={"forecast": None})
        workload = Workload.of(Schedule(make_plan(spec, *outlines)))
    if refused := _refusal(workload, settings):
        raise refused
    return workload, test_id


def _refusal(workload: Workload, settings: Settings) -> InputError | None:
    hours, gigabytes = workload.seconds / 3600, workload.memory_bytes / GIGABYTE
    if gigabytes > settings.max_job_memory_gb:
        return InputError(
            "job-needs-too-much-memory",
            f"The study needs about {_rounded(gigabytes)} GB in each worker; the limit is "
            f"{settings.max_job_memory_gb:g} (STABCORE_MAX_JOB_MEMORY_GB). "
            "Use fewer features, replicates or bags.",
        )
    if hours > settings.max_job_cpu_hours:
        return InputError(
            "job-too-large",
            f"The study needs about {_rounded(hours)} CPU hours; the limit is "
            f"{settings.max_job_cpu_hours:g} (STABCORE_MAX_JOB_CPU_HOURS). "
            "Use fewer repeats, permutations, bags or selectors.",
        )
    if len(workload.tasks) > MOST_TASKS:
        return InputError(
            "job-too-large",
            f"The outside selectors would have {len(workload.tasks):,} tasks; the limit is "
            f"{MOST_TASKS:,}. Use fewer repeats or permutations.",
        )
    return None


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _referenced(store: Store, dataset_id: str, pointer: str) -> DatasetRow:
    try:
        return store.datasets.get(dataset_id)
    except NotFoundError as error:
        raise InputError("unknown-dataset", str(error), pointer=pointer) from error
