"""The answer in plain words. It follows the verdict, and states only what the job computed."""

from dataclasses import dataclass

from stabcore.base.model import Notice
from stabcore.base.results import CROSS_COHORT, Verdict
from stabcore.report.findings import Findings
from stabcore.report.words.formatting import counted, series, why_undefined
from stabcore.report.words.topics import TOPICS
from stabcore.report.words.topics.base import Point

# A list of up to this many letters is spelt out in the headline.
HEADLINE_LETTERS = 36
# For each verdict without a list: the headline, and what to do next.
WITHOUT_A_LIST = {
    "no_signal": (
        "No signal was found.",
        "Take no list from this study. A selector always returns a list, and nothing tells this "
        "one from noise. To look for smaller effects, use more samples or fewer candidates.",
    ),
    "confounded": (
        "The study is confounded.",
        "Take no list from this study, as its features could mark the design and not the outcome.",
    ),
    "too_few_samples": (
        "There are too few samples to tell.",
        "Take no list from this study. It is no evidence against an effect, either.",
    ),
}
REASONS = {
    "panel": "It reproduces a model of all features.",
    "most_stable": "It is the most stable of those that predict{} about as well as the best.",
    "pair": "It holds the features that matter only together.",
    "shortest": "It is the shortest that predicts{} about as well as the best, and of those the "
    "most stable.",
}
# Notes on how ties and groups were handled. Any other warning stands beside the answer.
ROUTINE = ("tie_at_boundary", "ungrouped_features", "imputed", "short_list")


@dataclass(frozen=True)
class Opening:
    headline: str
    reason: str
    advice: str
    points: list[Point]
    remarks: list[str]
    """To stand with the list."""


def answer(findings: Findings) -> Opening:
    verdict = findings.verdict
    if verdict and not findings.has_signal:
        headline, advice = WITHOUT_A_LIST[verdict.conclusion]
        return Opening(headline, verdict.text, advice, [], [])
    words = _with_signal(findings, verdict) if verdict else _without_verdict(findings)
    points = [point for topic in TOPICS for point in topic.points(findings)]
    return Opening(*words, points, [each for topic in TOPICS for each in topic.remarks(findings)])


def cautions(findings: Findings) -> list[Notice]:
    """The warnings that qualify the answer. What is said of other selectors does not."""
    return [
        notice
        for notice in notices(findings)
        if notice.selector in (None, findings.selector) and notice.code not in ROUTINE
    ]


def notices(findings: Findings) -> list[Notice]:
    """The warnings, less those that the headline has overtaken."""
    # One selector's test is not the verdict: a real signal can give an unstable list.
    overtaken = ["no_better_than_chance"] * (bool(findings.verdict) or not findings.above_chance)
    if findings.verdict and findings.verdict.conclusion == "confounded":
        overtaken.append("batch_predicts_class")
    return [
        notice
        for notice in findings.result.warnings
        if notice.code not in overtaken
        and (findings.offers_list or not (notice.selector or notice.code == "perfect_separation"))
    ]


def _with_signal(findings: Findings, verdict: Verdict) -> tuple[str, str, str]:
    choice, recommendation = findings.choice, findings.result.recommendation
    if not choice or not recommendation:
        why = why_undefined(findings.result.metrics)
        return _headline(verdict), verdict.text, f"No selector has a stability figure. {why}"
    features, name = recommendation.features, findings.named(choice.selector)
    taken = series(list(map(findings.labels.beside, features))) if features else ""
    if not taken or len(taken) > HEADLINE_LETTERS:
        taken = f"these {len(features):,} features" if len(features) > 1 else "one feature"
    where = " in a cohort left out" * (findings.accuracy_metric or "").startswith(CROSS_COHORT)
    advice = f"The list comes from {name}. {REASONS[recommendation.rule].format(where)}"
    if recommendation.rule in ("most_stable", "shortest"):
        if len(findings.selectors) == 1:
            advice = f"The list comes from {name}. No other was tried, so another may do better."
        elif choice.accuracy is None:
            advice = (
                f"The list comes from {name}, the most stable. Prediction played no part in this."
            )
    if findings.spec.max_features == len(features) < findings.top_k[-1]:
        advice += " It is as long as the job allows."
    if core := recommendation.core:
        are = "are" if len(core) > 1 else "is"
        some = f"Of its features, {len(core):,} {are}"
        part = "All of it is" if len(core) == len(features) else some
        advice += f" {part} picked in at least four resamples of five."
    if (signature := findings.signature) and signature.steady and signature.features == features:
        steady = series(list(map(findings.labels.beside, signature.steady)))
        advice += f" For a panel, measure these steady features with it, to normalise by: {steady}."
    ties = [findings.named(each) for each in recommendation.near_ties]
    if ties and recommendation.rule != "panel":
        advice += f" It is a near tie with {series(ties)}."
    return _headline(verdict, f" Take {taken}."), verdict.text, advice


def _headline(verdict: Verdict, advice: str = "") -> str:
    if columns := verdict.depends_on or verdict.not_ruled_out:
        named = columns[0] + f" and {counted(len(columns) - 1, 'more column')}" * bool(columns[1:])
        if verdict.depends_on:
            return f"The answer depends on {named}."
        return f"There is a signal, but {named} cannot be ruled out."
    return f"There is a signal.{advice}"


def _without_verdict(findings: Findings) -> tuple[str, str, str]:
    choice = findings.choice
    why = "The job has no verdict. Run it again, with permutations, to get one."
    if not choice or choice.stability is None:
        return "This study has no stability figure.", why_undefined(findings.result.metrics), why
    name = findings.titles[choice.selector]
    name += f" with {counted(choice.k, 'feature')}" if choice.k else ""
    if choice.above_chance is False:
        reason = f"The figures below are for {name}. Do not take its list to the bench."
        return "No selector does better than chance.", reason, why
    if choice.above_chance:
        return f"{name} beats chance.", "It beats shuffled labels, on each figure compared.", why
    reason = "Noise alone can give a list that looks as good."
    return f"{name} leads, but was not tested against chance.", reason, why
