"""Parquet. Its columns have types, but which way round it is must still be worked out."""

import numpy as np
import pyarrow as pa  # type: ignore[import-untyped]
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.data.column_names import NameTest
from stabcore.kernels.arrays import Ints
from stabcore.readers.cells import Notation, Vocabulary
from stabcore.readers.grid import Grid
from stabcore.readers.options import DecimalMark
from stabcore.readers.source import Source, parsing
from stabcore.readers.vendors import recognise

NUMERIC = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal
BATCH_CELLS = 1 << 24


def read_parquet(source: Source, decimal: DecimalMark | None, is_verbatim: NameTest) -> Grid:
    with parsing("Parquet"):
        file = pq.ParquetFile(source.file, pre_buffer=False)
        schema, metadata, limits = file.schema_arrow, file.metadata, source.limits
        height, width = metadata.num_rows, len(schema)
        limits.check("rows", height)
        limits.check("columns", width)
        limits.check("cells", height * width)
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        limits.check("file_bytes", sum(group.total_byte_size for group in groups))
        if not height or not width:
            raise InputError("empty-dataset", "The Parquet file has no rows.")

        # pandas stores its index last, and a range of numbers only as its bounds.
        stored_names = schema.names
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        ranges = [each for each in index if isinstance(each, dict) and each["name"]][:1]
        nested = [each.name for each in schema if pa.types.is_nested(each.type)]
        order = [at for at, name in enumerate(stored_names) if name not in nested]
        order.sort(key=lambda at: stored_names[at] not in index)
        header = [str(each["name"]) for each in ranges] + [stored_names[at].strip() for at in order]
        width = len(header)
        vocabulary = Vocabulary(Notation.stated(decimal), limits)
        values = np.empty((height, width), order="F")
        texts: dict[int, Ints] = {}
        start = 0
        for batch in file.iter_batches(max(1, BATCH_CELLS // width), use_threads=False):
            rows = slice(start, start := start + len(batch))
            counted = [pa.array(range(r["start"], r["stop"], r["step"])[rows]) for r in ranges]
            for at, column in enumerate([*counted, *map(batch.column, order)]):
                is_numeric = any(test(column.type) for test in NUMERIC)
                if not is_numeric or at < max(len(index), 1) or is_verbatim(header[at]):
                    codes = texts.setdefault(at, np.zeros(height, np.int32))
                    cells = column.cast(pa.string()).fill_null("")
                    codes[rows], values[rows, at] = vocabulary.encode(cells)
                if is_numeric:
                    numbers = column.cast(pa.float64(), safe=False)
                    values[rows, at] = numbers.to_numpy(zero_copy_only=False)
        if start != height:
            raise InputError("unreadable-file", "The Parquet file has fewer rows than it says.")

        chunk = sparse.csr_array(np.column_stack(list(texts.values())))
    parts = chunk.data, np.array(list(texts))[chunk.indices], chunk.indptr
    lines = list(range(1, height + 1))
    grid = Grid(header, values, sparse.csr_array(parts, (height, width)), vocabulary, lines)
    grid.vendor = recognise(["\t".join(header)])[0]
    grid.n_index = len(ranges) + sum(name in index for name in stored_names)
    grid.unread = nested
    return grid
