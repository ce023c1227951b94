"""A set is tested as one feature: the sum of its members' standardised residuals.

Shuffling that keeps the members' correlations, which tests that take genes as independent ignore.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.analyses.associations.testing import FeatureTests
from stabcore.data.feature_sets import FEWEST_MEMBERS
from stabcore.data.outline import Block
from stabcore.kernels.arrays import Floats, spans


def membership(tests: FeatureTests) -> sparse.csc_array:
    """All of the study's sets × these tested features. One with too few of them has none."""
    outline = tests.whole.data.outline
    assert outline.sets
    own = outline.sets.matrix(len(outline.features))[:, tests.start + tests.tested]
    return sparse.csc_array(own.multiply((own.sum(axis=1) >= FEWEST_MEMBERS)[:, None]))


@dataclass(frozen=True, eq=False, kw_only=True)
class SetTests(FeatureTests):
    sums: Floats
    """Units × sets."""

    @classmethod
    def of(cls, tests: FeatureTests) -> Self:
        members = membership(tests)
        sums = np.zeros((members.shape[0], len(tests.units.cells)))
        for at, directions in tests.directions():
            sums += members[:, at] @ directions.T
        sums[np.linalg.norm(sums, axis=1) < 1e-6] = 0
        return cls(tests.whole, tests.units, False, number=tests.number, sums=sums.T)

    @property
    def block(self) -> Block:
        return super().block.model_copy(update={"n_features": self.sums.shape[1], "binary": False})

    @property
    def gives_fold_changes(self) -> bool:
        return False

    @cached_property
    def prior(self) -> tuple[float, Floats]:
        """A sum's variance goes by its set's size and correlations, so the sets share none."""
        return 0, np.zeros(len(self.tested))

    def _chunks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        for span in spans(*self.sums.shape[::-1]):
            yield span, self.sums[:, span], self.sums[:, span]
