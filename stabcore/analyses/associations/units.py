"""The units that count as evidence, their design, and the shuffles that the design allows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, Singles, spans
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import LOST, Adjustment, means_of
from stabcore.outcomes.contrast import Contrast

# Few units have few distinct shuffles. This many draws for each one wanted will meet them all.
FEW_UNITS, DRAWS_WITH_FEW = 30, 4
# Fewer subjects have too few patterns of signs.
FEWEST_TO_FLIP = 8


@dataclass(frozen=True, eq=False)
class UnitDesign:
    """A unit is a subject's samples with one outcome, or a sample where no subjects are named."""

    outcome: Outcome
    adjustment: Adjustment
    cells: Ints
    """Outcomes are shuffled only among the units of one cell."""
    averaging: sparse.csr_array | None
    """Units × samples; None where each unit is one sample."""

    @classmethod
    def of(cls, samples: Samples, rows: Ints | None = None) -> Self:
        rows = np.arange(len(samples)) if rows is None else rows
        design, averaging, first = samples.design.matrix[rows], None, rows
        if samples.design.subjects is not None:
            keys = np.column_stack([samples.design.subjects, samples.outcome.levels])[rows]
            _, places, unit = np.unique(keys, axis=0, return_index=True, return_inverse=True)
            if len(places) < len(rows):
                shares = 1 / np.bincount(unit)[unit]
                averaging, first = (
                    sparse.csr_array((shares, (unit, range(len(rows))))),
                    rows[places],
                )
                design = averaging @ np.where(np.isnan(design), means_of(design), design)
        matched_sets = (
            None if samples.design.matched_sets is None else samples.design.matched_sets[first]
        )
        cells = samples.design.cells[first]
        if matched_sets is not None:
            cells = np.where(matched_sets > 0, -matched_sets, cells)
        return cls(
            samples.outcome.take(first), Adjustment.of(design, matched_sets), cells, averaging
        )

    def means(self, values: Floats) -> Floats:
        """From samples × features to units × features."""
        return values if self.averaging is None else np.asarray(self.averaging @ values)

    @cached_property
    def contrast(self) -> Contrast:
        return self.outcome.contrast(self.adjustment)

    @cached_property
    def clusters(self) -> Ints:
        """A number for each independent piece of evidence: a matched set, or a unit outside one."""
        sets = np.where(self.cells < 0, self.cells, np.arange(len(self.cells)))
        return np.unique(sets, return_inverse=True)[1]

    @cached_property
    def flips(self) -> bool:
        """Whether each subject's part changes sign in place of a shuffle. Visits along a response
        are not exchangeable, as each subject has trends of their own."""
        sizes = np.bincount(self.clusters)
        return self.contrast.rank == 1 and sizes.max() > 2 and len(sizes) >= FEWEST_TO_FLIP

    def shuffles(self, most: int, rng: np.random.Generator) -> Singles:
        """The contrast's directions, then those under up to `most` shuffles: each rank × units.

        What is shuffled is the outcome's residual, so that a covariate keeps its link to the
        outcome. No two shuffles give the same test, so a small study gets each one exactly once.
        """
        if self.flips:
            return self._flipped(most, rng)
        orders = self._distinct_orders(most, rng)
        n_units, n_contrasts = self.contrast.directions.shape
        found = np.empty((len(orders), n_contrasts, n_units), dtype=np.float32)
        for span in spans(len(orders), n_units * n_contrasts):
            shuffled = self.contrast.directions[orders[span].T].reshape(n_units, -1)
            left = self.adjustment.residuals(shuffled).reshape(n_units, -1, n_contrasts)
            _, sizes, vectors = np.linalg.svd(left.transpose(1, 2, 0), full_matrices=False)
            found[span] = vectors * (sizes > LOST)[:, :, None]
        return found

    def _flipped(self, most: int, rng: np.random.Generator) -> Singles:
        signs = rng.choice(np.array([-1, 1], np.int8), (1 + 2 * most, self.clusters.max() + 1))
        signs[0], signs[:, 0] = 1, 1
        signs = signs[np.sort(np.unique(signs, axis=0, return_index=True)[1])[: 1 + most]]
        left = self.adjustment.residuals(signs.T[self.clusters] * self.contrast.directions)
        lengths = np.linalg.norm(left, axis=0)
        return (left / np.where(lengths > LOST, lengths, np.inf)).T[:, None].astype(np.float32)

    def _distinct_orders(self, most: int, rng: np.random.Generator) -> Ints:
        """Two orders give one test where they put the outcome in one subspace, as when two classes
        of one size swap names. A random probe's length in that subspace tells them apart."""
        n_units = len(self.cells)
        bare = Adjustment.of(np.empty((n_units, 0)), self.adjustment.matched_sets)
        plain, probe = self.outcome.contrast(bare).directions, rng.standard_normal(n_units)
        n_draws = most * (DRAWS_WITH_FEW if n_units <= FEW_UNITS else 1)
        orders = np.tile(np.arange(n_units, dtype=np.int32), (1 + n_draws, 1))
        for cell in np.unique(self.cells):
            members = np.flatnonzero(self.cells == cell)
            orders[1:, members] = rng.permuted(orders[1:, members], axis=1)
        cut = spans(len(orders), plain.size)
        lengths = np.concatenate([((probe @ plain[orders[span]]) ** 2).sum(axis=1) for span in cut])
        firsts = np.unique(lengths.round(9), return_index=True)[1]
        return orders[np.sort(firsts)[: 1 + most]]
