"""From a request to a queued job."""

from api.jobs.schemas import JobRequest
from stabcore.errors import InputError
from stabcore.plan import make_plan
from stabcore.store import Store
from stabcore.store.errors import NotFoundError
from stabcore.store.jobs import Idempotency
from stabcore.store.tables import DatasetRow, JobRow


def submit(store: Store, request: JobRequest, idempotency: Idempotency | None) -> JobRow:
    """Plan the study against the data set's outline, so that a bad one never becomes a job."""
    if idempotency and (earlier := store.jobs.earlier(idempotency)):
        return earlier
    dataset = _referenced(store, request.dataset_id, "/dataset_id")
    chose_test = "test_dataset_id" in request.model_fields_set
    test_id = request.test_dataset_id if chose_test else dataset.test_dataset_id
    test = _referenced(store, test_id, "/test_dataset_id") if test_id else None

    outline = store.datasets.outline
    plan = make_plan(request.study(), outline(dataset.id), outline(test.id) if test else None)
    return store.jobs.add(
        dataset_id=dataset.id,
        test_dataset_id=test_id,
        spec=plan.spec.model_dump(mode="json"),
        shard_seconds=[shard.seconds for shard in plan.shards],
        tags=request.tags,
        idempotency=idempotency,
    )


def _referenced(store: Store, dataset_id: str, pointer: str) -> DatasetRow:
    try:
        return store.datasets.get(dataset_id)
    except NotFoundError as error:
        raise InputError("unknown-dataset", str(error), pointer=pointer) from error
