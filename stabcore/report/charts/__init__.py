"""The report's charts. Each function yields those that the study has the records for."""

from collections.abc import Iterator
from itertools import islice

from stabcore.report.charts import (
    courses,
    decision,
    forest,
    heat_map,
    lengths,
    profiles,
    samples,
    second,
    selection_map,
    selectors,
    sets,
    volcano,
)
from stabcore.report.charts.base import Chart
from stabcore.report.findings import FullFindings


def leading(findings: FullFindings) -> Iterator[Chart]:
    """The one chart of the first screen, if the study has any. `CHARTS` does not repeat it."""
    return islice(_of_the_data(findings), 1)


def _following(findings: FullFindings) -> Iterator[Chart]:
    return islice(_of_the_data(findings), 1, None)


def _of_the_data(findings: FullFindings) -> Iterator[Chart]:
    """The most telling first. Groups show in single features, and other outcomes in predictions."""
    first = [courses.courses, samples.features, samples.held_out]
    if not (findings.outcome.class_sizes or findings.words.order):
        first.reverse()
    for draw in (*first, heat_map.heat_map, volcano.volcano, samples.principal_components):
        yield from draw(findings)


# By the slug of the section that shows them, in its order.
CHARTS = {
    "data": (lengths.lengths, _following),
    "second": (second.effects, second.scores),
    "pathways": (sets.best_sets,),
    "test": (decision.calibration, decision.net_benefit),
    "cohorts": (forest.forest,),
    "choice": (
        selectors.performance_against_k,
        selectors.stability_against_k,
        selectors.side_by_side,
        selection_map.selection_map,
        selectors.stability_against_sample_size,
        selectors.forecast,
        profiles.profiles,
    ),
}
