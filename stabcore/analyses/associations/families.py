"""A study's tests come in families: one for each block, and with visits, for level and for change.

Each family has its own units, variance prior and shuffles. They share the 5% equally, so a block of
20,000 features does not drown one of 30.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from stabcore.analyses.associations.pairs import best_pair, can_test_pairs
from stabcore.analyses.associations.set_tests import SetTests
from stabcore.analyses.associations.testing import FeatureTests, benjamini_hochberg
from stabcore.analyses.associations.units import UnitDesign
from stabcore.base.question import Pattern
from stabcore.base.results import LEVEL, Test
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Singles
from stabcore.kernels.randomness import stream
from stabcore.planning.defaults import COUNTS
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline

# Large data gets fewer shuffles, to keep their product near this many multiplications.
MOST_SHUFFLES, FEWEST_SHUFFLES, MULTIPLICATIONS = 999, 199, 1e11
# With fewer distinct orders, the real one counted, no permutation p can reach 0.05.
FEWEST_ORDERS = 20
NEAR_NORMAL = ("counts", "intensities", "log_intensities", "ct", "other")
# Where pairs of features are tested too, they get this share of the 5%.
PAIRS_SHARE = 0.2
TOP = 20


@dataclass(frozen=True)
class Judgement:
    p_values: Floats
    """Of the tested features, raised to what the shuffles allow."""
    p_value: float | None = None
    """Of the family as a whole; None where it cannot be tested."""
    test: Test = "shuffles"
    critical: float = np.nan
    """The F that its best feature would have to pass."""
    pair: list[str] = field(default_factory=list)
    n_shuffles: int | None = None
    of_sets: Floats | None = None
    """The `p_values` of the tested sets."""


@dataclass(frozen=True, eq=False)
class Family:
    pattern: Pattern
    tests: FeatureTests

    @cached_property
    def textbook(self) -> Floats:
        return self.tests.robust_p_values()

    @cached_property
    def sets(self) -> SetTests | None:
        """None unless any of the study's sets can be tested here."""
        if not self.tests.whole.data.outline.sets or not len(self.textbook):
            return None
        return found if len((found := SetTests.of(self.tests)).tested) else None

    def judged(self, plan: Plan, n_families: int) -> Judgement:
        tests, units, textbook = self.tests, self.tests.units, self.textbook
        if not len(textbook):
            return Judgement(textbook)
        shuffles = units.shuffles(n_shuffles(plan), stream(plan.spec.seed, "associations"))
        of_sets = self.sets.robust_p_values() if self.sets else None
        if len(shuffles) >= FEWEST_ORDERS * n_families:
            (null, pooled), n_used, set_null = (
                tests.under_shuffles(shuffles),
                len(shuffles) - 1,
                None,
            )
            if self.sets and of_sets is not None:
                set_null, shuffled = self.sets.under_shuffles(shuffles)
                of_sets = np.maximum(of_sets, shuffled)
            p_values, p_value = np.maximum(textbook, pooled), null.p_value(set_null)
            found = Judgement(p_values, p_value, "shuffles", null.critical, [], n_used, of_sets)
            if n_families > 1 or not can_test_pairs(
                len(textbook), len(units.outcome), shuffles.size
            ):
                return found
            p_value, pair = self._with_pairs(shuffles, p_value)
            return replace(found, p_value=p_value, test="shuffles_with_pairs", pair=pair)
        is_binary = plan.spec.steps.of(tests.block).gives_binary(tests.block)
        if tests.block.assay in NEAR_NORMAL and not is_binary and tests.is_linear:
            kinds = [each for each in (textbook, of_sets) if each is not None]
            p_value = min(1, len(kinds) * min(float(benjamini_hochberg(k).min()) for k in kinds))
            return Judgement(textbook, p_value, "textbook", tests.critical(LEVEL), of_sets=of_sets)
        return Judgement(textbook, of_sets=of_sets)

    def _with_pairs(self, shuffles: Singles, alone: float) -> tuple[float, list[str]]:
        """The study's p-value, and the pair of features that gave it, if one did."""
        tests, units = self.tests, self.tests.units
        if (alone := min(1, alone / (1 - PAIRS_SHARE))) <= LEVEL:
            return alone, []
        # Depth, loading and the number of a subject's samples all change the spread by themselves.
        squares = tests.block.assay == "other" and units.averaging is None
        directions = np.hstack([chunk for _, chunk in tests.directions()])
        best = best_pair(directions, units.adjustment, shuffles, squares, tests.checkpoint)
        columns = tests.start + tests.tested[[best.first, best.second]]
        names = sorted({tests.whole.data.features[at] for at in columns})
        return min(alone, best.p_value / PAIRS_SHARE), names


def families_of(
    plan: Plan, whole: Pipeline, samples: Samples, checkpoint: Callable[[], None]
) -> list[Family]:
    """Each is tested on the samples that have its block. Every block has at least one."""
    found = []
    for number, block in enumerate(plan.outline.blocks):
        has_block = whole.data.block(block.name).has_values if block.absent else None
        rows = np.flatnonzero(has_block) if has_block is not None and has_block.any() else None
        by_pattern = {
            p: UnitDesign.of(samples.on_change(p == "change"), rows) for p in plan.patterns
        }
        usable = {pattern: each for pattern, each in by_pattern.items() if len(each.outcome)}
        trend = plan.spec.steps.of(block).log2 and block.assay in COUNTS
        found += [
            Family(
                pattern,
                FeatureTests(whole, units, trend, checkpoint, block.assay == "other", number),
            )
            for pattern, units in (
                usable or {"level": UnitDesign.of(samples.on_change(False))}
            ).items()
        ]
    return found


def stronger_pattern(plan: Plan, whole: Pipeline, checkpoint: Callable[[], None]) -> Pattern:
    """The one whose best features have the smaller p-values. It takes no shuffles."""
    families = families_of(plan, whole, plan.samples, checkpoint)

    def evidence(pattern: Pattern) -> float:
        own = np.concatenate([[1], *(f.textbook for f in families if f.pattern == pattern)])
        return float(-np.log(np.sort(own)[:TOP] + 1e-300).sum().round(6))

    return max(plan.patterns, key=evidence)


def shuffle_cells(plan: Plan) -> int:
    return len(plan.samples) * (plan.shape.n_classes - 1)


def n_shuffles(plan: Plan) -> int:
    affordable = MULTIPLICATIONS / (shuffle_cells(plan) * max(2000, len(plan.outline.features)))
    return int(np.clip(affordable, FEWEST_SHUFFLES, MOST_SHUFFLES))
