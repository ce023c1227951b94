"""Data sets and jobs, as the service describes them and the client reads them."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import Field

from stabcore.base.layout import Layout
from stabcore.base.model import Model, Notice
from stabcore.base.problems import Problem
from stabcore.base.results import Answer, Verdict
from stabcore.base.vocabulary import Assay, OutcomeKind, Role

# PostgreSQL's text cannot hold a NUL.
TagName = Annotated[str, Field(min_length=1, max_length=64, pattern=r"^[^\x00]*$")]
TagValue = Annotated[str, Field(max_length=256, pattern=r"^[^\x00]*$")]
Tags = Annotated[dict[TagName, TagValue], Field(max_length=32, examples=[{"lims_batch": "B-17"}])]


class BlockInfo(Model):
    """Features that were measured in one way, and have their own assay and steps."""

    name: str = Field(examples=["mrna"])
    """Each of its features is called `BLOCK:NAME`."""
    assay: Assay
    cohort_assays: dict[str, Assay] = Field(default={})
    """Each cohort's, where they differ."""
    n_samples: int
    """Those that have it."""
    n_features: int


class FileInfo(Model):
    """A file of an upload."""

    field: Literal["file", "annotations", "blocks", "sets"]
    """The form field that brought it."""
    name: str = Field(examples=["colon.csv"])


class DatasetInfo(Model):
    """A stored data set. It never changes."""

    id: str = Field(examples=["ds_0665c1a2b3c4d59f8e7d6c5b4a392817"])
    name: str | None = Field(examples=["colon.csv"])
    """As given at the upload."""
    n_samples: int = Field(examples=[62])
    n_features: int = Field(examples=[2000])
    outcome: OutcomeKind = "classes"
    """The kind of outcome."""
    outcome_summary: str | None = Field(default=None, examples=["normal 22, tumor 40"])
    """The samples' outcomes, in a few words."""
    classes: dict[str, int] = Field(examples=[{"normal": 22, "tumor": 40}])
    """Samples in each class. Empty for other kinds of outcome."""
    assay: Assay | None = None
    """The kind of measurement, which decides a job's default preprocessing."""
    cohort_assays: dict[str, Assay] = Field(default={}, examples=[{"Pune": "ct"}])
    """Each cohort's, where they differ. `assay` is then `other`."""
    blocks: list[BlockInfo] = Field(default=[])
    """Empty where the data set is one table of one kind. Where they differ, `assay` is `other`."""
    n_sets: int = 0
    """Sets of features, such as pathways, that jobs test too."""
    preprocessing: list[str] = Field(default=[], examples=[["TMM normalisation"]])
    """Those default steps, in plain words."""
    roles: dict[str, Role | Literal["clinical"]] = Field(
        default={}, examples=[{"class": "label", "age": "covariate"}]
    )
    """The columns about the samples that jobs use, and what each is used as."""
    n_missing: int = Field(examples=[0])
    """Missing values. Each replicate fills them in from its training set."""
    warnings: list[Notice]
    """What looked doubtful in the upload."""
    reading: Layout | None = None
    """How the upload was read; null for generated data."""
    options: dict[str, Any] = Field(default={}, examples=[{"label": "class", "ignore": ["S7"]}])
    """The fields that were given to upload or combine it, as revisions have changed them."""
    files: list[FileInfo] = Field(default=[])
    """The uploaded files that it keeps."""
    revisable: bool = False
    """Whether it keeps its upload, so that `/revisions` can read that with other options."""
    revised_from: str | None = None
    """The data set that it is a revision of, which may have been deleted since."""
    sha256: str
    """Hash of the values, names, labels and design, as in a result's provenance."""
    test_dataset_id: str | None
    """The test set that jobs on this data set use by default."""
    created_at: datetime


class JobStatus(StrEnum):
    """A job goes from `queued` to `running` to one of `succeeded`, `failed` and `canceled`.

    One with outside selectors is `waiting` first, until all their tasks are answered. A job is
    `canceling` from the request to cancel until its last worker has let go.
    """

    WAITING = "waiting"
    QUEUED = "queued"
    RUNNING = "running"
    CANCELING = "canceling"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"

    @property
    def done(self) -> bool:
        return self in (JobStatus.SUCCEEDED, JobStatus.FAILED, JobStatus.CANCELED)


class Waiting(Model):
    """The answers that a job needs from its caller."""

    open_tasks: dict[str, int] = Field(examples=[{"boruta": 40}])
    """By outside selector."""
    n_tasks: int = Field(examples=[111])
    """All of the job's tasks, answered or not."""
    until: datetime
    """The job fails then, unless another answer has come."""


class Task(Model):
    """One training set for an outside selector."""

    id: str = Field(examples=["task_9f8e7d6c5b4a39281706f5e4"])
    selector: str = Field(examples=["boruta"])
    answered: bool


class Job(Model):
    """A submitted study and how far it has come."""

    id: str = Field(examples=["job_0665c1a2b3c4d59f8e7d6c5b4a392817"])
    status: JobStatus
    done: bool
    """Whether the status is final. Poll until it is."""
    progress: float = Field(examples=[0.4])
    """From 0 to 1, by estimated work."""
    waiting_for: Waiting | None = None
    """Given while the status is `waiting`."""
    error: Problem | None
    """Why the job failed."""
    verdict: Verdict | None = None
    """That of the result, as soon as it is known."""
    answer: Answer | None = None
    """Given while the job still runs, unless it depends on the comparison of selectors. From then
    on `/signature` and `/predictions` work. Null in a job that a version before 0.3 ran."""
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
