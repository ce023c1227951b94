"""From a table of any format to samples that are to be scored."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.signature import Inputs
from stabcore.base.vocabulary import Assay
from stabcore.data.column_names import is_sex, namesake, role_of
from stabcore.data.dataset import Dataset
from stabcore.data.feature_names import matches
from stabcore.data.levels import is_absent, level_key, whole
from stabcore.data.table import Column, SampleTable
from stabcore.data.visit_names import one_spelling
from stabcore.intake.blocks import MOST_BLOCKS, joined, qualified
from stabcore.intake.dates import sheet_order
from stabcore.intake.labels import find_field
from stabcore.intake.outcome import choose_outcome, keep_with_outcome, outcome_columns
from stabcore.intake.parsing import AGE_FROM, ages, as_levels, parse_like
from stabcore.intake.tidying import check_ignored
from stabcore.kernels.arrays import dense
from stabcore.readers import names
from stabcore.readers.options import Limits, Options
from stabcore.readers.raw_table import RawTable


@dataclass(frozen=True)
class SamplesToScore:
    dataset: Dataset
    """It has an outcome only if one was asked for."""
    warnings: list[Notice]
    matches: dict[str, str]
    """For each of the study's features that the samples have under another name, that name."""
    assays: dict[str, Assay]
    """By block, where the caller named one."""


def new_samples(
    tables: Mapping[str, RawTable],
    inputs: Inputs,
    options: Options,
    limits: Limits,
    outcome: Mapping[str, str] | None,
    is_partial: bool = False,
    partners: Mapping[str, str] = {},
) -> SamplesToScore:
    """From tidy tables. With the study's `outcome`, its columns by role, the samples need one,
    unless it `is_partial`. `partners` are other names of features, from a feature map."""
    renamed = {
        own: name for raw in tables.values() for name, own in _rename(raw, inputs, partners).items()
    }
    raw = _as_the_study(tables, inputs, limits)
    pairs = [f"{renamed[own]} as {own}" for own in dict.fromkeys(inputs.kept) if own in renamed]
    raw.warn("matched_names", pairs, "These features were matched by another name: {}.")
    check_ignored(raw, options, list(tables))
    read = _partial_outcome if is_partial else _known_outcome
    known = [] if outcome is None else read(raw, options, limits, outcome, inputs)
    if raw.omits_zeros:
        absent = sorted(set(filter(str.isdigit, inputs.features)).difference(raw.features))
        zeros = sparse.csr_array((len(raw.samples), len(absent)))
        raw.values = sparse.hstack([raw.values, zeros], format="csr")
        raw.features += absent
    samples, repeated = names.made_unique(raw.samples)
    message = "These sample ids are repeated: {}. Each repeat was kept, as ID__2, ID__3, …."
    raw.warn("repeated_samples", repeated, message)
    columns = {each.name.casefold(): each for each in _design(raw, inputs, options)}
    for each in _groupings(raw, inputs, known) if known and not is_partial else ():
        own = columns.get(key := each.name.casefold(), each)
        columns[key] = own.model_copy(update={"role": each.role or own.role})
    about = SampleTable(ids=samples, columns=[*known, *columns.values()])
    data = Dataset.unlabelled(raw.values, raw.features, about)
    plain = {name: name.partition(":")[2] if inputs.blocks else name for name in inputs.features}
    found = {n: other for n, own in plain.items() if (other := renamed.get(n, renamed.get(own)))}
    return SamplesToScore(data, raw.warnings, found, _stated(options, inputs))


def _rename(raw: RawTable, inputs: Inputs, partners: Mapping[str, str]) -> dict[str, str]:
    """Give the table's features the study's names, and return those that changed."""
    wanted, labels = inputs.features, inputs.labels
    prefixes = tuple(f"{block}:" for block in inputs.blocks)
    if prefixes and not any(name.startswith(prefixes) for name in raw.features):
        wanted = [name.partition(":")[2] for name in wanted]
        labels = {name.partition(":")[2]: label for name, label in labels.items()}
    own = raw.feature_labels()
    if partners:
        own = list(map(partners.get, raw.features, own or [""] * len(raw.features)))
    found = matches(raw.features, own, wanted, labels)
    raw.features = [found.get(name, name) for name in raw.features]
    return found


def _stated(options: Options, inputs: Inputs) -> dict[str, Assay]:
    stated: dict[str, Any] = dict(each.rsplit("=", 1) for each in options.block_assays)
    if unknown := sorted(stated.keys() - inputs.blocks):
        message = f"The signature has no block {listing(unknown)}."
        raise InputError("unknown-block", message, pointer="/block_assays")
    if options.assay and len(inputs.blocks) > 1:
        message = "The signature has several blocks, so name each one's assay in `block_assays`."
        raise InputError("invalid-field", message, pointer="/assay")
    return stated | ({next(iter(inputs.blocks), ""): options.assay} if options.assay else {})


def _partial_outcome(
    raw: RawTable, options: Options, limits: Limits, in_study: Mapping[str, str], inputs: Inputs
) -> list[Column]:
    """The outcome's columns, if they are named or are the study's, blank where it is not known."""
    present = names.folded(raw.fields)
    wanted = options.outcome_names or [n for role, n in in_study.items() if role != "subject"]
    if not options.outcome_names and not (wanted and present >= names.folded(wanted)):
        return []
    fields = [find_field(raw, name, "label") for name in wanted]
    if all(is_absent(text) for text in raw.fields[fields[0]]):
        return []
    ids = list(map(str, range(len(raw.samples))))
    own = replace(raw, samples=ids, fields=dict(raw.fields), warnings=[])
    columns = []
    for column in _known_outcome(own, options, limits, in_study, inputs):
        texts = dict(zip(own.samples, column.values, strict=True))
        values = [texts.get(each, "") for each in ids]
        columns += [column.model_copy(update={"values": values})] * (column.role != "subject")
    return columns


def _known_outcome(
    raw: RawTable, options: Options, limits: Limits, in_study: Mapping[str, str], inputs: Inputs
) -> list[Column]:
    """The outcome's and the subjects' columns. Samples without an outcome are left out."""
    present = names.folded(raw.fields)
    usual = {role: name for role, name in in_study.items() if name.casefold() in present}
    if options.outcome_names:
        usual = {role: name for role, name in usual.items() if role == "subject"}
    given = options.model_dump(include=set(usual), exclude_none=True)
    options = options.model_copy(update=usual | given)
    fields = choose_outcome(raw, options, taken=set(options.covariates))
    if (event := fields.get("event")) and not options.event_value:
        values = set(inputs.event_values.get(event, ())).intersection(map(whole, raw.fields[event]))
        options = options.model_copy(update={"event_value": sorted(values)})
    keep_with_outcome(raw, fields, options, limits)
    if options.subject:
        name = fields["subject"] = find_field(raw, options.subject, "subject")
        raw.fields[name] = as_levels(raw.fields[name]).values
    return outcome_columns(raw, fields)


def _design(raw: RawTable, inputs: Inputs, options: Options) -> list[Column]:
    """Those of the study's columns that the samples have, each read as the study read it."""
    columns = []
    order = options.date_order or sheet_order(raw.fields.values())
    for name, levels in inputs.columns.items():
        if (field := _field(raw, name.removeprefix(AGE_FROM), inputs)) is None:
            continue
        if name == inputs.subject:
            values = as_levels(raw.fields[field]).values
        elif name.startswith(AGE_FROM):
            values = ages(parse_like(field, raw.fields[field], None, order))
        else:
            pairs = zip(raw.fields[field], raw.numbers(field), strict=True)
            cells = [cell if cell in (levels or ()) else number for cell, number in pairs]
            values = parse_like(field, cells, levels, order, inputs.units.get(name, ""))
        if name == inputs.visit and levels:
            values = one_spelling(values, levels)
        columns.append(Column(name=name, role="covariate", values=values))
    return columns


def _field(raw: RawTable, name: str, inputs: Inputs) -> str | None:
    """Under another spelling of its name, a column of numbers has been taken for a feature."""
    others = set(inputs.columns) - {name}
    if found := namesake(name, raw.fields.keys() - others):
        return found
    used = set(inputs.kept)
    alike = [f for f in raw.features if f[:3].casefold() == name[:3].casefold() and f not in used]
    if found := namesake(name, alike):
        raw.fields[found] = raw.cells(raw.features.index(found))
    return found


def _groupings(raw: RawTable, inputs: Inputs, known: list[Column]) -> Iterator[Column]:
    """The batches and cohorts that a validation compares samples within, and its subgroups."""
    batches, subgroups = (
        {name.casefold() for name in each} for each in (inputs.batches, inputs.subgroups)
    )
    taken, outcome = {each.name for each in known}, list(map(level_key, known[0].values))
    for name, cells in raw.fields.items():
        role, is_batch = role_of(name), name.casefold() in batches
        is_named_so = role in ("batch", "cohort") and 2 * len(set(cells)) <= len(cells)
        # A sheet may hold the classes twice, the second time as `cohort`.
        if name in taken or list(map(level_key, cells)) == outcome:
            continue
        if is_batch or is_named_so:
            role = "cohort" if role == "cohort" else "batch"
            yield Column(name=name, role=role, values=as_levels(cells).values)
        elif is_sex(name) or name.casefold() in subgroups:
            yield Column(name=name, values=as_levels(raw.numbers(name)).values)


def _as_the_study(tables: Mapping[str, RawTable], inputs: Inputs, limits: Limits) -> RawTable:
    """The new samples' tables, whatever they are called, with the features named as the study's."""
    taken: dict[str, dict[str, str]] = {name: {} for name in tables}
    blocks, absent = inputs.blocks, []
    for block in blocks:
        wanted = {name for name in inputs.features if name.startswith(f"{block}:")}
        held = {
            name: [
                f for f in raw.features if qualified(block, f) in wanted and f not in taken[name]
            ]
            for name, raw in tables.items()
        }
        held = {
            name: [] if _is_of_another(own, name, block, inputs) else own
            for name, own in held.items()
        }
        # Copy numbers and expression may be of the same genes, and then only a name can tell.
        merits = {name: (len(own), _likeness(name, block)) for name, own in held.items()}
        best, *ties = (name for name in tables if merits[name] == max(merits.values()))
        if ties and held[best]:
            message = (
                f"The files {listing([best, *ties])} each have the features of the block "
                f"{block!r}. Name each file after its block."
            )
            raise InputError("ambiguous-block", message, pointer="/blocks")
        if not held[best] and block in inputs.optional_blocks:
            absent += sorted(wanted)
        elif not held[best]:
            message = (
                f"The signature needs the blocks {listing(list(blocks), MOST_BLOCKS)}, and no file "
                f"has the features of {block!r}. Send each further file in `blocks`."
            )
            raise InputError("missing-feature", message, pointer="/blocks", column=min(wanted))
        taken[best] |= {feature: qualified(block, feature) for feature in held[best]}
    features = []
    for name, raw in tables.items():
        if blocks or name != next(iter(tables)):
            raw.keep_features([feature in taken[name] for feature in raw.features])
        features += [taken[name].get(feature, feature) for feature in raw.features]
    raw = joined(tables, limits) if len(tables) > 1 else next(iter(tables.values()))
    raw.features = features + absent
    if absent:
        gaps = np.full((len(raw.samples), len(absent)), np.nan)
        raw.values = np.hstack([dense(raw.values), gaps])
    raw.warnings = [notice for notice in raw.warnings if notice.code != "missing_block"]
    raw.warn(
        "missing_block",
        list(dict.fromkeys(name.partition(":")[0] for name in absent)),
        "No file has the features of {}, so the samples are scored as those of the study that "
        "lacked it were. Send each further file in `blocks`.",
    )
    return raw


def _is_of_another(features: list[str], file: str, block: str, inputs: Inputs) -> bool:
    """Whether a file has only a part of the block, and of another has all, or has its name."""
    known = set(inputs.features)

    def share(name: str) -> float:
        size = sum(each.startswith(f"{name}:") for each in known)
        return sum(qualified(name, each) in known for each in features) / max(size, 1)

    own = _likeness(file, block), share(block)
    return own[1] < 1 and any(
        share(other) and (_likeness(file, other), share(other) == 1) > (own[0], False)
        for other in inputs.blocks
        if other != block
    )


def _likeness(file: str, block: str) -> int:
    """How many words the two names share."""
    first, second = (set(re.findall(r"[^\W_]+", name.casefold())) for name in (file, block))
    return len(first & second)
