"""Performance from held-out predictions."""

from typing import NamedTuple

import numpy as np

from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.kernels.randomness import stream
from stabcore.sampling.units import Units

DRAWS = 400
# Pairs of predictions are compared, so a larger fold is thinned to this many samples.
MOST_ROWS = 400
# A performance figure reads the predictions of this many replicates at most.
MOST_FOLDS = 60


class Fold(NamedTuple):
    """Samples that one fit of each list's model predicted."""

    rows: Ints
    predictions: Floats
    """Lists × rows × columns."""
    part: int = 0


def of_lists(folds: list[Fold], lists: Ints) -> list[Fold]:
    """With only these lists' predictions."""
    return [fold._replace(predictions=fold.predictions[lists]) for fold in folds]


def bootstrap_weights(samples: Samples, seed: int) -> Floats:
    """Draws × samples: how often each is in a stratified bootstrap draw of the subjects."""
    units = Units.of(samples.outcome.strata, samples.design.subjects)
    return units.bootstrap(DRAWS, stream(seed, "performance"))


def weighted_performance(
    samples: Samples, folds: list[Fold], weights: Floats | None = None, thins: bool = True
) -> Floats:
    """Draws × lists, NaN where undefined. Only predictions of one model are compared with each
    other, within a batch and between subjects. The folds of one part are pooled, and the parts are
    averaged. Without `weights`, there is one draw of all samples."""
    weights, parts = np.ones((1, len(samples))) if weights is None else weights, []
    for part in sorted({fold.part for fold in folds}):
        tallies = []
        for fold in (each for each in folds if each.part == part):
            kept: Ints | slice = slice(None)
            if thins and len(fold.rows) > MOST_ROWS:
                kept = stream(0, "bootstrapped").permutation(len(fold.rows))[:MOST_ROWS]
            rows = fold.rows[kept]
            given = fold.predictions[:, kept], weights[:, rows], samples.design.within(rows)
            tallies.append(samples.outcome.scoring.tally(rows, *given))
        above, below = (np.sum(each, axis=0) for each in zip(*tallies, strict=True))
        ratios = above / np.where(below > 0, below, np.nan)
        parts.append(mean_of_defined(np.moveaxis(ratios, 2, 0)))
    return mean_of_defined(np.array(parts))


def sampling_error(samples: Samples, folds: list[Fold], place: int, seed: int) -> float:
    """The standard error of one list's performance."""
    one = [fold._replace(predictions=fold.predictions[[place]]) for fold in folds]
    draws = weighted_performance(samples, one, bootstrap_weights(samples, seed))
    return float(
        np.fmax(
            np.sqrt(mean_of_defined((draws - mean_of_defined(draws)) ** 2))[0], 1 / len(samples)
        )
    )
