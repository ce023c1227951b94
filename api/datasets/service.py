"""From a request's body to a stored data set."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from api.datasets.schemas import FileUpload, JsonUpload
from stabcore.dataset import Dataset, Truth
from stabcore.errors import InputError
from stabcore.readers import read_table
from stabcore.store import Store
from stabcore.store.tables import DatasetRow
from stabcore.synthetic import SyntheticSpec, generate


def add_file(store: Store, form: Mapping[str, Any]) -> DatasetRow:
    # Browsers send an empty string for a field that was left blank.
    fields = {name: value for name, value in form.items() if value != ""}
    try:
        upload = FileUpload.model_validate(fields)
    except ValidationError as error:
        raise _in_body(error, fields) from error
    reading = read_table(upload.file.file, label=upload.label, n_features=upload.n_features)
    name = upload.name or upload.file.filename
    return store.datasets.add(reading.dataset, name=name, warnings=reading.warnings)


def add_json(store: Store, body: bytes) -> DatasetRow:
    try:
        upload = JsonUpload.model_validate_json(body)
    except ValidationError as error:
        parsed = None
        with suppress(ValueError, RecursionError):
            parsed = json.loads(body)
        raise _in_body(error, parsed) from error

    for at, row in enumerate(upload.values):
        if len(row) != len(upload.features):
            message = f"/values/{at} has {len(row)} values for {len(upload.features)} features."
            raise InputError("ragged-row", message, pointer=f"/values/{at}")
    dataset = Dataset.build(
        np.array(upload.values, dtype=np.float64),
        features=upload.features,
        samples=upload.samples,
        labels=upload.labels,
        subjects=upload.subjects,
        batches=upload.batches,
        truth=_truth(upload),
    )
    return store.datasets.add(dataset, name=upload.name)


def add_synthetic(store: Store, spec: SyntheticSpec) -> DatasetRow:
    dataset, test = generate(spec)
    return store.datasets.add(dataset, name=f"synthetic, seed {spec.seed}", test=test)


def _truth(upload: JsonUpload) -> Truth | None:
    if not upload.true_features:
        if upload.relevant_features:
            message = "relevant_features needs true_features beside it."
            raise InputError("missing-field", message, pointer="/true_features")
        return None
    relevant = [*upload.true_features, *(upload.relevant_features or [])]
    return Truth(
        true_features=list(dict.fromkeys(upload.true_features)),
        relevant_features=list(dict.fromkeys(relevant)),
    )


def _in_body(error: ValidationError, body: Any) -> RequestValidationError:
    """The error that FastAPI would have raised, had it parsed the body."""
    errors = [each | {"loc": ("body", *each["loc"])} for each in error.errors(include_url=False)]
    return RequestValidationError(errors, body=body)
