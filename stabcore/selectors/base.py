"""What a selector is: its settings in a job, and one method that scores all bags at once."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from stabcore.base.model import Model
from stabcore.kernels.arrays import Floats
from stabcore.outcomes import Outcome
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import Scaling, TrainingSet

DEFAULT_DEPTH = 50


class Ensemble(Model):
    """Run the selector on class-stratified bootstrap bags, and merge the results."""

    bags: int = Field(default=40, ge=2, le=1000)
    """Number of bags."""
    aggregation: Literal["rank_sum", "mean_score", "frequency"] = "rank_sum"
    """Merge by the sum of ranks, the mean score, or the share of bags that select the feature."""
    top: int = Field(default=50, ge=1)
    """For `frequency`: a bag selects this many features, but at most half of them."""


class Groups(Model):
    """Find groups of correlated features first, and select among the groups."""

    finder: Literal["dense", "consensus"] = "dense"
    """The Dense Group Finder, or the consensus of its runs on resampled samples."""
    feature: Literal["representative", "virtual"] = "representative"
    """A group enters as its member closest to the mean, or as the median of its members."""
    ranking: Literal["selector", "drags"] = "selector"
    """`drags` ranks groups by their members' mean F; only for `f_statistic`."""
    neighbors: int = Field(default=5, ge=1, le=100)
    """The bandwidth is the mean distance to this nearest other feature."""
    max_bandwidth: float = Field(default=0.9, gt=0, lt=1)
    """Cap on the bandwidth; 0.9 is the distance of two features that correlate by 0.595."""
    min_size: int = Field(default=1, ge=1)
    """Smaller groups are left out."""
    keep_ungrouped: bool = False
    """Let each feature that is in no group stand alone, instead of leaving it out."""
    runs: int = Field(default=10, ge=2, le=32)
    """For `consensus`: the number of resampled runs."""

    @property
    def search(self) -> "Groups":
        """The settings that decide which groups are found, with the rest at their defaults."""
        deciding = {"finder", "neighbors", "max_bandwidth", "runs"}
        return Groups(**self.model_dump(include=deciding))


@dataclass(frozen=True)
class JobShape:
    """What a selector may know of a job before it runs."""

    n_samples: int
    """In one training set."""
    n_features: int
    n_classes: int
    binary: bool
    largest_k: int
    counts: bool = False
    """Whether the values are logged counts, whose variance falls as their mean rises."""
    density: float = 1
    """The share of a training set's values that are stored; below 1 only if it stays sparse."""

    @classmethod
    def of(cls, training: TrainingSet, bags: Bags) -> Self:
        n, d = training.n_samples, training.n_features
        density = training.columns.size / max(1, n * d)
        return cls(n, d, bags.n_classes, training.binary, 0, density=density)

    @property
    def n_columns(self) -> int:
        """The linear predictors of a model: one, or one for each of several classes."""
        return self.n_classes if self.n_classes > 2 else 1

    @property
    def n_values(self) -> float:
        """What a pass over a training set costs, in dense values. A sparse one counts as two."""
        return self.n_samples * self.n_features * (1 if self.density == 1 else 2 * self.density)


class Selector(Model):
    """A subclass gives `method` a literal default, adds its parameters, and writes `score`."""

    method: str
    name: str | None = Field(default=None, min_length=1, max_length=80)
    """Its name in the results; by default the method behind `E-`, `G-` or `GE-`."""
    ensemble: Ensemble | None = None
    groups: Groups | None = None

    ranks_all: ClassVar[bool] = True
    """False if it only picks some features. Their scores then count down to 1; the rest get 0."""
    outcomes: ClassVar[tuple[str, ...]] = ("classes",)
    """The kinds of outcome that it takes."""
    scaling: ClassVar[Scaling] = "span"
    """How `training.columns` is scaled for it."""
    citation: ClassVar[str] = ""
    growth: ClassVar[float] = 0.85
    """How fast its lists settle with more samples, for the forecast. A test of one feature at a
    time has 1."""

    @model_validator(mode="after")
    def _drags_is_about_f(self) -> Self:
        if self.groups and self.groups.ranking == "drags" and self.method != "f_statistic":
            raise ValueError("`drags` ranks groups by their mean F, so it needs `f_statistic`")
        return self

    @abstractmethod
    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        """A fresh array of finite scores, bags × features. Higher is better."""

    def takes(self, outcome: Outcome) -> Scaling:
        """The scaling to give it. Raises ValueError for an outcome that it cannot use."""
        if outcome.kind not in self.outcomes:
            raise ValueError(f"`{self.method}` does not take this kind of outcome, {outcome.kind}.")
        return self.scaling

    def settle(self, shape: JobShape) -> Self:
        """Fill in defaults that depend on the job, or raise ValueError if it cannot run."""
        return self

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        """A rough CPU time on one training set, to size shards and to estimate a job's cost."""
        return 1e-10 * (14 + n_bags) * shape.n_values

    def working_bytes(self, shape: JobShape) -> int:
        """Roughly what it holds beside the training set and the scores, to estimate memory."""
        return 0

    def usual_with(self, n_samples: int) -> Self:
        """The settings under which a default study of so many samples runs it."""
        return self

    @property
    def n_bags(self) -> int:
        return self.ensemble.bags if self.ensemble else 1

    @property
    def title(self) -> str:
        prefix = "G" * bool(self.groups) + "E" * bool(self.ensemble)
        return self.name or (f"{prefix}-{self.method}" if prefix else self.method)

    @property
    def gives_full_ranking(self) -> bool:
        return self.ranks_all and self.groups is None


class Picker(Selector):
    """A selector that picks some features one after another, and does not rank the rest."""

    depth: int | None = Field(default=None, ge=1)
    """Features to pick; by default 50 or the largest k, whichever is more."""

    ranks_all: ClassVar[bool] = False

    def settle(self, shape: JobShape) -> Self:
        if self.depth is None:
            return self.model_copy(update={"depth": max(DEFAULT_DEPTH, shape.largest_k)})
        if self.depth < shape.largest_k:
            raise ValueError(f"`depth` is {self.depth}, less than k = {shape.largest_k}.")
        return self

    def n_picks(self, n_features: int) -> int:
        return min(self.depth or DEFAULT_DEPTH, n_features)
