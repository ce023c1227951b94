"""What is known of the samples: columns of text, most with a role. None is ever a feature."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Self

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.rivals import Rival
from stabcore.base.vocabulary import Role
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
}


class Column(Model):
    name: str
    role: Role
    """Any number of columns may be covariates. Every other role has one column at most."""
    values: list[str]
    """Numbers have a decimal point. An empty text is a missing covariate, batch or cohort."""
    clinical: bool = False
    """Whether a covariate is a known predictor, which stays in the signature."""

    @property
    def field(self) -> str:
        return FIELDS[self.role]


class SampleTable(Model):
    """The samples in the order of the matrix's rows."""

    ids: list[str]
    columns: list[Column]
    unassigned: dict[str, list[str]] = Field(default={})
    """The columns that have no role yet, by name, written as a covariate's values are."""
    rivals: list[Rival] = Field(default=[])
    """What was made of those columns and of the covariates, when the data set was taken in."""
    visit: str | None = None
    """The name of the column of visits. It is a covariate, or is examined as a rival."""

    def column(self, role: Role) -> Column | None:
        return next((column for column in self.columns if column.role == role), None)

    def get(self, role: Role) -> list[str] | None:
        return column.values if (column := self.column(role)) else None

    def texts(self, name: str) -> list[str] | None:
        """A column's values, whether or not it has a role."""
        return next((c.values for c in self.columns if c.name == name), self.unassigned.get(name))

    def take(self, rows: Iterable[int]) -> Self:
        chosen = list(rows)
        columns = [
            column.model_copy(update={"values": [column.values[row] for row in chosen]})
            for column in self.columns
        ]
        unassigned = {name: [own[row] for row in chosen] for name, own in self.unassigned.items()}
        ids = [self.ids[row] for row in chosen]
        return self.model_copy(update={"ids": ids, "columns": columns, "unassigned": unassigned})

    def outcome(self, like: Outcome | None = None) -> Outcome:
        texts: dict[str, list[str]] = {column.role: column.values for column in self.columns}
        return outcome_with(texts).parse(texts, self.ids, like)

    def fingerprint(self) -> bytes:
        """Its part of a data set's hash. The first three roles count by their values alone."""
        first: tuple[Role, ...] = ("label", "subject", "batch")
        others = [
            ("clinical" if c.clinical else c.role, c.name, c.values)
            for c in self.columns
            if c.role not in first
        ]
        return repr(
            [*map(self.get, first), *sorted(others), *sorted(self.unassigned.items())]
            + [self.visit] * bool(self.visit)
        ).encode()


def columns_of(fields: Mapping[str, Sequence[str] | None]) -> list[Column]:
    """Columns from lists that are named as in a JSON upload, such as `labels`."""
    roles = {field: role for role, field in FIELDS.items()}
    return [
        Column(name=roles[field], role=roles[field], values=list(values))
        for field, values in fields.items()
        if values is not None
    ]
