"""A study in a terminal: how the file was read, its progress, and the answer."""

import shlex
from collections.abc import Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from stabcore.base.model import Notice
from stabcore.base.records import FeatureRecord
from stabcore.base.resources import DatasetInfo
from stabcore.base.results import LEVEL, Metric, Verdict
from stabcore.base.rivals import CHOICE_OF_FEATURES
from stabcore.base.signature import Signature
from stabcore.report.findings import Findings, standing
from stabcore.report.words.answer import answer, cautions
from stabcore.report.words.effects import kind_of
from stabcore.report.words.formatting import (
    capital,
    counted,
    decimal,
    metric_title,
    percent,
    printable,
    probability,
    series,
)
from stabcore.report.words.topics import design, lists, rivals, second, selection, sets
from stabcore.report.words.topics.base import Table as Words

MOST_FEATURES = 50
MOST_WARNINGS = 5
WIDEST_HEADING = 11


def print_reading(console: Console, dataset: DatasetInfo) -> None:
    classes = ", ".join(f"{name} {count:,}" for name, count in dataset.classes.items())
    shape = f"{counted(dataset.n_samples, 'sample')} ({dataset.outcome_summary or classes})"
    console.print(_text(f"Read {shape} and {counted(dataset.n_features, 'feature')}."))
    if roles := [f"{name} ({role})" for name, role in dataset.roles.items()]:
        console.print(_text(f"Columns used: {', '.join(roles)}."))
    if dataset.reading and dataset.reading.events:
        console.print(_text(f"Of these samples, {dataset.reading.events}."))
    if dataset.reading and dataset.reading.visits:
        console.print(_text(f"Visits, in order: {', '.join(dataset.reading.visits)}."))
    for each in dataset.reading.sets if dataset.reading else ():
        matched = f"{each.n_matched:,} of their {each.n_members:,} members match a feature"
        used = f"{each.n_sets_used:,} of {each.n_sets:,} can be tested"
        console.print(_text(f"Sets of {each.name}: {used}, and {matched}."))
    for block in dataset.blocks:
        size = f"{counted(block.n_features, 'feature')} in {counted(block.n_samples, 'sample')}"
        console.print(_text(f"Block {block.name} ({block.assay}): {size}."))
    if dataset.assay and dataset.preprocessing:
        steps = f"By default, values are {series(dataset.preprocessing)}."
        is_one = not (dataset.blocks or dataset.cohort_assays)
        console.print(_text(f"Assay: {dataset.assay}. {steps}" if is_one else steps))
    print_notices(console, dataset.warnings)


def print_notices(console: Console, notices: list[Notice], lead: str = "") -> None:
    for notice in notices:
        console.print(_text(f"Note: {lead}{notice.message}", "yellow"))


def print_findings(
    console: Console,
    findings: Findings,
    shortlist: list[FeatureRecord],
    signature: Signature | None = None,
) -> None:
    """With the `signature`, it also says what new samples need, and what the list adds."""
    findings = Findings(findings.result, signature, shortlist=shortlist)
    told = answer(findings)
    console.print()
    console.print(_text(told.headline, "bold"))
    console.print(_text(told.reason.replace("the job's `decline`", "--decline")))
    advice = "" if findings.listed else told.advice
    for summary in filter(
        None, [told.biology, advice, rivals.summary(findings), second.summary(findings)]
    ):
        console.print(_text(summary))
    console.print()
    for evidence in findings.result.evidence[: second.MOST_COUNTED]:
        _print(console, _drawn(second.cross_table(evidence), with_caption=True))
        console.print()
    if findings.listed:
        _print(console, _features(findings))
        console.print(_text(" ".join([told.advice, *told.remarks])))
        console.print()
    for point in told.points:
        console.print(_text(point.question, "bold"))
        console.print(_text(f"{point.figure or ''} {point.text}".strip()))
        console.print()
    if given := lists.lists_table(findings):
        _print(console, _drawn(given, with_caption=True))
        console.print()
    if best := sets.sets_table(findings):
        _print(console, _drawn(best))
        console.print(_text(sets.overlaps(findings)))
        console.print()
    if blocks := design.blocks_table(findings):
        _print(console, _drawn(blocks))
    if findings.offers_list:
        _print(console, _comparison(findings))
        console.print(_text(selection.whom_to_trust(findings)))
    if told.steps:
        console.print()
        console.print(_text("What to do next", "bold"))
        for number, step in enumerate(told.steps, 1):
            console.print(_text(f"{number}. {step}"))
    warnings = cautions(findings)
    print_notices(console, warnings[:MOST_WARNINGS])
    if more := len(warnings[MOST_WARNINGS:]):
        console.print(_text(f"The report has {counted(more, 'more note')}."))


def print_answers(console: Console, verdict: Verdict, arguments: Sequence[str]) -> None:
    """The command lines that settle `depends`, each on one line so that it can be copied."""
    columns = [name for name in verdict.depends_on if name != CHOICE_OF_FEATURES]
    they = "they follow" if columns[1:] else "it follows"
    follows = [f"{they} from the outcome"] * bool(columns)
    follows += ["these samples did not pick the features"] * verdict.doubts_features
    answers = [(" and ".join(follows), "--decline", verdict.depends_on)]
    answers += [(f"{they.split()[0]} came first", "--covariate", columns)] * bool(columns)
    console.print(_text(f"To settle {series(verdict.depends_on)}:", "bold"))
    for condition, option, names in answers:
        added = [word for name in names for word in _option(option, name)]
        console.print(_text(f"If {condition}, run"))
        console.print(_text(f"  {shlex.join(['stabcore', *arguments, *added])}"), soft_wrap=True)


def _option(option: str, name: str) -> list[str]:
    return [f"{option}={name}"] if name.startswith("-") else [option, name]


def _print(console: Console, table: Table) -> None:
    """Lines break between words. Only if the words alone do not fit is the longest one cut."""
    room, widths, wanted = console.width - 2 * len(table.columns) - 1, [], []
    for column in table.columns:
        heading, cells = str(column.header), list(map(str, column.cells))
        widths.append(max(map(cell_len, " ".join([heading, *cells]).split()), default=1))
        wanted.append(max(widths[-1], min(len(heading), WIDEST_HEADING), *map(cell_len, cells)))
    while sum(widths) > max(room, len(widths)):
        widths[widths.index(max(widths))] -= 1
    # A figure is best kept on one line, and then a name, which is there to be copied.
    for at in sorted(range(len(widths)), key=lambda at: (wanted[at] > WIDEST_HEADING, at)):
        widths[at] = min(wanted[at], widths[at] + max(room - sum(widths), 0))
        table.columns[at].width = widths[at]
    console.print(table)


def _drawn(told: Words, with_caption: bool = False) -> Table:
    table = _table(told.header[0], told.header[1:], told.title)
    table.caption = _text(told.caption) if with_caption else None
    for name, _, cells in told.rows:
        table.add_row(_text(name), *cells)
    return table


def _comparison(findings: Findings) -> Table:
    stability = findings.stability_metric
    others = [findings.accuracy_metric, "precision_true"]
    if not findings.accuracy_metric:
        others += [measure for measure in findings.measures if measure != stability][:3]
    shown = [metric for metric in others if metric and findings.column(metric)]
    titles = [metric_title(stability), "Shuffled", *map(findings.title_of, shown)]
    table = _table("Selector", titles, f"Selectors, at k = {findings.k:,}")
    table.caption = "* best, or tied with it   ! not clearly above shuffled"
    for selector in findings.selectors:
        row = findings.row(stability, selector)
        cells = (_cell(findings.row(metric, selector)) for metric in shown)
        chance = decimal(row.chance if row else None)
        table.add_row(_text(findings.named(selector)), _cell(row), chance, *cells)
    return table


def _features(findings: Findings) -> Table:
    listed, labels = findings.listed, findings.labels
    words, tested = findings.words_for(kind_of(listed[0])), findings.has_signal
    titles = [
        "Direction",
        capital(words.standardized),
        *["q-value", "Replication"] * tested,
        "Picked in",
    ]
    title = "The list to take" if tested else f"The shortlist of {findings.selector}"
    table = _table("Feature", titles, title)
    table.columns[1].justify = "left"
    names = [labels.beside(each.feature) for each in listed[:MOST_FEATURES]]
    notes = []
    for name, each in zip(names, listed, strict=False):
        is_weak = tested and (each.q_value is None or each.q_value > LEVEL)
        notes += ["? no discovery by itself"] * is_weak
        tests = ["? " * is_weak + probability(each.q_value), percent(each.replication)] * tested
        table.add_row(
            _text(name),
            _text(findings.direction(each)),
            decimal(each.standardized_effect),
            *tests,
            percent(each.frequency),
        )
    if more := len(listed[MOST_FEATURES:]):
        notes.append(f"The shortlist's file has the other {more:,}.")
    table.caption = "   ".join(dict.fromkeys(notes))
    return table


def _table(first: str, others: list[str], title: str) -> Table:
    return Table(
        Column(_text(first), overflow="fold"),
        *(Column(_text(other), justify="right", overflow="fold") for other in others),
        title=_text(title, "bold"),
        title_justify="left",
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        collapse_padding=True,
        pad_edge=False,
        min_width=62,
    )


def _cell(row: Metric | None) -> str:
    star = "*" if standing(row) in ("best", "tied") else " "
    flag = "!" if row and row.above_chance is False else " "
    return f"{star}{flag}".strip().rjust(2) + " " + decimal(row.value if row else None)


def _text(text: str, style: str = "") -> Text:
    """Never read as markup, whatever a feature is called."""
    return Text(printable(text), style)
