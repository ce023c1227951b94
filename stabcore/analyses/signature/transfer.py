"""Lock a signature anew for another site, from one batch of its samples."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from stabcore.analyses.signature import narrowing
from stabcore.analyses.signature.checks import training_range
from stabcore.analyses.signature.fingerprints import fingerprints_of
from stabcore.analyses.signature.mixture import Anchor, Mixture, mixture_of
from stabcore.analyses.signature.movement import movement_of
from stabcore.analyses.signature.new_assays import NewAssay, assays_of
from stabcore.analyses.signature.recalibration import (
    Known,
    for_classes,
    for_numbers,
    known_outcomes,
)
from stabcore.analyses.signature.running import check_columns, check_signs, run
from stabcore.analyses.signature.site_steps import SiteSteps, site_steps
from stabcore.analyses.signature.soundness import checked_steps, chunk_of
from stabcore.base.errors import InputError
from stabcore.base.model import Notice
from stabcore.base.signature import Expected, Signature, Site, TrainingRange, Transferred
from stabcore.base.vocabulary import Assay
from stabcore.data.dataset import Dataset
from stabcore.kernels.arrays import Floats
from stabcore.outcomes import Outcome
from stabcore.preprocessing.clipping import Clipping
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.residualization import Residualization
from stabcore.preprocessing.scaling import Standardization
from stabcore.preprocessing.step import Step

FEWEST_TO_TRANSFER = 8
# In standard deviations: where a site's features are clipped, and the least range that they get.
LIMIT, RANGE = 4, 3
# The least variance of the log ratios of the features' spreads, from one site to another.
LEAST_VARIETY = 0.03
# The variance of a batch's shift in score, for each unit that its features have moved.
SHIFT_IN_SCORE = 6
# The z of the scores' correlation with the known outcomes.
PLAINLY_REVERSED = 2.5


def transfer(signature: Signature, data: Dataset, stated: Mapping[str, Assay] = {}) -> Transferred:
    """`data` is one batch from the site, with whichever outcomes are known. `stated` are its
    blocks' assays. Raises InputError as `predict` does, and for too few samples."""
    checked_steps(signature)
    check_columns(signature, data)
    check_size(len(data.outline.samples), "/file")
    known, assays = (
        known_outcomes(signature, data.outline.table),
        assays_of(signature.profiles, data, stated),
    )
    found, notices = site_signature(signature, data, assays, known)
    notices += _about(found, assays, known)
    return Transferred(
        signature=found.model_copy(update={"checksum": found.digest()}), warnings=notices
    )


def transfer_file(
    signature: Signature, file: Any, annotations: Any = None, **options: Any
) -> Transferred:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    wanted: dict[str, Any] = {"inputs": signature.needs, "outcome": signature.outcome_columns}
    new = read_samples(file, annotations, is_partial=True, **wanted | options)
    found = transfer(signature, new.dataset, new.assays)
    return found.model_copy(update={"warnings": [*new.warnings, *found.warnings]})


def check_size(n_samples: int, pointer: str) -> None:
    if n_samples < FEWEST_TO_TRANSFER:
        message = (
            f"A new batch has {n_samples} samples, and to transfer or to align one takes "
            f"{FEWEST_TO_TRANSFER}."
        )
        raise InputError("cannot-align", message, pointer=pointer)


def site_signature(
    study: Signature, data: Dataset, assays: Mapping[str, NewAssay], known: Known | None = None
) -> tuple[Signature, list[Notice]]:
    """The site's own steps, then its own means and spreads, and last its own cut."""
    narrowing.check_features(study, set(data.outline.features))
    if not study.profiles:
        check_signs(study, data)
    own, n_samples = site_steps(study, data, assays), len(data.outline.samples)
    whole = Dataset(own.view.outline, own.view.values) if study.profiles else data
    is_there = np.isfinite(own.view.read(own.view.all_rows, own.listed)).sum(axis=0) > 0
    if not is_there.all():
        narrowing.check_features(study, set(np.array(study.features)[is_there]))
    weights, kept = narrowing.refitted(study, is_there, [])
    bare = _without_batches(study, own).model_copy(update={"weights": weights.tolist()})
    values = _through(bare, whole)
    expected, codes = study.expected, known.codes if known else np.full(n_samples, -1)
    mixture, anchor = None, _anchor(study, data, assays)
    found = _standardized(study, bare, own, values, None)
    if known:
        _check_direction(run(found, whole).linear[known.rows], known.outcome)
    if expected and study.classes:
        # The features' scales depend on the mix of classes, which their scores then tell.
        for _ in range(2):
            mixture = mixture_of(expected, run(found, whole).linear, codes, anchor)
            found = _standardized(study, bare, own, values, mixture)
        mixture = mixture_of(expected, run(found, whole).linear, codes, anchor)
        found = for_classes(found, mixture)
    elif known:
        found = for_numbers(found, run(found, whole).linear, known)
    shares = mixture.shares.round(3).tolist() if mixture else ()
    site = Site(
        n_samples=n_samples,
        n_known=len(known.rows) if known else 0,
        class_shares=dict(zip(study.classes, shares, strict=False)),
        fingerprints=fingerprints_of(own.view, own.listed[is_there], own.inputs[:0]),
    )
    changes = {
        "site": site,
        "expected": found.expected and _expected(found.expected, mixture, site),
    }
    return found.model_copy(update=changes), narrowing.about_lacking(study, is_there, kept)


def _check_direction(linear: Floats, outcome: Outcome) -> None:
    """Known outcomes that plainly go against the scores would lock a reversed signature."""
    own, theirs = (each - each.mean(axis=0) for each in (linear, outcome.scoring.targets))
    size = np.linalg.norm(own) * np.linalg.norm(theirs)
    if size > 0 and (own * theirs).sum() / size * np.sqrt(len(own) - 1) < -PLAINLY_REVERSED:
        message = (
            "The scores of this batch run against its known outcomes. If its values are cycles or "
            "ΔCt, name the `assay` as `ct`. Otherwise, look for swapped outcomes."
        )
        raise InputError("cannot-align", message, pointer="/assay")


def _without_batches(study: Signature, own: SiteSteps) -> Signature:
    """With the site's steps, and of the study's only those for clinical terms and for visits."""
    batches = {*study.batches, *study.training_range.batches}
    kept = [at for at, term in enumerate(study.terms) if term.column not in batches]
    view, steps = own.view, [step.for_inputs(own.view, own.inputs) for step in own.steps]
    n_first = sum(step.keeps_outliers for step in steps)
    levels = apply_steps(own.steps[:n_first], view, view.all_rows, own.listed)
    known = training_range(view, own.inputs, own.listed, study.blocks, levels, n_first)
    before = np.array(study.training_range.deviations or known.deviations)
    ratios = own.signs * np.array(known.deviations) / np.where(before > 0, before, np.inf)
    for step in (each.step for each in map(Step.restore, study.steps)):
        if isinstance(step, Residualization) and kept:
            steps.append(Residualization(step.centres[kept], step.coefficients[kept] * ratios))
        elif step.name == "change":
            steps.append(step)
    clinical = study.clinical and study.clinical.model_copy(
        update={
            name: np.array(getattr(study.clinical, name))[..., kept].tolist()
            for name in ("centres", "weights", "alone_weights")
        }
    )
    terms = {n: ends for n, ends in study.training_range.terms.items() if n not in batches}
    changes = {
        "inputs": [view.features[at] for at in own.inputs],
        "terms": [study.terms[at] for at in kept],
        "steps": [step.state() for step in steps],
        "clinical": clinical,
        "training_range": known.model_copy(update={"terms": terms, "batches": []}),
        "checksum": None,
    }
    return study.model_copy(update=changes | own.fields)


def _through(signature: Signature, data: Dataset) -> Floats:
    chunk = chunk_of(signature, data)
    for state in signature.steps:
        Step.restore(state).apply(chunk)
    # So that one wild value sets no scale.
    Clipping.fit(chunk).apply(chunk)
    return chunk.values


def _standardized(
    study: Signature, bare: Signature, own: SiteSteps, values: Floats, mixture: Mixture | None
) -> Signature:
    """With the last steps, after which the site's features lie as the study's would in this mix."""
    middles, wanted = np.zeros(len(own.signs)), np.ones(len(own.signs))
    if mixture and (expected := study.expected):
        means = min(mixture.gap, 1) * np.array(expected.class_means)
        middles = mixture.shares @ means
        wanted = np.sqrt(
            mixture.shares @ (np.square(expected.class_spreads) + (means - middles) ** 2)
        )
    before = narrowing.final_deviations(study)
    deviations = before * own.signs * _stretches(values, np.abs(before) * wanted)
    centres, limits = values.mean(axis=0) - deviations * middles, np.full(len(before), float(LIMIT))
    last = Step.restore(study.steps[-1]).step
    clipping = last if isinstance(last, Clipping) else Clipping(-limits, limits)
    steps = [*bare.steps, Standardization(centres, deviations).state(), clipping.state()]
    known = _widened(bare.training_range, np.abs(deviations) * (RANGE + np.abs(middles)))
    return bare.model_copy(update={"steps": steps, "training_range": known})


def _stretches(values: Floats, wanted: Floats) -> Floats:
    """Each feature's spread over the wanted one, shrunk to the common ratio by empirical Bayes."""
    spreads = values.std(axis=0)
    if not (varies := (spreads > 1e-9 * np.abs(values).max(axis=0)) & (wanted > 0)).any():
        return np.ones(len(wanted))
    logs, noise = np.log(spreads[varies] / wanted[varies]), 1 / (len(values) - 1)
    common, variety = np.median(logs), max(logs.var() - noise, LEAST_VARIETY)
    found = np.full(len(wanted), common)
    found[varies] += (logs - common) * variety / (variety + noise)
    return np.asarray(np.exp(found))


def _widened(known: TrainingRange, reach: Floats) -> TrainingRange:
    """A small batch, or one of controls, shows only a part of the range that will come."""
    lows, highs = (
        np.minimum(known.lows, known.means - reach),
        np.maximum(known.highs, known.means + reach),
    )
    return known.model_copy(update={"lows": lows.tolist(), "highs": highs.tolist()})


def _anchor(study: Signature, data: Dataset, assays: Mapping[str, NewAssay]) -> Anchor | None:
    if not (study.expected and study.classes) or any(each.is_foreign for each in assays.values()):
        return None
    signature, whole, _ = narrowing.narrowed(study, data)
    found = run(signature, whole)
    moved = movement_of(signature, found.values, found.is_measured)
    sampling = 1 / len(found.linear) + 2 / study.expected.n_subjects
    shift = SHIFT_IN_SCORE * max(moved.seen - moved.by_chance, 0)
    # With few features, a shift can hardly be told from a mix of classes.
    return Anchor(found.linear.mean(axis=0), sampling + shift + 4 / len(study.features) ** 2)


def _expected(study: Expected, mixture: Mixture | None, site: Site) -> Expected:
    """Each feature's effect at the site is known only roughly, so its later batches get leeway."""
    effects = np.ptp(study.class_means, axis=0) if mixture else np.ones(1) / 2
    leeway = float(np.sqrt(np.mean(effects**2))) / 2
    return study.model_copy(update={"n_subjects": site.n_samples, "leeway": leeway})


def _about(
    found: Signature, assays: Mapping[str, NewAssay], known: Known | None
) -> Iterator[Notice]:
    yield from about_assays(assays)
    if not known and found.site:
        yield Notice(code="aligned", message=assumed(found), count=found.site.n_samples)


def assumed(found: Signature) -> str:
    """What a transfer without outcomes takes for granted."""
    if found.site and (shares := found.site.class_shares):
        mix = ", ".join(f"{share:.0%} {name!r}" for name, share in shares.items())
        return (
            f"No outcome was known, so the cut was found from the scores, which suggest {mix}. "
            "That is right only if the batch holds each class."
        )
    return (
        "No outcome was known, so the batch was given the study's mean in each feature. That is "
        "right only if it has about the study's mix of outcomes."
    )


def about_assays(assays: Mapping[str, NewAssay]) -> Iterator[Notice]:
    for block, told in assays.items():
        if told.is_foreign:
            message = (
                f"The new values{f' of {block!r}' if block else ''} were read as `{told.assay}`, "
                f"and the study's were `{told.profile.assay}`."
                + " They run against each other, as cycles do against abundance."
                * told.is_backwards
                + " If that is wrong, name the `assay`."
            )
            yield Notice(code="other_assay", message=message)
