"""Take in an array, a sparse matrix or a data frame. The caller's data is never changed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pyarrow as pa  # type: ignore[import-untyped]
from pandas.api.types import is_integer_dtype, is_numeric_dtype  # type: ignore[import-untyped]
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.options import DateOrder
from stabcore.base.signature import Signature
from stabcore.base.vocabulary import Assay, Role
from stabcore.data import column_names
from stabcore.data.table import FIELDS
from stabcore.intake.assembly import assemble
from stabcore.intake.blocks import MOST_BLOCKS, in_block
from stabcore.intake.cells import new_specimens
from stabcore.intake.new_samples import SamplesToScore, new_samples
from stabcore.intake.parsing import AGE_FROM
from stabcore.intake.reading import Reading
from stabcore.intake.tidying import tidy_features
from stabcore.outcomes import outcome_with
from stabcore.readers import LIMITS, Options, RawTable
from stabcore.readers.cells import Notation, Vocabulary, is_number, spelled, tidy
from stabcore.readers.grid import Grid
from stabcore.readers.raw_table import numbered
from stabcore.readers.sorting import to_raw
from stabcore.rivals import is_derived

# A column's name, its role, and its entries or its name in the frame.
Given = list[tuple[str, Role, Any]]
# The upload's fields that the library calls otherwise.
ARGUMENTS = {"label": "y", "subject": "subjects", "batch": "batches", "cohort": "cohorts"}
ARGUMENTS |= {"visit": "visits", "block_assays": "assay", "cell_type": "cell_types"}


def take_data(
    X: Any,
    about: Mapping[Role, Any],
    features: Sequence[str] | None = None,
    *,
    has_known_classes: bool = False,
    assay: str | None = None,
    date_order: DateOrder | None = None,
    label_pattern: str | None = None,
    other_time: str | None = None,
    **lists: Any,
) -> Reading:
    """A study's data, with the roles, the audit and the warnings of an upload.

    `about` has an entry a sample for each role, or the name of a column of the frame; its
    covariates are a list of such names, or entries by name. `features` names an array's columns.
    `lists` are fields of `Options`, such as `keep`.
    """
    given = _by_name(about)
    outcome_with({role: name for name, role, _ in given})
    fields: dict[str, Any] = {role: name for name, role, _ in given if role != "covariate"}
    fields["covariates"] = [name for name, role, _ in given if role == "covariate"]
    fields["batch"] = [name for name, role, _ in given if role == "batch"]
    fields |= {field: _listed(each) for field, each in lists.items() if each is not None}
    fields |= {"label_pattern": label_pattern, "other_time": other_time}
    options = Options.model_validate(fields | {"assay": assay, "date_order": date_order})
    given = [(n, role, each) for n, role, each in given if not _is_worked_out(X, each)]
    tables = _tables(X, given, features, options)
    if options.label and not (options.classes or label_pattern):
        # Numbers that are held as text or as categories are classes, however many they are.
        labels = about["label"]
        if isinstance(labels, str):
            labels = next(each for each in _parts(X).values() if _has(each, labels))[labels]
        held = labels.dtype if hasattr(labels, "dtype") else np.asarray(labels).dtype
        levels = sorted(
            {t for raw in tables.values() for t in raw.fields.get(options.label, ()) if t}
        )
        if (has_known_classes or not is_numeric_dtype(held)) and all(map(is_number, levels)):
            options = options.model_copy(update={"classes": levels})
    try:
        return assemble(tables, options, LIMITS)
    except InputError as error:
        error.rename(ARGUMENTS)
        raise


def _is_worked_out(X: Any, given: Any) -> bool:
    return isinstance(given, str) and is_derived(given) and not has_column(X, given)


def take_samples(
    X: Any,
    features: Sequence[str] | None,
    signature: Signature,
    outcome: Mapping[Role, Any] = {},
    date_order: DateOrder | None = None,
    *,
    event_value: Any = (),
    other_time: str | None = None,
    assay: Assay | Mapping[str, Assay] | None = None,
    is_partial: bool = False,
) -> SamplesToScore:
    """Samples for a signature to score, with their `outcome` as in `take_data`, if that is known.

    Only a row that lacks a given outcome is left out, so that scores line up with `X`.
    """
    inputs, given = signature.needs, _by_name(outcome)
    named: dict[str, Any] = {role: name for name, role, _ in given}
    options = Options(
        keep=inputs.kept,
        assay=None if isinstance(assay, Mapping) else assay,
        block_assays=[f"{b}={a}" for b, a in assay.items()] if isinstance(assay, Mapping) else [],
        date_order=date_order,
        event_value=_listed(event_value),
        other_time=other_time,
    )
    read = [*inputs.columns, *inputs.batches, *inputs.subgroups] if given else inputs.columns
    columns = dict.fromkeys(name.removeprefix(AGE_FROM) for name in read)
    design: Given = [(name, "covariate", name) for name in columns if has_column(X, name)]
    if cells := inputs.cells:
        about = cells.type_column, *cells.specimen_columns
        design += [(name, "covariate", name) for name in about if has_column(X, name)]
    tables = _tables(X, [*given, *design], features, options)
    known = options.model_copy(update=named)
    if cells:
        tables = new_specimens(tables, inputs, known, LIMITS)
    else:
        for table in tables.values():
            tidy_features(table, options)
    return new_samples(tables, inputs, known, LIMITS, {} if given else None, is_partial)


def has_column(X: Any, name: str) -> bool:
    """Of a frame, or of any among several blocks."""
    return any(_has(each, name) for each in _parts(X).values())


def feature_names(given: Sequence[Any] | None, n_features: int) -> list[str]:
    """By default x0, x1, …"""
    return list(map("x{}".format, range(n_features)) if given is None else map(str, given))


def sample_ids(index: pd.Index | None, n_samples: int) -> list[str]:
    """Row numbers that repeat, as after `concat`, are no ids."""
    is_usable = index is not None and (index.is_unique or not _only_counts(index))
    return list(map(str, index)) if index is not None and is_usable else numbered(n_samples)


def as_texts(given: Any, field: str) -> list[str]:
    """An entry a sample, as a file would spell it. A missing one is empty."""
    entries = np.asarray(given, dtype=object)
    if entries.shape[1:] == (1,):
        entries = entries[:, 0]
    if entries.ndim != 1:
        message = f"The {field} must be one entry a sample, but their shape is {entries.shape}."
        raise InputError("shape-mismatch", message, pointer=f"/{field}")
    pairs = zip(entries, pd.isna(entries), strict=True)
    return ["" if is_gap else _text(entry) for entry, is_gap in pairs]


def _text(entry: Any) -> str:
    if isinstance(entry, pd.Timestamp):
        return str(entry).removesuffix(" 00:00:00")
    return spelled(float(entry)) if isinstance(entry, float | np.floating) else str(entry)


def _listed(given: Any) -> list[str]:
    return list(filter(None, map(_text, [given] if np.isscalar(given) else given)))


def _by_name(about: Mapping[Role, Any]) -> Given:
    given: Given = []
    for role, each in about.items():
        if role in ("covariate", "batch") and isinstance(each, Mapping | pd.DataFrame):
            given += [(str(name), role, entries) for name, entries in each.items()]
        elif role != "covariate":
            given += [] if each is None else [(each if isinstance(each, str) else role, role, each)]
        elif each is not None:
            given += [(name, role, name) for name in ([each] if isinstance(each, str) else each)]
    return [(name.strip(), role, each) for name, role, each in given]


def _parts(X: Any) -> dict[str, Any]:
    return {str(name): each for name, each in X.items()} if isinstance(X, Mapping) else {"": X}


def _has(X: Any, name: str) -> bool:
    return isinstance(X, pd.DataFrame) and name in X.columns


def _tables(
    X: Any, given: Given, features: Sequence[str] | None, options: Options
) -> dict[str, RawTable]:
    """Of blocks, each gets the columns that it has, and the entries that are indexed by its ids.
    Other entries go with the rows of the first."""
    if not isinstance(X, Mapping):
        return {"": _raw(X, given, features, options)}
    parts, tables = _parts(X), dict[str, RawTable]()
    if (
        features is not None
        or not 0 < len(parts) <= MOST_BLOCKS
        or any(":" in n or not n for n in parts)
    ):
        message = f"Give up to {MOST_BLOCKS} blocks, by names without a colon, and no `features`."
        raise InputError("invalid-field", message, pointer="/blocks")
    for block, part in parts.items():
        has_ids = isinstance(part, pd.DataFrame) and not _only_counts(part.index)
        own: Given = []
        for name, role, each in given:
            if has_ids and isinstance(each, pd.Series) and part.index.isin(each.index).any():
                own.append((name, role, each.astype(object).reindex(part.index)))
            elif isinstance(each, str) and has_column(X, each):
                own += [(name, role, each)] * _has(part, each)
            elif not tables:
                own.append((name, role, each))
        with in_block(block):
            tables[block] = _raw(part, own, None, options)
    return tables


def _raw(X: Any, given: Given, features: Sequence[str] | None, options: Options) -> RawTable:
    fields: dict[str, list[str]] = {}
    for name, role, each in given:
        texts = list(map(tidy, as_texts(_beside(X, each, role), FIELDS[role])))
        if fields.setdefault(name, texts) != texts:
            message = f"Two different columns are called {name!r}."
            raise InputError("repeated-name", message, pointer="/covariates")
    if isinstance(X, pd.DataFrame):
        named = [each for _, _, each in given if isinstance(each, str)]
        X = X.drop(columns=named) if named else X
    if isinstance(X, pd.DataFrame) and features is None and X.size:
        raw = _sorted(X, options)
    else:
        raw = _of_features(X, features)
    for name, role, _ in given:
        if len(fields[name]) != len(raw.samples):
            message = f"There are {len(fields[name])} {FIELDS[role]} for {len(raw.samples)} rows."
            raise InputError("shape-mismatch", message, pointer=f"/{FIELDS[role]}")
    raw.warn(
        "conflicting_column",
        [name for name, texts in fields.items() if raw.fields.get(name, texts) != texts],
        "X has a column {} too, and it differs. The argument was believed.",
    )
    raw.fields |= fields
    return raw


def _of_features(X: Any, features: Sequence[str] | None) -> RawTable:
    """Every column is a feature. Values in float64, dense or CSR, are not copied."""
    index = X.index if isinstance(X, pd.DataFrame) else None
    values = _matrix(X)
    if values.ndim != 2:
        message = f"X must be a table, samples × features, but its shape is {values.shape}."
        raise InputError("shape-mismatch", message, pointer="/values")
    n_samples, n_features = values.shape
    titles = feature_names(features, n_features)
    if len(titles) != n_features:
        message = f"There are {len(titles)} feature names for {n_features} columns of values."
        raise InputError("shape-mismatch", message, pointer="/features")
    ids, id_column = sample_ids(index, n_samples), None if index is None else str(index.name or "")
    return RawTable("memory", values, titles, ids, {}, id_column, is_borrowed=True)


def _sorted(frame: pd.DataFrame, options: Options) -> RawTable:
    """The columns that hold text or have telling names are sorted as a file's are."""
    header, keep = list(map(str, frame.columns)), set(options.keep or ())
    is_numeric = {kind: is_numeric_dtype(kind) for kind in set(frame.dtypes)}
    is_text, is_known = (
        [not is_numeric[kind] for kind in frame.dtypes],
        column_names.spelling_matters(options),
    )
    doubtful = [
        at for at, name in enumerate(header) if is_text[at] or (is_known(name) and name not in keep)
    ]
    if not doubtful:
        return _of_features(frame, header)
    columns = [(header[at], as_texts(frame.iloc[:, at], "values")) for at in doubtful]
    ids, counts = sample_ids(frame.index, len(frame)), _only_counts(frame.index)
    # A frame that was read without `index_col` has its ids in a column.
    if not (counts and is_text[0]):
        columns.insert(0, (str(frame.index.name or ""), ids))
    part = to_raw(
        _grid(columns, n_index=int(not counts)), "memory", "samples_in_rows", options, None
    )

    is_feature, found = np.ones(len(header), bool), 0
    frame = frame.copy(deep=False)
    for at in doubtful:
        is_feature[at] = part.features[found : found + 1] == [header[at]]
        if is_feature[at] and is_text[at]:
            frame.isetitem(at, part.values[:, found])
        found += int(is_feature[at])
    kept = np.flatnonzero(is_feature).tolist()
    return replace(
        part,
        values=_matrix(frame.iloc[:, kept]),
        features=[header[at] for at in kept],
        samples=ids if part.id_column is None else part.samples,
        is_borrowed=True,
    )


def _grid(columns: list[tuple[str, list[str]]], n_index: int) -> Grid:
    cells = [text for _, texts in columns for text in texts]
    vocabulary = Vocabulary(Notation.seen_in(cells, ""), LIMITS)
    encoded = vocabulary.encode(pa.array(cells, pa.string()))
    codes, values = (each.reshape(len(columns), -1).T for each in encoded)
    header, lines = [name for name, _ in columns], list(range(1, len(values) + 1))
    return Grid(
        header,
        values.astype(np.float64),
        sparse.csr_array(codes),
        vocabulary,
        lines,
        n_index=n_index,
    )


def _only_counts(index: pd.Index) -> bool:
    return index.name is None and bool(is_integer_dtype(index))


def _matrix(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        kinds = set(X.dtypes)
        if kinds and all(isinstance(k, pd.SparseDtype) and k.fill_value == 0 for k in kinds):
            X = X.sparse.to_coo()
    if sparse.issparse(X):
        matrix = sparse.csr_array(X, dtype=np.float64)
        return matrix if matrix.has_canonical_format else matrix.tocoo(copy=True).tocsr()
    try:
        if isinstance(X, pd.DataFrame):
            return X.to_numpy(dtype=np.float64, na_value=np.nan)
        return np.asarray(X, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("not-a-number", f"X must hold numbers: {error}.") from error


def _beside(X: Any, given: Any, role: Role) -> Any:
    pointer, is_frame = f"/{FIELDS[role]}", isinstance(X, pd.DataFrame)
    if isinstance(given, str):
        if not is_frame or given not in X.columns:
            raise InputError("unknown-column", f"X has no column {given!r}.", pointer=pointer)
        return X[given]
    if not is_frame or not isinstance(given, pd.Series | pd.DataFrame):
        return given
    # By position and by index would pair them differently, and either may be meant.
    if not given.index.equals(X.index) and given.index.isin(X.index).all():
        raise InputError(
            "index-mismatch",
            f"The {FIELDS[role]} are indexed by the samples of X, but not in the same order. Pass "
            "`.loc[X.index]` to match them by index, or `.to_numpy()` by position.",
            pointer=pointer,
        )
    return given
