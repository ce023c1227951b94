"""A data set's matrix as a blob, dense or CSR."""

from scipy import sparse

from stabcore.data.dataset import Dataset
from stabcore.data.outline import Outline
from stabcore.kernels.arrays import Arrays, Matrix
from stabcore.store import folders
from stabcore.store.blobs import STREAMING_BUFFER, Blobs

CSR_PARTS = ("data", "indices", "indptr")


def matrix_bytes(matrix: Matrix) -> int:
    return sum(part.nbytes for part in _parts(matrix).values())


def write_matrix(blobs: Blobs, dataset_id: str, matrix: Matrix) -> None:
    blobs.put_arrays(_key(dataset_id), _parts(matrix))


def read_dataset(blobs: Blobs, dataset_id: str, outline: Outline) -> Dataset:
    """The stored matrix, joined to its outline."""
    parts = blobs.arrays(_key(dataset_id), STREAMING_BUFFER)
    if "dense" in parts:
        return Dataset(outline, parts["dense"])
    shape = len(outline.samples), len(outline.features)
    return Dataset(outline, sparse.csr_array(tuple(parts[p] for p in CSR_PARTS), shape=shape))


def _parts(matrix: Matrix) -> Arrays:
    if sparse.issparse(matrix):
        return {part: getattr(matrix, part) for part in CSR_PARTS}
    return {"dense": matrix}


def _key(dataset_id: str) -> str:
    return f"{folders.dataset(dataset_id)}/values.npz"
