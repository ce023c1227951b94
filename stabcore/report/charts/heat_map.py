"""The list at a glance: a row a feature, and a column a sample, in the order of the outcome."""

from collections.abc import Iterator

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.report.charts.base import Chart, name_rows
from stabcore.report.charts.listed import listed_values
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.svg import QUIET, WIDTH, Canvas, Look
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import first_of

# A narrower column than about two pixels could not be seen.
MOST_COLUMNS, ROW_HEIGHT, GAP = 156, 15, 3
# Brewer's red and blue, from 2 standard deviations below the mean to 2 above, in halves.
SHADES = "#2166ac #4393c3 #92c5de #d1e5f0 #f7f7f7 #fddbc7 #f4a582 #d6604d #b2182b".split()  # noqa: SIM905
UNMEASURED = "#a9a9a9"


def heat_map(findings: FullFindings) -> Iterator[Chart]:
    if not (listed := listed_values(findings)):
        return
    plots = plots_of(listed.table.outcome(), findings)
    grouping, scores = plots.grouping(), _standardized(listed.values)
    order = np.argsort(plots.order(scores[:, 0]), kind="stable")
    n_groups = len(grouping.names)
    groups = _thinned([order[grouping.codes[order] == code] for code in range(n_groups)])
    means = np.nan_to_num([mean_of_defined(scores[own]) for own in groups], nan=-np.inf)
    rows, n_shown = np.argsort(-means.argmax(axis=0), kind="stable"), sum(map(len, groups))

    canvas = Canvas()
    canvas.legend((label, Look(look.colour, "m-4-4h8v8h-8z")) for label, look in grouping.keys)
    canvas.bottom += 10
    names = [findings.in_chart(listed.features[at]) for at in rows]
    left, top, _ = name_rows(canvas, names, ROW_HEIGHT)
    x, cell = left, (WIDTH - 2 - left - GAP * (n_groups - 1)) / n_shown
    for own, colour in zip(groups, grouping.colours, strict=True):
        canvas.add("rect", x=x, y=top - 10, width=cell * len(own), height=7, fill=colour)
        _cells(canvas, scores[np.ix_(own, rows)].T, x, top, cell)
        x += cell * len(own) + GAP
    _key(canvas, bool(np.isnan(scores).any()))

    unit, value = ("subject", "change") if listed.is_change else ("sample", "value")
    total = len(listed.table.ids if listed.is_change else findings.outline.samples)
    yield Chart(
        "heat-map",
        "The list at a glance",
        f"A row is a feature, and a column is a {unit}. Red is a {value} above the row's mean, and "
        f"blue is one below it. {plots.order_caption} These {unit}s picked the features, so new "
        f"ones will differ less clearly. {listed.about}".rstrip()
        + first_of(n_shown, total, f"{unit}s, spread evenly over each group"),
        canvas.svg(),
    )


def _standardized(values: Floats) -> Floats:
    centred = values - mean_of_defined(values)
    spreads = np.sqrt(mean_of_defined(centred**2))
    return np.asarray(centred / np.where(spreads > 0, spreads, 1))


def _thinned(groups: list[Ints]) -> list[Ints]:
    """Large groups give way first, so that a rare one stays whole."""
    sizes = np.array(list(map(len, groups)))
    most = max(n for n in range(MOST_COLUMNS + 1) if np.minimum(sizes, n).sum() <= MOST_COLUMNS)
    return [
        own[np.linspace(0, len(own) - 1, min(len(own), most)).round().astype(np.int64)]
        for own in groups
    ]


def _cells(canvas: Canvas, scores: Floats, left: float, top: float, width: float) -> None:
    """Rows × columns. Each shade is one path of strokes, in units of a cell, to keep it short."""
    shades = np.nan_to_num(np.clip(np.rint(2 * scores) + 4, 0, 8), nan=len(SHADES))
    place = f"translate({left:.2f} {top + ROW_HEIGHT / 2:.2f}) scale({width:.4f} {ROW_HEIGHT})"
    for shade, colour in enumerate([*SHADES, UNMEASURED]):
        if d := "".join(f"M{x} {y}h1" for y, x in np.argwhere(shades == shade).tolist()):
            canvas.add("path", d=d, stroke=colour, transform=place, shape_rendering="crispEdges")


def _key(canvas: Canvas, has_gaps: bool) -> None:
    top, left, width = canvas.bottom + 10, WIDTH / 2 - 90, 20
    _cells(canvas, np.linspace(-2, 2, len(SHADES))[None], left, top, width)
    for at, label in enumerate(("≤ −2", "−1", "0", "1", "≥ 2")):
        canvas.text(left + width * (2 * at + 0.5), top + 24, label, "middle", 11, fill=QUIET)
    if has_gaps:
        _cells(canvas, np.full((1, 1), np.nan), WIDTH - 112, top, width)
        canvas.text(WIDTH - 88, top + ROW_HEIGHT / 2, "Not measured")
    canvas.text(WIDTH / 2, top + 41, "Standard deviations from the row's mean", "middle")
    canvas.bottom = top + 52
