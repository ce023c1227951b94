"""From single cells to specimens: a block for each type of cell, and one of the types' shares.

Cells of one donor are not independent, so the specimen is the sample.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.signature import Inputs
from stabcore.base.summing import Summing
from stabcore.data.assay import MANY_FEATURES
from stabcore.data.block_assays import Statement, Statements
from stabcore.data.column_names import is_outcome, namesake, role_of
from stabcore.data.levels import as_known, level_key
from stabcore.intake.blocks import MOST_BLOCKS
from stabcore.intake.cell_sums import sums_by_group
from stabcore.intake.controls import drop_marked_samples
from stabcore.intake.labels import find_field
from stabcore.intake.non_features import set_aside
from stabcore.intake.outcome import choose_outcome
from stabcore.intake.parsing import as_levels
from stabcore.intake.specimens import (
    FEWEST_CELLS,
    about_specimens,
    settles,
    sources,
    specimen_columns,
    specimens_of,
)
from stabcore.intake.tidying import Annotations, check_not_empty, tidy
from stabcore.kernels.arrays import Ints
from stabcore.readers import Limits, Options, RawTable, names
from stabcore.readers.annotations import SampleSheet

COMPOSITION = "composition"
# Two against two is the least that can be compared. A block too small to shuffle is tested as if
# its values were normal, which a gene such as XIST is not, so it needs half the specimens or many.
FEWEST_SPECIMENS, MANY_SPECIMENS = 4, 16
MOST_TYPES = 500
POINTER = "/cell_type"


@dataclass(frozen=True)
class Specimens:
    """What `study_data` takes."""

    table: RawTable
    options: Options
    blocks: list[str]
    assays: Statements


@dataclass(frozen=True)
class Cells:
    """A table of cells, with each one's specimen and type as a place in `ids` and `types`."""

    raw: RawTable
    type_column: str
    columns: list[str]
    ids: list[str]
    types: list[str]
    specimen_of: Ints
    type_of: Ints

    @classmethod
    def of(
        cls, raw: RawTable, type_column: str, columns: list[str], known: Sequence[str] = ()
    ) -> Self:
        """Every cell has a type, which is one of those `known` if any are."""
        types = list(known) or sorted(set(raw.fields[type_column]))
        place = {name: at for at, name in enumerate(types)}
        ids, specimen_of = specimens_of(raw, columns)
        type_of = np.array([place[name] for name in raw.fields[type_column]])
        return cls(raw, type_column, columns, ids, types, specimen_of, type_of)

    @cached_property
    def sizes(self) -> Ints:
        """Specimens × types."""
        shape = len(self.ids), len(self.types)
        places = np.ravel_multi_index((self.specimen_of, self.type_of), shape)
        return np.bincount(places, minlength=shape[0] * shape[1]).reshape(shape)

    def summed(self, blocks: Sequence[str], limits: Limits, are_summed: bool | None) -> RawTable:
        """A row a specimen, with the `blocks` of these types and then the shares.

        By default counts `are_summed`, and other values are averaged.
        """
        raw, chosen = self.raw, [self.types.index(name) for name in blocks]
        shares = self.types if len(self.types) > 1 else []
        width = len(blocks) * len(raw.features)
        limits.check("columns", width)
        limits.check("cells", len(self.ids) * (width + len(shares)))
        block_of = np.full(len(self.types), -1)
        block_of[chosen] = range(len(chosen))
        own = block_of[self.type_of]
        groups = np.where(own < 0, -1, self.specimen_of * len(blocks) + own)
        sums, are_counts = sums_by_group(raw, groups, len(self.ids) * len(blocks))
        are_summed = are_counts if are_summed is None else are_summed
        sizes = self.sizes[:, chosen].reshape(-1, 1)
        sums /= np.where(sizes < FEWEST_CELLS, np.nan, 1 if are_summed else sizes)
        composition = (self.sizes / self.sizes.sum(axis=1, keepdims=True))[:, : len(shares)]
        # Every type has the same genes, so a symbol alone would not say which is meant.
        symbols = raw.feature_labels() or ()
        labels = [symbol and f"{block}:{symbol}" for block in blocks for symbol in symbols]
        fields = about_specimens(raw, self.specimen_of, self.columns)
        fields.pop(self.type_column, None)
        used = {*fields, self.type_column}
        table = replace(
            raw,
            values=np.hstack([sums.reshape(len(self.ids), width), composition]),
            features=[f"{block}:{name}" for block in blocks for name in raw.features]
            + [f"{COMPOSITION}:{name}" for name in shares],
            samples=list(self.ids),
            fields=fields,
            id_column=" and ".join(self.columns),
            metadata=[n for n in (*raw.metadata, *raw.fields) if n not in used],
            about_features={"symbol": labels + [""] * len(shares)} if labels else {},
            left_out=[],  # Those were cells.
            pieces=None,
            is_borrowed=False,
            omits_zeros=False,
            summing=Summing(
                type_column=self.type_column,
                specimen_columns=self.columns,
                types=self.types,
                are_counts=are_counts,
                are_summed=are_summed,
            ),
        )
        self._tell(table, chosen, are_summed)
        return table

    def _tell(self, table: RawTable, chosen: list[int], are_summed: bool) -> None:
        how = "summed" if are_summed else "averaged"
        message = (
            f"{len(self.type_of):,} cells were {how} for each type in {self.type_column!r} and "
            f"each of {len(self.ids):,} specimens. A specimen is the cells that agree in "
            f"{listing(self.columns, 20)}."
        )
        used, raw = {*table.fields, self.type_column}, self.raw
        if others := [
            n for n, texts in raw.fields.items() if n not in used and texts != raw.samples
        ]:
            message += f" The columns in which they differ were left out: {listing(others, 20)}."
        table.note("summed_cells", message, len(self.type_of))
        is_enough = self.sizes.sum(axis=1) >= FEWEST_CELLS
        lacking = (self.sizes[is_enough] < FEWEST_CELLS).sum(axis=0)
        table.warn(
            "missing_block",
            [self.types[at] for at in chosen if lacking[at]],
            f"Some specimens have under {FEWEST_CELLS} cells of these types, and so lack their "
            "blocks: {}.",
        )
        message = f"Specimens with under {FEWEST_CELLS} cells were left out: {{}}."
        table.warn("few_cells", table.keep_samples(is_enough.tolist(), "few_cells"), message)


def study_specimens(
    tables: Mapping[str, RawTable], options: Options, limits: Limits, about: Annotations
) -> Specimens:
    """From a table of cells as it was read. Its sheet may have a row a cell or a row a specimen."""
    raw, sheet = _tidied(tables, options, about, is_study=True)
    drop_marked_samples(raw, options)
    set_aside(raw, options.kept)
    type_column = find_field(raw, options.cell_type or "", "cell_type")
    if not sheet:
        outcome = choose_outcome(raw, options, set(_present(raw, options.chosen_names)))
        options = options.model_copy(update={str(role): name for role, name in outcome.items()})
    for name in _present(raw, options.outcome_names):
        if name == type_column or settles(raw.fields[type_column], raw.fields[name]):
            message = (
                f"The type of a cell settles its {name!r}, so no type has two outcomes to compare. "
                "To find what tells types apart, leave out `cell_type`."
            )
            raise InputError("invalid-field", message, pointer=POINTER, column=name)
    donors = _present(raw, [options.subject or ""]) or sources(raw)
    given = _present(raw, [n for n in options.chosen_names if n != options.sample_ids])
    if not options.outcome_names:  # It may be in the sheet, or here.
        named = filter(is_outcome, sorted(raw.fields))
        given += [n for n in named if not settles(raw.fields[type_column], raw.fields[n])]
    columns = [n for n in specimen_columns(raw, [*donors, *given]) if n != type_column]
    cells = _cells(raw, type_column, donors, columns, options)
    blocks = _types_with_blocks(cells, options)
    table = cells.summed(blocks, limits, _are_summed(raw, options))
    if sheet:
        _join(sheet, table, donors)
    # Cells of one source are paired, even where nothing names a donor.
    if not options.subject and all(role_of(name) != "subject" for name in table.fields):
        shared = [name for name in donors if len(set(table.fields[name])) < len(table.samples)]
        options = options.model_copy(update={"subject": next(iter(shared), None)})
    assay = options.assay or ("counts" if table.summing and table.summing.are_summed else None)
    assays: dict[tuple[str, str | None], Statement] = {
        (name, None): Statement(assay, "declared") for name in blocks if assay
    }
    if len(cells.types) > 1:
        blocks.append(COMPOSITION)
        assays[COMPOSITION, None] = Statement("proportions", "declared")
    return Specimens(table, options.model_copy(update={"assay": None}), blocks, assays)


def new_specimens(
    tables: Mapping[str, RawTable],
    inputs: Inputs,
    options: Options,
    limits: Limits,
    about: Annotations = None,
) -> dict[str, RawTable]:
    """New cells as they were read, summed as those of the signature's study were."""
    if not (study := inputs.cells):
        message = "The signature was not made from single cells, so it takes no `cell_type`."
        raise InputError("invalid-field", message, pointer=POINTER)
    raw, sheet = _tidied(tables, options, about, is_study=False)
    if not (type_column := namesake(options.cell_type or study.type_column, raw.fields)):
        message = (
            "The signature was made from single cells, so new samples are cells too, with their "
            f"types in a column {options.cell_type or study.type_column!r}."
        )
        raise InputError("no-cell_type-column", message, pointer=POINTER)
    wanted = [options.subject or "", *study.specimen_columns, *options.outcome_names]
    shared = list(filter(None, (namesake(name, raw.fields) for name in wanted if name)))
    first = namesake(options.subject or study.specimen_columns[0], raw.fields)
    donors = [first] if first else sources(raw)
    columns = specimen_columns(raw, [*donors, *shared])
    cells = _cells(raw, type_column, donors, columns, options, study.types)
    blocks = [name for name in inputs.blocks if name in study.types]
    present = set(raw.fields[type_column])
    if has_unknown := any(notice.code == "unknown_cell_types" for notice in raw.warnings):
        # A type that is lacking beside an unknown one has most likely been renamed.
        shares = (name.removeprefix("composition:") for name in inputs.features)
        blocks_needed = [*blocks, *(name for name in shares if name in study.types)]
    else:
        blocks_needed = [name for name in blocks if name not in inputs.optional_blocks]
    if absent := [name for name in dict.fromkeys(blocks_needed) if name not in present]:
        message = f"The signature needs cells of the types {listing(absent)}, and there are none."
        message += " Give the other types the study's names, or take their cells out." * has_unknown
        raise InputError("missing-feature", message, pointer=POINTER, column=type_column)
    table = cells.summed(blocks, limits, study.are_summed)
    if table.summing and table.summing.are_counts != study.are_counts:
        kinds = ("counts", "are not") if study.are_counts else ("scaled values", "are counts")
        message = "The signature was made from {}, and these cells' values {}.".format(*kinds)
        raise InputError("invalid-field", f"{message} An h5ad file may have a `layer` of those.")
    if sheet:
        _join(sheet, table, donors)
    return {"": table}


def _tidied(
    tables: Mapping[str, RawTable], options: Options, about: Annotations, is_study: bool
) -> tuple[RawTable, SampleSheet | None]:
    """The one table, and its sheet if that is about specimens and so is still to be joined."""
    raw, *others = tables.values()
    if others:
        message = "Single cells come in one table, whose types become the blocks."
        raise InputError("invalid-field", message, pointer="/blocks")
    if raw.id_column and 2 * len(set(raw.samples)) <= len(raw.samples):
        raw.fields.setdefault(raw.id_column, raw.samples)
    sheet = about if isinstance(about, SampleSheet) else None
    if sheet and raw.id_column is not None and any(sheet.matches(raw.samples)):
        sheet = None
    tidy(raw, options, None if sheet else about, is_study)
    return raw, sheet


def _are_summed(raw: RawTable, options: Options) -> bool | None:
    """A small panel is not normalised, so its sums would follow the number of cells."""
    if len(raw.features) < MANY_FEATURES:
        return False
    return options.assay.endswith("counts") if options.assay else None


def _present(raw: RawTable, wanted: Collection[str]) -> list[str]:
    """Others may be in a sheet about the specimens."""
    fields = {name.casefold(): name for name in raw.fields}
    keys = [name.strip() for name in wanted if name]
    return [n if n in raw.fields else fields[n.casefold()] for n in keys if n.casefold() in fields]


def _cells(
    raw: RawTable,
    type_column: str,
    donors: list[str],
    columns: list[str],
    options: Options,
    known: Sequence[str] = (),
) -> Cells:
    """Without the cells that have no type or no donor, or whose type or donor is to be ignored."""
    if not donors:
        message = (
            "Cells are summed for each specimen, and no column says whose they are. Name the "
            "column of donors or samples in `subject`."
        )
        candidates = [name for name in raw.fields if name != type_column][:100] or None
        raise InputError("no-subject-column", message, pointer="/subject", candidates=candidates)
    ignore = names.folded(options.ignore)
    for name in (type_column, *donors):
        levels = as_levels(raw.fields[name]).values
        unwanted = {level for level in set(levels) if level.casefold() in ignore}
        raw.ignored += sorted(unwanted)
        raw.fields[name] = levels
        raw.keep_samples([level not in unwanted for level in levels], "ignored")
        lacking = raw.keep_samples(list(map(bool, raw.fields[name])), "no_outcome")
        raw.warn("unlabelled_samples", lacking, f"Cells with no {name!r} were left out: {{}}.")
    found = sorted(set(raw.fields[type_column]))
    if len(found) > MOST_TYPES:
        message = f"{type_column!r} has {len(found):,} values; the limit is {MOST_TYPES} types."
        raise InputError("too-large", message, pointer=POINTER, column=type_column)
    titles = names.made_unique([COMPOSITION, *(name.replace(":", "_") for name in found)])[0][1:]
    title_of = dict(zip(found, as_known(titles, known, "") if known else titles, strict=True))
    raw.fields[type_column] = [title_of[name] for name in raw.fields[type_column]]
    if known and (foreign := set(title_of.values()).difference(known)):
        if len(foreign) == len(found):
            message = (
                f"The types are {listing(found)}, and the study's were {listing(list(known))}."
            )
            raise InputError("missing-feature", message, pointer=POINTER, column=type_column)
        raw.keep_samples([name not in foreign for name in raw.fields[type_column]], "ignored")
        message = "Cells of types that the study did not have were left out: {}."
        raw.warn("unknown_cell_types", sorted(foreign), message)
    check_not_empty(raw)
    cells = Cells.of(raw, type_column, columns, known)
    if 2 * len(cells.ids) > len(raw.samples) or cells.sizes.sum(axis=1).max() < FEWEST_CELLS:
        message = (
            f"A specimen is the cells that agree in {listing(columns, 20)}, and that leaves "
            f"{len(cells.ids):,} specimens for {len(raw.samples):,} cells. Each needs "
            f"{FEWEST_CELLS} cells, so only a column about whole specimens can have a role."
        )
        raise InputError("too-few-cells", message, pointer=POINTER)
    return cells


def _types_with_blocks(cells: Cells, options: Options) -> list[str]:
    """The commonest of those that enough of the study's specimens have."""
    sizes = cells.sizes
    for name in _present(cells.raw, [options.label or ""]):
        firsts = np.unique(cells.specimen_of, return_index=True)[1]
        labels = as_levels([cells.raw.fields[name][at] for at in firsts]).values
        wanted = set(map(level_key, options.classes or filter(None, labels)))
        is_studied = [level_key(label) in wanted for label in labels]
        sizes = sizes[is_studied] if any(is_studied) else sizes
    half = (np.count_nonzero(sizes.sum(axis=1) >= FEWEST_CELLS) + 1) // 2
    needed = min(max(FEWEST_SPECIMENS, int(half)), MANY_SPECIMENS)
    is_usable = (sizes >= FEWEST_CELLS).sum(axis=0) >= needed
    commonest = [at for at in np.argsort(-sizes.sum(axis=0), kind="stable") if is_usable[at]]
    if not (blocks := sorted(cells.types[at] for at in commonest[: MOST_BLOCKS - 1])):
        message = (
            f"No type in {cells.type_column!r} has {FEWEST_CELLS} cells in each of "
            f"{needed} specimens. A specimen is the cells that agree in "
            f"{listing(cells.columns, 20)}, and there are {len(sizes):,}."
        )
        raise InputError("too-few-cells", message, pointer=POINTER)
    cells.raw.warn(
        "rare_cell_types",
        [name for name in cells.types if name not in blocks],
        f"These types count only in `{COMPOSITION}`: {{}}. The {MOST_BLOCKS - 1} commonest get a "
        f"block, if {needed} specimens each have {FEWEST_CELLS} cells of them.",
    )
    return blocks


def _join(sheet: SampleSheet, table: RawTable, donors: list[str]) -> None:
    """By the specimens' ids, or by the column of donors that the sheet knows more of."""
    # As a field, the ids follow whichever rows the sheet keeps. No column has this name.
    table.fields["\0"] = table.samples
    choices = [table.samples, *(table.fields[name] for name in donors)]
    table.samples = max(choices, key=lambda ids: sum(sheet.matches(ids)))
    sheet.join(table)
    table.samples = table.fields.pop("\0")
