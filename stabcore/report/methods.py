"""A methods paragraph, made from the settings that the job ran with."""

from typing import Any

from stabcore.analyses.associations.pairs import MOST_FEATURES
from stabcore.base.results import CROSS_COHORT
from stabcore.data.outline import Outline
from stabcore.measures import MEASURES
from stabcore.outcomes import Outcome
from stabcore.predictors import PREDICTORS
from stabcore.predictors.ridge import RIDGE
from stabcore.report.findings import Findings, defined
from stabcore.report.wording import (
    METHOD_TITLES,
    counted,
    measure_name,
    percent,
    selector_title,
    series,
)
from stabcore.selectors import SELECTORS, Selector

MEASURE_SOURCES = {
    "dice": "Dice 1945",
    "kuncheva": "Kuncheva 2007",
    "lustgarten": "Lustgarten, Gopalakrishnan and Visweswaran 2009",
    "nogueira": "Nogueira, Sechidis and Brown 2018",
    "matched_correlation": "after Yu, Ding and Loscalzo 2008",
    "davis": "Davis et al. 2006",
    "novovicova": "Novovičová, Somol and Pudil 2009",
    "somol": "Somol and Novovičová 2010",
    "zucknick": "Zucknick, Richardson and Stronach 2008",
    "sechidis": "Sechidis et al. 2020",
    "yu": "Yu, Han and Berens 2012",
} | {
    f"intersection_{kind}": "Bommert and Rahnenführer 2020"
    for kind in ("count", "mean", "greedy", "mbm")
}
FINDERS = {
    "dense": "a reconstruction of the Dense Group Finder (Yu, Ding and Loscalzo 2008)",
    "consensus": "consensus grouping (Loscalzo, Yu and Ding 2009)",
}
AGGREGATIONS = {
    "rank_sum": "the sum of ranks",
    "mean_score": "the mean score",
    "frequency": "selection frequency",
}


def methods_paragraph(findings: Findings, outline: Outline) -> str:
    version = findings.result.provenance.versions["stabcore"]
    outcome = outline.table.outcome()
    sentences = [
        f"Data on {counted(len(outline.samples), 'sample')} ({outcome.describe()}) and "
        f"{counted(len(outline.features), 'feature')} were analysed with Stabcore {version} "
        f"(seed {findings.spec.seed}).",
        *_preprocessing(findings, outline),
        *_tests(findings, outline, outcome),
        *_resampling(findings, outline),
        *_selectors(findings.job["selectors"]),
        *_figures(findings, outcome),
        *_signature(findings, outline, outcome),
    ]
    return " ".join(sentences)


def _resampling(findings: Findings, outline: Outline) -> list[str]:
    design = findings.spec.resampling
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
    sentences = [
        f"Training sets came from {scheme}, and their selections were compared {compared}."
    ]
    if outline.table.get("subject"):
        sentences.append("The samples of one subject were kept together.")
    if findings.sample_sizes != [len(outline.samples)]:
        sentences.append(f"This was done on subsets of {series(findings.sample_sizes)} samples.")
    return sentences


def _preprocessing(findings: Findings, outline: Outline) -> list[str]:
    spec = findings.spec
    done = series([*spec.steps.in_words(outline), "min-max scaled for selection"])
    done = done.replace("TMM factors", "TMM factors (Robinson and Oshlack 2010)")
    sentences = [
        f"Values were {done}.",
        "In resampling, each step was fitted on the training set alone.",
    ]
    if f"{CROSS_COHORT}dice" in findings.metrics:
        sentences.append("The cohorts were put on one scale, without their outcomes.")
    if spec.covariates:
        sentences.append(
            f"For selection and prediction, the effects of {series(spec.covariates)} were "
            "regressed out of the features, without the outcome."
        )
    return sentences


def _tests(findings: Findings, outline: Outline, outcome: Outcome) -> list[str]:
    verdict, covariates = findings.verdict, findings.spec.covariates
    if not verdict or verdict.p_value is None:
        return []
    terms = f", with terms for {series(covariates)}" if covariates else ""
    sentences = [f"Each feature was tested by {outcome.wording.test}{terms}."]
    subjects = outline.table.get("subject")
    if subjects and len(set(subjects)) < len(subjects):
        sentences.append("The subject, and not the sample, was the unit of evidence.")
    if verdict.test == "textbook":
        return [
            *sentences,
            "As there were too few samples to permute, p-values assume normal errors. They were "
            "adjusted to q-values (Benjamini and Hochberg 1995), and the smallest q-value tested "
            "the study as a whole.",
        ]
    return [
        *sentences,
        "Each p-value was raised to its permutation p-value, pooled over the features, where that "
        "was larger, and then adjusted to a q-value (Benjamini and Hochberg 1995).",
        "The study as a whole was judged by one permutation test at the 5% level, which combines "
        "the largest statistic, the sum of the 20 largest and the sum of all"
        + (
            ", and where the design allows, products of two features."
            if len(outline.features) <= MOST_FEATURES
            else "."
        ),
    ]


def _signature(findings: Findings, outline: Outline, outcome: Outcome) -> list[str]:
    if not findings.has_signal or not (choice := findings.choice):
        return []
    rule = "the most stable was taken"
    if choice.accuracy is not None:
        rule = (
            "the shortest within one standard error of the best performance was taken, and of "
            "those the most stable"
        )
    sentences = [
        f"Of the lists, {rule}: the top {findings.k:,} of {findings.titles[choice.selector]}.",
        "Each feature's probability of replication came from an empirical Bayes prior on the "
        "z-scores.",
    ]
    if findings.result.performance:
        sentences.append(
            f"A {outcome.wording.model} on that list was fitted on all samples. Its "
            f"{outcome.performance.title} and 95% interval were corrected for the choice of list "
            "by bootstrapping the held-out predictions (Tsamardinos, Greasidou and Borboudakis "
            "2018)."
        )
        own = [c.name for c in outline.table.columns if c.role == "covariate"]
        if used := [name for name in own if name in (findings.spec.covariates or ())]:
            sentences.append(f"Its added value was taken against a model of {series(used)} alone.")
    return sentences


def _selectors(selectors: list[dict[str, Any]]) -> list[str]:
    methods: dict[str, list[str]] = {}
    wrappers: dict[str, list[str]] = {}
    for selector in selectors:
        name, method = selector["name"], selector["method"]
        own = [
            f"{key} = {value}"
            for key, value in selector.items()
            if key not in Selector.model_fields and value is not None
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


def _figures(findings: Findings, outcome: Outcome) -> list[str]:
    spec, sentences = findings.spec, []
    lengths = f"the top {series(findings.top_k)} features"
    for kind, compared in (("sets", lengths), ("rankings", "whole rankings")):
        cited = [
            f"the {measure_name(name)}"
            + (f" ({MEASURE_SOURCES[name]})" if name in MEASURE_SOURCES else "")
            for name in findings.measures
            if MEASURES[name].on == kind
        ]
        if cited:
            sentences.append(f"Agreement on {compared} was measured by {series(cited)}.")
    if spec.classifiers:
        tested = findings.result.provenance.test_dataset_sha256
        where = "a separate test set" if tested else "the held-out samples"
        models = series(
            outcome.wording.model if name == RIDGE.name else PREDICTORS[name].description
            for name in spec.classifiers
        )
        sentences.append(f"Each list was scored with {models} on {where}.")
    if spec.permutations:
        shuffles = counted(spec.permutations, "permutation")
        most = spec.max_permutations or 0
        more = f", and up to {most:,} where the call was close" * (most > spec.permutations)
        sentences.append(f"The selectors' chance levels came from {shuffles} of the outcome{more}.")
    if f"{CROSS_COHORT}dice" in findings.metrics:
        sentences.append(
            "Lists were also selected within each cohort and compared, and each cohort was "
            "predicted from a list that was selected and fitted on the others."
        )
    if not findings.offers_list:
        return sentences
    if any(row.standing for row in findings.result.metrics):
        sentences.append("Selectors were compared with the best by paired t-tests (p = 0.01).")
    if defined(findings.forecast()):
        sentences.append(
            "The overlap between the lists of two studies from the same source was forecast from "
            "these data, with 90% intervals."
        )
    if spec.resampling.scheme == "halves":
        sentences.append(
            "Bounds on false picks follow Meinshausen and Bühlmann (2010) and Shah and Samworth "
            "(2013)."
        )
    return sentences
