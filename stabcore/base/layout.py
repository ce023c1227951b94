"""How an upload was read."""

from typing import Literal

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.sets import CollectionReading
from stabcore.base.summing import Summing
from stabcore.base.vocabulary import ColumnKind, Role

Format = Literal[
    "csv", "tsv", "geo", "gct", "adat", "arff", "svmlight", "json", "memory",
    "xlsx", "xlsb", "xls", "ods", "parquet", "h5ad", "biom", "10x",
]  # fmt: skip
Orientation = Literal["samples_in_rows", "features_in_rows"]


class Origin(Model):
    """Where something about the samples was found."""

    source: Literal["file", "annotations"]
    """The form field that brought it."""
    name: str = Field(examples=["class"])
    """Its column, row or characteristic; empty if that has no name."""


class ColumnReading(Model):
    """What was made of a column about the samples."""

    name: str = Field(examples=["run_date"])
    role: Role | None
    kind: ColumnKind
    technical: bool
    """Whether it says how, where or when a sample was measured."""
    reason: str
    """Why it has this role or none, in plain words."""


class Preview(Model):
    """The first samples and features, as stored."""

    samples: list[str] = Field(examples=[["S1", "S2"]])
    labels: list[str] = Field(examples=[["tumor", "normal"]])
    """Each sample's class, response or survival time."""
    features: list[str] = Field(examples=[["TP53", "BRCA1"]])
    feature_labels: list[str] | None = None
    """What people call each feature, such as a gene symbol; empty where that is its name."""
    values: list[list[float | None]] = Field(examples=[[[7.1, 2.0], [3.2, None]]])
    """A row a sample, whatever the file's orientation. Null is a missing value."""


class Layout(Model):
    """How an upload was read."""

    format: Format
    """`csv` also stands for text separated by semicolons, bars or spaces. `memory` is an
    array or a data frame that was given to the library."""
    vendor: str | None = Field(default=None, examples=["MaxQuant"])
    """The program whose export this is, if it was recognised."""
    orientation: Orientation
    sheet: str | None = None
    """The worksheet that was read."""
    sample_ids: Origin | None = None
    """Null if the file has none, and the samples were numbered from 1."""
    label: Origin | None = None
    """Null if the outcome is a `response`, or a `time` and an `event`."""
    response: Origin | None = None
    time: Origin | None = None
    event: Origin | None = None
    events: str | None = Field(default=None, examples=["94 died, 206 did not"])
    """For survival, so that a column that was read the wrong way round shows."""
    subject: Origin | None = None
    batch: Origin | None = None
    """The first, where there are several."""
    cohort: Origin | None = None
    visit: Origin | None = None
    cells: Summing | None = None
    """Given where the rows were single cells."""
    covariates: list[Origin] = Field(default=[])
    columns: list[ColumnReading] = Field(default=[])
    """The columns about the samples that the data set stores. The first 100."""
    visits: list[str] = Field(default=[], examples=[["baseline", "week 12"]])
    """From the first to the last. The first 100."""
    sets: list[CollectionReading] = Field(default=[])
    """Each collection of sets, and how much of it matched the features."""
    metadata: list[str] = Field(default=[], examples=[["Description"]])
    """Columns and rows that describe samples or features, and are neither. The first 100."""
    ignored: list[str] = Field(default=[], examples=[["age"]])
    """What `ignore` or the audit left out. The first 100."""
    ignored_samples: list[str] = Field(default=[], examples=[["S7"]])
    """The samples that `ignore` left out. The first 100."""
    label_candidates: list[str] = Field(default=[], examples=[["sex"]])
    """Other columns that could be the `label`. The first 100."""
    preview: Preview
