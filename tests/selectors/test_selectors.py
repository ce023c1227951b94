"""Each selector against other people's tools, and each batched form against its slow twin."""

import json

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif, mutual_info_classif

from stabcore.data.design import encode
from stabcore.kernels.arrays import dense
from stabcore.sampling.bags import Bags
from stabcore.selection.rules import select
from stabcore.selectors import SELECTORS
from tests.making import (
    METHODS,
    as_classes,
    draw,
    draw_for,
    microarray,
    ranking_of,
    scores_of,
    training_set,
)
from tests.selectors import twins

EXACT = {"rtol": 1e-8, "atol": 1e-11}
WITH_TWINS = [method for method in METHODS if hasattr(twins, method)]


@pytest.fixture(scope="module")
def oracle(reference_dir):
    return json.loads((reference_dir / "oracles" / "selectors.json").read_text())


@pytest.mark.parametrize("name", ["colon", "srbct"])
def test_relieff_equals_weka(reference_dir, oracle, name):
    data = microarray(reference_dir, name)
    scores = scores_of("relieff", data.values, encode(data.outline.table.get("label")))
    np.testing.assert_allclose(scores, oracle[name]["relieff_k10_weights"], rtol=0, atol=2e-10)


@pytest.mark.parametrize("name", ["colon", "srbct"])
def test_mrmr_equals_mrmr_selection(reference_dir, oracle, name):
    data = microarray(reference_dir, name)
    picked = ranking_of("mrmr", data.values, encode(data.outline.table.get("label"))).order[:30]
    expected = [data.outline.features.index(f) for f in oracle[name]["mrmr_quotient_first_30"]]
    # By values, since either of two identical columns is a right answer.
    np.testing.assert_array_equal(data.values[:, picked], data.values[:, expected])


def test_svm_rfe_equals_a_loop_over_libsvm_on_colon(reference_dir):
    data = microarray(reference_dir, "colon")
    values, labels = np.unique(data.values, axis=1), encode(data.outline.table.get("label"))
    expected = twins.svm_rfe((values - values.min(axis=0)) / np.ptp(values, axis=0), labels)
    np.testing.assert_array_equal(scores_of("svm_rfe", values, labels), expected)


@pytest.mark.parametrize("classes", [2, 4])
def test_f_statistic_equals_scikit_learn(classes):
    values, labels = draw(classes=classes)
    expected = f_classif(values, labels)[0]
    np.testing.assert_allclose(scores_of("f_statistic", values, labels), expected, **EXACT)


@pytest.mark.parametrize("levels", [2, 4])
def test_mutual_information_equals_scikit_learn(levels):
    rng = np.random.default_rng(0)
    values, labels = rng.integers(levels, size=(60, 30)), rng.integers(3, size=60)
    expected = mutual_info_classif(values, labels, discrete_features=True)
    np.testing.assert_allclose(scores_of("mutual_information", values, labels), expected, **EXACT)


def compare_with_twin(method, values, labels, as_sparse=False, **settings):
    training = training_set(values, labels, as_sparse=as_sparse)
    x = dense(training.columns).T
    for bags in (Bags.whole(as_classes(labels)), Bags.drawn(training, as_classes(labels), 4)):
        np.testing.assert_allclose(
            SELECTORS[method](**settings).score(training, bags),
            twins.in_bags(method, x, labels, bags.counts, **settings),
            **EXACT,
        )


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize(("classes", "n", "d"), [(2, 30, 70), (3, 24, 300), (2, 90, 12)])
@pytest.mark.parametrize("method", WITH_TWINS)
def test_bags_as_counts_equal_copied_rows(method, classes, n, d, as_sparse):
    values, labels = draw_for(method, classes=classes, n=n, d=d, signal=1.5)
    compare_with_twin(method, values, labels, as_sparse)


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize("d", [6, 150])
@pytest.mark.parametrize("method", ["f_statistic", "relief", "relieff", "mutual_information"])
def test_binary_paths_equal_copied_rows_ties_included(method, d, as_sparse):
    compare_with_twin(method, *draw(binary=True, classes=3, n=45, d=d), as_sparse)


def test_relieff_shares_ties_among_discrete_values():
    rng = np.random.default_rng(1)
    compare_with_twin("relieff", rng.integers(4, size=(40, 5)) / 3, np.arange(40) % 2)


@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("mrmr", {"criterion": "difference", "depth": 9}),
        ("relieff", {"neighbors": 3}),
        ("svm", {"c": 0.05}),
    ],
)
def test_parameters_reach_the_kernels(method, settings):
    compare_with_twin(method, *draw(), **settings)


@pytest.mark.parametrize("method", WITH_TWINS)
def test_an_ensemble_sums_the_ranks_of_its_bags(method):
    values, labels = draw_for(method, d=80)
    training = training_set(values, labels)
    counts = Bags.drawn(training, as_classes(labels), 6).counts
    scores = twins.in_bags(method, training.columns.T, labels, counts)
    ranks = 51 - scores if method == "mrmr" else stats.rankdata(-scores.round(10), axis=1)
    chosen = select(SELECTORS[method](ensemble={"bags": 6}), training, as_classes(labels))
    expected = np.argsort(ranks.sum(axis=0), kind="stable")
    np.testing.assert_array_equal(chosen.positions, expected[: len(chosen.positions)])
    assert len(chosen.positions) >= 50


def test_the_other_aggregations():
    values, labels = draw()
    training = training_set(values, labels)
    counts = Bags.drawn(training, as_classes(labels), 5).counts
    scores = twins.in_bags("f_statistic", training.columns.T, labels, counts)
    for aggregation, expected in (
        ("mean_score", scores.mean(axis=0)),
        ("frequency", (stats.rankdata(-scores, axis=1) <= 7).mean(axis=0)),
    ):
        ensemble = {"bags": 5, "aggregation": aggregation, "top": 7}
        merged = scores_of("f_statistic", values, labels, ensemble=ensemble)
        np.testing.assert_allclose(merged[training.features], expected)


def test_bags_keep_the_class_sizes():
    values, labels = draw(classes=3)
    bags = Bags.drawn(training_set(values, labels), as_classes(labels), 20)
    assert (bags.class_sizes == np.bincount(labels)).all()
    assert len(np.unique(bags.counts, axis=0)) == 20


@pytest.mark.parametrize("criterion", ["quotient", "difference"])
def test_mrmr_tells_apart_what_single_precision_cannot(criterion):
    values, labels = draw(n=300, d=40)
    noise = np.random.default_rng(1).normal(size=(300, 120))
    values = np.tile(values, 3) + 1e-6 * noise
    # Without its outlier, a feature has next to no range left.
    values[np.arange(10), np.arange(10)] = 1e3
    compare_with_twin("mrmr", values, labels, criterion=criterion, depth=30)
