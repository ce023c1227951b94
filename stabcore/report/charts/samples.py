"""Charts with a mark for each sample: predictions, listed features and principal components."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.data.table import SampleTable
from stabcore.report.charts.base import Chart
from stabcore.report.charts.outcomes import SampleGroups, plots_of
from stabcore.report.charts.svg import Axis, Canvas
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import counted, first_of, percent, series


def held_out(findings: FullFindings) -> Iterator[Chart]:
    if not (record := findings.archive.held_out):
        return
    plots = plots_of(findings.outcome.parse(record.outcomes, record.samples), findings)
    pooled = ""
    if findings.strata and not findings.is_earlier:
        score = findings.outcome.performance.title
        pooled = (
            f" The chart pools all samples, whereas the {score} compares them only within each "
            f"{series(findings.strata)}."
        )
    models = (
        f"Each training set picked its own top {findings.k:,} with "
        f"{findings.titles[findings.selector]} and fitted its own model, so none is of the very "
        "list that this report gives."
    )
    if findings.tests_the_signature:
        models = "They are the locked signature's."
    yield Chart(
        "held-out",
        "Predictions for unseen samples",
        f"{plots.held_out_caption} The predictions were made {findings.tested_on(record.basis)}. "
        f"{models}{pooled}",
        plots.held_out(np.array(record.predictions), record.columns),
    )


def features(findings: FullFindings) -> Iterator[Chart]:
    projection = findings.archive.record(PROJECTION, Projection)
    if not projection or not projection.values:
        return
    table, about = table_of(projection, findings), "Values are preprocessed"
    about += f", and adjusted for {series(findings.terms)}." if findings.terms else "."
    about += " They are not taken within subjects, as the tests are." * bool(findings.pairing)
    rows = np.arange(len(table.ids))
    if findings.verdict and findings.verdict.pattern == "change":
        # All of a subject's samples hold its change.
        _, firsts, sizes = np.unique(table.get("subject") or table.ids, True, return_counts=True)
        rows = np.sort(firsts[sizes > 1])
        about += " Here a sample stands for a subject who came back, and the value is their change."
    plots = plots_of(table.take(rows.tolist()).outcome(), findings)
    yield Chart(
        "features",
        f"The listed features and {findings.words.noun}",
        f"{plots.features_caption} {about}"
        + first_of(len(projection.values), len(findings.listed), "features")
        + first_of(len(table.ids), len(findings.outline.samples), "samples"),
        plots.features(
            {
                findings.in_chart(name): np.array(values)[rows]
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
        plots_of(outcome, findings),
        first_of(len(outcome), len(findings.outline.samples), "samples"),
    )
    by = outcome.wording.noun.removeprefix("the ")
    if findings.spec.contrast:
        by = next(column.name for column in table.columns if column.role in outcome.roles)
    yield Chart(
        "components",
        f"The samples, by {by}",
        "These are the first two principal components of "
        f"{counted(projection.n_features, 'feature')}, chosen for varying most and without a look "
        f"at the outcome. A few markers need not show here.{some}",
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


def table_of(projection: Projection, findings: FullFindings) -> SampleTable:
    row_of = {sample: row for row, sample in enumerate(findings.outline.samples)}
    return findings.outline.table.take(row_of[sample] for sample in projection.samples)


def _scatter(projection: Projection, grouping: SampleGroups, findings: FullFindings) -> Markup:
    """A report gets shared, so only the samples that it names show their ids under the pointer."""
    named = {each.sample for each in findings.result.suspects}
    canvas, shares, samples = Canvas(), projection.shares, projection.samples
    scores = np.array(projection.components)
    canvas.legend(grouping.keys)
    first, second = (f"Component {at} ({percent(share)})" for at, share in enumerate(shares, 1))
    plot = canvas.plot(Axis.around(scores[0]), Axis.around(scores[1]), (first, second))
    for sample, code, x, y in zip(samples, grouping.codes, *plot.place(*scores), strict=True):
        canvas.markers(x, y, grouping.looks[code], sample * (sample in named), opacity=0.8)
    return canvas.svg()
