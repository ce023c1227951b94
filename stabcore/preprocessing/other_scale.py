"""Tell whether a test set was measured on another scale than the data set."""

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats
from stabcore.preprocessing.pipeline import Pipeline
from stabcore.preprocessing.settings import Preprocessing

FEWEST_SAMPLES, MOST_FEATURES = 8, 500
# In standard deviations, and in the log of their ratio, beyond what sampling explains.
SHIFT, STRETCH = 0.25, 0.4


def is_on_another_scale(settings: Preprocessing, data: DataView, test: DataView) -> bool:
    """Whether the median feature has moved or stretched. Its outcomes play no part.

    Another mix of outcomes moves the means too, but only between the data set's own strata.
    """
    n_test = len(test.all_rows)
    if n_test < FEWEST_SAMPLES or data.outline.binary:
        return False
    raw = {"clip": False, "binarize": False}
    blocks = {name: own.model_copy(update=raw) for name, own in settings.blocks.items()}
    unclipped = settings.model_copy(update=raw | {"blocks": blocks})
    features = np.sort(np.argsort(data.name_hashes)[:MOST_FEATURES])
    fitted = Pipeline(unclipped, data).fit(features, gaps_to_come=True, adjust=False)
    varies = _varies(fitted.values)
    own, other = fitted.values[:, varies], fitted.apply(test, test.all_rows)[:, varies]
    if not varies.any():
        return False
    strata = data.samples.outcome.strata
    means = np.array([own[strata == each].mean(axis=0) for each in np.unique(strata)])
    beyond = np.maximum(
        means.min(axis=0) - other.mean(axis=0), other.mean(axis=0) - means.max(axis=0)
    )
    noise = 2 * np.sqrt(1 / n_test + 1 / len(own))
    within = np.sqrt(((own - means[np.unique(strata, return_inverse=True)[1]]) ** 2).mean(axis=0))
    # A feature that is mostly one value is often constant in a small set, on any scale.
    spreads, telling = other.std(axis=0), _varies(other)
    wider = np.log(spreads[telling] / own.std(axis=0)[telling])
    narrower = np.log(np.maximum(within[telling], 1e-300) / spreads[telling])
    stretch = np.median(np.maximum(wider, narrower)) if telling.any() else 0
    return bool(np.median(beyond / own.std(axis=0)) > SHIFT + noise or stretch > STRETCH + noise)


def _varies(values: Floats) -> Flags:
    """By more than rounding, which gives a constant a standard deviation or none, as it falls."""
    return np.asarray(np.ptp(values, axis=0) > 1e-11 * np.abs(values).max(axis=0))
