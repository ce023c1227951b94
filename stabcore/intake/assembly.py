"""From a table of any format to a labelled, audited data set."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import cast

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.layout import Layout, Origin
from stabcore.base.model import listing
from stabcore.base.vocabulary import Assay, Role
from stabcore.data.assay import NEVER_NEGATIVE
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Truth
from stabcore.data.table import FIELDS, Column
from stabcore.intake.audit import audit, audit_assay, drop_bookkeeping, drop_non_samples
from stabcore.intake.blocks import joined, qualified, split
from stabcore.intake.codes import HIGHEST_LOGARITHM, blank_codes, blank_codes_in_fields
from stabcore.intake.controls import drop_marked_features, drop_marked_samples
from stabcore.intake.design import design_of, named_design, unassigned, visit_column
from stabcore.intake.labels import find_field, label_candidates
from stabcore.intake.outcome import choose_outcome, keep_with_outcome, outcome_columns
from stabcore.intake.reading import Reading, preview
from stabcore.intake.strays import set_aside, stray_columns
from stabcore.kernels.arrays import dense
from stabcore.readers import names
from stabcore.readers.annotations import ClassList, SampleSheet
from stabcore.readers.options import KnownFeatures, Limits, Options
from stabcore.readers.patterns import captured
from stabcore.readers.raw_table import RawTable, could_be_classes
from stabcore.rivals import examine

MOST_LISTED = 100


def assemble(
    raw: RawTable, options: Options, limits: Limits, about: SampleSheet | ClassList | None = None
) -> Reading:
    """Choose the outcome, the design and the assay, and audit the rest. It uses up `raw`."""
    prepare(raw, options, about)
    check_ignored(raw, options)
    drop_marked_samples(raw, options)
    return _assemble(raw, options, limits)


def assemble_blocks(
    tables: Mapping[str, RawTable],
    options: Options,
    limits: Limits,
    about: SampleSheet | ClassList | None = None,
) -> Reading:
    """The same for a table a block. What is no feature is told in each table by itself."""
    for name, raw in tables.items():
        own = for_block(options, name)
        with in_block(name):
            prepare(raw, own, about)
            drop_marked_samples(raw, own)
            strays = stray_columns(raw, own.keep or ())
            raw.fields |= strays
            drop_bookkeeping(raw, {*(own.keep or ()), *(own.true_features or ())})
            set_aside(raw, strays)
            _check_not_empty(raw)
        about = about if isinstance(about, SampleSheet) else None
    raw = joined(tables, limits)
    check_ignored(raw, options)
    return _assemble(raw, options, limits)


def for_block(options: Options, name: str) -> Options:
    """A feature may be named with its block or without."""
    lists = {field: getattr(options, field) for field in ("ignore", "keep", "true_features")}
    plain = {f: own and [n.removeprefix(f"{name}:") for n in own] for f, own in lists.items()}
    return options.model_copy(update=plain)


@contextmanager
def in_block(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"In the block {name!r}: {error}",)
        raise


def _assemble(raw: RawTable, options: Options, limits: Limits) -> Reading:
    named = named_design(raw, options)
    visits = [find_field(raw, options.visit, "visit")] if options.visit else []
    outcome = choose_outcome(raw, options, taken={*visits, *(name for name, _ in named)})
    _check_roles(outcome, named)

    truth = _truth(options)
    keep = {*(options.keep or ()), *(truth.relevant_features if truth else ())}
    keep |= {qualified(block, name) for block in raw.blocks for name in keep}
    strays = {} if raw.blocks else stray_columns(raw, keep)
    raw.fields |= strays
    if not raw.blocks:
        drop_bookkeeping(raw, keep)
    keep_with_outcome(raw, outcome, options, limits)
    _check_not_empty(raw)
    audit(raw, outcome, keep)
    set_aside(raw, strays)
    _check_not_empty(raw)
    if not (raw.blocks or raw.assay or options.assay):
        split(raw)

    columns = outcome_columns(raw, outcome)
    columns += design_of(raw, named, columns)
    clinical = {find_field(raw, name, "clinical") for name in options.clinical}
    columns = [each.model_copy(update={"clinical": each.name in clinical}) for each in columns]
    used = {raw.id_column, *(column.name for column in columns)}
    unused = [n for n, texts in raw.fields.items() if n not in used and texts != raw.samples]
    samples, subjects = _unique_samples(raw, columns)
    dataset = _with_assays(
        _build(raw, samples, [*columns, *subjects], unused, options), raw, options
    )
    inferred = {column.name for column in columns} - {name for name, _ in named}
    dataset, notices = examine(dataset, inferred, assay_is_known=bool(options.assay))
    if dataset.outline.blocks[0].uneven_levels:
        raw.warnings = [each for each in raw.warnings if each.code != "raw_counts"]
    raw.warnings += notices
    idle = set(unused) - {dataset.outline.table.visit}
    for code, fields, message in raw.if_unused:
        raw.warn(code, [name for name in fields if name in idle], message)

    def origin(name: str) -> Origin:
        return Origin(source="annotations" if name in raw.annotated else "file", name=name)

    layout = Layout(
        format=raw.format,
        vendor=raw.vendor,
        orientation=raw.orientation,
        sheet=raw.sheet,
        sample_ids=None if raw.id_column is None else Origin(source="file", name=raw.id_column),
        **{column.role: origin(column.name) for column in columns if column.role != "covariate"},
        visit=origin(visit) if (visit := dataset.outline.table.visit) else None,
        covariates=[origin(column.name) for column in columns if column.role == "covariate"],
        metadata=[name for name in (*raw.metadata, *unused) if name not in (*used, visit)][
            :MOST_LISTED
        ],
        ignored=raw.ignored[:MOST_LISTED],
        label_candidates=[n for n in label_candidates(raw) if n not in used][:MOST_LISTED],
        preview=preview(dataset),
    )
    return Reading(dataset, layout, raw.warnings)


def prepare(raw: RawTable, options: Options, about: SampleSheet | ClassList | None) -> None:
    """Join the annotations, and leave out what is to be ignored or is no sample."""
    # A CLS file counts a sample that is to be ignored, but not a column that never was one.
    if isinstance(about, ClassList) and len(about.labels) == len(raw.samples):
        about.join(raw)
        about = None
    _ignore_samples(raw, options)
    if about:
        about.join(raw)
    _ignore_variables(raw, options)
    _check_not_empty(raw)
    tidy_features(raw, options)
    drop_non_samples(raw)
    _check_not_empty(raw)
    if options.label_pattern:
        _label_by_pattern(raw, options.label_pattern)


def tidy_features(raw: RawTable, options: Options) -> None:
    """Leave out controls, give each feature its own name, and make missing what is coded so."""
    keep = {
        *(options.keep or ()),
        *(options.true_features or ()),
        *(options.relevant_features or ()),
    }
    drop_marked_features(raw, keep)
    raw.features, repeated = names.made_unique(raw.features)
    message = "These feature names are repeated: {}. Each repeat was kept, as NAME__2, NAME__3, …."
    raw.warn("repeated_features", repeated, message)
    raw.blank([*options.missing, "-inf"])
    # Zero may mean "not detected", and still be a class.
    if codes := names.folded(options.missing) - {"0"}:
        for name, texts in raw.fields.items():
            raw.fields[name] = ["" if text.casefold() in codes else text for text in texts]
    blank_codes(raw, keep)
    blank_codes_in_fields(raw, {*keep, *options.classes})


def _label_by_pattern(raw: RawTable, pattern: str) -> None:
    raw.label = "class in the id"
    raw.fields[raw.label] = captured(pattern, raw.samples, "label_pattern")
    if not could_be_classes(raw.fields[raw.label]):
        message = (
            f"`label_pattern` finds no classes in {listing(raw.samples)}. Put the part of an id "
            "that is its class in brackets, as in ^([A-Za-z]+)."
        )
        raise InputError("no-label-column", message, pointer="/label_pattern")


def _named_assays(raw: RawTable, options: Options) -> dict[str, Assay]:
    """By the block's name, which is empty where there is one."""
    pairs = (each.rpartition("=") for each in options.block_assays)
    found = {name: cast(Assay, assay) for name, _, assay in pairs}
    if unknown := sorted(found.keys() - raw.blocks.keys()):
        message = f"There is no block {listing(unknown)}."
        known = list(raw.blocks) or None
        raise InputError("unknown-block", message, pointer="/block_assays", candidates=known)
    return ({next(iter(raw.blocks), ""): options.assay} if options.assay else {}) | found


def _with_assays(dataset: Dataset, raw: RawTable, options: Options) -> Dataset:
    """For each block whose assay nobody named, its format's, and a word where it is in doubt."""
    named, blocks = _named_assays(raw, options), []
    for number, block in enumerate(dataset.outline.blocks):
        if block.name not in named:
            own = _with_declared_assay(dataset.block(number), raw.blocks.get(block.name, raw.assay))
            audit_assay(raw, own)
            (block,) = own.outline.blocks
        blocks.append(block)
    return Dataset(dataset.outline.model_copy(update={"blocks": blocks}), dataset.values)


def _with_declared_assay(dataset: Dataset, assay: Assay | None) -> Dataset:
    """A format's assay holds unless the values have been logged or normalised since."""
    outline = dataset.outline
    if not assay or outline.assay in ("proportions", "binary"):
        return dataset
    first = dense(dataset.values[:10])
    positive = first[first > 0]
    highest = positive.max(initial=0)
    is_logged = assay in ("counts", "intensities") and highest < HIGHEST_LOGARITHM
    is_unlogged = assay in ("proportions", "log_intensities") and highest > 100
    # Estimated counts have fractions, but those of genes without shared reads are whole.
    is_scaled = assay.endswith("counts") and 5 * np.count_nonzero(positive % 1 == 0) < len(positive)
    is_stray = assay == "intensities" and outline.blocks[0].is_mostly_positive
    is_centred = assay in NEVER_NEGATIVE and outline.minimum < 0 and not is_stray
    if is_logged or is_unlogged or is_scaled or is_centred:
        return dataset
    return dataset.with_assay(assay)


def _check_roles(outcome: dict[Role, str], design: list[tuple[str, Role]]) -> None:
    for name, role in design:
        if name in outcome.values() and role == "covariate":
            message = f"{name!r} is the outcome, so it cannot be a covariate too."
            raise InputError("invalid-field", message, pointer="/covariates", column=name)


def _unique_samples(raw: RawTable, columns: list[Column]) -> tuple[list[str], list[Column]]:
    """The ids, and the subjects that their repeats make if there are no others."""
    roles = {column.role for column in columns}
    samples, repeated = names.made_unique(raw.samples)
    message = "These sample ids are repeated: {}. Each repeat was kept, as ID__2, ID__3, …"
    subjects = []
    if repeated and "subject" not in roles:
        subjects = [Column(name="subject", role="subject", values=raw.samples)]
        message += ", and stays with the first in every split"
    raw.warn("repeated_samples", repeated, f"{message}.")
    return samples, subjects


def _build(
    raw: RawTable,
    samples: list[str],
    columns: list[Column],
    unused: list[str],
    options: Options,
) -> Dataset:
    others, sizes = unassigned(raw, unused, columns), Counter[str]()
    if raw.blocks:
        sizes.update(name.partition(":")[0] for name in raw.features)
    try:
        return Dataset.build(
            raw.values,
            features=raw.features,
            feature_labels=raw.feature_labels(),
            samples=samples,
            columns=columns,
            unassigned=others,
            visit=visit_column(raw, options, columns, others),
            blocks=sizes,
            truth=_in_blocks(_truth(options), raw),
            assay=_named_assays(raw, options),
        )
    except InputError as error:
        # It points at a list, such as `labels`. Name the option and the column instead.
        column = next((c for c in columns if error.pointer == f"/{FIELDS[c.role]}"), None)
        if column and column.role != "covariate":
            error.column, error.pointer = column.name, f"/{column.role}"
        raise


def _ignore_samples(raw: RawTable, options: Options) -> None:
    if options.ignore and raw.id_column is not None:
        ignore = names.folded(options.ignore)
        raw.ignored += raw.keep_samples([each.casefold() not in ignore for each in raw.samples])


def _ignore_variables(raw: RawTable, options: Options) -> None:
    if not (ignore := names.folded(options.ignore)):
        return
    ignored = raw.keep_features([name.casefold() not in ignore for name in raw.features])
    ignored += [name for name in (*raw.fields, *raw.metadata) if name.casefold() in ignore]
    raw.fields = {name: texts for name, texts in raw.fields.items() if name not in ignored}
    raw.metadata = [name for name in raw.metadata if name not in ignored]
    raw.ignored += ignored


def check_ignored(raw: RawTable, options: Options) -> None:
    gone = names.folded([*raw.ignored, *(qualified(b, n) for b in raw.blocks for n in raw.ignored)])
    if unknown := [name for name in options.ignore if names.folded([name]) - gone]:
        message = f"There is no column or row {listing(unknown)} to ignore."
        raise InputError("unknown-column", message, pointer="/ignore")


def _check_not_empty(raw: RawTable) -> None:
    if not raw.samples or not raw.features:
        aside = [*raw.metadata, *raw.fields, *raw.ignored]
        message = f"No {'features' if raw.samples else 'samples'} with numbers were found."
        message += f" Read as text or left out: {listing(aside)}." if aside else ""
        raise InputError("empty-dataset", message)


def _in_blocks(truth: Truth | None, raw: RawTable) -> Truth | None:
    """A name without its block stands for that feature in any block."""
    if not truth or not raw.blocks:
        return truth
    known = set(raw.features)

    def found(name: str) -> list[str]:
        return sorted(known.intersection(qualified(block, name) for block in raw.blocks)) or [name]

    return Truth(**{field: [f for name in own for f in found(name)] for field, own in truth})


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
