"""A signature's performance, free of the optimism of having picked the winner.

By bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018): the winner is picked
again on each bootstrap draw of the held-out predictions, and scored on the samples not drawn.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stabcore.analyses.held_out import Fold, bootstrap_weights, weighted_performance
from stabcore.analyses.recommendation import Comparison
from stabcore.base.results import Performance
from stabcore.base.signature import AddedValue
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints

Basis = Literal["resampling", "test_set", "cohorts"]
Z = 1.959964


@dataclass(frozen=True, eq=False)
class BiasCorrection:
    samples: Samples
    """Those that the folds' rows refer to."""
    folds: list[Fold]
    comparison: Comparison
    basis: Basis
    seed: int

    def performance(self) -> Performance | None:
        score, winner = self.samples.outcome.performance, self._flat_winner
        draws = self._out_of_bag(self.folds)
        plain = self._plain(self.folds)[winner]
        if np.isnan(plain):
            return None
        draws = draws[~np.isnan(draws)] if (~np.isnan(draws)).any() else np.array([plain])
        value, ends = float(draws.mean()), np.quantile(draws, [0.025, 0.975]).tolist()
        if np.isfinite(score.bounds[0]):
            # Near a perfect score the draws hardly vary, which is no proof that new samples agree.
            ends += _wilson(
                value,
                min(
                    2 * min(map(self.samples.units_in, self.samples.outcome.groups)),
                    len(self.samples),
                ),
            )
        if self.basis == "cohorts":
            by_cohort = np.array([self._plain([fold])[winner] for fold in self.folds])
            by_cohort = by_cohort[~np.isnan(by_cohort)]
            margin = Z * by_cohort.std() / np.sqrt(max(1, len(by_cohort) - 1))
            ends += [value - margin, value + margin]
        low, high = np.clip([min(*ends, value), max(*ends, value)], *score.bounds).tolist()
        figures = {"value": value, "low": low, "high": high, "uncorrected": float(plain)}
        return Performance.model_validate({"metric": score.name, "basis": self.basis, **figures})

    def added_value(
        self, names: list[str], alone: list[Fold], both: list[Fold]
    ) -> AddedValue | None:
        """`alone` and `both` hold the predictions of the covariates, without and with the lists."""
        first = [fold._replace(predictions=fold.predictions[:1]) for fold in alone]
        without = weighted_performance(self.samples.outcome, first, self._left_out)[:, 0]
        draws = np.array([without, self._out_of_bag(both)])
        draws = draws[:, ~np.isnan(draws).any(axis=0)]
        if not draws.size:
            return None
        low, high = np.quantile(draws[1] - draws[0], [0.025, 0.975]).tolist()
        before, after = draws.mean(axis=1).tolist()
        return AddedValue(
            covariates=names, covariates_alone=before, with_features=after, low=low, high=high
        )

    def _out_of_bag(self, folds: list[Fold]) -> Floats:
        figures = weighted_performance(self.samples.outcome, folds, self._left_out)
        return np.asarray(figures[np.arange(len(figures)), self._winners])

    def _plain(self, folds: list[Fold]) -> Floats:
        weights = np.ones((1, len(self.samples)))
        return np.asarray(weighted_performance(self.samples.outcome, folds, weights)[0])

    @cached_property
    def _weights(self) -> Floats:
        return bootstrap_weights(self.samples, self.seed)

    @cached_property
    def _left_out(self) -> Floats:
        return np.where(self._weights == 0, 1.0, 0.0)

    @cached_property
    def _winners(self) -> Ints:
        """Each draw moves the comparison's figures by as much as it moves this model's."""
        moved = weighted_performance(self.samples.outcome, self.folds, self._weights)
        moves = np.nan_to_num(moved - self._plain(self.folds))
        shape = self.comparison.performance.shape
        if moves.shape[1] != self.comparison.performance.size:
            return np.full(len(moves), self._flat_winner)
        return self.comparison.winners(self.comparison.performance + moves.reshape(-1, *shape))

    @property
    def _flat_winner(self) -> int:
        """A comparison on whole rankings has one column, and its list is the longest."""
        n_lengths = len(self.folds[0].predictions) // len(self.comparison.stability)
        selector, length = self.comparison.winner()
        return (selector + 1) * n_lengths - (int(self.comparison.stability.shape[1]) - length)


def _wilson(share: float, n: int) -> list[float]:
    middle = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    margin = Z * np.sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return [middle - margin, middle + margin]
