"""Weka's ARFF, dense and sparse."""

import math
import re
from array import array
from collections.abc import Iterator
from typing import Any

import arff  # type: ignore[import-untyped]
import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.data import column_names
from stabcore.kernels.arrays import Matrix, dense
from stabcore.readers.cells import Notation, spelled
from stabcore.readers.options import Limits, Options
from stabcore.readers.raw_table import MOST_FIELDS, RawTable, numbered, take
from stabcore.readers.source import Source

DECLARATION = re.compile(r"\s*(@attribute|@relation)\s+", re.IGNORECASE)
# The library would cut 1.5 down to 1, where Weka keeps it; and it knows no dates.
INTEGER = re.compile(r"\sinteger\s*$", re.IGNORECASE)
DATE = re.compile(r"""\sdate(\s+("[^"]*"|'[^']*'|[-:/yMdHms]+))?\s*$""", re.IGNORECASE)
QUOTED = r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
# Weka reads these, and the library does not: a comment, a row's weight, tabs between values.
COMMENT = re.compile(rf"{QUOTED}|%.*")
WEIGHT = re.compile(r"[,\s] ?\{ ?[\d.]+ ?\}$")
TAB = re.compile(rf"{QUOTED}|,? *\t\s*,?")


def read_arff(source: Source, options: Options) -> RawTable:
    rows = (text.strip() for _, text in source.lines())
    is_sparse = next((row for row in rows if row and row[0] not in "@%"), "").startswith("{")
    source.check_cells(",")
    number = n_weighted = 0

    def lines() -> Iterator[str]:
        nonlocal number, n_weighted
        for number, text in source.lines():  # noqa: B007
            text = (COMMENT.sub(r"\1", text) if "%" in text else text).strip()
            if start := DECLARATION.match(text):
                rest = " ".join(text[start.end() :].split())
                rest = re.sub(rf"^({QUOTED}|[^\s{{'\"]+)\{{", r"\1 {", rest)
                text = f"{start[1]} {DATE.sub(' string', INTEGER.sub(' numeric', rest))}"
            elif weight := text.endswith("}") and WEIGHT.search(text):
                text, n_weighted = text[: weight.start()].rstrip(", \t"), n_weighted + 1
            if "\t" in text:
                text = TAB.sub(
                    lambda found: found[1] or (" " if is_sparse and "," not in found[0] else ","),
                    text,
                )
            yield text

    try:
        kind = arff.LOD_GEN if is_sparse else arff.DENSE_GEN
        content = arff.load(lines(), encode_nominal=True, return_type=kind)
        attributes = content["attributes"]
        source.limits.check("columns", len(attributes))
        values, strings = _values(content["data"], attributes, is_sparse, source)
    except InputError:
        raise
    except (arff.ArffException, ValueError, IndexError, TypeError) as error:
        # The library's own messages count lines wrongly here, and fail on a `%` in the data.
        cause = re.sub("(?<=.)(?=[A-Z])", " ", type(error).__name__).lower()
        message = f"Row {number} is not valid ARFF: {cause}."
        raise InputError("unreadable-file", message, row=number) from error
    raw = _table(values, strings, attributes, options, source.limits)
    if n_weighted:
        raw.note("unused_weights", "The rows' weights were not used: every sample counts once.")
    return raw


def _values(
    rows: Iterator[Any], attributes: list[tuple[str, Any]], is_sparse: bool, source: Source
) -> tuple[Matrix, dict[int, list[str]]]:
    """The numbers, with a nominal value as its position; and the string attributes."""
    strings: dict[int, list[str]] = {
        at: [] for at, (_, kind) in enumerate(attributes) if kind == "STRING"
    }
    data, indices, ends = array("d"), array("i"), array("q", [0])
    for row in rows:
        for at, texts in strings.items():
            text = row.get(at) if is_sparse else row[at]
            texts.append(text or "")
            row[at] = 0
        if is_sparse:
            if min(row, default=0) < 0:
                raise arff.BadDataFormat(row)
            indices.extend(row)
        data.frombytes(np.array(list(row.values()) if is_sparse else row, np.float64).tobytes())
        ends.append(len(data))
        source.limits.check("cells", len(data))
    shape = len(ends) - 1, len(attributes)
    if is_sparse:
        return sparse.csr_array((np.array(data), np.array(indices), np.array(ends)), shape), strings
    return np.frombuffer(data).reshape(shape), strings


def _table(
    values: Matrix,
    strings: dict[int, list[str]],
    attributes: list[tuple[str, Any]],
    options: Options,
    limits: Limits,
) -> RawTable:
    """Nominal attributes whose levels are all numbers, such as {0,1}, are features."""
    is_known = column_names.spelling_matters(options)
    last = len(attributes) - 1
    is_nominal = [isinstance(kind, list) for _, kind in attributes]
    is_named = options.label or any(column_names.is_class(name) for name, _ in attributes)
    # Weka's convention.
    label = attributes[last][0] if is_nominal[last] and not is_named else None
    fields: dict[str, list[str]] = {}
    features: list[int] = []
    levels_of = {}
    for at, (name, kind) in enumerate(attributes):
        levels = [level or "" for level in kind] if is_nominal[at] else []
        numbers = [Notation().number(level) for level in levels]
        is_text = at in strings or name == label or any(map(math.isnan, numbers))
        if is_text or is_known(name):
            texts = strings.get(at) or [
                levels[int(value)] if levels and value >= 0 else spelled(value)
                for value in dense(values[:, [at]]).ravel().tolist()
            ]
            if is_text or column_names.is_about_samples(name, texts, options):
                fields[name] = texts
                if len(fields) > MOST_FIELDS:
                    message = f"More than {MOST_FIELDS:,} attributes are words, and not numbers."
                    raise InputError("not-a-number", message, column=name)
                continue
        if numbers != list(range(len(numbers))):
            levels_of[len(features)] = np.array([*numbers, np.nan])
        features.append(at)

    n_samples = values.shape[0]
    matrix = take(values, np.arange(n_samples), np.array(features, dtype=np.int64))
    id_column = next((name for name in fields if column_names.is_sample_id(name)), None)
    return RawTable(
        "arff",
        _decoded(matrix, levels_of, limits),
        features=[attributes[at][0] for at in features],
        samples=numbered(n_samples) if id_column is None else fields[id_column],
        fields=fields,
        id_column=id_column,
        label=label,
        set_aside=list(fields),
    )


def _decoded(matrix: Any, levels_of: dict[int, Any], limits: Limits) -> Matrix:
    """Replace positions by the levels' numbers. An omitted sparse value is the first level."""
    if not levels_of:
        return matrix
    recoded = np.array(list(levels_of))
    limits.check("cells", matrix.shape[0] * len(recoded))
    chunk = dense(matrix[:, recoded])
    for column, levels in zip(chunk.T, levels_of.values(), strict=True):
        column[:] = levels[np.nan_to_num(column, nan=-1).astype(np.int64)]
    if not sparse.issparse(matrix):
        matrix[:, recoded] = chunk
        return matrix
    order = np.arange(matrix.shape[1])
    order[recoded] = len(order) + np.arange(len(recoded))
    return sparse.hstack([matrix, sparse.csr_array(chunk)], format="csr")[:, order]
