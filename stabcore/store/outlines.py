"""A data set's outline as a blob. Every released version of the format opens."""

import json
from typing import Any

from stabcore.base.rivals import NOT_KNOWN_FIRST
from stabcore.data.column_names import meaning_of
from stabcore.data.outline import Block, Outline
from stabcore.data.table import columns_of
from stabcore.store import folders
from stabcore.store.blobs import Blobs
from stabcore.store.errors import DamagedError
from stabcore.store.matrices import read_dataset

VERSION = 4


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
        for upgrade in (_from_version_1, _from_version_2, from_version_3)[version - 1 :]:
            fields = upgrade(fields)
        outline = Outline(**fields)
        if version > 1:
            return outline
    except (KeyError, ValueError) as error:
        raise DamagedError(key) from error
    # Version 1 held neither the samples' order nor the assay, which only the values can tell.
    return read_dataset(blobs, dataset_id, outline).with_order().with_assay().outline


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It held a list for each role, where there is now a sample table."""
    lists = {name: fields.pop(name) for name in ("labels", "subjects", "batches")}
    table = {"ids": fields.pop("samples"), "columns": list(map(dict, columns_of(lists)))}
    return fields | {"table": table}


def _from_version_2(fields: dict[str, Any]) -> dict[str, Any]:
    """It described one block, in fields of its own."""
    block = {name: fields.pop(name) for name in Block.model_fields if name in fields}
    sizes = {"n_features": len(fields["features"]), "n_samples": len(fields["table"]["ids"])}
    return fields | {"blocks": [block | sizes | {"name": ""}]}


def from_version_3(fields: dict[str, Any]) -> dict[str, Any]:
    """Its columns without a role stood apart, and only their rivals told what each was. It did not
    say who had told an assay, so one that had steps of its own holds as if it were declared. It
    adjusted for any column that acts, which new jobs leave to their second analysis."""
    table = dict(fields["table"])
    rivals = {rival["column"]: rival for rival in table.get("rivals", ())}
    others = sorted(table.pop("unassigned", {}).items())
    columns = [*table["columns"], *({"name": n, "role": None, "values": own} for n, own in others)]
    for column in columns:
        meaning, rival = meaning_of(column["name"]), rivals.get(column["name"])
        column["technical"] = meaning.technical or column["role"] in ("batch", "cohort")
        is_visit = column["name"] == table.get("visit")
        column["comes_first"] = column["technical"] or meaning.personal or is_visit
        column["source"] = rival["source"] if rival else "declared" if column["role"] else "column"
        column |= {"kind": "numbers" if rival["degree"] else "levels"} if rival else {}
        if rival and rival["use"] == "term" and rival["source"] not in ("declared", "named"):
            rival |= {} if column["comes_first"] else {"use": "none", "reason": NOT_KNOWN_FIRST}
    blocks = [
        block | {"assay_source": "values" if block.get("assay") == "other" else "declared"}
        for block in fields["blocks"]
    ]
    return fields | {"table": table | {"columns": columns}, "blocks": blocks}


def _key(dataset_id: str, version: int) -> str:
    return f"{folders.dataset(dataset_id)}/outline.v{version}.json"
