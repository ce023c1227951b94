"""From the families of tests to one verdict, and one test for each feature."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stabcore.analyses.associations import verdict as verdicts
from stabcore.analyses.associations.families import Family, Judgement, families_of
from stabcore.analyses.associations.procedure import Procedure, Procedures
from stabcore.analyses.associations.testing import benjamini_hochberg
from stabcore.base.question import Pattern
from stabcore.base.results import LEVEL, Verdict
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.contrast import Effects
from stabcore.planning.defaults import samples_for
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline


@dataclass(frozen=True, eq=False)
class Pool:
    plan: Plan
    samples: Samples
    whole: Pipeline
    checkpoint: Callable[[], None]
    like: "Pool | None" = None
    """Another analysis of the same study, whose class and pattern each feature keeps."""

    def adjusted_for(self, columns: Sequence[str], like: "Pool | None" = None) -> "Pool":
        """The same study with another design."""
        spec = self.plan.spec.model_copy(update={"covariates": columns})
        return replace(self, samples=samples_for(spec, self.plan.outline), like=like)

    @cached_property
    def families(self) -> list[Family]:
        own = families_of(self.plan, self.whole, self.samples, self.checkpoint)
        for at, other in enumerate(self.like.families if self.like else ()):
            tests = replace(own[at].tests, sides=other.tests.described.get("stands_apart"))
            own[at] = replace(own[at], tests=tests)
        return own

    def families_of(self, features: Ints) -> Iterator[tuple[Family, Ints]]:
        """Those whose tests stand for any of these features, and their places in the block."""
        on_change = self.columns.get("pattern", np.zeros(len(self.whole.data.features), bool))
        for family in self.families:
            is_own = self.columns["block"][features] == family.tests.number
            is_own &= on_change[features] == (family.pattern == "change")
            if is_own.any():
                yield family, features[is_own] - family.tests.start

    @cached_property
    def verdict(self) -> Verdict:
        samples, units = self.samples, self.families[0].tests.units
        contrasts = [each.tests.units.contrast for each in self.families]
        if self._is_confounded or (samples.design.terms and not any(c.rank for c in contrasts)):
            return verdicts.confounded(samples)
        if (p_value := self.p_value()) is None:
            is_possible = any(each.rank and each.freedom > 0 for each in contrasts)
            if is_possible and not len(self.tested):
                return verdicts.nothing_varies()
            return verdicts.too_few(samples, units)
        family, best = min(self._judged.items(), key=lambda each: each[1].p_value or np.inf)
        if p_value > LEVEL:
            return verdicts.no_signal(
                samples, family.tests.units, p_value, best.critical, best.test
            )
        n_features = len(self.plan.outline.features)
        return verdicts.signal(samples, p_value, self.q_values, n_features, best.pair, best.test)

    @property
    def procedures(self) -> Procedures:
        """Of the families that had any feature to test."""
        items = [
            Procedure(
                block=tests.block.name,
                is_moderated=(is_moderated := tests.is_linear and tests.prior[0] > 0),
                has_trend=is_moderated and tests.trend,
                is_robust=bool((tests.inflations > 1).any()),
                flips_signs=tests.units.flips,
                n_shuffles=found.n_shuffles,
            )
            for family, found in self._judged.items()
            if len((tests := family.tests).tested)
        ]
        return Procedures(items=items)

    def p_value(self, block: int | None = None, pattern: Pattern | None = None) -> float | None:
        """Of all families or of some, by Bonferroni's bound."""
        found = [
            each.p_value
            for family, each in self._judged.items()
            if each.p_value is not None
            and block in (None, family.tests.number)
            and pattern in (None, family.pattern)
        ]
        return min(1, len(found) * min(found)) if found else None

    @cached_property
    def columns(self) -> Effects:
        """An entry for each of the study's features, from the pattern with the smaller p-value."""
        parts = []
        for number in range(len(self.plan.outline.blocks)):
            own = [self._columns_of(each) for each in self.families if each.tests.number == number]
            p_values = np.array([each["p_value"] for each in own])
            best, every = np.nan_to_num(p_values, nan=2).argmin(axis=0), range(p_values.shape[1])
            if self.like and len(own) > 1:
                span = self.plan.outline.spans[number]
                best = np.argmax(
                    [o["pattern"] == self.like.columns["pattern"][span] for o in own], 0
                )
            part = {name: np.array([each[name] for each in own])[best, every] for name in own[0]}
            for name in ("p_value", "textbook"):
                part[name] = np.minimum(1, part[name] * np.isfinite(p_values).sum(axis=0))
            parts.append(part | {"block": np.full(len(best), number)})
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    @cached_property
    def tested(self) -> Ints:
        return np.flatnonzero(np.isfinite(self.columns["p_value"]))

    @cached_property
    def q_values(self) -> Floats:
        """Of the tested features. Each block has an equal share of the false discoveries."""
        blocks = self.columns["block"][self.tested]
        sizes = np.bincount(blocks)
        weights = sizes[blocks] * np.count_nonzero(sizes) / max(1, len(blocks))
        return np.minimum(1, benjamini_hochberg(self.columns["p_value"][self.tested] * weights))

    @cached_property
    def reported_q_values(self) -> Floats:
        """No feature is a discovery in a study that has nothing to find."""
        return np.maximum(self.q_values, self._least_q)

    @property
    def tests_of_sets(self) -> Effects:
        """An entry for each of the study's sets, from the `family` that gives the smaller p."""
        n_sets = len(sets.names) if (sets := self.plan.outline.sets) else 0
        p_values = np.full((len(self.families), n_sets), np.nan)
        sides = np.zeros(p_values.shape, np.int64)
        for at, (family, found) in enumerate(self._judged.items()):
            if found.of_sets is not None and family.sets:
                p_values[at, family.sets.tested] = found.of_sets
                sides[at] = family.sets.described["higher_in"]
        best, every = np.nan_to_num(p_values, nan=2).argmin(axis=0), np.arange(n_sets)
        own = np.minimum(1, p_values[best, every] * np.isfinite(p_values).sum(axis=0))
        q_values, tested = own.copy(), np.isfinite(own)
        q_values[tested] = np.maximum(benjamini_hochberg(own[tested]), self._least_q)
        return {
            "p_value": own,
            "q_value": q_values,
            "family": best,
            "higher_in": sides[best, every],
        }

    @property
    def _least_q(self) -> float:
        return 0 if self.verdict.has_signal else self.verdict.p_value or 1

    @cached_property
    def order(self) -> Ints:
        """Places in `tested`, from the best feature to the worst."""
        statistics, p_values = (
            self.columns[name][self.tested] for name in ("statistic", "p_value")
        )
        keys = np.array([-np.abs(statistics), p_values, self.reported_q_values], dtype=np.float32)
        return np.lexsort([self.whole.data.name_hashes[self.tested], *keys])

    @property
    def _is_confounded(self) -> bool:
        return any(rival.confounds for rival in self.samples.design.rivals)

    @cached_property
    def _judged(self) -> dict[Family, Judgement]:
        if self._is_confounded:
            return {each: Judgement(each.textbook) for each in self.families}
        n_testable = sum(bool(len(each.textbook)) for each in self.families)
        return {each: each.judged(self.plan, n_testable) for each in self.families}

    def _columns_of(self, family: Family) -> Effects:
        tests, found = family.tests, self._judged[family]
        own = {"statistic": tests.textbook()[0], "p_value": found.p_values}
        columns = dict(tests.described)
        for name, values in (own | {"textbook": family.textbook}).items():
            columns[name] = np.full(tests.block.n_features, np.nan)
            columns[name][tests.tested] = values
        if self.samples.design.course:
            columns["pattern"] = np.full(tests.block.n_features, family.pattern == "change")
        return columns
