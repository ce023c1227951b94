"""A test for each feature, with p-values that hold on skewed and unbalanced data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri, fdtrc, fdtri, stdtrit

from stabcore.analyses.associations.fold_changes import fold_changes
from stabcore.analyses.associations.inflation import Sandwich
from stabcore.analyses.associations.null import NullStatistics
from stabcore.analyses.associations.units import UnitDesign
from stabcore.data.assay import MANY_FEATURES
from stabcore.data.outline import Block
from stabcore.kernels.arrays import Floats, Ints, Singles
from stabcore.outcomes.contrast import Effects
from stabcore.outcomes.moderation import fit_prior, trend_basis
from stabcore.preprocessing import Pipeline

# Up to this size the units' values are held, and not read again for the shuffles.
HELD_CELLS = 1 << 23
# A feature's variance is seldom this far below its true value.
SELDOM = 1e-4


@dataclass(frozen=True, eq=False)
class FeatureTests:
    whole: Pipeline
    units: UnitDesign
    trend: bool
    checkpoint: Callable[[], None] = lambda: None
    mixed_units: bool = False
    """Whether some features may be in other units than the rest."""
    number: int = 0
    """The block whose features these are. Their places are counted within it."""
    sides: Ints | None = None
    """The class that each feature's effect is about, if not the one that stands apart."""

    @property
    def block(self) -> Block:
        return self.whole.data.outline.blocks[self.number]

    @cached_property
    def start(self) -> int:
        return int(self.whole.data.outline.spans[self.number].start)

    @cached_property
    def described(self) -> Effects:
        """Each feature's effect with its `standard_error`, and its interval from `low` to `high`.

        They follow the moderated variance and the `inflations`, as the test does.
        """
        found = self._sums
        if not self.is_linear:
            return found
        errors, quantile = np.full(self.block.n_features, np.nan), np.nan
        if len(self.tested):
            errors[self.tested] = np.sqrt(self._variances * self.inflations)
            quantile = stdtrit(self._total_freedom, 0.975)
        effects, margins = found["effect"], quantile * errors * found["unit_error"]
        low, high = effects - margins, effects + margins
        if self.gives_fold_changes:
            effects, low, high = fold_changes(found, margins)
        errors = (high - low) / (2 * quantile)
        return found | {"effect": effects, "standard_error": errors, "low": low, "high": high}

    @property
    def gives_fold_changes(self) -> bool:
        """Where the product chose a pseudocount, and an effect is between two levels."""
        question = self.whole.data.samples.question
        is_of_levels = not (self.units.on_change or (question and question.interaction))
        return is_of_levels and self.whole.settings.of(self.block).has_own_pseudocount

    @cached_property
    def _sums(self) -> Effects:
        """Each feature's effect, `mean`, and sums of squares: `total` and `explained`."""
        units = self.units
        parts = []
        for span, values, residuals in self._chunks():
            effects = units.contrast.effects(
                values, None if self.sides is None else self.sides[span]
            )
            sums = {
                "mean": values.mean(axis=0),
                "total": (residuals**2).sum(axis=0),
                "explained": ((units.contrast.directions.T @ residuals) ** 2).sum(axis=0),
            }
            parts.append(self._sandwich.sums(residuals) | effects | sums)
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    @cached_property
    def tested(self) -> Ints:
        """The features that vary, where the design leaves anything to test."""
        is_possible = self.units.contrast.rank > 0 and self.units.contrast.freedom > 0
        return np.flatnonzero((self._sums["total"] > 0) & is_possible)

    @cached_property
    def prior(self) -> tuple[float, Floats]:
        """Its degrees of freedom and variances. A few features of unlike kinds share nothing."""
        if len(self.tested) < MANY_FEATURES:
            return 0, np.zeros(len(self.tested))
        # As in limma, a constant feature counts, unless it was filtered out.
        known = (
            self.tested
            if self.whole.settings.of(self.block).drop_rare
            else np.arange(len(self._errors))
        )
        freedom = np.array([[self.units.contrast.freedom]], dtype=np.float64)
        trend = trend_basis(self._sums["mean"][known]) if self.trend else None
        weight, priors = fit_prior(self._errors[None, known] / freedom, freedom, trend)
        by_feature = np.zeros(len(self._errors))
        by_feature[known] = priors[0]
        if self.mixed_units:
            # A prior that would raise a variance beyond belief is not about that feature.
            raised = (weight * by_feature + self._errors) / (weight + freedom)
            is_foreign = (raised * chdtri(freedom, 1 - SELDOM) > self._errors)[0]
            own = self._sums["total"] / self.units.adjustment.freedom
            by_feature[is_foreign] = np.minimum(own, by_feature)[is_foreign]
        return float(weight[0, 0]), by_feature[self.tested]

    @cached_property
    def inflations(self) -> Floats:
        """How many times too large each tested feature's F is, as its errors are not alike."""
        if not self.is_linear or self.block.binary or not len(self.tested):
            return np.ones(len(self.tested))
        sums = (self._sums[name][self.tested] for name in ("sandwich", "fourth"))
        return self._sandwich.inflations(self._errors[self.tested], *sums)

    def robust_p_values(self) -> Floats:
        """The textbook's, allowing for unequal variances and for subjects' own trends."""
        statistics, p_values = self.textbook()
        if not (self.inflations > 1).any():
            return p_values
        rank = self.units.contrast.rank
        squares = statistics**2 if rank == 1 else statistics
        return np.asarray(fdtrc(rank, self._total_freedom, squares / self.inflations))

    @property
    def is_linear(self) -> bool:
        """Whether the statistic is the moderated t or F, and not one of the outcome's own."""
        return "statistic" not in self._sums

    def critical(self, level: float) -> float:
        """The F that one feature of all must pass, by Bonferroni's bound."""
        freedom = self.units.contrast.rank, self._total_freedom
        return float(fdtri(*freedom, 1 - level / len(self.tested)))

    def textbook(self) -> tuple[Floats, Floats]:
        """The tested features' statistics, and their p-values from the textbook distribution."""
        described, tested, n_contrasts = self._sums, self.tested, self.units.contrast.rank
        if not len(tested):
            return np.empty(0), np.empty(0)
        if not self.is_linear:
            return described["statistic"][tested], described["p_value"][tested]
        statistics = described["explained"][tested] / n_contrasts / self._variances
        p_values = fdtrc(n_contrasts, self._total_freedom, statistics)
        if n_contrasts == 1:
            statistics = np.sqrt(statistics) * (
                described["sign"][tested] if "sign" in described else 1
            )
        return statistics, p_values

    def under_shuffles(self, shuffles: Singles) -> tuple[NullStatistics, Floats]:
        """The statistics' null distribution, and each tested feature's p-value in it."""
        null, (weight, priors) = NullStatistics(shuffles), self.prior
        gain = (weight + self.units.contrast.freedom) / self.units.contrast.rank
        offsets = 1 + weight * priors / self._sums["total"][self.tested]
        # Flipping whole subjects keeps what inflates the statistics.
        inflations = np.ones(len(offsets)) if self.units.flips else self.inflations
        real = [null.add(each, gain, offsets[at], inflations[at]) for at, each in self.directions()]
        return null, null.pooled_p_values(np.concatenate(real))

    def directions(self) -> Iterator[tuple[slice, Floats]]:
        """Places in `tested`, and those features' residuals at length 1: units × features."""
        for span, _, residuals in self._chunks():
            at = slice(*np.searchsorted(self.tested, [span.start, span.stop]))
            chosen = self.tested[at]
            yield at, residuals[:, chosen - span.start] / np.sqrt(self._sums["total"][chosen])

    @property
    def _variances(self) -> Floats:
        """The tested features', moderated."""
        (weight, priors), freedom = self.prior, self.units.contrast.freedom
        return np.asarray((weight * priors + self._errors[self.tested]) / (weight + freedom))

    def directions_of(self, features: Ints) -> Floats:
        """The same for some of the tested features."""
        values = self.units.means(self.whole.fit(self.start + features, adjust=False).values)
        return self.units.adjustment.residuals(values) / np.sqrt(self._sums["total"][features])

    @property
    def _total_freedom(self) -> float:
        return min(
            self.prior[0] + self.units.contrast.freedom,
            self.units.contrast.freedom * len(self.tested),
        )

    @cached_property
    def _sandwich(self) -> Sandwich:
        return Sandwich(self.units)

    @cached_property
    def _errors(self) -> Floats:
        total, explained = self._sums["total"], self._sums["explained"]
        return np.asarray(np.maximum(total - explained, 1e-12 * total))

    def _chunks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        for span in self.whole.spans(self.block.n_features):
            self.checkpoint()
            yield span, *(self._held.get(span.start) or self._read(span))

    def _read(self, span: slice) -> tuple[Floats, Floats]:
        own = slice(self.start + span.start, self.start + min(span.stop, self.block.n_features))
        values = self.units.means(self.whole.fit(own, adjust=False).values)
        residuals = self.units.adjustment.residuals(values)
        residuals[:, np.abs(residuals).max(axis=0) <= 1e-11 * np.abs(values).max(axis=0)] = 0
        if 2 * len(self.whole.data.features) * len(values) <= HELD_CELLS:
            self._held[span.start] = values, residuals
        return values, residuals

    @cached_property
    def _held(self) -> dict[int, tuple[Floats, Floats]]:
        return {}


def benjamini_hochberg(p_values: Floats) -> Floats:
    order = np.argsort(p_values)[::-1]
    q_values = np.empty(len(order))
    q_values[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return q_values
