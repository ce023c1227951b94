"""A job's steps, fitted on one set of training rows."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import CHUNK_CELLS, Floats, Ints, spans, unit_rows
from stabcore.outcomes.adjustment import Adjustment
from stabcore.preprocessing.block_steps import BlockSteps
from stabcore.preprocessing.change import Change
from stabcore.preprocessing.cohort_scaling import CohortScaling, cohort_terms
from stabcore.preprocessing.residualization import Regression
from stabcore.preprocessing.scaling import RangeScaling
from stabcore.preprocessing.settings import Preprocessing
from stabcore.preprocessing.step import Chunk, InBlock, Step

# The matrix is held by row, so narrower chunks are slow to read. Only their size overrules this.
LEAST_WIDTH, MOST_CELLS = 64, 1 << 21


@dataclass(eq=False)
class Fitted:
    """Some features' training values after the steps so far, and those steps for new samples."""

    chunk: Chunk
    steps: list[Step]

    @property
    def values(self) -> Floats:
        """Samples × features."""
        return self.chunk.values

    def then(self, step: Step) -> None:
        step.apply(self.chunk)
        self.steps.append(step.for_new_samples)

    def scale(self, keep_zeros: bool = False) -> RangeScaling:
        self.then(scaling := RangeScaling.fit(self.chunk, keep_zeros))
        return scaling

    def apply(self, data: DataView, rows: Ints) -> Floats:
        """Other samples × the same features."""
        return apply_steps(self.steps, data, rows, self.chunk.features, self.chunk.for_models)


class Pipeline:
    """Each block's own steps, and then the design's. Whatever it learns, it learns from `rows`."""

    def __init__(
        self,
        settings: Preprocessing,
        data: DataView,
        rows: Ints | None = None,
        blurs: bool = False,
    ) -> None:
        """With `blurs`, the steps hold no value of a single sample, and so may be passed on."""
        self._blurs = blurs
        self.settings, self.data = settings, data
        self.rows = data.all_rows if rows is None else rows
        self.design = data.samples.design
        self.adjusts = bool(self.design.terms) or self.design.on_change
        self.blocks = {}
        for block in data.outline.blocks:
            own, rows = data.block(block.name), self.rows
            if block.name and block.absent and own.has_values[rows].any():
                rows = rows[own.has_values[rows]]
            self.blocks[block.name] = BlockSteps(settings.of(block), own, rows)

    @cached_property
    def for_models(self) -> Self:
        """The same steps, adjusting only for the terms that a model asks of a new sample."""
        if self.design.asked is self.design:
            return self
        other = copy(self)
        other.design = self.design.asked
        for cached in ("_regression", "_within_subjects"):
            vars(other).pop(cached, None)
        return other

    def spans(self, n_features: int | None = None) -> Iterator[slice]:
        """So many features, by default all, in chunks to `fit`."""
        cells = min(max(CHUNK_CELLS, LEAST_WIDTH * len(self.rows)), MOST_CELLS)
        length = len(self.data.features) if n_features is None else n_features
        return spans(length, len(self.rows), cells)

    def inputs_for(self, features: Ints) -> Ints:
        """The columns that a new sample needs for these features' values."""
        others = [
            self.data.columns_of(name)[block.inputs]
            for name, block in self.blocks.items()
            if np.isin(features, self.data.columns_of(name)).any()
        ]
        inputs = np.unique(np.concatenate([features, *others]))
        return inputs if any(map(len, others)) else features

    @property
    def binary(self) -> bool:
        return self.settings.all_give_binary(self.data.outline) and not self.adjusts

    @property
    def stays_sparse(self) -> bool:
        keeps_zeros = self.settings.all_keep_zeros(self.data.outline) and not self.adjusts
        return self.data.is_sparse and keeps_zeros

    @property
    def changes_nothing(self) -> bool:
        return self.settings == Preprocessing() and not (
            self.data.outline.n_missing or self.adjusts
        )

    def fit(
        self, features: Ints | slice, gaps_to_come: bool = False, adjust: bool = True
    ) -> Fitted:
        """Every step but the scaling. With `gaps_to_come`, other samples may lack values."""
        chunk = Chunk(self.data, self.rows, features, self.data.read(self.rows, features))
        chunk.for_models = self.design is not self.data.samples.design
        fitted = Fitted(chunk, [])
        for name, block in self.blocks.items():
            part, _ = chunk.part(name)
            for assay, fit in block.fitters(gaps_to_come) if part.values.size else ():
                own = part.of_assay(assay)[0] if assay else part
                step = fit(own := own.of_rows(block.rows) if name else own)
                fitted.then(InBlock(name, step.blurred(own) if self._blurs else step, assay))
        if self.adjusts and len(cohort_terms(self.design)) > 1 and not self.data.has_own_scale:
            fitted.then(CohortScaling.fit(chunk))
        if adjust and self.design.on_change:
            if self.design.terms:
                fitted.then(self._within_subjects.fit(chunk))
            fitted.then(Change.of(self.design))
        if adjust and self.design.terms:
            ranges = np.ptp(chunk.values, axis=0)
            fitted.then(self._regression.fit(chunk))
            # Where the design explains all of a feature, what is left is rounding.
            chunk.values[:, np.ptp(chunk.values, axis=0) <= 1e-11 * ranges] = 0
        return fitted

    def directions(self, features: Ints | slice) -> Floats:
        """A unit vector a feature, such that dot products are correlations."""
        fitted = self.fit(features)
        fitted.scale(self.stays_sparse)
        return unit_rows(fitted.values.T)

    @cached_property
    def _regression(self) -> Regression:
        return Regression.of(self.design.to_regress_out(self.rows))

    @cached_property
    def _within_subjects(self) -> Regression:
        """What all subjects do from visit to visit, or from batch to batch, is no one's change."""
        terms, subjects = self.design.matrix[self.rows], self.design.followed[0][self.rows]
        return Regression.of(terms, Adjustment.of(terms[:, :0], subjects))


def apply_steps(
    steps: Iterable[Step],
    data: DataView,
    rows: Ints,
    features: Ints | slice,
    for_models: bool = False,
) -> Floats:
    """Samples × features, through steps that were fitted for those features."""
    chunk = Chunk(data, rows, features, data.read(rows, features), for_models=for_models)
    for step in steps:
        step.apply(chunk)
    return chunk.values
