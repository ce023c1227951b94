"""Data with planted groups of correlated features, and a known truth."""

from typing import Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from stabcore.base.model import Model
from stabcore.base.vocabulary import OutcomeKind
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Truth
from stabcore.data.table import columns_of
from stabcore.kernels.arrays import Floats
from stabcore.kernels.randomness import stream

MAX_CELLS = 200_000_000
# From this many features, groups of this size: the designs of the sample-size paper.
_GROUP_SIZES = ((5000, 20), (1000, 10), (100, 5), (0, 1))


class SyntheticSpec(Model):
    """Groups of features around a centre each. The true centres' sum decides the outcome.

    One seed gives one structure at every sample size, and a smaller set is the start of a larger.
    """

    model_config = ConfigDict(json_schema_extra={"examples": [{"n_features": 200, "seed": 1}]})

    outcome: OutcomeKind = "classes"
    """The sum's sign is the class. A response is the sum plus noise with half its spread. For
    survival, the sum is the log hazard, 1.5 for each SD, and about 30% of times are censored."""
    n_features: int = Field(default=1000, ge=2, le=1_000_000)
    n_samples: int = Field(default=100, ge=10, le=100_000)
    seed: int = Field(default=0, ge=0, lt=1 << 53)
    n_true: int = Field(default=10, ge=1)
    """Groups whose centres decide the outcome."""
    group_size: int | None = Field(default=None, ge=1)
    """By default 1, and 5, 10 or 20 from 100, 1,000 or 5,000 features."""
    min_correlation: float = Field(default=0.71, ge=0, lt=1)
    """Each member's correlation with its centre is drawn once, from here to the maximum."""
    max_correlation: float = Field(default=0.9, ge=0, lt=1)
    n_test: int = Field(default=500, ge=20, le=100_000)
    """Samples in the independent test set."""

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.n_true * self.members > self.n_features:
            raise ValueError(
                f"{self.n_true} true groups of {self.members} do not fit in "
                f"{self.n_features} features"
            )
        if self.min_correlation > self.max_correlation:
            raise ValueError("`min_correlation` is above `max_correlation`")
        if (cells := self.n_features * (self.n_samples + self.n_test)) > MAX_CELLS:
            raise ValueError(
                f"that is {cells:,} values with the test set; the limit is {MAX_CELLS:,}"
            )
        return self

    @property
    def members(self) -> int:
        return self.group_size or next(
            size for least, size in _GROUP_SIZES if self.n_features >= least
        )


def generate(spec: SyntheticSpec) -> tuple[Dataset, Dataset]:
    """The data set and its test set. `g7_0` is the centre of group 7, `g7_1` a member of it."""
    structure = stream(spec.seed, "synthetic structure", spec.n_features)
    group, member = np.divmod(structure.permutation(spec.n_features), spec.members)
    correlation = structure.uniform(spec.min_correlation, spec.max_correlation, spec.n_features)
    centre_of_group = np.flatnonzero(member == 0)[np.argsort(group[member == 0])]
    correlation[centre_of_group] = 0
    names = np.array([f"g{g}_{m}" for g, m in zip(group, member, strict=True)])
    true_columns = centre_of_group[: spec.n_true]
    truth = Truth(
        true_features=sorted(names[true_columns].tolist()),
        relevant_features=sorted(names[group < spec.n_true].tolist()),
    )

    def draw(part: str, n_samples: int) -> Dataset:
        rng = stream(spec.seed, f"synthetic {part}", spec.n_features)
        values = rng.standard_normal((n_samples, spec.n_features))
        for row in values:
            row[:] = correlation * row[centre_of_group[group]] + np.sqrt(1 - correlation**2) * row
        score = values[:, true_columns].sum(axis=1) / np.sqrt(spec.n_true)
        noise = stream(spec.seed, f"synthetic {part} outcome", spec.n_features)
        return Dataset.build(
            values,
            features=names.tolist(),
            samples=[f"{part}{number}" for number in range(1, n_samples + 1)],
            columns=columns_of(_outcome(spec.outcome, score, noise)),
            truth=truth,
        )

    return draw("sample", spec.n_samples), draw("test", spec.n_test)


def _outcome(kind: OutcomeKind, score: Floats, rng: np.random.Generator) -> dict[str, list[str]]:
    """`score` is standard normal."""
    if kind == "classes":
        return {"labels": np.where(score > 0, "positive", "negative").tolist()}
    if kind == "continuous":
        return {"responses": [f"{y:.6g}" for y in score + 0.5 * rng.standard_normal(len(score))]}
    until_event, until_lost = rng.exponential(size=(len(score), 2)).T
    until_event, until_lost = until_event * np.exp(-1.5 * score), 3 * until_lost
    return {
        "times": [f"{time:.6g}" for time in np.minimum(until_event, until_lost)],
        "events": np.where(until_event <= until_lost, "1", "0").tolist(),
    }
