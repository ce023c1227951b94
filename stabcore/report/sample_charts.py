"""Charts of the data itself: samples and features."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.report.charts import GUIDE
from stabcore.report.svg import (
    BLUE,
    DOT,
    GREY,
    INK,
    VERMILION,
    WIDTH,
    Axis,
    Canvas,
    Look,
    Plot,
    text_width,
)
from stabcore.report.wording import labels, percent

MOST_GROUPS, MOST_LABELLED = 12, 12
# Where a label may stand, from its dot.
LABEL_OFFSETS = [(side, dy) for dy in (0, -11, 11, -22, 22, 33, 44) for side in (1, -1)]


@dataclass(frozen=True)
class Grouping:
    names: list[str]
    codes: Ints
    looks: list[Look]

    @classmethod
    def of(cls, values: Sequence[str]) -> "Grouping":
        """The smallest of very many groups are drawn as one."""
        names = sorted(name for name, _ in Counter(values).most_common(MOST_GROUPS))
        codes = {name: code for code, name in enumerate(names)}
        looks = [Look.numbered(code) for code in range(len(names))]
        names = [name or "Not given" for name in names]
        if len(set(values)) > len(names):
            names, looks = [*names, "Others"], [*looks, Look(GREY, hollow=True)]
        return cls(names, np.array([codes.get(value, MOST_GROUPS) for value in values]), looks)

    @property
    def keys(self) -> list[tuple[str, Look]]:
        return list(zip(labels(self.names, 28), self.looks, strict=True))


def components(
    scores: Floats, shares: Sequence[float], samples: Sequence[str], grouping: Grouping
) -> Markup:
    """`scores` is 2 × samples. A sample shows its name under the pointer."""
    canvas = Canvas()
    canvas.legend(grouping.keys)
    first, second = (f"Component {at} ({percent(share)})" for at, share in enumerate(shares, 1))
    plot = canvas.plot(Axis.around(scores[0]), Axis.around(scores[1]), (first, second))
    for sample, code, x, y in zip(samples, grouping.codes, *plot.place(*scores), strict=True):
        canvas.markers(x, y, grouping.looks[code], sample, opacity=0.8)
    return canvas.svg()


def volcano(
    effects: Floats, p_values: Floats, found: Flags, listed: Mapping[str, int], title: str
) -> Markup:
    """A row a feature, with NaN for the untested. `listed` gives the rows of the list."""
    heights = -np.log10(np.maximum(p_values, 1e-300))
    known = np.isfinite(effects) & np.isfinite(heights)
    listed = {name: row for name, row in listed.items() if known[row]}
    kinds = [("Other features", Look(GREY, DOT), known & ~found)]
    kinds += [("q ≤ 0.05", Look(BLUE, DOT), known & found)] * bool(found.any())
    canvas = Canvas()
    keys = [(label, look) for label, look, _ in kinds] * (len(kinds) > 1 or bool(listed))
    canvas.legend(keys + [("In the list", Look(VERMILION))] * bool(listed))
    reach = np.abs(effects[known]).max()
    # In a study without a signal, the best feature must not tower.
    y = Axis.around([0, max(5, heights[known].max())])
    plot = canvas.plot(Axis.around([-reach, reach]), y, (title, "−log₁₀ p"))
    for _, look, members in kinds:
        # One dot to a cell of two pixels, however many features there are.
        xs, ys = (np.rint(each / 2) for each in plot.place(effects[members], heights[members]))
        rows = np.flatnonzero(members)[np.unique(xs * WIDTH + ys, return_index=True)[1]]
        plot.dots(effects[rows], heights[rows], look, opacity=0.55)
    places = np.column_stack(plot.place(effects[[*listed.values()]], heights[[*listed.values()]]))
    for name, (x, y_place) in zip(listed, places, strict=True):
        canvas.markers(x, y_place, Look(VERMILION), name)
    _label(plot, labels(list(listed)[:MOST_LABELLED], 18), places)
    return canvas.svg()


def _label(plot: Plot, names: Sequence[str], places: Floats) -> None:
    """Each name goes where it covers no other, and no listed dot. It is left out if none is."""
    boxes = [(x - 4, x + 4, y - 4, y + 4) for x, y in places]
    for name, (x, y) in zip(names, places, strict=False):
        for side, dy in LABEL_OFFSETS:
            left, right = sorted([x + 8 * side, x + (8 + text_width(name, 11)) * side])
            top, bottom = y + dy - 6.5, y + dy + 6.5
            is_inside = plot.left <= left and right <= WIDTH
            is_inside &= plot.top - 6 <= top and bottom <= plot.top + plot.height
            if is_inside and not any(
                left < b and a < right and top < d and c < bottom for a, b, c, d in boxes
            ):
                boxes.append((left, right, top, bottom))
                plot.canvas.line([x, x + 7 * side], [y, y + dy], VERMILION, stroke_width=0.6)
                halo = {"stroke": "#fff", "stroke_width": 3, "paint_order": "stroke"}
                anchor = "start" if side > 0 else "end"
                plot.canvas.text(x + 8 * side, y + dy, name, anchor, 11, **halo)
                break


def strips(plot: Plot, values: Floats, grouping: Grouping) -> None:
    """Each group's values side by side, with a bar at their median."""
    for code, look in enumerate(grouping.looks):
        own = values[grouping.codes == code]
        # The golden ratio spreads any number of dots evenly, and the same way each time.
        jitter = (np.arange(len(own)) * 0.618 + 0.5) % 1 - 0.5
        plot.dots(code + 0.55 * jitter, own, Look(look.colour, DOT), opacity=0.7)
        plot.curve([code - 0.38, code + 0.38], np.median(own), Look(INK, None), width=1.4)


def diagonal(plot: Plot, low: float, high: float) -> None:
    plot.curve([low, high], [low, high], GUIDE, width=1)
