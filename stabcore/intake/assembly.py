"""From tables of any format to a data set: one path for one table, for blocks and for cohorts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Assay
from stabcore.data.block_assays import Statement, Statements
from stabcore.data.column_names import role_of
from stabcore.data.dataset import Dataset
from stabcore.data.levels import as_known
from stabcore.data.outline import Truth
from stabcore.data.table import FIELDS, Column, SampleTable
from stabcore.intake.audit import audit
from stabcore.intake.blocks import for_block, in_block, joined, qualified, split
from stabcore.intake.cells import study_specimens
from stabcore.intake.columns import decide_columns, declared_roles
from stabcore.intake.controls import drop_marked_samples
from stabcore.intake.labels import find_field
from stabcore.intake.non_features import set_aside
from stabcore.intake.outcome import choose_outcome, keep_with_outcome
from stabcore.intake.reading import Reading, reading_of
from stabcore.intake.sets import in_columns, with_sets
from stabcore.intake.specimens import ask_about_cells
from stabcore.intake.tidying import Annotations, check_ignored, check_not_empty, tidy
from stabcore.intake.visits import with_visits
from stabcore.readers import names
from stabcore.readers.annotations import SampleSheet
from stabcore.readers.options import KnownFeatures, Limits, Options
from stabcore.readers.raw_table import RawTable
from stabcore.rivals import examine, is_derived


def assemble(
    tables: Mapping[str, RawTable], options: Options, limits: Limits, about: Annotations = None
) -> Reading:
    """From a table a block, or from one table with an empty name. It uses up the tables."""
    reading = (_of_cells if options.cell_type else _of_samples)(tables, options, limits, about)
    given = {name: value for name, value in options.model_dump(mode="json").items() if value}
    return replace(reading, options=given)


def _of_samples(
    tables: Mapping[str, RawTable], options: Options, limits: Limits, about: Annotations
) -> Reading:
    for name, raw in tables.items():
        own = for_block(options, name)
        with in_block(name):
            tidy(raw, own, about)
            drop_marked_samples(raw, own)
            set_aside(raw, own.kept)
            check_not_empty(raw)
        about = about if isinstance(about, SampleSheet) else None
    blocks, collections = list(filter(None, tables)), list(in_columns(tables))
    raw = joined(tables, limits) if blocks else tables[""]
    if blocks and isinstance(about, SampleSheet):
        about.note_absent(raw, raw.samples)
    check_ignored(raw, options, blocks)
    if not blocks:
        ask_about_cells(raw, options)
    stated: Statements = {
        (n, None): Statement(raw.assay, "vendor") for n, raw in tables.items() if raw.assay
    }
    reading = study_data(raw, options, limits, blocks, stated)
    return with_sets(reading, collections, must_match=False)


def _of_cells(
    tables: Mapping[str, RawTable], options: Options, limits: Limits, about: Annotations
) -> Reading:
    found = study_specimens(tables, options, limits, about)
    check_ignored(found.table, options, ())
    reading = study_data(found.table, found.options, limits, found.blocks, found.assays)
    return with_sets(reading, list(in_columns({"": next(iter(tables.values()))})), must_match=False)


def study_data(
    raw: RawTable, options: Options, limits: Limits, blocks: Sequence[str], stated: Statements
) -> Reading:
    """Decide the outcome, each column and each assay of a tidy table, and examine its rivals."""
    derived = [name for name in options.covariates if is_derived(name) and name not in raw.fields]
    others = [name for name in options.covariates if name not in derived]
    options = options.model_copy(update={"covariates": others})
    declared = declared_roles(raw, options)
    visits = [find_field(raw, options.visit, "visit")] if options.visit else []
    outcome = choose_outcome(raw, options, taken={*visits, *(name for name, _ in declared)})
    for name in (name for name, role in declared if role == "covariate"):
        if name in outcome.values():
            message = f"{name!r} is the outcome, so it cannot be a covariate too."
            raise InputError("invalid-field", message, pointer="/covariates", column=name)
    # A sample may well have been run on several lanes.
    needed = {*outcome.values(), *visits, *(name for name, role in declared if role != "batch")}
    for name in (name for name in raw.unsettled if name in raw.fields):
        if name in needed or role_of(name) in ("subject", "covariate"):
            raise raw.unsettled[name]
    keep_with_outcome(raw, outcome, options, limits)
    check_not_empty(raw)
    audit(raw, outcome, options.kept | {qualified(b, n) for b in blocks for n in options.kept})
    check_not_empty(raw)
    if not (blocks or stated or options.assay):
        blocks = split(raw)
    table = _with_unique_ids(raw, decide_columns(raw, options, outcome))
    try:
        dataset = Dataset.build(
            raw.values,
            features=raw.features,
            feature_labels=raw.feature_labels(),
            table=with_visits(table, raw, options),
            blocks=Counter(name.partition(":")[0] for name in raw.features if blocks),
            truth=_truth(options, raw.features, blocks),
            assay={**stated, **_declared_assays(options, blocks, table)},
        )
    except InputError as error:
        # It points at a list, such as `labels`. Name the option and the column instead.
        for role in set(FIELDS) - {"covariate"}:
            if error.pointer == f"/{FIELDS[role]}" and (column := table.column(role)):
                error.column, error.pointer = column.name, f"/{role}"
        raise
    return reading_of(raw, *examine(dataset, derived))


def _with_unique_ids(raw: RawTable, columns: list[Column]) -> SampleTable:
    """Where no column names subjects, the repeats of an id are one."""
    samples, repeated = names.made_unique(raw.samples)
    table = SampleTable(
        ids=samples,
        columns=columns,
        event_values=raw.event_values,
        cells=raw.summing,
        left_out=Counter(why for _, why in raw.left_out),
        wider_sheet=raw.wider_sheet,
    )
    message = "These sample ids are repeated: {}. Each repeat was kept, as ID__2, ID__3, …"
    if repeated and not table.column("subject"):
        reason = "Some sample ids are repeated."
        table = table.with_columns(
            [
                Column(
                    name="subject", role="subject", values=raw.samples, source="ids", reason=reason
                )
            ]
        )
        message += ", and stays with the first in every split"
    raw.warn("repeated_samples", repeated, f"{message}.")
    return table


def _declared_assays(options: Options, blocks: Sequence[str], table: SampleTable) -> Statements:
    first = next(iter(blocks), "")
    found: dict[tuple[str, str | None], str] = (
        {(first, None): options.assay} if options.assay else {}
    )
    for kind, known in (("block", blocks), ("cohort", sorted(set(table.get("cohort") or ())))):
        for name, _, assay in (each.rpartition("=") for each in getattr(options, f"{kind}_assays")):
            (name,) = as_known([name], known, "")
            if name not in known:
                message = f"There is no {kind} {listing([name])}."
                pointer, candidates = f"/{kind}_assays", list(known) or None
                raise InputError(f"unknown-{kind}", message, pointer=pointer, candidates=candidates)
            found[(name, None) if kind == "block" else (first, name)] = assay
    return {place: Statement(cast(Assay, assay), "declared") for place, assay in found.items()}


def _truth(known: KnownFeatures, features: list[str], blocks: Sequence[str]) -> Truth | None:
    """A name without its block stands for that feature in any block."""
    if not known.true_features:
        if known.relevant_features:
            message = "relevant_features needs true_features beside it."
            raise InputError("missing-field", message, pointer="/true_features")
        return None
    present = set(features)

    def found(given: list[str]) -> list[str]:
        spelled = (
            sorted(present & {qualified(b, name) for b in blocks}) or [name] for name in given
        )
        return list(dict.fromkeys(name for own in spelled for name in own))

    relevant = [*known.true_features, *(known.relevant_features or [])]
    return Truth(true_features=found(known.true_features), relevant_features=found(relevant))
