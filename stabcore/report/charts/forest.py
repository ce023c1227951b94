"""Each listed feature's effect in each cohort."""

import json
from collections.abc import Iterator

import numpy as np

from stabcore.report.charts.base import GUIDE, Chart
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.svg import WIDTH, Axis, Canvas, Look, Plot
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import capital, first_of, labels, number

MOST_FEATURES = 12
# Features × cohorts that fit a printed page.
MOST_INTERVALS = 64
# A name has a line to itself, above its marks.
NAME_HEIGHT, MARK_HEIGHT, MOST_LETTERS = 18, 8, 80


def forest(findings: FullFindings) -> Iterator[Chart]:
    if not (cohorts := findings.cohorts):
        return
    items, plots = cohorts.items[:MOST_INTERVALS], plots_of(findings.outcome, findings)
    n_listed = len(items[0].effects)
    if not (n_shown := min(n_listed, MOST_FEATURES, MOST_INTERVALS // len(items))):
        return
    features, tests = [e.feature for e in items[0].effects[:n_shown]], findings.archive.associations
    sides = json.loads(tests.column("sides").tobytes())
    about = tests.sides_of(np.array(list(map(findings.outline.features.index, features))))
    # Features × cohorts × the effect and the ends of its interval.
    cells = [[(e.effect, e.low, e.high) for e in item.effects[:n_shown]] for item in items]
    effects, title = plots.signed(
        np.array(cells, float).swapaxes(0, 1), about[:, None, None], sides
    )
    if findings.is_earlier:
        # It gave an effect of 0 to a feature that a cohort never saw.
        effects[np.abs(effects[..., 0]) < 1e-9] = np.nan
    axis = Axis.around(np.append(effects, 0))
    if plots.effect_is_ratio:
        ticks = {tick: number(2.0**tick, 2) for tick in axis.ticks}
        axis, title = Axis(axis.low, axis.high, ticks), "{}, on a log scale"
    names = labels(list(map(findings.in_chart, features)), MOST_LETTERS)
    if len(findings.outcome.class_sizes) > 2:
        names = [f"{name}, in {sides[at]}" for name, at in zip(names, about, strict=True)]

    canvas, looks = Canvas(), [Look.numbered(at) for at in range(len(items))]
    canvas.legend(zip(labels([item.cohort for item in items], MOST_LETTERS), looks, strict=True))
    top, height = canvas.bottom + 2, NAME_HEIGHT + MARK_HEIGHT * len(items) + 4
    plot = Plot(canvas, 14, top, WIDTH - 28, n_shown * height, axis, Axis(0, 1, {}))
    for row in range(0, n_shown, 2):
        canvas.add("rect", x=0, y=top + row * height, width=WIDTH, height=height, fill="#f5f7f9")
    plot.draw_axes()
    plot.rule(GUIDE, x=0)
    for row, (name, by_cohort) in enumerate(zip(names, effects, strict=True)):
        canvas.text(4, top + row * height + NAME_HEIGHT / 2, name)
        for at, (look, own) in enumerate(zip(looks, by_cohort, strict=True)):
            xs, y = (
                plot.place(own, 0)[0],
                top + row * height + NAME_HEIGHT + (at + 0.5) * MARK_HEIGHT,
            )
            canvas.line(xs[1:], y, look.colour, stroke_width=1.3)
            canvas.markers(xs[0], y, look)
    title = capital(title.replace("{}", findings.words.standardized, 1))
    canvas.axis_titles((title, ""), top, top + plot.height, plot.left)
    yield Chart(
        "forest",
        "Each feature in each cohort",
        "A mark is the feature's effect in one cohort, and its line is the 95% interval. A feature "
        "that holds everywhere has all its marks on one side of the dotted line of no effect."
        + " SDs are standard deviations." * ("SDs" in title)
        + " A cohort in which it does not vary has no mark." * bool(np.isnan(effects).any())
        + first_of(n_shown, n_listed, "listed features")
        + first_of(len(items), len(cohorts.items), "cohorts"),
        canvas.svg(),
    )
