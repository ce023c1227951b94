"""A study's design: who the samples are from, and what it adjusts for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from stabcore.base.rivals import Rival
from stabcore.base.signature import Term
from stabcore.data.table import Column, SampleTable
from stabcore.data.terms import encode_terms, terms_of
from stabcore.data.visits import Course
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.scoring import Within

ADJUSTABLE = ("batch", "cohort", "covariate")
# On average, to shuffle and to compare.
FEWEST_IN_CELL, FEWEST_COMPARED = 8, 3
# A signature is passed on, so it holds nothing about fewer subjects than this.
FEWEST_DESCRIBED = 5


@dataclass(frozen=True, eq=False)
class Design:
    table: SampleTable
    adjusted: tuple[str, ...] = ()
    """The names of the columns that the study adjusts for."""
    terms: Sequence[Term] = ()
    subjects: Ints | None = None
    matched_sets: Ints | None = None
    """Each subject with several outcomes is a set, and all other samples are one more."""
    on_change: bool = False
    """Whether selectors and models get each subject's change, and not each sample's values."""
    like: "Design | None" = None
    """For a test set: the design of the study, whose terms it has."""

    @classmethod
    def of(
        cls, table: SampleTable, levels: Ints, adjusted: Collection[str], alphabetical: bool
    ) -> Self:
        """`levels` are the outcome's. Subjects are numbered by name, or else as they appear."""
        names = table.get("subject")
        subjects = None if names is None else encode(names, alphabetical)
        chosen, units = [], [rival.column for rival in table.rivals if rival.use == "unit"]
        for column in (each for each in table.columns if each.name in adjusted):
            if column.name in units and not column.role:
                groups = own_groups(column.values)
                subjects = groups if subjects is None else joined(groups, subjects)
            elif column.role in (*ADJUSTABLE, None):
                chosen.append(column)
        terms = terms_of(chosen, table.rivals)
        matched = None if subjects is None else matched_sets_of(subjects, levels)
        return cls(table, tuple(adjusted), terms, subjects, matched)

    @classmethod
    def empty(cls, n_samples: int) -> Self:
        return cls(SampleTable(ids=list(map(str, range(n_samples))), columns=[]))

    def only(self, names: Collection[str]) -> Self:
        """With only some of its adjustments."""
        terms = [term for term in self.terms if term.column in names]
        return replace(self, adjusted=tuple(names), terms=terms)

    def take(self, rows: Ints) -> Self:
        """Of some of its samples, to judge predictions on. These need not be all of a subject's
        visits, so they no longer tell who has a change."""
        subjects = None if self.subjects is None else self.subjects[rows]
        table = self.table.take(rows)
        return replace(self, table=table, subjects=subjects, matched_sets=None, on_change=False)

    @cached_property
    def asked(self) -> Self:
        """With only the terms that a model asks of a new sample: its batch and cohort, the clinical
        predictors, and the visit for a change. Any other term would carry its own link with the
        outcome into the score, and a new patient may lack it."""
        study = self.like or self
        names = {*study.compared[1], *study.clinical}
        names |= {study.table.visit or ""} if self.on_change else set()
        units = np.arange(len(study.table.ids)) if study.subjects is None else study.subjects
        terms = [
            term
            for term, own in zip(study.terms, study.matrix.T, strict=True)
            if term.column in names
            and (term.level is None or len(set(units[own > 0])) >= FEWEST_DESCRIBED)
        ]
        return self if len(terms) == len(self.terms) else replace(self, terms=terms)

    @cached_property
    def matrix(self) -> Floats:
        """Samples × terms, with NaN for what is not known."""
        return encode_terms(self.terms, self.table)

    def to_regress_out(self, rows: Ints) -> Floats:
        """Those samples' terms. A subject's change belongs to none of its visits."""
        terms = self.matrix[rows].copy()
        if self.on_change:
            terms[:, self.places_of([self.table.visit or ""])] = 0
        return terms

    def adjustment(self, rows: Ints) -> Adjustment:
        """What the study takes out of these samples."""
        matched = self.matched_sets if self.adjusts_for_subjects else None
        return Adjustment.of(self.matrix[rows], None if matched is None else matched[rows])

    @cached_property
    def cells(self) -> Ints:
        """A number for each combination of cohort and batches. Shuffles stay inside them."""
        return self._cells(FEWEST_IN_CELL)[0]

    @cached_property
    def compared(self) -> tuple[Ints, list[str]]:
        """The same for the samples that a performance compares, and the columns that make them."""
        return self._cells(FEWEST_COMPARED)

    def _cells(self, fewest: int) -> tuple[Ints, list[str]]:
        """A further batch that would leave too few samples together is only adjusted for."""
        cells, first = np.zeros(len(self.table.ids), dtype=np.int64), self.table.column("batch")
        names = []
        for column in (c for c in self._used if c.role in ("batch", "cohort")):
            finer = encode(list(map(repr, zip(cells, column.values, strict=True))), False)
            is_further = column.role == "batch" and column is not first
            if not is_further or fewest * (finer.max() + 1) <= len(cells):
                cells = finer
                names.append(column.name)
        return cells, names

    def within(self, rows: Ints) -> Within:
        """Which of these samples a measure of performance may compare."""
        subjects = rows if self.subjects is None else self.subjects[rows]
        return Within(self.compared[0][rows], subjects, bool(self.compared[0].any()))

    @cached_property
    def cohorts(self) -> dict[str, Ints]:
        """Each cohort's samples, if the study adjusts for two cohorts or more."""
        names = next((c.values for c in self._used if c.role == "cohort"), [])
        found = {name: np.flatnonzero(np.array(names) == name) for name in dict.fromkeys(names)}
        return found if len(found) > 1 else {}

    @cached_property
    def followed(self) -> tuple[Ints, list[str]]:
        """Each sample's subject, as the file names them, and its visit."""
        unknown = [""] * len(self.table.ids)
        visits = self.table.texts(self.table.visit) if self.table.visit else None
        return own_groups(self.table.get("subject") or unknown), visits or unknown

    @cached_property
    def course(self) -> Course | None:
        """Where subjects keep one outcome, and a third of them or more come back."""
        if not self.table.visit or self.matched_sets is not None:
            return None
        course = Course.of(self.table.visits, *self.followed)
        return course if 3 * np.mean(course.centred(*self.followed)[1] > 0) >= 1 else None

    @cached_property
    def lacks_change(self) -> Flags:
        """For each sample, whether the study follows subjects and its own has only one visit."""
        subjects, visits = self.followed
        if not self.course:
            return np.zeros(len(subjects), dtype=bool)
        return np.asarray(self.course.centred(subjects, visits)[1][subjects] == 0)

    def counted_once(self, rows: Ints) -> Floats:
        """1 for each of these samples, or for one a subject where they all hold its change."""
        if not self.on_change:
            return np.ones(len(rows))
        firsts = np.unique(self.followed[0][rows], return_index=True)[1]
        return np.isin(np.arange(len(rows)), firsts).astype(np.float64)

    @property
    def covariates(self) -> list[str]:
        """The adjusted columns that describe the subject, and not how it was measured."""
        given = [column.name for column in self._used if column.role == "covariate"]
        found = [r.column for r in self.rivals if r.use == "term" and r.source == "column"]
        return given + found

    @property
    def rivals(self) -> list[Rival]:
        """Those that the study takes into account."""
        return [rival for rival in self.table.rivals if rival.column in self.adjusted]

    @property
    def clinical(self) -> list[str]:
        return [column.name for column in self._used if column.clinical]

    def places_of(self, columns: Collection[str]) -> list[int]:
        """Those columns' places among the terms."""
        return [at for at, term in enumerate(self.terms) if term.column in columns]

    @property
    def repeats_subjects(self) -> bool:
        return self.subjects is not None and self.subjects.max() + 1 < len(self.subjects)

    @property
    def adjusts_for_subjects(self) -> bool:
        is_used = any(c.role == "subject" for c in self._used)
        is_used |= any(rival.use == "unit" for rival in self.rivals)
        return self.matched_sets is not None and is_used

    @property
    def _used(self) -> list[Column]:
        return [column for column in self.table.columns if column.name in self.adjusted]


def encode(names: Sequence[str], alphabetical: bool = True) -> Ints:
    """Number the distinct names, in sorted order or as they appear, and give each its number."""
    distinct = sorted(set(names)) if alphabetical else dict.fromkeys(names)
    codes = {name: code for code, name in enumerate(distinct)}
    return np.array([codes[name] for name in names], dtype=np.int64)


def own_groups(texts: Sequence[str]) -> Ints:
    """Numbered as they appear. A sample without a value is a group of its own."""
    return encode([text or f"\0{at}" for at, text in enumerate(texts)], alphabetical=False)


def joined(first: Ints, second: Ints) -> Ints:
    """The smallest groups that split no group of either, numbered as they appear."""
    from scipy.sparse.csgraph import connected_components  # Few studies need it, and it is slow.

    n_first, size = first.max() + 1, first.max() + second.max() + 2
    links = sparse.coo_array((np.ones(len(first)), (first, n_first + second)), shape=(size, size))
    groups = connected_components(links, directed=False)[1][first]
    _, places, codes = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(places))[codes]


def matched_sets_of(subjects: Ints, levels: Ints) -> Ints | None:
    first = np.unique(subjects, return_index=True)[1]
    mixed = np.bincount(subjects, weights=levels != levels[first][subjects]) > 0
    return np.where(mixed[subjects], subjects + 1, 0) if mixed.any() else None
