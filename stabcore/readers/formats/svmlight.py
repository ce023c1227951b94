"""svmlight: a label and `index:value` pairs a line. It stays sparse."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.readers.cells import spelled
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable, numbered
from stabcore.readers.source import Source


class _CountedLines:
    """A file to scikit-learn, whose errors do not say which line they are about."""

    def __init__(self, source: Source) -> None:
        self._source, self.number = source, 0

    def read(self) -> bytes:
        return b"\n".join(self)

    def __iter__(self) -> Iterator[bytes]:
        for number, text in self._source.lines():
            self.number = number
            yield text.encode()


def read_svmlight(source: Source, options: Options) -> RawTable:
    # It takes 90 MB to import, which only this format should pay.
    from sklearn.datasets import load_svmlight_file

    source.check_cells(":")
    lines = _CountedLines(source)
    try:
        stored, labels = load_svmlight_file(lines, zero_based=True)
    except InputError:
        raise
    except (ValueError, OverflowError, IndexError) as error:
        message = f"Row {lines.number} is not valid svmlight: {str(error)[:200].rstrip('.')}."
        raise InputError("unreadable-file", message, row=lines.number) from error

    # Features are named by their index in the file, which starts at 1 unless a 0 occurs.
    first = int(stored.indices.min(initial=1) > 0)
    used = stored.shape[1] - first
    width = options.n_features or used
    source.limits.check("columns", width)
    if width < used:
        message = f"`n_features` is {width:,}, but the file uses {used:,} features."
        raise InputError("shape-mismatch", message, pointer="/n_features")
    parts = stored.data, stored.indices - first, stored.indptr
    sign = "+" if np.any(labels < 0) else ""
    classes = [(sign if label > 0 else "") + spelled(label) for label in labels.tolist()]
    return RawTable(
        "svmlight",
        sparse.csr_array(parts, shape=(len(labels), width)),
        features=numbered(width, first),
        samples=numbered(len(labels)),
        fields={"label": classes},
        label="label",
        omits_zeros=True,
    )
