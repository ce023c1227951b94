"""An error as the service reports it."""

from typing import Any

from pydantic import Field

from stabcore.base.model import Model


class Fault(Model):
    """One thing that is wrong, and where."""

    detail: str = Field(examples=["Row 7, column 'TP53' holds 'high', not a finite number."])
    """What is wrong, in plain words."""
    pointer: str | None = Field(default=None, examples=["/selectors/0/method"])
    """JSON pointer to the field of the request body."""
    parameter: str | None = Field(default=None, examples=["page_size"])
    """The query parameter or header."""
    row: int | None = Field(default=None, examples=[7])
    """The row of the uploaded file, counted from 1 with the header."""
    column: str | None = Field(default=None, examples=["TP53"])
    """The column of the uploaded file, by name."""


class Offer(Model):
    """One way to read the input."""

    fields: dict[str, str] = Field(examples=[{"label": "title", "label_pattern": "(ctl|case)"}])
    """Send the request again with these, to choose it."""
    description: str = Field(examples=["Part of title: ctl 6, case 6"])
    """What it would give."""


class Problem(Fault):
    """An error, after RFC 9457."""

    type: str = Field(examples=["urn:stabcore:problem:not-a-number"])
    """Stable: programs may branch on it."""
    title: str = Field(examples=["Not a number"])
    """The type, in words."""
    status: int = Field(examples=[422])
    """The HTTP status."""
    candidates: list[str] | None = Field(default=None, examples=[["strain", "treatment"]])
    """Values to choose from for the field at `pointer`, when that would settle it."""
    choices: list[Offer] | None = None
    """The readings that fit, the likeliest first."""
    errors: list[Fault] | None = None
    """All the faults, when the request has more than one."""


def make_problem(status: int, kind: str, detail: str, **place: Any) -> Problem:
    title = kind.replace("-", " ").capitalize()
    return Problem(
        type=f"urn:stabcore:problem:{kind}", title=title, status=status, detail=detail, **place
    )
