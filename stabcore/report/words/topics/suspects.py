"""The samples that are worth a look in the lab's records."""

from collections.abc import Iterator

from stabcore.base.model import listing
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.topics.base import Section, Table, Topic


def summary(findings: Findings) -> str:
    names = [each.sample for each in findings.result.suspects if each.kind == "label_contradicted"]
    return (
        f"Check the labels of these samples, which look like another class: {listing(names)}."
        * bool(names)
    )


def _sections(findings: FullFindings) -> Iterator[Section]:
    if rows := [(each.sample, each.reason, list[str]()) for each in findings.result.suspects]:
        caption = (
            "They were kept in the study. Look them up in your records, and correct or leave out "
            "only what those show to be wrong. Dropping a sample for being hard to predict "
            "flatters every figure."
        )
        yield Section(
            "suspects", "Samples to check", tables=[Table("Suspects", ["Sample"], rows, caption)]
        )


TOPIC = Topic(sections=_sections)
