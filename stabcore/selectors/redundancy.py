"""mRMR's picks among dense values, without most of its correlations.

A feature's summed correlation with the picks only grows, so a stale sum bounds its merit. The
features stand in tiles, from the most relevant down, and a tile catches up with the picks only when
one of its bounds reaches the best merit so far. Tiles are in single precision, with their rounding
error taken off each sum. A feature whose bound still reaches the best is then computed exactly.
"""

import numpy as np

from stabcore.kernels.arrays import Floats, Ints, Singles, aligned
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.lanes import (
    DOUBLES,
    HOLDS_EIGHT,
    SINGLES,
    if_less,
    load,
    most,
    prefetch,
    store,
    zeros,
)
from stabcore.kernels.ranking import order_of
from stabcore.sampling.training import TrainingSet

LEAST_CORRELATION = 0.001
# Merits that agree to this share tie, and the tie order decides.
TIE = 1e-10
TILE = 2 * SINGLES
# Samples that are summed at a time, which limits the rounding error.
RUN = 256
EPSILON = 2.0**-23
# Samples that are copied at a time, so that their part of a tile stays in the nearest cache.
BAND = 64
# The rows of `bounds`, by place in the tiles. Relevance is a little high, and sums a little low.
_RELEVANCE, _SUM, _SCALE, _ERROR = range(4)


def pick_lazily(
    training: TrainingSet,
    quotient: bool,
    counts: Floats,
    relevance: Floats,
    scales: Floats,
    picks: Ints,
) -> None:
    """Fill each bag's row of `picks` after its first.

    `scales` is 1 / the length of each feature once it is centred in the bag, or 0 for a constant.
    """
    columns, depth, n = training.columns, picks.shape[1], training.n_samples
    means = training.combine(counts / counts.sum(axis=1, keepdims=True))
    order, centres = order_of(relevance.sum(axis=0)), means.mean(axis=0)
    tiles = aligned((-(-len(order) // TILE), n, TILE), np.float32)
    _fill(columns, order, centres, tiles)
    error, margin = (min(n, RUN) + n // RUN + 6) * EPSILON, (depth + 8) * 2 * EPSILON
    bounds = aligned((4, len(tiles) * TILE), np.float32)
    probes = np.empty((depth, n)), np.zeros((depth + 3, n), dtype=np.float32)
    ages = np.empty(len(tiles), dtype=np.int64), np.empty(len(order), dtype=np.int64)
    held = order, centres, tiles, bounds, error, margin, *probes, *ages, np.empty(len(order))
    for bag in range(len(counts)):
        training.checkpoint()
        own = np.flatnonzero(counts[bag]), counts[bag], relevance[bag], means[bag], scales[bag]
        arguments = (*own, *held, picks[bag])
        _pick(columns, quotient, *arguments)


@lean_kernel
def _fill(columns: Floats, order: Ints, centres: Floats, tiles: Singles) -> None:
    n = columns.shape[1]
    for tile in range(len(tiles)):
        for first in range(0, n, BAND):
            target = tiles[tile, first : first + BAND]
            is_last = first + BAND >= n
            for slot in range(TILE):
                place = tile * TILE + slot
                feature = order[place if place < len(order) else 0]
                soon = order[place + TILE if place + TILE < len(order) else 0]
                ahead = soon * n if is_last else feature * n + first + BAND
                for i in range(0, BAND, DOUBLES):
                    prefetch(columns, ahead + i)
                source, centre = columns[feature, first:], centres[feature]
                for i in range(len(target)):
                    target[i, slot] = source[i] - centre


@lean_kernel
def _pick(
    columns: Floats,
    quotient: bool,
    samples: Ints,
    counts: Floats,
    relevance: Floats,
    means: Floats,
    scales: Floats,
    order: Ints,
    centres: Floats,
    tiles: Singles,
    bounds: Singles,
    error: float,
    margin: float,
    probes: Floats,
    single_probes: Singles,
    tile_ages: Ints,
    ages: Ints,
    sums: Floats,
    picks: Ints,
) -> None:
    """A probe is a pick, standardised and weighted by the counts. It sums to zero, so a feature
    needs no centring in the bag. An age is the number of picks that a sum holds."""
    highs, lows, size = bounds[_RELEVANCE], bounds[_SUM], 0.0
    for i in range(len(counts)):
        size += counts[i]
    for place in range(len(highs)):
        j = order[place] if place < len(order) else picks[0]
        highs[place] = relevance[j] * (1 + margin) if j != picks[0] else -np.inf
        # The error grows with the feature's length in the tile, where another centre was taken.
        shift = (means[j] - centres[j]) * scales[j]
        bounds[_SCALE, place] = scales[j] if scales[j] < 1e30 else 0.0
        bounds[_ERROR, place] = error * (1 + size * shift * shift)
        lows[place] = sums[j] = ages[j] = tile_ages[place // TILE] = 0
    for step in range(1, len(picks)):
        last = picks[step - 1]
        for i in range(len(counts)):
            probes[step - 1, i] = (columns[last, i] - means[last]) * scales[last] * counts[i]
        for i in range(len(samples)):
            single_probes[step - 1, i] = probes[step - 1, samples[i]]
        # A merit reaches the best so far where relevance − slope · sum ≥ offset.
        best, chosen, slope, offset = -1e30, 0, np.float32(0), np.float32(-1e30)
        for tile in range(len(tiles)):
            first = tile * TILE
            one = load(highs, first) - slope * load(lows, first)
            two = load(highs, first + SINGLES) - slope * load(lows, first + SINGLES)
            if most(if_less(one, two, two, one)) < offset:
                continue
            _catch_up(tiles[tile], samples, single_probes, tile_ages[tile], step, bounds, first)
            tile_ages[tile] = step
            for place in range(first, first + TILE):
                if highs[place] - slope * lows[place] < offset:
                    continue
                j = order[place]
                for past in range(ages[j], step):
                    covariance = 0.0
                    for i in range(len(counts)):
                        covariance += probes[past, i] * columns[j, i]
                    added = abs(covariance) * scales[j]
                    # A feature that is constant in the bag adds nothing, so it is fully redundant.
                    floor = LEAST_CORRELATION if scales[j] > 0 else 1.0
                    sums[j] += added if added > floor else floor
                ages[j] = step
                merit = relevance[j] / sums[j] if quotient else relevance[j] - sums[j] / step
                tie = TIE * abs(best)
                if merit > best + tie or (merit >= best - tie and j < order[chosen]):
                    best, chosen = merit, place
                    slope = np.float32((best if quotient else 1 / step) * (1 - margin))
                    offset = np.float32(0.0 if quotient else best - margin * abs(best))
        picks[step], highs[chosen] = order[chosen], -np.inf


@inner_kernel
def _catch_up(
    tile: Singles,
    samples: Ints,
    probes: Singles,
    first: int,
    last: int,
    bounds: Singles,
    place: int,
) -> None:
    """Add lower bounds of the tile's correlations with these probes, four at a time."""
    width = bounds.shape[1]
    for probe in range(first, last, 4):
        a = b = c = d = e = f = g = h = zeros(tile)
        for start in range(0, len(samples), RUN):
            s = t = u = v = w = x = y = z = zeros(tile)
            run, four = samples[start : start + RUN], probes[probe : probe + 4, start:]
            for i in range(len(run)):
                one, two = load(tile, run[i] * TILE), load(tile, run[i] * TILE + SINGLES)
                s, t = s + four[0, i] * one, t + four[0, i] * two
                u, v = u + four[1, i] * one, v + four[1, i] * two
                if HOLDS_EIGHT:
                    w, x = w + four[2, i] * one, x + four[2, i] * two
                    y, z = y + four[3, i] * one, z + four[3, i] * two
            for i in range(0 if HOLDS_EIGHT or probe + 2 >= last else len(run)):
                one, two = load(tile, run[i] * TILE), load(tile, run[i] * TILE + SINGLES)
                w, x = w + four[2, i] * one, x + four[2, i] * two
                y, z = y + four[3, i] * one, z + four[3, i] * two
            a, b, c, d, e, f, g, h = a + s, b + t, c + u, d + v, e + w, f + x, g + y, h + z
        for at, products in enumerate((a, b, c, d, e, f, g, h)):
            if probe + at // 2 < last:
                half = place + at % 2 * SINGLES
                size = abs(products) * load(bounds, _SCALE * width + half)
                size -= load(bounds, _ERROR * width + half)
                size = if_less(LEAST_CORRELATION, size, size, LEAST_CORRELATION)
                store(bounds, _SUM * width + half, load(bounds, _SUM * width + half) + size)
