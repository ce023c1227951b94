"""A data set's outline as a blob. Every released version of the format opens."""

import json
from typing import Any

from stabcore.data.outline import Block, Outline
from stabcore.data.table import columns_of
from stabcore.store import folders
from stabcore.store.blobs import Blobs
from stabcore.store.errors import DamagedError
from stabcore.store.matrices import read_dataset

VERSION = 3


def write_outline(blobs: Blobs, dataset_id: str, content: bytes) -> str:
    """Takes the outline's JSON, and returns its hash."""
    return blobs.put(_key(dataset_id, VERSION), content)


def read_outline(blobs: Blobs, dataset_id: str, version: int, sha256: str | None) -> Outline:
    """Takes the version and the hash from the data set's row, and returns today's outline."""
    key = _key(dataset_id, version)
    try:
        content = blobs.get(key, sha256)
        if version == VERSION:
            return Outline.model_validate_json(content)
        fields = json.loads(content)
        if version == 2:
            return Outline(**_from_version_2(fields))
        outline = Outline(**_from_version_2(_from_version_1(fields)))
    except (KeyError, ValueError) as error:
        raise DamagedError(key) from error
    # Version 1 held neither the samples' order nor the assay, which only the values can tell.
    return read_dataset(blobs, dataset_id, outline).with_order().with_assay().outline


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It held a list for each role, where there is now a sample table."""
    lists = {name: fields.pop(name) for name in ("labels", "subjects", "batches")}
    table = {"ids": fields.pop("samples"), "columns": columns_of(lists)}
    return fields | {"table": table}


def _from_version_2(fields: dict[str, Any]) -> dict[str, Any]:
    """It described one block, in fields of its own."""
    block = {name: fields.pop(name) for name in Block.model_fields if name in fields}
    sizes = {"n_features": len(fields["features"]), "n_samples": len(fields["table"]["ids"])}
    return fields | {"blocks": [block | sizes | {"name": ""}]}


def _key(dataset_id: str, version: int) -> str:
    return f"{folders.dataset(dataset_id)}/outline.v{version}.json"
