"""Loading in logged values, Ct values, and gaps that are no low values."""

import numpy as np
import pytest

from benchmarks.reference import preprocessed
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.step import Step
from tests.making import dataset

LABELS = np.arange(40) % 2


def logged(seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(24, 2, 300) + rng.normal(0, 0.5, (40, 300))


def through(values, assay=None):
    return preprocessed(dataset(values, LABELS, assay=assay)).fit(slice(None)).values


def test_a_sample_s_offset_leaves_no_trace():
    offsets = np.random.default_rng(1).normal(size=(40, 1))
    gaps = through(logged() + offsets - offsets.mean()) - through(logged(), "log_intensities")
    assert gaps.std() < 0.05


def test_one_negative_cell_is_a_value_that_was_not_detected():
    with_zero, with_negative = 2 ** logged(), 2 ** logged()
    with_zero[3, 7], with_negative[3, 7] = 0, -12.5
    np.testing.assert_array_equal(through(with_negative), through(with_zero))


@pytest.mark.parametrize("mark", [np.nan, 40, 999])
def test_a_non_detect_is_the_highest_ct(mark):
    values = logged()
    values[:5, 0] = mark
    own = through(values, "ct")[:, 0]
    assert (own[:5] == own.max()).all()
    assert own.max() > np.median(own) + 1


@pytest.mark.parametrize("n_failed", [1, 12])
def test_a_failed_panel_takes_the_mean_and_a_marker_that_is_off_stays_low(n_failed):
    values = logged()
    values[:n_failed, 100:200:2] = values[20:, :5] = np.nan
    own = through(values, "log_intensities")
    # The clipping that follows moves the mean a little.
    assert np.abs(own[:n_failed, 100:200:2] - own[n_failed:, 100:200:2].mean(axis=0)).max() < 0.1
    assert (own[20:, :5] < np.median(own[:20, :5], axis=0) - 1).all()


def test_stored_steps_know_a_failure_that_training_never_saw():
    values = logged()
    values[0, 100:160] = np.nan
    pipeline = preprocessed(dataset(values, LABELS, assay="log_intensities"), np.arange(1, 40))
    fitted = pipeline.fit(np.array([100, 130]))
    steps = [Step.restore(step.state()) for step in fitted.steps]
    new = apply_steps(steps, pipeline.data, np.array([0]), np.array([100, 130]))
    np.testing.assert_allclose(new[0], fitted.values.mean(axis=0))
