"""The first step for every table: join its sheet, and leave out what is no part of the data."""

from collections.abc import Collection

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.data import column_names
from stabcore.data.levels import could_be_classes
from stabcore.intake.audit import drop_non_samples
from stabcore.intake.blocks import qualified
from stabcore.intake.codes import blank_codes, blank_codes_in_fields
from stabcore.intake.computed import drop_computed
from stabcore.intake.controls import drop_marked_features
from stabcore.intake.label_choices import parts_of_texts
from stabcore.readers import names
from stabcore.readers.annotations import ClassList, SampleSheet
from stabcore.readers.options import Options
from stabcore.readers.patterns import captured
from stabcore.readers.raw_table import RawTable

Annotations = SampleSheet | ClassList | None


def tidy(raw: RawTable, options: Options, about: Annotations, is_study: bool = True) -> None:
    """Join the annotations, and leave out what is to be ignored or is no sample.

    Outside a study, whether a sample is scored does not depend on the others.
    """
    # A CLS file counts a sample that is to be ignored, but not a column that never was one.
    if isinstance(about, ClassList) and len(about.labels) == len(raw.samples):
        about.join(raw)
        about = None
    _ignore_samples(raw, options)
    if about:
        about.join(raw)
    _ignore_variables(raw, options)
    check_not_empty(raw)
    tidy_features(raw, options)
    drop_non_samples(raw)
    if is_study:
        drop_computed(raw, options)
    check_not_empty(raw)
    if options.label_pattern:
        _label_by_pattern(raw, options.label_pattern, options.label)


def tidy_features(raw: RawTable, options: Options) -> None:
    """Leave out controls, give each feature its own name, and make missing what is coded so."""
    keep = options.kept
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


def _label_by_pattern(raw: RawTable, pattern: str, label: str | None) -> None:
    """In the column `label`, if this table has one, and else in the ids."""
    column = label and column_names.namesake(label.strip(), raw.fields)
    texts = raw.fields[column] if column else raw.samples
    classes = captured(pattern, texts, "label_pattern")
    if not could_be_classes(classes):
        message = f"`label_pattern` finds no classes in {listing(texts)}."
        choices = parts_of_texts(raw, column)
        raise InputError("no-label-column", message, pointer="/label_pattern", choices=choices)
    raw.label = column or "class in the id"
    raw.fields[raw.label] = classes


def _ignore_samples(raw: RawTable, options: Options) -> None:
    if options.ignore and raw.id_column is not None:
        ignore = names.folded(options.ignore)
        wanted = [each.casefold() not in ignore for each in raw.samples]
        raw.ignored += raw.keep_samples(wanted, "ignored")


def _ignore_variables(raw: RawTable, options: Options) -> None:
    if not (ignore := names.folded(options.ignore)):
        return
    ignored = raw.keep_features([name.casefold() not in ignore for name in raw.features])
    ignored += [name for name in (*raw.fields, *raw.metadata) if name.casefold() in ignore]
    raw.fields = {name: texts for name, texts in raw.fields.items() if name not in ignored}
    raw.metadata = [name for name in raw.metadata if name not in ignored]
    raw.ignored += ignored


def check_ignored(raw: RawTable, options: Options, blocks: Collection[str]) -> None:
    gone = names.folded([*raw.ignored, *(qualified(b, n) for b in blocks for n in raw.ignored)])
    if unknown := [name for name in options.ignore if names.folded([name]) - gone]:
        message = f"There is no column or row {listing(unknown)} to ignore."
        raise InputError("unknown-column", message, pointer="/ignore")


def check_not_empty(raw: RawTable) -> None:
    if not raw.samples or not raw.features:
        aside = [*raw.metadata, *raw.fields, *raw.ignored]
        message = f"No {'features' if raw.samples else 'samples'} with numbers were found."
        message += f" Read as text or left out: {listing(aside)}." if aside else ""
        raise InputError("empty-dataset", message)
