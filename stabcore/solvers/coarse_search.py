"""Which blocks of 16 voters can hold one of a test sample's three nearest neighbours.

All samples are moved to a grid of 16-bit integers, where products are exact and twice as quick as
in single precision. One pass gives the distances on all list lengths, and keeps each block's least.
The three least of those bound the third neighbour's, as no sample has moved by more than √k / 2.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.lanes import (
    SINGLES,
    if_less,
    load,
    pair_products,
    store,
    where_less,
    zeros,
)

# No sample on the grid is longer than this, so all sums fit 32 bits.
RADIUS, FAR = 31_000, np.iinfo(np.int32).max
# A test sample this many times as far out as any voter stays off the grid, and is near all blocks.
OUTLYING = 4


class OnGrid(NamedTuple):
    """An entry of `voters` and `tests` is a pair of features. No pair straddles a list's end."""

    voters: Ints
    """Blocks × pairs × samples."""
    halves: Ints
    """Blocks × lists × samples: half of each voter's squared length."""
    tests: Ints
    """Tiles × pairs × samples, negated."""
    squares: Ints
    """Tiles × lists × samples: each test sample's squared length."""
    is_outlying: Flags
    ends: Ints
    """The pairs in each list."""
    scale: float


def on_grid(train: Floats, tests: Floats, sizes: Ints) -> OnGrid:
    """`train` is features × three blocks of samples or more, and `tests` samples × features."""
    centre = train.mean(axis=1, keepdims=True)
    voters, tested = train - centre, np.clip(centre - tests.T, -1e100, 1e100, order="C")
    longest, lengths = (np.sqrt(np.einsum("ji,ji->i", each, each)) for each in (voters, tested))
    is_outlying = lengths > OUTLYING * longest.max()
    tested[:, is_outlying] = 0
    scale = RADIUS / max(longest.max(), lengths[~is_outlying].max(initial=1e-100))
    ends = np.cumsum((np.diff(sizes, prepend=0) + 1) // 2)
    pairs, squares = _rounded(voters, scale, sizes, ends[-1])
    halves = squares // 2
    halves[-1, :, (train.shape[1] - 1) % SINGLES + 1 :] = FAR
    return OnGrid(
        pairs, halves, *_rounded(tested, scale, sizes, ends[-1]), is_outlying, ends, scale
    )


def _rounded(values: Floats, scale: float, sizes: Ints, n_pairs: int) -> tuple[Ints, Ints]:
    blocks = in_blocks(values, 0)
    pairs, squares = (np.zeros((len(blocks), n, SINGLES), np.int32) for n in (n_pairs, len(sizes)))
    _round(blocks, scale, sizes, pairs, squares)
    return pairs, squares


def in_blocks(rows: Floats, filling: float) -> Floats:
    """From rows × samples to blocks × rows × the samples of a block."""
    n_whole, n_left = divmod(rows.shape[1], SINGLES)
    blocks = np.empty((n_whole + bool(n_left), len(rows), SINGLES))
    whole = rows[:, : n_whole * SINGLES].reshape(len(rows), n_whole, SINGLES)
    blocks[:n_whole], blocks[n_whole:] = whole.transpose(1, 0, 2), filling
    blocks[n_whole:, :, :n_left] = rows[:, n_whole * SINGLES :]
    return blocks


@lean_kernel
def _round(blocks: Floats, scale: float, sizes: Ints, pairs: Ints, squares: Ints) -> None:
    for block in range(len(blocks)):
        start = slot = 0
        for at in range(len(sizes)):
            sums = squares[block, at]
            for i in range(SINGLES):
                sums[i] = squares[block, at - 1, i] if at else 0
            for j in range(start, sizes[at]):
                values, pair, shift = blocks[block, j], pairs[block, slot // 2], 16 * (slot % 2)
                for i in range(SINGLES):
                    point = np.int32(np.rint(values[i] * scale))
                    pair[i] |= (point & 0xFFFF) << shift
                    sums[i] += point * point
                slot += 1
            start, slot = sizes[at], slot + slot % 2


@inner_kernel
def least_of_blocks(grid: OnGrid, tile: int, least: Ints) -> None:
    """Of |x|² / 2 − x·t: lists × blocks × the tile's test samples."""
    tests, height = grid.tests[tile], least.shape[1]
    for block in range(len(grid.voters)):
        voters, halves = grid.voters[block], grid.halves[block]
        for at in range(len(grid.ends)):
            store(least, (at * height + block) * SINGLES, zeros(least) + FAR)
        for first in range(0, SINGLES, 4):
            a = b = c = d = zeros(least)
            start, v = 0, np.uint64(first)
            for at in range(len(grid.ends)):
                for j in range(np.uint64(start), np.uint64(grid.ends[at])):
                    values, four = load(tests, np.int64(j) * SINGLES), voters[j, v:]
                    a, b = a + pair_products(values, four[0]), b + pair_products(values, four[1])
                    c, d = c + pair_products(values, four[2]), d + pair_products(values, four[3])
                start, cell, four = grid.ends[at], (at * height + block) * SINGLES, halves[at, v:]
                held = load(least, cell)
                for new in (a + four[0], b + four[1], c + four[2], d + four[3]):
                    held = if_less(new, held, new, held)
                store(least, cell, held)


@inner_kernel
def near_blocks(
    grid: OnGrid, tile: int, at: int, k: int, slack: float, least: Ints, near: Ints, limits: Floats
) -> None:
    """For each of the tile's samples, on one list, whose `least` has a row to spare.

    Its row of `near` receives the number of blocks, and then the blocks. `limits` receives a bound
    on the third neighbour's squared distance, plus `slack`.
    """
    n_blocks, moved, scale = len(grid.voters), np.sqrt(k), grid.scale
    nearest = second = third = zeros(least) + FAR
    for block in range(n_blocks):
        new = load(least, block * SINGLES)
        nearest, new = if_less(new, nearest, new, nearest), if_less(nearest, new, new, nearest)
        second, new = if_less(new, second, new, second), if_less(second, new, new, second)
        third = if_less(new, third, new, third)
    store(least, n_blocks * SINGLES, third)
    for i in range(min(SINGLES, len(grid.is_outlying) - tile * SINGLES)):
        own = np.float64(grid.squares[tile, at, i])
        limit = (np.sqrt(2.0 * least[n_blocks, i] + 1 + own) + moved) ** 2 + slack * scale * scale
        if grid.is_outlying[tile * SINGLES + i]:
            limit = np.inf
        limits[i] = limit / (scale * scale)
        least[n_blocks, i] = np.int32(min(FAR, ((np.sqrt(limit) + moved) ** 2 - own) / 2 + 2))
    bounds = load(least, n_blocks * SINGLES)
    for i in range(SINGLES):
        near[i, 0] = 0
    for block in range(n_blocks):
        flags = where_less(load(least, block * SINGLES), bounds)
        while flags:
            blocks = near[trailing_zeros(flags)]
            blocks[0], flags = blocks[0] + 1, flags & (flags - 1)
            blocks[np.uint64(blocks[0])] = block
