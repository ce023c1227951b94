"""The signature as a test: its threshold, its calibration, and what a validation would take."""

from collections.abc import Iterator

from stabcore.base.results import Interval
from stabcore.base.validation import Threshold, Validation
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, metric_title, percent, series
from stabcore.report.words.topics.base import Point, Section, Table, Topic

FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "positive_predictive_value": "Positive predictive value",
    "negative_predictive_value": "Negative predictive value",
}


def interval(figure: Interval) -> str:
    return f"{percent(figure.low)} to {percent(figure.high)}"


def threshold_table(rule: Threshold) -> Table:
    rows = [
        (title, "", [percent(figure.value), interval(figure)])
        for field, title in FIGURES.items()
        if (figure := getattr(rule, field))
    ]
    caption = (
        f"A sample is called {rule.positive} from a probability of {rule.threshold:.3g}. The "
        f"predictive values are for a prevalence of {percent(rule.prevalence)}."
    )
    return Table("At the threshold", ["Figure", "Value", "95% interval"], rows, caption)


def calls_table(validation: Validation) -> Table | None:
    if not (calls := validation.calls):
        return None
    rows: dict[str, list[str]] = {}
    for each in calls:
        shown = f"{each.count:,}, or {percent(each.share.value)} ({interval(each.share)})"
        rows.setdefault(each.actual, []).append(shown)
    header = ["Class", *dict.fromkeys(f"Called {each.predicted}" for each in calls)]
    by = "at the threshold" if validation.decision else "by the most probable class"
    caption = f"Samples are called {by}. Each share is of its row, with its 95% interval."
    if validation.performance and validation.performance.basis == "resampling":
        caption += " A count is the mean over the times that the samples were held out."
    return Table("True and false calls", header, [(n, "", r) for n, r in rows.items()], caption)


def subgroups_table(validation: Validation) -> Table | None:
    known = [each.performance for each in validation.subgroups if each.performance]
    if not known:
        return None
    rows = [
        (
            f"{each.column}: {each.level}",
            f"{counted(each.n_samples, 'sample')}: {each.outcome_summary}",
            [decimal(own.value), f"{decimal(own.low)} to {decimal(own.high)}"]
            if (own := each.performance)
            else [decimal(None)] * 2,
        )
        for each in validation.subgroups
    ]
    header = ["Subgroup", metric_title(known[0].metric), "95% interval"]
    caption = "Small subgroups differ by chance, so compare their intervals, and not their figures."
    return Table("Performance by subgroup", header, rows, caption)


def samples_needed(validation: Validation) -> str:
    if not validation.samples_needed:
        return ""
    first, *others = reversed(validation.samples_needed)
    sizes = [f"{first.n_samples:,} samples for a 95% interval that is {first.width:g} wide"]
    sizes += [f"{each.n_samples:,} for {each.width:g}" for each in others]
    return f"A validation study with this mix of outcomes needs about {series(sizes)}."


def _points(findings: Findings) -> Iterator[Point]:
    rule = findings.signature.decision if findings.signature else None
    if rule and rule.sensitivity and rule.specificity:
        text = (
            f"of {rule.positive} samples are found (95% interval {interval(rule.sensitivity)}), "
            f"and {percent(rule.specificity.value)} of the others are cleared "
            f"({interval(rule.specificity)})."
        )
        yield Point("How good a test is it?", percent(rule.sensitivity.value), text)


def _sections(findings: FullFindings) -> Iterator[Section]:
    if not (validation := findings.archive.validation) or not findings.signature:
        return
    note = "These figures are from the study's own held-out samples, and need a validation."
    if findings.tests_the_signature:
        note = "These figures are of the locked signature on the test set."
    if clinical := findings.signature.clinical:
        note += f" The signature predicts from {series(clinical.columns)} too."
    tables = [threshold_table(validation.decision)] if validation.decision else []
    yield Section("test", "The signature as a test", f"{note} {samples_needed(validation)}", tables)
    for slug, title, table in (
        ("calls", "How often is a call right?", calls_table(validation)),
        ("subgroups", "Does it work for everyone?", subgroups_table(validation)),
    ):
        yield Section(slug, title, tables=[table] if table else [])


def _methods(findings: FullFindings) -> Iterator[str]:
    if not (signature := findings.signature) or not signature.performance:
        return
    where = findings.tested_on(signature.performance.basis)
    if findings.tests_the_signature:
        where = "of the study's own held-out samples"
    if signature.clinical:
        yield (
            "The list's model was joined to a ridge model of "
            f"{series(signature.clinical.columns)}, with weights that were fitted to the two "
            f"models' predictions {where}."
        )
    if signature.decision:
        yield (
            f"Its threshold was set on the predictions {where}, with Wilson's intervals for the "
            "sensitivity and the specificity."
        )
    if signature.horizon:
        yield f"Risks by time {signature.horizon.time:g} came from Breslow's baseline hazard."


TOPIC = Topic(_methods, points=_points, sections=_sections)
