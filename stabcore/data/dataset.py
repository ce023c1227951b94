"""A checked data set: a samples-by-features matrix of one block or several, and its outline."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Assay
from stabcore.data.assay import Guess, check_assay, guess_assay, has_common_core
from stabcore.data.design import ADJUSTABLE
from stabcore.data.order import canonical_order
from stabcore.data.outline import Block, Outline, Truth
from stabcore.data.table import Column, SampleTable, columns_of
from stabcore.kernels.arrays import Floats, Matrix, spans
from stabcore.kernels.ranking import MAX_FEATURES

# Squares of larger values, summed over many samples, would overflow.
MAX_MAGNITUDE = 1e100


@dataclass(frozen=True)
class Dataset:
    """`values` is float64, a row a sample, dense or CSR. NaN marks a missing value."""

    outline: Outline
    values: Matrix

    @classmethod
    def build(
        cls,
        values: Any,
        *,
        features: Sequence[str],
        samples: Sequence[str],
        columns: Sequence[Column] = (),
        unassigned: Mapping[str, list[str]] | None = None,
        visit: str | None = None,
        feature_labels: Sequence[str] | None = None,
        blocks: Mapping[str, int] | None = None,
        truth: Truth | None = None,
        assay: Assay | Mapping[str, Assay] | None = None,
        **fields: Sequence[str] | None,
    ) -> Self:
        """Check the parts against each other. Values in float64, dense or CSR, are not copied.

        What is known of the samples comes as named `columns`, or as `fields` such as `labels`.
        `blocks` gives each block's name and number of features, if there are several.
        """
        table = SampleTable(
            ids=list(samples),
            columns=[*columns, *columns_of(fields)],
            unassigned=dict(unassigned or {}),
            visit=visit,
        )
        data = cls.unlabelled(values, features, table, truth, blocks)
        table.outcome().check()
        if data.outline.n_missing == len(samples) * len(features):
            raise InputError("no-values", "Every value is missing.", pointer="/values")
        labels = None if feature_labels is None else list(feature_labels)
        return data._with(feature_labels=labels).with_order().with_assay(assay)

    @classmethod
    def unlabelled(
        cls,
        values: Any,
        features: Sequence[str],
        table: SampleTable,
        truth: Truth | None = None,
        blocks: Mapping[str, int] | None = None,
    ) -> Self:
        """Samples that are only to be scored need no outcome, assay or order."""
        matrix, samples = _as_matrix(values), table.ids
        _check_shape(matrix, features, table)
        _check_names(features, samples, truth)
        _check_columns(table)
        digest = hashlib.sha256(repr([list(features), list(samples)]).encode())
        digest.update(table.fingerprint())
        described, start = [], 0
        for name, width in (blocks or {"": len(features)}).items():
            span, start = slice(start, start + width), start + width
            digest.update(name.encode())
            own = _columns(matrix, span)
            described.append(_describe(name, own, digest, features[span], samples))
        outline = Outline(
            blocks=described,
            features=list(features),
            table=table,
            truth=truth,
            n_stored=matrix.size if sparse.issparse(matrix) else None,
            sha256=digest.hexdigest(),
        )
        return cls(outline, matrix)

    def block(self, number: int) -> Self:
        """As if that block were the whole data set. Dense values are not copied."""
        values = _columns(self.values, self.outline.spans[number])
        return type(self)(self.outline.of_blocks([number]), values)

    def with_order(self) -> Self:
        """With the samples' canonical order."""
        order = canonical_order(self.values, self.outline.features, self.outline.table)
        return self._with(order=order.tolist())

    def with_assay(self, assay: Assay | Mapping[str, Assay] | None = None) -> Self:
        """The assay of all blocks, or of some by name. The others' is told from their values."""
        blocks, everyone = [], np.array(self.outline.order)
        for number, block in enumerate(self.outline.blocks):
            values = _columns(self.values, self.outline.spans[number])
            order = everyone[~np.isin(everyone, block.absent)] if block.n_samples else everyone
            if given := assay.get(block.name) if isinstance(assay, Mapping) else assay:
                check_assay(given, block)
                guess = Guess(given)
            else:
                guess = guess_assay(values, order, block)
            found = {"assay": guess.assay, "rival_assay": guess.rival}
            if guess.assay == "proportions":
                block = block.model_copy(update={"has_common_core": has_common_core(values, order)})
            blocks.append(block.model_copy(update=found))
        return self._with(blocks=blocks)

    def with_table(self, table: SampleTable) -> Self:
        """With more that was worked out about the same samples, which changes no hash."""
        return self._with(table=table)

    def _with(self, **fields: Any) -> Self:
        return type(self)(self.outline.model_copy(update=fields), self.values)


def _columns(matrix: Matrix, span: slice) -> Matrix:
    """To slice a sparse matrix copies it, even whole."""
    return matrix if span.stop - span.start == matrix.shape[1] else matrix[:, span]


def _describe(
    name: str,
    matrix: Any,
    digest: "hashlib._Hash",
    features: Sequence[str],
    samples: Sequence[str],
) -> Block:
    """One pass over a block's values, which also hashes them."""
    n_samples, n_features = matrix.shape
    is_sparse = sparse.issparse(matrix)
    n_negative = 0
    gaps, binary, minimum = [], True, 0.0 if is_sparse else np.inf
    for chunk in _stored_chunks(matrix, digest):
        missing = np.isnan(chunk)
        present = chunk[~missing]
        if present.size and np.abs(present).max() > MAX_MAGNITUDE:
            raise _too_large(matrix, features, samples)
        if is_sparse:
            gaps.append(np.diff(np.searchsorted(np.flatnonzero(missing), matrix.indptr)))
        else:
            gaps.append(missing.sum(axis=1))
        binary = binary and bool(((present == 0) | (present == 1)).all())
        n_negative += int(np.count_nonzero(present < 0))
        minimum = min(minimum, present.min(initial=np.inf))
    by_sample = np.concatenate(gaps)
    absent = np.flatnonzero(by_sample == n_features)
    return Block(
        name=name,
        n_features=n_features,
        n_samples=n_samples - len(absent),
        absent=absent.tolist(),
        n_missing=int(by_sample.sum()) - len(absent) * n_features,
        binary=binary,
        n_negative=n_negative,
        minimum=float(minimum) if minimum < np.inf else 0,
    )


def _as_matrix(values: Any) -> Matrix:
    if not sparse.issparse(values):
        return np.asarray(values, dtype=np.float64)
    matrix = sparse.csr_array(values, dtype=np.float64)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()  # The caller's own must stay as it is.
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


def _stored_chunks(matrix: Any, digest: "hashlib._Hash") -> Iterator[Floats]:
    """Yield the stored values in row order, hashing them and their places on the way."""
    if sparse.issparse(matrix):
        for part in (matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), matrix.data):
            digest.update(part)
        yield matrix.data
        return
    for rows in spans(*matrix.shape):
        chunk = np.ascontiguousarray(matrix[rows])
        digest.update(chunk.data)
        yield chunk


def _too_large(matrix: Matrix, features: Sequence[str], samples: Sequence[str]) -> InputError:
    rows, columns = ((matrix > MAX_MAGNITUDE) + (matrix < -MAX_MAGNITUDE)).nonzero()
    feature = features[columns[0]]
    return InputError(
        "value-out-of-range",
        f"Sample {samples[rows[0]]!r} has the value {matrix[rows[0], columns[0]]} for feature "
        f"{feature!r}. Values must be finite and within ±{MAX_MAGNITUDE:g}.",
        column=feature,
    )


def _check_shape(matrix: Matrix, features: Sequence[str], table: SampleTable) -> None:
    if matrix.ndim != 2 or 0 in matrix.shape:
        message = "The values must be a table with at least one sample and one feature."
        raise InputError("empty-dataset", message, pointer="/values")
    n_samples, n_features = matrix.shape
    if n_features > MAX_FEATURES:
        message = f"There are {n_features:,} features; the limit is {MAX_FEATURES:,}."
        raise InputError("too-many-features", message, pointer="/features")
    if len(features) != n_features:
        message = f"There are {len(features)} feature names for {n_features} columns of values."
        raise InputError("shape-mismatch", message, pointer="/features")
    for field, entries in [("samples", table.ids), *((c.field, c.values) for c in table.columns)]:
        if len(entries) != n_samples:
            message = f"There are {len(entries)} {field} for {n_samples} rows of values."
            raise InputError("shape-mismatch", message, pointer=f"/{field}")


def _check_names(features: Sequence[str], samples: Sequence[str], truth: Truth | None) -> None:
    for field, names in (("features", features), ("samples", samples)):
        if len(set(names)) < len(names):
            repeated = [name for name, count in Counter(names).items() if count > 1]
            message = f"Names of {field} must be unique; repeated: {listing(repeated)}."
            raise InputError("repeated-name", message, pointer=f"/{field}")
    if truth is not None:
        for field, names in truth:
            if unknown := sorted(set(names) - set(features)):
                message = f"The truth names features that the data set lacks: {listing(unknown)}."
                raise InputError("unknown-feature", message, pointer=f"/{field}")


def _check_columns(table: SampleTable) -> None:
    names = Counter(column.name for column in table.columns if column.role in ADJUSTABLE)
    if repeated := [name for name, count in names.items() if count > 1]:
        message = f"A column can have one role, and {listing(repeated)} was given two."
        raise InputError("repeated-name", message, pointer="/covariates")
