from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    InstanceOf,
    StrictBool,
    StrictFloat,
    WithJsonSchema,
    create_model,
)
from starlette.datastructures import UploadFile

from stabcore.base.bulk import BulkModel
from stabcore.base.model import Model
from stabcore.base.options import GivenOptions, KnownFeatures, Name
from stabcore.base.resources import DatasetInfo
from stabcore.readers.raw_table import MOST_FIELDS
from stabcore.store.tables import DatasetRow
from stabcore.store.uploads import SentFile

Title = Annotated[str, Field(max_length=255, pattern=r"^[^\x00]*$")]
File = Annotated[InstanceOf[UploadFile], WithJsonSchema({"type": "string", "format": "binary"})]
# In place of a form's field, for the body of a JSON upload.
BODY = "body"
# Options come back in replies. Only with a bound does pydantic check that text is valid Unicode.
CHECKED_TEXT = ConfigDict(str_min_length=0)
# Without an example of its own, /docs would fill in every field of a body.
JSON_EXAMPLE: dict[str, Any] = {
    "name": "Colon biopsies",
    "features": ["TP53", "MYC"],
    "samples": ["S1", "S2", "S3", "S4", "S5", "S6"],
    "labels": ["tumour", "normal", "tumour", "normal", "tumour", "normal"],
    "values": [[7.1, 2.0], [3.2, 2.6], [6.8, 2.4], [2.9, 2.2], [7.4, 1.9], [3.5, 2.1]],
}
COMBINATION_EXAMPLE: dict[str, Any] = {
    "dataset_ids": ["ds_0665c1a2b3c4d59f8e7d6c5b4a392817", "ds_0665c1b7e8f9a04d3c2b1a0f9e8d7c6b"],
    "cohorts": ["Vienna", "Paris"],
}
REVISION_EXAMPLE: dict[str, Any] = {"name": "Colon biopsies, without MYC", "ignore": ["MYC"]}


def as_blank_form(schema: dict[str, Any]) -> None:
    """Swagger UI fills in and sends each field's example. A blank field counts as not given."""
    fields = schema["properties"]
    schema["properties"] = {
        name: fields[name] for name in ("file", "annotations", "blocks", *fields)
    }
    for name, field in fields.items():
        field.update(field.pop("anyOf", [{}])[0])
        field.pop("default", None)
        if name in schema["required"]:
            continue
        for example in field.pop("examples", []):
            first = example[0] if isinstance(example, list) else example
            field["description"] += f" For example, `{first}`."
        if field.get("format") != "binary":
            field["examples"] = [[] if field.get("type") == "array" else ""]


def files_of(
    first: UploadFile | SentFile,
    sheet: UploadFile | SentFile | None,
    blocks: Sequence[UploadFile | SentFile],
) -> dict[str, Any]:
    """As the readers take them. A browser sends an empty file for a field that was left blank."""
    others = [each for each in blocks if each.size or each.filename]
    return {
        "file": first.file,
        "annotations": sheet.file if sheet and (sheet.size or sheet.filename) else None,
        "blocks": [each.file for each in others],
        "file_names": [each.filename or "" for each in (first, *others)],
        "annotations_name": (sheet and sheet.filename) or "",
    }


class Keeping(Model):
    """How an upload is stored."""

    name: Title | None = Field(default=None, examples=["Colon biopsies"])
    """For your own use. By default, the file's name."""
    revisable: bool = True
    """Whether to keep the upload for revisions. It is kept whole, whatever `ignore` says."""


class UploadOptions(Keeping, GivenOptions):
    """All of an upload but its files."""

    def given(self) -> dict[str, Any]:
        return self.model_dump(include=set(UploadOptions.model_fields), exclude_defaults=True)

    def for_reading(self) -> dict[str, Any]:
        return self.model_dump(include=set(GivenOptions.model_fields))


class FileUpload(UploadOptions):
    """A table as the lab saved it. The other fields settle what the file leaves open."""

    model_config = CHECKED_TEXT | ConfigDict(json_schema_extra=as_blank_form)

    file: File
    """A text table or an instrument's export, compressed or not; a workbook, Parquet or HDF5."""
    annotations: File | None = None
    """A sample sheet, joined by sample id; or a CLS file, matched by position."""
    blocks: list[File] = Field(default=[])
    """Further files of features, such as other omics, joined by sample id. Each is a block, named
    after its file."""
    sets: list[File] = Field(default=[])
    """GMT files of sets of features, such as pathways. Every job then tests them too."""

    def files(self) -> list[SentFile]:
        sent = {"file": [self.file], "annotations": [self.annotations] if self.annotations else []}
        sent |= {"blocks": self.blocks, "sets": self.sets}
        return [SentFile(field, f.filename or "", f.file) for field in sent for f in sent[field]]


def _unset_if_empty(given: Any) -> Any:
    return None if given in ("", []) else given


_NULLABLE: dict[str, Any] = {
    name: Annotated[
        field.rebuild_annotation() | None,
        BeforeValidator(_unset_if_empty),
        Field(default=None, description=field.description, examples=field.examples),
    ]
    for name, field in UploadOptions.model_fields.items()
}


class Revision(create_model("Nullable", __base__=Model, **_NULLABLE)):  # type: ignore[misc]
    """The upload's options that are to change. One that is null or empty is unset."""

    model_config = CHECKED_TEXT | ConfigDict(json_schema_extra={"examples": [REVISION_EXAMPLE]})

    def applied_to(self, options: dict[str, Any]) -> UploadOptions:
        merged = options | self.model_dump(exclude_unset=True)
        return UploadOptions(**{name: own for name, own in merged.items() if own is not None})


class JsonUpload(Keeping, KnownFeatures, BulkModel):
    """A data set in full. Ids and labels may be numbers, and are kept as text."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True, json_schema_extra={"examples": [JSON_EXAMPLE]}
    )

    features: list[Name] = Field(examples=[["TP53", "BRCA1"]])
    """Names of the columns."""
    samples: list[Name] = Field(examples=[["S1", "S2", "S3", "S4"]])
    """Ids of the rows."""
    labels: list[Name | None] | None = Field(
        default=None, examples=[["tumour", "normal", "tumour", "normal"]]
    )
    """Each sample's class. Give this, or `responses`, or `times` and `events`. A sample whose
    outcome is null is left out."""
    responses: list[StrictFloat | None] | None = Field(default=None, examples=[None])
    """Each sample's continuous outcome."""
    times: list[StrictFloat | None] | None = Field(default=None, examples=[None])
    """Each sample's survival time."""
    events: list[StrictBool | Name | None] | None = Field(default=None, examples=[None])
    """Whether each time ended in an event: 1 or 0, true or false, `dead` or `alive`."""
    values: list[list[StrictFloat | None]] = Field(
        examples=[[[7.1, 2.0], [3.2, None], [6.8, 2.4], [2.9, 2.2]]]
    )
    """A row a sample. Null is a missing value."""
    subjects: list[Name] | None = None
    """Each sample's subject. One subject's samples stay together in every split."""
    batches: list[Name | None] | None = None
    """Each sample's batch."""
    cohorts: list[Name | None] | None = None
    """Each sample's cohort."""
    visits: list[Name | None] | None = None
    """Each sample's visit, for subjects who are followed over time."""
    cell_types: list[Name | None] | None = None
    """Each row's type, where rows are single cells. They are summed by specimen."""
    covariates: dict[Name, list[StrictBool | Name | None]] = Field(
        default={}, max_length=MOST_FIELDS, examples=[{"age": [61, 54, None, 70]}]
    )
    """What jobs adjust for, by name: numbers or levels. Null is a missing value."""
    clinical: list[Name] = Field(default=[], max_length=MOST_FIELDS)
    """Those of `covariates` that are known predictors, and stay in the signature."""


class Combination(Model):
    """Stored data sets that are to be the cohorts of a new one."""

    model_config = ConfigDict(json_schema_extra={"examples": [COMBINATION_EXAMPLE]})

    dataset_ids: list[Title] = Field(min_length=2, max_length=100)
    cohorts: list[Annotated[Title, Field(min_length=1)]] | None = Field(
        default=None, examples=[["Vienna", "Paris"]]
    )
    """A name for each. By default, the data sets' own names."""
    visit_order: list[Title] = Field(default=[], max_length=1000)
    """The visits from the first to the last, where no one data set has them all."""
    name: Title | None = Field(default=None, examples=["Colon biopsies, two sites"])
    """For your own use."""


def present_dataset(row: DatasetRow) -> DatasetInfo:
    stored = DatasetInfo.model_validate(row, from_attributes=True)
    fields = dict(stored) | (row.profile or {})
    if upload := row.upload:
        files = [each for each in upload["files"] if each["field"] != BODY]
        fields |= upload | {"files": files, "revisable": bool(upload["files"])}
    return DatasetInfo.model_validate(fields, extra="ignore")
