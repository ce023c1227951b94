"""The part of a linear model that is not of interest: an intercept or matched sets, and terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from stabcore.kernels.arrays import Floats, Ints

# A direction that keeps less than this share of its length is taken to be gone.
LOST = 1e-7


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Matched sets are taken out by their means, so thousands of subjects cost no more than two."""

    matched_sets: Ints
    basis: Floats
    """Samples × rank: orthonormal, and orthogonal to the matched sets."""

    @classmethod
    def of(cls, terms: Floats, matched_sets: Ints | None = None) -> Self:
        """`terms` is samples × terms. NaN takes the term's mean."""
        codes = np.zeros(len(terms), dtype=np.int64) if matched_sets is None else matched_sets
        bare = cls(np.unique(codes, return_inverse=True)[1], terms[:, :0])
        return cls(bare.matched_sets, bare.directions(np.nan_to_num(terms - means_of(terms))))

    @property
    def freedom(self) -> int:
        """The degrees of freedom that it leaves."""
        return (
            len(self.matched_sets)
            - int(self.matched_sets.max(initial=-1))
            - 1
            - int(self.basis.shape[1])
        )

    def residuals(self, values: Floats) -> Floats:
        """Of samples × anything."""
        sizes = np.bincount(self.matched_sets)
        if len(sizes) == 1:
            centred = values - values.mean(axis=0)
        else:
            shares = (
                1 / sizes[self.matched_sets],
                (self.matched_sets, np.arange(len(self.matched_sets))),
            )
            centred = values - (sparse.csr_array(shares) @ values)[self.matched_sets]
        if self.basis.size:
            centred -= self.basis @ (self.basis.T @ centred)
        return np.asarray(centred)

    def directions(self, columns: Floats) -> Floats:
        """An orthonormal basis, samples × rank, of what it leaves of these columns."""
        lengths = np.linalg.norm(columns - columns.mean(axis=0), axis=0)
        left = self.residuals(columns) / np.where(lengths > 0, lengths, np.inf)
        vectors, sizes, _ = np.linalg.svd(left, full_matrices=False)
        return vectors[:, sizes > LOST]

    def p_value_of(self, columns: Floats, outcome: Floats) -> float:
        """That these columns explain none of what it leaves of the outcome's directions."""
        own, left = self.directions(columns), self.directions(outcome)
        n_terms, rank, freedom = own.shape[1], left.shape[1], self.freedom - own.shape[1]
        if not n_terms or not rank or freedom < 1:
            return float(not n_terms or not rank)
        share = min(float(((own.T @ left) ** 2).sum()) / rank, 1 - 1e-12)
        return float(fdtrc(n_terms * rank, freedom * rank, share / n_terms / (1 - share) * freedom))


def means_of(terms: Floats) -> Floats:
    """Each column's mean over what is known, or 0."""
    means: Floats = np.nansum(terms, axis=0) / np.maximum((~np.isnan(terms)).sum(axis=0), 1)
    return means
