"""The signature as a test: its threshold, its calibration, and what a validation would take."""

from collections.abc import Iterator

from stabcore.analyses.signature.validation import USUAL_WIDTH
from stabcore.base.results import Interval
from stabcore.base.validation import Decision, Threshold, Validation
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import (
    counted,
    decimal,
    exact_percent,
    metric_title,
    percent,
    series,
)
from stabcore.report.words.topics.base import Point, Section, Table, Topic
from stabcore.report.words.topics.prediction import aim_of, is_set, mostly_missed

FIGURES = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "positive_predictive_value": "Positive predictive value",
    "negative_predictive_value": "Negative predictive value",
}


def interval(figure: Interval) -> str:
    return f"{percent(figure.low)} to {percent(figure.high)}"


def _cut(rule: Threshold) -> str:
    return f"A sample is called {rule.positive} from a probability of {rule.threshold:.3g}."


def threshold_table(rule: Threshold) -> Table:
    rows = [
        (title, "", [percent(figure.value), interval(figure)])
        for field, title in FIGURES.items()
        if (figure := getattr(rule, field))
    ]
    caption = (
        f"{_cut(rule)} The predictive values say how often a positive and a negative call are "
        f"right, where {percent(rule.prevalence)} of those tested are {rule.positive}."
    )
    return Table("At the threshold", ["Figure", "Value", "95% interval"], rows, caption)


def calls_table(validation: Validation) -> Table | None:
    if not (calls := validation.calls):
        return None
    # A sample that was held out many times may have been called both ways.
    is_counted = not validation.performance or validation.performance.basis != "resampling"
    rows: dict[str, list[str]] = {}
    for each in calls:
        shown = f"{percent(each.share.value)} ({interval(each.share)})"
        rows.setdefault(each.actual, []).append(f"{each.count:,}, or " * is_counted + shown)
    header = ["Class", *dict.fromkeys(f"Called {each.predicted}" for each in calls)]
    by = "at the threshold" if validation.decision else "by the most probable class"
    caption = (
        f"A call is the class that the signature gives a sample, {by}. Each share is of its row, "
        "with its 95% interval."
    )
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
    sizes = {each.width: each.n_samples for each in validation.samples_needed}
    if not validation.performance or USUAL_WIDTH not in sizes:
        return ""
    return validation_size(validation.performance.metric, sizes[USUAL_WIDTH])


def validation_size(metric: str, n_samples: int) -> str:
    return (
        f"To know the {metric_title(metric)} to within {USUAL_WIDTH / 2:g}, a validation study "
        f"needs about {counted(n_samples, 'sample')}, in the same mix of outcomes."
    )


def _mend_the_calls(findings: Findings) -> Iterator[str]:
    """A score can put samples in the right order and still miss most of a class."""
    result = findings.result
    if not mostly_missed(result.calls) or not result.performance or result.performance.low <= 0.5:
        return
    lead = "The list's score puts samples in the right order, but its threshold"
    if result.performance.basis != "resampling":
        yield (
            f"{lead} does not suit the new cohort. At each new site, set it again on some of that "
            "site's samples, with “stabcore transfer” or the console's transfer."
        )
    elif not is_set(findings.spec.decision) and len(result.calls) == 4:
        yield (
            f"{lead} favours one class. To move it, run the study again with the share of the "
            "other class that you need to find (the sensitivity)."
        )


def _steps(findings: Findings) -> Iterator[str]:
    performance, size = findings.result.performance, findings.result.validation_size
    yield from _mend_the_calls(findings)
    if not performance or not size:
        return
    lead = {
        "resampling": "Test the list on new patients before you rely on it, best at another site.",
        "cohorts": "Confirm the final list at a further site.",
        "test_set": "If the interval on the test set is too wide for your purpose, test again.",
    }[performance.basis]
    yield f"{lead} {validation_size(performance.metric, size)}"


def _points(findings: Findings) -> Iterator[Point]:
    rule = findings.signature.decision if findings.signature else None
    if rule and rule.sensitivity and rule.specificity:
        text = (
            f"of {rule.positive} samples are found (the sensitivity; 95% interval "
            f"{interval(rule.sensitivity)}), and {percent(rule.specificity.value)} of the others "
            f"are cleared (the specificity; {interval(rule.specificity)}). {_cut(rule)}"
        )
        yield Point("How good a test is it?", percent(rule.sensitivity.value), text)


def _sections(findings: FullFindings) -> Iterator[Section]:
    if not (validation := findings.archive.validation) or not findings.signature:
        return
    note = "The signature is the formula that turns a sample's values for the list into a score. "
    if findings.tests_the_signature:
        note += "It was locked before it saw the test set, which these figures are from."
    else:
        note += "These figures are from the study's own held-out samples, and need a validation."
    if clinical := findings.signature.clinical:
        note += f" The signature predicts from {series(clinical.columns)} too."
    tables = [threshold_table(validation.decision)] if validation.decision else []
    yield Section("test", "The signature as a test", note, tables)
    for slug, title, table in (
        ("calls", "How often is a call right?", calls_table(validation)),
        ("subgroups", "Does it work for everyone?", subgroups_table(validation)),
    ):
        yield Section(slug, title, tables=[table] if table else [])


def _threshold(rule: Threshold, asked: Decision, where: str) -> Iterator[str]:
    cut = f"A sample was called {rule.positive} from a probability of {rule.threshold:.3g}"
    prevalence = f"a prevalence of {exact_percent(rule.prevalence)}"
    if aim := aim_of(asked):
        yield f"{cut}. That threshold was set for {aim}, on the predictions {where}."
    elif asked.prevalence:
        yield (
            f"{cut}. That threshold was not tuned: it is where {rule.positive} would have a "
            f"probability of 0.5 at {prevalence}, in place of the study's "
            f"{exact_percent(rule.study_prevalence)}."
        )
    else:
        yield f"{cut}. That threshold is the default, and was not tuned."
    yield (
        "The sensitivity and the specificity have Wilson score intervals (Wilson 1927). The "
        f"predictive values are for {prevalence}{', as in the study' * (not asked.prevalence)}."
    )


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
    if (rule := signature.decision) and (asked := findings.spec.decision):
        yield from _threshold(rule, asked, where)
    elif signature.classes:
        yield "No threshold was tuned: each sample was given its most probable class."
    if horizon := signature.horizon:
        yield f"Risks by time {horizon.time:g} came from the baseline hazard (Breslow 1972)."


TOPIC = Topic(_methods, steps=_steps, points=_points, sections=_sections)
