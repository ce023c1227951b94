"""What each further feature buys, up to the ceiling."""

from collections.abc import Iterator

from stabcore.base.results import Metric
from stabcore.report.charts.base import Chart
from stabcore.report.charts.metrics import Curve, curves
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import capital, decimal, series


def lengths(findings: FullFindings) -> Iterator[Chart]:
    found, ceiling = findings.result.lengths, findings.result.ceiling
    if len(found) < 2:
        return
    about = {"selector": findings.selector, "sample_size": findings.sample_size}
    shown = {"metric", "k", "value", "low", "high"}
    rows = [Metric.model_validate(about | each.model_dump(include=shown)) for each in found]
    score = findings.outcome.performance.title
    figures = series(f"{decimal(each.value)} with {each.k:,}" for each in found)
    yield Chart(
        "lengths",
        "What each further feature buys",
        f"Taken {findings.tested_on(found[0].basis)}, the signature's {score} is {figures}. The "
        "pale band is its 95% interval. Where the curve levels off, a shorter list serves as well, "
        "but the best point of the curve owes something to luck.",
        curves(
            [(findings.titles[findings.selector], [Curve("Signature", rows)])],
            "k",
            ("Features in the list, k", capital(score)),
            (f"All features, {decimal(ceiling.value)}", ceiling.value) if ceiling else None,
            next((row for row in rows if row.k == findings.k), None),
        ),
    )
