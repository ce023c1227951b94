"""Subjects, batches, cohorts and covariates: the columns that a caller or their own names name."""

import re
from collections.abc import Collection, Mapping, Sequence

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.vocabulary import Role
from stabcore.data.table import Column
from stabcore.intake.labels import find_field
from stabcore.readers import names
from stabcore.readers.cells import as_numbers, is_absent, is_date, is_number, without_absent
from stabcore.readers.options import Options
from stabcore.readers.raw_table import RawTable

MOST_INFERRED_LEVELS = 12
# Ages come as `45 years` and, for privacy, as `>89`.
QUANTITY = re.compile(r"[<>≤≥]?=? ?(\d+(?:[.,]\d+)?)\+? ?([^\W\d][^\d]*2?)?")


def named_design(raw: RawTable, options: Options) -> list[tuple[str, Role]]:
    """The fields that the caller gave a role in the design."""
    single: tuple[Role, ...] = ("subject", "batch", "cohort")
    named = [
        (find_field(raw, name, role), role) for role in single if (name := getattr(options, role))
    ]
    covariates = dict.fromkeys(find_field(raw, name, "covariates") for name in options.covariates)
    return [*named, *((name, "covariate") for name in covariates)]


def design_of(raw: RawTable, named: list[tuple[str, Role]], outcome: list[Column]) -> list[Column]:
    """The named columns, and then those whose names say what they are."""
    columns = [_named_column(raw, name, role) for name, role in named]
    taken = {column.name for column in (*outcome, *columns)}
    # A sheet may hold the classes twice, the second time as `cohort`.
    free = {
        name: raw.numbers(name) if names.role_of(name) == "covariate" else texts
        for name, texts in raw.fields.items()
        if name not in taken and texts != outcome[0].values
    }
    columns += _inferred(free, [column.role for column in columns])
    if not any(column.role == "subject" for column in columns):
        columns += _samples_as_subjects(raw, free, outcome[0].values)
    used = {column.name for column in columns}
    raw.warn(
        "unused_design",
        [
            name
            for name, texts in free.items()
            if names.role_of(name) and name not in used and 1 < len(set(texts)) < len(texts)
        ],
        "These columns are named like part of the design, but got no role, as theirs is taken or "
        "they have too many levels: {}. Such a column counts only if it acts on the features. Name "
        "one in `subject`, `batch`, `cohort` or `covariates` to give it that role.",
    )
    return columns


def _inferred(columns: Mapping[str, Sequence[str]], taken: Collection[Role]) -> list[Column]:
    """The columns whose names give them a role in the design, and whose values can play it.

    `taken` holds the roles that are filled. Nothing is refused.
    """
    found: list[Column] = []
    # A donor may have several of Seurat's samples.
    for name in sorted(columns, key=lambda name: bool(names.is_cell_origin(name))):
        if not (role := names.role_of(name)):
            continue
        texts = without_absent(columns[name])
        is_filled = role != "covariate" and (role in taken or any(c.role == role for c in found))
        if role == "covariate":
            texts = _quantities(texts)
        if not _can_play(role, texts) or (is_filled and role == "subject"):
            continue
        if role == "subject":
            texts = [text or f"unknown {name} {at + 1}" for at, text in enumerate(texts)]
        elif is_filled:
            role, texts = "covariate", _as_levels(name, texts)
        found.append(Column(name=name, role=role, values=texts))
    return found


def unassigned(raw: RawTable, unused: list[str], columns: list[Column]) -> dict[str, list[str]]:
    """Of the fields without a role, those that could explain a finding, written as covariates.

    Text that differs in every sample explains nothing, and may be a person's name.
    """
    kept = {}
    for name in unused:
        texts = covariate_values(raw, name)
        if names.role_of(name) not in (None, "covariate") or names.is_sample_id(name):
            texts = _as_levels(name, texts)
        levels = set(texts) - {""}
        if len(levels) == sum(map(bool, texts)) and not all(map(is_date, levels)):
            texts = _quantities(texts)
            if not all(map(is_number, filter(None, texts))):
                continue
        if len(levels) > 1 and all(raw.fields[name] != column.values for column in columns):
            kept[name] = texts
    return kept


def visit_column(
    raw: RawTable, options: Options, columns: list[Column], others: Mapping[str, list[str]]
) -> str | None:
    """The column that the caller names, or one named like visits that varies within subjects."""
    subjects = next((each.values for each in columns if each.role == "subject"), raw.samples)
    known = {c.name: c.values for c in columns if c.role in ("covariate", "batch")} | dict(others)
    recur = [
        name
        for name, texts in known.items()
        if len({pair for pair in zip(subjects, texts, strict=True) if pair[1]}) > len(set(subjects))
    ]
    if not options.visit:
        named = list(filter(names.is_visit, recur))
        return min(named, key=lambda name: "visit" not in name.casefold(), default=None)
    if (name := find_field(raw, options.visit, "visit")) not in recur:
        message = (
            f"No subject is seen at two values of {name!r}, so it holds no visits. Name the column "
            "of subjects in `subject`."
        )
        raise InputError("invalid-field", message, pointer="/visit", column=name)
    return name


def _as_levels(name: str, texts: list[str]) -> list[str]:
    """A covariate of numbers is a slope, and lane 2 does not lie between lanes 1 and 3."""
    return [f"{name} {text}" if is_number(text) else text for text in texts]


def covariate_values(raw: RawTable, name: str) -> list[str]:
    """Numbers with a decimal point, or levels."""
    texts = without_absent(raw.numbers(name))
    return _quantities(texts) if names.role_of(name) == "covariate" else texts


def _named_column(raw: RawTable, name: str, role: Role) -> Column:
    texts = without_absent(raw.fields[name])
    if role == "subject" and not all(texts):
        # A sample of unknown subject could sit on both sides of a split.
        lacking = [sample for sample, text in zip(raw.samples, texts, strict=True) if not text]
        message = f"These samples have no subject in {name!r}: {listing(lacking)}."
        raise InputError("empty-cell", message, pointer="/subject", column=name)
    if role == "covariate":
        texts = covariate_values(raw, name)
        if names.role_of(name) in ("subject", "batch", "cohort"):
            texts = _as_levels(name, texts)
        levels = set(texts) - {""}
        words = sorted(level for level in levels if not is_number(level))
        if words and (len(levels) > 2 * len(words) or len(levels) == len(texts)):
            message = (
                f"The covariate {name!r} is neither numbers nor a few levels: it holds "
                f"{listing(words)}. Leave a cell empty if its value is missing."
            )
            raise InputError("not-a-number", message, pointer="/covariates", column=name)
    return Column(name=name, role=role, values=texts)


def _can_play(role: Role, texts: list[str]) -> bool:
    present = [text for text in texts if text]
    levels = set(present)
    if role == "covariate" and all(map(is_number, levels)):
        return len(levels) > 1
    most = {
        "subject": len(present) - 1,
        "batch": len(present) // 2,
        "cohort": max(len(present) // 4, min(2, len(present) - 1)),
        "covariate": min(len(present) // 2, MOST_INFERRED_LEVELS),
    }
    return 1 < len(levels) <= most[role]


def _quantities(texts: list[str]) -> list[str]:
    """Plain numbers, if most levels are numbers in one unit. The odd word is then missing."""
    found = {text: QUANTITY.fullmatch(text) for text in set(texts) if text and not is_number(text)}
    units = {match[2].casefold().rstrip("s") for match in found.values() if match and match[2]}
    n_words = sum(match is None for match in found.values())
    if len(units) > 1 or 2 * n_words >= len(set(texts) - {""}):
        return texts
    plain = {text: match[1] if match else "" for text, match in found.items()}
    return as_numbers([plain.get(text, text) for text in texts])


def _samples_as_subjects(
    raw: RawTable, free: Mapping[str, list[str]], outcome: list[str]
) -> list[Column]:
    """Where the rows are cells or injections, a column of samples groups them. Replicates that
    are numbered anew in each class do not, so a sample must have one outcome."""
    for name, texts in free.items():
        if not names.is_sample_id(name) or texts == raw.samples:
            continue
        is_nested = len(set(zip(texts, outcome, strict=True))) == len(set(texts))
        if is_nested and _can_play("subject", texts) and not any(map(is_absent, texts)):
            message = "Rows with the same {} were taken to be one subject. `ignore` declines that."
            raw.warn("inferred_subject", [name], message)
            return [Column(name=name, role="subject", values=texts)]
    return []
