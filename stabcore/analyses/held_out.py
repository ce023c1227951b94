"""Performance from held-out predictions."""

from typing import NamedTuple

import numpy as np

from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Flags, Floats, Ints, mean_of_defined
from stabcore.kernels.randomness import stream
from stabcore.sampling.units import Units

DRAWS = 400
# Pairs of predictions are compared, so a larger fold is thinned to this many samples.
MOST_ROWS = 400
# A performance figure reads the predictions of this many replicates at most.
MOST_FOLDS = 60
ROC_STEPS = 200


class Fold(NamedTuple):
    """Samples that one fit of each list's model predicted."""

    rows: Ints
    predictions: Floats
    """Lists × rows × columns."""
    part: int = 0

    def only(self, kept: Flags | Ints) -> "Fold":
        return Fold(self.rows[kept], self.predictions[:, kept], self.part)


def scorable(samples: Samples, folds: list[Fold]) -> list[Fold]:
    """Without the samples that a model of change knows nothing of, as they have no change."""
    if not samples.design.on_change:
        return folds
    return [fold.only(~samples.design.lacks_change[fold.rows]) for fold in folds]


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
    folds = scorable(samples, folds)
    for part in sorted({fold.part for fold in folds}):
        tallies = []
        for fold in (each for each in folds if each.part == part):
            rows, predictions, _ = _thinned(fold) if thins else fold
            given = predictions, weights[:, rows], samples.design.within(rows)
            tallies.append(samples.outcome.scoring.tally(rows, *given))
        above, below = (np.sum(each, axis=0) for each in zip(*tallies, strict=True))
        ratios = above / np.where(below > 0, below, np.nan)
        parts.append(mean_of_defined(np.moveaxis(ratios, 2, 0)))
    return mean_of_defined(np.array(parts))


def roc_curves(samples: Samples, folds: list[Fold]) -> dict[str, Floats]:
    """Of the first list, for each class against the others: the mean sensitivity in each of
    `ROC_STEPS` steps of 1 − specificity. It is made of the pairs that the AUC is made of, pooled
    and averaged in the same way, so that the AUC is its area."""
    shares, found = np.linspace(0, 1, ROC_STEPS + 1), {}
    folds = list(map(_thinned, folds)) if len(folds) > 1 else folds
    for code, name in enumerate(samples.outcome.scoring.column_names):
        areas = np.zeros((1 + max(fold.part for fold in folds), len(shares)))
        n_pairs = np.zeros(len(areas))
        for rows, predictions, part in folds:
            within, members = samples.design.within(rows), samples.outcome.levels[rows] == code
            areas[part] += within.areas(predictions[0, :, code].round(8), members, shares)
            n_pairs[part] += within.n_pairs(members)
        if (known := n_pairs > 0).any():
            found[name] = ROC_STEPS * np.diff((areas[known] / n_pairs[known, None]).mean(axis=0))
    return found


def sampling_error(samples: Samples, folds: list[Fold], place: int, seed: int) -> float:
    """The standard error of one list's performance."""
    one = [fold._replace(predictions=fold.predictions[[place]]) for fold in folds]
    draws = weighted_performance(samples, one, bootstrap_weights(samples, seed))
    return float(
        np.fmax(
            np.sqrt(mean_of_defined((draws - mean_of_defined(draws)) ** 2))[0], 1 / len(samples)
        )
    )


def _thinned(fold: Fold) -> Fold:
    if len(fold.rows) <= MOST_ROWS:
        return fold
    return fold.only(stream(0, "bootstrapped").permutation(len(fold.rows))[:MOST_ROWS])
