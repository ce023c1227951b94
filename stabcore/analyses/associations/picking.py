"""Notice features that were picked on the outcome before they were uploaded.

Such a table has no weak feature, and its statistics end at a sharp edge. Noise blurs the lower end
of any honest panel, even one of nothing but true markers.
"""

import numpy as np

from stabcore.analyses.associations.testing import FeatureTests
from stabcore.kernels.arrays import Floats
from stabcore.kernels.randomness import stream

WEAK, FEWEST_FEATURES, MOST_COMPARED = 1, 10, 2000
DRAWS, FALSE_ALARMS = 1000, 0.004
# An edge is the distance from the first quantile to another. A few features may be added by hand.
EDGE = 0.02, 0.3, 0.6


def were_picked_on_outcome(tests: FeatureTests) -> bool:
    if len(tests.tested) < FEWEST_FEATURES:
        return False
    statistics, contrast = np.abs(tests.textbook()[0]), tests.units.contrast
    sizes = statistics if contrast.rank == 1 else np.sqrt(statistics * contrast.rank)
    if np.quantile(sizes, EDGE[0]) < WEAK + np.sqrt(contrast.rank) - 1:
        return False
    some = np.argsort(sizes, kind="stable")[:: -(-len(sizes) // MOST_COMPARED)]
    features = tests.directions_of(tests.tested[some])
    effects = contrast.directions.T @ features
    noise = features - contrast.directions @ effects
    # Features that are alike share their noise, which sharpens the edge by itself.
    noise *= np.sign(np.linalg.svd(effects, full_matrices=False)[2][0])
    noise /= np.linalg.norm(noise, axis=0) + 1e-300
    drawn = stream(0, "picking").standard_normal((DRAWS, len(noise))) @ noise
    return bool((_edges(sizes) < np.quantile(_edges(drawn), FALSE_ALARMS, axis=1)).any())


def _edges(sizes: Floats) -> Floats:
    quantiles = np.quantile(sizes, EDGE, axis=-1)
    return np.asarray(quantiles[1:] - quantiles[0])
