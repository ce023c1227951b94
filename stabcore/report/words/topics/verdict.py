"""The features' tests, and the test of the study as a whole."""

from collections.abc import Iterator

from stabcore.analyses.associations.procedure import Procedure
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import series
from stabcore.report.words.topics.base import Topic

FDR = "(Benjamini and Hochberg 1995)"


def _methods(findings: FullFindings) -> Iterator[str]:
    if not (verdict := findings.verdict):
        return
    if not verdict.test:
        yield "The data allowed no test of the study as a whole."
        return
    procedures = findings.archive.procedures
    yield from _tests(findings, procedures)
    if verdict.test == "textbook":
        yield (
            "As there were too few samples to permute, p-values assume normal errors. They were "
            f"adjusted to q-values {FDR}, and the smallest q-value tested the study as a whole."
        )
        return
    yield _permutations(findings, procedures)
    pairs = ", and the products of two features" * (verdict.test == "shuffles_with_pairs")
    yield (
        "Each p-value was raised to its permutation p-value, pooled over the features, where that "
        f"was larger, and then adjusted to a q-value {FDR}. The study as a whole was judged by one "
        "permutation test at the 5% level, which combines the largest statistic, the sum of the 20 "
        f"largest and the sum of all{pairs}."
    )
    if not findings.has_signal:
        yield "As that found no signal, each q-value was raised to at least the study's p-value."


def _tests(findings: FullFindings, procedures: list[Procedure]) -> Iterator[str]:
    outcome, design = findings.outcome, findings.design
    terms = f", with terms for {series(findings.terms)}" if findings.terms else ""
    within = ", within subjects" * bool(findings.pairing)
    yield f"Each feature was tested by {_test_name(findings)}{within}{terms}."
    if design.repeats_subjects and not findings.pairing:
        yield "The subject, and not the sample, was the unit of evidence."

    def where(chosen: list[Procedure]) -> str:
        names = dict.fromkeys(each.block for each in chosen)
        return f" in {series(names)}" * (len(names) < len({each.block for each in procedures}))

    if outcome.kind == "survival":
        return
    if moderated := [each for each in procedures if each.is_moderated]:
        yield f"Variances were moderated by empirical Bayes (Smyth 2004){where(moderated)}."
    # What is worked out for version 0.2 cannot know whether the job logged its counts.
    logged = [b.name for b in findings.outline.blocks if findings.spec.steps.of(b).log2]
    if trended := [each for each in procedures if each.has_trend and each.block in logged]:
        yield f"Their prior followed a trend in the features' means{where(trended)}."
    if robust := [each for each in procedures if each.is_robust]:
        yield (
            f"A statistic was lowered{where(robust)} where a sandwich estimate of its variance, "
            "shrunk over the features, was larger than the pooled one."
        )


def _test_name(findings: FullFindings) -> str:
    outcome = findings.outcome
    if outcome.kind == "survival":
        return "the score test of a Cox model (Cox 1972; Efron's method for ties)"
    if not outcome.class_sizes:
        on = "that product" if findings.words.interaction else findings.words.noun
        return f"a t-test of its slope on {on}"
    if findings.words.interaction:
        return "an F-test of the interaction in a linear model"
    return f"{'an F' if outcome.n_contrasts > 1 else 'a t'}-test in a linear model"


def _permutations(findings: FullFindings, procedures: list[Procedure]) -> str:
    counts = sorted({each.n_shuffles for each in procedures if each.n_shuffles})
    times = f" {'up to ' * (len(counts) > 1)}{counts[-1]:,} times" if counts else ""
    if any(each.flips_signs for each in procedures):
        return f"For the permutations, each subject's part was given a random sign{times}."
    what = "outcome's residuals were" if findings.terms else "outcome was"
    what = "martingale residuals were" if findings.outcome.kind == "survival" else what
    if findings.pairing:
        return f"The {what} permuted{times} within subjects."
    between = " between subjects" if findings.design.repeats_subjects else ""
    within = f", within each {series(findings.strata)}" if findings.strata else ""
    return f"The {what} permuted{times}{between}{within}."


TOPIC = Topic(_methods)
