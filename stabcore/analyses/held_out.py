"""The predictions that a signature's performance is later taken from."""

from typing import NamedTuple

import numpy as np

from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.kernels.randomness import stream
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import means_of
from stabcore.planning.plan import Plan
from stabcore.predictors.base import Lists
from stabcore.predictors.ridge import RIDGE
from stabcore.sampling.units import Units

ALONE, WITH_COVARIATES, COVARIATES = "predictions", "with covariates", "covariates"
DRAWS = 400
# Pairs of predictions are compared, so a larger fold is thinned to this many samples.
MOST_ROWS = 400


class Fold(NamedTuple):
    """Samples that one fit of each list's model predicted."""

    rows: Ints
    predictions: Floats
    """Lists × rows × columns."""
    part: int = 0


def held_out_predictions(
    plan: Plan, prefix: str, lists: Lists, train: Ints, test_terms: Floats
) -> dict[str, Floats]:
    """The ridge model's, each lists × test samples × columns: from the features, and where there
    are covariates, from those alone and from both. Batches and cohorts are never predictors."""
    samples = plan.samples
    models = {ALONE: lists}
    if own := [
        at
        for at, term in enumerate(samples.design.terms)
        if term.column in samples.design.covariates
    ]:
        parts = samples.design.matrix[train][:, own], test_terms[:, own]
        fitting, tested = (np.nan_to_num(part - means_of(parts[0])).T for part in parts)
        models[COVARIATES] = Lists(fitting, tested, [len(own)])
        models[WITH_COVARIATES] = lists.after(models[COVARIATES])
    outcome = samples.outcome.take(train)
    return {
        f"{prefix}/{name}": RIDGE.predict(each, outcome, plan.weights(outcome))
        for name, each in models.items()
    }


def bootstrap_weights(samples: Samples, seed: int) -> Floats:
    """Draws × samples: how often each is in a stratified bootstrap draw of the subjects."""
    units = Units.of(samples.outcome.strata, samples.design.subjects)
    return units.bootstrap(DRAWS, stream(seed, "performance"))


def weighted_performance(outcome: Outcome, folds: list[Fold], weights: Floats) -> Floats:
    """Draws × lists, NaN where undefined. Only predictions of one model are compared with each
    other. The folds of one part are pooled, and the parts are averaged."""
    parts = []
    for part in sorted({fold.part for fold in folds}):
        tallies = []
        for fold in (each for each in folds if each.part == part):
            kept = slice(None, None, -(-len(fold.rows) // MOST_ROWS) or 1)
            rows = fold.rows[kept]
            tallies.append(outcome.scoring.tally(rows, fold.predictions[:, kept], weights[:, rows]))
        above, below = (np.sum(each, axis=0) for each in zip(*tallies, strict=True))
        ratios = above / np.where(below > 0, below, np.nan)
        parts.append(mean_of_defined(np.moveaxis(ratios, 2, 0)))
    return mean_of_defined(np.array(parts))


def sampling_error(samples: Samples, folds: list[Fold], place: int, seed: int) -> float:
    """The standard error of one list's performance."""
    one = [fold._replace(predictions=fold.predictions[[place]]) for fold in folds]
    draws = weighted_performance(samples.outcome, one, bootstrap_weights(samples, seed))
    return float(
        np.fmax(
            np.sqrt(mean_of_defined((draws - mean_of_defined(draws)) ** 2))[0], 1 / len(samples)
        )
    )
