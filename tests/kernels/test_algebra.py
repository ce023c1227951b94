"""The hand-vectorised linear algebra against NumPy, at sizes on both sides of a vector's length."""

import numpy as np
import pytest

from stabcore.kernels.arrays import aligned, strip_of, weighted_sums
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.factors import SLACK, backward, factorise, forward, remove


@pytest.mark.parametrize("n_features", [1, 7, 8, 9, 70])
@pytest.mark.parametrize("n_rows", [1, 2, 8, 19])
def test_weighted_sums_equal_a_matrix_product(n_rows, n_features):
    rng = np.random.default_rng(0)
    chunk, weights = rng.normal(size=(n_features, 13)), rng.normal(size=(n_rows, 13))
    for layout in (np.ascontiguousarray, np.asfortranarray):
        found = weighted_sums(layout(chunk), layout(weights))
        np.testing.assert_allclose(found, weights @ chunk.T, atol=1e-13)


@lean_kernel
def solve_without(matrix, size, gone, vectors):
    given, pivots, half, found = vectors[0], vectors[1], vectors[2], vectors[3]
    factorise(matrix, pivots, size, 0.0)
    remove(matrix, pivots, size, gone, half)
    given[gone] = 0.0
    forward(matrix, size, given, half)
    for i in range(size):
        half[i] /= pivots[i]
    backward(matrix, size, half, found)


@pytest.mark.parametrize("size", [2, 8, 9, 32, 33, 75])
def test_the_factors_solve_a_system_with_any_one_variable_removed(size):
    rng = np.random.default_rng(size)
    system, given = np.cov(rng.normal(size=(size, 3 * size))), rng.normal(size=size)
    for gone in range(size):
        # Whatever lies outside the upper triangle must not be read.
        matrix, vectors = np.full((size, size + SLACK), np.nan), np.zeros((4, size + SLACK))
        matrix[np.triu_indices(size)], vectors[0, :size] = system[np.triu_indices(size)], given
        solve_without(matrix, size, gone, vectors)
        kept = np.arange(size) != gone
        expected = np.linalg.solve(system[kept][:, kept], given[kept])
        np.testing.assert_allclose(vectors[3, :size], np.insert(expected, gone, 0), atol=1e-11)


def test_an_aligned_array_starts_on_a_cache_line():
    assert {aligned((n, 3), np.float32).ctypes.data % 64 for n in range(1, 20)} == {0}


@pytest.mark.parametrize("columns", [slice(None), slice(3, 70), slice(90, 200), slice(1, 9, 2)])
def test_a_strip_of_many_rows_is_what_numpy_takes(columns):
    rng = np.random.default_rng(0)
    values, rows = rng.random((2500, 101)), rng.integers(2500, size=2100)
    np.testing.assert_array_equal(strip_of(values, rows, columns), values[rows, columns])
