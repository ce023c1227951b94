"""Stability profiles: each replicate's similarity to the ranking on the whole cohort."""

from collections.abc import Iterator

import numpy as np

from stabcore.base.results import ReplicateId
from stabcore.kernels.ranking import Ranking
from stabcore.measures import MEASURES, Context, Measure
from stabcore.measures.similarity import GivenSimilarity
from stabcore.report.charts.base import Chart
from stabcore.report.charts.svg import Axis, Canvas, Look, facet_letters
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import first_of, labels, metric_title, series
from stabcore.sampling.resampling import FULL

MOST_MEASURES, MOST_SELECTORS, MOST_REPLICATES = 4, 6, 100
# Ranked features to read for one report: a few seconds' worth.
MOST_CELLS = 5_000_000
# The profiles take no measure that looks at the data.
_NO_SIMILARITY = GivenSimilarity(np.empty((0, 0)), 1)


def profiles(findings: FullFindings) -> Iterator[Chart]:
    if not (found := similarities(findings)):
        return
    drawn = {name: len(values) for lines in found.values() for name, values in lines.items()}
    distances = [metric_title(name) for name in found if not MEASURES[name].higher_is_better]
    looks = {name: Look(Look.numbered(at).colour, None) for at, name in enumerate(drawn)}
    canvas = Canvas()
    canvas.legend(
        zip(labels([findings.named(name) for name in drawn], 28), looks.values(), strict=True)
    )
    axes = [
        (Axis.around([0, max(5, values.shape[1] - 1)], 3, 0.02), Axis.around(values, 3))
        for values in (np.array(list(lines.values())) for lines in found.values())
    ]
    titles = labels([metric_title(name) for name in found], facet_letters(len(found)))
    plots = canvas.facets(
        titles, axes, ("Resample, by its number", "Agreement with the selection on all samples")
    )
    for plot, lines in zip(plots, found.values(), strict=True):
        for name, values in lines.items():
            plot.curve(np.arange(len(values)), values, looks[name], width=1)
    yield Chart(
        "stability-profiles",
        "Stability profiles",
        "Each resample's selection is held against the selection on all samples. A stable "
        "selector's line is high and flat"
        + (f"; for {series(distances)}, low and flat." if distances else ".")
        + " Each panel has a scale of its own."
        + first_of(max(drawn.values()), len(findings.replicates), "resamples")
        + first_of(len(drawn), len(findings.selectors), "selectors"),
        canvas.svg(),
    )


def similarities(findings: FullFindings) -> dict[str, dict[str, list[float]]]:
    """By measure and selector. Empty unless the job compared with a reference."""
    measures = [
        MEASURES[name]
        for name in findings.measures
        if not MEASURES[name].uses_similarity and findings.column(name)
    ][:MOST_MEASURES]
    if findings.spec.resampling.compare != "reference" or not (measures and findings.offers_list):
        return {}
    shown = list(dict.fromkeys([findings.selector, *findings.selectors]))[:MOST_SELECTORS]
    index = {name: place for place, name in enumerate(findings.outline.features)}
    context = Context(len(index), _NO_SIMILARITY)
    top = None if any(measure.on == "rankings" for measure in measures) else findings.k
    affordable = max(5, MOST_CELLS // (len(shown) * (top or len(index))))
    replicates = findings.replicates[: min(affordable, MOST_REPLICATES)]
    whole = findings.sample_size == len(findings.outline.samples)

    def ranking(selector: str, replicate: ReplicateId) -> Ranking:
        record = findings.archive.ranking(selector, replicate, top)
        order = np.array([index[name] for name in record.features], dtype=np.int64)
        return Ranking(order, np.array(record.scores))

    def similarity(measure: Measure, *pair: Ranking) -> float:
        lists = [each.order[: findings.k] for each in pair]
        return measure.score(pair if measure.on == "rankings" else lists, context)

    found: dict[str, dict[str, list[float]]] = {measure.name: {} for measure in measures}
    for selector in sorted(shown, key=findings.selectors.index):
        reference = ranking(selector, FULL if whole else f"{FULL}-{findings.sample_size}")
        usable = [
            measure
            for measure in measures
            if any(row.selector == selector for row in findings.column(measure.name))
        ]
        for replicate in replicates:
            own = ranking(selector, replicate)
            for measure in usable:
                values = found[measure.name].setdefault(selector, [])
                values.append(similarity(measure, own, reference))
    return {measure: lines for measure, lines in found.items() if lines}
