"""The data and its preprocessing."""

from collections.abc import Iterator

from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import counted, series
from stabcore.report.words.topics import rivals
from stabcore.report.words.topics.base import Section, Topic


def _methods(findings: FullFindings) -> Iterator[str]:
    spec, outline = findings.spec, findings.outline
    yield (
        f"Data on {counted(len(outline.samples), 'sample')} ({findings.outcome.describe()}) and "
        f"{counted(len(outline.features), 'feature')} were analysed with Stabcore "
        f"{findings.result.provenance.versions['stabcore']} (seed {spec.seed})."
    )
    steps = [*spec.steps.all_in_words(outline), "min-max scaled for selection"]
    yield f"Values were {series(steps)}."
    if spec.steps.normalization == "tmm":
        yield "The TMM factors follow Robinson and Oshlack (2010)."
    yield "In resampling, each step was fitted on the training set alone."
    if terms := rivals.terms(findings):
        yield (
            f"For selection and prediction, the effects of {series(terms)} were "
            "regressed out of the features, without the outcome."
        )


TOPIC = Topic(_methods, sections=lambda _: [Section("data", "The data")])
