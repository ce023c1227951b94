from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import Field

from api.problems import Problem, make_problem
from stabcore.model import Model
from stabcore.spec import StudySpec
from stabcore.store.tables import JobRow, JobStatus

DatasetId = Annotated[
    str, Field(pattern=r"^[\w-]{1,64}$", examples=["ds_0665c1a2b3c4d59f8e7d6c5b4a392817"])
]
Tags = Annotated[
    dict[Annotated[str, Field(min_length=1, max_length=64)], Annotated[str, Field(max_length=256)]],
    Field(max_length=32, examples=[{"lims_batch": "B-17"}]),
]


class JobRequest(StudySpec):
    """A study to run. Only `dataset_id` is required, and the defaults suit the data set."""

    dataset_id: DatasetId
    """The data set to study."""
    test_dataset_id: DatasetId | None = None
    """A data set to take accuracy on. If left out, the data set's own test set, where it has one.
    Null takes accuracy on the samples that each replicate leaves out."""
    tags: Tags = Field(default_factory=dict)
    """Your own labels, given back with the job."""

    def study(self) -> StudySpec:
        """The fields that decide the numbers, with those that were left out still left out."""
        given = self.model_fields_set & StudySpec.model_fields.keys()
        return StudySpec(**{name: getattr(self, name) for name in given})


class Job(Model):
    """A submitted study and how far it has come."""

    id: str = Field(examples=["job_0665c1a2b3c4d59f8e7d6c5b4a392817"])
    status: JobStatus
    done: bool
    """Whether the status is final. Poll until it is."""
    progress: float = Field(examples=[0.4])
    """From 0 to 1, by estimated work."""
    error: Problem | None
    """Why the job failed."""
    dataset_id: str
    """The data set studied."""
    test_dataset_id: str | None
    """The data set that accuracy is taken on, if not the samples left out."""
    spec: dict[str, Any]
    """The study, with every default filled in."""
    tags: Tags
    """As submitted."""
    created_at: datetime
    started_at: datetime | None
    """When a worker first took it up."""
    finished_at: datetime | None
    """When it became `done`."""

    @classmethod
    def of(cls, row: JobRow) -> Self:
        derived = {"done": row.status.done, "error": _failure(row)}
        stored = {name: getattr(row, name) for name in cls.model_fields.keys() - derived.keys()}
        return cls.model_validate(stored | derived)


def _failure(row: JobRow) -> Problem | None:
    if row.error is None:
        return None
    status = 500 if row.error["kind"] == "crashed" else 422
    return make_problem(status, row.error["kind"], row.error["message"])
