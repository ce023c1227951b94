"""Cohorts that were measured in several ways: which assay a sample has, and one scale for all."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.data.levels import as_known
from stabcore.data.loading import medians
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import means_of
from stabcore.preprocessing.step import Chunk, Step

N_COMPARED = 20


@dataclass(frozen=True, eq=False)
class AssayChoice(Step):
    """A sample has its cohort's assay. One of no known cohort has that which it is nearest to."""

    assays: list[str]
    column: str
    cohorts: list[str]
    choices: Ints
    """Each cohort's place among the `assays`."""
    features: Ints
    levels: Floats
    """Assays × those few features: the inverse hyperbolic sine of their median raw values."""

    name = "by_assay"
    keeps_outliers = True

    @classmethod
    def fit(cls, data: DataView, rows: dict[str, Ints]) -> Self:
        """`rows` are the training samples of each assay."""
        assays, column = list(rows), data.samples.table.column("cohort")
        known = {c: a for c, a in data.outline.blocks[0].cohort_assays.items() if a in rows}
        choices = np.array(list(map(assays.index, known.values())), dtype=np.int64)
        features = np.sort(np.argsort(data.name_hashes)[:N_COMPARED])
        levels = np.arcsinh([medians(data.read(own, features)) for own in rows.values()])
        return cls(assays, column.name if column else "", list(known), choices, features, levels)

    def for_inputs(self, data: DataView, inputs: Ints) -> Self:
        return replace(self, features=np.searchsorted(inputs, self.features))

    def apply(self, chunk: Chunk) -> None:
        own = np.arcsinh(chunk.data.read(chunk.rows, self.features))
        chosen = np.argmin([medians(np.abs(own - each).T) for each in self.levels], axis=0)
        if texts := chunk.data.samples.table.texts(self.column):
            known = dict(zip(self.cohorts, self.choices, strict=True))
            names = as_known([texts[row] for row in chunk.rows], known, self.column)
            chosen = np.array(list(map(known.get, names, chosen)))
        chunk.assays = np.array(self.assays)[chosen]


@dataclass(frozen=True, eq=False)
class CommonScale(Step):
    """sign · (x − centre). The sign is −1 for cycles, so that more is always higher."""

    sign: float
    centres: Floats

    name = "common_scale"
    keeps_outliers = True

    @classmethod
    def fit(cls, chunk: Chunk, sign: float) -> Self:
        return cls(sign, means_of(chunk.values))

    def apply(self, chunk: Chunk) -> None:
        chunk.values = self.sign * (chunk.values - self.centres)
        chunk.factors = None if chunk.factors is None else chunk.factors**self.sign
