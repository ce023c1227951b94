"""What else in the files was tried as an explanation, and what was used."""

from collections.abc import Iterator, Sequence

from stabcore.base.model import listing
from stabcore.base.rivals import Rival
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import counted, percent, probability
from stabcore.report.words.topics.base import Section, Table, Topic

USES = {
    "term": "Adjusted for",
    "unit": "Unit of evidence",
    "restates_outcome": "Restates the outcome",
    "none": "Left alone",
}


def summary(rivals: Sequence[Rival]) -> str:
    """What was tried and what was used, in a sentence or two. Empty if nothing was."""
    by_use = {use: [each.column for each in rivals if each.use == use] for use in USES}
    parts = [f"{USES[use]}: {listing(names)}." for use, names in by_use.items() if names]
    tried = f"Rival explanations: {counted(len(rivals), 'column')} examined."
    return " ".join([tried, *parts]) if rivals else ""


def terms(findings: FullFindings) -> list[str]:
    """The job's covariates, less the rivals that are units."""
    units = {each.column for each in findings.result.rivals if each.use == "unit"}
    return [name for name in findings.spec.covariates or () if name not in units]


def _sections(findings: FullFindings) -> Iterator[Section]:
    if not (rivals := findings.result.rivals):
        return
    rows = [
        (r.column, r.reason, [USES[r.use], probability(r.p_value), percent(r.outcome_left)])
        for r in sorted(rivals, key=lambda each: list(USES).index(each.use))
    ]
    caption = (
        "A small p says that the column acts on the features among samples of one outcome. Outcome "
        "left is the share of the outcome's variation that adjusting for the column leaves. If a "
        "column is a consequence of the outcome, run the study again and decline it."
    )
    table = Table("Rival explanations", ["Column", "Use", "p", "Outcome left"], rows, caption)
    yield Section("rivals", "Could something else explain it?", table=table)


def _methods(findings: FullFindings) -> Iterator[str]:
    if tried := [each for each in findings.result.rivals if each.source != "declared"]:
        yield (
            f"Of what was known about the samples, {counted(len(tried), 'column')} had no declared "
            "role, and each was tested for an effect on the features within the outcomes."
        )
    if units := [each.column for each in tried if each.use == "unit"]:
        yield f"Samples with the same {listing(units)} were one unit, in tests and in splits."


TOPIC = Topic(_methods, sections=_sections)
