"""What an analysis can say in the report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from stabcore.report.findings import Findings, FullFindings

Part = Literal["evidence", "paper", "selectors"]


@dataclass(frozen=True)
class Point:
    """A figure under the verdict. The text goes on from the figure."""

    question: str
    figure: str | None
    text: str


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[tuple[str, str, list[str]]]
    """Each row's name, a line to stand under that, and its figures."""
    caption: str


@dataclass(frozen=True)
class Section:
    """It holds its tables and the charts registered under its slug, and is left out if empty."""

    slug: str
    title: str
    note: str = ""
    tables: list[Table] = field(default_factory=list)
    part: Part = "evidence"


@dataclass(frozen=True)
class Topic:
    """Each function yields nothing for a study that lacks the records it reads."""

    methods: Callable[[FullFindings], Iterable[str]] = lambda _: ()
    """Sentences for the methods."""
    remarks: Callable[[Findings], Iterable[str]] = lambda _: ()
    """Sentences to stand with the list."""
    steps: Callable[[Findings], Iterable[str]] = lambda _: ()
    """What to do next, once the list is measured."""
    points: Callable[[Findings], Iterable[Point]] = lambda _: ()
    """The first few of all topics stand under the verdict, and the others are folded away."""
    sections: Callable[[FullFindings], Iterable[Section]] = lambda _: ()
