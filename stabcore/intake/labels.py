"""Choose the column of classes, and keep the samples that have one."""

from collections import Counter

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.data import column_names
from stabcore.data.levels import could_be_classes, is_absent, spellings_of, whole
from stabcore.intake.label_choices import likeliest_first, partition, parts_of_texts, whole_columns
from stabcore.readers import names
from stabcore.readers.cells import is_number
from stabcore.readers.options import Limits, Options
from stabcore.readers.raw_table import RawTable, numbered

MOST_CANDIDATES = 100
MOST_NUMBERED_CLASSES = 5
# Beyond these, columns of small whole numbers are the data, and no hint of a coded label.
MOST_CODED, MOST_CODES = 10, 5


def find_field(raw: RawTable, name: str, role: str) -> str:
    """The field that a user means, whatever its letter case."""
    wanted = name.strip()
    if wanted in raw.fields:
        return wanted
    for field in raw.fields:
        if field.casefold() == wanted.removesuffix(":").casefold():
            return field
    choices = (label_candidates(raw) if role == "label" else []) or list(raw.fields)
    choices = [choice for choice in choices if choice][:MOST_CANDIDATES]
    raise InputError(
        f"no-{role.removesuffix('s')}-column",
        f"There is no column or row {name!r}."
        + (f" Choose from {listing(choices, 20)}." if choices else ""),
        pointer=f"/{role}",
        candidates=choices or None,
    )


def label_candidates(raw: RawTable) -> list[str]:
    ids = raw.id_column, raw.annotation_id_column
    return [
        name
        for name, texts in raw.fields.items()
        if name not in ids
        and not column_names.is_design(name)
        and not (name in raw.unsettled and all(" + " in text for text in texts))
        and could_be_classes(texts)
    ]


def choose_label(raw: RawTable, options: Options, taken: set[str]) -> str:
    if raw.label in raw.fields:
        return str(raw.label)
    fitting = [name for name in label_candidates(raw) if name not in taken]
    fitting = [name for name in fitting if not names.describes_features(name)]
    if any(map(column_names.is_outcome, fitting)):
        fitting = [name for name in fitting if not column_names.is_metadata(name)]
    else:
        for name in filter(column_names.is_outcome, raw.features[:1] + raw.features[-1:]):
            if not raw.annotated and all(map(column_names.role_of, fitting)):
                raise _continuous_question(name)
        # These are asked about once they are chosen.
        fitting = [name for name in raw.fields if _is_response(raw, name)] or fitting
    # A cohort or a sex is the label only if nothing else could be.
    fitting = (
        [name for name in fitting if not column_names.role_of(name)]
        or [name for name in fitting if column_names.role_of(name) == "cohort"]
        or fitting
    )
    ids = raw.id_column, raw.annotation_id_column
    plain = [name for name in raw.fields if column_names.is_class(name) and name not in ids]
    plain = [name for name in plain if name in fitting] or plain
    candidates = plain or likeliest_first(raw, fitting)
    is_conventional = bool(candidates and column_names.is_outcome(candidates[0]))
    coded = [] if is_conventional or raw.annotated else _coded_features(raw)
    if len({partition(raw.fields[name]) for name in candidates}) == 1 and not coded:
        if not is_conventional:
            message = "The classes were taken from {}, the only column or row that could hold them."
            raw.warn("inferred_label", candidates[:1], message)
        return candidates[0]
    if candidates := [*candidates, *coded][:MOST_CANDIDATES]:
        message = (
            f"The classes could be in {listing(candidates, 20)}. Name one in the field `label`."
        )
        choices = [*whole_columns(raw, candidates), *parts_of_texts(raw)[:2]]
        raise InputError(
            "ambiguous-label", message, pointer="/label", candidates=candidates, choices=choices
        )
    # One class alone is refused later, by its name.
    if named := [name for name in raw.fields if column_names.is_outcome(name) and name not in ids]:
        return named[0]
    message = (
        "No column or row looks like classes. Name the outcome in the field `label`, `response`, "
        "or `time` and `event`, send a sample sheet in `annotations`, or give a "
        "`label_pattern` for the sample ids."
    )
    raise InputError("no-label-column", message, pointer="/label", choices=parts_of_texts(raw))


def keep_labelled(raw: RawTable, label: str, options: Options, limits: Limits) -> None:
    """Leave out the samples that have no class, or one that was not asked for."""
    labels = raw.fields[label]
    wanted = [whole(name.strip()) for name in options.classes]
    labels = raw.fields[label] = _one_spelling(raw, list(map(whole, labels)), wanted)
    absent = set(filter(is_absent, set(labels)))
    if label not in raw.annotated:
        absent -= raw.real_levels
    if unknown := [name for name in wanted if name not in labels]:
        present = sorted(set(labels) - {""})[:MOST_CANDIDATES]
        message = f"There is no class {listing(unknown)}. The classes are {listing(present, 20)}."
        raise InputError("unknown-class", message, pointer="/classes", candidates=present)
    raw.warn(
        "unlabelled_samples",
        raw.keep_samples([text not in absent or text in wanted for text in labels], "no_outcome"),
        "Samples with no label were left out: {}.",
    )
    if wanted:
        raw.keep_samples([text in wanted for text in raw.fields[label]], "other_class")
    else:
        _drop_controls(raw, label)
        if _are_many_numbers(raw, label, may_be_codes=bool(options.label)):
            raise _continuous_question(label)
    _check_classes(raw, label, limits)


def _one_spelling(raw: RawTable, labels: list[str], wanted: list[str]) -> list[str]:
    spelling = spellings_of(labels, wanted)
    raw.warn(
        "labels_differ_in_case",
        [f"{name} = {kept}" for name, kept in spelling.items() if name != kept],
        "Labels that differ only in letter case or a full stop were made one class: {}. Name "
        "both in `classes` to keep them apart.",
    )
    return [spelling[name] for name in labels]


def _drop_controls(raw: RawTable, label: str) -> None:
    controls = {name for name in set(raw.fields[label]) if names.is_control(name)}
    if len(set(raw.fields[label]) - controls) > 1:
        raw.keep_samples([text not in controls for text in raw.fields[label]], "control")
        message = "Samples labelled {} were left out as quality controls. `classes` can keep them."
        raw.warn("control_samples", sorted(controls), message)


def _is_response(raw: RawTable, name: str) -> bool:
    return bool(column_names.is_outcome(name)) and _are_many_numbers(raw, name)


def _are_many_numbers(raw: RawTable, name: str, may_be_codes: bool = False) -> bool:
    texts = [text for text in raw.numbers(name) if not is_absent(text)]
    levels = set(texts)
    if not all(map(is_number, levels)):
        return False
    codes = (set(numbered(len(levels), start)) for start in (0, 1))
    if (
        (may_be_codes or column_names.is_class(name))
        and levels in codes
        and len(texts) >= 3 * len(levels)
    ):
        return False
    return len(levels) > MOST_NUMBERED_CLASSES or len(levels) == len(texts) > 3


def _continuous_question(name: str) -> InputError:
    message = (
        f"{name!r} holds many different numbers. If it is a continuous outcome, give it as "
        "`response`. If the numbers are classes, list them in `classes`."
    )
    return InputError("ambiguous-outcome", message, pointer="/response", candidates=[name])


def _check_classes(raw: RawTable, label: str, limits: Limits) -> None:
    sizes = Counter(raw.fields[label])
    if not sizes:
        raise InputError("no-label-column", f"No sample has a {label!r}.", pointer="/label")
    if len(sizes) > limits.classes or len(sizes) == len(raw.samples) > 3:
        message = (
            f"{label!r} has {len(sizes):,} different values in {len(raw.samples):,} samples, so "
            f"it holds no classes: {listing(list(sizes))}. The limit is {limits.classes} classes."
        )
        choices = parts_of_texts(raw, label)
        raise InputError(
            "too-many-classes", message, pointer="/label", column=label, choices=choices
        )
    if sizes[label] > 1 and label not in raw.annotated and not column_names.is_outcome(label):
        message = f"{label!r} is both a column's name and one of its values. Is the header missing?"
        raise InputError("no-header", message, pointer="/file", column=label)


def _coded_features(raw: RawTable) -> list[str]:
    """Features that could be classes written as numbers."""
    if sparse.issparse(raw.values):
        return []
    spread = np.fmax.reduce(raw.values) - np.fmin.reduce(raw.values)
    coded = []
    for at in np.flatnonzero(np.isin(spread, range(1, MOST_CODES))):
        column = raw.values[:, at]
        levels = np.unique(column[~np.isnan(column)])
        if not (levels % 1).any() and len(levels) <= len(column) / 2:
            coded.append(raw.features[at])
        if len(coded) > MOST_CODED:
            return []
    return coded
