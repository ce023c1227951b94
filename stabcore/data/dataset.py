"""A checked data set: a samples-by-features matrix of one block or several, and its outline."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Assay
from stabcore.data.block_assays import Statement, Statements, with_assays
from stabcore.data.description import describe
from stabcore.data.design import ADJUSTABLE
from stabcore.data.order import canonical_order
from stabcore.data.outline import Outline, Truth
from stabcore.data.table import Column, SampleTable, columns_of
from stabcore.kernels.arrays import Matrix
from stabcore.kernels.ranking import MAX_FEATURES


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
        table: SampleTable | None = None,
        samples: Sequence[str] = (),
        columns: Sequence[Column] = (),
        feature_labels: Sequence[str] | None = None,
        blocks: Mapping[str, int] | None = None,
        truth: Truth | None = None,
        assay: Assay | Statements | None = None,
        **fields: Sequence[str] | None,
    ) -> Self:
        """Check the parts against each other. Values in float64, dense or CSR, are not copied.

        What is known of the samples comes as a `table`, or as their ids with named `columns` or
        `fields` such as `labels`. `blocks` gives each block's name and number of features.
        """
        table = table or SampleTable(ids=list(samples), columns=[*columns, *columns_of(fields)])
        data = cls.unlabelled(values, features, table, truth, blocks)
        table.outcome().check()
        if data.outline.n_missing == len(table.ids) * len(features):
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
            described.append(describe(name, own, features[span], samples, digest.update))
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

    def with_assay(self, assay: Assay | Statements | None = None) -> Self:
        """With the assay of each block in each cohort: as it was stated, or else by its values."""
        outline = self.outline
        if isinstance(assay, str):
            assay = {(block.name, None): Statement(assay, "declared") for block in outline.blocks}
        parts = map(self.block, range(len(outline.blocks)))
        blocks = [with_assays(each.outline, each.values, assay or {}) for each in parts]
        return self._with(blocks=blocks)

    def with_table(self, table: SampleTable) -> Self:
        """With more that was worked out about the same samples, which changes no hash."""
        return self._with(table=table)

    def _with(self, **fields: Any) -> Self:
        return type(self)(self.outline.model_copy(update=fields), self.values)


def _columns(matrix: Matrix, span: slice) -> Matrix:
    """To slice a sparse matrix copies it, even whole."""
    return matrix if span.stop - span.start == matrix.shape[1] else matrix[:, span]


def _as_matrix(values: Any) -> Matrix:
    if not sparse.issparse(values):
        return np.asarray(values, dtype=np.float64)
    matrix = sparse.csr_array(values, dtype=np.float64)
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()  # The caller's own must stay as it is.
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return matrix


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
