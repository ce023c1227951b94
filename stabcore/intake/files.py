"""Take in a file, or one for each block, as a study's data or as samples to be scored."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import PureWindowsPath
from typing import Any

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.signature import Inputs
from stabcore.intake.assembly import assemble
from stabcore.intake.blocks import MOST_BLOCKS, block_names, for_block, in_block
from stabcore.intake.cells import new_specimens
from stabcore.intake.feature_map import read_feature_map
from stabcore.intake.new_samples import SamplesToScore, new_samples
from stabcore.intake.parsing import AGE_FROM
from stabcore.intake.reading import Reading
from stabcore.intake.sets import read_collections, with_sets
from stabcore.intake.tidying import Annotations, tidy
from stabcore.readers import LIMITS, File, Limits, Options, RawTable, read_block, read_raw
from stabcore.readers.files import name_of, opened


def read_table(
    file: File,
    annotations: File | None = None,
    *,
    blocks: Sequence[File] = (),
    file_names: Sequence[str] = (),
    annotations_name: str = "",
    sets: File | Sequence[File] = (),
    set_names: Sequence[str] = (),
    limits: Limits = LIMITS,
    **fields: Any,
) -> Reading:
    """Read a table of any supported format, its sample sheet, and further `blocks` of features.

    Each is a path or a seekable binary file, which is left open. A block is named after its file,
    or after its entry in `file_names`, which starts with that of `file`. `sets` are GMT files,
    which `set_names` may name likewise. `fields` are those of `Options`.
    """
    options = Options(**fields)
    collections = read_collections(sets, set_names, limits)
    files = [file, *blocks]
    # Single cells are read from the file as they are summed.
    with _naming(file_names or files, annotations_name or annotations), opened(file) as files[0]:
        tables, about = _read(files, file_names, annotations, options, limits)
        reading = assemble(tables if blocks else {"": tables.popitem()[1]}, options, limits, about)
    return with_sets(reading, collections)


def read_samples(
    file: File,
    annotations: File | None = None,
    *,
    inputs: Inputs,
    outcome: Mapping[str, str] | None = None,
    is_partial: bool = False,
    feature_map: File | None = None,
    blocks: Sequence[File] = (),
    file_names: Sequence[str] = (),
    annotations_name: str = "",
    limits: Limits = LIMITS,
    **fields: Any,
) -> SamplesToScore:
    """Read samples that are to be scored, with or without an outcome.

    The features of a signature's `inputs` show which way round a table is. With the study's
    `outcome`, its columns by role, the samples must have one, there or wherever an upload finds it.
    If it `is_partial`, any or all may lack it.
    """
    columns = [name.removeprefix(AGE_FROM) for name in inputs.columns]
    partners = read_feature_map(feature_map, limits)
    kept = [*inputs.kept, *filter(None, map(partners.get, inputs.kept))]
    options = Options(**fields | {"keep": kept, "covariates": columns})
    # So that a column of numbers with such a name is not taken for a feature.
    further = [*inputs.batches, *inputs.subgroups, *outcome.values()] if outcome else []
    described = options.model_copy(update={"covariates": [*columns, *further]})
    if cells := inputs.cells:
        named = {"cell_type": options.cell_type or cells.type_column}
        described = described.model_copy(update=named | {"batch": cells.specimen_columns})
    files = [file, *blocks]
    with _naming(file_names or files, annotations_name or annotations), opened(file) as files[0]:
        tables, about = _read(files, file_names, annotations, described, limits, may_be_empty=True)
        if described.cell_type:
            tables = new_specimens(tables, inputs, options, limits, about)
        else:
            for name, table in tables.items():
                tidy(table, for_block(options, name), about, is_study=False)
        return new_samples(tables, inputs, options, limits, outcome, is_partial, partners)


@contextmanager
def _naming(files: Sequence[File], sheet: File | None) -> Iterator[None]:
    """A refusal names the file that it is about, or all that it may be about."""
    try:
        yield
    except InputError as error:
        if error.pointer in ("/values", "/features"):
            error.pointer = None  # A file comes with no such fields.
        first, *others, last = (PureWindowsPath(name_of(f or "")).name for f in (*files, sheet))
        message, lead = str(error), "In the annotations"
        # An error with a row arose as one file was read, and one in a block names that.
        about = [first] if error.row and error.pointer != "/annotations" else [first, *others, last]
        if message.startswith(lead):
            message = message.replace(lead, f"{lead} {last!r}" if last else lead, 1)
        elif any(about) and not message.startswith("In the block"):
            message = f"In {listing(list(filter(None, about)))}: {message}"
        error.args = (message,)
        raise


def _read(
    files: Sequence[File],
    names: Sequence[str],
    annotations: File | None,
    options: Options,
    limits: Limits,
    may_be_empty: bool = False,
) -> tuple[dict[str, RawTable], Annotations]:
    """A further file that `may_be_empty` is passed over if it has only a header."""
    if len(files) > MOST_BLOCKS:
        message = f"There are {len(files)} blocks; the limit is {MOST_BLOCKS}."
        raise InputError("too-large", message, pointer="/blocks")
    own, *others = block_names(names or list(map(name_of, files)))
    first, about = read_raw(files[0], annotations, options, limits)
    tables = {own: first}
    for name, file in zip(others, files[1:], strict=True):
        try:
            with in_block(name):
                tables[name] = read_block(file, for_block(options, name), limits, first, about)
        except InputError as error:
            if not may_be_empty or error.kind != "empty-dataset":
                raise
        limits.check("cells", sum(each.values.size for each in tables.values()))
    return tables, about
