"""Lock a list's model, and score new samples with it."""

from typing import Any

import numpy as np

from stabcore.analyses.held_out import Fold
from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Prediction, Predictions, Signature, TrainingRange
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes import OUTCOMES, Outcome
from stabcore.outcomes.continuous import Continuous
from stabcore.planning.plan import Plan
from stabcore.predictors.base import standardization
from stabcore.predictors.ridge import fit_ridge
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.scaling import Standardization
from stabcore.preprocessing.step import Step

# A sample is far outside where one feature is this many training ranges beyond that range, or the
# average feature this many.
FAR_IN_ONE, FAR_ON_AVERAGE = 1, 0.2


def lock(
    plan: Plan, whole: Pipeline, features: Ints, tested: Outcome, folds: list[Fold]
) -> dict[str, Any]:
    """A signature's fields about its model. `folds` are the list's held-out predictions of
    `tested`, which calibrate it."""
    outcome, names = plan.samples.outcome, whole.data.features
    fitted = whole.fit(features, gaps_to_come=True)
    means, spreads = standardization(fitted.values.T)
    fitted.then(Standardization(means[:, 0], spreads[:, 0]))
    (coefficients,) = fit_ridge(fitted.values.T, [len(features)], outcome, plan.weights(outcome))
    rows = np.concatenate([fold.rows for fold in folds])
    predictions = np.concatenate([fold.predictions[0] for fold in folds])
    coefficients = outcome.scoring.calibrated(coefficients, tested.take(rows).scoring, predictions)

    # Each block's first steps go before any block's later ones.
    steps = sorted(fitted.steps, key=lambda step: not step.keeps_outliers)
    n_first = sum(step.keeps_outliers for step in steps)
    unclipped = apply_steps(steps[:n_first], whole.data, whole.rows, features)
    lows, highs = (np.nan_to_num(end.reduce(unclipped)).tolist() for end in (np.fmin, np.fmax))
    listed = [names[feature] for feature in features]
    return {
        "features": listed,
        "outcome": outcome.kind,
        "model": outcome.wording.model,
        "classes": sorted(outcome.scoring.column_names),
        "inputs": names if whole.normalizes else listed,
        "terms": list(plan.samples.design.terms),
        "steps": [step.state() for step in steps],
        "intercepts": coefficients[0].tolist(),
        "weights": coefficients[1:].T.tolist(),
        "training_range": TrainingRange(after_steps=n_first, lows=lows, highs=highs),
    }


def predict(signature: Signature, data: Dataset) -> Predictions:
    """Score each sample by itself. Features are matched by name, and so are the design's columns.

    `data` needs no outcome. Raises InputError if it lacks a feature or is on an impossible scale.
    """
    outline, steps = data.outline, [Step.restore(state) for state in signature.steps]
    check_features(signature, outline.features)
    unknown = Continuous(np.zeros(len(outline.samples)))
    view = DataView(
        data, Samples(unknown, Design(outline.table, terms=signature.terms)), signature.inputs
    )
    place = {name: at for at, name in enumerate(signature.inputs)}
    features, n_first = (
        np.array([place[n] for n in signature.features]),
        signature.training_range.after_steps,
    )
    if n_first and any((chunk < 0).any() for chunk in view.whole(view.all_rows)):
        message = (
            "The signature was made on raw values of 0 or more, and these samples have negative "
            "ones. They may be logged or centred already."
        )
        raise InputError("negative-values", message, pointer="/file")

    values = apply_steps(steps, view, view.all_rows, features)
    # Summed sample by sample, so that a batch changes no digit.
    linear = (values[:, None] * np.array(signature.weights)).sum(axis=2) + signature.intercepts
    readings = OUTCOMES[signature.outcome].scoring_type.read_out(linear, signature.classes)
    far = _is_far(signature, apply_steps(steps[:n_first], view, view.all_rows, features))
    gaps = np.isnan(view.read(view.all_rows, features)).sum(axis=1).tolist()
    far |= np.concatenate(
        [~(np.abs(chunk) > 0).any(axis=1) for chunk in view.whole(view.all_rows)]
    ) & (len(signature.inputs) > len(features))
    items = [
        Prediction(sample=sample, outlier=bool(far[row]), n_missing=gaps[row], **readings[row])
        for row, sample in enumerate(outline.samples)
    ]
    return Predictions(items=items, warnings=_warnings(signature, view, items))


def predict_file(
    signature: Signature, file: Any, annotations: Any = None, **options: Any
) -> Predictions:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    columns = signature.design_columns
    new = read_samples(file, annotations, features=signature.inputs, columns=columns, **options)
    found = predict(signature, new.dataset)
    return Predictions(items=found.items, warnings=[*new.warnings, *found.warnings])


def check_features(signature: Signature, given: list[str]) -> None:
    if absent := sorted(set(signature.features) - set(given)):
        message = f"The new samples lack features of the signature: {listing(absent, 50)}."
    elif absent := sorted(set(signature.inputs) - set(given)):
        message = (
            "The signature normalises each sample over all the study's features, and the new "
            f"samples lack {listing(absent, 20)}."
        )
    else:
        return
    raise InputError("missing-feature", message, pointer="/file", column=absent[0])


def _is_far(signature: Signature, values: Floats) -> Flags:
    lows, highs = np.array(signature.training_range.lows), np.array(signature.training_range.highs)
    beyond = np.fmax(np.maximum(lows - values, values - highs), 0)
    beyond /= np.where(highs > lows, highs - lows, np.inf)
    return np.asarray((beyond.max(axis=1) > FAR_IN_ONE) | (beyond.mean(axis=1) > FAR_ON_AVERAGE))


def _warnings(signature: Signature, view: DataView, items: list[Prediction]) -> list[Notice]:
    warnings = []
    if far := [item.sample for item in items if item.outlier]:
        message = (
            f"These samples lie far outside the training data: {listing(far)}. They may have "
            "failed, or be on another scale. Do not trust their scores."
        )
        warnings.append(Notice(code="outlying_samples", message=message, count=len(far)))
    if gappy := [item.sample for item in items if item.n_missing]:
        message = (
            f"These samples lack values of the signature, which were imputed: {listing(gappy)}."
        )
        warnings.append(Notice(code="imputed", message=message, count=len(gappy)))
    unknown = np.isnan(view.samples.design.matrix).any(axis=0)
    if columns := list(dict.fromkeys(signature.terms[at].column for at in np.flatnonzero(unknown))):
        message = (
            f"The signature adjusts for {listing(columns)}. Where a sample lacks that, or has a "
            "value that the study did not, the study's average was used."
        )
        warnings.append(Notice(code="unknown_design", message=message, count=len(columns)))
    return warnings
