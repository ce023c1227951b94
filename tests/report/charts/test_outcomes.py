"""The curves of each kind of outcome."""

import numpy as np
from scipy import stats
from sklearn.metrics import roc_curve

from stabcore.report.charts.outcomes import kaplan_meier, roc


def test_the_curves_are_those_of_other_libraries():
    rng = np.random.default_rng(0)
    values, flags = rng.integers(1, 15, 60).astype(float), rng.random(60) < 0.6
    np.testing.assert_allclose(
        roc(values, flags), roc_curve(flags, values, drop_intermediate=False)[:2]
    )
    expected = stats.ecdf(stats.CensoredData.right_censored(values, ~flags)).sf
    np.testing.assert_allclose(
        kaplan_meier(values, flags), [expected.quantiles, expected.probabilities]
    )
