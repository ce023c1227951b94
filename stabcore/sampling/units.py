"""Stratified draws that keep each subject's samples together."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, spans


@dataclass(frozen=True)
class Units:
    """What gets drawn: subjects where they are named, otherwise samples.

    Units are stratified by the set of classes that they hold, so patients with both a tumour and
    a normal sample form a stratum of their own.
    """

    of_sample: Ints
    strata: list[Ints]
    count: int

    @classmethod
    def of(cls, strata: Ints, subjects: Ints | None) -> Self:
        if subjects is None:
            of_sample, stratum = np.arange(len(strata)), strata
        else:
            of_sample = np.unique(subjects, return_inverse=True)[1]
            holds = np.zeros((of_sample.max() + 1, strata.max() + 1), dtype=bool)
            holds[of_sample, strata] = True
            stratum = np.unique(holds, axis=0, return_inverse=True)[1]
        members = [np.flatnonzero(stratum == code) for code in np.unique(stratum)]
        return cls(of_sample, members, len(stratum))

    def folds(self, n_folds: int, rng: np.random.Generator) -> Ints:
        """A fold for each sample. One deal runs through all strata, so folds stay even."""
        dealt = np.concatenate([rng.permutation(stratum) for stratum in self.strata])
        fold = np.empty(self.count, dtype=np.int64)
        fold[dealt] = np.arange(self.count) % n_folds
        return fold[self.of_sample]

    def subset(self, fraction: float, rng: np.random.Generator) -> Ints:
        """The samples of that share of the units, with the strata in proportion."""
        quotas = np.array([fraction * len(stratum) for stratum in self.strata])
        taken = np.floor(quotas).astype(np.int64)
        by_remainder = np.lexsort((rng.random(len(quotas)), taken - quotas))
        taken[by_remainder[: round(fraction * self.count) - taken.sum()]] += 1
        chosen = [rng.permutation(s)[:size] for s, size in zip(self.strata, taken, strict=True)]
        return np.flatnonzero(np.isin(self.of_sample, np.concatenate(chosen)))

    def bootstrap(self, n_draws: int, rng: np.random.Generator) -> Floats:
        """How often each sample is in each stratified draw with replacement: draws × samples."""
        picks = np.hstack([s[rng.integers(len(s), size=(n_draws, len(s)))] for s in self.strata])
        counts = np.empty((n_draws, len(self.of_sample)))
        for span in spans(*picks.shape):
            cells = picks[span] + self.count * np.arange(len(picks[span]))[:, None]
            by_unit = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
            counts[span] = by_unit[:, self.of_sample]
        return counts


def shuffled_rows(
    levels: Ints, subjects: Ints | None, cells: Ints, rng: np.random.Generator
) -> Ints:
    """For each sample, the sample whose outcome it takes in a shuffle that the design allows.

    Outcomes stay inside their cell. A subject with one outcome swaps it whole with another such
    subject. A subject with several has them shuffled among its own samples.
    """
    if subjects is None:
        return _shuffle_within(cells, rng)
    _, first, unit = np.unique(subjects, return_index=True, return_inverse=True)
    mixed = np.bincount(unit, weights=levels != levels[first][unit]) > 0
    swapped = first[_shuffle_within(np.where(mixed, -1, cells[first]), rng)]
    return np.where(mixed[unit], _shuffle_within(unit, rng), swapped[unit])


def _shuffle_within(cells: Ints, rng: np.random.Generator) -> Ints:
    source = np.empty(len(cells), dtype=np.int64)
    source[np.argsort(cells, kind="stable")] = np.lexsort((rng.random(len(cells)), cells))
    return source
