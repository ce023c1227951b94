"""The reference model, and its projection onto a list (Piironen, Paasiniemi and Vehtari 2020)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import eigh

from stabcore.kernels.arrays import Floats, Ints
from stabcore.reference.prior import Prior, highest

# In standard deviations.
CLIP = 3.0
# The ratios of noise to signal that the reference averages over.
NOISES = np.geomspace(0.03, 30, 10)
# Ridge penalties, in units of the sample size. The heavy one lets correlated features stand side by
# side in a list, which is what makes the list come back in another study.
SELECTION_PENALTY, WEIGHTS_PENALTY = 20, 0.3
# Past this many samples the weights' penalty stops growing, so that the data outweighs it.
PILOT_SIZE = 150
CANDIDATES = 400
# With so many samples a feature the leverages are small, and seven digits of them are plenty.
SMALL_LEVERAGES = 2


@dataclass(frozen=True, eq=False)
class Regressors:
    """What a reference is fitted on. It does not depend on the outcome."""

    values: Floats
    """Features × samples: standardised, clipped, and centred again."""
    centres: Floats

    @classmethod
    def of(cls, standardized: Floats) -> Self:
        """`standardized` is used up."""
        values = np.clip(standardized, -CLIP, CLIP, out=standardized)
        centres = values.mean(axis=1)
        values -= centres[:, None]
        return cls(values, centres)

    @cached_property
    def products(self) -> Floats:
        """Between features. With more samples than features, all else starts from these."""
        return self.values @ self.values.T


@dataclass(frozen=True, eq=False)
class Reference:
    """A ridge regression in which each feature has a prior variance of its own."""

    inputs: Regressors
    targets: Floats
    """Samples × columns."""
    variances: Floats
    spreads: Floats
    squares: Floats
    known_duals: Floats | None = None
    """Those of a reference on the same features in another order."""

    @classmethod
    def of(cls, inputs: Regressors, targets: Floats, prior: Prior, features: Ints) -> Self:
        """The `inputs` are of these features."""
        beliefs = (each[features] for each in (prior.variances, prior.spreads, prior.squares))
        return cls(inputs, targets, *beliefs)

    @property
    def values(self) -> Floats:
        return self.inputs.values

    @cached_property
    def weights(self) -> Floats:
        """Features × columns."""
        duals = self.duals if self.known_duals is None else self.known_duals
        return np.asarray(self.variances[:, None] * (self.values @ duals))

    @cached_property
    def duals(self) -> Floats:
        """Samples × columns. Each ratio of noise counts by its leave-one-out likelihood."""
        n, centred = len(self.targets), self.targets - self.targets.mean(axis=0)
        fits, leverages = self._ridge_fits(centred)
        residuals = centred - fits
        leverages += 1 / n
        scales = np.maximum(centred.std(axis=0), 1e-9)
        left_out = residuals / scales / np.maximum(1 - leverages, 1e-9)[:, :, None]
        errors = (left_out**2).sum(axis=(1, 2)) + 1e-12
        shares = (errors.min() / errors) ** (n / 2)
        return np.tensordot(shares / shares.sum() / NOISES, residuals, 1)

    @cached_property
    def fitted(self) -> Floats:
        """Samples × columns, centred."""
        return self.values.T @ self.weights

    def forward_selection(self, depth: int) -> Ints:
        """The features that reproduce the fitted values, each the best to add to those before it.

        With L the Cholesky factor of the chosen features' penalised products, a candidate's gain is
        the square of its product with the residual, over its penalised length that L leaves.
        """
        holds = 2 * self.spreads / (1 + self.spreads)
        aims = self.fitted / np.maximum(self.targets.std(axis=0), 1e-9)
        pulls = self.values @ aims * holds[:, None]
        candidates = highest((pulls**2).sum(axis=1), max(CANDIDATES, depth))
        holds, pulls, values = holds[candidates], pulls[candidates], self.values
        if self._is_tall:
            among = self.inputs.products[np.ix_(candidates, candidates)] * holds * holds[:, None]
            lengths = among.diagonal() + SELECTION_PENALTY * values.shape[1]
        else:
            values = values[candidates] * holds[:, None]
            lengths = (values**2).sum(axis=1) + SELECTION_PENALTY * values.shape[1]
        chosen = np.empty(min(depth, len(candidates)), dtype=np.int64)
        factor = np.empty((len(chosen), len(candidates)))
        for step in range(len(chosen)):
            gains = (np.vecdot(pulls, pulls) / lengths).astype(np.float32)
            gains[chosen[:step]] = -1
            chosen[step] = best = gains.argmax()
            root = np.sqrt(lengths[best])
            products = among[best] if self._is_tall else values @ values[best]
            factor[step] = (products - factor[:step, best] @ factor[:step]) / root
            pulls -= factor[step, :, None] * (pulls[best] / root)
            lengths -= factor[step] ** 2
        return candidates[chosen]

    def projected(self, k: int) -> Floats:
        """The weights, k × columns, with which the first k features come nearest the fitted values.

        The penalty sets their proportions, and is then undone in their common size.
        """
        values, beliefs = self.values[:k], (self.squares * self.spreads)[:k]
        penalty = WEIGHTS_PENALTY * min(values.shape[1], PILOT_SIZE)
        penalties = penalty * beliefs.sum() / (max(1, k) * beliefs)
        weights = np.linalg.solve(values @ values.T + np.diag(penalties), values @ self.fitted)
        own = values.T @ weights
        return np.asarray(weights * np.vdot(own, self.fitted) / (np.vdot(own, own) or 1))

    def with_intercepts(self, weights: Floats) -> Floats:
        """(Intercept, then all features) × columns, from the weights of the first few."""
        padded = np.pad(weights, ((0, len(self.values) - len(weights)), (0, 0)))
        return np.vstack([self.targets.mean(axis=0) - self.inputs.centres @ padded, padded])

    @property
    def _is_tall(self) -> bool:
        return bool(len(self.values) < self.values.shape[1])

    def _ridge_fits(self, centred: Floats) -> tuple[Floats, Floats]:
        """For each ratio of noise, the fitted values, samples × columns, and the leverages."""
        roots = np.sqrt(self.variances)[:, None]
        if not self._is_tall:
            scaled = self.values * roots
            sizes, vectors = _spectrum(scaled.T @ scaled)
            kept = sizes / (sizes + NOISES[:, None])
            return vectors @ (kept[:, :, None] * (vectors.T @ centred)), kept @ (vectors**2).T
        sizes, loadings = _spectrum(self.inputs.products * roots * roots.T)
        loadings, shrunk = loadings * roots, 1 / (sizes + NOISES[:, None])
        along = shrunk[:, None, :] * ((self.values @ centred).T @ loadings)
        fits = (along.reshape(-1, len(sizes)) @ loadings.T @ self.values).reshape(
            *along.shape[:2], -1
        )
        precision = np.float32 if len(centred) >= SMALL_LEVERAGES * len(sizes) else np.float64
        squares = loadings.T.astype(precision) @ self.values.astype(precision)
        squares *= squares
        return fits.transpose(0, 2, 1), (shrunk.astype(precision) @ squares).astype(np.float64)


def _spectrum(products: Floats) -> tuple[Floats, Floats]:
    sizes, vectors = eigh(products, driver="evd", check_finite=False)
    return np.maximum(sizes, 0), vectors
