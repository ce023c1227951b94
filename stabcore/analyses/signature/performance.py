"""A signature's performance, free of the optimism of having picked the winner.

By bootstrap bias correction (Tsamardinos, Greasidou and Borboudakis 2018): the winner is picked
again on each bootstrap draw of the held-out predictions, and scored on the samples not drawn.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from stabcore.analyses.held_out import MOST_ROWS, Fold, bootstrap_weights, weighted_performance
from stabcore.analyses.recommendation import ListComparison
from stabcore.base.results import Interval, Performance
from stabcore.base.signature import AddedValue
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.outcomes.scoring import Z, wilson

Basis = Literal["resampling", "test_set", "cohorts"]
# A bootstrap of predictions holds the models fixed, though they would vary with the samples too.
WIDENING = 1.3


@dataclass(frozen=True, eq=False)
class Assessment:
    samples: Samples
    """Those that the folds' rows refer to."""
    basis: Basis
    seed: int

    @property
    def widening(self) -> float:
        """New samples judge one locked model, which does not vary."""
        return 1 if self.basis == "test_set" else WIDENING

    def optimism(self, eligible: list[Fold], comparison: ListComparison) -> float:
        """What the winner gains from having been picked. The folds hold the eligible lists."""
        own = comparison.performance[comparison.eligible]
        (plain,) = weighted_performance(self.samples, eligible)
        moves = np.nan_to_num(weighted_performance(self.samples, eligible, self._weights) - plain)
        left_out = weighted_performance(self.samples, eligible, 1.0 * (self._weights == 0))
        picked = left_out[np.arange(len(moves)), comparison.winners(own + moves)]
        gains = left_out[:, comparison.winners(own[None])[0]] - picked
        return float(np.fmax(mean_of_defined(gains), 0))

    def performances(self, folds: list[Fold], optimism: float = 0) -> list[Performance | None]:
        """Of each list in the folds; None where no samples could be compared."""
        plain, draws = self._figures(folds)
        by_part = np.empty((0, len(plain)))
        if self.basis == "cohorts":
            by_part = np.vstack([weighted_performance(self.samples, [fold]) for fold in folds])
        return [
            None if np.isnan(own) else self._performance(own, optimism, _known(few), _known(many))
            for own, few, many in zip(plain.tolist(), by_part.T, draws.T, strict=True)
        ]

    def among(self, rows: Ints, folds: list[Fold]) -> Performance | None:
        """Of the folds' first list, on these of the samples alone."""
        places = np.full(len(self.samples), -1)
        places[rows] = np.arange(len(rows))
        own = [
            Fold(places[fold.rows[kept]], fold.predictions[:1, kept], fold.part)
            for fold in folds
            if (kept := places[fold.rows] >= 0).any()
        ]
        return replace(self, samples=self.samples.take(rows)).performances(own)[0] if own else None

    def added_value(
        self, names: list[str], alone: list[Fold], both: list[Fold], optimism: float
    ) -> list[AddedValue | None]:
        """`alone` holds the predictions of the covariates, and `both` those with each list."""
        without = np.vstack(self._figures(alone))
        gains = np.vstack(self._figures(both)) - without - optimism
        found: list[AddedValue | None] = []
        for gain, draws in zip(gains[0].tolist(), gains[1:].T, strict=True):
            if np.isnan(gain):
                found.append(None)
                continue
            low, high = self._interval(gain, _known(draws))
            figures = {"covariates_alone": without[0, 0], "with_features": without[0, 0] + gain}
            found.append(AddedValue(covariates=names, low=low, high=high, **figures))
        return found

    def difference(
        self, base: list[Fold], other: list[Fold], optimism: float = 0
    ) -> Interval | None:
        """How much better the `other` model does, on the same samples."""
        if not (gain := self.added_value([], base, other, optimism)[0]):
            return None
        return Interval(
            value=gain.with_features - gain.covariates_alone, low=gain.low, high=gain.high
        )

    def _figures(self, folds: list[Fold]) -> tuple[Floats, Floats]:
        """Each list's performance, and draws × lists of it."""
        (plain,) = weighted_performance(self.samples, folds)
        draws = weighted_performance(self.samples, folds, self._weights)
        if len(folds) > 1 or (share := MOST_ROWS / len(folds[0].rows)) >= 1:
            return plain, draws
        # One model's figure is exact. The draws are of a part, which varies more than the whole.
        (exact,) = weighted_performance(self.samples, folds, thins=False)
        return exact, exact + (draws - plain) * np.sqrt(share)

    def _interval(self, value: float, draws: Floats) -> list[float]:
        ends = np.quantile(draws, [0.025, 0.975]) if len(draws) else np.array([value, value])
        return list((value + self.widening * (ends - value)).tolist())

    def _performance(
        self, plain: float, optimism: float, by_cohort: Floats, draws: Floats
    ) -> Performance:
        samples, score = self.samples, self.samples.outcome.performance
        value = max(plain - optimism, score.bounds[0])
        ends = self._interval(value, draws - optimism)
        if np.isfinite(score.bounds[0]):
            # Near a perfect score the draws hardly vary, which is no proof that new samples agree.
            smallest = min(map(samples.units_in, samples.outcome.groups))
            ends += wilson(value, max(1, min(2 * smallest, len(samples))))
        if len(by_cohort) > 1:
            margin = Z * by_cohort.std(ddof=1) / np.sqrt(len(by_cohort))
            ends += [value - margin, value + margin]
        low, high = np.clip([min(*ends, value), max(*ends, value)], *score.bounds).tolist()
        figures = {"value": value, "low": low, "high": high, "uncorrected": plain}
        return Performance.model_validate({"metric": score.name, "basis": self.basis, **figures})

    @cached_property
    def _weights(self) -> Floats:
        return bootstrap_weights(self.samples, self.seed)


def _known(figures: Floats) -> Floats:
    return figures[~np.isnan(figures)]
