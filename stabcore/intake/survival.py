"""Which samples had the event, and when each was last seen."""

import re
from collections import Counter

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.problems import Offer
from stabcore.data import column_names
from stabcore.data.levels import as_known, whole, without_absent
from stabcore.intake.labels import find_field
from stabcore.outcomes.survival import CENSORED, EVENT
from stabcore.readers.cells import is_number
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable

MOST_CODES = 6
# These say nothing until the column's name says what the question was.
FLAG = re.compile(r"\d+|t(rue)?|f(alse)?|y(es)?|no?", re.IGNORECASE)
DEATH = re.compile("death|dead|die[ds]|deceased|vital|alive|^os(?![a-z])", re.IGNORECASE)
# As in `Censor (alive=0; dead=1)`.
LEGEND = re.compile(r"(\d) ?[=:] ?([a-z]+)|([a-z]+) ?[=:] ?(\d)", re.IGNORECASE)


def read_events(raw: RawTable, name: str, options: Options) -> None:
    """Spell the column so that the core reads it the right way round, or ask which that is."""
    texts = list(map(whole, without_absent(raw.numbers(name))))
    sizes = Counter(filter(None, texts))
    events = _given_events(name, sizes, options) or _named_events(name, sizes)
    plain = set(filter(EVENT.fullmatch, sizes))
    # A column that marks only the events leaves the others blank.
    is_ticked = len(sizes) == 1 and "" in raw.fields[name] and bool(plain or options.event_value)
    if is_ticked and not options.event_value:
        raise _question(name, sizes, f"holds only {listing(list(sizes))} and empty cells")
    if events is None and set(sizes) == {"1", "2"}:
        raise _question(name, sizes, "holds 1 and 2, of which sources take either for the event")
    if events is None and column_names.may_be_censoring(name) and all(map(FLAG.fullmatch, sizes)):
        raise _question(name, sizes, "may mark the events, or the times that were censored")
    unknown = [text for text in sizes if not (EVENT.fullmatch(text) or CENSORED.fullmatch(text))]
    if events is None and unknown and len(sizes) <= MOST_CODES:
        raise _question(name, sizes, f"holds {listing(unknown)}, which may be an event or none")
    events = plain if events is None else events
    if events != plain or is_ticked or (unknown and options.event_value):
        raw.event_values = sorted(events)
        texts = [str(int(text in events)) if text or is_ticked else "" for text in texts]
        if not options.event_value:
            message = (
                f"In {name!r}, by its name, {{}} is the event. `event_value` can name another."
            )
            raw.warn("event_coding", raw.event_values, message)
    raw.fields[name] = texts


def complete_times(raw: RawTable, time: str, event: str, options: Options) -> None:
    """Some sheets have the time of death in one column, and that of the last contact in another.

    Raises InputError where leaving out the samples without a time would change the outcome.
    """
    times, events = without_absent(raw.numbers(time)), raw.fields[event]
    had = [bool(EVENT.fullmatch(text)) for text in events]
    known = [at for at, text in enumerate(events) if text]
    lacking = [at for at in known if not times[at]]
    if options.other_time:
        other = find_field(raw, options.other_time, "other_time")
    else:
        sizes, lost = (Counter(had[at] for at in rows) for rows in (known, lacking))
        shares = sorted((lost[side] / sizes[side], side) for side in sizes)
        if len(shares) < 2 or shares[1][0] - shares[0][0] < 0.4 or lost[shares[1][1]] < 3:
            return
        other = _other_time(
            raw, time, [at for at in lacking if had[at] == shares[1][1]], shares[1][1]
        )
    if other == time:
        return
    # The later of a death and a last contact is the death.
    pairs = zip(times, without_absent(raw.numbers(other)), had, strict=True)
    is_death = bool(DEATH.search(time))
    raw.fields[time] = [
        (theirs or own) if is_event and DEATH.search(other) and not is_death
        else own if is_event and is_death
        else own or theirs
        for own, theirs, is_event in pairs
    ]  # fmt: skip
    del raw.fields[other]
    message = f"The times that {time!r} lacks were taken from {{}}."
    raw.warn("joined_times", [other], message)


def events_in_words(name: str, cells: list[str]) -> str:
    count = sum(bool(EVENT.fullmatch(cell)) for cell in cells)
    is_death = any(map(DEATH.search, [name, *set(cells)]))
    return f"{count:,} {'died' if is_death else 'had the event'}, {len(cells) - count:,} did not"


def _other_time(raw: RawTable, time: str, lacking: list[int], had_event: bool) -> str:
    filling = {}
    for name in raw.fields:
        cells = raw.numbers(name)
        count = sum(is_number(cells[at]) for at in lacking)
        if 2 * count > len(lacking) and len(set(cells)) > 2 and column_names.may_be_time(name):
            filling[name] = count
    is_fitting = DEATH.search if had_event else column_names.is_last_contact
    fitting = [n for n in filling if is_fitting(n) and _unit(n) == _unit(time)]
    if len(fitting) == 1:
        return fitting[0]
    choices = [
        Offer(fields={"other_time": name}, description=f"Take {count:,} times from {name!r}")
        for name, count in filling.items()
    ]
    choices.append(Offer(fields={"other_time": time}, description="Leave those samples out"))
    message = (
        f"{time!r} has no time for {len(lacking):,} samples {'with' if had_event else 'without'} "
        "an event, and to leave them out would distort survival. Give their times, in the same "
        "unit, in the field `other_time`."
    )
    raise InputError("missing-times", message, pointer="/other_time", column=time, choices=choices)


def _unit(name: str) -> list[str]:
    return re.findall("day|week|month|year", name.casefold())


def _given_events(name: str, sizes: Counter[str], options: Options) -> set[str] | None:
    given = set(as_known([whole(each.strip()) for each in options.event_value], sizes, name))
    if unknown := sorted(given.difference(sizes)):
        raise _question(name, sizes, f"does not hold {listing(unknown)}")
    return given or None


def _named_events(name: str, sizes: Counter[str]) -> set[str] | None:
    """The values that are events, where the column's name tells."""
    if not all(map(FLAG.fullmatch, sizes)):
        return None
    legend = {each[0] or each[3]: each[1] or each[2] for each in LEGEND.findall(name)}
    if events := {code for code, word in legend.items() if EVENT.fullmatch(word)}:
        return events
    if legend and len(sizes) == 2 and all(map(CENSORED.fullmatch, legend.values())):
        return set(sizes).difference(legend)
    if column_names.is_censoring(name):
        return set(filter(CENSORED.fullmatch, sizes)) or None
    return None


def _question(name: str, sizes: Counter[str], cause: str) -> InputError:
    others = sizes.total()
    choices = [
        Offer(
            fields={"event_value": value},
            description=f"{value!r} is the event, which {size:,} of {others:,} samples have",
        )
        for value, size in sorted(sizes.items())[:MOST_CODES]
    ]
    message = f"{name!r} {cause}. Name each value that means the event in the field `event_value`."
    return InputError(
        "unknown-event", message, pointer="/event_value", column=name, choices=choices
    )
