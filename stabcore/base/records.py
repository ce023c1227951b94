"""The rows that are served beside a result: replicates, rankings and features."""

from typing import Literal

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.question import Pattern
from stabcore.base.results import ReplicateId


class ReplicateRecord(Model):
    """One training set and the samples left out of it."""

    replicate: int
    """Counted from 0."""
    repeat: int
    """The repeat that it belongs to, counted from 0 within its sample size."""
    sample_size: int
    """Samples in the cohort that it was drawn from."""
    train: list[str]
    """Sample ids; under `bootstrap` an id stands once for each draw."""
    test: list[str]
    """Ids of the samples left out."""


class RankingRecord(Model):
    """One selector's ranking on one training set."""

    selector: str
    """The selector's name."""
    replicate: ReplicateId = Field(examples=[0, "full"])
    """A number from 0, or `full` for the ranking on all samples."""
    features: list[str]
    """Best first."""
    scores: list[float]
    """Higher is better. Equal scores are ties, and their order is random."""
    ranks: list[float]
    """From 1; tied features share their mid-rank."""
    members: list[list[str]] | None = None
    """For a group-based selector, the members of the group that each feature stands for."""


class Substitute(Model):
    """A correlated feature that tends to be selected when this one is not."""

    feature: str
    correlation: float
    """Over all samples."""
    frequency: float
    """Of the replicates that lack the feature, the share that select this one."""


class FeatureEffect(Model):
    """What a feature does, after preprocessing and beyond the design."""

    feature: str = Field(examples=["TP53"])
    label: str | None = None
    """What people call it, such as a gene symbol, if the file has that beside its name."""
    q_value: float | None = None
    """The lowest false discovery rate at which it is a discovery; null if it was not tested."""
    pattern: Pattern | None = None
    """Where subjects are followed over visits: whether its test and its effect are of their level,
    or of their change from the first visit to the last."""
    changes: dict[str, float] | None = Field(default=None, examples=[{"drug": 1.6, "placebo": 0.1}])
    """Each class's mean change from the first visit to the last, among the subjects who were
    measured at both, before any adjustment. A visit that few came to is not taken for either."""
    higher_in: str = Field(examples=["tumor", "shorter survival", "higher response"])
    """The class in which its mean is highest, or the side of the outcome on which it is higher."""
    stands_apart: str | None = None
    """The class that differs most from the others. Of two, the higher one."""
    direction: Literal["higher", "lower"] | None = None
    """What the feature is in that class."""
    effect: float | None = None
    """That class's mean less the other samples'; the feature's slope on the response; or the hazard
    ratio for one unit of it. Among top features it is too large, as these samples picked them.
    For counts and proportions it is a log2 fold change, without the pseudocount's shrinkage."""
    standard_error: float | None = None
    """Of `effect`, or of a hazard ratio's natural logarithm. Null in results before 0.4."""
    low: float | None = None
    """The lower end of the 95% interval for `effect`. It does not allow for the picking."""
    high: float | None = None
    standardized_effect: float | None = None
    """The same in standard deviations (Hedges' g); the correlation; or the hazard ratio for one
    standard deviation."""
    adjusted_effect: float | None = None
    """The `effect` in the second analysis, if there is one."""
    adjusted_q_value: float | None = None
    replication: float | None = None
    """The probability that a second study of this size, from the same source, finds the same
    direction at p < 0.05."""


class Association(FeatureEffect):
    """One feature's test."""

    statistic: float
    """The moderated t or F, or the Cox score's z. For two classes, t is that of `higher_in`."""
    p_value: float
    """The textbook p, raised to the share of shuffled statistics that are as large."""
    class_means: dict[str, float] | None = None
    """Each class's mean, adjusted for the design."""


class FeatureRecord(FeatureEffect):
    """A feature in the top k of some replicate, or of the ranking on all samples."""

    place: int | None = None
    """From 1, in the top k on all samples, which is the list to take. Null if it is not in it, and
    wherever the verdict advises no list."""
    frequency: float = Field(examples=[0.9])
    """Share of the replicates with it in their top k."""
    median_rank: float | None
    """Over all replicates. A rank is null where the selector did not rank the feature."""
    rank_low: float | None
    """95% of the replicates rank it from here to `rank_high`."""
    rank_high: float | None
    mean_difference: float | None = None
    """For classes: the mean in `higher_in` less the other samples'."""
    effect_size: float | None = None
    """That difference in pooled standard deviations (Hedges' g); null if nothing else varies."""
    sets: list[str] = Field(default=[])
    """Of the sets that it is in, the best five."""
    substitutes: list[Substitute]
    expected_false: float | None
    """A bound on the mean number of false picks in the list down to here. It applies under
    `halves`, to frequencies above 0.5, and not to group-based selectors."""
    assumption: str | None
    """What `expected_false` rests on."""
