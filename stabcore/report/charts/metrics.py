"""Two ways to draw the result's metrics: a row for each selector, or a facet of curves for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from stabcore.base.results import Metric
from stabcore.kernels.arrays import Floats
from stabcore.report.charts.base import GUIDE, name_rows
from stabcore.report.charts.svg import (
    BLUE,
    DOT,
    GREY,
    VERMILION,
    WIDTH,
    Axis,
    Canvas,
    Look,
    Plot,
    facet_letters,
)
from stabcore.report.words.formatting import labels

# The ring is larger than the dot, so that it shows where the two figures are equal.
REAL, SHUFFLED = Look(), Look(GREY, "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", hollow=True)
MEASURED = Look(BLUE, DOT)
CHOSEN = Look(VERMILION)
RING = Look(VERMILION, "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0", hollow=True)


@dataclass(frozen=True)
class Curve:
    label: str
    rows: Sequence[Metric]
    look: Look = MEASURED
    with_chance: bool = True


@dataclass(frozen=True)
class MetricColumn:
    """One figure of each selector, or None where it has none."""

    title: str
    rows: Sequence[Metric | None]
    guessing: float | None = None


def dot_plot(names: Sequence[str], columns: Sequence[MetricColumn], chosen: int | None) -> Markup:
    """A line a selector, so that none can hide behind another."""
    canvas = Canvas()
    figures = [_figures(column.rows) for column in columns]
    keys = [("Recommended", CHOSEN)] * (chosen is not None) + [("Real outcome", REAL)]
    keys += [("Shuffled", SHUFFLED)] * any(np.isfinite(each[3]).any() for each in figures)
    canvas.legend(keys + [("Guessing", GUIDE)] * any(c.guessing is not None for c in columns))
    left, top, rows = name_rows(canvas, names)
    cell = (WIDTH - left) / len(columns)
    for place, (column, own) in enumerate(zip(columns, figures, strict=True)):
        axis = _unit_axis(own, 5 if len(columns) == 1 else 2)
        plot = Plot(canvas, left + place * cell, top, cell - 14, canvas.bottom - top, axis, rows)
        plot.draw_axes()
        middle = plot.left + plot.width / 2
        canvas.text(middle, canvas.bottom + 32, column.title, "middle", room=cell - 4)
        if column.guessing is not None:
            plot.rule(GUIDE, x=column.guessing)
        for row, (value, low, high, chance) in enumerate(own.T):
            look = CHOSEN if row == chosen else REAL
            canvas.line(*plot.place([low, high], -row), look.colour, stroke_width=7, opacity=0.25)
            plot.dots(chance, -row, SHUFFLED)
            plot.dots(value, -row, look)
    canvas.bottom += 44
    return canvas.svg()


def curves(
    facets: Sequence[tuple[str, Sequence[Curve]]],
    along: str,
    titles: tuple[str, str],
    guide: tuple[str, float] | None = None,
    chosen: Metric | None = None,
) -> Markup:
    """A facet a selector, on shared scales. `along` is the column of the rows for the x axis."""
    drawn = [curve for _, facet in facets for curve in facet if curve.rows]
    everything = [row for curve in drawn for row in curve.rows]
    ticks = {float(np.log(at)): f"{at:,}" for at in sorted({getattr(r, along) for r in everything})}
    margin = 0.08 * (max(ticks) - min(ticks)) or 1
    x = Axis(min(ticks) - margin, max(ticks) + margin, ticks)
    y = _unit_axis(_figures(everything), 2 if len(facets) > 2 else 5)
    shuffled = Look(GREY, DOT, hollow=True, dashes="3 2")
    keys = {curve.label: curve.look for curve in drawn}
    if any(row.chance is not None for curve in drawn if curve.with_chance for row in curve.rows):
        keys["Shuffled"] = shuffled
    keys |= ({guide[0]: GUIDE} if guide else {}) | ({"Recommended": RING} if chosen else {})
    canvas = Canvas()
    canvas.legend(keys.items())
    names = labels([name for name, _ in facets], facet_letters(len(facets)) + 3)
    plots = canvas.facets(names, [(x, y)] * len(facets), titles)
    for plot, (_, facet) in zip(plots, facets, strict=True):
        if guide:
            plot.rule(GUIDE, y=guide[1])
        for curve in facet:
            xs = np.log([getattr(row, along) for row in curve.rows])
            value, low, high, chance = _figures(curve.rows)
            if chosen and chosen in curve.rows:
                plot.dots(np.log(getattr(chosen, along)), chosen.value or 0, RING)
            plot.band(xs, low, high, curve.look.colour)
            if curve.with_chance:
                plot.curve(xs, chance, shuffled, width=1)
            plot.curve(xs, value, curve.look)
    return canvas.svg()


def _figures(rows: Sequence[Metric | None]) -> Any:
    """Value, low, high and chance, with NaN for null."""
    cells = [(r.value, r.low, r.high, r.chance) if r else (None,) * 4 for r in rows]
    return np.array(cells, dtype=float).reshape(-1, 4).T


def _unit_axis(figures: Floats, n_ticks: int) -> Axis:
    """At least from 0 to 1, so that a small figure looks small."""
    return Axis.around(np.append(figures, [0, 1]), n_ticks, 0.07)
