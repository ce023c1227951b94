"""Which of the columns that a study leaves alone go with its outcome, and what they explain."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.analyses.associations.units import UnitDesign
from stabcore.base.results import LEVEL
from stabcore.base.rivals import LEAST_LEFT
from stabcore.data.numbers import numbers_of
from stabcore.data.samples import Samples
from stabcore.data.table import SampleTable
from stabcore.data.terms import encode_terms, terms_of
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import Adjustment

# A column of more levels is no term of the second analysis.
MOST_LEVELS = 100
# Columns that together left less of the outcome would leave nothing to test.
LEAST_LEFT_BY_ALL = 0.1


@dataclass(frozen=True)
class Links:
    terms: dict[str, Floats]
    """Of each column of the second analysis, samples × terms. The closest comes first."""
    restating: list[str]

    @classmethod
    def of(cls, samples: Samples, declined: Collection[str]) -> Self:
        """Beyond what the study adjusts for, and with its units of evidence."""
        units, given = UnitDesign.of(samples), dict(_candidates(samples, declined))
        adjustment, outcome = units.adjustment, units.contrast.directions
        own = {name: units.terms_of(matrix) for name, matrix in given.items()}
        p_values = {name: adjustment.p_value_of(each, outcome) for name, each in own.items()}
        linked = [name for name in sorted(own) if p_values[name] <= LEVEL]

        def cost(names: list[str]) -> tuple[float, int]:
            """The share of the outcome that they leave, and the degrees of freedom they take."""
            taken = adjustment.directions(np.hstack([own[name] for name in names]))
            return 1 - float(((taken.T @ outcome) ** 2).sum()) / outcome.shape[1], taken.shape[1]

        chosen: list[str] = []
        restating = []
        for name in sorted(linked, key=lambda name: np.float32(np.log(p_values[name] + 1e-300))):
            left, n_terms = cost([*chosen, name])
            if cost([name])[0] < LEAST_LEFT:
                restating.append(name)
            elif left >= LEAST_LEFT_BY_ALL and 2 * n_terms <= adjustment.freedom:
                chosen.append(name)
        return cls({name: given[name] for name in chosen}, restating)


def _candidates(samples: Samples, declined: Collection[str]) -> Iterator[tuple[str, Floats]]:
    """A column that a default study adjusts for is left out only on purpose."""
    table, passed = samples.table, {*declined, *samples.design.adjusted}
    for rival in (each for each in table.rivals if not each.is_used and each.column not in passed):
        # Idle cages restate the outcome as well, but their many groups have cleared them.
        is_cleared = rival.use == "none" and rival.outcome_left < LEAST_LEFT
        column = None if is_cleared else table.named(rival.column)
        if column and (rival.degree or len(set(column.values)) <= MOST_LEVELS):
            terms = encode_terms(terms_of([column], [rival]), table)
            if not _copies_survival(terms, table):
                yield column.name, terms


def _copies_survival(terms: Floats, table: SampleTable) -> bool:
    """A sheet often has the event, or the time, once more in another form."""
    for texts in filter(None, (table.get("event"), table.get("time"))):
        numbers = numbers_of(texts)
        if Adjustment.of(terms).residuals(numbers).var() < 0.05 * numbers.var():
            return True
    return False


@dataclass(frozen=True, eq=False)
class Differences:
    """The leading features of one family of tests, and how they differ with the outcome."""

    units: UnitDesign
    residuals: Floats
    """Units × features, each of length 1."""
    links: Links

    @cached_property
    def size(self) -> float:
        return float((self._effects**2).sum())

    def kept(self, columns: Sequence[str]) -> float:
        """How much of the `size` stays with these columns in the model, by least squares."""
        taken = self.units.adjustment.directions(np.hstack([self._terms[c] for c in columns]))
        outcome = self.units.contrast.directions
        left = outcome - taken @ (taken.T @ outcome)
        solver = np.linalg.pinv(left.T @ left + 1e-9 * np.eye(left.shape[1]), hermitian=True)
        return float((solver @ left.T @ self.residuals * self._effects).sum())

    @cached_property
    def _effects(self) -> Floats:
        return np.asarray(self.units.contrast.directions.T @ self.residuals)

    @cached_property
    def _terms(self) -> dict[str, Floats]:
        return {name: self.units.terms_of(matrix) for name, matrix in self.links.terms.items()}
