"""Score new samples with a locked model."""

from typing import Any

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Prediction, Predictions, Signature
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats
from stabcore.outcomes import OUTCOMES
from stabcore.outcomes.continuous import Continuous
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.step import Step

# A sample is far outside where one feature is this many training ranges beyond that range, or the
# average feature this many.
FAR_IN_ONE, FAR_ON_AVERAGE = 1, 0.2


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
