"""The samples: how many went from the file to the analysis, and what is known of them."""

from collections.abc import Iterator, Sequence

from stabcore.base.vocabulary import Exclusion
from stabcore.data.table import Column, SampleTable
from stabcore.report.findings import FullFindings
from stabcore.report.words.characteristics import FEWEST_SUBJECTS, Characteristics, by_outcome
from stabcore.report.words.formatting import capital, counted, first_of
from stabcore.report.words.topics.base import Section, Table, Topic

MOST_COLUMNS = 25
ONE_VISIT = "Of these, from a subject with only one visit"
# In the order in which a file is read.
EXCLUSIONS: dict[Exclusion, str] = {
    "ignored": "Left out on request",
    "not_in_sheet": "Not in the sample sheet",
    "not_in_file": "In the sample sheet, but not measured",
    "computed": "Totals, means or other figures, and no samples",
    "empty": "Without any measured value",
    "control": "Quality controls, or marked as failed",
    "few_cells": "With too few cells",
    "no_outcome": "Without an outcome",
    "other_class": "Of a class that was not asked for",
}


def _counts(findings: FullFindings) -> tuple[dict[str, list[int]], bool]:
    """The lines of the flow, for the study and any test set, and whether they start at the files.

    Each column's first count, less those below it, is its last.
    """
    whole, n_studied = findings.archive.whole_outline.table, len(findings.outline.samples)
    sets = [(whole, n_studied, len(whole.ids) - n_studied, 0)]
    if test := findings.archive.tested:
        sets.append((test.table, len(test.table.ids), test.n_outside, test.n_copies))
    tables, analysed, outside, copies = zip(*sets, strict=True)
    is_counted = all(table.left_out is not None for table in tables)
    gone = {
        text: [(table.left_out or {}).get(why, 0) * is_counted for table in tables]
        for why, text in EXCLUSIONS.items()
    }
    gone |= {_outside(findings): [*outside], "Copies of the study's samples": [*copies]}
    first = "In the files" if is_counted else "In the stored data set"
    lines = {first: list(map(sum, zip(analysed, *gone.values(), strict=True)))}
    lines |= {text: counts for text, counts in gone.items() if any(counts)}
    return lines | {"Analysed": [*analysed]}, is_counted


def flow(findings: FullFindings) -> Table:
    lines, is_counted = _counts(findings)
    caption = (
        "The rows between the first and “Analysed” count the samples that were left out, each "
        "under the first reason that applied."
        if len(lines) > 2
        else "No sample was left out." * is_counted
    )
    if not is_counted:
        caption += " Samples that were left out as the files were read were not counted."
    if findings.archive.whole_outline.table.cells:
        caption += " A sample is a specimen, whose single cells were taken together."
    if n_subjects := sum(each.n_subjects for each in findings.without_change):
        lines[ONE_VISIT] = [each.n_samples for each in findings.without_change]
        caption += f" {counted(n_subjects, 'subject')} had no change to analyse."
    rows = [(text, "", [f"{count:,}" for count in own]) for text, own in lines.items()]
    header = ["Samples", *(["Study", "Test set"] if findings.archive.tested else ["Number"])]
    return Table("From the file to the analysis", header, rows, caption.strip())


def _methods(findings: FullFindings) -> Iterator[str]:
    (_, totals), *gone, _ = _counts(findings)[0].items()
    for at, (total, whose) in enumerate(zip(totals, ("the", "the test set's"), strict=False)):
        if reasons := {why[0].lower() + why[1:]: own[at] for why, own in gone if own[at]}:
            n_gone = sum(reasons.values())
            each = "; ".join(f"{why}: {count:,}" for why, count in reasons.items())
            were = "was" if n_gone == 1 else "were"
            yield f"Of {whose} {total:,} samples supplied, {n_gone:,} {were} excluded ({each})."


def _outside(findings: FullFindings) -> str:
    question, reasons = findings.spec.contrast, []
    if question:
        lacking = f"without a value of {question.interaction}"
        reasons.append(lacking if question.interaction else "of a class outside the comparison")
    if findings.spec.blocks:
        reasons.append("without any of the chosen blocks")
    return capital(", or ".join(reasons))


def characteristics(findings: FullFindings, most: int | None = None) -> Iterator[Table]:
    """Of the study and of its test set, with at `most` so many columns beside the outcome."""
    whole, studied = findings.archive.whole_outline.table, findings.outline.table
    # A question recodes columns, and a reader wants them as they were given.
    kept = set(studied.ids)
    given = whole.take(at for at, sample in enumerate(whole.ids) if sample in kept)
    question, names = findings.spec.contrast, _names(findings, given)
    grouped = studied if studied.get("label") else given
    order = question.order if question and question.order else ()
    yield _table("The samples by outcome", given, by_outcome(grouped, order), names, most)
    if test := of_the_test_set(findings):
        yield _table("The test set by outcome", test, by_outcome(test), names, most)


def of_the_test_set(findings: FullFindings) -> SampleTable | None:
    """None too where a question made a response of its outcome, which would tell nobody much."""
    test = findings.archive.tested
    return test.table if test and (not findings.spec.contrast or test.table.get("label")) else None


def _names(findings: FullFindings, table: SampleTable) -> list[str]:
    """The columns that the study used or names, and then those that it examined."""
    result, verdict = findings.result, findings.verdict
    # The others were worked out from the ids or the values.
    own = [c for c in table.columns if c.source not in ("ids", "values") and c.role != "subject"]
    names = [
        *(c.name for role in ("covariate", "cohort", "batch") for c in own if c.role == role),
        table.visit,
        findings.spec.contrast and findings.spec.contrast.interaction,
        *(findings.spec.subgroups or ()),
        *findings.terms,
        *(verdict.depends_on if verdict else ()),
        *(result.adjusted.columns if result.adjusted else ()),
        *(verdict.not_ruled_out if verdict else ()),
        *(each.column for each in result.rivals),
    ]
    roles = table.outcome().roles
    known = {c.name for c in own if c.role not in roles}
    return [name for name in dict.fromkeys(names) if name and name in known]


def _table(
    title: str,
    table: SampleTable,
    groups: dict[str, list[int]],
    names: Sequence[str],
    most: int | None,
) -> Table:
    summary = Characteristics(table, groups)
    columns = list(filter(None, map(table.named, names)))
    shown = [*_outcome_columns(table, groups), *columns[:most]]
    rows = [*summary.sizes(), *(row for column in shown for row in summary.rows(column))]
    caption = "It counts the samples that were analysed."
    if summary.repeats_subjects:
        caption += " A subject counts once in each column of the table in which it has a sample."
    if shown:
        caption += (
            " Percentages are of those with a value. Ids, dates and values that fewer than "
            f"{FEWEST_SUBJECTS} subjects share are counted, but not shown."
        )
    caption += first_of(len(columns[:most]), len(columns), "columns that were used or examined")
    return Table(title, ["Characteristic", *groups], rows, caption)


def _outcome_columns(table: SampleTable, groups: dict[str, list[int]]) -> list[Column]:
    """Those that the headings do not already spell out."""
    found = filter(None, (table.column("label"), table.column("response"), table.column("time")))
    return [each for each in found if each.role != "label" or set(each.values) - groups.keys()]


def _sections(findings: FullFindings) -> Iterator[Section]:
    tables = [flow(findings), *characteristics(findings, MOST_COLUMNS)]
    yield Section("samples", "The samples", tables=tables, part="paper")


TOPIC = Topic(_methods, sections=_sections)
