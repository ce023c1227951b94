"""Write down a study's typical sample, and the steady features to measure with a list."""

from typing import Any

import numpy as np

from stabcore.base.signature import Profile
from stabcore.data.assay import MIXED_TABLE_FEATURES
from stabcore.data.design import FEWEST_DESCRIBED
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import means_of
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.block_steps import BlockSteps
from stabcore.preprocessing.blurring import coarse
from stabcore.preprocessing.median_ratio import MedianRatio
from stabcore.preprocessing.median_shift import MedianShift
from stabcore.preprocessing.settings import Steps
from stabcore.preprocessing.step import Chunk
from stabcore.preprocessing.tmm import Tmm

N_STEADY, MOST_FEATURES, MOST_SAMPLES = 10, 2000, 300


def profile_fields(pipeline: Pipeline, listed: Ints) -> dict[str, Any]:
    """A signature's `profiles`, `steady` and `labels`, for the blocks of the listed features."""
    data, profiles, steady = pipeline.data, [], []
    names = {data.features[at] for at in listed}
    for block in pipeline.blocks.values():
        own = np.flatnonzero([name in names for name in block.data.features])
        for part in (block.parts or [block]) if len(own) else ():
            profile, links = _profile(part, own)
            profiles.append(profile)
            # Values that were normalised beforehand need none, but their next platform will.
            is_wide = len(block.data.features) >= MIXED_TABLE_FEATURES
            if part.normalization or (is_wide and profile.assay != "binary"):
                # A reference that goes with the outcome would normalise part of the signal away.
                steadiest = [name for name in profile.features if name not in names][: 2 * N_STEADY]
                neutral = sorted(steadiest, key=links.__getitem__)[:N_STEADY]
                steady += [name for name in steadiest if name in neutral]
    profiled = {name for each in profiles for name in each.features}
    labels = zip(data.outline.features, data.outline.feature_labels or (), strict=False)
    return {
        "profiles": profiles,
        "steady": list(dict.fromkeys(steady)),
        "labels": {name: label for name, label in labels if label and name in profiled},
    }


def _profile(steps: BlockSteps, listed: Ints) -> tuple[Profile, dict[str, float]]:
    """With how strongly each of its features goes with the outcome."""
    data, (block,) = steps.data, steps.data.outline.blocks
    rows = steps.rows[:: -(-len(steps.rows) // MOST_SAMPLES)]
    step = steps.normalization and steps.normalization.for_new_samples
    is_raw = steps.settings.log2 or (step is not None and not isinstance(step, MedianShift))
    ceiling = step.ceiling if isinstance(step, MedianShift) else np.inf

    def detected(values: Floats) -> Floats:
        return np.where((values > 0) if is_raw else (values < ceiling), values, np.nan)

    def most_detected() -> Ints:
        seen = sum((~np.isnan(detected(chunk))).sum(axis=0) for chunk in data.whole(rows))
        return np.lexsort([data.name_hashes, -np.asarray(seen)])[:MOST_FEATURES]

    features = np.union1d(data.shared((_profile, rows.tobytes()), most_detected), listed)
    raw = data.read(rows, features)
    chunk = Chunk(data, rows, features, raw.copy())
    if step:
        step.apply(chunk)
    is_seen = ~np.isnan(detected(raw))
    logs = np.where(is_seen, chunk.values, np.nan)
    logs = np.log2(logs) if is_raw else logs
    centres, counts = means_of(logs), is_seen.sum(axis=0)
    spreads = means_of((logs - centres) ** 2).round(12)
    # A feature that sits at a floor is steady, and says nothing of a sample's level.
    is_poor = (spreads == 0) | (centres < np.median(centres)) & (step is None)
    order = np.lexsort([data.name_hashes[features], spreads, -counts, is_poor])
    targets = data.samples.outcome.take(rows).scoring.targets
    covariances = np.nan_to_num(logs - centres).T @ (targets - targets.mean(axis=0))
    links = ((covariances**2).sum(axis=1) / np.where(spreads > 0, spreads, 1)).astype(np.float32)
    centres, whole = coarse(centres, np.sqrt(spreads), len(rows)), np.nan_to_num(chunk.values)
    normalized = coarse(whole.mean(axis=0), whole.std(axis=0) / 4, len(rows))
    if isinstance(step, Tmm | MedianRatio | MedianShift):
        normalized = 2**centres if is_raw else centres
    is_told = (np.abs(raw) > 0).sum(axis=0) >= min(FEWEST_DESCRIBED, len(rows))
    profile = Profile.model_validate(
        {
            "block": block.name,
            "assay": steps.assay or block.assay or "other",
            "settings": steps.settings.model_dump(
                include=set(Steps.model_fields), exclude_defaults=True
            ),
            "features": [data.features[at] for at in features[order]],
            "levels": _rounded((is_told * typical_levels(raw))[order]),
            "normalized": _rounded((is_told * normalized)[order]) if step else [],
            "depth_spread": 0 if chunk.factors is None else np.log2(chunk.factors).std(),
        }
    )
    return profile, {data.features[at]: link for at, link in zip(features, links, strict=True)}


def typical_levels(values: Floats) -> Floats:
    """The mean of each column's middle half, or of its middle five. 0 where it has no value."""
    ordered, counts = np.sort(values, axis=0), (~np.isnan(values)).sum(axis=0)
    cut = np.clip((counts - FEWEST_DESCRIBED) // 2, 0, counts // 4)
    places = np.arange(len(values))[:, None]
    return means_of(np.where((places >= cut) & (places < counts - cut), ordered, np.nan))


def _rounded(values: Floats) -> list[float]:
    return [float(f"{each:.5g}") for each in values.tolist()]
