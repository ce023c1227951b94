"""How far subjects moved between the visits: the plain figures beside a test of their change."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.analyses.measured import measured
from stabcore.data.design import own_groups
from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.outcomes.base import quantile_groups
from stabcore.preprocessing import Pipeline

MOST_VISITS = 8


@dataclass(frozen=True, eq=False)
class FollowUp:
    """Samples by subject and visit. Of many visits, neighbours are pooled."""

    visits: list[str]
    """A pool has the name of its first."""
    subjects: Ints
    places: Ints
    """Each sample's among the `visits`, or −1."""

    @classmethod
    def of(cls, table: SampleTable) -> Self:
        rank_of = {name: rank for rank, name in enumerate(table.visits)}
        ranks = np.array([rank_of.get(each, -1) for each in table.texts(table.visit or "") or ()])
        known, places = ranks[ranks >= 0], np.full(len(ranks), -1)
        places[ranks >= 0] = (
            quantile_groups(known * 1.0, MOST_VISITS)
            if len(rank_of) > MOST_VISITS
            else np.unique(known, return_inverse=True)[1]
        )
        names = [table.visits[ranks[places == at].min()] for at in range(places.max() + 1)]
        return cls(names, own_groups(table.get("subject") or table.ids), places)

    @property
    def rows(self) -> Ints:
        """One sample of each subject."""
        return np.unique(self.subjects, return_index=True)[1]

    @cached_property
    def ends(self) -> tuple[int, int]:
        """The first and the last visit, leaving aside those that few subjects came to."""
        sizes = np.isfinite(self.levels(np.zeros((len(self.places), 1)))).sum(axis=(0, 2))
        usual = np.flatnonzero(sizes >= min(sizes.max() / 2, np.sort(sizes)[-2:][0]))
        return int(usual[0]), int(usual[-1])

    def levels(self, values: Floats) -> Floats:
        """From samples × features to subjects × visits × features, with NaN for what is lacking."""
        known, shape = np.flatnonzero(self.places >= 0), (self.subjects.max() + 1, len(self.visits))
        cells = np.ravel_multi_index((self.subjects[known], self.places[known]), shape)
        summing = sparse.csr_array(
            (np.ones(len(known)), (cells, known)), (np.prod(shape), len(values))
        )
        sums, counts = summing @ np.nan_to_num(values), summing @ np.isfinite(values)
        return np.asarray(sums / np.where(counts, counts, np.nan)).reshape(*shape, -1)

    def since_first(self, values: Floats) -> Floats:
        """The same, less each subject's value at the first of the `ends`."""
        levels = self.levels(values)
        return np.asarray(levels - levels[:, [self.ends[0]]])

    def changes(self, values: Floats) -> Floats:
        """Subjects × features, from one of the `ends` to the other."""
        return self.since_first(values)[:, self.ends[1]]


def class_changes(whole: Pipeline, classes: list[str]) -> Floats:
    """Features × classes: the mean change of the subjects who were measured at both ends."""
    samples = whole.data.samples
    follow_up = FollowUp.of(samples.table)
    labels = np.array(samples.outcome.entries()[0])[follow_up.rows]
    chunks = (follow_up.changes(measured(whole, span)) for span in whole.spans())
    return np.hstack([[mean_of_defined(own[labels == c]) for c in classes] for own in chunks]).T
