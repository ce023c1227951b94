"""The sample table as a study uses it: in its own order, as an outcome and a design."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.base.question import Question
from stabcore.data.design import Design
from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.base import Group


@dataclass(frozen=True, eq=False)
class Samples:
    outcome: Outcome
    design: Design
    order: Ints | None = None
    """Each sample's row in the data set's matrix, if that is not its own position."""
    question: Question | None = None
    """The one that made this outcome."""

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
        if like:
            table = table.model_copy(update={"rivals": like.table.rivals})
        outcome = table.outcome(like.outcome if like else None)
        if like:
            # Its terms are the data set's, so its own columns need not have their form.
            units = [r.column for r in like.design.rivals if r.use == "unit"]
            adjusted = units + [c.name for c in table.columns if c.role and c.name in adjusted]
        design = Design.of(table, outcome.levels, adjusted, alphabetical=order is None)
        return cls(
            outcome if order is None or like else outcome.renumbered(),
            replace(design, terms=like.design.terms, like=like.design) if like else design,
            None if order is None else np.array(order),
        )

    def __len__(self) -> int:
        return len(self.outcome)

    @property
    def table(self) -> SampleTable:
        return self.design.table

    @property
    def noun(self) -> str:
        """What the study is about, as it stands in a sentence."""
        if not self.question or self.question.classes:
            return self.outcome.wording.noun
        return "that trend" if self.question.order else "that interaction"

    def take(self, rows: Ints) -> Self:
        return replace(self, outcome=self.outcome.take(rows), design=self.design.take(rows))

    def on_change(self, on_change: bool = True) -> Self:
        return replace(self, design=replace(self.design, on_change=on_change))

    def units_in(self, group: Group) -> int:
        """Its subjects, or its samples where no subjects are named."""
        subjects = self.design.subjects
        return int(group.members.sum()) if subjects is None else len(set(subjects[group.members]))

    def size_in_words(self, group: Group) -> str:
        size = self.units_in(group)
        unit = ("sample" if self.design.subjects is None else "subject") + "s" * (size > 1)
        return f"{group.title[0].upper()}{group.title[1:]} has {size} {unit}"

    @property
    def is_confounded(self) -> bool:
        """Whether the design leaves nothing of the outcome, or a technical column restates it."""
        if any(rival.confounds for rival in self.design.rivals):
            return True
        adjustment = self.design.adjustment(np.arange(len(self)))
        return bool(self.design.terms) and not self.outcome.contrast(adjustment).rank
