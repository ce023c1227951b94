"""A chart as the page shows it, and the parts that several charts share."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from stabcore.report.charts.svg import INK, WIDTH, Axis, Canvas, Look, text_width
from stabcore.report.words.formatting import capital, labels

GUIDE = Look(INK, None, dashes="2 3")
UNIT = Axis(-0.03, 1.03, {0: "0", 0.5: "0.5", 1: "1"})
ROW_HEIGHT, ROW_LETTERS = 20, 24


@dataclass(frozen=True)
class Chart:
    slug: str
    title: str
    caption: str
    svg: Markup


def as_title(quantity: str) -> str:
    """For an axis. A logarithm keeps its small letter."""
    return quantity if quantity.startswith("log") else capital(quantity)


def with_column(quantity: str, column: str | None) -> str:
    """The quantity, and the column that holds it if that has another name."""
    is_plain = not column or column.lower() == quantity
    return quantity if is_plain else f"{quantity} ({labels([column or ''], ROW_LETTERS)[0]})"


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
