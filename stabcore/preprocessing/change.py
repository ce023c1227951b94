"""Give each sample its subject's change over the visits, in place of its own value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.data.design import Design, own_groups
from stabcore.data.table import SampleTable
from stabcore.data.visits import Course
from stabcore.kernels.arrays import Flags, Ints
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class Change(Step):
    """The one step that reads a sample's fellows: those of its subject, and no others."""

    subject: str
    """The columns' names."""
    visit: str
    visits: list[str]
    typical: float

    name = "change"

    @classmethod
    def of(cls, design: Design) -> Self:
        subject = next(each.name for each in design.table.columns if each.role == "subject")
        assert design.course
        return cls(subject, design.table.visit or "", design.course.visits, design.course.typical)

    def apply(self, chunk: Chunk) -> None:
        # A bootstrap draw repeats rows.
        rows, first, places = np.unique(chunk.rows, return_index=True, return_inverse=True)
        subjects, visits = self._of(chunk.data.samples.table, rows)
        changes = self._course.changes(subjects, visits) @ chunk.values[first]
        chunk.values = changes[subjects[places]]

    def lacks_visits(self, table: SampleTable) -> Flags:
        """For each sample, whether its subject has fewer than two of the visits."""
        subjects, visits = self._of(table, np.arange(len(table.ids)))
        return np.asarray(self._course.centred(subjects, visits)[1][subjects] == 0)

    @property
    def _course(self) -> Course:
        return Course(list(map(str, self.visits)), self.typical)

    def _of(self, table: SampleTable, rows: Ints) -> tuple[Ints, list[str]]:
        unknown = [""] * len(table.ids)
        subjects = table.get("subject") or table.texts(self.subject) or unknown
        visits = table.texts(table.visit or self.visit) or unknown
        return own_groups([subjects[at] for at in rows]), [visits[at] for at in rows]
