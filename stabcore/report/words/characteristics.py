"""A paper's first table: what is known of the samples, by their outcome.

It names nothing that could be one patient's: no id, no date and no rare text.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.data import column_names
from stabcore.data.table import Column, SampleTable
from stabcore.intake.parsing import AGE_FROM
from stabcore.outcomes.survival import EVENT
from stabcore.report.words.formatting import counted, number, percent

Row = tuple[str, str, list[str]]

MOST_GROUPS, MOST_LEVELS, LONGEST_LEVEL = 5, 12, 60
# Whole numbers with no more values than this are codes, such as a grade.
MOST_CODES = 5
# A value or a median of fewer subjects would tell of single ones.
FEWEST_SUBJECTS = 3
DATE = re.compile(r"\d{1,4}([-/.])\w{1,3}\1\d{2,4}")


@dataclass(frozen=True)
class Characteristics:
    table: SampleTable
    groups: Mapping[str, Sequence[int]]
    """The rows under each heading."""

    def sizes(self) -> Iterator[Row]:
        groups = self.groups.values()
        yield "Samples", "", [f"{len(rows):,}" for rows in groups]
        if self.repeats_subjects:
            yield "Subjects", "", [f"{len({self._subjects[at] for at in g}):,}" for g in groups]

    def rows(self, column: Column) -> Iterator[Row]:
        """Its median, its counts or else how many values it has, and how many are missing."""
        per_subject, groups = self._values(column)
        name, whose = column.name, "subjects" if per_subject else "samples"
        under = f"Of {whose}" * self.repeats_subjects
        present = [list(filter(None, own)) for own in groups]
        if _is_quantity(column):
            unit = f" ({column.unit})" * (column.unit not in name)
            medians = (
                _quartiles(own) if self._n_subjects(column, rows) >= FEWEST_SUBJECTS else "–"
                for own, rows in zip(present, self.groups.values(), strict=True)
            )
            yield f"{name}{unit}, median (quartiles)", under, list(medians)
        elif named := self._named(column):
            others = set(column.values) - {"", *named}
            lines = [(f"{name}: {level}", {level}) for level in named]
            lines += [(f"{name}, {counted(len(others), 'other value')}", others)] * bool(others)
            for title, levels in lines:
                yield title, under, [_share(own, levels) for own in present]
        else:
            yield f"{name}, different values", "", [f"{len(set(own)):,}" for own in present]
        if any("" in own for own in groups):
            yield f"{name}, missing", under, [f"{own.count(''):,}" for own in groups]

    @cached_property
    def repeats_subjects(self) -> bool:
        return len(set(self._subjects)) < len(self._subjects)

    @cached_property
    def _subjects(self) -> list[str]:
        return self.table.get("subject") or self.table.ids

    def _n_subjects(self, column: Column, rows: Sequence[int]) -> int:
        return len({self._subjects[at] for at in rows if column.values[at]})

    def _values(self, column: Column) -> tuple[bool, list[list[str]]]:
        """Each group's. Where no subject has two different ones, each subject counts once."""
        stated = {pair for pair in zip(self._subjects, column.values, strict=True) if pair[1]}
        of_subject = dict(stated)
        # What was recorded at one visit alone, such as a later result, is that sample's.
        n_stated = sum(map(bool, column.values))
        is_personal = column_names.meaning_of(column.name).role == "covariate"
        if len(of_subject) < len(stated) or not (is_personal or n_stated > len(stated)):
            return False, [[column.values[at] for at in rows] for rows in self.groups.values()]
        subjects = ({self._subjects[at] for at in rows} for rows in self.groups.values())
        return True, [[of_subject.get(each, "") for each in own] for own in subjects]

    def _named(self, column: Column) -> list[str]:
        """The commonest levels, if they cover most samples and are no ids, dates or notes."""
        name = column.name
        is_unit = any(each.column == name and each.use == "unit" for each in self.table.rivals)
        is_id = column_names.is_identifier(name) or column_names.role_of(name) == "subject"
        if _is_dated(column) or ((is_id or is_unit) and column.role not in ("batch", "cohort")):
            return []
        pairs = set(zip(column.values, self._subjects, strict=True))
        sizes = Counter(level for level, _ in pairs if level)
        ids = {*self.table.ids, *self._subjects}
        fit = [
            level
            for level in sorted(sizes, key=lambda level: (-sizes[level], level))
            if sizes[level] >= FEWEST_SUBJECTS
            and len(level) <= LONGEST_LEVEL
            and not DATE.search(level)
            and (level not in ids or level.isdigit())
        ][:MOST_LEVELS]
        if 2 * sum(map(sizes.__getitem__, fit)) <= sizes.total():
            return []
        visits = self.table.visits if name == self.table.visit else []
        return [each for each in visits if each in fit] or sorted(fit, key=_naturally)


def by_outcome(table: SampleTable, order: Sequence[str] = ()) -> dict[str, list[int]]:
    """All rows, then those of each class, of events and of none, or of each half of a response."""
    if labels := table.get("label"):
        keys, titles = labels, list(order or sorted(set(labels), key=_naturally))
    elif events := table.get("event"):
        titles = ["With the event", "Censored"]
        keys = [titles[not EVENT.fullmatch(each.strip())] for each in events]
    else:
        values = np.array(table.get("response"), dtype=float)
        middle = np.quantile(values, 0.5, method="lower")
        titles = ["Up to the median", "Above the median"]
        keys = [titles[each] for each in (values > middle).tolist()]
    groups = {title: [at for at, key in enumerate(keys) if key == title] for title in titles}
    groups = {title: rows for title, rows in groups.items() if rows}
    everyone = {"All samples" if "All" in groups else "All": list(range(len(keys)))}
    return everyone | (groups if 1 < len(groups) <= MOST_GROUPS else {})


def _is_dated(column: Column) -> bool:
    """A date may have been read as a number, as a spreadsheet's are."""
    is_named = column_names.is_dated(column.name) and not column.name.startswith(AGE_FROM)
    return bool(is_named) or column.kind == "dates"


def _is_quantity(column: Column) -> bool:
    if column.role in ("response", "time"):
        return True
    values = set(column.values) - {""}
    are_codes = len(values) <= MOST_CODES and all(map(str.isdigit, values))
    is_measured = not (are_codes or _is_dated(column) or column_names.is_identifier(column.name))
    return column.kind == "numbers" and is_measured


def _quartiles(texts: list[str]) -> str:
    found = np.quantile(np.array(texts, dtype=float), [0.5, 0.25, 0.75]).tolist()
    # Digits enough for a year, or for a count of days.
    digits = max([3, *(len(f"{abs(each):.0f}") for each in found if abs(each) < 1e6)])
    return "{} ({} to {})".format(*(number(each, digits) for each in found))


def _share(values: list[str], levels: set[str]) -> str:
    count = sum(each in levels for each in values)
    return f"{count:,} ({percent(count / len(values))})" if values else "–"


def _naturally(text: str) -> list[tuple[int, str]]:
    """Plate 2 comes before plate 10."""
    parts = re.split(r"([0-9]+)", text.casefold())
    return [(len(part) * (at % 2), part) for at, part in enumerate(parts)] + [(0, text)]
