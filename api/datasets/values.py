"""A data set that is given in full as JSON."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from pydantic import ValidationError
from pydantic_core import from_json

from api.datasets.schemas import JsonUpload, Keeping, UploadOptions
from api.problems import in_body
from stabcore.base.errors import InputError
from stabcore.data.table import FIELDS
from stabcore.intake import Reading, assemble
from stabcore.outcomes import outcome_with
from stabcore.readers import Limits, Options, RawTable
from stabcore.readers.cells import spelled
from stabcore.readers.files import ABOUT_ONE_FILE
from stabcore.readers.options import KnownFeatures

LISTS: dict[str, str] = {role: field for role, field in FIELDS.items() if role != "covariate"}
FOR_FILES = (*ABOUT_ONE_FILE, "decimal", "encoding")


def parse_values(body: bytes) -> tuple[RawTable, UploadOptions]:
    """Its table, and the options that would have been given for a file of that table."""
    try:
        parsed = from_json(body)
    except ValueError as error:
        message = f"The body is not valid JSON: {error}."
        raise InputError("malformed-json", message) from error
    try:
        upload = JsonUpload.model_validate(parsed)
    except ValidationError as error:
        raise in_body(error, parsed) from error

    for at, row in enumerate(upload.values):
        if len(row) != len(upload.features):
            message = f"/values/{at} has {len(row)} values for {len(upload.features)} features."
            raise InputError("ragged-row", message, pointer=f"/values/{at}")
    fields, roles = _about_samples(upload)
    if not upload.values or not upload.features:
        message = "The values must be a table with at least one sample and one feature."
        raise InputError("empty-dataset", message, pointer="/values")
    for name, texts in {"samples": upload.samples, **fields}.items():
        if len(texts) != len(upload.values):
            name = name if name in upload.covariates else LISTS.get(name, name)
            message = f"There are {len(texts)} {name} for {len(upload.values)} rows of values."
            pointer = "/covariates" if name in upload.covariates else f"/{name}"
            raise InputError("shape-mismatch", message, pointer=pointer)

    values = np.array(upload.values, dtype=np.float64)
    raw = RawTable("json", values, upload.features, upload.samples, fields, id_column="samples")
    shared = {*KnownFeatures.model_fields, *Keeping.model_fields}
    return raw, UploadOptions(**roles, **upload.model_dump(include=shared))


def _about_samples(upload: JsonUpload) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """The lists as text, by name, and the options that give each its role."""
    lists = {role: getattr(upload, field) for role, field in LISTS.items()}
    lists = {role: values for role, values in lists.items() if values is not None}
    outcome_with(lists)
    if taken := sorted({"samples", *lists}.intersection(upload.covariates)):
        message = f"A covariate cannot be called {taken[0]!r}, as another list is."
        raise InputError("repeated-name", message, pointer="/covariates")

    def text(value: str | float | bool | None) -> str:
        return spelled(value) if isinstance(value, float) else "" if value is None else str(value)

    fields = {name: list(map(text, values)) for name, values in (lists | upload.covariates).items()}
    return fields, {role: role for role in lists} | {
        "covariates": list(upload.covariates),
        "clinical": upload.clinical,
    }


def read_values(raw: RawTable, options: UploadOptions, limits: Limits) -> Reading:
    for name in filter(options.given().get, FOR_FILES):
        message = f"`{name}` cannot be followed, as the data set was sent as JSON."
        raise InputError("invalid-field", message, pointer=f"/{name}")
    return assemble({"": raw}, Options(**options.for_reading()), limits)


@contextmanager
def naming_lists() -> Iterator[None]:
    """A refusal names the body's lists, and not the options that stood for them."""
    try:
        yield
    except InputError as error:
        # The form's `event` is `events` here.
        error.rename(LISTS | {"other_time": "times"})
        # It has no field to pick a column or a part of a text with.
        error.choices = error.choices if error.pointer == "/event_value" else None
        for role, field in (*LISTS.items(), ("other_time", "times")):
            error.pointer = f"/{field}" if error.pointer == f"/{role}" else error.pointer
        raise
