"""HDF5 files: AnnData's h5ad, BIOM 2, and the matrices of 10x Genomics."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import h5py  # type: ignore[import-untyped]
import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.layout import Format
from stabcore.base.model import listing
from stabcore.data.column_names import is_cell_type
from stabcore.kernels.arrays import spans
from stabcore.readers.cells import spelled
from stabcore.readers.options import Limits, Options
from stabcore.readers.pieces import PIECE_VALUES, Piece, Pieces
from stabcore.readers.raw_table import RawTable, tells_of_features
from stabcore.readers.source import Source, parsing


def read_hdf5(source: Source, options: Options) -> RawTable:
    with parsing("HDF5"), h5py.File(source.file, "r") as file:
        links: dict[str, Any] = {}
        file.visititems_links(links.__setitem__)
        reader = _Reader(file, links, source.limits)
        if "obs" in links:
            return reader.h5ad(source, options.layer, bool(options.cell_type))
        if "sample/matrix" in links:
            return reader.biom()
        # Cell Ranger 2 names the group after the genome.
        if len(groups := [path for path in links if path.endswith("/barcodes")]) == 1:
            return reader.tenx(groups[0].removesuffix("/barcodes"))
    message = "The HDF5 file is not h5ad, BIOM or a 10x matrix of one genome. Export it as h5ad."
    raise InputError("unreadable-file", message)


class _Reader:
    def __init__(self, file: Any, links: dict[str, Any], limits: Limits) -> None:
        self._file, self._links, self._limits = file, links, limits

    def h5ad(self, source: Source, layer: str | None, in_pieces: bool) -> RawTable:
        # It takes long to import, which the other two formats need not pay.
        import anndata  # type: ignore[import-untyped]

        paths = {"X": "X", "raw": "raw.X" if "raw.X" in self._links else "raw/X"}
        paths |= {p[7:]: p for p in self._links if p.startswith("layers/") and p.count("/") == 1}
        paths = {name: path for name, path in paths.items() if path in self._links}
        layer = _choose_layer(list(paths), layer)
        self._check("obs")
        if isinstance(self._file["obs"], h5py.Dataset):
            # Before version 0.7, the levels of `obs` lie elsewhere. Only a full reading finds them.
            self._check("")
            data = anndata.read_h5ad(source.file)
            part = data.raw if layer == "raw" else data
            matrix = part.X if layer in ("X", "raw") else data.layers[layer]
            obs, var, in_pieces = data.obs, part.var, False
        else:
            parts = "obs", "raw/var" if layer == "raw" else "var"
            self._check(*parts)
            self._check_values(paths[layer], in_pieces)
            obs, var = (anndata.io.read_elem(self._file[part]) for part in parts)
            stored = self._file[paths[layer]]
            self._limits.check("rows", _shape(stored)[0])
            matrix = sparse.csr_array(_shape(stored)) if in_pieces else anndata.io.read_elem(stored)
        raw = self._table("h5ad", matrix, var.index, obs.index, {n: obs[n] for n in obs})
        if in_pieces:
            read = partial(_pieces, source, paths[layer])
            raw.pieces = Pieces(read, np.arange(len(obs)), np.arange(len(var)))
        raw.id_column, raw.metadata = obs.index.name or "obs_names", list(map(str, var))
        raw.about_features = {str(n): _texts(var[n]) for n in var if tells_of_features(str(n))}
        message = f"The values are those of {layer!r}. The field `layer` can choose another: {{}}."
        raw.warn("unread_layers", [name for name in paths if name != layer], message)
        return raw

    def biom(self) -> RawTable:
        self._check("sample", "observation/ids")
        samples, features = self._file["sample"], self._file["observation/ids"]
        about = {name: texts for name, texts in samples["metadata"].items() if texts.ndim == 1}
        return self._counts("biom", samples["matrix"], features, samples["ids"], about)

    def tenx(self, path: str) -> RawTable:
        self._check(path)
        group = self._file[path]
        features = group["features/name"] if "features" in group else group["gene_names"]
        raw = self._counts("10x", group, features, group["barcodes"], {})
        if "features/feature_type" in group:
            kinds = _texts(group["features/feature_type"][()])
            raw.about_features = {"feature_type": kinds} if len(kinds) == len(features) else {}
        return raw

    def _counts(self, format: Format, group: Any, features: Any, ids: Any, about: Any) -> RawTable:
        parts = tuple(group[part][()] for part in ("data", "indices", "indptr"))
        matrix = sparse.csr_array(parts, shape=(len(ids), len(features)))
        about = {name: texts[()] for name, texts in about.items()}
        raw = self._table(format, matrix, features[()], ids[()], about)
        raw.id_column, raw.assay = "id", "sparse_counts"
        return raw

    def _table(self, format: Format, matrix: Any, features: Any, ids: Any, about: Any) -> RawTable:
        if matrix.shape != (len(ids), len(features)) or {*map(len, about.values())} - {len(ids)}:
            message = "In the HDF5 file, the matrix does not fit its samples and features."
            raise InputError("shape-mismatch", message)
        self._limits.check("rows", len(ids))
        self._limits.check("columns", len(features))
        if sparse.issparse(matrix):
            matrix.check_format(full_check=True)
            matrix = sparse.csr_array(matrix, dtype=np.float64)
        else:
            matrix = np.ascontiguousarray(matrix, dtype=np.float64)
        fields = {str(name): _texts(column) for name, column in about.items()}
        return RawTable(format, matrix, _texts(features), _texts(ids), fields)

    def _check_values(self, path: str, in_pieces: bool) -> None:
        try:
            self._check(path, in_pieces=in_pieces)
        except InputError as error:
            if in_pieces or error.kind != "too-large":
                raise
            message = (
                f"{error} If its rows are single cells, name the column of their types in "
                "`cell_type`. The limit then applies to their sums."
            )
            named = list(filter(is_cell_type, self._file["obs"])) or None
            raise InputError("too-large", message, pointer="/cell_type", candidates=named) from None

    def _check(self, *parts: str, in_pieces: bool = False) -> None:
        """HDF5 compresses, and can point to other files on this machine."""
        size = texts = 0
        for path, link in self._links.items():
            inside = (f"{path}/".startswith(f"{p}/") or p.startswith(f"{path}/") for p in parts)
            if all(parts) and not any(inside):
                continue
            item = self._file[path] if isinstance(link, h5py.HardLink) else None
            is_array = isinstance(item, h5py.Dataset)
            if item is None or (is_array and (item.external or item.is_virtual)):
                raise InputError("unreadable-file", f"In the file, {path} is stored elsewhere.")
            if is_array:
                size += item.nbytes
                is_about = path.startswith(("obs/", "var/")) or item.dtype.kind in "OSV"
                texts += item.size * is_about
                # A chunk of the file is unpacked whole.
                self._limits.check(
                    "cells", math.prod(item.chunks or ()) if in_pieces else item.size
                )
                self._limits.check("streamed_bytes" if in_pieces else "file_bytes", size)
                self._limits.check("distinct_texts", texts // 10)


def _shape(stored: Any) -> tuple[int, int]:
    is_dense = isinstance(stored, h5py.Dataset)
    n_rows, n_columns = stored.shape if is_dense else stored.attrs["shape"]
    return int(n_rows), int(n_columns)


def _pieces(source: Source, path: str) -> Iterator[Piece]:
    """Of an h5ad file's matrix: whole rows, or whole columns where it is stored by column."""
    with parsing("HDF5"), h5py.File(source.file, "r") as file:
        stored = file[path]
        n_rows, n_columns = _shape(stored)
        if isinstance(stored, h5py.Dataset):
            # Each chunk of the file is unpacked once, if a piece can hold a row of them.
            height = (stored.chunks or (1,))[0] * n_columns
            size = min(max(PIECE_VALUES // max(height, 1), 1) * height, 16 * PIECE_VALUES)
            for rows in spans(n_rows, n_columns, size):
                yield Piece(rows, slice(0, n_columns), stored[rows].astype(np.float64))
            return
        by_row = {"csr_matrix": True, "csc_matrix": False}[stored.attrs["encoding-type"]]
        length, breadth = (n_rows, n_columns) if by_row else (n_columns, n_rows)
        ends = stored["indptr"][: length + 2].astype(np.int64)
        steps = np.diff(ends)
        if len(steps) != length or ends[0] or ((steps < 0) | (steps > breadth)).any():
            raise ValueError("its sparse matrix is damaged")
        cuts = np.searchsorted(ends, np.arange(PIECE_VALUES, ends[-1], PIECE_VALUES)).tolist()
        for start, stop in pairwise(sorted({0, *cuts, length})):
            own = slice(ends[start], ends[stop])
            data, indices = stored["data"][own].astype(np.float64), stored["indices"][own]
            parts = data, indices, ends[start : stop + 1] - ends[start]
            values = sparse.csr_array(parts, shape=(stop - start, breadth))
            values.check_format(full_check=True)
            span, whole = slice(start, stop), slice(0, breadth)
            yield Piece(span, whole, values) if by_row else Piece(whole, span, values.T.tocsr())


def _choose_layer(layers: list[str], layer: str | None) -> str:
    if not layers:
        raise InputError("empty-dataset", "The h5ad file holds no values: no X, layer or raw.")
    chosen = layer or ("X" if "X" in layers or len(layers) > 1 else layers[0])
    if chosen not in layers:
        message = f"The h5ad file has no {chosen!r}. Name one of {listing(layers, 20)} in `layer`."
        raise InputError("unknown-layer", message, pointer="/layer", candidates=layers[:100])
    return chosen


def _texts(column: Any) -> list[str]:
    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode().strip()
        return spelled(value) if isinstance(value, float) else str(value).strip()

    missing = column.isna().tolist() if hasattr(column, "isna") else [False] * len(column)
    return ["" if gap else text(each) for each, gap in zip(column.tolist(), missing, strict=True)]
