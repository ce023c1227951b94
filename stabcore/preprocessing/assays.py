"""The steps that each assay gets by default."""

from typing import Any

from stabcore.base.vocabulary import Assay
from stabcore.data.assay import MANY_FEATURES
from stabcore.data.outline import Block, Outline
from stabcore.preprocessing.settings import Preprocessing

_LOGGED = {"drop_rare": True, "log2": True, "pseudocount": "auto", "clip": True}
_CENSORED = {"imputation": "left_censored", "clip": True}
STEPS: dict[Assay, dict[str, Any]] = {
    "counts": {"normalization": "tmm", **_LOGGED},
    "sparse_counts": {"normalization": "thinning", **_LOGGED},
    "proportions": _LOGGED,
    "intensities": {"normalization": "median_ratio", "log2": True, "pseudocount": 0, **_CENSORED},
    "log_intensities": _CENSORED,
    "binary": {},
    "other": {"clip": True},
}


def steps_for(outline: Outline) -> Preprocessing:
    """Each block gets those of its own assay."""
    by_name = {block.name: _steps_of(block) for block in outline.blocks}
    return Preprocessing.model_validate(by_name.pop("", {}) | {"blocks": by_name})


def _steps_of(block: Block) -> dict[str, Any]:
    steps = STEPS[block.assay or "other"]
    return steps if block.n_features >= MANY_FEATURES else steps | {"normalization": None}
