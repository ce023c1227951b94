"""The columns to examine: those in the files, and the groups in the samples' ids."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.base.rivals import Source
from stabcore.data.design import encode
from stabcore.data.table import SampleTable
from stabcore.data.terms import is_plain_number, numbers_of
from stabcore.kernels.arrays import Floats, Ints
from stabcore.rivals.excerpt import Excerpt

# What stands between separators. A last letter or `rep2` after a number is a part too.
ID_PART = re.compile(r"[^\W_]*\d(?=(?:[a-z]|r(?:ep)?\d+)$)|[^\W_]+", re.IGNORECASE)
MOST_ID_PARTS = 8
# Up to this many dates are batches, and more are a time.
MOST_DATES_AS_LEVELS = 6
# Whether a grouping acts can be told from this many of its groups.
MOST_TESTED_LEVELS = 16
# A name decides only what the data cannot: whether a column that restates the outcome is its cause.
TECHNICAL = re.compile(
    r"(.*[^a-z])?(run|batch|plate|injection|operator|technician|instrument|machine|scanner|kit|lot"
    r"|lane|rin|library|extraction|processing|sequencing|acquisition|cage)([^a-z].*)?"
    r"|((collection|recruitment)[ _.-]?)?(site|lab|laboratory|date|order|depth)([ _.-]?id)?"
)


@dataclass(frozen=True, eq=False)
class Candidate:
    name: str
    source: Source
    texts: list[str]
    """For the excerpt's samples."""

    @cached_property
    def numbers(self) -> Floats | None:
        """None for a column of levels."""
        numbers, present = numbers_of(self.texts), set(self.texts) - {""}
        if self.source == "ids" or np.isfinite(numbers).sum() < sum(map(bool, self.texts)):
            return None
        is_date = not all(map(is_plain_number, present))
        is_levels = is_date and (len(present) <= MOST_DATES_AS_LEVELS or self.source == "declared")
        return None if is_levels or not present else numbers

    @cached_property
    def codes(self) -> Ints:
        return encode(self.texts, alphabetical=False)

    @property
    def is_technical(self) -> bool:
        words = re.sub("(?<=[a-z])(?=[A-Z])", " ", self.name).casefold()
        return self.source == "column" and bool(TECHNICAL.fullmatch(words))

    def matrix(self, degree: int) -> Floats:
        """Samples × its terms, as levels for the degree 0."""
        if not degree or self.numbers is None:
            return np.asarray(self.codes[:, None] == np.arange(self.codes.max() + 1), float)
        scores = (self.numbers - np.nanmean(self.numbers)) / (np.nanstd(self.numbers) or 1)
        powers = np.nan_to_num(scores[:, None] ** np.arange(1, degree + 1))
        return np.asarray(np.column_stack([np.isnan(scores), powers]))

    def tested(self, degree: int) -> Floats:
        """The same, with only the largest of many levels."""
        if degree:
            return self.matrix(degree)
        largest = np.argsort(-np.bincount(self.codes), kind="stable")[:MOST_TESTED_LEVELS]
        return np.asarray(1.0 * (self.codes[:, None] == largest))


def columns_in(table: SampleTable, excerpt: Excerpt, named: Collection[str]) -> list[Candidate]:
    """Covariates, of which those `named` have only their name for that role, and the unassigned."""
    covariates = [
        Candidate(c.name, "named" if c.name in named else "declared", excerpt.take(c.values))
        for c in table.columns
        if c.role == "covariate"
    ]
    settled = {rival.column for rival in table.rivals}
    others = sorted(each for each in table.unassigned.items() if each[0] not in settled)
    return covariates + [Candidate(name, "column", excerpt.take(texts)) for name, texts in others]


def groups_in_ids(table: SampleTable) -> dict[str, list[str]]:
    """Parts of the ids that group the samples as no column does, named after an example."""
    known = [*(column.values for column in table.columns), *table.unassigned.values()]
    seen = {encode(texts, alphabetical=False).tobytes() for texts in known}
    found, example = {}, table.ids.index(min(table.ids))
    for pattern, texts in _parts(table.ids, example):
        codes = encode(texts, alphabetical=False)
        sizes = np.bincount(codes)
        # Only some samples may have replicates. The ends of ids, though, agree by chance.
        least = max(4, len(texts) * (0.5 if pattern.startswith("*") else 0.1))
        is_grouping = len(sizes) > 1 and sizes[sizes > 1].sum() >= least
        if is_grouping and codes.tobytes() not in seen:
            seen.add(codes.tobytes())
            found[f"id {pattern}"] = texts
    return found


def _parts(ids: Sequence[str], example: int) -> Iterator[tuple[str, list[str]]]:
    """Each start of the ids, each end, and each part between them."""
    cuts = [[part.span() for part in ID_PART.finditer(each)] or [(0, 0)] for each in ids]
    pairs, n_parts = list(zip(ids, cuts, strict=True)), min(max(map(len, cuts)), MOST_ID_PARTS)
    for at in range(n_parts - 1):
        starts = [each[: own[min(at, len(own) - 1)][1]] for each, own in pairs]
        yield f"{starts[example]}*", starts
    for at in range(1, n_parts):
        ends = [each[own[max(-at, -len(own))][0] :] for each, own in pairs]
        yield f"*{ends[example]}", ends
    for at in range(1, n_parts - 1):
        words = [each[slice(*own[at])] if at < len(own) else "" for each, own in pairs]
        yield f"*{words[example]}* (part {at + 1})", words
