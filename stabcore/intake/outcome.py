"""Choose the outcome's columns, and keep the samples that have an outcome."""

from collections import Counter
from typing import get_args

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Role
from stabcore.data import column_names
from stabcore.data.levels import is_absent, without_absent
from stabcore.data.table import Column
from stabcore.intake.labels import choose_label, find_field, keep_labelled, label_candidates
from stabcore.intake.survival import complete_times, read_events
from stabcore.outcomes.survival import CENSORED, EVENT
from stabcore.readers.cells import Notation, as_numbers, in_doubt
from stabcore.readers.options import DecimalMark, Limits, Options
from stabcore.readers.raw_table import RawTable

OUTCOME_ROLES: tuple[Role, ...] = ("label", "response", "time", "event")
NUMERIC_ROLES: tuple[Role, ...] = ("response", "time")
# With no more levels than these, a column called `time` may hold the visits of a time course.
MOST_TIME_POINTS = 8
# Only their values tell whether these are events. `OS_STATUS` is one in any language.
VAGUE_NAMES = ("status", "event")


def choose_outcome(raw: RawTable, options: Options, taken: set[str]) -> dict[Role, str]:
    """The field that plays each role of the outcome."""
    named = {
        role: find_field(raw, name, role)
        for role in OUTCOME_ROLES
        if (name := getattr(options, role))
    }
    # A caller who is asked whether the label is a response may answer and leave `label` as it was.
    if "response" in named and named.get("label") == named["response"]:
        del named["label"]
    if not named and not options.classes:
        named = _survival(raw, taken)
    named = named or {"label": choose_label(raw, options, taken)}
    if set(named) in ({"time"}, {"event"}):
        lacking = "event" if "time" in named else "time"
        message = f"Survival needs both `time` and `event`. Name the `{lacking}` column too."
        raise InputError("missing-field", message, pointer=f"/{lacking}")
    if len(named) > 1 and set(named) != {"time", "event"}:
        message = "Give one outcome: `label`, or `response`, or `time` and `event`."
        raise InputError("invalid-field", message, pointer=f"/{list(named)[1]}")
    if options.classes and "label" not in named:
        message = "`classes` goes with a `label`, and this outcome has no classes."
        raise InputError("invalid-field", message, pointer="/classes")
    for field in ("event_value", "other_time"):
        if getattr(options, field) and "event" not in named:
            message = f"`{field}` goes with survival. Name its columns in `time` and `event`."
            raise InputError("invalid-field", message, pointer=f"/{field}")
    return named


def keep_with_outcome(
    raw: RawTable, fields: dict[Role, str], options: Options, limits: Limits
) -> None:
    """Leave out the samples that lack the outcome, and spell it as the core reads it."""
    if "label" in fields:
        keep_labelled(raw, fields["label"], options, limits)
        return
    for name in filter(None, map(fields.get, NUMERIC_ROLES)):
        _settle_decimal_mark(raw, name, options)
    if "event" in fields:
        read_events(raw, fields["event"], options)
        complete_times(raw, fields["time"], fields["event"], options)
    for role, name in fields.items():
        texts = raw.fields[name] = raw.numbers(name)
        dropped = raw.keep_samples([not is_absent(text) for text in texts], "no_outcome")
        raw.warn("unlabelled_samples", dropped, f"Samples with no {role} were left out: {{}}.")
        if not raw.samples:
            message = f"No sample has a value in {name!r}."
            raise InputError("empty-cell", message, pointer=f"/{role}", column=name)


def outcome_columns(raw: RawTable, fields: dict[Role, str]) -> list[Column]:
    reason = "It is the outcome."
    return [Column(name=n, role=r, values=raw.fields[n], reason=reason) for r, n in fields.items()]


def _settle_decimal_mark(raw: RawTable, name: str, options: Options) -> None:
    notation = raw.notation_of(name)
    if raw.format in ("memory", "json") or (notation and notation.certain):
        return
    if (cell := in_doubt(raw.fields[name])) and not options.decimal:
        message = (
            f"{name!r} holds {cell!r} among whole numbers, and nothing shows whether its mark is "
            "the decimal one or groups thousands. Give the decimal mark in the field `decimal`."
        )
        marks = list(get_args(DecimalMark))
        raise InputError(
            "ambiguous-number", message, pointer="/decimal", column=name, candidates=marks
        )
    if cell:
        raw.fields[name] = as_numbers(raw.fields[name], Notation.stated(options.decimal))


def _is_event(text: str) -> bool:
    return bool(text.isdigit() or EVENT.fullmatch(text) or CENSORED.fullmatch(text))


def _survival(raw: RawTable, taken: set[str]) -> dict[Role, str]:
    """A time and an event that are named alike, unless the table has a column of classes."""
    free = {n: without_absent(raw.numbers(n)) for n in raw.fields if column_names.is_survival(n)}
    levels = {name: set(texts) - {""} for name, texts in free.items() if name not in taken}
    # A stray word must be refused later, and not turn the events into classes.
    counts = {name: sum(text[-1].isdigit() for text in found) for name, found in levels.items()}
    many = [name for name in counts if counts[name] > min(MOST_TIME_POINTS, len(free[name]) / 2)]
    times = many or [
        name for name in counts if counts[name] > 1 and not column_names.is_event(name)
    ]
    events = [
        name
        for name, found in levels.items()
        if column_names.is_event(name)
        and name not in times
        and (name.casefold() not in VAGUE_NAMES or 2 * sum(map(_is_event, found)) > len(found))
    ]
    pairs = [
        (t, e)
        for t in times
        for e in events
        if column_names.endpoint(t) == column_names.endpoint(e)
    ]
    pairs = [pair for pair in pairs if column_names.endpoint(pair[0]) == "os"] or pairs
    has_classes = any(column_names.is_outcome(n) for n in label_candidates(raw) if n not in events)
    if not pairs or has_classes or raw.label not in (None, *events):
        return {}
    if len(pairs) > 1:
        message = (
            f"Survival could be in {listing([' with '.join(pair) for pair in pairs], 20)}. Name "
            "one pair in the fields `time` and `event`."
        )
        candidates = list(dict.fromkeys(time for time, _ in pairs))
        raise InputError("ambiguous-outcome", message, pointer="/time", candidates=candidates)
    time, event = pairs[0]
    is_coded = all(map(str.isdigit, levels[event]))
    if not many and time.casefold() == "time" and event.casefold() == "status" and is_coded:
        # A time course comes back to its subjects, or has as many samples in every cell.
        cells = Counter(zip(free[time], free[event], strict=True))
        is_crossed = len(cells) == len(levels[time]) * len(levels[event])
        subjects = [
            texts for name, texts in raw.fields.items() if column_names.role_of(name) == "subject"
        ]
        if any(len(set(t)) < len(t) for t in subjects) or (
            is_crossed and len({*cells.values()}) == 1
        ):
            return {}
        message = (
            f"{time!r} has few different values, so it may hold survival times or the visits of a "
            f"time course. Give `time` and `event`, or name {event!r} in `label`."
        )
        raise InputError("ambiguous-outcome", message, pointer="/time", candidates=[time])
    return {"time": time, "event": event}
