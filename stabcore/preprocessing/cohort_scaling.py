"""Put samples from different platforms on one scale, without a look at their outcomes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.data.design import Design
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.step import Chunk, Step

# Within about this factor, two spreads differ by sampling and by the mix of outcomes, not by the
# platform. Such a difference is mostly left as it is.
ORDINARY_RATIO = 2


@dataclass(frozen=True, eq=False)
class CohortScaling(Step):
    """x · factor + shift, by the sample's cohort. For an unknown cohort, by the weighted means."""

    terms: Ints
    """Each cohort's place among the terms."""
    shares: Floats
    factors: Floats
    """Cohorts × features."""
    shifts: Floats

    name = "cohort_scaling"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        terms = cohort_terms(chunk.design)
        members = np.nan_to_num(chunk.design.matrix[np.ix_(chunk.rows, terms)].T)
        terms, members = terms[members.any(axis=1)], members[members.any(axis=1)]
        sizes = members.sum(axis=1, keepdims=True)
        means = members @ chunk.values / sizes
        spreads = np.sqrt(members @ (chunk.values - members.T @ means) ** 2 / sizes)
        shares = sizes[:, 0] / sizes.sum()
        factors = rescaling(spreads, shares @ spreads)
        return cls(terms, shares, factors, shares @ means - factors * means)

    def apply(self, chunk: Chunk) -> None:
        members = chunk.design.matrix[np.ix_(chunk.rows, self.terms)]
        known = np.nansum(members, axis=1, keepdims=True) > 0
        members = np.where(known, members, self.shares)
        chunk.values = chunk.values * (members @ self.factors) + members @ self.shifts


def cohort_terms(design: Design) -> Ints:
    column = design.table.column("cohort")
    return np.flatnonzero([bool(column and t.column == column.name) for t in design.terms])


def rescaling(spreads: Floats, wanted: Floats) -> Floats:
    """The factors that take these standard deviations towards the wanted ones."""
    varies = (spreads > 1e-10 * wanted) & (wanted > 1e-10 * spreads)
    logs = np.log(np.divide(wanted, spreads, out=np.ones(spreads.shape), where=varies))
    return np.asarray(np.exp(logs**3 / (logs**2 + np.log(ORDINARY_RATIO) ** 2)))


def onto_scale_of(train: Floats, other: Floats) -> Floats:
    """`other`, samples × features, with each feature's training mean and about its spread."""
    factors = rescaling(other.std(axis=0), train.std(axis=0))
    return np.asarray((other - other.mean(axis=0)) * factors + train.mean(axis=0))
