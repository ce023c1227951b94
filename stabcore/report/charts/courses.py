"""Each listed feature's course over the visits."""

from collections.abc import Iterator

import numpy as np

from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.base import quantile_groups
from stabcore.report.charts.base import Chart
from stabcore.report.charts.outcomes import plots_of
from stabcore.report.charts.samples import table_of
from stabcore.report.charts.svg import Axis, Canvas, facet_letters
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import first_of, labels

MOST_VISITS = 8


def courses(findings: FullFindings) -> Iterator[Chart]:
    projection = findings.archive.record(PROJECTION, Projection)
    if not projection or not projection.courses:
        return
    table = table_of(projection, findings)
    texts = table.texts(table.visit or "") or []
    names, grouping = table.visits, plots_of(table.outcome(), findings).grouping()
    known = np.flatnonzero(list(map(bool, texts)))
    ranks = np.array([names.index(texts[at]) for at in known])
    is_pooled = len(names) > MOST_VISITS
    places = quantile_groups(ranks * 1.0, MOST_VISITS) if is_pooled else ranks
    ticks = labels([names[ranks[places == at].min()] for at in np.unique(places)], 9)
    x = Axis(-0.4, places.max() + 0.4, dict(zip(np.unique(places).tolist(), ticks, strict=True)))
    groups = grouping.codes[known]
    found = [
        [
            _means(np.array(own)[known], places, groups == code)
            for code in range(len(grouping.names))
        ]
        for own in projection.courses.values()
    ]
    canvas, shown = Canvas(), list(map(findings.in_chart, projection.courses))
    canvas.legend(grouping.keys)
    axes = [(x, Axis.around(np.array(each), 3)) for each in found]
    plots = canvas.facets(
        labels(shown, facet_letters(len(shown))), axes, (table.visit or "", "Mean")
    )
    for plot, own in zip(plots, found, strict=True):
        for look, (low, mean, high) in zip(grouping.looks, own, strict=True):
            at = np.flatnonzero(~np.isnan(mean))
            plot.band(at.astype(np.float64), low[at], high[at], look.colour)
            plot.curve(at, mean[at], look)
    yield Chart(
        "courses",
        "The listed features over the visits",
        "Each point is the mean of the preprocessed values, before any adjustment, and the band is "
        "one standard error to each side."
        + " Neighbouring visits are pooled, under the name of the first." * is_pooled
        + first_of(len(shown), len(findings.listed), "features"),
        canvas.svg(),
    )


def _means(values: Floats, places: Ints, members: np.ndarray) -> Floats:
    """3 × visits: the mean less its error, the mean, and the mean plus it. NaN without samples."""
    found = np.full((3, places.max() + 1), np.nan)
    for place in np.unique(places[members]):
        own = values[members & (places == place)]
        found[:, place] = own.mean() + np.array([-1, 0, 1]) * own.std() / np.sqrt(
            max(1, len(own) - 1)
        )
    return found
