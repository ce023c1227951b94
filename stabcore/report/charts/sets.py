"""The best sets, by how far each stands out."""

from collections.abc import Iterator

from stabcore.report.charts.base import Chart, name_rows
from stabcore.report.charts.svg import GREY, WIDTH, Axis, Canvas, Look, Plot
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import labels


def best_sets(findings: FullFindings) -> Iterator[Chart]:
    if not (found := findings.result.sets) or not found.best:
        return
    directions = sorted({each.direction for each in found.best})
    canvas, looks = Canvas(), list(map(Look.numbered, range(len(directions))))
    keys = list(zip(labels(directions, 40), looks, strict=True))
    is_folded = any(each.folded for each in found.best)
    canvas.legend(keys + [("Folded under it", Look(GREY, hollow=True))] * is_folded)
    left, top, rows = name_rows(canvas, [each.set for each in found.best])
    axis = Axis.around([0, *(own.score for each in found.best for own in (each, *each.folded))])
    plot = Plot(canvas, left, top, WIDTH - left - 14, canvas.bottom - top, axis, rows)
    plot.draw_axes()
    canvas.axis_titles(
        ("Lead over other features, in standard errors", ""), top, canvas.bottom, left
    )
    for row, each in enumerate(found.best):
        for other in each.folded:
            canvas.markers(*plot.place(other.score, -row), Look(GREY, hollow=True), other.set)
        look = looks[directions.index(each.direction)]
        canvas.markers(*plot.place(each.score, -row), look, each.set)
    yield Chart(
        "best-sets",
        "The best sets",
        "Further right, a set's members differ more than the other features do. A set whose "
        "members are mostly in a better one is folded under that.",
        canvas.svg(),
    )
