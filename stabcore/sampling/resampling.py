"""Which samples each replicate trains on, and which replicates are compared."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from stabcore.base.model import Model
from stabcore.base.results import ReplicateId
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Ints
from stabcore.kernels.randomness import stream
from stabcore.outcomes import Outcome
from stabcore.sampling.units import Units, shuffled_rows

FULL = "full"


class Resampling(Model):
    """How the training sets are drawn. Every scheme keeps the class balance."""

    scheme: Literal["cv", "halves", "subsample", "bootstrap"] = "cv"
    """`cv` and `halves` compare within a repeat; `subsample` and `bootstrap` compare all pairs."""
    repeats: int = Field(default=10, ge=1, le=1000)
    """Independent repeats; for `subsample` and `bootstrap`, the number of draws."""
    folds: int | None = Field(default=None, ge=2, le=100)
    """For `cv`; by default 3, or 2 where a class has only two samples or subjects."""
    fraction: float | None = Field(default=None, gt=0, lt=1)
    """For `subsample`: the share of samples in a draw; by default 0.5."""
    compare: Literal["pairwise", "reference"] = "pairwise"
    """`reference` compares each replicate with the ranking on all samples."""

    @model_validator(mode="after")
    def _fits_the_scheme(self) -> Self:
        for field, scheme in (("folds", "cv"), ("fraction", "subsample")):
            if getattr(self, field) is not None and self.scheme != scheme:
                raise ValueError(f"`{field}` belongs to the scheme `{scheme}`, not `{self.scheme}`")
        if self.pooled and self.repeats < 2:
            raise ValueError(f"`{self.scheme}` needs 2 repeats or more, to have a pair to compare")
        return self

    @property
    def n_parts(self) -> int:
        """Training sets in a repeat."""
        return {"cv": self.folds or 3, "halves": 2}.get(self.scheme, 1)

    @property
    def pooled(self) -> bool:
        """Whether comparisons run across repeats."""
        return self.n_parts == 1 and self.compare == "pairwise"

    def settled(self, smallest_group: int) -> Self:
        folds = self.folds or (2 if smallest_group == 2 else 3) if self.scheme == "cv" else None
        fraction = (self.fraction or 0.5) if self.scheme == "subsample" else None
        return self.model_copy(update={"folds": folds, "fraction": fraction})


@dataclass(frozen=True, eq=False)
class Replicate:
    id: ReplicateId
    key: tuple[int, ...]
    """Names it in random streams. Unlike the id, it does not shift when a sample size is added."""
    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Splits:
    """The replicates at one sample size."""

    sample_size: int
    repeats: list[list[Replicate]]
    reference: Replicate | None
    pooled: bool

    @property
    def n_reruns(self) -> int:
        """How many shuffles it takes until `rerun_by` comes round again."""
        return len(self.repeats) // 2 if self.pooled else len(self.repeats)

    @property
    def replicates(self) -> list[Replicate]:
        return [replicate for repeat in self.repeats for replicate in repeat]

    def collections(self, repeat: list[Replicate]) -> list[list[Replicate]]:
        """The sets of replicates whose agreement makes up a repeat's figure."""
        return [[each, self.reference] for each in repeat] if self.reference else [repeat]

    def rerun_by(self, permutation: int) -> list[Replicate]:
        """The replicates that a label permutation runs again: a repeat, or a pair of draws."""
        chosen = [2 * permutation, 2 * permutation + 1] if self.pooled else [permutation]
        return [each for index in chosen for each in self.repeats[index % len(self.repeats)]]

    def shuffled(self, permutation: int, samples: Samples, seed: int) -> Outcome:
        """Outcomes shuffled inside each batch, cohort and fold, so that the splits stay valid."""
        cells = samples.design.cells
        for replicate in self.rerun_by(permutation):
            part = np.zeros(len(samples), dtype=np.int8)
            part[replicate.train], part[replicate.test] = 1, 2
            cells = np.unique(3 * cells + part, return_inverse=True)[1]
        rng = stream(seed, "permutation", self.sample_size, permutation)
        outcome = samples.outcome
        return outcome.take(shuffled_rows(outcome.levels, samples.design.subjects, cells, rng))


def full_replicate(n_samples: int) -> Replicate:
    return Replicate(FULL, (n_samples,), np.arange(n_samples), np.arange(0))


def draw_splits(
    resampling: Resampling,
    samples: Samples,
    seed: int,
    sample_size: int,
    first_id: int,
) -> Splits:
    """Draw the replicates.

    Below the full size, each repeat takes a cohort of its own, so that no one lucky subset shapes
    the figure. Repeats that are compared with each other or with a reference share one.
    """
    strata, subjects = samples.outcome.strata, samples.design.subjects
    whole = Units.of(strata, subjects)
    one_cohort = resampling.pooled or resampling.compare == "reference"

    def cohort_of(repeat: int) -> Ints:
        if sample_size == len(samples):
            return np.arange(sample_size)
        rng = stream(seed, "cohort", sample_size, 0 if one_cohort else repeat)
        return whole.subset(sample_size / len(samples), rng)

    repeats = []
    for repeat in range(resampling.repeats):
        cohort = cohort_of(repeat)
        units = Units.of(strata[cohort], None if subjects is None else subjects[cohort])
        trains = _training_sets(resampling, units, stream(seed, "split", sample_size, repeat))
        repeats.append(
            [
                Replicate(first_id + number, (sample_size, number), cohort[t], np.delete(cohort, t))
                for number, t in enumerate(trains, start=repeat * len(trains))
            ]
        )

    reference = None
    if resampling.compare == "reference":
        name = FULL if sample_size == len(samples) else f"{FULL}-{sample_size}"
        reference = Replicate(name, (sample_size,), cohort_of(0), np.arange(0))
    return Splits(sample_size, repeats, reference, resampling.pooled)


def _training_sets(resampling: Resampling, units: Units, rng: np.random.Generator) -> list[Ints]:
    if resampling.scheme == "subsample":
        return [units.subset(resampling.fraction or 0.5, rng)]
    if resampling.scheme == "bootstrap":
        counts = units.bootstrap(1, rng)[0].astype(np.int64)
        return [np.repeat(np.arange(len(counts)), counts)]
    fold = units.folds(resampling.n_parts, rng)
    return [np.flatnonzero(fold != left_out) for left_out in range(resampling.n_parts)]
