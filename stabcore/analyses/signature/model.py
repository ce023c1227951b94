"""Score new samples with a locked model."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from stabcore.analyses.signature import checks
from stabcore.analyses.signature.soundness import checked_steps, chunk_of
from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Flag, Prediction, Predictions, Signature
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.data.visits import Course
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import OUTCOMES
from stabcore.preprocessing.change import Change
from stabcore.preprocessing.step import Chunk, InBlock


@dataclass(frozen=True)
class Scored:
    linear: Floats
    """Samples × the signature's linear predictors."""
    clinical: Floats | None
    """Those of the clinical predictors alone."""
    flags: list[list[Flag]]
    n_missing: list[int]
    warnings: list[Notice]


def predict(signature: Signature, data: Dataset, align: bool = False) -> Predictions:
    """Score each sample by itself, or with `align`, once its new batch is on the study's scale.

    Features are matched by name, and so are the design's columns. `data` needs no outcome. Raises
    InputError if it lacks what the score depends on, or is on an impossible scale.
    """
    scored = score(signature, data, align)
    rows = (
        data.outline.samples,
        read_out(signature, scored.linear),
        scored.flags,
        scored.n_missing,
    )
    items = [
        Prediction(sample=sample, outlier=bool(flags), reasons=flags, n_missing=gaps, **reading)
        for sample, reading, flags, gaps in zip(*rows, strict=True)
    ]
    return Predictions(items=items, warnings=scored.warnings)


def predict_file(
    signature: Signature, file: Any, annotations: Any = None, align: bool = False, **options: Any
) -> Predictions:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    new = read_samples(file, annotations, inputs=signature.needs, **options)
    found = predict(signature, new.dataset, align)
    return Predictions(items=found.items, warnings=[*new.warnings, *found.warnings])


def score(signature: Signature, data: Dataset, align: bool) -> Scored:
    steps = checked_steps(signature)
    check_features(signature, data.outline.features)
    _check_columns(signature, data)
    chunk = chunk_of(signature, data)
    _check_signs(steps, chunk.data)
    return _scored(signature, steps, chunk, checks.batches_to_align(signature, chunk.data), align)


def score_test_set(signature: Signature, data: Dataset, has_own_scale: bool) -> Scored:
    """Its job has accepted it, so nothing is refused. On another scale it is aligned as a whole."""
    chunk = chunk_of(signature, data)
    return _scored(
        signature, checked_steps(signature), chunk, [chunk.rows] * has_own_scale, has_own_scale
    )


def _scored(
    signature: Signature, steps: list[InBlock], chunk: Chunk, batches: list[Ints], align: bool
) -> Scored:
    view, n_first = chunk.data, signature.training_range.after_steps
    n_missing = np.isnan(chunk.values).sum(axis=1)
    for step in steps[:n_first]:
        step.apply(chunk)
    notices = list((_align if align else _ask_to_align)(signature, chunk, batches))
    flags = checks.flags_of(signature, view, chunk.values, align)
    for change in (each.step for each in steps if isinstance(each.step, Change)):
        for row in np.flatnonzero(change.lacks_visits(view.samples.table)):
            flags[row].append("one_visit")
    chunk.update_parts()
    for step in steps[n_first:]:
        step.apply(chunk)
    linear, alone = _sums(chunk.values, signature.weights, signature.intercepts), None
    if clinical := signature.clinical:
        terms = np.nan_to_num(view.samples.design.matrix - clinical.centres)
        linear += _sums(terms, clinical.weights, [0])
        alone = _sums(terms, clinical.alone_weights, clinical.alone_intercepts)
    notices[:0] = checks.notices(view.outline.samples, flags)
    notices += _about_gaps(signature, view, n_missing)
    return Scored(linear, alone, flags, n_missing.tolist(), notices)


def read_out(signature: Signature, linear: Floats) -> list[dict[str, Any]]:
    """From linear predictors to each prediction's fields, with the threshold and the horizon."""
    readings = OUTCOMES[signature.outcome].scoring_type.read_out(linear, signature.classes)
    for reading in readings:
        if decision := signature.decision:
            others = dict(reading["probabilities"])
            is_positive = others.pop(decision.positive) >= decision.threshold
            reading["predicted"] = (
                decision.positive if is_positive else max(others, key=others.__getitem__)
            )
        if signature.horizon:
            reading["risk"] = float(risks(signature.horizon.hazard, reading["score"]))
    return readings


def risks(hazard: float, scores: Floats) -> Floats:
    return np.asarray(-np.expm1(-hazard * np.exp(np.minimum(scores, 100))))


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


def _check_signs(steps: list[InBlock], view: DataView) -> None:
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


def _check_columns(signature: Signature, data: Dataset) -> None:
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


def _align(signature: Signature, chunk: Chunk, batches: list[Ints]) -> Iterator[Notice]:
    if not signature.training_range.means:
        message = (
            "Version 0.2 made this signature, and kept no means to align to. Run the study again."
        )
        raise InputError("cannot-align", message, pointer="/align")
    for rows in batches:
        if len(rows) < (fewest := checks.FEWEST_TO_ALIGN):
            message = f"A new batch has {len(rows)} samples, and to align one takes {fewest}."
            raise InputError("cannot-align", message, pointer="/align")
        chunk.values[rows] = checks.aligned(signature.training_range, chunk.values[rows])
    if count := sum(map(len, batches)):
        message = (
            "Each new batch was given the study's mean in each feature. That is right only where "
            "it has about the study's mix of outcomes."
        )
        yield Notice(code="aligned", message=message, count=count)


def _ask_to_align(signature: Signature, chunk: Chunk, batches: list[Ints]) -> Iterator[Notice]:
    known = signature.training_range
    if count := sum(len(rows) for rows in batches if checks.has_drifted(known, chunk.values[rows])):
        message = (
            "The features' means have moved further than a mix of outcomes explains, as in a new "
            "batch. If the samples have about the study's mix, send them again with `align`."
        )
        yield Notice(code="needs_alignment", message=message, count=count)


def _about_gaps(signature: Signature, view: DataView, n_missing: Ints) -> Iterator[Notice]:
    if gappy := [view.samples.table.ids[row] for row in np.flatnonzero(n_missing)]:
        message = (
            f"These samples lack values of the signature, which were imputed: {listing(gappy)}."
        )
        yield Notice(code="imputed", message=message, count=len(gappy))
    if visits := signature.visits:
        seen = view.samples.table.texts(visits.visit_column) or []
        is_lost = np.isnan(Course(visits.names).scores(seen))
        if lost := sorted(set(compress(seen, is_lost)) - {""}):
            message = (
                f"The study had no visit {listing(lost)}, so those samples play no part in their "
                f"subjects' change. Its visits were {listing(visits.names)}."
            )
            yield Notice(code="unknown_design", message=message, count=len(lost))
    matrix, gaps = (
        view.samples.design.matrix,
        {t.column: at for at, t in enumerate(signature.terms) if t.level == ""},
    )
    # Where some of the study's samples lacked a number too, that has a term of its own.
    unknown = [
        np.isnan(matrix[:, gaps.get(term.column, at)]).any()
        for at, term in enumerate(signature.terms)
    ]
    if columns := list(dict.fromkeys(signature.terms[at].column for at in np.flatnonzero(unknown))):
        message = (
            f"The signature adjusts for {listing(columns)}. Where a sample lacks that, or has a "
            "value that the study did not, the study's average was used."
        )
        yield Notice(code="unknown_design", message=message, count=len(columns))
