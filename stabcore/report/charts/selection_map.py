"""Which features the answer's selector picked in each resample."""

from collections.abc import Iterator

import numpy as np

from stabcore.report.charts.base import ROW_HEIGHT, Chart, name_rows
from stabcore.report.charts.svg import BLUE, FAINT, QUIET, WIDTH, Canvas
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import first_of, percent

MOST_LISTED, MOST_REPLICATES = 40, 100
# Features outside the list fill the chart up to this many rows, and get a few in any case.
USUAL_ROWS, FEWEST_OTHERS = 20, 5


def selection_map(findings: FullFindings) -> Iterator[Chart]:
    listed = findings.listed[:MOST_LISTED]
    others = [each for each in findings.shortlist if not each.place]
    others = others[: max(FEWEST_OTHERS, USUAL_ROWS - len(listed))]
    if not (records := listed + others):
        return
    archive, shown = findings.archive, findings.replicates[:MOST_REPLICATES]
    lists = [set(archive.ranking(findings.selector, each, findings.k).features) for each in shown]
    picked = np.array([[record.feature in top for top in lists] for record in records])
    canvas = Canvas()
    canvas.text(WIDTH - 1, 8, "Picked in", "end", 11, fill=QUIET)
    canvas.bottom = 16
    left, top, _ = name_rows(canvas, [findings.in_chart(each.feature) for each in records])
    cell = (WIDTH - 42 - left) / picked.shape[1]
    gap = min(1, cell / 5)
    for row, (flags, record) in enumerate(zip(picked, records, strict=True)):
        y = top + row * ROW_HEIGHT
        for colour, places in ((BLUE, flags), (FAINT, ~flags)):
            box = f" {y + 2}h{cell - gap:.2f}v{ROW_HEIGHT - 4}h{gap - cell:.2f}z"
            boxes = (f"M{left + at * cell:.2f}{box}" for at in np.flatnonzero(places))
            canvas.add("path", d="".join(boxes), fill=colour)
        canvas.text(WIDTH - 1, y + ROW_HEIGHT / 2, percent(record.frequency), "end", fill=QUIET)
    if listed and others:
        canvas.line([0, WIDTH], [top + len(listed) * ROW_HEIGHT] * 2, QUIET, stroke_width=0.8)
    canvas.text((left + WIDTH - 42) / 2, canvas.bottom + 12, "A column a resample", "middle")
    canvas.bottom += 24
    yield Chart(
        "selection-map",
        "Which features were picked, and when",
        f"A cell is blue where {findings.titles[findings.selector]} had that feature in its top "
        f"{findings.k:,}. A solid row does not hang on a few samples, but is no proof: noise can "
        "be picked every time."
        + " The list stands above the line, and the most picked of the rest below it."
        * bool(listed and others)
        + first_of(len(records), len(findings.shortlist), "features that were ever picked")
        + first_of(len(shown), len(findings.replicates), "resamples"),
        canvas.svg(),
    )
