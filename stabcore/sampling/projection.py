"""Other samples on a training set's scale, and in its layout."""

from dataclasses import dataclass, field

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.lanes import DOUBLES, load, store, transposed
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.assays import with_assay
from stabcore.preprocessing.cohort_scaling import onto_scale_of
from stabcore.preprocessing.pipeline import apply_steps
from stabcore.preprocessing.step import Step

# Up to this size, all features of the other samples go through the steps at once.
PROJECTED_CELLS = 1 << 22
# Fitting the steps again for scattered features costs this many times as much a feature.
REFITTING_COST = 20
# Samples that are transposed together, so that they stay in the cache.
BAND = 256


@dataclass(eq=False)
class LazyProjector:
    """Fits the steps again for each list, until it is cheaper to hold all features."""

    pipeline: Pipeline
    features: Ints
    """The data set's column for each of the training set's."""
    columns: Floats | None
    """The training set's, if they are dense and just what the steps gave."""
    steps: list[tuple[slice, list[Step]]]
    """Those that gave them, for each chunk of the data set's features."""
    _n_refitted: int = 0
    _held: dict[tuple[DataView, bytes], tuple[Floats, Floats]] = field(default_factory=dict)

    def __call__(self, other: DataView, rows: Ints, which: Ints | slice) -> tuple[Floats, Floats]:
        key = other, rows.tobytes()
        if key not in self._held:
            if not self._is_worth_holding(other, rows, which):
                return projected(self.pipeline, other, rows, self.features[which])
            self._held = {key: self._everything(other, rows)}
        train, rest = self._held[key]
        return train[which], rest[which]

    def anew(self) -> "LazyProjector":
        return LazyProjector(self.pipeline, self.features, self.columns, self.steps)

    def _is_worth_holding(self, other: DataView, rows: Ints, which: Ints | slice) -> bool:
        pipeline, n_features = self.pipeline, len(self.pipeline.data.features)
        if self.columns is None or not self._steps_fit(other) or len(rows) > len(pipeline.rows):
            n_cells = n_features * (len(pipeline.rows) + len(rows))
            return n_cells <= PROJECTED_CELLS and not pipeline.stays_sparse
        # Who asks for a slice is going over all features.
        self._n_refitted += n_features if isinstance(which, slice) else len(which)
        is_small = n_features * len(rows) <= PROJECTED_CELLS // REFITTING_COST
        return is_small or REFITTING_COST * self._n_refitted >= n_features

    def _steps_fit(self, other: DataView) -> bool:
        has_other_gaps = other is not self.pipeline.data and other.outline.n_missing
        return not (other.has_own_scale or has_other_gaps)

    def _everything(self, other: DataView, rows: Ints) -> tuple[Floats, Floats]:
        pipeline, n_kept = self.pipeline, len(self.features)
        if self.columns is None or not self._steps_fit(other):
            parts = [projected(pipeline, other, rows, span) for span in pipeline.spans()]
            train, rest = (np.concatenate(part)[self.features] for part in zip(*parts, strict=True))
            return train, rest
        # The idle features all land in one row after the last.
        places = np.full(len(pipeline.data.features), n_kept)
        places[self.features] = np.arange(n_kept)
        rest = np.empty((n_kept + 1, len(rows)))
        for span, steps in self.steps:
            lay_out(apply_steps(steps, other, rows, span), places[span], rest)
        return self.columns, rest[:n_kept]


def projected(
    pipeline: Pipeline, other: DataView, rows: Ints, features: Ints | slice
) -> tuple[Floats, Floats]:
    """These features, scaled, in the pipeline's samples and in others: each features × samples."""
    fitted = pipeline.for_models.fit(features, gaps_to_come=other.outline.n_missing > 0)
    fitted.scale(pipeline.stays_sparse)
    if not other.has_own_scale:
        return fitted.values.T, fitted.apply(other, rows).T
    settings, signs = pipeline.settings, np.ones(len(other.features))
    for block, (assay, is_backwards) in other.other_assays.items():
        settings = with_assay(settings, block, assay)
        signs[other.columns_of(block)] = -1 if is_backwards else 1
    own = other.shared((Pipeline, rows.tobytes()), lambda: Pipeline(settings, other, rows))
    values = own.for_models.fit(features, gaps_to_come=bool(other.other_assays)).values
    return fitted.values.T, onto_scale_of(fitted.values, values * signs[features]).T


def lay_out(values: Floats, places: Ints, columns: Floats) -> None:
    """Write samples × features into these rows of features × samples."""
    if min(values.shape) < DOUBLES:
        columns[places] = values.T
    else:
        _transpose(np.ascontiguousarray(values), places, columns)


@lean_kernel
def _transpose(values: Floats, places: Ints, columns: Floats) -> None:
    """In squares of eight. The last of a row or a column may overlap the one before it."""
    n, width = values.shape
    for band in range(0, n, BAND):
        for start in range(0, width, DOUBLES):
            j = start if start + DOUBLES <= width else width - DOUBLES
            for top in range(band, min(n, band + BAND), DOUBLES):
                i = top if top + DOUBLES <= n else n - DOUBLES
                at, target = i * width + j, j
                a, b = load(values, at), load(values, at + width)
                c, d = load(values, at + 2 * width), load(values, at + 3 * width)
                e, f = load(values, at + 4 * width), load(values, at + 5 * width)
                g, h = load(values, at + 6 * width), load(values, at + 7 * width)
                for feature in transposed((a, b, c, d, e, f, g, h)):
                    store(columns, places[target] * n + i, feature)
                    target += 1
