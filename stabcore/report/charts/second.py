"""Each feature's effect with and without the further columns, and the score by a column."""

import json
from collections.abc import Iterator

import numpy as np

from stabcore.base.results import LEVEL
from stabcore.report.charts.base import GUIDE, Chart, as_title, name_rows
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.svg import BLUE, DOT, GREY, VERMILION, WIDTH, Axis, Canvas, Look, Plot
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import labels

MOST_COLUMNS = 2


def effects(findings: FullFindings) -> Iterator[Chart]:
    if not findings.result.adjusted:
        return
    tests, plots = findings.archive.associations, plots_of(findings.outcome, findings)
    sides, own = json.loads(tests.column("sides").tobytes()), tests.column("effect")
    (xs, title), (ys, _) = (
        plots.signed(each, tests.column("higher_in"), sides)
        for each in (own, tests.column("adjusted_effect"))
    )
    title = title.replace("{}", findings.words.effect, 1)
    if not (known := np.isfinite(xs + ys)).any():
        return
    is_listed = np.isin(findings.outline.features, [each.feature for each in findings.listed])
    kinds = [
        ("Other features", Look(GREY, DOT), known),
        ("q ≤ 0.05", Look(BLUE, DOT), known & (tests.column("q_value") <= LEVEL)),
        ("In the list", Look(VERMILION), known & is_listed),
    ]
    canvas, reach = Canvas(), np.abs([xs[known], ys[known]]).max()
    canvas.legend((label, look) for label, look, members in kinds if members.any())
    axis = Axis.around([-reach, reach])
    plot = canvas.plot(
        axis, axis, (f"{as_title(title)}, in the study", "The same in the second analysis")
    )
    plot.curve([-reach, reach], [-reach, reach], GUIDE, 1)
    for _, look, members in kinds:
        plot.thinned_dots(xs[members], ys[members], look)
    yield Chart(
        "adjusted-effects",
        "Effects with and without the further columns",
        f"A dot is a feature's {title}. On the dotted line "
        "the further columns change nothing, and at a height of 0 they account for all of it.",
        canvas.svg(),
    )


def scores(findings: FullFindings) -> Iterator[Chart]:
    for number, evidence in enumerate(findings.result.evidence[:MOST_COLUMNS], 1):
        cells = [cell for cell in evidence.cells if cell.score is not None]
        levels = list(dict.fromkeys(cell.level for cell in cells))
        outcomes = sorted({cell.outcome for cell in cells})
        canvas, looks = Canvas(), list(map(Look.numbered, range(len(outcomes))))
        canvas.legend(zip(labels(outcomes, 24), looks, strict=True))
        left, top, rows = name_rows(canvas, levels)
        axis = Axis.around([cell.score or 0 for cell in cells])
        plot = Plot(canvas, left, top, WIDTH - left - 14, canvas.bottom - top, axis, rows)
        plot.draw_axes()
        canvas.axis_titles(("Mean score, in standard deviations", ""), top, canvas.bottom, left)
        for cell in cells:
            look = looks[outcomes.index(cell.outcome)]
            plot.dots([cell.score or 0], [-levels.index(cell.level)], look)
        yield Chart(
            f"score-by-column-{number}",
            f"The leading features' score by {evidence.column}",
            "A dot is the mean score of the samples with one outcome and one level of the column. "
            "The gap between a row's dots is the difference that is left within that level. It may "
            "be chance where a row has few samples, so go by the second analysis.",
            canvas.svg(),
        )
