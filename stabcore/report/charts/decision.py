"""Whether a signature's probabilities hold, and whether acting on them would help."""

from collections.abc import Iterator

import numpy as np

from stabcore.report.charts.base import GUIDE, Chart
from stabcore.report.charts.outcomes import response_of
from stabcore.report.charts.svg import BLUE, DOT, GREY, VERMILION, Axis, Canvas, Look
from stabcore.report.findings import FullFindings

SIGNATURE, CLINICAL, EVERYONE = Look(BLUE, DOT), Look(VERMILION, DOT), Look(GREY, None)


def calibration(findings: FullFindings) -> Iterator[Chart]:
    found = findings.archive.validation.calibration if findings.archive.validation else None
    if not found or not found.groups:
        return
    figures = [
        (g.expected, g.observed.value, g.observed.low, g.observed.high) for g in found.groups
    ]
    expected, observed, lows, highs = table = np.transpose(figures)
    canvas, axis = Canvas(), Axis.around(table.ravel(), 5, 0.05)
    canvas.legend([("A group of samples", SIGNATURE), ("Perfect", GUIDE)])
    titles = "Predicted probability (0 to 1)", "Observed share (0 to 1)"
    if is_response := findings.outcome.kind == "continuous":
        titles = f"Mean predicted {response_of(findings)}", f"Mean observed {response_of(findings)}"
    plot = canvas.plot(axis, axis, titles)
    plot.curve([table.min(), table.max()], [table.min(), table.max()], GUIDE, width=1)
    for at, low, high in zip(expected, lows, highs, strict=True):
        canvas.line(*plot.place(at, [low, high]), BLUE, stroke_width=7, opacity=0.25)
    plot.dots(expected, observed, SIGNATURE)
    about = findings.words.noun if findings.words.order else found.about
    caption = (
        f"Samples that the model had not seen are grouped by what it predicted of {about}. A dot "
        "is what was then observed in a group, and its bar is the 95% interval. Where the "
        "predictions can be taken at their word, the dots lie near the line."
    )
    if not is_response and not findings.tests_the_signature:
        caption += " The signature's scale was set on them, so only the shape is a check."
    yield Chart("calibration", "Calibration", caption, canvas.svg())


def net_benefit(findings: FullFindings) -> Iterator[Chart]:
    if not (rows := findings.archive.validation.net_benefit if findings.archive.validation else []):
        return
    risks = [row.risk for row in rows]
    curves = {
        ("Signature", SIGNATURE): [row.signature for row in rows],
        ("Clinical predictors", CLINICAL): [
            row.clinical for row in rows if row.clinical is not None
        ],
        ("Act on everyone", EVERYONE): [row.treat_all for row in rows],
    }
    top = max(0.01, *(value for own in curves.values() for value in own))
    canvas = Canvas()
    canvas.legend([*(key for key, own in curves.items() if own), ("Act on no one", GUIDE)])
    x, y = (
        Axis.around(np.array([0, *risks]), 5, 0.02),
        Axis.around(np.array([-top / 5, top]), 5, 0.05),
    )
    plot = canvas.plot(
        x, y, ("Risk from which one would act (0 to 1)", "Net benefit, as a share of all samples")
    )
    plot.rule(GUIDE, y=0)
    for (_, look), own in curves.items():
        if own:
            plot.curve(risks, np.where(np.array(own) < -top / 5, np.nan, own), look)
    caption = (
        "Net benefit is the share of samples that are rightly acted on, less those wrongly acted "
        "on at the odds of that risk. The signature helps where its curve is above all the others."
    )
    yield Chart("net-benefit", "Would acting on it help?", caption, canvas.svg())
