"""Which single cells are one specimen, and what is known of each specimen."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from statistics import median

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.data import column_names
from stabcore.data.design import encode
from stabcore.data.levels import without_absent
from stabcore.intake.outcome import choose_outcome
from stabcore.intake.parsing import as_levels
from stabcore.kernels.arrays import Ints
from stabcore.readers import Options, RawTable, names

# A sum of fewer cells is mostly noise.
FEWEST_CELLS = 10


def sources(raw: RawTable) -> list[str]:
    """The columns that are named like donors or specimens, and that many rows share."""
    return [
        name
        for name in sorted(raw.fields)
        if (column_names.role_of(name) == "subject" or column_names.is_specimen(name))
        and 1 < len(set(raw.fields[name])) <= len(raw.samples) / FEWEST_CELLS
    ]


def specimen_columns(raw: RawTable, given: Collection[str]) -> list[str]:
    """Those that were `given`, and any that are named like a source, a visit or a tissue."""
    parts = [n for n in raw.fields if column_names.is_visit(n) or column_names.is_tissue(n)]
    return list(dict.fromkeys([*sources(raw), *given, *sorted(parts)]))


def specimens_of(raw: RawTable, columns: Sequence[str]) -> tuple[list[str], Ints]:
    """The specimens' ids in order, and each cell's place among them.

    An id is made of as few of the columns as tell the specimens apart.
    """
    keys = list(zip(*(as_levels(raw.fields[name]).values for name in columns), strict=True))
    distinct = sorted(set(keys))
    parts = list(zip(*distinct, strict=True))
    ids = [""] * len(distinct)
    for part in [*(each for each in parts if len(set(each)) == len(ids)), *parts]:
        longer = [f"{start} {text}".strip() for start, text in zip(ids, part, strict=True)]
        ids = longer if len(set(longer)) > len(set(ids)) or not any(ids) else ids
    place = {key: at for at, key in enumerate(distinct)}
    return names.made_unique(ids)[0], np.array([place[key] for key in keys])


def about_specimens(raw: RawTable, specimens: Ints, keys: Collection[str]) -> dict[str, list[str]]:
    """The columns in which each specimen's cells agree. Its several lanes or plates are joined."""
    firsts = np.unique(specimens, return_index=True)[1]
    fields, codes = {}, specimens.tolist()
    for name, texts in raw.fields.items():
        own = [texts[at] for at in firsts]
        if name in keys or all(own[at] == text for at, text in zip(codes, texts, strict=True)):
            fields[name] = own
        elif column_names.role_of(name) == "batch":
            levels: list[list[str]] = [[] for _ in firsts]
            for at, text in sorted(set(zip(codes, texts, strict=True))):
                levels[at].append(text)
            fields[name] = [" + ".join(filter(None, each)) for each in levels]
    return fields


def settles(types: Sequence[str], texts: Sequence[str]) -> bool:
    """Whether the cells of each type all have one value, and the types differ in it."""
    return len(set(zip(types, texts, strict=True))) == len(set(types)) and len(set(texts)) > 1


def ask_about_cells(raw: RawTable, options: Options) -> None:
    """Raises InputError where donors have many rows of each of several types of cell."""
    chosen = names.folded(options.chosen_names)
    named = [n for n in raw.fields if column_names.is_cell_type(n) and n.casefold() not in chosen]
    subjects = [n for n in raw.fields if n.casefold() in names.folded([options.subject or ""])]
    if not named or not (columns := [*subjects, *sources(raw)]):
        return
    taken = {name for name in raw.fields if name.casefold() in chosen}
    outcome = choose_outcome(replace(raw, warnings=[]), options, taken)
    donors = encode(raw.fields[columns[0]]).tolist()

    def holds_types(name: str) -> bool:
        types = without_absent(raw.fields[name])
        sizes = Counter(zip(donors, types, strict=True))
        is_outcome = any(settles(types, raw.fields[each]) for each in outcome.values())
        usual = median(sizes[pair] for pair in zip(donors, types, strict=True))
        return len(set(types) - {""}) > 1 and usual >= FEWEST_CELLS and not is_outcome

    if found := list(filter(holds_types, named)):
        message = (
            f"The rows look like single cells, of the types in {listing(found)}. Name that column "
            "in `cell_type` to sum them for each specimen and type, or in `ignore` to study the "
            "rows as they are."
        )
        raise InputError("ambiguous-cells", message, pointer="/cell_type", candidates=found)
