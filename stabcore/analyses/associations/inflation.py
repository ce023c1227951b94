"""How much a feature's F overstates the evidence, where its errors are not all alike.

A small class may vary more than a large one, and a subject's visits may follow a trend of their
own. Shuffles break both up, so they cannot show it. The sandwich variance does: for two classes it
is Welch's, and for matched sets it counts one covariance a subject.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from stabcore.analyses.associations.units import UnitDesign
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.contrast import Effects


@dataclass(frozen=True, eq=False)
class Sandwich:
    units: UnitDesign

    def sums(self, residuals: Floats) -> Effects:
        """From units × features, with the outcome's effect still in, to what `inflations` takes."""
        directions = self.units.contrast.directions
        errors = residuals - directions @ (directions.T @ residuals)
        sandwich = np.zeros(residuals.shape[1])
        for by_cluster in self._contrasts:
            sandwich += self._weights @ np.square(by_cluster @ errors)
        # Scaled first, as a fourth power of large values would overflow.
        errors /= np.maximum(np.linalg.norm(errors, axis=0), 1e-300)
        errors *= errors
        return {"sandwich": sandwich, "fourth": np.einsum("ij,ij->j", errors, errors)}

    def inflations(self, errors: Floats, sandwich: Floats, fourth: Floats) -> Floats:
        """The sandwich variance over the pooled one, and at least 1.

        One feature's ratio is noisy. So the ratios are drawn towards their mean, as far as their
        spread is no more than that noise.
        """
        freedom, n_units = self.units.contrast.freedom, len(self.units.cells)
        ratios = sandwich / (errors / freedom)
        kurtosis = max(3, float(n_units * fourth.mean()))
        noise = (kurtosis - 1) * max(0, self._concentration - 1 / n_units) * ratios.mean() ** 2
        trust = max(0, 1 - noise / max(ratios.var(), 1e-300))
        shrunk = ratios.mean() + trust * (ratios - ratios.mean())
        return np.where(shrunk > 1 + 1e-6, shrunk, 1)

    @cached_property
    def _contrasts(self) -> list[sparse.csr_array]:
        """Each direction of the outcome, as clusters × units."""
        places = self.units.clusters, np.arange(len(self.units.cells))
        return [sparse.csr_array((each, places)) for each in self.units.contrast.directions.T]

    @cached_property
    def _weights(self) -> Floats:
        """For each cluster, what makes up for the part of its error that the fit has taken."""
        units, n_clusters = self.units, self.units.clusters.max() + 1
        outside = 1.0 * (units.cells >= 0)
        intercept = outside / np.sqrt(max(outside.sum(), 1))
        fitted = np.column_stack([intercept, units.adjustment.basis, units.contrast.directions])
        shares = np.bincount(units.clusters, (units.contrast.directions**2).sum(axis=1))
        left = shares.copy()
        for by_cluster in self._contrasts:
            left -= np.square(by_cluster @ fitted).sum(axis=1)
        # A class of one sample shows no error.
        shows = left > 1e-6 * shares + 1e-12
        weights = np.divide(shares, left, out=np.zeros(n_clusters), where=shows)
        return np.asarray(weights / max(shares[shows].sum(), 1e-300))

    @cached_property
    def _concentration(self) -> float:
        """About 1 over the number of clusters that carry the evidence."""
        directions = self.units.contrast.directions
        squares = sum(np.square(by_cluster @ directions).sum() for by_cluster in self._contrasts)
        return float(squares / directions.shape[1] ** 2)
