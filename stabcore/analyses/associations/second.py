"""The second analysis, which also adjusts for the columns that may follow from the outcome.

It stands beside the study's own and never replaces it. Where the two disagree, the verdict asks.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.analyses.associations.crosstabs import cells_of, leading_score
from stabcore.analyses.associations.links import Differences, Links
from stabcore.analyses.associations.pooling import Pool
from stabcore.base.results import Adjusted, ColumnEvidence
from stabcore.kernels.arrays import Floats, Ints

MOST_LEADING, MOST_SHOWN = 20, 10
# The columns must explain this share of the leading features' differences for it to matter.
SHARE_THAT_MATTERS = 1 / 3


@dataclass(frozen=True, eq=False)
class SecondAnalysis:
    first: Pool
    links: Links

    @cached_property
    def pool(self) -> Pool:
        adjusted = [*self.first.samples.design.adjusted, *self.links.terms]
        return self.first.adjusted_for(adjusted, like=self.first)

    @cached_property
    def depends_on(self) -> list[str]:
        """The columns that explain most, until the others explain little. Empty if they agree."""
        first, columns = self.first.verdict, list(self.links.terms)
        if not first.has_signal or self._share(columns) <= SHARE_THAT_MATTERS:
            return []
        second = self.pool.verdict
        if second.has_signal and 2 * second.n_discoveries >= first.n_discoveries:
            return []
        columns.sort(key=lambda name: -self._shares[name])
        for count in range(1, len(columns)):
            if self._share(columns[count:]) <= SHARE_THAT_MATTERS / 2:
                return columns[:count]
        return columns

    @cached_property
    def record(self) -> Adjusted | None:
        if not (columns := list(self.links.terms)):
            return None
        shares = self._shares if self.first.verdict.has_signal else {}
        return Adjusted(
            columns=sorted(columns, key=lambda name: -shares.get(name, 0)),
            conclusion=self.pool.verdict.conclusion,
            p_value=self.pool.verdict.p_value,
            n_discoveries=self.pool.verdict.n_discoveries,
            share_explained=self._share(columns) if shares else None,
            shares=shares,
        )

    @property
    def evidence(self) -> list[ColumnEvidence]:
        """For the columns that the verdict names."""
        named = [*self.depends_on[:MOST_SHOWN], *self.links.restating[:MOST_SHOWN]]
        if not named or not self.first.verdict.has_signal:
            return []
        samples = self.first.samples
        score = leading_score(self.first.whole.fit(self._leading).values, samples)
        return [ColumnEvidence(column=n, cells=cells_of(samples, n, score)) for n in named]

    @property
    def effects(self) -> dict[str, Floats]:
        """For each feature, about the class and the pattern that its own effect is about."""
        if not self.links.terms:
            return {}
        effects = self.pool.columns["effect"]
        q_values = np.full(len(effects), np.nan)
        q_values[self.pool.tested] = self.pool.reported_q_values
        effects = np.where(np.isnan(q_values), np.nan, effects)
        return {"adjusted_effect": effects, "adjusted_q_value": q_values}

    @cached_property
    def _leading(self) -> Ints:
        """The best discoveries, or the best features where there is none."""
        count = min(self.first.verdict.n_discoveries or MOST_LEADING, MOST_LEADING)
        return np.sort(self.first.tested[self.first.order[:count]])

    @cached_property
    def _differences(self) -> list[Differences]:
        return [
            Differences(family.tests.units, family.tests.directions_of(own), self.links)
            for family, own in self.first.families_of(self._leading)
        ]

    @cached_property
    def _shares(self) -> dict[str, float]:
        return {name: self._share([name]) for name in self.links.terms}

    def _share(self, columns: Sequence[str]) -> float:
        if not columns:
            return 0
        kept = sum(each.kept(columns) for each in self._differences)
        return round(1 - kept / sum(each.size for each in self._differences), 3)
