"""Charts with a mark for each sample: predictions, listed features and principal components."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.report.charts.base import Chart
from stabcore.report.charts.listed import MOST_PLOTS, listed_values, table_of
from stabcore.report.charts.outcomes import SampleGroups, plots_of
from stabcore.report.charts.svg import Axis, Canvas
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import counted, first_of, percent


def held_out(findings: FullFindings) -> Iterator[Chart]:
    if not (record := findings.archive.held_out):
        return
    plots = plots_of(findings.outcome.parse(record.outcomes, record.samples), findings)
    svg, explained = plots.held_out(findings, record)
    models = (
        f"Each time, the top {findings.k:,} were picked anew and a model was fitted without the "
        "samples that it then predicted. So they test the way in which the list was made."
    )
    if findings.tests_the_signature:
        models = "They are the locked signature's."
    yield Chart(
        "held-out",
        "Predictions for unseen samples",
        f"{explained} The predictions were made {findings.tested_on(record.basis)}. {models}",
        svg,
    )


def features(findings: FullFindings) -> Iterator[Chart]:
    if not (listed := listed_values(findings, MOST_PLOTS)):
        return
    names = list(map(findings.in_chart, listed.features))
    svg, explained = plots_of(listed.table.outcome(), findings).features(names, listed)
    n_samples = len(findings.outline.samples)
    yield Chart(
        "features",
        f"The listed features and {findings.words.noun}",
        f"{explained} {listed.about.lstrip()}".rstrip()
        + ("" if listed.is_change else first_of(len(listed.table.ids), n_samples, "samples")),
        svg,
    )


def principal_components(findings: FullFindings) -> Iterator[Chart]:
    projection = findings.archive.record(PROJECTION, Projection)
    if not projection or len(projection.components) < 2:
        return
    table = table_of(projection.samples, findings)
    outcome = table.outcome()
    plots, some = (
        plots_of(outcome, findings),
        first_of(len(outcome), len(findings.outline.samples), "samples"),
    )
    by = outcome.wording.noun.removeprefix("the ")
    if findings.spec.contrast:
        by = next(column.name for column in table.columns if column.role in outcome.roles)
    yield Chart(
        "components",
        f"The samples, by {by}",
        "A mark is a sample, and samples that are alike lie close together. The axes are the first "
        "two principal components, which are the two blends of features that tell samples apart "
        f"most. They are made of the {counted(projection.n_features, 'feature')} that vary most, "
        "without a look at the outcome, so a few markers need not show here."
        + " For this chart alone, missing values are filled in." * bool(findings.outline.n_missing)
        + some,
        _scatter(projection, plots.grouping(), findings),
    )
    for column in filter(None, (table.column("batch"), table.column("cohort"))):
        if column.role == "cohort" and findings.design.cohorts:
            caption = "The same samples. Each cohort has been put on one scale, so they should mix."
        else:
            caption = (
                f"The same samples, before any adjustment. Clusters here are due to the "
                f"{column.role}, or to what goes with it."
            )
        yield Chart(
            f"components-by-{column.role}",
            f"The samples, by {column.name}",
            caption,
            _scatter(projection, SampleGroups.of(column.values), findings),
        )


def _scatter(projection: Projection, grouping: SampleGroups, findings: FullFindings) -> Markup:
    """A report gets shared, so only the samples that it names show their ids under the pointer."""
    named = {each.sample for each in findings.result.suspects}
    canvas, shares, samples = Canvas(), projection.shares, projection.samples
    scores = np.array(projection.components)
    canvas.legend(grouping.keys)
    first, second = (
        f"Component {at} ({percent(share)} of the variance)" for at, share in enumerate(shares, 1)
    )
    plot = canvas.plot(Axis.around(scores[0]), Axis.around(scores[1]), (first, second))
    for sample, code, x, y in zip(samples, grouping.codes, *plot.place(*scores), strict=True):
        canvas.markers(x, y, grouping.looks[code], sample * (sample in named), opacity=0.8)
    return canvas.svg()
