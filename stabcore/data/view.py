"""A data set as a study reads it: in dense chunks, so that sparse data is never expanded whole."""

from collections.abc import Callable, Hashable, Iterator
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import numpy as np
from scipy import sparse

from stabcore.base.vocabulary import Assay
from stabcore.data.dataset import Dataset
from stabcore.data.revealed import revealed_column
from stabcore.data.samples import Samples
from stabcore.data.sparse_rows import SparseRows
from stabcore.data.table import Column
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, Words, dense, spans, strip_of
from stabcore.kernels.randomness import hash_names

Shared = TypeVar("Shared")


class DataView:
    """With `features`, the columns are those features in that order, as a test set's must be."""

    def __init__(self, data: Dataset, samples: Samples, features: list[str] | None = None) -> None:
        self.outline, self.samples = data.outline, samples
        self.features = features or data.outline.features
        self.values: Matrix = data.values
        if self.features != data.outline.features:
            column = {name: index for index, name in enumerate(data.outline.features)}
            self.values = data.values[:, [column[name] for name in self.features]]
        if features:
            self._reveal()
        self.all_rows: Ints = np.arange(len(samples))
        self.is_sparse = bool(sparse.issparse(self.values))
        self.has_own_scale = False
        """Whether its samples are preprocessed by themselves, then put on the training scale."""
        self.other_assays: dict[str, tuple[Assay, bool]] = {}
        """By block, a test set's own assay, and whether that runs against the training set's."""
        self._shared: dict[Hashable, Any] = {}

    @cached_property
    def name_hashes(self) -> Words:
        return hash_names(self.features)

    @cached_property
    def totals(self) -> Floats:
        """Each sample's sum."""
        return np.concatenate([np.nansum(chunk, axis=1) for chunk in self.whole(self.all_rows)])

    @cached_property
    def has_values(self) -> Flags:
        """For each sample, whether it has any."""
        return np.concatenate([~np.isnan(each).all(axis=1) for each in self.whole(self.all_rows)])

    @cached_property
    def sparse_rows(self) -> SparseRows:
        """The values that are not zero, in the order that they are `stored` in."""
        return SparseRows(sparse.csr_array(self.values))

    def stored(self, rows: Ints) -> Ints:
        """Where these samples stand in `values`."""
        return rows if self.samples.order is None else self.samples.order[rows]

    def columns_of(self, block: str) -> Ints:
        """Those whose names start with the block's. A block without a name has them all."""
        prefix = block and f"{block}:"
        return self.shared(
            ("columns", block),
            lambda: np.flatnonzero([name.startswith(prefix) for name in self.features]),
        )

    def block(self, name: str) -> "DataView":
        """One block's features alone. Dense values are not copied if they are neighbours."""

        def cut() -> DataView:
            own, columns = copy(self), self.columns_of(name)
            in_a_row = columns[-1] - columns[0] + 1 == len(columns)
            own.values = self.values[:, slice(columns[0], columns[-1] + 1) if in_a_row else columns]
            own.features, own._shared = [self.features[at] for at in columns], {}
            for cached in ("name_hashes", "totals", "has_values", "sparse_rows"):
                vars(own).pop(cached, None)
            names = [block.name for block in self.outline.blocks]
            own.outline = (
                self.outline.of_blocks([names.index(name)]) if name in names else own.outline
            )
            return own

        return self.shared(("block", name), cut) if name else self

    def on_its_own_scale(self) -> Self:
        foreign = copy(self)
        foreign.has_own_scale = True
        return foreign

    def read(self, rows: Ints, features: Ints | slice) -> Floats:
        """A fresh chunk, samples × features, that may hold NaN."""
        rows = self.stored(rows)
        if self.is_sparse:
            return self.sparse_rows.read(rows, features)
        if isinstance(features, slice):
            return strip_of(cast(Floats, self.values), rows, features)
        if self.values.flags.c_contiguous and 4 * len(rows) >= len(self.values):
            return cast(Floats, self.values.take(features, axis=1)[rows])
        return cast(Floats, self.values[np.ix_(rows, features)])

    def rows(self, rows: Ints) -> Matrix:
        """A fresh copy of these samples with all their features, sparse if the data is."""
        return self.values[self.stored(rows)]

    def whole(self, rows: Ints) -> Iterator[Floats]:
        """The same, dense and a few at a time."""
        for span in spans(len(rows), len(self.features)):
            yield dense(self.rows(rows[span]))

    def shared(self, name: Hashable, compute: Callable[[], Shared]) -> Shared:
        """Compute something once, for all the training sets of a study."""
        if name not in self._shared:
            self._shared[name] = compute()
        return cast(Shared, self._shared[name])

    def _reveal(self) -> None:
        """Work out, for other samples, the terms that the study took from its samples' values."""
        design = self.samples.design
        names = {term.column for term in design.terms if term.of_features == len(self.features)}
        if not names:
            return
        rows = self.stored(np.arange(len(self.samples))).tolist()
        found = {name: revealed_column(name, self.values) for name in names}
        table = design.table.with_columns(
            Column(name=name, values=[texts[row] for row in rows], source="values")
            for name, texts in found.items()
        )
        self.samples = replace(self.samples, design=replace(design, table=table))
