"""The second analysis, and the columns that the verdict names, as a biologist would check them."""

from collections.abc import Iterator

from stabcore.analyses.associations.crosstabs import OTHERS
from stabcore.base.results import ColumnEvidence
from stabcore.base.rivals import CHOICE_OF_FEATURES
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, percent, probability, series
from stabcore.report.words.topics.base import Section, Table, Topic

MOST_COUNTED, MOST_TABLES = 2, 4


def counts(findings: Findings) -> Iterator[str]:
    """For the first columns, the level that the outcomes differ in most."""
    for each in findings.result.evidence[:MOST_COUNTED]:
        sizes, totals = _sizes(each), dict.fromkeys((cell.outcome for cell in each.cells), 0)
        for cell in each.cells:
            totals[cell.outcome] += cell.n_samples
        shares = {level: [own[o] / totals[o] for o in totals] for level, own in sizes.items()}
        level = max(
            shares.keys() - {OTHERS},
            key=lambda n: (round(max(shares[n]) - min(shares[n]), 9), max(shares[n]), n),
        )
        parts = [f"{sizes[level][o]:,} of {total:,} ({o})" for o, total in totals.items()]
        yield f"{each.column!r} is {level!r} in {series(parts)}."


def how_to_answer(findings: Findings) -> Iterator[str]:
    named = findings.verdict.depends_on if findings.verdict else []
    if CHOICE_OF_FEATURES in named:
        yield f"If these samples did not pick the features, decline “{CHOICE_OF_FEATURES}”."
    if columns := [name for name in named if name != CHOICE_OF_FEATURES]:
        some = f"each of {series(columns)}" if columns[1:] else columns[0]
        yield (
            f"First decide whether {some} can be a result of the outcome, as a symptom is, or came "
            "before it, as a way of recruiting does. If it is a result, keep this list, and run "
            "the study again with that column under “decline”. If it came first, do not use this "
            "list, and run the study again with that column under “covariates”, which allows for "
            "it."
        )


def _sizes(evidence: ColumnEvidence) -> dict[str, dict[str, int]]:
    sizes: dict[str, dict[str, int]] = {}
    for cell in evidence.cells:
        sizes.setdefault(cell.level, {})[cell.outcome] = cell.n_samples
    return sizes


def cross_table(evidence: ColumnEvidence) -> Table:
    rows: dict[str, list[str]] = {}
    for cell in evidence.cells:
        score = "" if cell.score is None else f" ({decimal(cell.score)})"
        rows.setdefault(cell.level, []).append(f"{cell.n_samples:,}{score}")
    caption = (
        "Samples, and in brackets their mean score on the leading features, in standard "
        "deviations. Within a row, samples are alike in that column. So the further apart a row's "
        "scores are, the more of the difference is left once the column is allowed for."
    )
    header = [evidence.column, *dict.fromkeys(cell.outcome for cell in evidence.cells)]
    title = f"{evidence.column} against the outcome"
    return Table(title, header, [(level, "", own) for level, own in rows.items()], caption)


def summary(findings: Findings) -> str:
    if not (second := findings.result.adjusted):
        return ""
    columns = counted(len(second.columns), "further column")
    text = f"A second analysis also adjusts for {columns} that the outcome goes with."
    if second.share_explained is not None:
        share = percent(min(max(second.share_explained, 0), 1))
        text += f" That takes away {share} of the leading features’ differences."
    if second.conclusion == "signal":
        found = f", with {counted(second.n_discoveries, 'feature')} at q ≤ 0.05"
        return f"{text} What is left is a signal{found * bool(second.n_discoveries)}."
    verdict = findings.verdict
    if verdict and verdict.has_signal and not verdict.depends_on and second.p_value is not None:
        return (
            f"{text} So the verdict stands, though too few samples can still be compared for that "
            f"analysis to confirm it (p = {probability(second.p_value)})."
        )
    if second.conclusion == "no_signal":
        return f"{text} What is left could be chance (p = {probability(second.p_value)})."
    return f"{text} Too few samples can still be compared to tell what is left."


def _sections(findings: FullFindings) -> Iterator[Section]:
    tables = list(map(cross_table, findings.result.evidence[:MOST_TABLES]))
    if (second := findings.result.adjusted) and second.shares:
        rows = [(n, "", [percent(min(max(second.shares[n], 0), 1))]) for n in second.columns]
        caption = "How much of the leading features’ differences each could account for alone."
        tables.append(Table("The further columns", ["Column", "Share explained"], rows, caption))
    yield Section(
        "second",
        "Does the answer depend on other facts about the samples?",
        summary(findings),
        tables,
    )


def _methods(findings: FullFindings) -> Iterator[str]:
    if second := findings.result.adjusted:
        yield (
            f"As a sensitivity analysis, the tests were repeated with {series(second.columns)} in "
            "the model. This took in any column that was associated with the outcome (p ≤ 0.05), "
            "but that the main analysis did not adjust for, as it might result from the outcome."
        )


TOPIC = Topic(_methods, sections=_sections)
