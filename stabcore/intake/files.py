"""Take in a file, or one for each block, as a study's data or as samples to be scored."""

from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from typing import Any

from stabcore.base.errors import InputError
from stabcore.intake.assembly import (
    assemble,
    assemble_blocks,
    check_ignored,
    for_block,
    in_block,
    prepare,
)
from stabcore.intake.blocks import MOST_BLOCKS, block_names, for_signature
from stabcore.intake.new_samples import NewSamples, known_outcome, new_samples
from stabcore.intake.reading import Reading
from stabcore.readers import LIMITS, File, Limits, Options, RawTable, read_block, read_raw
from stabcore.readers.annotations import ClassList, SampleSheet


def read_table(
    file: File,
    annotations: File | None = None,
    *,
    blocks: Sequence[File] = (),
    file_names: Sequence[str] = (),
    limits: Limits = LIMITS,
    **fields: Any,
) -> Reading:
    """Read a table of any supported format, its sample sheet, and further `blocks` of features.

    Each is a path or a seekable binary file, which is left open. A block is named after its file,
    or after its entry in `file_names`, which starts with that of `file`. `fields` are those of
    `Options`.
    """
    options = Options(**fields)
    tables, about = _read([file, *blocks], file_names, annotations, options, limits)
    try:
        if blocks:
            return assemble_blocks(tables, options, limits, about)
        return assemble(next(iter(tables.values())), options, limits, about)
    except InputError as error:
        if error.pointer in ("/values", "/features"):
            error.pointer = None  # A file comes with no such fields.
        raise


def read_samples(
    file: File,
    annotations: File | None = None,
    *,
    features: Sequence[str],
    of_blocks: Sequence[str] = (),
    columns: Sequence[str] = (),
    outcome: Mapping[str, str] | None = None,
    blocks: Sequence[File] = (),
    file_names: Sequence[str] = (),
    limits: Limits = LIMITS,
    **fields: Any,
) -> NewSamples:
    """Read samples that are to be scored, with or without an outcome.

    A study's `features`, which are `of_blocks`, show which way round a table is. Those of its
    design's `columns` that the files have come along as covariates; give them in the study's order.
    With the study's `outcome`, its columns by role, the samples must have one, there or wherever an
    upload finds it.
    """
    plain = [name.partition(":")[2] for name in features] if of_blocks else []
    options = Options(**fields | {"keep": [*features, *plain], "covariates": list(columns)})
    # So that a column of numbers with such a name is not taken for a feature.
    described = options.model_copy(update={"covariates": [*columns, *(outcome or {}).values()]})
    tables, about = _read([file, *blocks], file_names, annotations, described, limits)
    for name, table in tables.items():
        prepare(table, for_block(options, name), about)
    raw = for_signature(tables, features, of_blocks, limits)
    check_ignored(raw, options)
    known = [] if outcome is None else known_outcome(raw, options, limits, outcome)
    return new_samples(raw, features, columns, known)


def _read(
    files: Sequence[File],
    names: Sequence[str],
    annotations: File | None,
    options: Options,
    limits: Limits,
) -> tuple[dict[str, RawTable], SampleSheet | ClassList | None]:
    if len(files) > MOST_BLOCKS:
        message = f"There are {len(files)} blocks; the limit is {MOST_BLOCKS}."
        raise InputError("too-large", message, pointer="/blocks")
    own, *others = block_names(names or list(map(_name_of, files)))
    first, about = read_raw(files[0], annotations, options, limits)
    tables = {own: first}
    for name, file in zip(others, files[1:], strict=True):
        with in_block(name):
            tables[name] = read_block(file, for_block(options, name), limits, first, about)
        limits.check("cells", sum(each.values.size for each in tables.values()))
    return tables, about


def _name_of(file: File) -> str:
    name = file if isinstance(file, str | PathLike) else getattr(file, "name", "")
    return fspath(name) if isinstance(name, str | PathLike) else ""
