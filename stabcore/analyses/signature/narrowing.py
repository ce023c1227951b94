"""Make a signature do without the features that new samples lack."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stabcore.analyses.signature.movement import correlations_of
from stabcore.analyses.signature.profiles import N_STEADY
from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Profile, Signature
from stabcore.data.dataset import Dataset
from stabcore.kernels.arrays import Flags, Floats, dense
from stabcore.preprocessing.median_shift import MedianShift
from stabcore.preprocessing.normalization import LibrarySize, Normalization
from stabcore.preprocessing.panels import PanelImputation
from stabcore.preprocessing.steady import SteadyRatio, SteadyShift
from stabcore.preprocessing.step import Step
from stabcore.preprocessing.thinning import PartialLibrarySize

# The least share of the score's variance that the listed features which are there must carry.
LEAST_KEPT = 0.5
# With this share of a block's features, its own normalisation holds; with that, its totals do.
MOST, NEARLY_ALL = 0.5, 0.95
RIDGE = 0.02


class Narrowed(NamedTuple):
    signature: Signature
    data: Dataset
    """With a column for each of the signature's inputs."""
    warnings: list[Notice]


def narrowed(signature: Signature, data: Dataset) -> Narrowed:
    """Raises InputError where too little of the list is there."""
    given = set(data.outline.features)
    if not (lacking := [name for name in signature.inputs if name not in given]):
        return Narrowed(signature, data, [])
    check_features(signature, given)
    states, ranges = list(signature.steps), dict(signature.training_range.samples)
    fills: dict[str, float] = {}
    noises, notices = [], []
    for profile in signature.profiles:
        prefix = profile.block and f"{profile.block}:"
        inputs = [name for name in signature.inputs if name.startswith(prefix)]
        if (has := np.array([name in given for name in inputs])).all():
            continue
        if has.mean() < NEARLY_ALL:
            ranges = {name: own for name, own in ranges.items() if not name.startswith(prefix)}
        others = [name for name in profile.features if name not in signature.features]
        if profile.normalized and others and given.isdisjoint(others):
            levels = dict(zip(profile.features, profile.levels, strict=True))
            fills |= {name: levels[name] for name in others[:N_STEADY]}
            noises.append(_depth_noise(signature, profile))
        references = [name for name in others if name in given or name in fills]
        for at, own in enumerate(map(Step.restore, states)):
            if own.block == profile.block and own.assay in ("", profile.assay):
                step = _on_fewer(own.step, profile, inputs, has, references)
                states[at] = replace(own, step=step).state()
    is_there = np.array([name in given for name in signature.features])
    weights, kept = refitted(signature, is_there, noises)
    notices += about_lacking(signature, is_there, kept)
    if noises:
        message = (
            "The samples have no feature to normalise by, so each was taken to have the study's "
            "typical depth or loading, and the weights allow for that. The score keeps about "
            f"{kept:.0%} of its variance. Measure {listing(signature.steady, 20)} too."
        )
        notices.append(Notice(code="not_normalized", message=message))
    known = signature.training_range.model_copy(update={"samples": ranges})
    changes = {"steps": states, "weights": weights.tolist(), "training_range": known}
    return Narrowed(signature.model_copy(update=changes), padded(data, lacking, fills), notices)


def check_features(signature: Signature, given: set[str]) -> None:
    absent = sorted(set(signature.features) - given)
    is_there = np.array([name in given for name in signature.features])
    if absent and (not signature.expected or refitted(signature, is_there, [])[1] < LEAST_KEPT):
        message = f"The new samples lack features of the signature: {listing(absent, 50)}."
        message += " The others cannot make up for them." * bool(signature.expected)
    elif not signature.profiles and (absent := sorted(set(signature.inputs) - given)):
        message = (
            "A signature from before version 0.4 normalises each sample over all the study's "
            f"features, and the new samples lack {listing(absent, 20)}. Run the study again."
        )
    else:
        return
    raise InputError("missing-feature", message, pointer="/file", column=absent[0])


def refitted(signature: Signature, is_there: Flags, noises: list[Floats]) -> tuple[Floats, float]:
    """The weights that best give the score from the features that are there, and the share of its
    variance that they keep. Each of `noises` moves all features along it, by a normal amount."""
    weights = np.array(signature.weights)
    if not noises and not weights[:, ~is_there].any():
        return weights, 1
    covariance = correlations_of(signature) + RIDGE * np.eye(len(is_there))
    noisy = (covariance + sum(np.outer(each, each) for each in noises))[np.ix_(is_there, is_there)]
    shared, found = weights @ covariance[:, is_there], np.zeros_like(weights)
    found[:, is_there] = np.linalg.solve(noisy, shared.T).T
    whole = np.sum(weights @ covariance * weights)
    return found, float(np.sum(found[:, is_there] * shared) / whole) if whole else 1


def about_lacking(signature: Signature, is_there: Flags, kept: float) -> list[Notice]:
    lost = np.flatnonzero(~is_there & np.any(signature.weights, axis=0))
    message = (
        f"The samples lack {listing([signature.features[at] for at in lost], 20)}, so the other "
        f"features' weights were fitted again. The score keeps about {kept:.0%} of its variance."
    )
    return [Notice(code="lacking_features", message=message, count=len(lost))] * bool(len(lost))


def padded(data: Dataset, lacking: list[str], fills: dict[str, float]) -> Dataset:
    """With further columns, which are gaps unless `fills` has a value for them."""
    row, table = [fills.get(name, np.nan) for name in lacking], data.outline.table
    further = np.tile(row, (len(table.ids), 1))
    if sparse.issparse(data.values):
        values = sparse.hstack([data.values, sparse.csr_array(further)], format="csr")
    else:
        values = np.hstack([dense(data.values), further])
    return Dataset.unlabelled(values, [*data.outline.features, *lacking], table)


def final_deviations(signature: Signature) -> Floats:
    """Of the listed features. After a transfer, they are negative where values run backwards."""
    return np.array([s for s in signature.steps if s["step"] == "standardize"][-1]["deviations"])


def _depth_noise(signature: Signature, profile: Profile) -> Floats:
    is_own = np.isin(signature.features, profile.features)
    return np.asarray(is_own * profile.depth_spread / final_deviations(signature))


def _on_fewer(
    step: Step, profile: Profile, inputs: list[str], has: Flags, references: list[str]
) -> Step:
    """The step for samples that have only some `inputs`. `references` start with the steadiest."""
    if isinstance(step, PanelImputation):
        return replace(step, panels=np.where(has, step.panels, -1))
    if not isinstance(step, Normalization | MedianShift) or not references:
        return step
    place = {name: at for at, name in enumerate(inputs)}
    typical = np.zeros(len(inputs))
    for name, level in zip(profile.features, profile.normalized, strict=True):
        if name in place:
            typical[place[name]] = level
    places = np.array([place[name] for name in references if name in place], dtype=np.int64)
    if isinstance(step, LibrarySize | PartialLibrarySize):
        counted = np.ones(len(inputs), dtype=bool)
        counted[np.array(getattr(step, "without", ()), dtype=np.int64)] = False
        total = step.total - typical[counted & ~has].sum()
        if has.mean() < MOST:
            counted &= np.isin(np.arange(len(inputs)), places)
            total = typical[counted].sum()
        return PartialLibrarySize(float(total), np.flatnonzero(~counted))
    if has.mean() >= MOST:
        return step
    places = places[: max(N_STEADY, len(places) // 2)]
    if isinstance(step, MedianShift):
        return SteadyShift(places, typical[places], step.ceiling)
    return SteadyRatio(typical * np.isin(np.arange(len(inputs)), places))
