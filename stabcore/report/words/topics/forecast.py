"""How well two studies from the same source are forecast to agree."""

from collections.abc import Iterator

from stabcore.report.findings import Findings, FullFindings, defined
from stabcore.report.words.formatting import percent, shared_by
from stabcore.report.words.topics.base import Point, Topic


def _points(findings: Findings) -> Iterator[Point]:
    question, rows = "Would more samples from the same source agree?", findings.forecast()
    if not (known := defined(rows)):
        yield from (Point(question, None, row.reason or "") for row in rows[:1])
        return
    row = known[0]
    text = (
        f"{shared_by(findings.k)} two studies of {row.sample_size:,} such samples, by the forecast"
    )
    if row.low is not None:
        text += f" (90% interval {percent(row.low)} to {percent(row.high)})"
    text += "."
    need = findings.need if findings.above_chance else None
    if need and need.sample_size and need.sample_size <= row.sample_size:
        text += f" That meets the target of {percent(need.target)}."
    elif need and need.sample_size:
        text += f" Reaching {percent(need.target)} takes about {need.sample_size:,} samples."
    elif need:
        text += (
            f" Reaching {percent(need.target)} takes more than {known[-1].sample_size:,} "
            f"samples{_with_another_length(findings)}."
        )
    yield Point(question, percent(row.value), f"{text} Another site tends to agree less.")


def _with_another_length(findings: Findings) -> str:
    """The nearest length that does reach the target, and by preference a shorter one."""
    needs = findings.result.sample_size_needed
    reached = [each for each in needs if each.selector == findings.selector and each.sample_size]
    if not reached:
        return ""
    need = min(reached, key=lambda each: (each.k > findings.k, abs(each.k - findings.k)))
    return f", or about {need.sample_size:,} for a list of {need.k:,}"


def _methods(findings: FullFindings) -> Iterator[str]:
    if findings.offers_list and defined(findings.forecast()):
        source = (
            "these data" if findings.is_earlier else "that between disjoint halves of the samples"
        )
        yield (
            "The overlap between the lists of two studies from the same source was forecast from "
            f"{source}, with 90% intervals."
        )


TOPIC = Topic(_methods, points=_points)
