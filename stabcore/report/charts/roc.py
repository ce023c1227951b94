"""The ROC curve, with the area and the threshold that the signature is published with."""

import numpy as np
from markupsafe import Markup

from stabcore.analyses.held_out import Fold, roc_curves
from stabcore.base.signature import HeldOut
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.classes.positive import control_first, positive_class
from stabcore.report.charts.base import GUIDE, UNIT
from stabcore.report.charts.svg import BLUE, VERMILION, Canvas, Look, facet_letters
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import decimal, labels, percent, series

CURVE, THRESHOLD = Look(BLUE, None), Look(VERMILION)
TITLES = "Share of the others wrongly called (1 − specificity)", "Share found (sensitivity)"


def roc(findings: FullFindings, record: HeldOut) -> tuple[Markup, str]:
    """The chart, and the sentences that explain it."""
    rule, performance = findings.spec.decision, findings.result.performance
    positive = positive_class(record.columns, rule.positive if rule else None)
    curves, point = _curves(findings, record), _threshold(findings, positive)
    is_single = len(record.columns) == 2
    names = [name for name in control_first(curves) if name == positive or not is_single]
    area = f"AUC {decimal(performance.value)}" if performance and record.roc else ""

    canvas, whose = Canvas(), "Each class against the others"
    if is_single:
        whose = f"Finding {labels([positive or ''], 28)[0]}"
    keys = [(whose + f", {'' if is_single else 'mean '}{area}" * bool(area), CURVE)]
    canvas.legend([*keys, ("Guessing", GUIDE), *[("The threshold", THRESHOLD)] * bool(point)])
    if len(names) < 2:
        plots = [canvas.plot(UNIT, UNIT, TITLES)]
    else:
        short = labels(names, facet_letters(len(names)))
        plots = canvas.facets(short, [(UNIT, UNIT)] * len(names), TITLES)
    for plot, name in zip(plots, names, strict=False):
        plot.curve([0, 1], [0, 1], GUIDE, width=1)
        plot.curve(*curves[name], CURVE)
        if point and name == positive:
            plot.dots(1 - point[1], point[0], THRESHOLD)

    found = f"the {positive} samples" if is_single else "a class's samples"
    text = (
        f"As the threshold on the score is lowered, more of {found} are found, and more of the "
        "others are wrongly taken for them. This ROC curve shows that trade."
    )
    if point:
        text += (
            f" At the signature's threshold, {percent(point[0])} of the {positive} samples are "
            f"found, and {percent(point[1])} of the others are cleared."
        )
        text += " The curve is an average, so that dot may lie beside it." * (
            record.basis != "test_set" or bool(findings.strata)
        )
    return canvas.svg(), f"{text} {_about_the_area(findings, record)}"


def _curves(findings: FullFindings, record: HeldOut) -> dict[str, tuple[Floats, Floats]]:
    """Each class's corners. Where the AUC was lowered for having picked the best of several lists,
    they are drawn in towards guessing by just as much."""
    heights, figure = record.roc or _pooled(record), findings.result.performance
    found = {}
    for name, own in heights.items():
        # Through the middle of each step, which keeps the area.
        xs = np.r_[0, 0, (np.arange(len(own)) + 0.5) / len(own), 1, 1]
        ys = np.r_[0, own[0], own, own[-1], 1]
        if record.roc and figure and figure.value < figure.uncorrected:
            floor = 0.5 * (figure.value >= 0.5)
            kept = (figure.value - floor) / (figure.uncorrected - floor)
            ys = kept * ys + (1 - kept) * 2 * floor * xs
        found[name] = xs, ys
    return found


def _pooled(record: HeldOut) -> dict[str, list[float]]:
    """Before 0.4, only each sample's mean prediction was kept."""
    codes = np.array([record.columns.index(label) for label in record.outcomes["label"]])
    samples = Samples(Classes(record.columns, codes), Design.empty(len(codes)))
    folds = [Fold(np.arange(len(codes)), np.array([record.predictions]))]
    return {name: own.tolist() for name, own in roc_curves(samples, folds).items()}


def _threshold(findings: FullFindings, positive: str | None) -> tuple[float, float] | None:
    """The recorded sensitivity and specificity of the signature's calls."""
    rule = findings.signature.decision if findings.signature else None
    if rule and rule.sensitivity and rule.specificity:
        return rule.sensitivity.value, rule.specificity.value
    calls = validation.calls if (validation := findings.archive.validation) else []
    right = {c.actual == positive: c.share.value for c in calls if c.actual == c.predicted}
    return (right[True], right[False]) if len(right) == 2 and not rule else None


def _about_the_area(findings: FullFindings, record: HeldOut) -> str:
    if not (figure := findings.result.performance) or not record.roc:
        return "It pools each sample's mean score, so its area need not be the report's AUC."
    area = "area under the curve" if len(record.columns) == 2 else "mean area under the curves"
    text = f"The {area} (AUC) is {decimal(figure.value)}, where 0.5 is guessing and 1 is perfect."
    if findings.strata:
        text += f" The curve compares samples only within one {series(findings.strata)}."
    if figure.value < figure.uncorrected:
        text += " Like the AUC, it is lowered for having picked the best of several lists."
    return text
