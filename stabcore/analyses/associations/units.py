"""The units that count as evidence, their design, and the shuffles that the design allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, Singles, spans
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import LOST, Adjustment, means_of
from stabcore.outcomes.contrast import Contrast
from stabcore.preprocessing.residualization import Regression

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
    """Units × all samples; None where those are the units."""
    course: tuple[Floats, Floats] | None = None
    """Units × terms and terms × all samples: what is taken out at the level of the samples."""
    summaries: Sequence[sparse.csr_array] = ()
    """Units × all samples: each unit's mean, and on change its change too."""

    @classmethod
    def of(cls, samples: Samples, rows: Ints | None = None) -> Self:
        """Of these samples, by default all. On change, of the subjects who came back."""
        design, n_all = samples.design, len(samples)
        rows = np.arange(n_all) if rows is None else rows
        summaries = [_picking(rows, n_all)]
        if design.on_change and design.course:
            subjects, visits = design.followed[0][rows], [design.followed[1][at] for at in rows]
            changes = design.course.changes(subjects, visits)[subjects] @ summaries[0]
            came_back = np.flatnonzero(abs(changes).sum(axis=1) > 0)
            rows, summaries = rows[came_back], [each[came_back] for each in (*summaries, changes)]
        keys = rows if design.subjects is None else design.subjects[rows]
        keys = np.column_stack([keys, samples.outcome.levels[rows]])
        _, places, unit = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        terms, first, course = design.matrix[rows], rows, None
        if len(places) < len(rows):
            means = sparse.csr_array((1 / np.bincount(unit)[unit], (unit, range(len(rows)))))
            summaries, first = [means @ each for each in summaries], rows[places]
            terms, course = _terms_of_units(design, rows, summaries)
        matched_sets = None if design.matched_sets is None else design.matched_sets[first]
        cells = design.cells[first]
        if matched_sets is not None:
            cells = np.where(matched_sets > 0, -matched_sets, cells)
        averaging = summaries[-1] if len(first) < n_all else None
        # In a block or a cohort, it may be that nobody came back.
        adjustment = Adjustment.of(terms, matched_sets) if len(first) else Adjustment(first, terms)
        return cls(samples.outcome.take(first), adjustment, cells, averaging, course, summaries)

    @property
    def on_change(self) -> bool:
        return len(self.summaries) > 1

    def means(self, values: Floats) -> Floats:
        """From all samples × features to units × features."""
        found = values if self.averaging is None else np.asarray(self.averaging @ values)
        return found - self.course[0] @ (self.course[1] @ values) if self.course else found

    def terms_of(self, columns: Floats) -> Floats:
        """From all samples × further terms to those of the units."""
        return _summed_up(np.nan_to_num(columns - means_of(columns)), self.summaries)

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


def _terms_of_units(
    design: Design, rows: Ints, summaries: list[sparse.csr_array]
) -> tuple[Floats, tuple[Floats, Floats] | None]:
    """Each summary of each term, as a term that varies within subjects acts on their change too.

    Many visits would use up the subjects' degrees of freedom. Then the terms that vary mostly
    within subjects are estimated there, and taken out of the samples.
    """
    centred = np.nan_to_num(design.matrix - means_of(design.matrix[rows]))
    terms = _summed_up(centred, summaries)
    if not design.course or 4 * np.count_nonzero(terms.any(axis=0)) <= len(terms):
        return terms, None
    subjects = Adjustment.of(centred[rows, :0], design.followed[0][rows])
    varies = 2 * subjects.residuals(centred[rows]).var(axis=0) > centred[rows].var(axis=0)
    solver = np.zeros((varies.sum(), len(centred)))
    solver[:, rows] = Regression.of(centred[rows][:, varies], subjects).solver
    return _summed_up(centred[:, ~varies], summaries), (summaries[-1] @ centred[:, varies], solver)


def _summed_up(columns: Floats, summaries: Sequence[sparse.csr_array]) -> Floats:
    """A summary that is the same for all units, but for rounding, is 0."""
    found = np.hstack([each @ columns for each in summaries])
    sizes = np.tile(np.abs(columns).max(axis=0), len(summaries))
    return np.where(np.ptp(found, axis=0) > 1e-10 * sizes, found, 0)


def _picking(rows: Ints, n_samples: int) -> sparse.csr_array:
    """These rows × all samples."""
    return sparse.csr_array((np.ones(len(rows)), (range(len(rows)), rows)), (len(rows), n_samples))
