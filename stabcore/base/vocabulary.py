"""The closed sets of names that data sets and replies share."""

from typing import Literal

Assay = Literal[
    "counts",
    "sparse_counts",
    "proportions",
    "intensities",
    "log_intensities",
    "ct",
    "binary",
    "other",
]
ColumnKind = Literal["numbers", "dates", "levels"]
# Why a sample of a file is not in its data set.
Exclusion = Literal[
    "ignored", "not_in_sheet", "not_in_file", "computed", "empty", "control", "few_cells",
    "no_outcome", "other_class",
]  # fmt: skip
OutcomeKind = Literal["classes", "continuous", "survival"]
Role = Literal[
    "label", "response", "time", "event", "subject", "batch", "cohort", "visit", "covariate",
    "cell_type",
]  # fmt: skip
