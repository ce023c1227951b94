"""How well two studies from the same source are forecast to agree."""

from collections.abc import Iterator

from stabcore.report.findings import Findings, FullFindings, defined
from stabcore.report.words.formatting import percent, shared_by
from stabcore.report.words.topics.base import Point, Topic


def _points(findings: Findings) -> Iterator[Point]:
    question, rows = (
        "Would a second study from the same source find the same list?",
        findings.forecast(),
    )
    if not (known := defined(rows)):
        yield from (Point(question, None, row.reason or "") for row in rows[:1])
        return
    row = known[0]
    text = (
        f"{shared_by(findings.k)} two studies of {row.sample_size:,} such samples, by the forecast"
    )
    if row.low is not None:
        text += f" (90% interval {percent(row.low)} to {percent(row.high)})"
    yield Point(question, percent(row.value), f"{text}. Another site tends to agree less.")


def _steps(findings: Findings) -> Iterator[str]:
    need, known = findings.need, defined(findings.forecast())
    if not (need and known and findings.above_chance):
        return
    aim = (
        f"two studies from this source to share {percent(need.target)} of their top {findings.k:,}"
    )
    if need.sample_size and need.sample_size <= known[0].sample_size:
        yield f"You need not enlarge this study to find a list. It is large enough for {aim}."
        return
    size = f"more than {known[-1].sample_size:,}"
    if need.sample_size:
        size = f"about {need.sample_size:,}"
    yield (
        f"If you want a list that another study would repeat, collect more: for {aim}, each "
        f"needs {size} samples."
    )


def _methods(findings: FullFindings) -> Iterator[str]:
    if findings.offers_list and defined(findings.forecast()):
        source = (
            "these data" if findings.is_earlier else "that between disjoint halves of the samples"
        )
        yield (
            "The overlap between the lists of two studies from the same source was forecast from "
            f"{source}, with 90% intervals."
        )


TOPIC = Topic(_methods, steps=_steps, points=_points)
