"""The sample table as a study uses it: in its own order, and parsed into numbers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.base.signature import Term
from stabcore.data.table import SampleTable
from stabcore.data.terms import encode_terms, terms_of
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.base import Group

ADJUSTABLE = ("batch", "cohort", "covariate")


@dataclass(frozen=True, eq=False)
class Samples:
    outcome: Outcome
    table: SampleTable = field(default_factory=lambda: SampleTable(ids=[], columns=[]))
    order: Ints | None = None
    """Each sample's row in the data set's matrix, if that is not its own position."""
    subjects: Ints | None = None
    adjusted: tuple[str, ...] = ()
    """The names of the columns that the study adjusts for."""
    terms: Sequence[Term] = ()

    @classmethod
    def of(
        cls,
        table: SampleTable,
        order: Sequence[int] | None = None,
        adjusted: Collection[str] = (),
        like: "Samples | None" = None,
    ) -> Self:
        """With an `order`, classes and subjects are numbered as they appear, so that their names
        play no part; otherwise alphabetically. A test set is read `like` the data set."""
        table = table if order is None else table.take(order)
        outcome, subjects = table.outcome(like.outcome if like else None), table.get("subject")
        chosen = [c for c in table.columns if c.name in adjusted and c.role in ADJUSTABLE]
        return cls(
            outcome if order is None or like else outcome.renumbered(),
            table,
            None if order is None else np.array(order),
            None if subjects is None else encode(subjects, alphabetical=order is None),
            tuple(adjusted),
            like.terms if like else terms_of(chosen),
        )

    def adjusting_for(self, names: Collection[str]) -> Self:
        """With only some of its adjustments."""
        terms = [term for term in self.terms if term.column in names]
        return replace(self, adjusted=tuple(names), terms=terms)

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def repeats_subjects(self) -> bool:
        return self.subjects is not None and self.subjects.max() + 1 < len(self)

    def units_in(self, group: Group) -> int:
        """Its subjects, or its samples where no subjects are named."""
        members = group.members
        return int(members.sum()) if self.subjects is None else len(set(self.subjects[members]))

    @cached_property
    def design(self) -> Floats:
        """Samples × terms, with NaN for what is not known."""
        return encode_terms(self.terms, self.table) if self.terms else np.empty((len(self), 0))

    @cached_property
    def cells(self) -> Ints:
        """A number for each combination of batch and cohort. Shuffles stay inside them."""
        used = [c for c in self.table.columns if c.name in self.adjusted]
        parts = [c.values for c in used if c.role in ("batch", "cohort")]
        return encode(list(map(repr, zip(*parts, strict=True))) or [""] * len(self), False)

    @cached_property
    def cohorts(self) -> dict[str, Ints]:
        """Each cohort's samples, if the study adjusts for two cohorts or more."""
        column = self.table.column("cohort")
        if not column or column.name not in self.adjusted or len(set(column.values)) < 2:
            return {}
        values = np.array(column.values)
        return {name: np.flatnonzero(values == name) for name in dict.fromkeys(column.values)}

    @cached_property
    def matched_sets(self) -> Ints | None:
        """Each subject with several outcomes is a set, and all other samples are one more."""
        if self.subjects is None:
            return None
        levels, first = self.outcome.levels, np.unique(self.subjects, return_index=True)[1]
        mixed = np.bincount(self.subjects, weights=levels != levels[first][self.subjects]) > 0
        return np.where(mixed[self.subjects], self.subjects + 1, 0) if mixed.any() else None

    @property
    def covariates(self) -> list[str]:
        """The adjusted columns that describe the subject, and not how it was measured."""
        return [
            c.name for c in self.table.columns if c.role == "covariate" and c.name in self.adjusted
        ]

    @property
    def adjusts_for_subjects(self) -> bool:
        column = self.table.column("subject")
        return bool(column and column.name in self.adjusted) and self.matched_sets is not None


def encode(names: Sequence[str], alphabetical: bool = True) -> Ints:
    """Number the distinct names, in sorted order or as they appear, and give each its number."""
    distinct = sorted(set(names)) if alphabetical else dict.fromkeys(names)
    codes = {name: code for code, name in enumerate(distinct)}
    return np.array([codes[name] for name in names], dtype=np.int64)
