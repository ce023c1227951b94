"""Each listed feature's course over the visits."""

from collections.abc import Iterator

import numpy as np

from stabcore.analyses.associations.changes import FollowUp
from stabcore.kernels.arrays import Floats, mean_of_defined
from stabcore.report.charts.base import GUIDE, Chart, as_title, with_column
from stabcore.report.charts.listed import MOST_PLOTS, by_visit, goes_by_change
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.svg import Axis, Canvas, facet_letters
from stabcore.report.findings import FullFindings
from stabcore.report.words.effects import signed_changes
from stabcore.report.words.formatting import first_of, labels


def courses(findings: FullFindings) -> Iterator[Chart]:
    if not (listed := by_visit(findings, MOST_PLOTS)):
        return
    table, follow_up, is_change = listed.table, FollowUp.of(listed.table), goes_by_change(findings)
    grouping, (first, last) = plots_of(table.outcome(), findings).grouping(), follow_up.ends
    values = (follow_up.since_first if is_change else follow_up.levels)(listed.values)
    groups = grouping.codes[follow_up.rows]
    # Features × groups × the three figures × visits.
    found = np.array([_means(values[groups == at]) for at in range(len(grouping.names))])
    found = np.moveaxis(found, 3, 0)
    x = Axis(-0.4, len(follow_up.visits) - 0.6, dict(enumerate(labels(follow_up.visits, 9))))
    canvas, shown = Canvas(), list(map(findings.in_chart, listed.features))
    canvas.legend(grouping.keys)
    plots = canvas.facets(
        labels(shown, facet_letters(len(shown))),
        [(x, Axis.around(each, 3)) for each in found],
        (
            as_title(with_column("visit", table.visit)),
            as_title("change in " * is_change + listed.scale),
        ),
        n_notes=is_change,
    )
    for plot, own in zip(plots, found, strict=True):
        if is_change:
            plot.rule(GUIDE, y=0)
            places = np.linspace(x.low, x.high, 2 * len(own) + 1)[1::2]
            plot.figures_under(0, places, signed_changes(own[:, 1, last]), grouping.colours)
        for look, (low, mean, high) in zip(grouping.looks, own, strict=True):
            at = np.flatnonzero(~np.isnan(mean))
            plot.band(at.astype(np.float64), low[at], high[at], look.colour)
            plot.curve(at, mean[at], look)
    point = "A point is the mean of a group's subjects at that visit."
    if is_change:
        point = (
            f"A point is how far a group's subjects have moved since {table.visit} "
            f"{follow_up.visits[first]}, on average. The figures under a plot are those changes at "
            f"{table.visit} {follow_up.visits[last]}."
        )
    yield Chart(
        "courses",
        "The listed features over the visits",
        f"{point} The band is one standard error to each side, which shows how sure the mean is."
        + " Neighbouring visits are pooled, under the name of the first."
        * (len(follow_up.visits) < len(table.visits))
        + f" {listed.about}"
        + first_of(len(table.ids), len(findings.outline.samples), "samples"),
        canvas.svg(),
    )


def _means(values: Floats) -> Floats:
    """Over the first axis: the mean less its error, the mean, and the mean plus it."""
    means, sizes = mean_of_defined(values), np.isfinite(values).sum(axis=0)
    errors = np.sqrt(mean_of_defined((values - means) ** 2) / np.maximum(1, sizes - 1))
    return np.array([means - errors, means, means + errors])
