"""Charts of a study's figures: selectors, list lengths, resamples and cohorts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from stabcore.base.results import Metric
from stabcore.kernels.arrays import Flags, Floats
from stabcore.report.svg import (
    BLUE,
    DOT,
    FAINT,
    GREY,
    INK,
    QUIET,
    VERMILION,
    WIDTH,
    Axis,
    Canvas,
    Look,
    Plot,
    panel_letters,
    text_width,
)
from stabcore.report.wording import labels, number, percent

# The ring is larger than the dot, so that it shows where the two figures are equal.
REAL, SHUFFLED = Look(), Look(GREY, "m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", hollow=True)
MEASURED = Look(BLUE, DOT)
GUIDE, CHOSEN = Look(INK, None, dashes="2 3"), Look(VERMILION)
RING = Look(VERMILION, "m-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0", hollow=True)
ROW_HEIGHT, ROW_LETTERS = 20, 24


@dataclass(frozen=True)
class Curve:
    label: str
    rows: Sequence[Metric]
    look: Look = MEASURED
    with_chance: bool = True


@dataclass(frozen=True)
class Column:
    """One figure of each selector, or None where it has none."""

    title: str
    rows: Sequence[Metric | None]
    guessing: float | None = None


def selectors(names: Sequence[str], columns: Sequence[Column], chosen: int | None) -> Markup:
    """A line a selector, so that none can hide behind another."""
    canvas = Canvas()
    figures = [_figures(column.rows) for column in columns]
    keys = [("Recommended", CHOSEN)] * (chosen is not None) + [("Real outcome", REAL)]
    keys += [("Shuffled", SHUFFLED)] * any(np.isfinite(each[3]).any() for each in figures)
    canvas.legend(keys + [("Guessing", GUIDE)] * any(c.guessing is not None for c in columns))
    left, top, rows = _name_rows(canvas, names)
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
    panels: Sequence[tuple[str, Sequence[Curve]]],
    along: str,
    titles: tuple[str, str],
    guide: tuple[str, float] | None = None,
    chosen: Metric | None = None,
) -> Markup:
    """A panel a selector, on shared scales. `along` is the column of the rows for the x axis."""
    drawn = [curve for _, panel in panels for curve in panel if curve.rows]
    everything = [row for curve in drawn for row in curve.rows]
    ticks = {float(np.log(at)): f"{at:,}" for at in sorted({getattr(r, along) for r in everything})}
    margin = 0.08 * (max(ticks) - min(ticks)) or 1
    x = Axis(min(ticks) - margin, max(ticks) + margin, ticks)
    y = _unit_axis(_figures(everything), 2 if len(panels) > 2 else 5)
    shuffled = Look(GREY, DOT, hollow=True, dashes="3 2")
    keys = {curve.label: curve.look for curve in drawn}
    if any(row.chance is not None for curve in drawn if curve.with_chance for row in curve.rows):
        keys["Shuffled"] = shuffled
    keys |= ({guide[0]: GUIDE} if guide else {}) | ({"Recommended": RING} if chosen else {})
    canvas = Canvas()
    canvas.legend(keys.items())
    names = labels([name for name, _ in panels], panel_letters(len(panels)) + 3)
    plots = canvas.panels(names, [(x, y)] * len(panels), titles)
    for plot, (_, panel) in zip(plots, panels, strict=True):
        if guide:
            plot.rule(GUIDE, y=guide[1])
        for curve in panel:
            xs = np.log([getattr(row, along) for row in curve.rows])
            value, low, high, chance = _figures(curve.rows)
            if chosen and chosen in curve.rows:
                plot.dots(np.log(getattr(chosen, along)), chosen.value or 0, RING)
            plot.band(xs, low, high, curve.look.colour)
            if curve.with_chance:
                plot.curve(xs, chance, shuffled, width=1)
            plot.curve(xs, value, curve.look)
    return canvas.svg()


def selection_map(features: Sequence[str], shares: Sequence[float], picked: Flags) -> Markup:
    """`picked` is features × replicates."""
    canvas = Canvas()
    canvas.text(WIDTH - 1, 8, "Picked in", "end", 11, fill=QUIET)
    canvas.bottom = 16
    left, top, _ = _name_rows(canvas, features)
    cell = (WIDTH - 42 - left) / picked.shape[1]
    gap = min(1, cell / 5)
    for row, (flags, share) in enumerate(zip(picked, shares, strict=True)):
        y = top + row * ROW_HEIGHT
        for colour, places in ((BLUE, flags), (FAINT, ~flags)):
            box = f" {y + 2}h{cell - gap:.2f}v{ROW_HEIGHT - 4}h{gap - cell:.2f}z"
            boxes = (f"M{left + at * cell:.2f}{box}" for at in np.flatnonzero(places))
            canvas.add("path", d="".join(boxes), fill=colour)
        canvas.text(WIDTH - 1, y + ROW_HEIGHT / 2, percent(share), "end", fill=QUIET)
    canvas.text((left + WIDTH - 42) / 2, canvas.bottom + 12, "A column a resample", "middle")
    canvas.bottom += 24
    return canvas.svg()


def profiles(panels: Mapping[str, Mapping[str, Sequence[float]]]) -> Markup:
    """A panel a measure, and in it a line a selector: its value in each replicate."""
    names = list(dict.fromkeys(name for lines in panels.values() for name in lines))
    looks = {name: Look(Look.numbered(at).colour, None) for at, name in enumerate(names)}
    canvas = Canvas()
    canvas.legend(zip(labels(names, 28), looks.values(), strict=True))
    axes = [
        (Axis.around([0, max(5, values.shape[1] - 1)], 3, 0.02), Axis.around(values, 3))
        for values in (np.array(list(lines.values())) for lines in panels.values())
    ]
    titles = labels(list(panels), panel_letters(len(panels)))
    plots = canvas.panels(titles, axes, ("Resample", "Against the whole data set"))
    for plot, lines in zip(plots, panels.values(), strict=True):
        for name, values in lines.items():
            plot.curve(np.arange(len(values)), values, looks[name], width=1)
    return canvas.svg()


def forest(
    features: Sequence[str], cohorts: Sequence[str], effects: Floats, title: str, is_ratio: bool
) -> Markup:
    """`effects` is features × cohorts × the effect and the ends of its interval."""
    canvas = Canvas()
    looks = [Look.numbered(at) for at in range(len(cohorts))]
    canvas.legend(zip(labels(cohorts, 22), looks, strict=True))
    height = 8 * len(cohorts) + 14
    left, top, rows = _name_rows(canvas, features, height)
    effects = np.log2(np.clip(effects, 1e-9, 1e9)) if is_ratio else effects
    axis = Axis.around(np.append(effects, 0))
    if is_ratio:
        axis = Axis(axis.low, axis.high, {tick: number(2.0**tick, 2) for tick in axis.ticks})
    plot = Plot(canvas, left, top, WIDTH - left - 14, canvas.bottom - top, axis, rows)
    for row in range(0, len(features), 2):
        canvas.add(
            "rect", x=left, y=top + row * height, width=plot.width, height=height, fill="#f5f7f9"
        )
    Plot(canvas, left, top, plot.width, plot.height, axis, Axis(0, 1, {})).draw_axes()
    plot.rule(GUIDE, x=0)
    for row, by_cohort in enumerate(effects):
        for at, (effect, *ends) in enumerate(by_cohort):
            y = -row - (at - (len(cohorts) - 1) / 2) * 8 / height
            canvas.line(*plot.place(ends, y), looks[at].colour, stroke_width=1.3)
            plot.dots(effect, y, looks[at])
    canvas.text(left + plot.width / 2, canvas.bottom + 32, title, "middle")
    canvas.bottom += 44
    return canvas.svg()


def _name_rows(
    canvas: Canvas, names: Sequence[str], height: float = ROW_HEIGHT
) -> tuple[float, float, Axis]:
    """Gives the left and the top of the room beside them, and an axis with row i at −i."""
    short, top = labels(names, ROW_LETTERS), canvas.bottom + 2
    left = 10 + min(max(map(text_width, short)), 0.4 * WIDTH)
    for row, label in enumerate(short):
        canvas.text(left - 8, top + (row + 0.5) * height, label, "end")
    canvas.bottom = top + len(names) * height
    return left, top, Axis(0.5 - len(names), 0.5, {-row: "" for row in range(len(names))})


def _figures(rows: Sequence[Metric | None]) -> Any:
    """Value, low, high and chance, with NaN for null."""
    cells = [(r.value, r.low, r.high, r.chance) if r else (None,) * 4 for r in rows]
    return np.array(cells, dtype=float).reshape(-1, 4).T


def _unit_axis(figures: Floats, n_ticks: int) -> Axis:
    """At least from 0 to 1, so that a small figure looks small."""
    return Axis.around(np.append(figures, [0, 1]), n_ticks, 0.07)
