"""How well the list predicts, how it was chosen, and its signature."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stabcore.analyses.held_out import DRAWS
from stabcore.analyses.signature.performance import WIDENING
from stabcore.base.results import ALL_FEATURES, CROSS_COHORT, Calls, Performance
from stabcore.base.signature import Signature
from stabcore.base.validation import Decision
from stabcore.predictors import PREDICTORS
from stabcore.predictors.ridge import RIDGE
from stabcore.report.findings import Findings, FullFindings, defined
from stabcore.report.words.formatting import (
    counted,
    decimal,
    exact_percent,
    in_hundred,
    metric_title,
    percent,
    series,
)
from stabcore.report.words.topics.base import Point, Topic

RULES = {
    "panel": "Features were selected by forward search, so that a few of them reproduced the "
    "predictions of a ridge regression on all features (projection predictive selection; "
    "Piironen, Paasiniemi and Vehtari 2020)",
    "most_stable": "Of the lists within one standard error of the best performance, the most "
    "stable was taken",
    "pair": "The list was that which held the pair of features behind the verdict",
    "shortest": "Of the lists, the shortest within one standard error of the best performance was "
    "taken, and of those the most stable",
}
# From `benchmarks.sites`.
ELSEWHERE = " Expect less at another site: in public data, the AUC was about 0.1 lower there."
MOST_CLASSES = 4
CALIBRATIONS = {"classes": "logistic regression (Platt 1999)", "survival": "a Cox model"}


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
    where = findings.tested_on(performance.basis)
    interval = f"(95% interval {decimal(performance.low)} to {decimal(performance.high)})"
    if _is_corrected(performance):
        interval += f", corrected from {decimal(performance.uncorrected)} for picking the winner"
    figure, text = decimal(performance.value), f"is its {score.title} {where} {interval}."
    if calls := findings.result.calls:
        figure, errors = _errors(calls, findings.spec.decision)
        own = f"Its {score.title} is {decimal(performance.value)} {interval}."
        text = f"{where}{errors} {own}"
    if known := _clinical(findings):
        text += f" The model behind this uses {series(known)} as well as the list."
    text += f" {_meaning(performance)}"
    if performance.basis == "resampling":
        text += " A held-out sample had no part in picking the list or fitting its model."
    if verdict and verdict.pair:
        text += " The signature is linear, so it may be near chance though the list is right."
    elif performance.low <= score.chance:
        text += " The signal is there, but the interval is too wide to rely on the model."
    elif performance.basis == "resampling":
        text += ELSEWHERE if performance.metric == "auc" else " Expect less at another site."
    yield Point(f"How well does the list predict {findings.words_for(outcome).noun}?", figure, text)


def _errors(calls: list[Calls], asked: Decision | None) -> tuple[str, str]:
    """The share of samples that get the wrong class, and the end of its sentence."""
    sizes = Counter[str]()
    for each in calls:
        sizes[each.actual] += each.count
    wrong = {each.actual: 1 - each.share.value for each in calls if each.actual == each.predicted}
    overall = sum(wrong[name] * size for name, size in sizes.items()) / sizes.total()
    parts = series(f"{in_hundred(share)} of “{name}”" for name, share in wrong.items())
    commonest, most = sizes.most_common(1)[0]
    text = f": {parts}." if len(wrong) <= MOST_CLASSES else "."
    text += f" Naming every sample “{commonest}” would be wrong for "
    text += f"{in_hundred(1 - most / sizes.total())}."
    missed = mostly_missed(calls)
    if asked and is_set(asked):
        aim = aim_of(asked) or f"a prevalence of {exact_percent(asked.prevalence or 0)}"
        text += f" These errors are at the threshold that you asked for, which is set for {aim}."
        if missed:
            text += (
                f" At that threshold, most {missed} samples get the wrong class. Another would "
                "trade those errors for others."
            )
    elif missed:
        text += f" It misses too many {missed} samples to be used as it is."
    return f"Wrong for {in_hundred(overall)}", text


def is_set(asked: Decision | None) -> bool:
    """Whether the job moves the threshold from the default."""
    return bool(asked and (asked.sensitivity or asked.specificity or asked.prevalence))


def aim_of(asked: Decision) -> str:
    """The rate that the threshold is to reach, or nothing."""
    name, rate = (
        "sensitivity" if asked.sensitivity else "specificity",
        asked.sensitivity or asked.specificity,
    )
    return f"a {name} of {exact_percent(rate)}" if rate else ""


def mostly_missed(calls: list[Calls]) -> str:
    """The classes of which fewer than half are found, as they stand in a sentence."""
    right = (each for each in calls if each.actual == each.predicted)
    return series(f"“{each.actual}”" for each in right if each.share.value < 0.5)


def _meaning(performance: Performance) -> str:
    return {
        "auc": "The AUC is how often it puts two samples of different classes in the right order: "
        "guessing gives 0.5, and a perfect test 1.",
        "c_index": "The C-index is how often it says rightly which of two patients has the event "
        "first: guessing gives 0.5, and a perfect test 1.",
        "r2": "R² is the share of the response's variation that it predicts: guessing gives 0, "
        "and a perfect model 1.",
    }[performance.metric]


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


def _predictors(findings: FullFindings) -> Iterator[str]:
    spec, outcome = findings.spec, findings.outcome
    if spec.classifiers:
        tested = findings.result.provenance.test_dataset_sha256
        where = "a separate test set" if tested else "the held-out samples"
        models = series(
            outcome.wording.model if name == RIDGE.name else PREDICTORS[name].description
            for name in spec.classifiers
        )
        yield f"Each list was scored with {models} on {where}."
        if outcome.class_sizes:
            each = "class" if spec.class_weight == "balanced" else "sample"
            has_panel = any(own["method"] == "panel" for own in findings.job["selectors"])
            but = ", except in Panel's own model" * (has_panel and each == "class")
            yield f"In fitting, each {each} had the same weight{but}."
        if findings.design.adjusts_for_subjects:
            yield "Unlike the selectors, these took each sample by itself."


def _methods(findings: FullFindings) -> Iterator[str]:
    recommendation, choice = findings.result.recommendation, findings.choice
    if not findings.has_signal or not recommendation or not choice:
        return
    rule = RULES[recommendation.rule]
    if choice.accuracy is None and recommendation.rule in ("most_stable", "shortest"):
        rule = "Of the lists, the most stable was taken"
    title, length = findings.titles[choice.selector], counted(findings.k, "feature")
    if recommendation.rule == "panel":
        yield f"{rule}. The list was the first {length} that this search, called {title}, picked."
    else:
        yield f"{rule}. The list was the {length} that the selector {title} ranked highest."
    if recommendation.rule in ("panel", "most_stable"):
        yield (
            f"Its length was chosen without regard to performance, as the shortest of "
            f"{series(k for k in findings.top_k if k <= (findings.spec.max_features or k))} that "
            "held 90% of the sum of the squared z-scores, after empirical Bayes shrinkage."
        )
    yield "Each feature's probability of replication was estimated by empirical Bayes."
    yield from _signature(findings)


def class_weighting(findings: FullFindings, signature: Signature) -> str:
    """The job's `class_weight` is for ridge models. A projection follows its reference model."""
    if (
        findings.spec.class_weight == "balanced"
        and signature.model == findings.outcome.wording.model
    ):
        return "In fitting the signature, samples were weighted so that each class counted equally."
    return "In fitting the signature, the classes were not reweighted."


def _signature(findings: FullFindings) -> Iterator[str]:
    performance, signature = findings.result.performance, findings.signature
    if not performance or not signature:
        return
    is_locked = findings.tests_the_signature
    how = "with preprocessing, selection and fitting repeated within each training set"
    yield (
        f"The signature, a {signature.model} on that list, was fitted on all samples. Its "
        f"{findings.outcome.performance.title} was estimated "
        f"{findings.tested_on(performance.basis)}, "
        f"{'once it was locked' if is_locked else how}, and was {decimal(performance.value)} (95% "
        f"confidence interval {decimal(performance.low)} to {decimal(performance.high)})."
    )
    if performance.basis == "cohorts":
        yield "Each cohort in turn was left out for this, and the others were the training set."
    if findings.strata and not findings.is_earlier:
        yield f"That figure compares samples only within each {series(findings.strata)}."
    interval = f"a percentile bootstrap interval from {DRAWS} draws of those predictions"
    if not findings.is_earlier:
        widened = f", widened by {percent(WIDENING - 1)} to allow for the refitting" * (
            not is_locked
        )
        others = ["the Wilson score interval (Wilson 1927)"] * (performance.metric != "r2")
        others += ["a normal interval over the cohorts"] * (performance.basis == "cohorts")
        interval += widened
        if others:
            interval = f"at each end the wider of {interval}, and {series(others)}"
    yield f"The confidence interval was {interval}."
    if _is_corrected(performance):
        yield (
            "Both were corrected for the choice of list (Tsamardinos, Greasidou and Borboudakis "
            "2018)."
        )
    if (method := CALIBRATIONS.get(findings.outcome.kind)) and not findings.is_earlier:
        on = "the study's own held-out" if is_locked else "the same"
        yield f"The signature's scale was calibrated on {on} predictions, by {method}."
    if signature.classes:
        yield class_weighting(findings, signature)
    asked = {term.column for term in signature.terms}
    if unasked := [name for name in findings.terms if name not in asked]:
        yield (
            f"The signature does not use {series(unasked)}, for which the tests adjusted. Its "
            f"performance was estimated without {'them' if unasked[1:] else 'it'} too."
        )
    if added := signature.added_value:
        yield f"Its added value was taken against a model of {series(added.covariates)} alone."


TOPIC = Topic(_methods, points=_points)
PREDICTORS_USED = Topic(_predictors)
COVARIATES = Topic(points=_beyond_covariates)
