"""The answer in plain words. It follows the verdict, and states only what the job computed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from stabcore.base.model import Notice
from stabcore.base.results import AS_WELL, LEVEL, Verdict
from stabcore.report.findings import Findings
from stabcore.report.words.formatting import counted, decimal, metric_title, series, why_undefined
from stabcore.report.words.topics import TOPICS, second, sets, suspects
from stabcore.report.words.topics.base import Point

# A list of up to this many letters is spelt out in the headline.
HEADLINE_LETTERS = 36
MOST_LEADING = 3
# For each verdict without a list: the headline, and what to do next.
WITHOUT_A_LIST = {
    "no_signal": (
        "No signal was found.",
        "Take no list from this study. Some features always come first, even in noise, and nothing "
        "tells these from noise. To look for smaller effects, study more subjects or fewer "
        "features.",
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
# Notes on how ties and groups were handled. Any other warning stands beside the answer.
ROUTINE = ("tie_at_boundary", "ungrouped_features", "imputed", "short_list")


@dataclass(frozen=True)
class Opening:
    headline: str
    reason: str
    advice: str
    """About the list, or why there is none."""
    biology: str = ""
    """What differs most."""
    points: list[Point] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    """What to do next, in order."""
    remarks: list[str] = field(default_factory=list)
    """To stand with the list."""


def answer(findings: Findings) -> Opening:
    verdict = findings.verdict
    if verdict and not findings.has_signal:
        headline, advice = WITHOUT_A_LIST[verdict.conclusion]
        return Opening(headline, verdict.text, advice)
    if verdict and findings.why_no_list:
        return Opening(_headline(verdict), verdict.text, findings.why_no_list)
    words = _with_signal(findings, verdict) if verdict else _without_verdict(findings)
    steps = [*_first_steps(findings), *(each for topic in TOPICS for each in topic.steps(findings))]
    return Opening(
        *words,
        biology=_biology(findings) if verdict else "",
        points=[point for topic in TOPICS for point in topic.points(findings)],
        steps=steps if verdict else [],
        remarks=[each for topic in TOPICS for each in topic.remarks(findings)],
    )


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
    overtaken += ["no_list"] * bool(findings.verdict)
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
    features, result = recommendation.features, findings.result
    taken = _named(findings, features) if features else ""
    if not taken or len(taken) > HEADLINE_LETTERS:
        taken = f"these {len(features):,} features" if len(features) > 1 else "one feature"
    advice = "The list is meant to predict, so it may leave out other features that differ."
    if (own := result.performance) and (everything := result.ceiling):
        is_enough = own.value >= everything.value - AS_WELL
        how = "about as well as" if is_enough else "less well than"
        how = "better than" if own.value > everything.value + AS_WELL else how
        advice += (
            f" It predicts {how} all features together "
            f"({metric_title(own.metric)} {decimal(own.value)} against {decimal(everything.value)})"
        )
        is_cut = not is_enough and findings.spec.max_features == len(features)
        advice += ". For a longer list, raise the setting max_features." if is_cut else "."
    if core := recommendation.core:
        are = "are" if len(core) > 1 else "is"
        some = f"Of its features, {len(core):,} {are}"
        part = "All of it is" if len(core) == len(features) else some
        advice += f" {part} picked in at least four resamples of five."
    return _headline(verdict, f" Take {taken}."), verdict.text, advice


def _named(findings: Findings, features: list[str]) -> str:
    return series(map(findings.labels.beside, features))


def _biology(findings: Findings) -> str:
    leading = [
        f"{findings.labels.beside(each.feature)} ({findings.direction(each)})"
        for each in findings.listed[:MOST_LEADING]
    ]
    text = f"The list starts with {series(leading)}." if leading else ""
    n_weak = sum(each.q_value is None or each.q_value > LEVEL for each in findings.listed)
    if 2 * n_weak > len(findings.listed) > 1:
        text += (
            f" Of its {len(findings.listed):,} features, {n_weak:,} are no discoveries: they may "
            "help only with the others, or be there by luck."
        )
    return f"{text} {sets.biology(findings)}".strip()


def _first_steps(findings: Findings) -> Iterator[str]:
    """What to settle, and then what to measure."""
    yield from second.how_to_answer(findings)
    yield from filter(None, [suspects.summary(findings)])
    recommendation, signature = findings.result.recommendation, findings.signature
    if not recommendation or not (features := recommendation.features):
        return
    is_doubted = findings.verdict and findings.verdict.depends_on
    few = len(features) <= MOST_LEADING
    which = _named(findings, features) if few else f"the {len(features):,} features of the list"
    text = f"Only if you keep the list, measure {which}." if is_doubted else f"Measure {which}."
    if signature and signature.steady and signature.features == features:
        text += (
            " If the new assay measures little else, as a qPCR does, also measure these steady "
            f"features, as references to normalise by: {_named(findings, signature.steady)}."
        )
    yield text
    lengths = {each.k: each for each in findings.result.lengths}
    if (k := recommendation.shortest) and k < len(features) and k in lengths:
        first = _named(findings, features[:k]) if k <= MOST_LEADING else f"the first {k:,}"
        yield (
            f"If each feature is costly, measure only {first}, which did as well in this study "
            f"({metric_title(lengths[k].metric)} {decimal(lengths[k].value)}). The whole list is "
            "the safer choice, as a short one that looks as good tends to lose more in new samples."
        )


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
