"""A chart as the page shows it, and the parts that several charts share."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from stabcore.report.charts.svg import INK, WIDTH, Axis, Canvas, Look, text_width
from stabcore.report.words.formatting import labels

GUIDE = Look(INK, None, dashes="2 3")
ROW_HEIGHT, ROW_LETTERS = 20, 24


@dataclass(frozen=True)
class Chart:
    slug: str
    title: str
    caption: str
    svg: Markup


def name_rows(
    canvas: Canvas, names: Sequence[str], height: float = ROW_HEIGHT
) -> tuple[float, float, Axis]:
    """Write a name a row. Returns the left and top of the plot, and an axis with row i at −i."""
    short, top = labels(names, ROW_LETTERS), canvas.bottom + 2
    left = 10 + min(max(map(text_width, short)), 0.4 * WIDTH)
    for row, label in enumerate(short):
        canvas.text(left - 8, top + (row + 0.5) * height, label, "end")
    canvas.bottom = top + len(names) * height
    return left, top, Axis(0.5 - len(names), 0.5, {-row: "" for row in range(len(names))})
