"""What the classes could be, for a question: whole columns, and parts of ids or of titles."""

from collections import Counter
from collections.abc import Iterable, Sequence

from stabcore.base.problems import Offer
from stabcore.data import column_names
from stabcore.data.levels import as_one_spelling, without_absent
from stabcore.readers.cells import is_number
from stabcore.readers.patterns import captured, escaped, parts_of
from stabcore.readers.raw_table import RawTable

MOST_CHOICES, MOST_SHOWN, MOST_CLASSES, MOST_COLUMNS = 8, 6, 12, 10
MOST_TEXTS = 5000
TABLES = ("csv", "tsv", "xlsx", "xlsb", "xls", "ods", "parquet")


def likeliest_first(raw: RawTable, names: Iterable[str]) -> list[str]:
    """By their names, and then by the size of their second class."""

    def doubt(name: str) -> tuple[bool, bool, bool, int]:
        sizes, meaning = _sizes(raw.fields[name]), column_names.meaning_of(name)
        return (
            not column_names.is_outcome(name),
            meaning.technical or meaning.personal,
            not column_names.may_be_outcome(name),
            -sum(sorted(sizes.values())[-2:-1]),
        )

    return sorted(names, key=doubt)


def whole_columns(raw: RawTable, names: Sequence[str]) -> list[Offer]:
    return [
        Offer(fields={"label": name}, description=f"{name}: {_counted(_sizes(raw.fields[name]))}")
        for name in names[:MOST_CHOICES]
        if name in raw.fields
    ]


def parts_of_texts(raw: RawTable, column: str | None = None) -> list[Offer]:
    """Of that `column`, or else of the ids and of each column that differs in most samples."""
    wordy = [
        name
        for name, cells in raw.fields.items()
        if 2 * len(set(cells)) > len(cells) and cells != raw.samples and not is_number(cells[0])
    ]
    sources = [
        ({"label": name}, name, raw.fields[name]) for name in ([column] if column else wordy)
    ]
    if not column:
        sources = [({}, "the id", raw.samples), *sources[:MOST_COLUMNS]]
    # With no classes to show it, the table may have been read the wrong way round.
    is_guess = raw.orientation == "samples_in_rows" and raw.format in TABLES and not raw.annotated
    if not column and is_guess and len(raw.features) < len(raw.samples):
        sources.insert(0, ({"orientation": "features_in_rows"}, "the heading", raw.features))
    known = (
        set() if column else {partition(as_one_spelling(cells)) for cells in raw.fields.values()}
    )
    choices = []
    for fields, title, texts in sources:
        for pattern, parts in _classes_in(texts) if len(texts) <= MOST_TEXTS else ():
            if (key := partition(parts)) not in known:
                known.add(key)
                told = f"Part of {title}: {_counted(_sizes(parts))}"
                choices.append(Offer(fields=fields | {"label_pattern": pattern}, description=told))
    return choices[:MOST_CHOICES]


def _classes_in(texts: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each pattern that finds a few classes, and those. Words come before replicates' numbers."""
    found = []
    for pattern, parts in parts_of(texts):
        sizes = _sizes(parts)
        is_shared = sum(size for size in sizes.values() if size > 1) >= 0.8 * len(texts)
        if 1 < len(sizes) <= MOST_CLASSES and is_shared:
            levels = sorted(set(parts) - {""}, key=lambda level: (-len(level), level))
            plain = f"({'|'.join(map(escaped, levels))})"
            pattern = plain if captured(plain, texts, "label_pattern") == parts else pattern
            is_numbered = any(level[-1].isdigit() for level in sizes)
            doubt = is_numbered, sizes.total() < len(texts), -min(sizes.values()), len(pattern)
            found.append((doubt, pattern, as_one_spelling(parts)))
    return [(pattern, parts) for _, pattern, parts in sorted(found)]


def partition(texts: Sequence[str]) -> tuple[int, ...]:
    order: dict[str, int] = {}
    return tuple(order.setdefault(text, len(order)) for text in texts)


def _sizes(cells: Sequence[str]) -> Counter[str]:
    return Counter(filter(None, as_one_spelling(without_absent(cells))))


def _counted(sizes: Counter[str]) -> str:
    shown = ", ".join(f"{level[:40]} {size:,}" for level, size in sizes.most_common(MOST_SHOWN))
    return shown + f" and {len(sizes) - MOST_SHOWN} more" * (len(sizes) > MOST_SHOWN)
