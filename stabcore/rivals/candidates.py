"""The columns to examine: those in the files, and the groups in the samples' ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.base.rivals import Source
from stabcore.data.design import encode
from stabcore.data.numbers import numbers_of
from stabcore.data.table import Column, SampleTable
from stabcore.kernels.arrays import Floats, Ints

# What stands between separators. A last letter or `rep2` after a number is a part too.
ID_PART = re.compile(r"[^\W_]*\d(?=(?:[a-z]|r(?:ep)?\d+)$)|[^\W_]+", re.IGNORECASE)
MOST_ID_PARTS, OF_THE_ID = 8, " of the id"
# Whether a grouping acts can be told from this many of its groups.
MOST_TESTED_LEVELS = 16


@dataclass(frozen=True, eq=False)
class Candidate:
    column: Column
    texts: list[str]
    """For the examined samples."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def source(self) -> Source:
        return self.column.source

    @cached_property
    def numbers(self) -> Floats | None:
        """None for a column of levels."""
        return None if self.column.kind == "levels" else numbers_of(self.texts)

    @cached_property
    def codes(self) -> Ints:
        return encode(self.texts, alphabetical=False)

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


def groups_in_ids(table: SampleTable) -> dict[str, list[str]]:
    """Parts of the ids that group the samples as no column does. No name holds any of an id."""
    known = [column.values for column in table.columns]
    seen = {encode(texts, alphabetical=False).tobytes() for texts in known}
    found = {}
    for name, texts in _parts(table.ids):
        codes = encode(texts, alphabetical=False)
        sizes = np.bincount(codes)
        # Only some samples may have replicates. The ends of ids, though, agree by chance.
        least = max(4, len(texts) * (0.1 if name.startswith("first") else 0.5))
        is_grouping = len(sizes) > 1 and sizes[sizes > 1].sum() >= least
        if is_grouping and codes.tobytes() not in seen:
            seen.add(codes.tobytes())
            found[name + OF_THE_ID] = texts
    return found


def _parts(ids: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Each start of the ids, each end, and each part between them."""
    cuts = [[part.span() for part in ID_PART.finditer(each)] or [(0, 0)] for each in ids]
    pairs, n_parts = list(zip(ids, cuts, strict=True)), min(max(map(len, cuts)), MOST_ID_PARTS)
    for at in range(n_parts - 1):
        starts = [each[: own[min(at, len(own) - 1)][1]] for each, own in pairs]
        yield f"first {at + 1} parts" if at else "first part", starts
    for at in range(1, n_parts):
        ends = [each[own[max(-at, -len(own))][0] :] for each, own in pairs]
        yield f"last {at} parts" if at > 1 else "last part", ends
    for at in range(1, n_parts - 1):
        words = [each[slice(*own[at])] if at < len(own) else "" for each, own in pairs]
        yield f"part {at + 1}", words
