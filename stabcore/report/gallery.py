"""Which pictures of the data a study has, and how to read each."""

import json
from collections.abc import Iterator

import numpy as np

from stabcore.analyses.archive import Archive
from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.base.results import LEVEL
from stabcore.base.signature import Cohorts, HeldOut
from stabcore.data.table import SampleTable
from stabcore.outcomes import Outcome
from stabcore.report import charts, sample_charts
from stabcore.report.answer import BASES
from stabcore.report.exhibits import Exhibit, first_of
from stabcore.report.findings import Findings
from stabcore.report.sample_charts import Grouping
from stabcore.report.views import view_of
from stabcore.report.wording import capital, counted, series

MOST_IN_FOREST = 12
# Features × cohorts that fit a printed page.
MOST_INTERVALS = 64


def gallery(
    findings: Findings, archive: Archive, outcome: Outcome, listed: list[str]
) -> list[Exhibit]:
    projection, held_out = archive.record(PROJECTION, Projection), archive.held_out
    return [
        *(_held_out(held_out, outcome) if held_out else ()),
        *(_features(findings, archive, projection, len(listed)) if projection else ()),
        *_volcano(findings, archive, outcome, listed),
        *(_components(findings, archive, projection) if projection else ()),
    ]


def forest(cohorts: Cohorts, outcome: Outcome) -> Exhibit | None:
    items = cohorts.items[:MOST_INTERVALS]
    n_listed = len(items[0].effects)
    n_shown = min(n_listed, MOST_IN_FOREST, MOST_INTERVALS // len(items))
    if not n_shown:
        return None
    effects = [[(e.effect, e.low, e.high) for e in item.effects[:n_shown]] for item in items]
    about = "" if not outcome.class_names else " It is that of the class named in the list."
    return Exhibit(
        "forest",
        "Each feature in each cohort",
        f"A mark is the feature's effect in one cohort, with its 95% interval.{about} A feature "
        "that holds everywhere has all its marks on one side of the dotted line of no effect."
        + first_of(n_shown, n_listed, "listed features")
        + first_of(len(items), len(cohorts.items), "cohorts"),
        charts.forest(
            [each.feature for each in items[0].effects[:n_shown]],
            [item.cohort for item in items],
            np.array(effects, dtype=float).swapaxes(0, 1),
            capital(outcome.wording.standardized_effect),
            view_of(outcome).effect_is_ratio,
        ),
    )


def _held_out(held_out: HeldOut, outcome: Outcome) -> Iterator[Exhibit]:
    view = view_of(outcome.parse(held_out.outcomes, held_out.samples))
    yield Exhibit(
        "held-out",
        "Predictions for unseen samples",
        f"{view.held_out_reading} The predictions were made {BASES[held_out.basis]}. They are "
        "those of the linear model on the winning list, with no correction for picking it.",
        view.held_out(np.array(held_out.predictions), held_out.columns),
    )


def _volcano(
    findings: Findings, archive: Archive, outcome: Outcome, listed: list[str]
) -> Iterator[Exhibit]:
    tests, verdict = archive.associations, findings.verdict
    if not verdict or verdict.p_value is None or not len(tests):
        return
    sides = json.loads(tests.column("sides").tobytes())
    effects, title = view_of(outcome).signed(
        tests.column("effect"), tests.column("higher_in"), sides
    )
    if not np.isfinite(effects + tests.column("p_value")).any():
        return
    wanted = set(listed)
    rows = {name: row for row, name in enumerate(archive.outline.features) if name in wanted}
    found = tests.column("q_value") <= LEVEL
    count = f"{found.sum():,} of" if found.any() else "None of"
    yield Exhibit(
        "volcano",
        "Every feature's test",
        f"A dot is a feature: further out is a larger effect, and higher is stronger evidence. "
        f"{count} the {len(tests):,} tested {'passes' if found.sum() < 2 else 'pass'} a false "
        "discovery rate of 5%.",
        sample_charts.volcano(
            effects, tests.column("p_value"), found, {name: rows[name] for name in listed}, title
        ),
    )


def _features(
    findings: Findings, archive: Archive, projection: Projection, n_listed: int
) -> Iterator[Exhibit]:
    if not projection.values:
        return
    outcome, adjusted = _table_of(projection, archive).outcome(), findings.spec.covariates
    view = view_of(outcome)
    yield Exhibit(
        "features",
        f"The listed features and {outcome.wording.noun}",
        f"{view.features_reading} Values are preprocessed"
        + (f", and adjusted for {series(adjusted)}." if adjusted else ".")
        + first_of(len(projection.values), n_listed, "features")
        + first_of(len(outcome), len(archive.outline.samples), "samples"),
        view.features({name: np.array(values) for name, values in projection.values.items()}),
    )


def _table_of(projection: Projection, archive: Archive) -> SampleTable:
    row_of = {sample: row for row, sample in enumerate(archive.outline.samples)}
    return archive.outline.table.take(row_of[sample] for sample in projection.samples)


def _components(findings: Findings, archive: Archive, projection: Projection) -> Iterator[Exhibit]:
    if len(projection.components) < 2:
        return
    table = _table_of(projection, archive)
    outcome = table.outcome()
    view, some = view_of(outcome), first_of(len(outcome), len(archive.outline.samples), "samples")
    scores = np.array(projection.components)
    yield Exhibit(
        "components",
        f"The samples, by {outcome.wording.noun.removeprefix('the ')}",
        f"These are the first two principal components of {counted(projection.n_features, 'feature')}"
        ", chosen for varying most and without a look at the outcome. A few markers need not "
        f"show here.{some}",
        sample_charts.components(scores, projection.shares, projection.samples, view.grouping()),
    )
    for column in filter(None, (table.column("batch"), table.column("cohort"))):
        if column.role == "cohort" and column.name in (findings.spec.covariates or ()):
            reading = "The same samples. Each cohort has been put on one scale, so they should mix."
        else:
            reading = (
                f"The same samples, before any adjustment. Clusters here are due to the "
                f"{column.role}, or to what goes with it."
            )
        yield Exhibit(
            f"components-by-{column.role}",
            f"The samples, by {column.name}",
            reading,
            sample_charts.components(
                scores, projection.shares, projection.samples, Grouping.of(column.values)
            ),
        )
