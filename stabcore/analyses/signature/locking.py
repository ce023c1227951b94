"""Fit a ranking's models on all samples, and write each down with the steps that lead to it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from stabcore.analyses.base import Workspace
from stabcore.analyses.held_out import Fold
from stabcore.analyses.list_models import ListModel
from stabcore.base.signature import TrainingRange
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.scoring import Scoring
from stabcore.preprocessing.clipping import Clipping
from stabcore.preprocessing.pipeline import Fitted, apply_steps
from stabcore.preprocessing.residualization import Regression
from stabcore.preprocessing.scaling import Standardization, standardization
from stabcore.sampling.resampling import full_replicate
from stabcore.selectors import Selector


def lock(
    work: Workspace,
    selector: Selector,
    order: Ints,
    tested: Outcome,
    folds: list[Fold],
    share: float,
) -> Iterator[dict[str, Any]]:
    """For each of the job's lengths, a signature's fields about its model.

    `folds` hold each length's predictions of `tested`, which calibrate it. They are those of
    models that were fitted on this `share` of the samples.
    """
    plan, outcome = work.plan, work.plan.samples.outcome
    training = work.training_set(work.data.all_rows, full_replicate(len(outcome)).key)
    model = ListModel.of(selector, training, outcome, order[: plan.top_k[-1]])
    features = training.features[model.positions]
    del training
    models = model.fit(plan, _standardized(work, features).values.T, outcome)
    truth = tested.take(np.concatenate([fold.rows for fold in folds])).scoring
    for at, k in enumerate(plan.top_k):
        work.checkpoint()
        listed = features[: min(k, model.n_listed)]
        fitted, coefficients = _standardized(work, listed), models[at, : 1 + len(listed)]
        if np.isfinite(model.limit):
            fitted.then(Clipping(*np.outer([-1, 1], np.full(len(listed), model.limit))))
        own = outcome.scoring.predictions(coefficients[0] + fitted.values @ coefficients[1:])
        held_out = np.concatenate([fold.predictions[at] for fold in folds])
        held_out = _as_from_all_samples(held_out, truth, _explained(own, outcome.scoring), share)
        coefficients = outcome.scoring.calibrated(coefficients, truth, held_out)
        name = "projection of a ridge model" if model.prior else outcome.wording.model
        yield {"model": name} | _fields(work, listed, fitted, coefficients)


def _explained(predictions: Floats, truth: Scoring) -> Floats:
    """The part of samples × columns that follows the outcome."""
    adjustment = Adjustment.of(truth.targets)
    return adjustment.basis @ (adjustment.basis.T @ predictions)


def _as_from_all_samples(held_out: Floats, truth: Scoring, fitted: Floats, share: float) -> Floats:
    """More of a model's fit carries over to new samples when it has seen more, so held-out
    predictions would calibrate it too timidly. By the Spearman-Brown formula, the part that carries
    over grows from r to r / (share + (1 − share) · r)."""
    real = _explained(held_out, truth)
    carried = min(1, np.sqrt(np.mean(real**2) / (np.mean(fitted**2) or 1)))
    return np.asarray(held_out + real * (1 / (share + (1 - share) * carried) - 1))


def _standardized(work: Workspace, features: Ints) -> Fitted:
    samples, fitted = work.plan.samples, work.whole.fit(features, gaps_to_come=True)
    if samples.design.terms:
        beside = samples.outcome.scoring.targets
        fitted.then(Regression.of(samples.design.matrix, beside).fit(fitted.chunk))
    means, spreads = standardization(fitted.values.T)
    fitted.then(Standardization(means[:, 0], spreads[:, 0]))
    return fitted


def _fields(
    work: Workspace, features: Ints, fitted: Fitted, coefficients: Floats
) -> dict[str, Any]:
    samples, whole, names = work.plan.samples, work.whole, work.data.features
    # Each block's first steps go before any block's later ones.
    steps = sorted(fitted.steps, key=lambda step: not step.keeps_outliers)
    n_first = sum(step.keeps_outliers for step in steps)
    unclipped = apply_steps(steps[:n_first], whole.data, whole.rows, features)
    lows, highs = (np.nan_to_num(end.reduce(unclipped)).tolist() for end in (np.fmin, np.fmax))
    listed = [names[feature] for feature in features]
    return {
        "features": listed,
        "outcome": samples.outcome.kind,
        "classes": sorted(samples.outcome.scoring.column_names),
        "inputs": names if whole.normalizes else listed,
        "terms": list(samples.design.terms),
        "steps": [step.state() for step in steps],
        "intercepts": coefficients[0].tolist(),
        "weights": coefficients[1:].T.tolist(),
        "training_range": TrainingRange(after_steps=n_first, lows=lows, highs=highs),
    }
