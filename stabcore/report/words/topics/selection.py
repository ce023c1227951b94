"""The resamples, the selectors that ran on them, and how those were compared."""

from collections.abc import Iterator
from typing import Any

from stabcore.base.results import CROSS_COHORT
from stabcore.measures import MEASURES
from stabcore.report.findings import Findings, FullFindings, standing
from stabcore.report.words.formatting import (
    METHOD_TITLES,
    counted,
    decimal,
    percent,
    selector_title,
    series,
)
from stabcore.report.words.topics.base import Section, Topic
from stabcore.selectors import SELECTORS, Selector

FINDERS = {
    "dense": "a reconstruction of the Dense Group Finder (Yu, Ding and Loscalzo 2008)",
    "consensus": "consensus grouping (Loscalzo, Yu and Ding 2009)",
}
REASONS = {
    "panel": "It is not picked anew for each study, as one study's winner often wins by luck. Over "
    "many public data sets, its lists have predicted new samples best.",
    "most_stable": "It is the most stable of those that predict{} about as well as the best.",
    "pair": "Its list holds the features that matter only together.",
    "shortest": "Its list is the shortest that predicts{} about as well as the best, and of those "
    "the most stable.",
}
AGGREGATIONS = {
    "rank_sum": "the sum of ranks",
    "mean_score": "the mean score",
    "frequency": "selection frequency",
}


def _methods(findings: FullFindings) -> Iterator[str]:
    design, outline = findings.spec.resampling, findings.outline
    repeats = design.repeats
    scheme = {
        "cv": f"{counted(repeats, 'repeat')} of stratified {design.folds}-fold cross-validation",
        "halves": f"{counted(repeats, 'stratified split')} into two disjoint halves",
        "subsample": f"{counted(repeats, 'stratified draw')} of {percent(design.fraction)} of the "
        "samples",
        "bootstrap": counted(repeats, "stratified bootstrap draw"),
    }[design.scheme]
    compared = "in all pairs" if design.pooled else "in pairs within each repeat"
    if design.compare == "reference":
        compared = "with the selection on all samples"
    yield f"Training sets came from {scheme}, and their lists were compared {compared}."
    if findings.design.repeats_subjects:
        within = (
            ", and the selectors compared within subjects" * findings.design.adjusts_for_subjects
        )
        yield f"The samples of one subject were kept together{within}."
    if findings.sample_sizes != [len(outline.samples)]:
        yield f"This was done on subsets of {series(findings.sample_sizes)} samples."


def _selectors(selectors: list[dict[str, Any]]) -> list[str]:
    methods: dict[str, list[str]] = {}
    wrappers: dict[str, list[str]] = {}
    for selector in selectors:
        name, method = selector["name"], selector["method"]
        own = [
            f"{key} = {value}"
            for key, value in selector.items()
            if key not in Selector.model_fields and value is not None and value is not False
        ]
        source = SELECTORS[method].citation if method in SELECTORS else ""
        details = "; ".join(filter(None, [", ".join(own), source]))
        title = METHOD_TITLES.get(method, method)
        aliases = methods.setdefault(f"{title} ({details})" if details else title, [])
        if name not in (method, f"E-{method}", f"G-{method}", f"GE-{method}"):
            aliases.append(name)
        for wrapper in _wrappers(selector):
            wrappers.setdefault(wrapper, []).append(selector_title(selector))
    described = (
        text + (f" as {series(names)}" if names else "") for text, names in methods.items()
    )
    return [
        f"Features were ranked by {series(described)}.",
        *(f"For {series(names)}, {wrapper}." for wrapper, names in wrappers.items()),
    ]


def _wrappers(selector: dict[str, Any]) -> list[str]:
    found = []
    if groups := selector["groups"]:
        entry = "its most central member" if groups["feature"] == "representative" else "its median"
        entry = "its members' mean F" if groups["ranking"] == "drags" else entry
        found.append(
            f"correlated features were first grouped by {FINDERS[groups['finder']]}, and each "
            f"group entered as {entry}"
        )
    if ensemble := selector["ensemble"]:
        merged = AGGREGATIONS[ensemble["aggregation"]]
        found.append(f"the results on {ensemble['bags']} bootstrap bags were merged by {merged}")
    return found


def _ranking_methods(findings: FullFindings) -> Iterator[str]:
    if own := [each for each in findings.job["selectors"] if each["method"] != "external"]:
        yield from _selectors(own)


def _share_a_chance_level(findings: FullFindings) -> bool:
    """As `scored_in_shuffles` has it, but read from the figures, so that it fits older results."""
    rows = findings.column(findings.accuracy_metric)
    levels = [row.chance for row in rows if row.chance is not None]
    return "panel" in findings.selectors and len(set(levels)) < len(levels)


def _comparison_methods(findings: FullFindings) -> Iterator[str]:
    if shuffles := findings.spec.permutations:
        most = findings.spec.max_permutations or 0
        more = f", and up to {most:,} where the call was close" * (most > shuffles)
        yield (
            f"The selectors' chance levels came from {counted(shuffles, 'permutation')} of the "
            f"outcome{more}."
        )
        if _share_a_chance_level(findings):
            yield "Every selector's performance was held against that of the panel under them."
    tested = {row.metric for row in findings.result.metrics if standing(row) in ("tied", "worse")}
    over = {"cohorts" if name.startswith(CROSS_COHORT) else "repeats" for name in tested}
    if findings.offers_list and over:
        yield (
            "Selectors were compared with the best by paired t-tests (p = 0.01) over the "
            f"{' or the '.join(sorted(over, reverse=True))}."
        )


def whom_to_trust(findings: Findings) -> str:
    """Always the selector of the list, with the reason, and with any that does better here."""
    recommendation, name = findings.result.recommendation, findings.titles[findings.selector]
    if not recommendation or not findings.choice or not findings.has_signal:
        return ""
    if not findings.selectors[1:]:
        return f"The list comes from {name}. No other was tried, so another may do better."
    where = " in a cohort left out" * (findings.accuracy_metric or "").startswith(CROSS_COHORT)
    reason = REASONS[recommendation.rule].format(where)
    if findings.choice.accuracy is None and recommendation.rule in ("most_stable", "shortest"):
        reason = "It is the most stable. Prediction played no part in this."
    text = f"Trust {name}, which the list comes from. {reason}"
    stable = {row.selector: row for row in findings.column(findings.stability_metric)}
    standings = {row.selector: standing(row) for row in findings.column(findings.accuracy_metric)}
    rows = [row for each, row in stable.items() if standings.get(each) in ("best", "tied")]
    sign = 1 if MEASURES[findings.stability_metric].higher_is_better else -1
    best = max(rows, key=lambda row: sign * (row.value or 0), default=None)
    own = stable.get(findings.selector)
    if best and own and sign * (best.value or 0) > sign * (own.value or 0):
        gap = ", a gap that could be chance" * (standing(own) == "tied")
        text += (
            f" In this study, {findings.titles[best.selector]} predicts as well and is more "
            f"stable ({decimal(best.value)} against {decimal(own.value)}{gap})."
        )
    elif ties := recommendation.near_ties * (recommendation.rule != "panel"):
        text += f" It is a near tie with {series(map(findings.named, ties))}."
    return text


def _comparison_sections(findings: FullFindings) -> Iterator[Section]:
    if findings.offers_list:
        title = "Which selector to trust" if findings.selectors[1:] else "How stable the list is"
        yield Section("choice", title, whom_to_trust(findings), part="selectors")
    else:
        note = "These figures are for the record. None of them is a finding."
        yield Section("choice", "What the selectors did", note, part="selectors")


TOPIC = Topic(_methods)
RANKINGS = Topic(_ranking_methods)
COMPARISON = Topic(_comparison_methods, sections=_comparison_sections)
