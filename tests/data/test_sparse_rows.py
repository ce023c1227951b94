import numpy as np
import pytest
from scipy import sparse

from stabcore.data.sparse_rows import SparseRows


@pytest.mark.parametrize(
    "columns", [slice(None), slice(7, 19), slice(25, 99), [4], [29, 0, 4, 4, 11], []], ids=str
)
def test_a_chunk_equals_that_of_the_dense_matrix(columns):
    rng = np.random.default_rng(0)
    # Moving the columns leaves each row's entries unsorted.
    matrix = sparse.random_array((12, 30), density=0.2, rng=rng).tocsr()[:, rng.permutation(30)]
    rows = np.array([11, 0, 3, 3, 8])
    columns = columns if isinstance(columns, slice) else np.array(columns, dtype=int)
    expected = matrix.toarray()[rows][:, columns]
    reader = SparseRows(matrix)
    for before in (slice(0), slice(7), slice(2), slice(20, 30)):
        reader.read(rows, before)
        np.testing.assert_array_equal(reader.read(rows, columns), expected)
