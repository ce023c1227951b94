"""Each listed feature's effect in each cohort."""

from collections.abc import Iterator

import numpy as np

from stabcore.report.charts.base import GUIDE, Chart, name_rows
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.svg import WIDTH, Axis, Canvas, Look, Plot
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import capital, first_of, labels, number

MOST_FEATURES = 12
# Features × cohorts that fit a printed page.
MOST_INTERVALS = 64


def forest(findings: FullFindings) -> Iterator[Chart]:
    if not (cohorts := findings.cohorts):
        return
    items, outcome = cohorts.items[:MOST_INTERVALS], findings.outcome
    n_listed = len(items[0].effects)
    if not (n_shown := min(n_listed, MOST_FEATURES, MOST_INTERVALS // len(items))):
        return
    # Features × cohorts × the effect and the ends of its interval.
    cells = [[(e.effect, e.low, e.high) for e in item.effects[:n_shown]] for item in items]
    effects, is_ratio = (
        np.array(cells, float).swapaxes(0, 1),
        plots_of(outcome, findings).effect_is_ratio,
    )
    canvas = Canvas()
    looks = [Look.numbered(at) for at in range(len(items))]
    canvas.legend(zip(labels([item.cohort for item in items], 22), looks, strict=True))
    height = 8 * len(items) + 14
    names = [findings.in_chart(each.feature) for each in items[0].effects[:n_shown]]
    left, top, rows = name_rows(canvas, names, height)
    effects = np.log2(np.clip(effects, 1e-9, 1e9)) if is_ratio else effects
    if findings.is_earlier:
        # It gave an effect of 0 to a feature that a cohort never saw.
        effects[np.abs(effects[..., 0]) < 1e-9] = np.nan
    axis = Axis.around(np.append(effects, 0))
    if is_ratio:
        axis = Axis(axis.low, axis.high, {tick: number(2.0**tick, 2) for tick in axis.ticks})
    plot = Plot(canvas, left, top, WIDTH - left - 14, canvas.bottom - top, axis, rows)
    for row in range(0, n_shown, 2):
        stripe = top + row * height
        canvas.add("rect", x=left, y=stripe, width=plot.width, height=height, fill="#f5f7f9")
    Plot(canvas, left, top, plot.width, plot.height, axis, Axis(0, 1, {})).draw_axes()
    plot.rule(GUIDE, x=0)
    for row, by_cohort in enumerate(effects):
        for at, (effect, *ends) in enumerate(by_cohort):
            y = -row - (at - (len(items) - 1) / 2) * 8 / height
            canvas.line(*plot.place(ends, y), looks[at].colour, stroke_width=1.3)
            plot.dots(effect, y, looks[at])
    title = capital(findings.words.standardized)
    canvas.text(left + plot.width / 2, canvas.bottom + 32, title, "middle")
    canvas.bottom += 44
    of_class = any(each.stands_apart for each in findings.listed)
    about = " It is that of the group named in the list." * of_class
    about += " A cohort in which it does not vary has no mark." * bool(np.isnan(effects).any())
    yield Chart(
        "forest",
        "Each feature in each cohort",
        f"A mark is the feature's effect in one cohort, with its 95% interval.{about} A feature "
        "that holds everywhere has all its marks on one side of the dotted line of no effect."
        + first_of(n_shown, n_listed, "listed features")
        + first_of(len(items), len(cohorts.items), "cohorts"),
        canvas.svg(),
    )
