"""The two SVM solvers, against the conditions of the optimum, libsvm and each other."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from stabcore.solvers import svm, tall_svm
from stabcore.solvers.rows import only, rows_from
from tests.making import draw


@pytest.mark.parametrize("seed", range(40))
def test_the_solver_closes_the_duality_gap(seed):
    """Wide, tall, repeated and 0/1 samples, with any C: the optimum proves itself."""
    rng = np.random.default_rng(seed)
    n, d, c = rng.integers(4, 150), rng.choice([1, 2, 5, 30, 400]), 10.0 ** rng.integers(-2, 4)
    x = rng.random((n, d)).round(rng.choice([0, 1, 9]))[rng.integers(n, size=n)]
    y = np.where(np.arange(n) % rng.integers(2, 5) == 0, 1.0, -1.0)
    bounds, beta = c * np.maximum(rng.poisson(1, n), np.arange(n) < 2), np.zeros(n)
    bias = svm.solve(x @ x.T, y, bounds, beta)
    w = beta @ x
    primal = w @ w / 2 + bounds @ np.maximum(0, 1 - y * (x @ w + bias))
    assert primal == pytest.approx(y @ beta - w @ w / 2, rel=1e-6)
    assert abs(beta.sum()) < 1e-9 * c
    assert ((y * beta >= 0) & (y * beta <= bounds)).all()


def test_the_solver_finds_libsvms_bias():
    values, labels = draw(n=50, d=8)
    y, beta = 2.0 * labels - 1, np.zeros(50)
    bias = svm.solve(values @ values.T, y, np.ones(50), beta)
    expected = SVC(kernel="linear", tol=1e-10).fit(values, y)
    assert bias == pytest.approx(expected.intercept_[0], abs=1e-4)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("n", "d"), [(300, 10), (200, 400)])
def test_coordinate_descent_approaches_the_exact_svm(n, d, layout):
    values, labels = draw(n=n, d=d)
    x, targets = np.maximum(values, 0) / 4, 2.0 * labels - 1
    bounds, beta = np.random.default_rng(0).poisson(1, n).astype(float), np.zeros(n)
    bias = svm.solve(x @ x.T, targets, bounds, beta)
    rows = rows_from(layout(x.T))
    for tolerance in (0.1, 1e-3):
        weights, found = tall_svm.solve(rows, targets, bounds, np.zeros(n), tolerance=tolerance)
        np.testing.assert_allclose(x @ weights + found, x @ (beta @ x) + bias, atol=3 * tolerance)


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
def test_coordinate_descent_on_some_features_in_many_stretches_approaches_libsvm(
    layout, monkeypatch
):
    monkeypatch.setattr(tall_svm, "STRETCH", 1)
    values, labels = draw(n=530, d=70)
    x, targets, kept = np.minimum(values, 1) / 4, 2.0 * labels - 1, np.arange(70) % 3 != 1
    (rows, places), stops = only(rows_from(layout(x.T)), kept), []
    beta, bounds = np.zeros(530), np.ones(530)
    weights, bias = tall_svm.solve(rows, targets, bounds, beta, lambda: stops.append(1), 1e-4)
    expected = SVC(kernel="linear", tol=1e-8).fit(x[:, kept], targets).decision_function(x[:, kept])
    np.testing.assert_allclose(x[:, places] @ weights + bias, expected, atol=3e-3)
    assert len(stops) > 10


def test_coordinate_descent_tells_small_weights_from_none():
    """With shuffled labels of unequal classes, about half of the optima are flat."""
    values, labels = load_breast_cancer(return_X_y=True)
    rng, largest = np.random.default_rng(0), []
    for _ in range(30):
        rows = rng.permutation(len(labels))[:380]
        x, targets = minmax_scale(values[rows]), 2.0 * rng.permutation(labels[rows]) - 1
        svm.solve(x @ x.T, targets, np.ones(380), beta := np.zeros(380))
        found, _ = tall_svm.solve(rows_from(x.T), targets, np.ones(380), np.zeros(380))
        largest.append([np.abs(beta @ x).max(), np.abs(found).max()])
    exact, found = np.array(largest).T
    assert 5 < np.count_nonzero(exact > 0.05) < 25
    assert found[exact > 0.05].all()
    assert not found[exact < 1e-4].any()
