"""The study's question, its visits and its blocks."""

from collections.abc import Iterator, Sequence

from stabcore.base.results import BlockResult
from stabcore.base.signature import why_no_signature
from stabcore.data.visits import in_order
from stabcore.report.findings import Findings, FullFindings
from stabcore.report.words.formatting import counted, decimal, probability, series
from stabcore.report.words.topics.base import Point, Section, Table, Topic

MOST_NAMED_VISITS = 6


def visits_in_words(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMED_VISITS:
        return series(list(names))
    return f"{len(names):,} visits from {names[0]} to {names[-1]}"


def blocks_table(findings: Findings) -> Table | None:
    if not (blocks := findings.result.blocks):
        return None
    score = findings.outcome_type.performance.title if findings.outcome_type else "performance"
    rows = [
        (
            each.name,
            f"{counted(each.n_features, 'feature')}, {counted(each.n_samples, 'sample')}",
            [
                probability(each.p_value),
                f"{each.n_discoveries:,}",
                f"{each.n_listed:,}",
                decimal(each.performance.value if each.performance else None),
                _gain(each),
            ],
        )
        for each in blocks
    ]
    caption = (
        f"Alone is the held-out {score} of a model of all that block's features, among the samples "
        "that have it. Adds is what a model of all blocks gains there over one of the others, with "
        "its 95% interval. A block that predicts well may add nothing, if another says the same."
    )
    header = ["Block", "p", "Discoveries", "In the list", "Alone", "Adds"]
    return Table("What each block finds", header, rows, caption)


def _gain(block: BlockResult) -> str:
    if not (gain := block.added):
        return decimal(None)
    return f"{decimal(gain.value)} ({decimal(gain.low)} to {decimal(gain.high)})"


def _points(findings: Findings) -> Iterator[Point]:
    question, signature = findings.spec.contrast, findings.signature
    if question and question.interaction:
        yield Point("Is there a signature?", "No.", why_no_signature(findings.result))
    if not signature or not (signature.visits or signature.blocks):
        return
    figure, texts = "", []
    if signature.blocks:
        figure = counted(len(signature.blocks), "block")
        texts.append(f"of {len(findings.result.blocks) or 1}: {series(signature.blocks)}.")
    if visits := signature.visits:
        lead = "And two visits" if figure else "or more"
        texts.append(
            f"{lead} of {visits_in_words(visits.names)}, since the signature scores a subject's "
            "change. The first and the last tell most."
        )
    yield Point("What does a new subject need?", figure or "2 visits", " ".join(texts))


def _methods(findings: FullFindings) -> Iterator[str]:
    table, question, verdict = findings.outline.table, findings.spec.contrast, findings.verdict
    if question:
        yield question.in_words()
    if verdict and verdict.pattern and table.visit:
        visits = visits_in_words(in_order(table.texts(table.visit) or ()))
        change = (
            "its change (the slope on the square root of each visit's place, which for two visits "
            "is their difference)"
        )
        tested = {"level": "its level (the mean)", "change": change}
        both = f"{tested['level']} and {change}, each at half the significance level"
        yield (
            f"Each subject was summed up over {visits} by "
            f"{tested.get(findings.spec.pattern, both)}. Selection and prediction used the "
            f"{verdict.pattern}."
        )
    if blocks := findings.result.blocks:
        yield (
            f"The blocks {series([each.name for each in blocks])} were each preprocessed and "
            "tested by themselves, on the samples that had them, with equal shares of the "
            "significance level and of the false discovery rate."
        )
    if any(block.absent for block in findings.outline.blocks):
        yield "For selection and prediction, a sample that lacked a block took its features' means."


def _sections(findings: FullFindings) -> Iterator[Section]:
    yield Section("blocks", "The blocks", table=blocks_table(findings))


TOPIC = Topic(_methods, sections=_sections)
NEEDS = Topic(points=_points)
