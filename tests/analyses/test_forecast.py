"""The forecast of replication."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import f_classif

from stabcore.analyses.forecast.curve import size_for
from stabcore.base.errors import InputError
from stabcore.data.synthetic import SyntheticSpec, generate
from tests.making import METHODS, dataset, draw, quick, study

QUICK = {"selectors": [{"method": "f_statistic"}], "top_k": [10], "classifiers": []}


def replication(done):
    return [row for row in done.result.metrics if row.metric == "replication"]


def shifted(rng, n, effects):
    labels = np.arange(n) % 2
    return rng.normal(size=(n, len(effects))) + labels[:, None] * effects, labels


def test_the_forecast_is_near_the_overlap_of_real_independent_cohorts():
    """The interval's coverage is a mean over populations, so each pilot is from another."""
    rng, errors, covered = np.random.default_rng(0), [], []

    def top(n):
        return set(np.argsort(-f_classif(*shifted(rng, n, effects))[0])[:10])

    for strength in np.linspace(0.1, 0.6, 10):
        effects = np.r_[rng.exponential(strength, 60), np.zeros(440)]
        done = study(dataset(*shifted(rng, 60, effects)), forecast={"multiples": [1, 2]}, **QUICK)
        for n, row in zip((60, 120), replication(done), strict=True):
            truth = np.mean([len(top(n) & top(n)) / 10 for _ in range(30)])
            assert row.sample_size == n
            errors.append(abs(row.value - truth))
            covered.append(row.low <= truth <= row.high)
    # The benchmark's figures for this selector, 0.09 and 88%, give or take two standard errors.
    assert np.mean(errors) < 0.15
    assert np.mean(covered) >= 0.7


@pytest.mark.parametrize("repeated", [False, True], ids=["independent", "repeat measures"])
def test_noise_is_forecast_to_stay_near_chance(repeated):
    rng, forecasts = np.random.default_rng(0), []
    patient = np.arange(60) // (3 if repeated else 1)
    for _ in range(5):
        values = rng.normal(size=(60, 1000))[patient] + 0.1 * rng.normal(size=(60, 1000))
        data = dataset(values, patient % 2, subjects=list(map(str, patient)))
        done = study(data, forecast={}, **QUICK)
        forecasts.append([row.value for row in replication(done)])
        (need,) = done.result.sample_size_needed
        assert (need.sample_size, need.reason) == (None, "Beyond what this pilot can tell.")
    assert (np.mean(forecasts, axis=0) < 10 / 1000 + np.array([0.03, 0.04, 0.06])).all()


def test_it_works_for_any_selector_whatever_the_layout_or_column_order():
    values, labels = draw(n=40, d=30, binary=True, signal=2)
    selectors = list(map(quick, METHODS))
    selectors += [{"method": "svm", "groups": {}}, {"method": "relief", "ensemble": {"bags": 3}}]
    job = {"selectors": selectors, "classifiers": [], "forecast": {"multiples": [1.5]}}
    names = [f"f{j}" for j in range(30)]
    plain, reordered = (
        replication(study(data, **job))
        for data in (
            dataset(values, labels, names),
            dataset(sparse.csr_array(values[:, ::-1]), labels, names[::-1]),
        )
    )
    assert [row.value for row in reordered] == pytest.approx([row.value for row in plain])
    assert len(plain) == len(METHODS) + 2
    assert all(row.chance < row.value <= row.high for row in plain)


def test_a_group_based_selector_is_forecast_to_find_planted_groups_again():
    data, _ = generate(SyntheticSpec(n_samples=200, n_test=20))
    selectors = [{"method": "f_statistic", "groups": {}}, {"method": "f_statistic"}]
    job = QUICK | {"forecast": {"multiples": [1]}}
    grouped, plain = replication(study(data, **job | {"selectors": selectors}))
    assert grouped.value > 0.45
    assert [plain] == replication(study(data, **job))


def test_a_large_pilot_is_forecast_near_the_truth():
    def cohort(seed):
        rng, labels = np.random.default_rng(seed), np.arange(800) % 2
        effects = np.append(np.linspace(0.4, 0, 40), np.zeros(160))
        return rng.normal(size=(800, 200)) + effects * labels[:, None], labels

    tops = [set(np.argsort(-f_classif(*cohort(seed))[0])[:10]) for seed in range(1, 21)]
    truth = np.mean([len(a & b) / 10 for a, b in combinations(tops, 2)])
    job = {"selectors": [{"method": "f_statistic"}], "top_k": [10], "forecast": {"multiples": [1]}}
    data = dataset(*cohort(0))
    (row,) = replication(study(data, **job))
    assert row.low < truth < row.high


def test_the_sample_size_is_where_the_curve_reaches_the_target():
    curve = [(50, 0.2), (100, 0.4), (400, 0.6)]
    assert [size_for(target, curve) for target in (0.1, 0.4, 0.5, 0.7)] == [50, 100, 200, None]


def test_too_small_a_pilot_is_refused():
    with pytest.raises(InputError, match="has 7 samples, and a forecast needs 8"):
        study(dataset(draw()[0], np.arange(30) < 7), forecast={})
