"""What is known of the samples: one frozen record a column. None is ever a feature."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.rivals import Rival, Source
from stabcore.base.summing import Summing
from stabcore.base.vocabulary import ColumnKind, Exclusion, Role
from stabcore.data.numbers import is_plain_number
from stabcore.data.visit_names import likely_order
from stabcore.outcomes import Outcome, outcome_with

# How a JSON upload names each role's list.
FIELDS: dict[Role, str] = {
    "label": "labels",
    "response": "responses",
    "time": "times",
    "event": "events",
    "subject": "subjects",
    "batch": "batches",
    "cohort": "cohorts",
    "visit": "visits",
    "covariate": "covariates",
    "cell_type": "cell_types",
}


def _plain_kind(column: dict[str, Any]) -> ColumnKind:
    are_numbers = all(map(is_plain_number, set(column["values"]) - {""}))
    is_measured = column["role"] in (None, "covariate", "response", "time")
    return "numbers" if are_numbers and is_measured else "levels"


class Column(Model):
    name: str
    role: Role | None = None
    """Any number of columns may be batches or covariates. Every other role has one at most."""
    values: list[str]
    """Numbers have a decimal point and no unit, dates are as 2024-06-11, and each level has one
    spelling. An empty text is a missing value."""
    kind: ColumnKind = Field(default_factory=_plain_kind)
    unit: str = ""
    """That of its numbers, if its cells or its name state one."""
    source: Source = "declared"
    """Whether the caller or its name gave it its role, or else where it is from."""
    technical: bool = False
    """Whether it says how, where or when a sample was measured."""
    comes_first: bool = False
    """Whether it is known to be settled before the outcome, as a batch and a subject's age are."""
    clinical: bool = False
    """Whether a covariate is a known predictor, which stays in the signature."""
    reason: str = ""
    """Why it has this role or none, in plain words."""

    @property
    def field(self) -> str:
        return FIELDS[self.role or "covariate"]

    @property
    def varies(self) -> bool:
        return len(set(self.values) - {""}) > 1


class SampleTable(Model):
    """The samples in the order of the matrix's rows."""

    ids: list[str]
    columns: list[Column]
    """The outcome's come first."""
    rivals: list[Rival] = Field(default=[])
    """What the features' values showed of the covariates and of the columns without a role."""
    visit: str | None = None
    """The name of the column of visits. It is a covariate, or is examined as a rival."""
    visit_order: list[str] = Field(default=[])
    event_values: list[str] = Field(default=[])
    """What meant an event in the file, where the column had to be recoded as 1 and 0."""
    cells: Summing | None = Field(default=None, exclude_if=lambda own: not own)
    """Given where the samples are sums of single cells."""
    left_out: dict[Exclusion, int] | None = Field(default=None, exclude_if=lambda own: own is None)
    """How many more samples the files had, by why they went. None where that was not counted."""
    wider_sheet: tuple[str, int] | None = Field(default=None, exclude_if=lambda own: not own)
    """A hash of the sample sheet and its number of samples, where it had some that the files
    lacked. Cohorts that share a sheet are told by it."""

    def column(self, role: Role) -> Column | None:
        return next((column for column in self.columns if column.role == role), None)

    def get(self, role: Role) -> list[str] | None:
        return column.values if (column := self.column(role)) else None

    def named(self, name: str) -> Column | None:
        return next((column for column in self.columns if column.name == name), None)

    def texts(self, name: str) -> list[str] | None:
        return column.values if (column := self.named(name)) else None

    @property
    def visits(self) -> list[str]:
        """Those that these samples have, from the first to the last."""
        present = set(self.texts(self.visit or "") or ()) - {""}
        return [each for each in self.visit_order or likely_order(present) if each in present]

    def with_columns(self, columns: Iterable[Column]) -> Self:
        """They take the place of any without a role that have their names."""
        new = {column.name: column for column in columns}
        kept = [column for column in self.columns if column.role or column.name not in new]
        return self.model_copy(update={"columns": [*kept, *new.values()]})

    def take(self, rows: Iterable[int]) -> Self:
        chosen = list(rows)
        columns = [
            column.model_copy(update={"values": [column.values[row] for row in chosen]})
            for column in self.columns
        ]
        return self.model_copy(
            update={"ids": [self.ids[row] for row in chosen], "columns": columns}
        )

    def outcome(self, like: Outcome | None = None) -> Outcome:
        texts: dict[str, list[str]] = {c.role: c.values for c in self.columns if c.role}
        return outcome_with(texts).parse(texts, self.ids, like)

    def fingerprint(self) -> bytes:
        """Its part of a data set's hash. The first three roles count by their values alone."""
        roles: tuple[Role, ...] = ("label", "subject", "batch")
        first = list(map(self.column, roles))
        rest = [c for c in self.columns if not any(c is each for each in first)]
        return repr(
            [column and column.values for column in first]
            + sorted(
                ("clinical" if c.clinical else c.role, c.name, c.values) for c in rest if c.role
            )
            + sorted((c.name, c.values) for c in rest if not c.role and c.varies)
            + [self.visit, self.visit_order] * bool(self.visit)
        ).encode()


def columns_of(fields: Mapping[str, Sequence[str] | None]) -> list[Column]:
    """Columns from lists that are named as in a JSON upload, such as `labels`."""
    roles = {field: role for role, field in FIELDS.items()}
    return [
        Column(name=roles[field], role=roles[field], values=list(values))
        for field, values in fields.items()
        if values is not None
    ]
