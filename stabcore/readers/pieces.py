"""A matrix that stays in its file, and is read a piece at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Ints

PIECE_VALUES = 1 << 22


class Piece(NamedTuple):
    rows: slice
    columns: slice
    values: Any


@dataclass(frozen=True)
class Pieces:
    """The file must be open while they are read."""

    read: Callable[[], Iterator[Piece]]
    """Gives the whole matrix of the file."""
    rows: Ints
    """Those of the file that are kept, in rising order."""
    columns: Ints
    missing: tuple[float, ...] = ()
    """Numbers that stand for a missing value."""

    def taken(self, rows: Ints, columns: Ints) -> Self:
        return replace(self, rows=self.rows[rows], columns=self.columns[columns])

    def __iter__(self) -> Iterator[Piece]:
        """Each has its place among the rows and columns that are kept."""
        for down, across, values in self.read():
            rows, own_rows = _within(self.rows, down)
            columns, own_columns = _within(self.columns, across)
            if len(own_rows) < values.shape[0]:
                values = values[own_rows]
            if len(own_columns) < values.shape[1]:
                values = values[:, own_columns]
            stored = values.data if sparse.issparse(values) else values
            stored[np.isin(stored, self.missing)] = np.nan
            yield Piece(rows, columns, values)


def _within(kept: Ints, span: slice) -> tuple[slice, Ints]:
    """The part of `kept` that lies in the span, and its places in the span."""
    part = slice(*np.searchsorted(kept, [span.start, span.stop]).tolist())
    return part, kept[part] - span.start
