import numpy as np
import pytest

from stabcore.sampling import projection
from stabcore.sampling.projection import projected
from stabcore.sampling.training import prepare
from tests.making import dataset, draw, pipeline


@pytest.mark.parametrize("n_train", [5, 27])
def test_held_features_equal_those_whose_steps_are_fitted_again(n_train, monkeypatch):
    monkeypatch.setattr(projection, "PROJECTED_CELLS", 0)
    values, labels = draw(n=40, d=5003)
    values[:, 7], values[::6, 9] = 1, np.nan
    train, test = np.arange(n_train), np.arange(40 - n_train // 2, 40)
    steps = pipeline(dataset(values, labels), train, clip=True, variance_filter=0.1)
    training = prepare(steps, 0, (0,))
    expected = projected(steps, steps.data, test, training.features)
    for which in (np.array([3, 1]), slice(None), np.array([3, 1])):
        for found, whole in zip(training.project(steps.data, test, which), expected, strict=True):
            np.testing.assert_array_equal(found, whole[which])
