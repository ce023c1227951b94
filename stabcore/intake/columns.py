"""Decide each column about the samples once: its values, its role, and why.

Nothing here depends on the order of the columns.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Role
from stabcore.data import column_names
from stabcore.data.column_names import BIRTH, SAMPLE, SUBJECT, VOCABULARY, meaning_of
from stabcore.data.design import encode
from stabcore.data.levels import level_key
from stabcore.data.table import Column
from stabcore.data.units import checked_factor
from stabcore.intake.dates import may_be_date, sheet_order
from stabcore.intake.labels import find_field
from stabcore.intake.outcome import outcome_columns
from stabcore.intake.parsing import AGE_FROM, FEW_LEVELS, Parsed, ages, as_levels, parse
from stabcore.readers.cells import is_number
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable

GROUPINGS: tuple[Role, ...] = ("subject", "batch", "cohort")
ORDER = (*GROUPINGS, "covariate", None)
DECLARED, NAMED = "It was declared.", "Its name says so."
UNKNOWN, CONSTANT = "Its name gives it no role.", "It is the same in every sample."
UNFIT = "It is named like part of the design, but that role is taken, or it has too many levels."
GROUPS_ROWS = "Its name is that of sample ids, and rows of one outcome share it."


def declared_roles(raw: RawTable, options: Options) -> list[tuple[str, Role]]:
    """The fields that the caller gave a role in the design."""
    given: dict[Role, list[str]] = {
        "subject": list(filter(None, [options.subject])),
        "cohort": list(filter(None, [options.cohort])),
        "batch": options.batch,
        "covariate": options.covariates,
    }
    pairs = (
        (find_field(raw, name, "covariates" if role == "covariate" else role), role)
        for role, own in given.items()
        for name in own
    )
    return list(dict.fromkeys(pairs))


def decide_columns(raw: RawTable, options: Options, outcome: dict[Role, str]) -> list[Column]:
    """The outcome's, then those with a role, then the others that could explain a finding.

    Text that differs in every sample explains nothing, and may be a name, so it is left out.
    """
    declared, own = declared_roles(raw, options), outcome_columns(raw, outcome)
    order = options.date_order or sheet_order(
        (cell for cell in set(cells) if may_be_date(cell, False)) for cells in raw.fields.values()
    )
    options = options.model_copy(update={"date_order": order})
    columns = [_declared(raw, name, role, options) for name, role in declared]
    taken = {*outcome.values(), *(name for name, _ in declared)}
    # A sheet may hold the classes twice, the second time as `cohort`.
    keys = list(map(level_key, own[0].values))
    ids = {raw.id_column, *(name for name, cells in raw.fields.items() if cells == raw.samples)}
    free = [
        _column(raw, name, None, options)
        for name, cells in raw.fields.items()
        if name not in taken
        and (name not in ids or meaning_of(name) is SUBJECT)
        and any(map(str.__ne__, map(level_key, cells), keys))
    ]
    for role, column in _inferred(sorted(free, key=_precedence), columns, own[0]):
        free = [each for each in free if each.name != column.name]
        columns.append(column.model_copy(update={"role": role, "source": "named"}))
    columns += [each for each in free if each.name not in ids and _is_worth_keeping(each)]
    columns.sort(
        key=lambda c: _precedence(c) if c.role == "batch" else (False, 0, c.name.casefold(), c.name)
    )
    return own + sorted(columns, key=lambda column: ORDER.index(column.role))


def _precedence(column: Column) -> tuple[bool, int, str, str]:
    """Declared before inferred, and then the coarsest: a donor may have several specimens."""
    return column.source != "declared", len(set(column.values)), column.name.casefold(), column.name


def _column(raw: RawTable, name: str, role: Role | None, options: Options) -> Column:
    """With the `role` that the caller declared, if any."""
    meaning = meaning_of(name)
    parsed = _parsed(raw, name, role, options)
    for other in parsed.other_units if "covariate" in (role, meaning.role) else ():
        checked_factor(name, other, parsed.unit)
    if parsed.unread and role == "covariate" and meaning.role != "covariate":
        raise _neither(name, parsed.unread)
    kind = f"{parsed.kind} in {parsed.unit}" if parsed.unit else parsed.kind
    message = f"In {name!r}, these are no {kind}, and were read as missing: {{}}."
    raw.warn("missing_codes", parsed.unread, message)
    if meaning is BIRTH and any(years := ages(parsed.values)):
        name, parsed = AGE_FROM + name, Parsed("numbers", years, [])
    varies = len(set(parsed.values) - {""}) > 1
    reason = CONSTANT if not varies else UNFIT if meaning.role else UNKNOWN
    technical = meaning.technical or role in ("batch", "cohort")
    return Column(
        name=name,
        role=role,
        values=parsed.values,
        kind=parsed.kind,
        unit=parsed.unit,
        source="declared" if role else "column",
        technical=technical,
        comes_first=technical or meaning.personal or _is_run_order(parsed),
        reason=DECLARED if role else reason,
    )


def _parsed(raw: RawTable, name: str, role: Role | None, options: Options) -> Parsed:
    """Lane 2 does not lie between lanes 1 and 3, so what groups the samples is always levels."""
    meaning = meaning_of(name)
    is_id = meaning is SAMPLE or (not role and column_names.is_identifier(name))
    if not (role in GROUPINGS or meaning.role in GROUPINGS or is_id):
        return parse(name, raw.numbers(name), options.date_order, meaning.role == "covariate")
    if role == "batch":
        with suppress(InputError):
            dates = parse(name, raw.fields[name], options.date_order, False)
            if dates.kind != "numbers" and not dates.unread:
                return dates._replace(kind="levels")
    return as_levels(raw.fields[name])


def _is_run_order(parsed: Parsed) -> bool:
    """Each number from 1 on, once."""
    places = map(str, range(1, len(parsed.values) + 1))
    return len(parsed.values) > FEW_LEVELS and set(parsed.values) == set(places)


def _declared(raw: RawTable, name: str, role: Role, options: Options) -> Column:
    column = _column(raw, name, role, options)
    if role == "subject" and not all(column.values):
        # A sample of unknown subject could sit on both sides of a split.
        lacking = [each for each, text in zip(raw.samples, column.values, strict=True) if not text]
        message = f"These samples have no subject in {name!r}: {listing(lacking)}."
        raise InputError("empty-cell", message, pointer="/subject", column=name)
    if role == "covariate" and column.kind == "levels":
        levels = set(column.values) - {""}
        words = sorted(level for level in levels if not is_number(level))
        # A word that many samples have is a level, as `4ER+` is among numbered clusters.
        is_odd = 20 * sum(map(column.values.count, words)) <= max(20, len(column.values))
        if words and (
            (is_odd and len(levels) > 2 * len(words)) or len(levels) == len(column.values)
        ):
            raise _neither(name, words)
    is_clinical = name in {find_field(raw, each, "clinical") for each in options.clinical}
    return column.model_copy(update={"clinical": is_clinical and role == "covariate"})


def _neither(name: str, words: list[str]) -> InputError:
    message = (
        f"The covariate {name!r} is neither numbers nor a few levels: it holds {listing(words)}. "
        "Leave a cell empty if its value is missing."
    )
    return InputError("not-a-number", message, pointer="/covariates", column=name)


def _inferred(
    free: list[Column], declared: list[Column], outcome: Column
) -> Iterator[tuple[Role, Column]]:
    """The columns whose names give them a role, and whose values can play it. None is refused."""
    filled = {column.role for column in declared}
    groupings = [column.values for column in declared if column.role in ("batch", "cohort")]
    has_age = any(meaning_of(each.name).role and "age" in each.name.casefold() for each in free)
    for meaning in sorted(VOCABULARY, key=lambda each: each.role == "batch"):
        for column in (c for c in free if meaning_of(c.name.removeprefix(AGE_FROM)) is meaning):
            role, reason = meaning.role, NAMED
            if meaning is SAMPLE and _groups_rows(column, outcome):
                role, reason = "subject", GROUPS_ROWS
            if role == "cohort" and role in filled:
                role, reason = "batch", "It is named like a cohort, and another column is that."
            if not role or (role == "subject" and role in filled) or (meaning is BIRTH and has_age):
                continue
            if not _can_play(role, column, groupings):
                continue
            values = column.values
            if role == "subject":
                values = [
                    text or f"unknown {column.name} {at + 1}" for at, text in enumerate(values)
                ]
            filled.add(role)
            groupings += [values] * (role in ("batch", "cohort"))
            yield role, column.model_copy(update={"values": values, "reason": reason})


def _can_play(role: Role, column: Column, groupings: list[list[str]]) -> bool:
    """`groupings` are the cohort and the batches so far."""
    present = [text for text in column.values if text]
    n_levels = len(set(present))
    if role == "covariate" and column.kind != "levels":
        return n_levels > 1
    if role == "batch" and any(_are_alike(column.values, each) for each in groupings):
        return False
    most: Mapping[Role, int] = {
        "subject": len(present) - 1,
        "batch": len(present) // 2 - sum(len(set(each)) - 1 for each in groupings[1:]),
        "cohort": max(len(present) // 4, min(2, len(present) - 1)),
        "covariate": min(len(present) // 2, FEW_LEVELS),
    }
    return 1 < n_levels <= most[role]


def _are_alike(first: list[str], second: list[str]) -> bool:
    return bool((encode(first, alphabetical=False) == encode(second, alphabetical=False)).all())


def _groups_rows(column: Column, outcome: Column) -> bool:
    """Where the rows are cells or injections, a column of samples groups them. Replicates that
    are numbered anew in each class do not, so a sample must have one outcome."""
    pairs = set(zip(column.values, outcome.values, strict=True))
    return all(column.values) and len(pairs) == len(set(column.values))


def _is_worth_keeping(column: Column) -> bool:
    present = [text for text in column.values if text]
    return bool(present) and (column.kind != "levels" or len(set(present)) < len(present))
