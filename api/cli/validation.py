"""A validation in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from stabcore.base.validation import Validation
from stabcore.outcomes import OUTCOMES
from stabcore.report.words.formatting import counted, decimal, printable
from stabcore.report.words.topics.decision import (
    calls_table,
    samples_needed,
    subgroups_table,
    threshold_table,
)

TITLES = {each.performance.name: each.performance.title for each in OUTCOMES.values()}


def print_validation(console: Console, found: Validation) -> None:
    def say(text: str) -> None:
        console.print(Text(printable(text)))

    def show(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for title in header:
            table.add_column(Text(printable(title)))
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console.print(table)

    say(f"{counted(found.n_samples, 'sample')}: {found.outcome_summary}.")
    figures = {"The signature": found.performance, "The clinical model": found.clinical_performance}
    for model, each in figures.items():
        if each:
            ends = f"95% interval {decimal(each.low)} to {decimal(each.high)}"
            say(f"{model}'s {TITLES[each.metric]} is {decimal(each.value)} ({ends}).")
    at_threshold = threshold_table(found.decision) if found.decision else None
    for table in filter(None, (at_threshold, calls_table(found), subgroups_table(found))):
        say(table.caption)
        named = ([f"{n} ({under})" if under else n, *cells] for n, under, cells in table.rows)
        show(table.header, named)
    if (slope := found.calibration.slope) is not None:
        say(f"The calibration slope is {decimal(slope)}, where 1 is right.")
    if groups := found.calibration.groups:
        say(f"Predicted and observed, of {found.calibration.about}:")
        show(
            ["Samples", "Predicted", "Observed", "Low", "High"],
            (
                [f"{g.n_samples:,}", *map(decimal, (g.expected, *dict(g.observed).values()))]
                for g in groups
            ),
        )
    if found.net_benefit:
        say("Net benefit, by the risk from which one would act:")
        columns = [
            "Risk",
            "Signature",
            "Everyone",
            *["Clinical"] * bool(found.clinical_performance),
        ]
        rows = (list(dict(row).values())[: len(columns)] for row in found.net_benefit)
        show(columns, ([f"{each:.3f}" for each in row] for row in rows))
    say(samples_needed(found))
