from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import ConfigDict, Field

from api.paging import PageQuery
from stabcore.base.model import Model
from stabcore.base.problems import Problem, make_problem
from stabcore.base.resources import Job, JobStatus, Tags, Waiting
from stabcore.planning.spec import StudySpec
from stabcore.store.tables import JobRow, WebhookStatus

EXAMPLE_ID = "ds_0665c1a2b3c4d59f8e7d6c5b4a392817"
DatasetId = Annotated[str, Field(pattern=r"^[\w-]{1,64}$", examples=[EXAMPLE_ID])]
SECRET = r"^whsec_([A-Za-z0-9+/]{4}){8,21}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$"
FAILURE_STATUSES = {"crashed": 500, "damaged-data": 500, "storage-full": 507, "quota-exceeded": 403}


class Webhook(Model):
    """Where to post when the job ends, signed after the Standard Webhooks specification."""

    url: str = Field(
        max_length=2048, pattern=r"^[^\x00]*$", examples=["https://lims.example.org/stabcore"]
    )
    """Its host must be one that the operator has listed."""
    secret: str = Field(pattern=SECRET, repr=False, json_schema_extra={"writeOnly": True})
    """`whsec_` and 24 to 64 random bytes in base64. It is never given back."""


class WebhookInfo(Model):
    """How far a job's webhook has come."""

    model_config = ConfigDict(from_attributes=True)

    url: str
    status: WebhookStatus
    """`pending` until the receiver has answered 2xx, or the retries are used up."""
    attempts: int
    last_error: str | None = Field(examples=["The receiver answered 503."])


class SubmitQuery(Model):
    dry_run: bool = False
    """Check the study and estimate its cost, but store nothing."""


class JobQuery(PageQuery):
    status: list[JobStatus] = Field(default=[], max_length=32)
    """Only jobs with this status. Repeat it to allow several."""
    tag: list[Annotated[str, Field(max_length=321, pattern=r"^[^\x00]+:[^\x00]*$")]] = Field(
        default=[], max_length=32, examples=[["lims_batch:B-17"]]
    )
    """Only jobs with this tag, as `name:value`. Repeat it to require several."""


class JobRequest(StudySpec):
    """A study to run. Only `dataset_id` is required, and the defaults suit the data set."""

    # Without an example of its own, /docs would fill in every field.
    model_config = ConfigDict(json_schema_extra={"examples": [{"dataset_id": EXAMPLE_ID}]})

    dataset_id: DatasetId
    """The data set to study."""
    test_dataset_id: DatasetId | None = None
    """A data set to take accuracy on. If left out, the data set's own test set, where it has one.
    Null takes accuracy on the samples that each replicate leaves out."""
    tags: Tags = Field(default_factory=dict)
    """Your own labels, given back with the job. The list of jobs can be filtered by them."""
    webhook: Webhook | None = None

    def study(self) -> StudySpec:
        """The fields that decide the numbers, with those that were left out still left out."""
        given = self.model_fields_set & StudySpec.model_fields.keys()
        return StudySpec(**{name: getattr(self, name) for name in given})


class Estimate(Model):
    """What a study would cost. It has passed every check that a submission makes of it."""

    dataset_id: str
    test_dataset_id: str | None
    spec: dict[str, Any]
    """The study, with every default filled in."""
    cpu_seconds: float = Field(examples=[42.5])
    """A rough figure for one core. Workers share it."""
    memory_bytes: int = Field(examples=[450_000_000])
    """A rough figure for the peak of each worker."""
    disk_bytes: int = Field(examples=[12_000_000])
    """A rough figure for the most that it stores while it runs. That counts toward the quota."""
    n_tasks: int = Field(examples=[0])
    """The tasks that its outside selectors would have to answer."""
    n_shards: int = Field(examples=[31])
    """The most workers that the job could use at once."""


def present_job(row: JobRow, tags: dict[str, str]) -> Job:
    derived: dict[str, Any] = {"done": row.status.done, "error": _failure(row), "tags": tags}
    derived["waiting_for"] = _waiting(row)
    stored = {name: getattr(row, name) for name in Job.model_fields.keys() - derived.keys()}
    return Job.model_validate(stored | derived)


def _waiting(row: JobRow) -> Waiting | None:
    if row.waiting is None or row.answers_due is None:
        return None
    counts = {name: row.waiting[name] for name in ("open_tasks", "n_tasks")}
    return Waiting(**counts, until=datetime.fromtimestamp(row.answers_due, UTC))


def _failure(row: JobRow) -> Problem | None:
    if row.error is None:
        return None
    status = FAILURE_STATUSES.get(row.error["kind"], 422)
    return make_problem(status, row.error["kind"], row.error["message"])
