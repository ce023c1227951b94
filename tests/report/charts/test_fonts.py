"""Every label of every chart fits, in whichever font the reader's browser falls back on."""

import io
from base64 import b64encode

import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import stabcore
from stabcore.report.page import render_report
from tests.report.making import QUICK, cohort, known_study

# The texts of a chart that leave it or touch another, and marks that leave it.
CLASHES = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const frame = svg.getBoundingClientRect(), box = (node) => node.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")].filter((node) => node.textContent);
  const leaves = ({ left, right, top, bottom, width }) => width > 0 &&
    (left < frame.left - 1 || right > frame.right + 1 || top < frame.top - 1
      || bottom > frame.bottom + 1);
  const touch = (a, b) =>
    a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
  return [
    ...[...svg.children].filter((node) => leaves(box(node))),
    ...texts.filter((a, at) => texts.slice(0, at).some((b) => touch(box(a), box(b)))),
  ].map((node) => `${svg.closest("figure").id}: ${node.textContent}`);
})"""


def wide_font():
    """Each letter is a box of one em, wider than in any real font. It comes with the page."""
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((50, 0))
    for corner in ((50, 700), (950, 700), (950, 0)):
        pen.lineTo(corner)
    pen.closePath()
    names = [".notdef", "box"]
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap(dict.fromkeys(range(0x20, 0x2300), "box"))
    builder.setupGlyf(dict.fromkeys(names, pen.glyph()))
    builder.setupHorizontalMetrics(dict.fromkeys(names, (1000, 50)))
    builder.setupHorizontalHeader(ascent=930, descent=-240)
    builder.setupNameTable({"familyName": "Wide", "styleName": "Regular"})
    builder.setupOS2(usWinAscent=930, usWinDescent=240)
    builder.setupPost()
    builder.save(file := io.BytesIO())
    return b64encode(file.getvalue()).decode()


ADD_FONT = """async (text) => document.fonts.add(
  await new FontFace("Wide", Uint8Array.from(atob(text), (c) => c.charCodeAt(0))).load()) && null"""
FONTS = {
    "its own": "",
    "DejaVu": "* { font-family: 'DejaVu Sans', Verdana !important }",
    "wide": "svg text { font-family: Wide }",
}


def with_wide_names():
    """It also has the charts that the known studies lack, and the longest titles of axes."""
    frame = cohort(n_samples=48)
    classes = frame.pop("class").map({"<b>case": "W" * 40, "control": "M" * 40})
    frame.columns = [f"{at}{'W遺m'[at % 3] * 40}" for at in range(frame.shape[1])]
    settings = {
        "selectors": [{"method": "f_statistic", "name": letter * 40} for letter in "WMw"],
        "resampling": {"scheme": "subsample", "repeats": 3, "compare": "reference"},
        "measures": ["hamming", "kendall", "jaccard"],
        "sample_sizes": [24, 48],
    }
    cohorts = np.repeat(["W" * 40, "M" * 40], 24)
    return stabcore.evaluate(frame, classes.to_numpy(), cohorts=cohorts, **QUICK | settings)


@pytest.mark.parametrize(
    "kind",
    ["cohorts", "classes", "continuous", "survival", "no_signal", "confounded", "wide names"],
)
def test_nothing_in_a_report_is_clipped_or_overlaps(browser, kind):
    done = with_wide_names() if kind == "wide names" else known_study(kind)
    report = render_report(done.result, done.archive)
    with browser.new_page(viewport={"width": 360, "height": 740}) as page:
        for font, style in FONTS.items():
            page.set_content(report.replace("</style>", f"{style}</style>"))
            page.evaluate(ADD_FONT, wide_font())
            assert page.locator("svg text").count()
            assert page.evaluate(CLASHES) == [], font
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), font
