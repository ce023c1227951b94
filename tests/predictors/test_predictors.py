"""Each predictor against scikit-learn, with weights, on few samples and on many."""

import numpy as np
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from stabcore.predictors import PREDICTORS, Lists
from stabcore.predictors.base import DotProducts, all_features
from stabcore.predictors.ridge import PENALTY
from tests.making import as_classes, dataset, draw, pipeline, training_set
from tests.selectors.references import drawn

SIZES = [1, 4, 12]
each_number_of_classes = pytest.mark.parametrize("kind", ["two classes", "three classes"])


def predicted(name, kind, n=60, scaled=False):
    """For each list: its training and test values and the predictions; the outcome; the weights."""
    values, outcome = drawn(kind, n=n + 25, d=12)
    train, test, outcome = values[:n], values[n:], outcome.take(np.arange(n))
    weights = (
        (0.5 + outcome.strata) * (0.5 + np.arange(n) % 2) if outcome.class_sizes else np.ones(n)
    )
    found = PREDICTORS[name].predict(Lists(train.T.copy(), test.T.copy(), SIZES), outcome, weights)
    if scaled:
        train, test = map(StandardScaler().fit(train).transform, (train, test))
    lists = [(train[:, :k], test[:, :k], each) for k, each in zip(SIZES, found, strict=True)]
    return lists, outcome, weights


@each_number_of_classes
def test_ridge_equals_weighted_logistic_regression(kind):
    lists, outcome, weights = predicted("ridge", kind, scaled=True)
    for train, test, found in lists:
        fit = LogisticRegression(C=1 / (PENALTY * train.shape[1]), tol=1e-10)
        expected = fit.fit(train, outcome.codes, weights).predict_proba(test)
        np.testing.assert_allclose(special.softmax(found, axis=1), expected, atol=1e-4)


def test_ridge_equals_ridge_regression():
    lists, outcome, _ = predicted("ridge", "continuous", scaled=True)
    for train, test, found in lists:
        expected = Ridge(PENALTY * train.shape[1]).fit(train, outcome.response).predict(test)
        np.testing.assert_allclose(found[:, 0], expected, atol=1e-4)


def test_ridge_minimises_the_penalised_partial_likelihood():
    lists, outcome, _ = predicted("ridge", "survival", scaled=True)
    at_risk = outcome.times >= outcome.times[outcome.events, None]

    def objective(beta, train):
        linear = train @ beta
        loss = np.log(at_risk @ np.exp(linear)).sum() - linear[outcome.events].sum()
        return loss + PENALTY * len(beta) * (beta @ beta) / 2

    for train, test, found in lists:
        beta = optimize.minimize(objective, np.zeros(train.shape[1]), (train,)).x
        np.testing.assert_allclose(found[:, 0], test @ beta, atol=1e-4)


@each_number_of_classes
@pytest.mark.parametrize(("n", "tolerance"), [(60, 1e-3), (2100, 0.15)])
def test_svm_equals_weighted_libsvm(kind, n, tolerance):
    lists, outcome, weights = predicted("svm", kind, n)
    for train, test, found in lists[n // 2000 * 2 :]:
        fit = SVC(kernel="linear", tol=tolerance / 100).fit(train, outcome.codes == 1, weights)
        np.testing.assert_allclose(found[:, 1], fit.decision_function(test), atol=tolerance)


@each_number_of_classes
@pytest.mark.parametrize("n", [60, 2100])
def test_knn_sums_the_weights_of_scikit_learns_neighbours(kind, n):
    lists, outcome, weights = predicted("knn", kind, n)
    votes = np.eye(len(outcome.names))[outcome.codes] * weights[:, None]
    for train, test, found in lists[n // 2000 :]:
        neighbors = NearestNeighbors(n_neighbors=3).fit(train).kneighbors(test)[1]
        np.testing.assert_allclose(found, votes[neighbors].sum(axis=1), atol=1e-7)


def test_neighbours_tied_for_the_last_place_share_it():
    outcome = drawn("two classes")[1]
    outcome = outcome.take(np.array([outcome.codes.argmin(), outcome.codes.argmax()])[[0, 0, 1, 1]])
    lists = Lists(np.array([[0.3, 0.1, 0.5, 0.1]]), np.array([[0.3]]), [1])
    (found,) = PREDICTORS["knn"].predict(lists, outcome, np.ones(4))
    np.testing.assert_allclose(found, [[1 + 2 / 3, 4 / 3]], atol=1e-7)


def test_an_svm_without_free_variables_takes_the_middle_bias_as_libsvm_does():
    rng, n_without = np.random.default_rng(0), 0
    labels = np.arange(16) % 2
    for _ in range(300):
        train, test = rng.random((2, 16, 5))
        lists = Lists(train.T.copy(), test.T.copy(), [3, 5])
        found = PREDICTORS["svm"].predict(lists, as_classes(labels), np.ones(16))
        fit = SVC(kernel="linear", tol=1e-10).fit(train, labels)
        n_without += (np.abs(fit.dual_coef_) == 1).all()
        np.testing.assert_allclose(found[1, :, 1], fit.decision_function(test), atol=1e-4)
    assert n_without > 30


def test_a_tall_svm_whose_optimum_is_flat_ties_all_classes_as_the_exact_one_does(monkeypatch):
    rng = np.random.default_rng(0)
    outcome = as_classes(rng.choice(3, 600, p=[0.6, 0.3, 0.1]))
    lists = Lists(rng.random((3, 600)), rng.random((3, 50)), [1, 3])
    monkeypatch.setattr("stabcore.solvers.svm.WORTH_DESCENT", np.inf)
    exact = PREDICTORS["svm"].predict(lists, outcome, outcome.balancing_weights)
    monkeypatch.setattr("stabcore.solvers.svm.WORTH_DESCENT", 0)
    tall = PREDICTORS["svm"].predict(lists, outcome, outcome.balancing_weights)
    assert (exact == -1).all()
    np.testing.assert_array_equal(tall, exact)


def plain_votes(train, test, labels):
    distances = np.rint(1e8 * ((train**2).sum(axis=0) - 2 * test.T @ train))
    last = np.sort(distances, axis=1)[:, 2:3]
    nearer, tied = distances < last, distances == last
    shares = nearer + tied * ((3 - nearer.sum(axis=1)) / tied.sum(axis=1))[:, None]
    return shares @ np.eye(3)[labels]


@pytest.mark.parametrize(
    "values",
    [
        lambda rng, shape: rng.random(shape),
        lambda rng, shape: rng.integers(3, size=shape) / 2,
        lambda rng, shape: 30 + rng.integers(64, size=shape) / 4096,
    ],
    ids=["distinct", "tied", "closer than single precision can tell"],
)
@pytest.mark.parametrize("n", [3, 17, 161, 333])
def test_knn_finds_the_neighbours_that_double_precision_does(values, n):
    rng, sizes = np.random.default_rng(n), [1, 2, 9, 40]
    train, test, labels = values(rng, (30, n)), values(rng, (30, 37)), np.arange(n) % 3
    found = PREDICTORS["knn"].predict(Lists(train, test, sizes), as_classes(labels), np.ones(n))
    for k, each in zip(sizes, found, strict=True):
        np.testing.assert_allclose(each, plain_votes(train[:k], test[:k], labels), atol=1e-7)


@pytest.mark.parametrize("n", [100, 400])
@pytest.mark.parametrize("far", [2, 30, 1e60])
def test_knn_takes_test_values_far_from_all_voters(n, far):
    train, labels = np.linspace(0, 1, n)[None], np.arange(n) // (n // 2)
    lists = Lists(train, np.array([[far, -far, 0.25]]), [1])
    (found,) = PREDICTORS["knn"].predict(lists, as_classes(labels), np.ones(n))
    np.testing.assert_allclose(found, [[0, 3], [3, 0], [3, 0]], atol=1e-7)


@pytest.mark.parametrize("n_features", [0, 1])
def test_knn_gives_all_voters_a_share_where_no_feature_varies(n_features):
    lists = Lists(np.ones((n_features, 200)), np.ones((n_features, 5)), [1, 2])
    found = PREDICTORS["knn"].predict(lists, as_classes(np.arange(200) // 150), np.ones(200))
    np.testing.assert_allclose(found, np.broadcast_to([2.25, 0.75], (2, 5, 2)), atol=1e-7)


@pytest.mark.parametrize("name", ["ridge", "svm", "knn"])
def test_few_features_predict_as_their_dot_products_do(name):
    values, labels = draw(n=200, d=30, classes=3)
    training, outcome = training_set(values, labels), as_classes(labels)
    others = pipeline(dataset(*draw(1, n=50, d=30, classes=3))).data
    few, products = (each(training, others, np.arange(50)) for each in (all_features, DotProducts))
    assert not isinstance(few, DotProducts)
    found, expected = (PREDICTORS[name].predict(e, outcome, np.ones(200)) for e in (few, products))
    np.testing.assert_allclose(found, expected, atol=1e-4)
