"""From a table of any format to a labelled, audited data set."""

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.layout import Layout, Origin
from stabcore.base.model import listing
from stabcore.base.vocabulary import Assay, Role
from stabcore.data.assay import NEVER_NEGATIVE
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Truth
from stabcore.data.table import FIELDS, Column
from stabcore.kernels.arrays import dense
from stabcore.readers import names
from stabcore.readers.annotations import ClassList, SampleSheet
from stabcore.readers.audit import audit, audit_assay, drop_bookkeeping, drop_non_samples
from stabcore.readers.design import design_of, named_design
from stabcore.readers.labels import label_candidates
from stabcore.readers.near_copies import ask_about_subjects
from stabcore.readers.options import KnownFeatures, Limits, Options
from stabcore.readers.outcome import choose_outcome, keep_with_outcome, outcome_columns
from stabcore.readers.patterns import captured
from stabcore.readers.reading import Reading, preview
from stabcore.readers.table import Table, could_be_classes

MOST_LISTED = 100
HIGHEST_LOGARITHM = 50


def assemble(
    table: Table, options: Options, limits: Limits, about: SampleSheet | ClassList | None = None
) -> Reading:
    prepare(table, options, about)
    named = named_design(table, options)
    outcome = choose_outcome(table, options, taken={name for name, _ in named})
    _check_roles(outcome, named)

    truth = _truth(options)
    keep = {*(options.keep or ()), *(truth.relevant_features if truth else ())}
    drop_bookkeeping(table, keep)
    keep_with_outcome(table, outcome, options, limits)
    _check_not_empty(table)
    audit(table, outcome, keep)
    _check_not_empty(table)

    columns = outcome_columns(table, outcome)
    columns += design_of(table, named, columns)
    used = {table.id_column, *(column.name for column in columns)}
    unused = [n for n, texts in table.fields.items() if n not in used and texts != table.samples]
    samples, subjects = _unique_samples(table, columns, unused)
    dataset = _build(table, samples, [*columns, *subjects], truth, options)
    if not options.assay:
        dataset = _with_declared_assay(dataset, table.assay)
        audit_assay(table, dataset.outline)
    if table.format == "arff":
        message = "These attributes are words, and not numbers, and so are no features: {}."
        table.warn("unused_attributes", unused, message)

    def origin(name: str) -> Origin:
        return Origin(source="annotations" if name in table.annotated else "file", name=name)

    layout = Layout(
        format=table.format,
        vendor=table.vendor,
        orientation=table.orientation,
        sheet=table.sheet,
        sample_ids=None if table.id_column is None else Origin(source="file", name=table.id_column),
        **{column.role: origin(column.name) for column in columns if column.role != "covariate"},
        covariates=[origin(column.name) for column in columns if column.role == "covariate"],
        metadata=[name for name in (*table.metadata, *unused) if name not in used][:MOST_LISTED],
        ignored=table.ignored[:MOST_LISTED],
        label_candidates=[n for n in label_candidates(table) if n not in used][:MOST_LISTED],
        preview=preview(dataset),
    )
    return Reading(dataset, layout, table.warnings)


def prepare(table: Table, options: Options, about: SampleSheet | ClassList | None) -> None:
    """Join the annotations, leave out what is to be ignored, and give each feature its own name."""
    # A CLS file counts a sample that is to be ignored, but not a column that never was one.
    if isinstance(about, ClassList) and len(about.labels) == len(table.samples):
        about.join(table)
        about = None
    _ignore_samples(table, options)
    if about:
        about.join(table)
    _ignore_variables(table, options)
    _check_not_empty(table)
    _blank_missing(table, options)
    drop_non_samples(table)
    _check_not_empty(table)
    if options.label_pattern:
        _label_by_pattern(table, options.label_pattern)
    table.features, repeated = names.made_unique(table.features)
    message = "These feature names are repeated: {}. Each repeat was kept, as NAME__2, NAME__3, …."
    table.warn("repeated_features", repeated, message)


def _blank_missing(table: Table, options: Options) -> None:
    table.blank([*options.missing, "-inf"])
    # Zero may mean "not detected", and still be a class.
    if codes := names.folded(options.missing) - {"0"}:
        for name, texts in table.fields.items():
            table.fields[name] = ["" if text.casefold() in codes else text for text in texts]


def _label_by_pattern(table: Table, pattern: str) -> None:
    table.label = "class in the id"
    table.fields[table.label] = captured(pattern, table.samples, "label_pattern")
    if not could_be_classes(table.fields[table.label]):
        message = (
            f"`label_pattern` finds no classes in {listing(table.samples)}. Put the part of an id "
            "that is its class in brackets, as in ^([A-Za-z]+)."
        )
        raise InputError("no-label-column", message, pointer="/label_pattern")


def _with_declared_assay(dataset: Dataset, assay: Assay | None) -> Dataset:
    """A format's assay holds unless the values have been logged or normalised since."""
    outline = dataset.outline
    if not assay or outline.assay in ("proportions", "binary"):
        return dataset
    highest = np.nanmax(dense(dataset.values[:10]), initial=0)
    is_logged = assay in ("counts", "intensities") and highest < HIGHEST_LOGARITHM
    is_counted = assay == "proportions" and highest > 100
    if is_logged or is_counted or (assay in NEVER_NEGATIVE and outline.minimum < 0):
        return dataset
    return dataset.with_assay(assay)


def _check_roles(outcome: dict[Role, str], design: list[tuple[str, Role]]) -> None:
    for name, role in design:
        if name in outcome.values() and role == "covariate":
            message = f"{name!r} is the outcome, so it cannot be a covariate too."
            raise InputError("invalid-field", message, pointer="/covariates", column=name)


def _unique_samples(
    table: Table, columns: list[Column], unused: list[str]
) -> tuple[list[str], list[Column]]:
    """The ids, and the subjects that their repeats make if there are no others."""
    roles = {column.role: column.values for column in columns}
    samples, repeated = names.made_unique(table.samples)
    message = "These sample ids are repeated: {}. Each repeat was kept, as ID__2, ID__3, …"
    subjects = []
    if repeated and "subject" not in roles:
        subjects = [Column(name="subject", role="subject", values=table.samples)]
        message += ", and stays with the first in every split"
    elif "subject" not in roles:
        unnamed = [name for name in unused if not names.role_of(name)]
        ask_about_subjects(table, unnamed, roles.get("label"))
    table.warn("repeated_samples", repeated, f"{message}.")
    return samples, subjects


def _build(
    table: Table, samples: list[str], columns: list[Column], truth: Truth | None, options: Options
) -> Dataset:
    if table.format == "json":
        # Its lists have no names of their own, so jobs know them by their roles.
        columns = [
            c if c.role == "covariate" else c.model_copy(update={"name": c.role}) for c in columns
        ]
    try:
        return Dataset.build(
            table.values,
            features=table.features,
            samples=samples,
            columns=columns,
            truth=truth,
            assay=options.assay,
        )
    except InputError as error:
        # These point into a JSON upload. Name the form's field and the file's column instead.
        column = next((c for c in columns if error.pointer == f"/{FIELDS[c.role]}"), None)
        if table.format != "json" and column and column.role != "covariate":
            error.column, error.pointer = column.name, f"/{column.role}"
        elif table.format != "json" and error.pointer in ("/values", "/features"):
            error.pointer = None
        raise


def _ignore_samples(table: Table, options: Options) -> None:
    if options.ignore and table.id_column is not None:
        ignore = names.folded(options.ignore)
        table.ignored += table.keep_samples(
            [each.casefold() not in ignore for each in table.samples]
        )


def _ignore_variables(table: Table, options: Options) -> None:
    if not (ignore := names.folded(options.ignore)):
        return
    ignored = table.keep_features([name.casefold() not in ignore for name in table.features])
    ignored += [name for name in (*table.fields, *table.metadata) if name.casefold() in ignore]
    table.fields = {name: texts for name, texts in table.fields.items() if name not in ignored}
    table.metadata = [name for name in table.metadata if name not in ignored]
    table.ignored += ignored
    if unknown := [
        name for name in options.ignore if names.folded([name]) - names.folded(table.ignored)
    ]:
        message = f"There is no column or row {listing(unknown)} to ignore."
        raise InputError("unknown-column", message, pointer="/ignore")


def _check_not_empty(table: Table) -> None:
    if not table.samples or not table.features:
        aside = [*table.metadata, *table.fields, *table.ignored]
        message = f"No {'features' if table.samples else 'samples'} with numbers were found."
        message += f" Read as text or left out: {listing(aside)}." if aside else ""
        raise InputError("empty-dataset", message)


def _truth(known: KnownFeatures) -> Truth | None:
    if not known.true_features:
        if known.relevant_features:
            message = "relevant_features needs true_features beside it."
            raise InputError("missing-field", message, pointer="/true_features")
        return None
    relevant = [*known.true_features, *(known.relevant_features or [])]
    return Truth(
        true_features=list(dict.fromkeys(known.true_features)),
        relevant_features=list(dict.fromkeys(relevant)),
    )
