"""Whether the list holds in each of the study's cohorts."""

from collections.abc import Iterator

from stabcore.base.cohorts import PooledEffect
from stabcore.base.results import CROSS_COHORT
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import decimal, percent, shared_by
from stabcore.report.words.topics.base import Point, Section, Table, Topic

MOST_POOLED = 20


def _points(findings: Findings) -> Iterator[Point]:
    row = findings.row(f"{CROSS_COHORT}dice")
    if not row or row.value is None:
        return
    text = (
        f"{shared_by(findings.k)} two of this study's cohorts, each selecting on its own. This is "
        "measured, and is the better guide to another site."
    )
    yield Point("Do the cohorts agree?", percent(row.value), text)


def _sections(findings: FullFindings) -> Iterator[Section]:
    if not (cohorts := findings.cohorts):
        return
    score, rows = findings.outcome.performance.title, []
    for each in cohorts.items:
        figures = [str(each.n_samples), decimal(each.performance), percent(each.dice)]
        rows.append((each.cohort or "Not given", each.outcome_summary, figures))
    caption = (
        f"The {score} is that of a top {cohorts.k} that was selected and fitted on the other "
        f"cohorts. Overlap is the mean share of the cohort's own top {cohorts.k} that another "
        "cohort picks too."
    )
    if any(None in (each.performance, each.dice) for each in cohorts.items):
        caption += " A dash means too few samples of some outcome."
    header = ["Cohort", "Samples", f"{score}, left out", "Overlap"]
    table = Table("Each cohort against the others", header, rows, caption)
    tables = [table, *[_pooled(findings, cohorts.pooled)] * bool(cohorts.pooled)]
    yield Section("cohorts", "Does it hold in each cohort?", tables=tables)


def _pooled(findings: FullFindings, effects: list[PooledEffect]) -> Table:
    rows = [
        (
            findings.in_chart(each.feature),
            "",
            [
                decimal(each.effect),
                f"{decimal(each.low)} to {decimal(each.high)}",
                percent(each.i_squared),
            ],
        )
        for each in effects[:MOST_POOLED]
    ]
    caption = (
        "Each cohort's standardised effect is pooled by random effects. Heterogeneity (I²) is the "
        "share of the differences between cohorts that chance does not explain."
    )
    caption += f" These are the list's first {MOST_POOLED}." * (len(effects) > MOST_POOLED)
    header = ["Feature", "Pooled effect", "95% interval", "Heterogeneity"]
    return Table("Effects over all cohorts", header, rows, caption)


def _methods(findings: FullFindings) -> Iterator[str]:
    if f"{CROSS_COHORT}dice" in findings.metrics:
        yield (
            "Lists were also selected within each cohort and compared, and each cohort was "
            "predicted from a list that was selected and fitted on the others."
        )


TOPIC = Topic(_methods, points=_points, sections=_sections)
