"""Which column holds the visits, and in which order they came."""

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.data import column_names
from stabcore.data.design import Design
from stabcore.data.table import Column, SampleTable
from stabcore.data.units import is_known
from stabcore.data.visit_names import has_certain_order, likely_order, one_spelling
from stabcore.intake.labels import MOST_CANDIDATES, find_field
from stabcore.intake.parsing import FEW_LEVELS, as_levels, parse_like
from stabcore.readers.cells import is_number
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable


def with_visits(table: SampleTable, raw: RawTable, options: Options) -> SampleTable:
    """Raises InputError where each subject's change would rest on an order that is in doubt."""
    if not (column := _visit_column(table, raw, options)):
        if options.visit_order:
            message = "`visit_order` needs a column of visits. Name it in `visit`."
            raise InputError("invalid-field", message, pointer="/visit")
        return table
    known = _as_visits(column, raw)
    visits, given = set(known.values) - {""}, options.visit_order
    if len(given) == 1 and given[0] not in visits:
        given = [each.strip() for each in given[0].split(",")]
    given = one_spelling(parse_like(column.name, given, visits, options.date_order), visits)
    order = [each for each in dict.fromkeys(given) if each in visits]
    left = likely_order(visits.difference(order))
    columns = [known if each is column else each for each in table.columns]
    found = {"columns": columns, "visit": column.name, "visit_order": order + left}
    table = table.model_copy(update=found)
    if given and left:
        message = f"`visit_order` lacks these visits of {column.name!r}: {listing(left, 20)}."
    elif left and not has_certain_order(visits) and _studies_change(table):
        message = (
            f"The order of the visits in {column.name!r} is in doubt: {listing(left, 20)}. "
            "List them in the field `visit_order`, from the first to the last."
        )
    else:
        return table
    raise InputError(
        "ambiguous-visits",
        message,
        pointer="/visit_order",
        column=column.name,
        candidates=left[:MOST_CANDIDATES],
    )


def _as_visits(column: Column, raw: RawTable) -> Column:
    """`2 weeks pre-op` is a name, and not 2 of some unit. Only many plain times stay numbers."""
    found: dict[str, object] = {"comes_first": True}
    if column.source != "declared":
        found["reason"] = "It holds the visits, as it differs among a subject's samples."
    is_time = is_known(column.unit) and len(set(column.values)) > FEW_LEVELS
    cells = as_levels(raw.numbers(column.name) if column.unit else []).values
    if not (is_time or all(map(is_number, filter(None, cells)))):
        found |= {"values": one_spelling(cells), "kind": "levels", "unit": ""}
    elif column.kind == "levels":
        found["values"] = one_spelling(column.values)
    return column.model_copy(update=found)


def _studies_change(table: SampleTable) -> bool:
    return bool(Design.of(table, table.outcome().levels, (), alphabetical=False).course)


def _visit_column(table: SampleTable, raw: RawTable, options: Options) -> Column | None:
    """The one that the caller names, or one named like visits that varies within subjects."""
    subjects = table.get("subject") or raw.samples
    recur = {
        column.name: column
        for column in table.columns
        if column.role in ("covariate", "batch", None)
        and len({p for p in zip(subjects, column.values, strict=True) if p[1]}) > len(set(subjects))
    }
    if not options.visit:
        named = sorted(filter(column_names.is_visit, recur), key=lambda n: "visit" not in n.lower())
        return recur[named[0]] if named else None
    if (name := find_field(raw, options.visit, "visit")) not in recur:
        message = (
            f"No subject is seen at two values of {name!r}, so it holds no visits. Name the column "
            "of subjects in `subject`."
        )
        raise InputError("invalid-field", message, pointer="/visit", column=name)
    return recur[name]
