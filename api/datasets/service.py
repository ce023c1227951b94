"""From a request's body to a stored data set."""

from typing import Any

import numpy as np
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from pydantic_core import from_json
from starlette.datastructures import FormData

from api.datasets.schemas import Combination, FileUpload, JsonUpload, files_of
from stabcore.base.errors import InputError
from stabcore.base.options import is_repeatable
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.data.table import FIELDS
from stabcore.intake import Reading, assemble, combine, read_table
from stabcore.outcomes import outcome_with
from stabcore.readers import Limits, Options, RawTable
from stabcore.readers.cells import spelled
from stabcore.readers.names import made_unique
from stabcore.readers.options import KnownFeatures
from stabcore.store import Store
from stabcore.store.tables import DatasetRow

LISTS: dict[str, str] = {role: field for role, field in FIELDS.items() if role != "covariate"}
REPEATABLE = {name for name, field in FileUpload.model_fields.items() if is_repeatable(field)}


def add_file(store: Store, form: FormData, limits: Limits) -> DatasetRow:
    fields = _fields(form)
    try:
        upload = FileUpload.model_validate(fields)
    except ValidationError as error:
        raise _in_body(error, fields) from error
    reading = read_table(
        **files_of(upload.file, upload.annotations, upload.blocks),
        sets=[each.file for each in upload.sets],
        set_names=[each.filename or "" for each in upload.sets],
        limits=limits,
        **upload.model_dump(include=set(Options.model_fields)),
    )
    files = " + ".join(filter(None, (each.filename for each in (upload.file, *upload.blocks))))
    return _add(store, reading, upload.name or files[:255] or None)


def add_json(store: Store, body: bytes, limits: Limits) -> DatasetRow:
    try:
        parsed = from_json(body)
    except ValueError as error:
        message = f"The body is not valid JSON: {error}."
        raise InputError("malformed-json", message) from error
    try:
        upload = JsonUpload.model_validate(parsed)
    except ValidationError as error:
        raise _in_body(error, parsed) from error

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
    options = Options(**roles, **upload.model_dump(include=set(KnownFeatures.model_fields)))
    try:
        reading = assemble({"": raw}, options, limits)
    except InputError as error:
        # The form's `event` is `events` here.
        error.rename(LISTS | {"other_time": "times"})
        # It has no field to pick a column or a part of a text with.
        error.choices = error.choices if error.pointer == "/event_value" else None
        for role, field in (*LISTS.items(), ("other_time", "times")):
            error.pointer = f"/{field}" if error.pointer == f"/{role}" else error.pointer
        raise
    return _add(store, reading, upload.name)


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


def add_combined(store: Store, request: Combination, limits: Limits) -> DatasetRow:
    rows = [store.datasets.get(dataset_id) for dataset_id in request.dataset_ids]
    names = request.cohorts or made_unique([row.name or row.id for row in rows])[0]
    if not len(set(names)) == len(names) == len(rows):
        message = f"`cohorts` needs {len(rows)} different names, one for each data set."
        raise InputError("shape-mismatch", message, pointer="/cohorts")
    limits.check("cells", sum(row.n_samples * row.n_features for row in rows))
    cohorts = {name: store.datasets.load(row.id) for name, row in zip(names, rows, strict=True)}
    dataset, warnings = combine(cohorts, request.visit_order, limits)
    name = request.name or " + ".join(names)[:255]
    return store.datasets.add(dataset, name=name, warnings=warnings)


def add_synthetic(store: Store, spec: SyntheticSpec) -> DatasetRow:
    dataset, test = generate(spec)
    return store.datasets.add(dataset, name=f"synthetic, seed {spec.seed}", test=test)


def _add(store: Store, reading: Reading, name: str | None) -> DatasetRow:
    layout = reading.layout.model_dump(mode="json")
    return store.datasets.add(reading.dataset, name=name, warnings=reading.warnings, reading=layout)


def _fields(form: FormData) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in form.multi_items():
        # Browsers send something even for a field that was left blank.
        if not (value if isinstance(value, str) else value.filename or value.size):
            continue
        if name in REPEATABLE:
            fields.setdefault(name, []).append(value)
        elif fields.setdefault(name, value) != value:
            raise InputError("invalid-field", f"`{name}` was given twice.", pointer=f"/{name}")
    return fields


def _in_body(error: ValidationError, body: Any) -> RequestValidationError:
    """The error that FastAPI would have raised, had it parsed the body."""
    errors = [each | {"loc": ("body", *each["loc"])} for each in error.errors(include_url=False)]
    return RequestValidationError(errors, body=body)
