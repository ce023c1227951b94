"""The features' tests, and the test of the study as a whole."""

from collections.abc import Iterator

from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import series
from stabcore.report.words.topics import rivals
from stabcore.report.words.topics.base import Topic


def _methods(findings: FullFindings) -> Iterator[str]:
    verdict, covariates = findings.verdict, rivals.terms(findings)
    if not verdict or not verdict.test:
        return
    terms = f", with terms for {series(covariates)}" if covariates else ""
    yield f"Each feature was tested by {findings.outcome.wording.test}{terms}."
    subjects = findings.outline.table.get("subject")
    if subjects and len(set(subjects)) < len(subjects):
        yield "The subject, and not the sample, was the unit of evidence."
    if verdict.test == "textbook":
        yield (
            "As there were too few samples to permute, p-values assume normal errors. They were "
            "adjusted to q-values (Benjamini and Hochberg 1995), and the smallest q-value tested "
            "the study as a whole."
        )
        return
    pairs = ", and the products of two features" * (verdict.test == "shuffles_with_pairs")
    yield (
        "Each p-value was raised to its permutation p-value, pooled over the features, where that "
        "was larger, and then adjusted to a q-value (Benjamini and Hochberg 1995). The study as a "
        "whole was judged by one permutation test at the 5% level, which combines the largest "
        f"statistic, the sum of the 20 largest and the sum of all{pairs}."
    )


TOPIC = Topic(_methods)
