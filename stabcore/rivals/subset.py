"""A bounded part of a data set, so that examining it costs about the same at any size."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.data.dataset import Dataset
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints, Matrix, dense, spans
from stabcore.kernels.randomness import hash_names
from stabcore.outcomes.adjustment import Adjustment
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import steps_for

MOST_SAMPLES, RUN_OF_SAMPLES, SEARCHED_CELLS = 1000, 20, 4_000_000
# A rival is tested on the features that differ most, which are what it would have to explain, and
# on some that are taken blindly.
MOST_DIFFERENT, MOST_FEATURES = 200, 600
CLIP = 3


@dataclass(frozen=True, eq=False)
class Subset:
    whole: Dataset
    rows: Ints
    """In the canonical order, so that the file's order changes nothing."""

    @classmethod
    def of(cls, data: Dataset) -> Self:
        """Of many samples it takes runs of neighbours, among which replicates are."""
        order = np.array(data.outline.order)
        every = -(-len(order) // MOST_SAMPLES)
        return cls(data, order[np.arange(len(order)) // RUN_OF_SAMPLES % every == 0])

    @cached_property
    def samples(self) -> Samples:
        return Samples.of(self.whole.outline.table, self.rows.tolist())

    def take(self, texts: list[str]) -> list[str]:
        return [texts[row] for row in self.rows.tolist()]

    def columns(self, most: int) -> Ints:
        """About this many, chosen and ordered by name, with an equal share for each block."""
        share = max(1, most // len(self._by_name))
        return np.concatenate([own[:share] for own in self._by_name])

    @cached_property
    def raw(self) -> Matrix:
        """Samples × the searched features."""
        return self.whole.values[np.ix_(self.rows, self._searched)]

    def first_features(self, most: int) -> Floats:
        return dense(self.whole.values[np.ix_(self.rows, self.columns(most))])

    @cached_property
    def differences(self) -> Floats:
        """For each searched feature, the share of its variance that goes with the outcome."""
        plain = self.samples.outcome.contrast(Adjustment.of(np.empty((len(self.rows), 0))))
        return np.asarray(((plain.directions.T @ self._scores) ** 2).mean(axis=0))

    @cached_property
    def values(self) -> Floats:
        """Samples × features: preprocessed, standardised and clipped."""
        varying = np.flatnonzero(self._scores.any(axis=0))
        names = [self.whole.outline.features[at] for at in self._searched[varying]]
        varying = varying[np.argsort(hash_names(names))]
        first = np.argsort(-self.differences[varying].round(9), kind="stable")[:MOST_DIFFERENT]
        chosen = np.concatenate([varying[first], np.delete(varying, first)])[:MOST_FEATURES]
        return np.clip(self._scores[:, chosen], -CLIP, CLIP)

    @cached_property
    def _by_name(self) -> list[Ints]:
        hashes = hash_names(self.whole.outline.features)
        return [span.start + np.argsort(hashes[span]) for span in self.whole.outline.spans]

    @cached_property
    def _searched(self) -> Ints:
        return self.columns(SEARCHED_CELLS // len(self.rows))

    @cached_property
    def _scores(self) -> Floats:
        outline = self.whole.outline
        part = outline.model_copy(
            update={"features": [outline.features[j] for j in self._searched]}
        )
        table = self.samples.table
        cohorts = [column.name for column in table.columns if column.role == "cohort"]
        view = DataView(Dataset(part, self.raw), Samples.of(table, adjusted=cohorts))
        pipeline, scores = Pipeline(steps_for(outline), view), np.empty(self.raw.shape)
        for span in spans(len(self._searched), len(self.rows)):
            values = pipeline.fit(span, adjust=False).values
            spreads = values.std(axis=0)
            spreads[spreads <= 1e-11 * np.abs(values).max(axis=0)] = np.inf
            scores[:, span] = (values - values.mean(axis=0)) / spreads
        return scores
