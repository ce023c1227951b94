"""Score new samples with a locked model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import logit

from stabcore.analyses.signature import checks
from stabcore.analyses.signature.movement import movement_of
from stabcore.analyses.signature.narrowing import check_features, narrowed
from stabcore.analyses.signature.new_assays import assays_of
from stabcore.analyses.signature.running import RawScores, check_columns, check_signs, run
from stabcore.analyses.signature.soundness import checked_steps
from stabcore.analyses.signature.transfer import (
    FEWEST_TO_TRANSFER,
    about_assays,
    assumed,
    check_size,
    site_signature,
)
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Flag, Prediction, Predictions, Signature
from stabcore.base.vocabulary import Assay
from stabcore.data.dataset import Dataset
from stabcore.data.table import SampleTable
from stabcore.data.terms import encode_terms
from stabcore.data.visits import Course
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import OUTCOMES

if TYPE_CHECKING:
    from stabcore.intake.new_samples import SamplesToScore

# Samples with these faults say nothing of whether their batch has moved.
UNTELLING = {"empty", "one_visit", "term_range"}
NO_CALL = {"predicted": None, "probabilities": None, "risk": None}


@dataclass(frozen=True)
class Scored:
    linear: Floats
    """Samples × the signature's linear predictors."""
    clinical: Floats | None
    """Those of the clinical predictors alone."""
    flags: list[list[Flag]]
    n_missing: list[int]
    warnings: list[Notice]

    @property
    def has_moved(self) -> bool:
        return any("moved" in own for own in self.flags)


def predict(
    signature: Signature, data: Dataset, align: bool = False, stated: Mapping[str, Assay] = {}
) -> Predictions:
    """Score each sample by itself. A batch that has moved gets no calls, unless `align` transfers
    the signature to it first. `stated` are the assays of the samples' blocks.

    `data` needs no outcome. Raises InputError if it lacks what the score depends on.
    """
    scored = score(signature, data, align, stated)
    rows = data.outline.samples, read_out(signature, scored.linear), scored.flags, scored.n_missing
    items = [
        Prediction(
            **reading | (NO_CALL if "moved" in flags else {}),
            sample=sample,
            outlier=bool(flags),
            reasons=flags,
            n_missing=gaps,
        )
        for sample, reading, flags, gaps in zip(*rows, strict=True)
    ]
    return Predictions(items=items, warnings=scored.warnings)


def predict_new(signature: Signature, new: "SamplesToScore", align: bool) -> Predictions:
    """The same, with what was seen as the samples were read."""
    found = predict(signature, new.dataset, align, new.assays)
    shown = (name for name in (*signature.features, *signature.steady) if name in new.matches)
    matches = {name: new.matches[name] for name in shown}
    return Predictions(items=found.items, warnings=new.warnings + found.warnings, matches=matches)


def predict_file(
    signature: Signature, file: Any, annotations: Any = None, align: bool = False, **options: Any
) -> Predictions:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    new = read_samples(file, annotations, inputs=signature.needs, **options)
    return predict_new(signature, new, align)


def score(
    signature: Signature, data: Dataset, align: bool, stated: Mapping[str, Assay] = {}
) -> Scored:
    """Each batch that the study did not have is judged by itself, and so are all other samples."""
    checked_steps(signature)
    check_features(signature, set(data.outline.features))
    check_columns(signature, data)
    levels = checks.new_levels(signature, data.outline.table)
    batches = [np.flatnonzero(levels == each) for each in np.unique(levels)]
    parts = [_of_batch(signature, _only(data, rows), align, stated) for rows in batches]
    places = np.argsort(np.concatenate(batches))
    runs = [found for found, _ in parts]
    flags = [own for each in runs for own in each.flags]
    flags = [flags[at] for at in places]
    alone = [each.clinical for each in runs if each.clinical is not None]
    n_missing = np.concatenate([each.n_missing for each in runs])[places]
    notices = list(checks.notices(data.outline.samples, flags))
    notices += {each.message: each for _, own in parts for each in own}.values()
    notices += _about_moving(flags)
    notices += _about_gaps(signature, data.outline.table, n_missing)
    linear = np.vstack([each.linear for each in runs])[places]
    return Scored(
        linear, np.vstack(alone)[places] if alone else None, flags, n_missing.tolist(), notices
    )


def score_test_set(
    signature: Signature, data: Dataset, has_own_scale: bool, stated: Mapping[str, Assay]
) -> Scored:
    """Its job has accepted it. On another scale it is transferred to, without its outcomes."""
    if has_own_scale:
        site, _ = site_signature(signature, data, assays_of(signature.profiles, data, stated))
        found = _on_the_studys_threshold(signature, site, run(*narrowed(site, data)[:2]))
    else:
        found = run(signature, data)
    return Scored(found.linear, found.clinical, found.flags, found.n_missing.tolist(), [])


def _only(data: Dataset, rows: Ints) -> Dataset:
    if len(rows) == len(data.outline.samples):
        return data
    table = data.outline.table.take(rows.tolist())
    return Dataset.unlabelled(data.values[rows], data.outline.features, table)


def _of_batch(
    signature: Signature, data: Dataset, align: bool, stated: Mapping[str, Assay]
) -> tuple[RawScores, list[Notice]]:
    assays, n_samples = assays_of(signature.profiles, data, stated), len(data.outline.samples)
    if align:
        check_size(n_samples, "/align")
    if not any(each.is_foreign for each in assays.values()):
        own, whole, notices = narrowed(signature, data)
        if not signature.profiles:
            check_signs(own, whole)
        found = run(own, whole)
        is_far = 2 * sum("feature_range" in each for each in found.flags) > n_samples
        untelling = UNTELLING if is_far else UNTELLING | {"feature_range"}
        is_usable = [untelling.isdisjoint(each) for each in found.flags]
        if (
            not any(is_usable)
            or not movement_of(own, found.values[is_usable], found.is_measured).is_too_far
        ):
            for flags in found.flags if align else ():
                flags[:] = [flag for flag in flags if flag != "new_level"]
            return found, notices
        # Far outside the study's range, its clipping would lose even the samples' order, and
        # its few steady features may have moved apart.
        needs_own_steps = (is_far or own is not signature) and signature.profiles
        if not align and not (needs_own_steps and n_samples >= FEWEST_TO_TRANSFER):
            return _as_moved(found), notices
    site, notices = site_signature(signature, data, assays)
    found = _on_the_studys_threshold(signature, site, run(*narrowed(site, data)[:2]))
    notices += about_assays(assays)
    if not align:
        return _as_moved(found), notices
    return found, [*notices, Notice(code="aligned", message=assumed(site), count=n_samples)]


def _on_the_studys_threshold(study: Signature, site: Signature, found: RawScores) -> RawScores:
    """Log odds, shifted so that the study's threshold calls them as the site's would."""
    if not (study.decision and site.decision and len(study.classes) == 2):
        return found
    sign = 1 if study.decision.positive == study.classes[1] else -1
    ends = logit(np.clip([study.decision.threshold, site.decision.threshold], 1e-12, 1 - 1e-12))
    return replace(found, linear=found.linear + sign * (ends[0] - ends[1]))


def _as_moved(found: RawScores) -> RawScores:
    return replace(found, flags=[[*own, "moved"] for own in found.flags])


def _about_moving(flags: list[list[Flag]]) -> Iterator[Notice]:
    if count := sum("moved" in own for own in flags):
        message = (
            "These samples are on another scale than the signature, or have moved further than a "
            "mix of outcomes explains. Their scores rank them within their batch, and they get no "
            f"calls. Transfer the signature with {FEWEST_TO_TRANSFER} samples or more from their "
            "site, or send them again with `align` if they hold every outcome."
        )
        yield Notice(code="needs_alignment", message=message, count=count)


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


def _about_gaps(signature: Signature, table: SampleTable, n_missing: Ints) -> Iterator[Notice]:
    if gappy := [table.ids[row] for row in np.flatnonzero(n_missing)]:
        message = (
            f"These samples lack values of the signature, which were imputed: {listing(gappy)}."
        )
        yield Notice(code="imputed", message=message, count=len(gappy))
    if visits := signature.visits:
        seen = table.texts(visits.visit_column) or []
        is_lost = np.isnan(Course(visits.names).scores(seen))
        if lost := sorted(set(compress(seen, is_lost)) - {""}):
            message = (
                f"The study had no visit {listing(lost)}, so those samples play no part in their "
                f"subjects' change. Its visits were {listing(visits.names)}."
            )
            yield Notice(code="unknown_design", message=message, count=len(lost))
    matrix, gaps = (
        encode_terms(signature.terms, table),
        {t.column: at for at, t in enumerate(signature.terms) if t.level == ""},
    )
    # Where some of the study's samples lacked a number too, that has a term of its own.
    unknown = [
        bool(np.isnan(matrix[:, gaps.get(term.column, at)]).any()) and not term.of_features
        for at, term in enumerate(signature.terms)
    ]
    if columns := list(dict.fromkeys(signature.terms[at].column for at in np.flatnonzero(unknown))):
        message = (
            f"The signature adjusts for {listing(columns)}. Where a sample lacks that, or has a "
            "value that the study did not, the study's average was used."
        )
        yield Notice(code="unknown_design", message=message, count=len(columns))
