"""Join the clinical predictors' model to a list's, each with the weight it earns when held out.

A list that adds little then costs the clinical model nothing, which one joint fit cannot promise.
"""

import numpy as np

from stabcore.analyses.held_out import Fold
from stabcore.kernels.arrays import Floats
from stabcore.kernels.likelihood import Likelihood, loss_and_residuals
from stabcore.outcomes import Outcome

# The likelihood ratio's χ² from which a list has any weight. One that just reaches p = 0.05 owes
# that to the luck that gave the study its signal.
LEAST_EVIDENCE = 4
# Keeps the weights finite where the predictions separate the classes.
MOST_WEIGHT = 50


def mixes_for(outcome: Outcome, lists: list[Fold], clinical: list[Fold]) -> Floats:
    """Lists × (its weight, the clinical model's)."""
    if not clinical:
        return np.tile([1.0, 0.0], (len(lists[0].predictions), 1))
    scoring = outcome.scoring
    own, known = (
        scoring.linear(np.concatenate([fold.predictions for fold in folds], axis=1))
        for folds in (lists, clinical)
    )
    rows = np.concatenate([fold.rows for fold in lists])
    given = known[0], outcome.take(rows).likelihood, len(rows) / len(np.unique(rows))
    return np.array([_weights(each, *given) for each in own]).reshape(-1, 2)


def stacked(outcome: Outcome, lists: list[Fold], clinical: list[Fold], mixes: Floats) -> list[Fold]:
    """Each list's predictions with the clinical model's, if there is one."""
    if not clinical:
        return lists
    scoring, (first, second) = outcome.scoring, mixes.T[:, :, None, None]
    joined = [
        scoring.predictions(
            first * scoring.linear(a.predictions) + second * scoring.linear(b.predictions)
        )
        for a, b in zip(lists, clinical, strict=True)
    ]
    return [fold._replace(predictions=each) for fold, each in zip(lists, joined, strict=True)]


def _weights(own: Floats, known: Floats, model: Likelihood, repeats: float) -> Floats:
    """By maximum likelihood, with each sample there `repeats` times. Then the list's is shrunk."""
    from scipy.optimize import minimize  # Slow to import, and few studies need it.

    parts, residuals = np.stack([own.T, known.T]), np.empty(model.targets.shape)
    counts = np.full(len(own), 1 / repeats)

    def loss(at: Floats) -> tuple[float, Floats]:
        linear = np.tensordot(at[:2], parts, 1) + at[2:, None]
        value = loss_and_residuals(model, counts, linear, residuals)
        return value, -np.append((parts * residuals).sum(axis=(1, 2)), residuals.sum(axis=1))

    def best(low: float, high: float) -> tuple[Floats, float]:
        """With the list's weight between these."""
        bounds = [(low, high), (0, MOST_WEIGHT), *[(None, None)] * len(residuals)]
        start = np.append([low, 1], np.zeros(len(residuals)))
        found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds)
        return found.x[:2], found.fun

    ((weight, _), with_list), (_, without) = best(0, MOST_WEIGHT), best(0, 0)
    weight *= 1 - LEAST_EVIDENCE / max(LEAST_EVIDENCE, 2 * (without - with_list))
    found = best(weight, weight)[0]
    return found if found.any() else np.ones(2)
