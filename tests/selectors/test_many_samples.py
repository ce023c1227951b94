"""With thousands of samples, the selectors hold no samples × samples matrix."""

import tracemalloc

import numpy as np
import pytest

from stabcore.kernels.arrays import dense
from stabcore.outcomes.classes import Classes
from stabcore.planning.defaults import settle
from stabcore.planning.spec import StudySpec
from stabcore.sampling.bags import Bags
from stabcore.selectors import SELECTORS, relief
from stabcore.selectors.base import JobShape
from tests.making import as_classes, dataset, draw, scores_of, study, training_set
from tests.selectors import twins


@pytest.mark.parametrize("as_sparse", [False, True])
@pytest.mark.parametrize("method", ["svm", "svm_rfe"])
def test_the_tall_svms_rank_as_the_exact_ones_do(method, as_sparse):
    values, labels = draw(n=1500, d=30, classes=3)
    values = np.maximum(values, 0)
    exact = scores_of(method, values, labels, exact=True)
    tall = scores_of(method, values, labels, as_sparse=as_sparse)
    assert not np.array_equal(tall, exact)
    assert set(np.argsort(-tall)[:5]) == set(np.argsort(-exact)[:5]) == set(range(5))
    assert method == "svm_rfe" or np.abs(tall - exact).max() < 0.05 * exact.max()


@pytest.mark.parametrize("binary", [False, True])
def test_sampled_probes_equal_the_twin_with_those_probes(binary):
    values, labels = draw(n=300, d=40, classes=3, binary=binary)
    training = training_set(values, labels)
    probes = relief._probed(training, 25)[0]
    scores = SELECTORS["relieff"](probes=25).score(training, Bags.whole(as_classes(labels)))
    expected = twins.relieff(dense(training.columns).T, labels, probes=probes)
    np.testing.assert_allclose(scores[0], expected, atol=1e-11)


def test_a_default_study_keeps_its_selectors_and_predictors_in_little_memory():
    job = {"resampling": {"scheme": "subsample", "fraction": 0.8, "repeats": 2}}
    study(dataset(*draw(n=40, d=10)), **job)
    data = dataset(*draw(n=8000, d=10))
    tracemalloc.start()
    done = study(data, **job)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 6400**2 / 2
    assert tuple(done.archive.selectors) == Classes.usual_selectors
    settled = {each.method: each for each in settle(StudySpec(), data.outline).selectors}
    assert settled["relieff"].probes == 562
    assert settled["svm"].c == settled["svm_rfe"].c == 0.25
    assert {"auc", "svm_auc", "knn_auc"} <= {row.metric for row in done.result.metrics}
    for name in done.archive.selectors:
        assert set(done.archive.ranking(name, 0).features[:5]) == {f"f{j}" for j in range(5)}


def test_the_usual_settings_take_no_step_from_one_size_to_the_next():
    def settings(n):
        relieff, rfe = (SELECTORS[each]().usual_with(n) for each in ("relieff", "svm_rfe"))
        return relieff.probes or n, rfe.c, rfe.step

    assert settings(1000) == (1000, 1, 0.1)
    assert settings(20_000) == (500, 0.1, 0.25)
    changes = np.diff(np.log([settings(n) for n in range(1000, 12_000, 20)]), axis=0)
    assert abs(changes).max() < 0.1


@pytest.mark.parametrize("method", ["svm", "svm_rfe"])
@pytest.mark.parametrize(
    ("n", "d", "settings", "descends"),
    [
        (181, 12_533, {}, False),
        (200, 30, {}, False),
        (900, 400, {}, True),
        (900, 400, {"exact": True}, False),
        (2001, 400, {"exact": True}, True),
    ],
)
def test_the_solver_follows_the_shape(method, n, d, settings, descends):
    assert SELECTORS[method](**settings)._descends(JobShape(n, d, 2, False, 50)) == descends


@pytest.mark.parametrize("method", ["svm", "svm_rfe"])
def test_a_flat_optimum_ranks_as_the_exact_solver_has_it(method):
    rng = np.random.default_rng(0)
    values, labels = rng.random((1500, 8)), (np.arange(1500) < 150).astype(int)
    exact = scores_of(method, values, labels, exact=True)
    assert method == "svm_rfe" or not exact.any()
    np.testing.assert_array_equal(scores_of(method, values, labels), exact)
