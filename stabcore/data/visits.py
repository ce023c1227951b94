"""Each subject's change over its visits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.data.levels import as_known
from stabcore.data.visit_names import one_spelling, times_of
from stabcore.kernels.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Course:
    """A subject's change is the slope on the root of each visit's place in the order, from 0 to 1.

    With two visits it is their difference. The root serves a step after the baseline about as well
    as a steady trend. Each slope is scaled to the variance of a typical subject's, so that subjects
    who missed visits can be shuffled with the others.
    """

    visits: list[str]
    typical: float = 1
    """The median subject's sum of squares, of the visits' scores about their mean."""

    @classmethod
    def of(cls, order: list[str], subjects: Ints, visits: Sequence[str]) -> Self:
        plain = cls(order)
        squares = plain.centred(subjects, visits)[1]
        return cls(plain.visits, float(np.median(squares[squares > 0])) if squares.any() else 1)

    def scores(self, visits: Sequence[str]) -> Floats:
        """A time between two of the study's lies between them. Any other new visit is NaN."""
        own = np.sqrt(np.linspace(0, 1, len(self.visits)))
        found = dict(zip(self.visits, own.tolist(), strict=True))
        visits = one_spelling(as_known(visits, self.visits, ""), self.visits)
        for visit in set(visits) - found.keys():
            times = times_of([*self.visits, visit])
            known = [times[each][0] for each in self.visits if len(times[each]) == 1]
            is_timed = len(known) == len(own) and len(times[visit]) == 1
            found[visit] = float(np.interp(times[visit][0], known, own)) if is_timed else np.nan
        return np.array([found[visit] for visit in visits])

    def centred(self, subjects: Ints, visits: Sequence[str]) -> tuple[Floats, Floats]:
        """Each sample's score less its subject's mean, and each subject's sum of their squares."""
        scores = self.scores(visits)
        known, filled = np.isfinite(scores), np.nan_to_num(scores)
        means = np.bincount(subjects, filled) / np.maximum(np.bincount(subjects, known), 1)
        centred = np.where(known, filled - means[subjects], 0).round(12)
        return centred, np.asarray(np.bincount(subjects, centred**2), float)

    def changes(self, subjects: Ints, visits: Sequence[str]) -> sparse.csr_array:
        """Subjects × samples. The row of a subject with one visit is empty."""
        centred, squares = self.centred(subjects, visits)
        weights = centred / np.sqrt(self.typical * np.where(squares > 0, squares, 1))[subjects]
        return sparse.csr_array((weights, (subjects, np.arange(len(subjects)))))
