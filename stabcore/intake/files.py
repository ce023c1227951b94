"""Take in a file, as a study's data or as samples to be scored."""

from collections.abc import Mapping, Sequence
from typing import Any

from stabcore.base.errors import InputError
from stabcore.intake.assembly import assemble, prepare
from stabcore.intake.new_samples import NewSamples, known_outcome, new_samples
from stabcore.intake.reading import Reading
from stabcore.readers import LIMITS, File, Limits, Options, read_raw


def read_table(
    file: File, annotations: File | None = None, *, limits: Limits = LIMITS, **fields: Any
) -> Reading:
    """Read a table of any supported format, and its sample sheet if it has one.

    Each is a path or a seekable binary file, which is left open. `fields` are those of `Options`.
    """
    options = Options(**fields)
    raw, about = read_raw(file, annotations, options, limits)
    try:
        return assemble(raw, options, limits, about)
    except InputError as error:
        if error.pointer in ("/values", "/features"):
            error.pointer = None  # A file comes with no such fields.
        raise


def read_samples(
    file: File,
    annotations: File | None = None,
    *,
    features: Sequence[str],
    columns: Sequence[str] = (),
    outcome: Mapping[str, str] | None = None,
    limits: Limits = LIMITS,
    **fields: Any,
) -> NewSamples:
    """Read samples that are to be scored, with or without an outcome.

    A study's `features` show which way round the table is. Those of its design's `columns` that
    the files have come along as covariates; give them in the study's order. With the study's
    `outcome`, its columns by role, the samples must have one, there or wherever an upload finds it.
    """
    options = Options(**fields | {"keep": list(features), "covariates": list(columns)})
    # So that a column of numbers with such a name is not taken for a feature.
    described = [*columns, *(outcome or {}).values()]
    raw, about = read_raw(
        file, annotations, options.model_copy(update={"covariates": described}), limits
    )
    prepare(raw, options, about)
    known = [] if outcome is None else known_outcome(raw, options, limits, outcome)
    return new_samples(raw, features, columns, known)
