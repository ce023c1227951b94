"""The steps that each assay gets by default."""

from typing import Any

from stabcore.base.vocabulary import Assay
from stabcore.data.assay import FEWEST_IN_A_PANEL, MANY_FEATURES
from stabcore.data.outline import Block, Outline
from stabcore.preprocessing.settings import BlockSettings, Preprocessing

_LOGGED = {"drop_rare": True, "log2": True, "pseudocount": "auto", "clip": True}
_CENSORED = {"imputation": "left_censored", "unmeasured_panels": True, "clip": True}
STEPS: dict[Assay, dict[str, Any]] = {
    "counts": {"normalization": "tmm", **_LOGGED},
    "sparse_counts": {"normalization": "thinning", "without_dominant": True, **_LOGGED},
    "proportions": _LOGGED,
    "intensities": {"normalization": "median_ratio", "log2": True, "pseudocount": 0, **_CENSORED},
    "log_intensities": {"normalization": "median_shift", **_CENSORED},
    "ct": {"normalization": "median_shift", **_CENSORED, "imputation": "right_censored"},
    "binary": {},
    "other": {"clip": True},
}


def steps_for(outline: Outline) -> Preprocessing:
    """Each block gets those of its own assay."""
    by_name = {block.name: _steps_of(block) for block in outline.blocks}
    return Preprocessing.model_validate(by_name.pop("", {}) | {"blocks": by_name})


def with_assay(settings: Preprocessing, block: str, assay: Assay) -> Preprocessing:
    """With that assay's steps for one block."""
    if not block:
        return Preprocessing.model_validate(STEPS[assay])
    own = BlockSettings.model_validate(STEPS[assay])
    return settings.model_copy(update={"blocks": settings.blocks | {block: own}})


def _steps_of(block: Block) -> dict[str, Any]:
    if block.parts:
        return {"assays": {part.assay: _steps_of(part) for part in block.parts}}
    steps = STEPS[block.assay or "other"]
    if block.has_common_core:
        # One feature that grows lowers all other shares. Among sparse taxa a median is too noisy.
        steps = steps | {"normalization": "median_ratio"}
    if block.uneven_levels:
        return {"normalization": "median_shift"} | steps
    if block.n_features >= (
        FEWEST_IN_A_PANEL if block.assay in ("ct", "sparse_counts") else MANY_FEATURES
    ):
        return steps
    return steps | {"normalization": None, "without_dominant": False, "unmeasured_panels": False}
