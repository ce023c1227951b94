"""BIOM 1: a JSON document with a row a feature and a column a sample."""

import json

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.readers.raw_table import MOST_FIELDS, RawTable
from stabcore.readers.source import Source, parsing


def _text(value: object) -> str:
    return "" if value is None else str(value)


def read_biom(source: Source) -> RawTable:
    source.limits.check("json_bytes", source.size)
    with parsing("BIOM"):
        content = json.loads("".join(text for _, text in source.lines()))
        if not {"rows", "columns", "matrix_type", "data"} <= set(content):
            message = "The file is JSON, but not BIOM. Send a data set in JSON as the body itself."
            raise InputError("unreadable-file", message)
        rows, columns = content["rows"], content["columns"]
        source.limits.check("rows", len(rows))
        source.limits.check("columns", len(columns))
        data = np.array(content["data"], dtype=np.float64)
        if content["matrix_type"] == "sparse":
            feature, sample, value = data.reshape(-1, 3).T
            places = sample.astype(np.int64), feature.astype(np.int64)
            values = sparse.csr_array((value, places), shape=(len(columns), len(rows)))
        else:
            values = sparse.csr_array(data.reshape(len(rows), len(columns)).T)
        about = [column.get("metadata") or {} for column in columns]
        keys = list(dict.fromkeys(key for each in about for key in each))[:MOST_FIELDS]
        source.limits.check("distinct_texts", len(keys) * len(about))
        return RawTable(
            "biom",
            values,
            features=[str(row["id"]) for row in rows],
            samples=[str(column["id"]) for column in columns],
            fields={key: [_text(each.get(key)) for each in about] for key in keys},
            id_column="id",
            assay="sparse_counts",
        )
