"""Recursive feature elimination with a linear SVM."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Floats, Ints, Words, aligned, dense, spans
from stabcore.kernels.compiling import inlined_kernel, inner_kernel, lean_kernel
from stabcore.kernels.lanes import (
    DOUBLES,
    HOLDS_EIGHT,
    load,
    load_first,
    prefetch,
    store,
    total,
    zeros,
)
from stabcore.kernels.ranking import POSITION_MASK, ZERO_KEY, order_of, sort_key
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape
from stabcore.selectors.identical import share_best
from stabcore.selectors.svm_weights import IN_A_BAG, SvmBased, by_descent
from stabcore.solvers import svm
from stabcore.solvers.rows import only
from stabcore.solvers.svm import NOISE

# Subtraction leaves errors of the size of the Gram matrix as it was. Once it has shrunk this many
# times over, it is built anew.
MAX_SHRINKAGE = 64
# Above this share of the features, one product for all bags beats gathering each bag's own.
SHARED_PRODUCT_SHARE = 0.15
# Features that leave a Gram matrix together, and how far ahead their rows are asked for.
CHUNK, AHEAD = 48, 6
# Each fit takes a hundred passes over the samples, so a default study of many makes fewer fits: its
# step grows by so much a sample, up to a limit.
STEP_A_SAMPLE, LARGEST_USUAL_STEP = 1 / 12_000, 0.25


class SvmRfe(SvmBased):
    """Fit a linear SVM, drop the features of least weight, and repeat until one is left."""

    method: Literal["svm_rfe"] = "svm_rfe"
    step: float = Field(default=0.1, ge=0.001, le=0.5)
    """Share of the remaining features to drop in a round, rounded down but at least one."""
    growth: ClassVar[float] = 0.6

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        """A feature scores its place in the order of elimination, from 1.

        Where the first fit is flat, so are all that follow, and every feature scores 0.
        """
        scores = np.empty((len(bags), training.n_features))
        if self._descends(JobShape.of(training, bags)):
            for counts, bag_scores in zip(bags.counts, scores, strict=True):
                self._eliminate_tall(training, bags, counts, bag_scores)
        else:
            for span, batch in bags.batches(training.n_features + training.n_samples**2 // 2):
                self._eliminate(training, batch, scores[span])
        return share_best(training, scores)

    def usual_with(self, n_samples: int) -> Self:
        step = min(LARGEST_USUAL_STEP, max(self.step, round(STEP_A_SAMPLE * n_samples, 2)))
        return super().usual_with(n_samples).model_copy(update={"step": step})

    def working_bytes(self, shape: JobShape) -> int:
        return 2 * super().working_bytes(shape)

    def _exact_seconds(self, shape: JobShape, n_bags: int) -> float:
        n, rounds = shape.n_samples * (1 if n_bags == 1 else IN_A_BAG), self._n_rounds(shape)
        solving = rounds * shape.n_columns * (4e-6 + 3.5e-9 * n**2)
        updating = shape.n_features * (3e-8 + 4e-11 * n**2 + 5e-11 * n / self.step)
        return rounds * 2.5e-5 + n_bags * (solving + updating)

    def _descent_seconds(self, shape: JobShape, n_bags: int) -> float:
        each = self._n_rounds(shape) * shape.n_columns * (6e-5 + 1.5e-7 * shape.n_samples)
        return n_bags * each + (1 + 0.5 / self.step) * super()._descent_seconds(shape, n_bags)

    def _n_rounds(self, shape: JobShape) -> float:
        return float(np.log1p(shape.n_features * self.step) / self.step + 1)

    def _eliminate(self, training: TrainingSet, bags: Bags, scores: Floats) -> None:
        """All bags go through the rounds together.

        Each keeps the Gram matrix of its own samples. Dropping features subtracts their part of
        it, and each fit starts from the one before.
        """
        sizes = np.count_nonzero(bags.counts, axis=1)
        width = -(-sizes.max() // DOUBLES) * DOUBLES
        # In each row, the samples that the bag holds come first.
        samples, bounds = np.argsort(bags.counts == 0, axis=1, kind="stable"), self.c * bags.counts
        targets = svm.one_against_rest(bags.labels, bags.n_classes)
        betas = np.zeros((len(bags), *targets.shape))
        grams = aligned((len(bags), width, width))
        grams[:] = 0
        for gram, own, size in zip(grams, samples, sizes, strict=True):
            gram[:size, :size] = training.gram[own[:size]][:, own[:size]]
        built_traces = np.trace(grams, axis1=1, axis2=2)
        traces, buffer = np.empty(len(bags)), aligned((CHUNK, width))

        is_dense = not training.is_sparse

        def add(first: int, last: int, sign: float) -> None:
            if is_dense:
                held = grams, samples, sizes, buffer, traces
                _add_outer_products(training.columns, keys, first, last, sign, *held)
                return
            for bag, features in enumerate((keys[:, first:last] & POSITION_MASK).view(np.int64)):
                for span in spans(len(features), 1, 512):
                    chunk = dense(training.columns[features[span]])[:, samples[bag, : sizes[bag]]]
                    grams[bag, : sizes[bag], : sizes[bag]] += sign * (chunk.T @ chunk)
                traces[bag] = np.trace(grams[bag])

        # In each row, the features that are left come first.
        keys = np.tile(np.arange(training.n_features, dtype=np.uint64), (len(bags), 1))
        n_left, is_flat = training.n_features, np.zeros(len(bags), dtype=bool)
        while n_left > 1:
            training.checkpoint()
            svm.solve_all(grams, targets, bounds, samples, sizes, betas)
            _renew_keys(training, betas, keys, n_left)
            if n_left == training.n_features:
                is_flat = keys.min(axis=1) >= ZERO_KEY
            n_before, n_left = n_left, self._kept(n_left)
            keys[:, :n_before].partition(n_left, axis=1)
            keys[:, n_left:n_before].sort(axis=1)
            add(n_left, n_before, -1.0)
            if np.count_nonzero(traces * MAX_SHRINKAGE < built_traces):
                grams[:] = 0
                add(0, n_left, 1.0)
                built_traces = traces.copy()
        keys &= POSITION_MASK
        places = np.arange(training.n_features, 0, -1.0)
        for bag_scores, order in zip(scores, keys.view(np.int64), strict=True):
            bag_scores[order] = places
        scores[is_flat] = 0

    def _eliminate_tall(
        self, training: TrainingSet, bags: Bags, counts: Floats, scores: Floats
    ) -> None:
        targets = svm.one_against_rest(bags.labels, bags.n_classes)
        rows, betas = training.rows, np.zeros(targets.shape)
        left, bounds = np.arange(training.n_features), self.c * counts
        scores[:] = len(left)
        while len(left) > 1:
            squares = by_descent(training, rows, targets, bounds, betas)
            if len(left) == len(scores) and not squares.any():
                scores[:] = 0
                return
            order = order_of(squares)
            scores[left[order]] = training.n_features - np.arange(len(left))
            # The first rows are the training set's own.
            stays, in_place = np.argsort(order) < self._kept(len(left)), len(left) < len(scores)
            rows, places = only(rows, stays, in_place)
            left = left[places]

    def _kept(self, n_left: int) -> int:
        return n_left - max(1, int(n_left * self.step + 1e-9))


def _renew_keys(training: TrainingSet, betas: Floats, keys: Words, n_left: int) -> None:
    """Give the features that are left the sort keys of their squared weights."""
    floors = (NOISE * np.abs(betas).sum(axis=(1, 2))) ** 2
    if training.is_sparse or (len(keys) > 1 and n_left > SHARED_PRODUCT_SHARE * keys.shape[1]):
        weights = training.combine(betas.reshape(-1, training.n_samples))
        if betas.shape[1] > 1:
            weights = np.sqrt((weights**2).reshape(*betas.shape[:2], -1).sum(axis=1))
        _keys_of_weights(weights, floors, keys, n_left)
    else:
        _keys_of_betas(training.columns, betas, floors, keys, n_left)


@inlined_kernel
def _key(square: float, floor: float, feature: np.uint64) -> np.uint64:
    return sort_key(np.float64(square if square > floor else 0.0).view(np.uint64), feature)


@lean_kernel
def _keys_of_weights(weights: Floats, floors: Floats, keys: Words, n_left: int) -> None:
    for bag in range(len(keys)):
        own, row, floor = keys[bag], weights[bag], floors[bag]
        for place in range(n_left):
            feature = own[place] & POSITION_MASK
            own[place] = _key(row[feature] * row[feature], floor, feature)


@lean_kernel
def _keys_of_betas(
    columns: Floats, betas: Floats, floors: Floats, keys: Words, n_left: int
) -> None:
    n_problems, n = betas.shape[1], betas.shape[2]
    whole = (n - 1) & -DOUBLES
    for bag in range(len(keys)):
        for place in range(n_left):
            feature, square = keys[bag, place] & POSITION_MASK, 0.0
            soon = keys[bag, place + AHEAD if place + AHEAD < n_left else 0] & POSITION_MASK
            for problem in range(bag * n_problems, (bag + 1) * n_problems):
                row, beta = np.int64(feature) * n, problem * n
                sums = load_first(columns, row + whole, n - whole)
                sums *= load_first(betas, beta + whole, n - whole)
                for i in range(0, whole, DOUBLES):
                    prefetch(columns, np.int64(soon) * n + i)
                    sums += load(columns, row + i) * load(betas, beta + i)
                square += total(sums) ** 2
            keys[bag, place] = _key(square, floors[bag], feature)


@lean_kernel
def _add_outer_products(
    columns: Floats,
    keys: Words,
    first: int,
    last: int,
    sign: float,
    grams: Floats,
    samples: Ints,
    sizes: Ints,
    chunk: Floats,
    traces: Floats,
) -> None:
    """For the features at these places of each bag's keys. `traces` receives the new traces."""
    n = columns.shape[1]
    for bag in range(len(grams)):
        gram, own, size = grams[bag], samples[bag], sizes[bag]
        for start in range(first, last, CHUNK):
            height = CHUNK if last - start > CHUNK else last - start
            for row in range(height):
                place = start + row
                soon = keys[bag, place + AHEAD if place + AHEAD < last else place] & POSITION_MASK
                for i in range(0, n, DOUBLES):
                    prefetch(columns, np.int64(soon) * n + i)
                store(chunk, row * chunk.shape[1] + ((size - 1) & -DOUBLES), zeros(chunk))
                source, target = columns[keys[bag, place] & POSITION_MASK], chunk[row]
                for i in range(size):
                    target[i] = source[np.uint64(own[i])]
            _add_lower_triangle(chunk, height, size, sign, gram)
        traces[bag] = 0.0
        for i in range(size):
            traces[bag] += gram[i, i]
            for j in range(i & -DOUBLES):
                gram[j, i] = gram[i, j]


@inner_kernel
def _add_lower_triangle(chunk: Floats, height: int, size: int, sign: float, gram: Floats) -> None:
    """Of sign · chunkᵀ chunk, in tiles of 8 × 8 that stay in registers."""
    width = gram.shape[1]
    for i in range(0, size, DOUBLES):
        for j in range(0, i + 1, DOUBLES):
            a = b = c = d = e = f = g = h = zeros(gram)
            for row in range(height):
                across, down = load(chunk, row * width + j), chunk[row, i:]
                a, b = a + down[0] * across, b + down[1] * across
                c, d = c + down[2] * across, d + down[3] * across
                if HOLDS_EIGHT:
                    e, f = e + down[4] * across, f + down[5] * across
                    g, h = g + down[6] * across, h + down[7] * across
            for row in range(0 if HOLDS_EIGHT or i + 4 >= size else height):
                across, down = load(chunk, row * width + j), chunk[row, i:]
                e, f = e + down[4] * across, f + down[5] * across
                g, h = g + down[6] * across, h + down[7] * across
            at = i * width + j
            for sums in (a, b, c, d, e, f, g, h):
                store(gram, at, load(gram, at) + sign * sums)
                at += width
