"""Charts with a mark for each sample: predictions, listed features and principal components."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.data.table import SampleTable
from stabcore.report.charts.base import Chart
from stabcore.report.charts.outcomes import Grouping, plots_of
from stabcore.report.charts.svg import Axis, Canvas
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import BASES, counted, first_of, percent, series


def held_out(findings: FullFindings) -> Iterator[Chart]:
    if not (record := findings.archive.held_out):
        return
    plots = plots_of(findings.outcome.parse(record.outcomes, record.samples))
    yield Chart(
        "held-out",
        "Predictions for unseen samples",
        f"{plots.held_out_caption} The predictions were made {BASES[record.basis]}. They are "
        "those of the linear model on the winning list, with no correction for picking it.",
        plots.held_out(np.array(record.predictions), record.columns),
    )


def features(findings: FullFindings) -> Iterator[Chart]:
    projection = findings.archive.record(PROJECTION, Projection)
    if not projection or not projection.values:
        return
    outcome, adjusted = table_of(projection, findings).outcome(), findings.spec.covariates
    plots = plots_of(outcome)
    yield Chart(
        "features",
        f"The listed features and {outcome.wording.noun}",
        f"{plots.features_caption} Values are preprocessed"
        + ", summed up as each subject's change"
        * bool(findings.verdict and findings.verdict.pattern == "change")
        + (f", and adjusted for {series(adjusted)}." if adjusted else ".")
        + first_of(len(projection.values), len(findings.listed), "features")
        + first_of(len(outcome), len(findings.outline.samples), "samples"),
        plots.features(
            {
                findings.labels.beside(name): np.array(values)
                for name, values in projection.values.items()
            }
        ),
    )


def principal_components(findings: FullFindings) -> Iterator[Chart]:
    projection = findings.archive.record(PROJECTION, Projection)
    if not projection or len(projection.components) < 2:
        return
    table = table_of(projection, findings)
    outcome = table.outcome()
    plots, some = (
        plots_of(outcome),
        first_of(len(outcome), len(findings.outline.samples), "samples"),
    )
    yield Chart(
        "components",
        f"The samples, by {outcome.wording.noun.removeprefix('the ')}",
        "These are the first two principal components of "
        f"{counted(projection.n_features, 'feature')}, chosen for varying most and without a look "
        f"at the outcome. A few markers need not show here.{some}",
        _scatter(projection, plots.grouping()),
    )
    for column in filter(None, (table.column("batch"), table.column("cohort"))):
        if column.role == "cohort" and column.name in (findings.spec.covariates or ()):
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
            _scatter(projection, Grouping.of(column.values)),
        )


def table_of(projection: Projection, findings: FullFindings) -> SampleTable:
    row_of = {sample: row for row, sample in enumerate(findings.outline.samples)}
    return findings.outline.table.take(row_of[sample] for sample in projection.samples)


def _scatter(projection: Projection, grouping: Grouping) -> Markup:
    """A sample shows its name under the pointer."""
    canvas, shares, samples = Canvas(), projection.shares, projection.samples
    scores = np.array(projection.components)
    canvas.legend(grouping.keys)
    first, second = (f"Component {at} ({percent(share)})" for at, share in enumerate(shares, 1))
    plot = canvas.plot(Axis.around(scores[0]), Axis.around(scores[1]), (first, second))
    for sample, code, x, y in zip(samples, grouping.codes, *plot.place(*scores), strict=True):
        canvas.markers(x, y, grouping.looks[code], sample, opacity=0.8)
    return canvas.svg()
