"""How far each set stands out from the other features, in the study and in parts of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.analyses.associations.set_tests import membership
from stabcore.analyses.associations.testing import FeatureTests
from stabcore.kernels.arrays import Flags, Floats, Ints, Singles

# Between members, as limma's `camera` assumes. Without it, vague sets of 800 genes come first.
CORRELATION = 0.01


@dataclass(frozen=True)
class Standing:
    """Of the outcomes, the real one is first."""

    scores: Singles
    """Outcomes × parts × sets: the members' mean standardised z, over its standard error.
    It is negative for a set that moves less than the other features do."""
    best: Ints
    """Outcomes × parts × the places of the best features."""
    sizes: Singles
    """The same, of their correlations with the outcome."""
    effects: Floats
    """Contrasts × the tested features: their correlations in the first part."""

    @classmethod
    def of(cls, tests: FeatureTests, outcomes: Singles, parts: Flags, top: int) -> Self:
        """`outcomes` is outcomes × contrasts × units, and `parts` is parts × all samples."""
        members, averaging = membership(tests), tests.units.averaging
        has = parts if averaging is None else (abs(averaging) @ parts.T).T > 0
        weights = has.astype(np.float32)
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)
        targets = (
            outcomes[:, None] - (outcomes @ shares.T).transpose(0, 2, 1)[..., None]
        ) * weights[:, None]
        targets /= np.linalg.norm(targets, axis=-1, keepdims=True) + np.float32(1e-6)
        shape = targets.shape[:-1]
        sums, moments = np.zeros((*shape, members.shape[0]), np.float32), np.zeros((2, *shape, 1))
        best, sizes = np.empty((*shape[:2], 0), np.int64), np.empty((*shape[:2], 0), np.float32)
        effects = []
        for at, chunk in tests.directions():
            values = chunk.astype(np.float32)
            squares = weights @ values**2 - (weights @ values) * (shares @ values)
            own = (targets.reshape(-1, len(values)) @ values).reshape(*shape, -1)
            own /= np.sqrt(np.where(squares > 1e-6, squares, np.inf))[:, None]
            sums += (members[:, at] @ own.reshape(-1, own.shape[-1]).T).T.reshape(sums.shape)
            moments += [own.sum(axis=-1, keepdims=True), (own**2).sum(axis=-1, keepdims=True)]
            effects.append(own[0, 0].copy())
            places = np.broadcast_to(tests.start + tests.tested[at], (*shape[:2], own.shape[-1]))
            best, sizes = best_of([best, places], [sizes, np.linalg.norm(own, axis=2)], top)
        mean, mean_square = moments / len(tests.tested)
        spread = np.sqrt(np.maximum(mean_square - mean**2, 1e-12).sum(axis=2))
        n_members = np.maximum(members.sum(axis=1), 1)
        apart = sums - (mean * n_members).astype(np.float32)
        scores = np.linalg.norm(apart, axis=2) * np.sign((apart * sums).sum(axis=2))
        scores = (
            scores / spread / np.sqrt(n_members * (1 + CORRELATION * (n_members - 1)))
        ).astype(np.float32)
        return cls(scores, best, sizes, np.hstack(effects))


def best_of(places: list[Ints], sizes: list[Singles], top: int) -> tuple[Ints, Singles]:
    """Along the last axis, the `top` places with the largest sizes, and those sizes."""
    joined, own = np.concatenate(places, axis=-1), np.concatenate(sizes, axis=-1)
    chosen = np.argpartition(-own, min(top, own.shape[-1]) - 1, axis=-1)[..., :top]
    return np.take_along_axis(joined, chosen, -1), np.take_along_axis(own, chosen, -1)
