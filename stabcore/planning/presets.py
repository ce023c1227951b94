"""The two source papers' studies, each as the settings that it stands for."""

from dataclasses import dataclass
from typing import Any, Literal

PresetName = Literal["stability_study", "ses"]
CONVENTIONAL = ("f_statistic", "relieff", "mrmr", "svm", "svm_rfe")
EXACT = {"svm": {"exact": True}, "svm_rfe": {"exact": True}}
FOR_BINARY = ("relief", "diff_criterion", "mutual_information")
VARIANTS: list[dict[str, Any]] = [{}, {"ensemble": {}}, {"groups": {}}]
# The papers normalise nothing, adjust for nothing, and weigh every sample the same. Their
# splits follow the file, so that a preset's figures on it are the same in every release.
AS_PUBLISHED = {
    "preprocessing": {},
    "covariates": [],
    "class_weight": "none",
    "max_permutations": 0,
    "forecast": None,
    "test_scale": "as_is",
    "sample_order": "file",
}


@dataclass(frozen=True)
class Preset:
    description: str
    settings: dict[str, Any]


PRESETS: dict[str, Preset] = {
    "stability_study": Preset(
        "Five selectors, their ensembles and their group-based versions under 10 × 3-fold "
        "cross-validation.",
        {
            "selectors": [
                {"method": method, **variant, **EXACT.get(method, {})}
                for variant in VARIANTS
                for method in CONVENTIONAL
            ],
            "resampling": {"scheme": "cv", "repeats": 10},
            "measures": ["dice", "matched_correlation", "spearman"],
            "classifiers": ["svm", "knn"],
            **AS_PUBLISHED,
        },
    ),
    "ses": Preset(
        "The Stability Evaluation Schema for 0/1 data: 100 half samples, each compared with the "
        "ranking on all samples.",
        {
            "selectors": [{"method": method} for method in FOR_BINARY],
            "resampling": {"scheme": "subsample", "repeats": 100, "compare": "reference"},
            "measures": ["kendall", "spearman", "hamming", "cosine"],
            "classifiers": [],
            **AS_PUBLISHED,
        },
    ),
}
