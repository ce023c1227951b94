"""Everything about a data set but its numbers."""

from itertools import accumulate, pairwise
from typing import Self

from stabcore.base.model import Model
from stabcore.base.vocabulary import Assay
from stabcore.data.table import SampleTable

STRAY_NEGATIVES = 0.05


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
    n_missing: int
    binary: bool
    """Whether every value that is present is 0 or 1."""
    minimum: float
    assay: Assay | None = None
    """None for samples that are only to be scored."""
    rival_assay: Assay | None = None
    """Another assay that the values fit."""
    n_negative: int | None = None
    has_common_core: bool = False
    """For proportions: whether many features are there in every sample, as genes are."""
    uneven_levels: bool = False
    """Whether the samples' overall level goes with the outcome, in values of no known assay."""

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
        return sum(block.n_missing for block in self.blocks)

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

    def of_block(self, number: int) -> Self:
        """As if that block were the whole data set."""
        span, labels = self.spans[number], self.feature_labels
        own = {"blocks": [self.blocks[number]], "features": self.features[span]}
        return self.model_copy(update=own | {"feature_labels": labels and labels[span]})
