"""The caller's own lists beside the recommended one, and all of them beside random lists."""

from collections.abc import Iterator

from stabcore.base.lists import RECOMMENDED
from stabcore.base.results import Interval, Performance
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, metric_title, percent, series
from stabcore.report.words.topics.base import Section, Table, Topic

# From this share of random lists, a list's performance says little about its features.
MANY = 0.1


def _with_interval(figure: Interval | Performance | None) -> str:
    if not figure:
        return "–"
    return f"{decimal(figure.value)} ({decimal(figure.low)} to {decimal(figure.high)})"


def lists_table(findings: Findings) -> Table | None:
    lists = findings.result.lists
    scored = [each.performance for each in lists if each.performance]
    if not scored or not findings.spec.lists:
        return None
    rows = [
        (
            each.name,
            counted(len(each.features), "feature"),
            [
                _with_interval(each.performance),
                _with_interval(each.difference),
                percent(each.random_share),
            ],
        )
        for each in lists
    ]
    caption = (
        f"Each list was scored {findings.tested_on(scored[0].basis)}, with a 95% interval. The "
        "last column is the share of random lists of that length which do as well. If a list was "
        "picked on these same samples, its figures are too good."
    )
    header = [
        "List",
        metric_title(scored[0].metric),
        "Less the recommended",
        "Random lists as good",
    ]
    return Table("Your lists", header, rows, caption)


def _remarks(findings: Findings) -> Iterator[str]:
    for each in findings.result.lists:
        if each.name == RECOMMENDED and (each.random_share or 0) >= MANY:
            yield (
                f"Of random lists of this length, {percent(each.random_share)} predict as well. So "
                "good prediction does not show that these very features are special."
            )


def _sections(findings: FullFindings) -> Iterator[Section]:
    if table := lists_table(findings):
        ordinary = [each.name for each in findings.result.lists if (each.random_share or 0) >= MANY]
        note = (
            (
                f"Many random lists do as well as {series(ordinary)}. Where most lists predict, "
                "a good figure says nothing about the features in a list."
            )
            if ordinary
            else ""
        )
        yield Section("given", "How do your own lists do?", note, [table])


def _methods(findings: FullFindings) -> Iterator[str]:
    if findings.spec.lists:
        yield (f"Each given list was fitted likewise, by {findings.outcome.wording.model}.")
    if any(each.random_share is not None for each in findings.result.lists):
        yield "Random lists of that length were the baseline (Venet, Dumont and Detours 2011)."


TOPIC = Topic(_methods, remarks=_remarks, sections=_sections)
