"""Everything about a data set but its numbers."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Literal, Self

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.vocabulary import Assay
from stabcore.data.feature_sets import FeatureSets
from stabcore.data.table import SampleTable

STRAY_NEGATIVES = 0.05
AssaySource = Literal["declared", "vendor", "values"]


class Truth(Model):
    """The features that are known to matter."""

    true_features: list[str]
    """Features that decide the class."""
    relevant_features: list[str]
    """The true features and those that stand in for them."""


class Block(Model):
    """Features that were measured in one way. They are neighbouring columns of the matrix."""

    name: str
    """Empty where it is the whole data set."""
    n_features: int
    n_samples: int
    """The samples that have a value in it."""
    absent: list[int] = Field(default=[])
    """The rows of those that have none."""
    n_missing: int
    """Among the samples that have a value in it."""
    binary: bool
    """Whether every value that is present is 0 or 1."""
    minimum: float
    assay: Assay | None = None
    """None for samples that are only to be scored."""
    assay_source: AssaySource = "values"
    rival_assay: Assay | None = None
    """Another assay that the values fit."""
    n_negative: int | None = None
    has_common_core: bool = False
    """For proportions: whether many features are there in every sample, as genes are."""
    uneven_levels: bool = False
    """Whether the samples' overall level goes with the outcome, so that even a small panel or
    values of no known assay are normalised."""
    cohorts: list[str] = Field(default=[])
    """For one of a block's `parts`, the cohorts whose samples it describes."""
    parts: list["Block"] = Field(default=[])
    """Where the cohorts were measured in several ways: one for each assay."""

    @property
    def cohort_assays(self) -> dict[str, Assay]:
        return {name: part.assay or "other" for part in self.parts for name in part.cohorts}

    @property
    def is_mostly_positive(self) -> bool:
        """Subtracting a background leaves a few intensities below 0."""
        few = STRAY_NEGATIVES * self.n_samples * self.n_features
        return self.minimum >= 0 or (self.n_negative is not None and self.n_negative <= few)


class Outline(Model):
    """Enough to check and plan a job."""

    blocks: list[Block]
    features: list[str]
    """Those of each block in turn."""
    feature_labels: list[str] | None = None
    """What people call each feature, such as a gene symbol; empty where that is its name."""
    sets: FeatureSets | None = Field(default=None, exclude_if=lambda own: not own)
    table: SampleTable
    truth: Truth | None
    n_stored: int | None
    """Stored entries of a sparse matrix; null for a dense one."""
    sha256: str
    """Hash of the values, names, labels and design."""
    order: list[int] | None = None
    """The samples in their canonical order; None for samples that are only to be scored."""

    @property
    def samples(self) -> list[str]:
        return self.table.ids

    @property
    def classes(self) -> dict[str, int]:
        """Samples in each class, by name."""
        return self.table.outcome().class_sizes

    @property
    def n_missing(self) -> int:
        return sum(each.n_missing + len(each.absent) * each.n_features for each in self.blocks)

    @property
    def binary(self) -> bool:
        return all(block.binary for block in self.blocks)

    @property
    def minimum(self) -> float:
        return min(block.minimum for block in self.blocks)

    @property
    def assay(self) -> Assay | None:
        """The one that all blocks share, or else `other`."""
        first, *others = {block.assay for block in self.blocks}
        return "other" if others else first

    @property
    def spans(self) -> list[slice]:
        """Each block's columns."""
        ends = accumulate((block.n_features for block in self.blocks), initial=0)
        return [slice(*each) for each in pairwise(ends)]

    def of_blocks(self, numbers: Sequence[int]) -> Self:
        """As if those blocks were the whole data set."""

        def cut(names: list[str]) -> list[str]:
            return [name for at in numbers for name in names[self.spans[at]]]

        features, labels = cut(self.features), self.feature_labels
        truth = self.truth and Truth(
            **{field: sorted(set(names).intersection(features)) for field, names in self.truth}
        )
        own: dict[str, object] = {
            "blocks": [self.blocks[at] for at in numbers],
            "features": features,
        }
        own["sets"] = self.sets and FeatureSets.of(self.sets.among(self.features, features))
        known = truth if truth and truth.true_features else None
        return self.model_copy(
            update=own | {"feature_labels": labels and cut(labels), "truth": known}
        )

    def named_like(self, other: "Outline") -> Self:
        """Another set's files have names of their own, so its blocks are matched in order."""
        own, theirs = ([block.name for block in each.blocks] for each in (self, other))
        if len(own) != len(theirs) or set(own) == set(theirs) or "" in (*own, *theirs):
            return self
        if self.table.cells or other.table.cells:  # A type of cell is known by its name.
            return self
        new = dict(zip(own, theirs, strict=True))
        blocks = [block.model_copy(update={"name": new[block.name]}) for block in self.blocks]
        parts = (name.partition(":") for name in self.features)
        features = [f"{new[block]}:{name}" for block, _, name in parts]
        return self.model_copy(update={"blocks": blocks, "features": features})

    def of_samples(self, rows: Sequence[int]) -> Self:
        """With only these samples. The counts of missing values stay those of the whole."""
        place = {row: at for at, row in enumerate(rows)}

        def kept(old: list[int]) -> list[int]:
            return [place[row] for row in old if row in place]

        blocks = [
            each.model_copy(update={"absent": gone, "n_samples": len(rows) - len(gone)})
            for each in self.blocks
            for gone in [kept(each.absent)]
        ]
        own = {"table": self.table.take(rows), "order": self.order and kept(self.order)}
        return self.model_copy(update=own | {"blocks": blocks})
