"""A training set by sample."""

import numpy as np
import pytest
from scipy import sparse

from stabcore.solvers.rows import only, rows_from


def values_of(rows):
    if len(rows.starts):
        parts = rows.singles, rows.features[: len(rows.singles)], rows.starts
        return sparse.csr_array(parts, (len(rows.starts) - 1, rows.n_features)).toarray()
    assert not rows.shorts[:, rows.n_features :].any()
    return rows.unit * rows.shorts[:, : rows.n_features]


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("in_place", [False, True])
def test_rows_keep_their_values_and_means_as_features_are_dropped(layout, in_place):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 200)) * (rng.random((300, 200)) < 0.5)
    rows, half_a_unit = rows_from(layout(values.T)), np.abs(values).max() / 65_000
    while rows.n_features:
        np.testing.assert_allclose(values_of(rows), values, atol=half_a_unit)
        means = rows.unit * rows.means[: rows.n_features]
        np.testing.assert_allclose(means, values.mean(axis=0), atol=1e-6)
        kept = rng.random(rows.n_features) < 0.8
        rows, places = only(rows, kept, in_place)
        assert sorted(places) == list(np.flatnonzero(kept))
        values = values[:, places]
