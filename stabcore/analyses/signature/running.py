"""Take samples through a signature's steps and weights, each by itself."""

from dataclasses import dataclass

import numpy as np

from stabcore.analyses.signature import checks
from stabcore.analyses.signature.soundness import chunk_of
from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.signature import Flag, Signature
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.preprocessing.change import Change
from stabcore.preprocessing.step import Step


@dataclass(frozen=True)
class RawScores:
    view: DataView
    values: Floats
    """Samples × the listed features, after all steps."""
    linear: Floats
    """Samples × the signature's linear predictors."""
    clinical: Floats | None
    """Those of the clinical predictors alone."""
    flags: list[list[Flag]]
    n_missing: Ints
    """Among the features that have a weight."""
    is_measured: Flags
    """For each listed feature, whether any of the samples has a value."""


def run(signature: Signature, data: Dataset) -> RawScores:
    """`data` has all the signature's inputs."""
    steps, chunk = list(map(Step.restore, signature.steps)), chunk_of(signature, data)
    view, n_first = chunk.data, signature.training_range.after_steps
    n_missing = np.isnan(chunk.values[:, np.any(signature.weights, axis=0)]).sum(axis=1)
    is_measured = np.isfinite(chunk.values).sum(axis=0) > 0
    for step in steps[:n_first]:
        step.apply(chunk)
    flags = checks.flags_of(signature, view, chunk.values)
    for change in (each.step for each in steps if isinstance(each.step, Change)):
        for row in np.flatnonzero(change.lacks_visits(view.samples.table)):
            flags[row].append("one_visit")
    for step in steps[n_first:]:
        step.apply(chunk)
    linear, alone = _sums(chunk.values, signature.weights, signature.intercepts), None
    if clinical := signature.clinical:
        terms = np.nan_to_num(view.samples.design.matrix - clinical.centres)
        linear += _sums(terms, clinical.weights, [0])
        alone = _sums(terms, clinical.alone_weights, clinical.alone_intercepts)
    return RawScores(view, chunk.values, linear, alone, flags, n_missing, is_measured)


def check_signs(signature: Signature, data: Dataset) -> None:
    steps, view = list(map(Step.restore, signature.steps)), chunk_of(signature, data).data
    for block in {step.block for step in steps}:
        most = min(
            each.step.most_negative for each in steps if each.block == block and not each.assay
        )
        own = view.block(block).values
        if most < 1 and (own < 0).sum() > most * np.prod(own.shape):
            message = (
                "The signature was made on raw values of 0 or more, and these samples have "
                "negative ones. They may be logged or centred already."
            )
            raise InputError("negative-values", message, pointer="/file")


def check_columns(signature: Signature, data: Dataset) -> None:
    given = {column.name for column in data.outline.table.columns}
    if signature.clinical and (absent := [n for n in signature.clinical.columns if n not in given]):
        message = f"The signature predicts from {listing(absent)} too, which the new samples lack."
        raise InputError("missing-column", message, pointer="/file", column=absent[0])
    if visits := signature.visits:
        for name in sorted({visits.subject_column, visits.visit_column} - given):
            message = (
                f"The signature scores each subject's change over {listing(visits.names)}, and the "
                f"new samples lack the column {name!r}."
            )
            raise InputError("missing-column", message, pointer="/file", column=name)


def _sums(values: Floats, weights: list[list[float]], intercepts: list[float]) -> Floats:
    """Summed sample by sample, so that a batch changes no digit."""
    return np.asarray((values[:, None] * np.array(weights)).sum(axis=2) + intercepts)
