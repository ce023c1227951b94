"""One replicate's training set, and the label-free work that its selectors and bags share."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

import numpy as np
from scipy import sparse

from stabcore.base.memory import give_back_freed_memory
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints, Matrix, dense, spans, weighted_sums
from stabcore.kernels.randomness import tie_order
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import Adjustment
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.step import Step
from stabcore.sampling.projection import LazyProjector, lay_out
from stabcore.solvers.rows import Rows, rows_from

Shared = TypeVar("Shared")
# Arrays of this size get memory of their own, and never reuse that of a sparse set's pieces.
LARGE_BYTES = 32 << 20

Scaling = Literal["span", "unit", "none"]
"""`span`: each feature's range is 1, and sparse data keeps its zeros. `unit`: each runs from
0 to 1. `none`: as the other steps left them."""

Projector = Callable[[DataView, Ints, Ints | slice], tuple[Floats, Floats]]
"""From other samples and positions in `columns` to what a predictor gets: the training samples and
the others, each features × samples."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The scaled features that vary in a training set: `columns` is features × samples.

    The features stand in tie order, a hash of (seed, replicate, name). So a selector that breaks
    ties by position breaks them by that hash, and the file's column order changes nothing.
    """

    columns: Matrix
    features: Ints
    """The data set's column for each row of `columns`."""
    origins: Floats
    ranges: Floats
    """Before scaling, a feature's values were its origin + its range × its row of `columns`."""
    idle: Ints
    """Features that are constant here, or filtered out. They rank last."""
    subjects: Ints | None
    counted: Floats
    """1 for each sample, or 0 where it only repeats its subject's change."""
    binary: bool
    adjustment: Adjustment
    """What has been taken out of `columns`: the mean, and the design."""
    block_starts: Ints
    """The data set's first column of each block."""
    is_for_models: bool
    """Whether predictors get `columns` as they are. They must score one sample at a time, so they
    get them uncentred within subjects, and adjusted only for what they ask of a new sample."""
    project: Projector
    seed: int
    key: tuple[int, ...]
    """Names the replicate in its random streams."""
    checkpoint: Callable[[], None]
    """Call between long steps: it raises if the work is no longer wanted."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @property
    def n_features(self) -> int:
        return int(self.columns.shape[0])

    @property
    def n_samples(self) -> int:
        return int(self.columns.shape[1])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.columns, np.ndarray)

    def shared(self, name: Hashable, compute: Callable[[], Shared]) -> Shared:
        """Compute something label-free once, for all selectors, bags and permutations."""
        if name not in self._shared:
            self._shared[name] = compute()
        return cast(Shared, self._shared[name])

    def anew(self, checkpoint: Callable[[], None]) -> "TrainingSet":
        """With nothing computed yet, so that no figure depends on which work came before."""
        project = self.project.anew() if isinstance(self.project, LazyProjector) else self.project
        return replace(self, project=project, checkpoint=checkpoint)

    def positions_of(self, features: Ints) -> Ints:
        """The rows of `columns` that hold these of the data set's features. Idle ones have none."""
        order = self.shared("by feature", lambda: np.argsort(self.features))
        held = features[np.isin(features, self.features)]
        return order[np.searchsorted(self.features[order], held)]

    def chunk(self, span: slice) -> Matrix:
        whole = span.indices(self.n_features)[:2] == (0, self.n_features)
        return self.columns if whole else self.columns[span]

    def chunks(self, width: int | None = None) -> Iterator[tuple[slice, Floats]]:
        """Walk the features in dense chunks, so that sparse data is never expanded whole."""
        cut = spans(self.n_features, 1, width) if width else spans(*self.columns.shape)
        for span in cut:
            self.checkpoint()
            yield span, dense(self.columns[span])

    def combine(self, weights: Floats, span: slice = slice(None), power: int = 1) -> Floats:
        """Weighted sums over the samples, for each row of weights: rows × features."""
        chunk = self.chunk(span)
        return weighted_sums(chunk * chunk if power == 2 and not self.binary else chunk, weights)

    def moments(self, weights: Floats) -> tuple[Floats, Floats]:
        """For rows of weights that sum to 1, each rows × features: the means, and 1 / the standard
        deviations, which is 0 for a constant."""

        def compute() -> tuple[Floats, Floats]:
            means, squares = self.combine(weights), np.empty((len(weights), self.n_features))
            for span in spans(self.n_features, -(-self.columns.size // self.n_features)):
                squares[:, span] = self.combine(weights, span, power=2)
            variances = squares - means**2
            return means, 1 / np.sqrt(np.where(variances > 1e-13 * squares, variances, np.inf))

        is_whole = len(weights) == 1 and weights.min() == weights.max()
        return self.shared("moments", compute) if is_whole else compute()

    def targets(self, outcome: Outcome) -> Floats:
        """The outcome as numbers, samples × columns, adjusted as the features are."""
        return self.adjustment.residuals(outcome.scoring.targets)

    @cached_property
    def blocks(self) -> Ints:
        """Each feature's block."""
        return np.searchsorted(self.block_starts, self.features, side="right") - 1

    @cached_property
    def gram(self) -> Floats:
        """Dot products between samples."""
        if not self.is_sparse:
            return self.columns.T @ self.columns
        gram = np.zeros((self.n_samples, self.n_samples))
        for _, chunk in self.chunks(width=512):
            gram += chunk.T @ chunk
        return gram

    @property
    def rows(self) -> Rows:
        """The values by sample. Sparse ones are not kept, as they are nearly as large as these."""
        if self.is_sparse:
            return rows_from(self.columns)
        return self.shared(Rows, lambda: rows_from(self.columns))

    def scaled(self, scaling: Scaling) -> "TrainingSet":
        """The same set with its `columns` on another scale."""
        if scaling == "span" or (scaling == "unit" and not self.is_sparse):
            return self

        def rescale() -> TrainingSet:
            pieces = []
            origins, ranges = np.zeros(self.n_features), np.ones(self.n_features)
            for span, chunk in self.chunks():
                if scaling == "none":
                    chunk = self.origins[span, None] + self.ranges[span, None] * chunk
                else:
                    low, ranges[span] = chunk.min(axis=1), self.ranges[span]
                    chunk, origins[span] = chunk - low[:, None], low * ranges[span]
                pieces.append(sparse.csr_array(chunk) if self.is_sparse else chunk)
            columns = sparse.vstack(pieces, format="csr") if self.is_sparse else np.vstack(pieces)
            return replace(self, columns=columns, origins=origins, ranges=ranges)

        return self.shared(("scaled", scaling), rescale)


def prepare(
    pipeline: Pipeline,
    seed: int,
    key: tuple[int, ...],
    checkpoint: Callable[[], None] = lambda: None,
) -> TrainingSet:
    """Take the pipeline's rows through its steps, filter the features and scale them."""
    data, rows = pipeline.data, pipeline.rows
    order = tie_order(data.name_hashes, seed, *key)
    samples, is_sparse = data.samples, pipeline.stays_sparse
    design, is_matched = samples.design.adjustment(rows), samples.design.adjusts_for_subjects
    steps: list[tuple[slice, list[Step]]] = []
    if is_sparse and pipeline.binary and pipeline.changes_nothing and not is_matched:
        columns = sparse.csr_array(data.rows(rows).T)[order]
        ones = np.diff(columns.indptr)
        spread = ones * (len(rows) - ones.astype(np.float64))
        origins, ranges = np.zeros(len(order)), np.ones(len(order))
    else:
        within = design if is_matched else None
        columns, (origins, ranges, spread), steps = _scaled_columns(
            pipeline, within, order, checkpoint
        )

    if n_filtered := int(pipeline.settings.variance_filter * len(order)):
        # As float32, equal variances tie whatever order they were summed in.
        relative = (spread / (spread.max() or 1)).astype(np.float32)
        spread[np.argsort(-relative, kind="stable")[-n_filtered:]] = 0
    varies = spread > 0
    features = order[varies]

    columns = _keep_rows(columns, np.flatnonzero(varies))
    is_for_models = not is_matched and pipeline.for_models is pipeline
    as_fitted = columns if isinstance(columns, np.ndarray) and is_for_models else None
    subjects = samples.design.subjects
    return TrainingSet(
        columns=columns,
        features=features,
        origins=origins[varies],
        ranges=ranges[varies],
        idle=order[~varies],
        subjects=None if subjects is None else subjects[rows],
        counted=samples.design.counted_once(rows),
        binary=pipeline.binary and not is_matched,
        adjustment=design,
        block_starts=np.array([span.start for span in data.outline.spans]),
        is_for_models=is_for_models,
        project=LazyProjector(pipeline, features, as_fitted, steps),
        seed=seed,
        key=key,
        checkpoint=checkpoint,
    )


def _scaled_columns(
    pipeline: Pipeline, within: Adjustment | None, order: Ints, checkpoint: Callable[[], None]
) -> tuple[Matrix, Floats, list[tuple[slice, list[Step]]]]:
    """All features in tie order, with their origins, ranges, and variances if those are wanted, and
    each chunk's steps."""
    is_sparse, n_samples = pipeline.stays_sparse and not within, len(pipeline.rows)
    position = np.empty_like(order)
    position[order] = np.arange(len(order))
    origins, ranges, spread = scales = np.empty((3, len(order)))
    columns = np.empty((0 if is_sparse else len(order), n_samples))
    pieces, steps = [], []
    for span in pipeline.spans():
        checkpoint()
        fitted = pipeline.fit(span)
        if within:
            fitted.chunk.values = within.residuals(fitted.values) + fitted.values.mean(axis=0)
        scaling = fitted.scale(is_sparse)
        origins[span], ranges[span], spread[span] = scaling.origins, scaling.ranges, scaling.ranges
        if pipeline.settings.variance_filter:
            spread[span] = scaling.ranges**2 * fitted.values.var(axis=0)
        if is_sparse:
            pieces.append(_by_feature(fitted.values))
        else:
            lay_out(fitted.values, position[span], columns)
            steps.append((span, fitted.steps))
    return _interleaved(pieces, position) if pieces else columns, scales[:, order], steps


def _by_feature(values: Floats) -> sparse.csr_array:
    """`csr_array(values.T)`, in a quarter of the time."""
    n, width = values.shape
    cells = np.flatnonzero(values != 0).astype(np.int32)
    return sparse.csr_array((values.take(cells), np.divmod(cells, width)[::-1]), (width, n))


def _interleaved(pieces: list[sparse.csr_array], position: Ints) -> sparse.csr_array:
    """The pieces' rows, each at its position, with no stacked copy between. Empties the list."""
    starts = np.zeros(len(position) + 1, dtype=np.int64)
    starts[position + 1] = np.concatenate([np.diff(piece.indptr) for piece in pieces])
    starts = starts.cumsum().astype(np.int32 if starts.sum() < 1 << 31 else np.int64)
    values, samples = np.empty(starts[-1]), np.empty(starts[-1], dtype=starts.dtype)
    shape, stop = (len(position), pieces[0].shape[1]), len(position)
    while pieces:
        piece = pieces.pop()
        own, stop = position[stop - piece.shape[0] : stop], stop - piece.shape[0]
        shifts = np.repeat(starts[own] - piece.indptr[:-1], np.diff(piece.indptr))
        places = shifts + np.arange(piece.nnz)
        values[places], samples[places] = piece.data, piece.indices
    if values.nbytes > LARGE_BYTES:
        give_back_freed_memory()
    return sparse.csr_array((values, samples, starts), shape)


def _keep_rows(columns: Matrix, kept: Ints) -> Matrix:
    if len(kept) == columns.shape[0]:
        return columns
    if not isinstance(columns, np.ndarray):
        if np.diff(columns.indptr)[kept].sum() < columns.nnz:
            return columns[kept]
        # Only empty rows go, so the values need no copy.
        parts = columns.data, columns.indices, columns.indptr[np.append(kept, -1)]
        return sparse.csr_array(parts, (len(kept), columns.shape[1]))
    # In place: a copy would be a third matrix in memory.
    for span in spans(len(kept), columns.shape[1]):
        columns[span] = columns[kept[span]]
    return columns[: len(kept)]
