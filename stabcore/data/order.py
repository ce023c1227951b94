"""An order of the samples that neither the file's order nor the classes' names can change."""

import numpy as np

from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Ints, Matrix, dense, spans
from stabcore.kernels.randomness import hash_names, scramble


def canonical_order(matrix: Matrix, features: list[str], table: SampleTable) -> Ints:
    """By the samples' ids. Ids that only number the rows say nothing, and then the values do."""
    ids = set(table.ids)
    if all(ids != set(map(str, range(first, first + len(ids)))) for first in (0, 1)):
        return np.array(sorted(range(len(ids)), key=table.ids.__getitem__))
    salts, hashes = hash_names(features), np.empty(len(ids), dtype=np.uint64)
    for rows in spans(*matrix.shape):
        # Adding 0 turns −0 into 0, and every NaN gets one pattern of bits.
        chunk = np.ascontiguousarray(np.nan_to_num(dense(matrix[rows]) + 0.0, nan=np.inf))
        hashes[rows] = scramble(chunk.view(np.uint64) ^ salts).sum(axis=1)
    # Samples of equal values are told apart by the company that they keep in each column.
    keys = [hashes]
    for column in (each for each in table.columns if each.role):
        groups = np.unique(column.values, return_inverse=True)[1]
        sums = np.zeros(groups.max() + 1, dtype=np.uint64)
        np.add.at(sums, groups, hashes)
        keys.append(sums[groups])
    return np.lexsort(keys[::-1])
