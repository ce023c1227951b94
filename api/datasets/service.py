"""From a request's body to a stored data set."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any

from pydantic import ValidationError
from starlette.datastructures import FormData

from api.datasets.schemas import (
    BODY,
    Combination,
    FileUpload,
    Revision,
    UploadOptions,
    files_of,
)
from api.datasets.values import naming_lists, parse_values, read_values
from api.problems import ApiError, in_body
from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.options import is_repeatable
from stabcore.data.synthetic import SyntheticSpec, generate
from stabcore.intake import Reading, combine, read_table
from stabcore.readers import Limits
from stabcore.readers.names import made_unique
from stabcore.store import Store
from stabcore.store.tables import DatasetRow
from stabcore.store.uploads import SentFile, Upload

REPEATABLE = {name for name, field in FileUpload.model_fields.items() if is_repeatable(field)}


def add_file(store: Store, form: FormData, limits: Limits) -> DatasetRow:
    fields = _fields(form)
    try:
        upload = FileUpload.model_validate(fields)
    except ValidationError as error:
        raise in_body(error, fields) from error
    files = upload.files()
    return _add(store, _read(files, upload, limits), upload, files)


def add_json(store: Store, body: bytes, limits: Limits) -> DatasetRow:
    raw, options = parse_values(body)
    with naming_lists():
        reading = read_values(raw, options, limits)
    return _add(store, reading, options, [SentFile(BODY, "", BytesIO(body))])


def add_revision(store: Store, row: DatasetRow, revision: Revision, limits: Limits) -> DatasetRow:
    if not (row.upload and row.upload["files"]):
        raise ApiError(409, "not-revisable", _why_not_revisable(row))
    options = revision.applied_to(row.upload["options"])
    with store.datasets.files(row) as files:
        return _add(store, _read(files, options, limits), options, files, row.id)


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
    upload = Upload(request.model_dump(exclude_defaults=True) | {"cohorts": names}, files=())
    return store.datasets.add(dataset, name=name, warnings=warnings, upload=upload)


def add_synthetic(store: Store, spec: SyntheticSpec) -> DatasetRow:
    dataset, test = generate(spec)
    return store.datasets.add(dataset, name=f"synthetic, seed {spec.seed}", test=test)


def _why_not_revisable(row: DatasetRow) -> str:
    if row.profile is None:
        return str(row.warnings[0]["message"])  # Its description is damaged.
    if row.upload and (cohorts := row.upload["options"].get("dataset_ids")):
        cause = f"it was combined from {listing(cohorts)}. Revise those, and combine them again"
    elif row.upload:
        cause = "it was stored with `revisable` false. Upload its files again"
    elif row.reading:
        cause = "a version before 0.4 stored it. Upload its files again, which are then kept"
    else:
        cause = "it was generated, or stored by a version before 0.4. Make it again"
    return f"The data set keeps no files to read with other options, as {cause}."


def _read(files: Sequence[SentFile], options: UploadOptions, limits: Limits) -> Reading:
    first = files[0]
    if first.field == BODY:
        return read_values(parse_values(first.file.read())[0], options, limits)
    sheets, blocks, sets = (
        [each for each in files if each.field == field]
        for field in ("annotations", "blocks", "sets")
    )
    return read_table(
        **files_of(first, next(iter(sheets), None), blocks),
        sets=[each.file for each in sets],
        set_names=[each.filename for each in sets],
        limits=limits,
        **options.for_reading(),
    )


def _add(
    store: Store,
    reading: Reading,
    options: UploadOptions,
    files: Sequence[SentFile],
    revised_from: str | None = None,
) -> DatasetRow:
    tables = filter(None, (each.filename for each in files if each.field in ("file", "blocks")))
    return store.datasets.add(
        reading.dataset,
        name=options.name or " + ".join(tables)[:255] or None,
        warnings=reading.warnings,
        reading=reading.layout.model_dump(mode="json"),
        upload=Upload(options.given(), files if options.revisable else (), revised_from),
    )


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
