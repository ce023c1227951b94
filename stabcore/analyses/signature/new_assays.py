"""Tell the assay of new samples, by their values and by the study's profile."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from stabcore.analyses.signature.profiles import MOST_SAMPLES, typical_levels
from stabcore.base.errors import InputError
from stabcore.base.signature import Profile
from stabcore.base.vocabulary import Assay
from stabcore.data.assay import (
    HIGHEST_LOGARITHM,
    MANY_FEATURES,
    NEVER_NEGATIVE,
    check_assay,
    guess_assay,
)
from stabcore.data.block_assays import PLAIN_CORRELATION, TYPICAL_CYCLES
from stabcore.data.dataset import Dataset
from stabcore.data.description import describe
from stabcore.data.outline import Outline
from stabcore.kernels.arrays import Floats, dense

# A rank correlation of the features' levels tells a direction from this size, over this many.
TELLING_CORRELATION, FEWEST_COMPARED = 0.1, 8


class NewAssay(NamedTuple):
    assay: Assay
    profile: Profile
    """That of the study which it is nearest to."""
    is_backwards: bool
    """Whether its values fall where that profile's rise, as cycles do against counts."""
    is_foreign: bool
    """Whether the study's steps cannot read it."""


def assays_of(
    profiles: list[Profile], data: Dataset, stated: Mapping[str, Assay]
) -> dict[str, NewAssay]:
    """By block. Raises InputError for a `stated` assay that the values contradict."""
    if stated and not profiles:
        message = "A signature from before version 0.4 reads only the assay of its study."
        raise InputError("invalid-field", f"{message} Run the study again.", pointer="/assay")
    place = {name: at for at, name in enumerate(data.outline.features)}
    some = data.values[:: -(-len(data.outline.samples) // MOST_SAMPLES)]
    found: dict[str, NewAssay] = {}
    for profile in profiles:
        shared = [at for at, name in enumerate(profile.features) if name in place]
        values = dense(some[:, [place[profile.features[at]] for at in shared]])
        has_any = ~np.isnan(values).all(axis=0)
        own = NewAssay(profile.assay, profile, False, False)
        if has_any.any():
            levels = np.array(profile.levels)[shared][has_any]
            own = _told(profile, levels, values[:, has_any], stated.get(profile.block))
        if profile.block not in found or _distance(own) < _distance(found[profile.block]):
            found[profile.block] = own
    return found


def declared_assays(outline: Outline) -> dict[str, Assay]:
    return {b.name: b.assay for b in outline.blocks if b.assay and b.assay_source == "declared"}


def _distance(told: NewAssay) -> tuple[bool, bool]:
    return told.is_foreign, told.assay != told.profile.assay


def _told(profile: Profile, known: Floats, values: Floats, stated: Assay | None) -> NewAssay:
    """`known` are the study's levels of the features that are the columns of `values`."""
    block, levels, study = describe("", values), typical_levels(values), profile.assay
    if stated:
        check_assay(stated, block)
    is_whole, is_large = not (values % 1 > 0).any(), levels.max() > 2 * HIGHEST_LOGARITHM
    is_small = np.nanmax(values) <= HIGHEST_LOGARITHM and not is_whole
    reads_raw = study in NEVER_NEGATIVE or profile.settings.get("log2", False)
    is_other_kind = (
        (is_large and np.abs(known).max() <= HIGHEST_LOGARITHM)
        or (is_small and known.max() > 2 * HIGHEST_LOGARITHM)
        or (reads_raw and not block.is_mostly_positive)
        or (reads_raw and study != "intensities" and block.minimum < 0)
    )
    assay = guess_assay(values, np.arange(len(values)), block).assay
    if stated:
        assay = stated
    elif not is_other_kind and (assay in ("other", "binary") or len(levels) < MANY_FEATURES):
        assay = study
    elif assay == "other" and is_large and block.minimum >= 0:
        assay = "counts" if is_whole else "intensities"

    may_be_cycles = not stated and assay not in NEVER_NEGATIVE and _could_be_cycles(levels)
    may_have_been = study in ("other", "log_intensities") and _could_be_cycles(known)
    # The logarithms of counts never reach the range of cycles, as those of intensities do.
    are_cycles = assay == "ct" or (may_be_cycles and study.endswith("counts"))
    is_backwards = are_cycles != (study == "ct")
    if may_be_cycles or may_have_been:
        agreement = _agreement(known, levels)
        is_plain = abs(agreement) > max(PLAIN_CORRELATION, 2.5 / np.sqrt(len(levels)))
        if is_plain or (abs(agreement) > TELLING_CORRELATION and not study.endswith("counts")):
            is_backwards = agreement < 0
        elif may_have_been and may_be_cycles:
            is_backwards = False
    if may_be_cycles and not (may_have_been and not is_backwards):
        are_cycles = is_backwards != (study == "ct")
        assay = "ct" if are_cycles else "log_intensities" if assay == "ct" else assay
    is_foreign = is_backwards or is_other_kind or stated not in (None, study)
    return NewAssay(assay, profile, bool(is_backwards), bool(is_foreign))


def _could_be_cycles(levels: Floats) -> bool:
    low, high = TYPICAL_CYCLES
    return bool(low <= np.median(levels) <= high and levels.max() <= HIGHEST_LOGARITHM)


def _agreement(known: Floats, levels: Floats) -> float:
    """0 where too few features tell, or where they differ too little in level."""
    if len(known) < FEWEST_COMPARED or min(known.std(), levels.std()) < 0.5:
        return 0
    return float(np.corrcoef(rankdata(known), rankdata(levels))[0, 1])
