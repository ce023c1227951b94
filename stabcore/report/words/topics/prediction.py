"""How well the list predicts, how it was chosen, and its signature."""

from collections.abc import Iterator

import numpy as np

from stabcore.analyses.held_out import DRAWS
from stabcore.analyses.signature.performance import WIDENING
from stabcore.base.results import ALL_FEATURES, CROSS_COHORT, Performance
from stabcore.predictors import PREDICTORS
from stabcore.predictors.ridge import RIDGE
from stabcore.report.findings import Findings, FullFindings, defined
from stabcore.report.words.formatting import decimal, metric_title, percent, series
from stabcore.report.words.topics.base import Point, Topic

RULES = {
    "panel": "The list was selected to reproduce a ridge model of all features",
    "most_stable": "Of the lists within one standard error of the best performance, the most "
    "stable was taken",
    "pair": "The list was that which held the pair of features behind the verdict",
    "shortest": "Of the lists, the shortest within one standard error of the best performance was "
    "taken, and of those the most stable",
}
# From `benchmarks.sites`.
ELSEWHERE = (
    " Expect less at another site: in public cohorts the AUC fell by about 0.1, and below its "
    "interval in a third of the moves."
)
CALIBRATIONS = {"classes": "Platt's scaling", "survival": "a Cox model"}


def _points(findings: Findings) -> Iterator[Point]:
    yield from list(_performance(findings)) or _accuracy(findings)
    if _clinical(findings):
        yield from _added_value(findings)


def _beyond_covariates(findings: Findings) -> Iterator[Point]:
    """A rival that was only found, such as a column of splits, is nobody's predictor."""
    added = findings.signature.added_value if findings.signature else None
    found = {each.column for each in findings.result.rivals if each.source == "column"}
    if added and not _clinical(findings) and not found.issuperset(added.covariates):
        yield from _added_value(findings)


def _clinical(findings: Findings) -> list[str]:
    model = findings.signature.clinical if findings.signature else None
    return model.columns if model else []


def _performance(findings: Findings) -> Iterator[Point]:
    performance, outcome = findings.result.performance, findings.outcome_type
    if not performance or not outcome:
        return
    score, verdict = outcome.performance, findings.verdict
    corrected = ", corrected for having picked the winner" * _is_corrected(performance)
    together = f", together with {series(known)}," if (known := _clinical(findings)) else ""
    text = (
        f"is its {score.title}{together} {findings.tested_on(performance.basis)} (95% interval "
        f"{decimal(performance.low)} to {decimal(performance.high)}){corrected}. Guessing gives "
        f"{score.chance:g}"
    )
    ceiling = findings.result.ceiling
    text += f", and a model of all features {decimal(ceiling.value)}." if ceiling else "."
    if verdict and verdict.pair:
        text += " The signature is linear, so it may be near chance though the list is right."
    elif performance.low <= score.chance:
        text += (
            " The features bear on the outcome, but the interval is too wide to rely on the model."
        )
    elif performance.metric == "auc" and performance.basis == "resampling":
        text += ELSEWHERE
    question = f"How well does the list predict {findings.words_for(outcome).noun}?"
    yield Point(question, decimal(performance.value), text)


def _is_corrected(performance: Performance) -> bool:
    return performance.value != performance.uncorrected


def _accuracy(findings: Findings) -> Iterator[Point]:
    """For a job without a signature."""
    row = findings.row(findings.accuracy_metric)
    if not row or row.value is None:
        return
    basis = "test_set" if findings.result.provenance.test_dataset_sha256 else "resampling"
    where = "" if row.metric.startswith(CROSS_COHORT) else f" {findings.tested_on(basis)}"
    text = f"is its {metric_title(row.metric)}{where}."
    if row.chance is not None:
        text += f" Shuffled outcomes give {decimal(row.chance)}."
    for everything in defined([findings.row(row.metric, ALL_FEATURES)]):
        text += f" All features together give {decimal(everything.value)}."
    if len(findings.selectors) * len(findings.top_k) > 1:
        text += " As the winner's figure, it is optimistic."
    yield Point("How well does the list predict?", decimal(row.value), text)


def _added_value(findings: Findings) -> Iterator[Point]:
    added = findings.signature.added_value if findings.signature else None
    if not added or not findings.outcome_type:
        return
    gain = decimal(added.with_features - added.covariates_alone)
    text = (
        f"in {findings.outcome_type.performance.title} (95% interval {decimal(added.low)} to "
        f"{decimal(added.high)}). A model of {series(added.covariates)} has "
        f"{decimal(added.covariates_alone)} alone, and {decimal(added.with_features)} with "
        "the list."
    )
    if findings.signature and not np.any(findings.signature.weights):
        text = "because the list added too little on held-out samples to get any weight."
    signed = gain if gain.startswith("−") else f"+{gain}"
    yield Point(f"What does it add to {series(added.covariates)}?", signed, text)


def _methods(findings: FullFindings) -> Iterator[str]:
    spec, outcome = findings.spec, findings.outcome
    if spec.classifiers:
        tested = findings.result.provenance.test_dataset_sha256
        where = "a separate test set" if tested else "the held-out samples"
        models = series(
            outcome.wording.model if name == RIDGE.name else PREDICTORS[name].description
            for name in spec.classifiers
        )
        yield f"Each list was scored with {models} on {where}."
        if findings.design.adjusts_for_subjects:
            yield "Unlike the selectors, these took each sample by itself."
    recommendation, choice = findings.result.recommendation, findings.choice
    if not findings.has_signal or not recommendation or not choice:
        return
    rule = RULES[recommendation.rule]
    if choice.accuracy is None and recommendation.rule in ("most_stable", "shortest"):
        rule = "Of the lists, the most stable was taken"
    yield f"{rule}: the top {findings.k:,} of {findings.titles[choice.selector]}."
    if recommendation.rule in ("panel", "most_stable"):
        yield (
            "The length was the shortest with room for 90% of the squared z-scores, after their "
            f"shrinkage by empirical Bayes, up to {findings.spec.max_features}."
        )
    yield "Each feature's probability of replication came from an empirical Bayes prior."
    yield from _signature(findings)


def _signature(findings: FullFindings) -> Iterator[str]:
    performance, signature = findings.result.performance, findings.signature
    if not performance or not signature:
        return
    is_locked = findings.tests_the_signature
    how = "from lists and models that were made anew on each training set"
    yield (
        f"The signature, a {signature.model} on that list, was fitted on all samples. Its "
        f"{findings.outcome.performance.title} was taken {findings.tested_on(performance.basis)}, "
        f"{'once it was locked' if is_locked else how}."
    )
    if findings.strata and not findings.is_earlier:
        yield f"It compares samples only within each {series(findings.strata)}."
    widened = f", widened by {percent(WIDENING - 1)}" * (not findings.is_earlier and not is_locked)
    yield f"Its 95% interval came from {DRAWS} bootstrap draws of those predictions{widened}."
    if performance.metric != "r2" and not findings.is_earlier:
        yield "Where Wilson's interval for a proportion was wider, that was taken (Wilson 1927)."
    if _is_corrected(performance):
        yield (
            "Both were corrected for the choice of list (Tsamardinos, Greasidou and Borboudakis "
            "2018)."
        )
    if (method := CALIBRATIONS.get(findings.outcome.kind)) and not findings.is_earlier:
        on = "the study's own held-out" if is_locked else "the same"
        yield f"The signature's scale was calibrated on {on} predictions, by {method}."
    asked = {term.column for term in signature.terms}
    if unasked := [name for name in findings.terms if name not in asked]:
        yield f"It does not read {series(unasked)}, and its performance was taken that way."
    if added := signature.added_value:
        yield f"Its added value was taken against a model of {series(added.covariates)} alone."


TOPIC = Topic(_methods, points=_points)
COVARIATES = Topic(points=_beyond_covariates)
