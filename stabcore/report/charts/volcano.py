"""Every feature's effect against its p-value."""

import json
from collections.abc import Iterator, Sequence

import numpy as np

from stabcore.base.results import LEVEL
from stabcore.kernels.arrays import Floats
from stabcore.report.charts.base import Chart, as_title
from stabcore.report.charts.outcomes import plots_of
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
    text_width,
)
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import labels

MOST_LABELLED = 12
# Where a label may stand, from its dot.
LABEL_OFFSETS = [(side, dy) for dy in (0, -11, 11, -22, 22, 33, 44) for side in (1, -1)]


def volcano(findings: FullFindings) -> Iterator[Chart]:
    if not findings.verdict or not findings.verdict.test:
        return
    tests = findings.archive.associations
    sides = json.loads(tests.column("sides").tobytes())
    effects, title = plots_of(findings.outcome, findings).signed(
        tests.column("effect"), tests.column("higher_in"), sides
    )
    title = as_title(title.replace("{}", findings.words.effect, 1))
    heights = -np.log10(np.maximum(tests.column("p_value"), 1e-300))
    if not (known := np.isfinite(effects + heights)).any():
        return
    row_of = {name: row for row, name in enumerate(findings.outline.features) if known[row]}
    listed = {e.feature: row_of[e.feature] for e in findings.listed if e.feature in row_of}
    found = tests.column("q_value") <= LEVEL
    count = f"{found.sum():,} of" if found.any() else "None of"
    kinds = [("Other features", Look(GREY, DOT), known & ~found)]
    kinds += [("q ≤ 0.05", Look(BLUE, DOT), known & found)] * bool(found.any())
    canvas = Canvas()
    keys = [(label, look) for label, look, _ in kinds] * (len(kinds) > 1 or bool(listed))
    canvas.legend(keys + [("In the list", Look(VERMILION))] * bool(listed))
    reach = np.abs(effects[known]).max()
    # In a study without a signal, the best feature must not tower.
    y = Axis.around([0, max(5, heights[known].max())])
    plot = canvas.plot(Axis.around([-reach, reach]), y, (title, "Evidence (−log₁₀ p)"))
    for _, look, members in kinds:
        plot.thinned_dots(effects[members], heights[members], look)
    places = np.column_stack(plot.place(effects[[*listed.values()]], heights[[*listed.values()]]))
    for name, (x, y_place) in zip(listed, places, strict=True):
        canvas.markers(x, y_place, Look(VERMILION), name)
    _label(plot, labels(list(map(findings.in_chart, listed))[:MOST_LABELLED], 18), places)
    yield Chart(
        "volcano",
        "Every feature's test",
        f"A dot is a feature: further out is a larger effect, and higher is stronger evidence. "
        f"{count} the {len(tests):,} tested {'passes' if found.sum() < 2 else 'pass'} a false "
        "discovery rate of 5%"
        + " (q ≤ 0.05): about 1 in 20 of those that pass is expected to do so by chance"
        * bool(found.any())
        + ".",
        canvas.svg(),
    )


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
                plot.canvas.text(x + 8 * side, y + dy, name, anchor, 11, None, **halo)
                break
