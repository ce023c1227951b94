"""Just enough SVG for the report's charts. A plotting library would take seconds to draw them."""

import math
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike

from stabcore.kernels.arrays import Floats
from stabcore.report.words.formatting import number, printable

# A chart is this wide, so that its letters can still be read on a phone.
WIDTH, FONT_SIZE, LINE_HEIGHT, NOTE_HEIGHT = 440, 12, 17, 14
INK, QUIET, GREY, FAINT = "#1c2730", "#566470", "#8a97a3", "#e8ecf0"
# Okabe and Ito's colours, which the colour-blind can tell apart, less their pale yellow.
BLUE, VERMILION = "#0072b2", "#d55e00"
COLOURS = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
# Paths that start from the marker's centre.
CIRCLE = "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0"
SHAPES = (
    CIRCLE,
    "m-3-3h6v6h-6z",
    "m0-4.2l3.9 7h-7.8z",
    "m0-4.3l4.3 4.3l-4.3 4.3l-4.3-4.3z",
    "m0 4.2l3.9-7h-7.8z",
    "m-1.3-4h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
)
DOT = "m-2 0a2 2 0 1 0 4 0a2 2 0 1 0-4 0"
# Helvetica's narrow and wide letters, by their width.
EMS = {0.22: "'ijl|", 0.28: " !,./:;I[]ft", 0.33: "()-r²₀₁₂", 0.5: "Jcksvxyz", 0.61: "FLTZ"}
EMS |= {0.72: "w", 0.78: "GOQ", 0.85: "%Mm", 1: "@W…"}


@dataclass(frozen=True)
class Look:
    colour: str = BLUE
    shape: str | None = CIRCLE
    """None for a line without markers."""
    hollow: bool = False
    dashes: str | None = None

    @classmethod
    def numbered(cls, number: int) -> "Look":
        """The numbers of colours and shapes are coprime, so 42 looks differ."""
        return cls(COLOURS[number % len(COLOURS)], SHAPES[number % len(SHAPES)])


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Mapping[float, str]

    @classmethod
    def around(cls, values: ArrayLike, n_ticks: int = 5, margin: float = 0.06) -> "Axis":
        """With room for a marker at either end, and ticks at round numbers."""
        known = np.asarray(values, dtype=float)[np.isfinite(values)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0, 0)
        if high - low <= 1e-9 * max(abs(low), abs(high)):
            low, high = low - max(1, abs(low)) / 2, high + max(1, abs(high)) / 2
        low, high = low - margin * (high - low), high + margin * (high - low)
        least = (high - low) / (n_ticks + 1)
        power = 10 ** math.floor(math.log10(least))
        step = next(power * each for each in (1, 2, 5, 10) if power * each >= least)
        ticks = [at * step for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
        if len(ticks) < 2:  # One tick gives no scale.
            return cls.around(values, n_ticks + 1, margin)
        return cls(low, high, {tick: number(tick, 8) for tick in ticks})

    def shares(self, values: ArrayLike) -> Floats:
        return np.asarray((np.asarray(values, dtype=float) - self.low) / (self.high - self.low))


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """About what Helvetica takes. `Canvas.text` holds any other font to the same width."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        usual = 0.7 if letter.isupper() else 0.56
        return next((width for width, letters in EMS.items() if letter in letters), usual)

    return size * sum(map(ems, text))


class Canvas:
    """It is drawn from the top down, and `bottom` is how far it has come."""

    def __init__(self) -> None:
        self.bottom = 0.0
        self._parts: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: object) -> None:
        """`content` is escaped, unless it is Markup."""
        written = "".join(
            f' {name.replace("_", "-")}="{escape(round(v, 2) if isinstance(v, float) else v)}"'
            for name, v in attributes.items()
            if v is not None
        )
        self._parts.append(f"<{tag}{written}>{escape(content)}</{tag}>")

    def text(
        self,
        x: float,
        y: float,
        text: str,
        anchor: str = "start",
        size: float = FONT_SIZE,
        room: float | None = None,
        **style: object,
    ) -> None:
        """`y` is the middle of the line. The text is narrowed to `room`, or else to the canvas.

        Its width is written with it, so the layout holds in whichever font the reader has.
        """
        if room is None:
            room = {"start": WIDTH - x, "middle": 2 * min(x, WIDTH - x), "end": x}[anchor]
        text = " ".join(printable(text).split())
        width = min(room, text_width(text, size) * (1.06 if "font_weight" in style else 1))
        style |= {"font_size": size, "textLength": width, "lengthAdjust": "spacingAndGlyphs"}
        self.add("text", text, x=x, y=y + FONT_SIZE / 3, text_anchor=anchor, **style)

    def line(self, xs: ArrayLike, ys: ArrayLike, colour: str, **style: object) -> None:
        if points := "L".join(_points(xs, ys)):
            self.add("path", "", d=f"M{points}", stroke=colour, **{"fill": "none"} | style)

    def markers(
        self, xs: ArrayLike, ys: ArrayLike, look: Look, title: str = "", opacity: float = 1
    ) -> None:
        self.add(
            "path",
            Markup("<title>{}</title>").format(printable(title)) if title else "",
            d="".join(f"M{point}{look.shape}" for point in _points(xs, ys)),
            fill="#fff" if look.hollow else look.colour,
            stroke=look.colour if look.hollow else None,
            opacity=opacity if opacity < 1 else None,
        )

    def legend(self, keys: Iterable[tuple[str, Look]]) -> None:
        x, y = 2.0, self.bottom + LINE_HEIGHT / 2
        for label, look in keys:
            key = 10 if look.shape else 18
            if x > 2 and x + key + 4 + text_width(label) > WIDTH:
                x, y = 2, y + LINE_HEIGHT
            if look.shape:
                self.markers(x + 5, y, look)
            else:
                self.line(
                    [x, x + key], y, look.colour, stroke_width=2, stroke_dasharray=look.dashes
                )
            self.text(x + key + 4, y, label)
            x += key + text_width(label) + 14
        if x > 2:
            self.bottom = y + LINE_HEIGHT / 2 + 4

    def plot(self, x: Axis, y: Axis, titles: tuple[str, str], height: float = 250) -> "Plot":
        """One plot across the canvas."""
        left = 28 + max(map(text_width, y.ticks.values()), default=0)
        plot = Plot(self, left, self.bottom + 6, WIDTH - left - 14, height, x, y)
        plot.draw_axes()
        self.axis_titles(titles, plot.top, plot.top + height, left)
        return plot

    def facets(
        self,
        names: Sequence[str],
        axes: Sequence[tuple[Axis, Axis]],
        titles: tuple[str, str],
        n_notes: int = 0,
    ) -> list["Plot"]:
        """A grid of plots, with room for lines of notes. Each name must fit `facet_letters`."""
        n_columns, below = n_columns_for(len(names)), n_notes * NOTE_HEIGHT
        height = 160 if len(names) == n_columns else {2: 120, 3: 90}[n_columns]
        gutter = 8 + max(text_width(label) for _, y in axes for label in y.ticks.values())
        cell, top, plots = (WIDTH - 26) / n_columns, self.bottom + 24, []
        for place, (name, (x, y)) in enumerate(zip(names, axes, strict=True)):
            row, column = divmod(place, n_columns)
            left = 20 + column * cell
            plot = Plot(
                self,
                left + gutter,
                top + row * (height + 50 + below),
                cell - gutter - 6,
                height,
                x,
                y,
            )
            half = min(text_width(name), cell - 4) / 2
            middle = min(plot.left + plot.width / 2, left + cell - half)
            self.text(middle, plot.top - 11, name, "middle", 11, 2 * half, font_weight=600)
            plot.draw_axes()
            plots.append(plot)
        self.axis_titles(titles, top, plots[-1].top + height + below, 20 + gutter)
        return plots

    def axis_titles(self, titles: tuple[str, str], top: float, bottom: float, left: float) -> None:
        middle = (top + bottom) / 2
        self.text((left + WIDTH - 14) / 2, bottom + 33, titles[0], "middle")
        upright = f"rotate(-90 8 {middle:.1f})"
        self.text(8, middle, titles[1], "middle", room=bottom - top + 44, transform=upright)
        self.bottom = bottom + (44 if titles[0] else 24)

    def svg(self) -> Markup:
        return Markup(  # Every part was escaped as it was added.
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {self.bottom:.0f}" '
            f'font-family="Helvetica, Arial, sans-serif" fill="{INK}">'
            f"{''.join(self._parts)}</svg>"
        )


@dataclass(frozen=True)
class Plot:
    """A rectangle of the canvas, drawn on in the units of the data."""

    canvas: Canvas
    left: float
    top: float
    width: float
    height: float
    x: Axis
    y: Axis

    def place(self, xs: ArrayLike, ys: ArrayLike) -> tuple[Floats, Floats]:
        return (
            self.left + self.width * self.x.shares(xs),
            self.top + self.height * (1 - self.y.shares(ys)),
        )

    def draw_axes(self) -> None:
        """A label that would touch the one before it is left out."""
        canvas, bottom, taken = self.canvas, self.top + self.height, -math.inf
        for tick, label in self.y.ticks.items():
            self.rule(Look(FAINT), y=tick)
            y = float(self.place(0, tick)[1])
            canvas.text(self.left - 5, y, label, "end", 11, fill=QUIET)
        canvas.line([self.left, self.left + self.width], bottom, GREY)
        for tick, label in self.x.ticks.items():
            x, half = float(self.place(tick, 0)[0]), text_width(label, 11) / 2
            canvas.line(x, [bottom, bottom + 3], GREY)
            if x - half >= taken + 4 and x + half <= min(WIDTH, self.left + self.width + 14):
                canvas.text(x, bottom + 13, label, "middle", 11, fill=QUIET)
                taken = x + half

    def figures_under(
        self, line: float, xs: ArrayLike, texts: Sequence[str], colours: Sequence[str]
    ) -> None:
        """Figures at evenly spaced places, on a line under the ticks' labels."""
        places, y = self.place(xs, 0)[0], self.top + self.height + 13 + (line + 1) * NOTE_HEIGHT
        room = 0.9 * np.diff(places).min(initial=self.width)
        for x, text, colour in zip(places.tolist(), texts, colours, strict=True):
            own = min(room, 2 * (min(WIDTH, self.left + self.width + 14) - x))
            self.canvas.text(x, y, text, "middle", 11, own, fill=colour)

    def rule(self, look: Look, x: float | None = None, y: float | None = None) -> None:
        xs = [self.x.low, self.x.high] if x is None else x
        ys = [self.y.low, self.y.high] if y is None else y
        self.canvas.line(*self.place(xs, ys), look.colour, stroke_dasharray=look.dashes)

    def curve(self, xs: ArrayLike, ys: ArrayLike, look: Look, width: float = 1.6) -> None:
        places = self.place(xs, ys)
        self.canvas.line(*places, look.colour, stroke_width=width, stroke_dasharray=look.dashes)
        if look.shape:
            self.canvas.markers(*places, look)

    def band(self, xs: Floats, lows: Floats, highs: Floats, colour: str) -> None:
        for pair in map(list, pairwise(range(len(xs)))):
            corners = self.place(
                np.r_[xs[pair], xs[pair][::-1]], np.r_[lows[pair], highs[pair][::-1]]
            )
            self.canvas.line(*corners, "none", fill=colour, opacity=0.15)
        for x, low, high in zip(xs, lows, highs, strict=True):
            self.canvas.line(*self.place(x, [low, high]), colour, opacity=0.4)

    def dots(self, xs: ArrayLike, ys: ArrayLike, look: Look, opacity: float = 1) -> None:
        self.canvas.markers(*self.place(xs, ys), look, opacity=opacity)

    def thinned_dots(self, xs: Floats, ys: Floats, look: Look) -> None:
        """One dot to a cell of two pixels, however many there are."""
        across, down = (np.rint(each / 2) for each in self.place(xs, ys))
        shown = np.unique(across * WIDTH + down, return_index=True)[1]
        self.dots(xs[shown], ys[shown], look, opacity=0.55)


def n_columns_for(n_facets: int) -> int:
    return 1 if n_facets == 1 else 2 if n_facets in (2, 4) else 3


def facet_letters(n_facets: int) -> int:
    return 54 // n_columns_for(n_facets)


def _points(xs: ArrayLike, ys: ArrayLike) -> list[str]:
    """Those that are defined."""
    pairs = np.column_stack(np.broadcast_arrays(np.atleast_1d(xs), np.atleast_1d(ys)))
    return [f"{x:.1f} {y:.1f}" for x, y in pairs[np.isfinite(pairs).all(axis=1)].tolist()]
