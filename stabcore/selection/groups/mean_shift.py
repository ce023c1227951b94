"""Mean shift with a flat kernel, from every point to a peak of density.

A walker's next position depends on its member set alone. So each distinct set is followed once,
and a walker that reaches a set seen before stops there.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from stabcore.kernels.arrays import Flags, Floats, Ints, Singles
from stabcore.kernels.compiling import kernel
from stabcore.kernels.randomness import scramble
from stabcore.selection.groups.bandwidth import PRODUCT_CELLS
from stabcore.selection.groups.points import Points

# A walker that still moves after this many steps is taken to be at its peak.
MOST_STEPS = 1000


@dataclass
class Peaks:
    crowded: list[tuple[tuple[int, int, int], Floats]] = field(default_factory=list)
    """Each peak of several members: a key that sorts the most populous first, and its position."""
    lonely: list[int] = field(default_factory=list)
    """Points with no other in reach, each a peak of its own."""


def find_peaks(points: Points, radius: float, checkpoint: Callable[[], None]) -> Peaks:
    """A pool of walkers steps together, and a new one takes the place of each that stops."""
    size = int(np.clip(PRODUCT_CELLS // max(points.count, points.dimensions), 1, points.count))
    salts = scramble(np.arange(1, points.count + 1, dtype=np.uint64)).view(np.int64)
    members = np.zeros((size, points.count), dtype=bool)
    sums, centres = np.zeros((2, size, points.dimensions))
    counts, hashes, origins, ages = np.zeros((4, size), dtype=np.int64)
    walking = np.zeros(size, dtype=bool)
    seen: set[int] = set()
    peaks, started = Peaks(), 0
    while started < points.count or walking.any():
        checkpoint()
        fresh = np.flatnonzero(~walking)[: points.count - started]
        origins[fresh] = started + np.arange(len(fresh))
        started += len(fresh)
        centres[fresh] = points.vectors(origins[fresh])
        members[fresh], sums[fresh], counts[fresh], hashes[fresh] = False, 0, 0, 0
        walking[fresh], ages[fresh] = True, 0

        active = np.flatnonzero(walking)
        changes = _update_members(points, radius, centres[active], members, active)
        sums[active] += points.sums(changes)
        before = counts[active]
        counts[active] += changes.sum(axis=1)
        hashes[active] += changes @ salts
        centres[active] = sums[active] / np.maximum(counts[active], 1)[:, None]

        ages[active] += 1
        moved = (np.diff(changes.indptr) > 0) & (ages[active] < MOST_STEPS)
        steps = (active, moved, before == 0, counts[active], hashes[active])
        for slot, has_moved, first_step, count, key in zip(
            *(a.tolist() for a in steps), strict=True
        ):
            if count == 1 and first_step:
                peaks.lonely.append(int(origins[slot]))
            elif count > 1 and not has_moved:
                inside = np.flatnonzero(members[slot])
                order = (-count, int(inside[0]), int(inside.sum()))
                peaks.crowded.append((order, centres[slot].copy()))
            # A set of one is where that point's own walker starts.
            walking[slot] = has_moved and count > 1 and key not in seen
            seen.add(key)
    return peaks


def _update_members(
    points: Points, radius: float, centres: Floats, members: Flags, slots: Ints
) -> sparse.csr_array:
    """Renew the member sets, and return who joined (+1) and who left (−1).

    For a unit x, |c − x| ≤ h means c·x ≥ (1 + |c|² − h²) / 2. Single precision settles all but
    the closest calls, which are redone in double, so the sets are those of exact arithmetic.
    """
    bars = (1 + np.vecdot(centres, centres) - radius**2) / 2
    products = points.products(centres)
    rows, columns, margins = _crossings(products, bars, points.error, members, slots)
    close = np.flatnonzero(np.abs(margins) <= points.error)
    margins[close] = points.exact_products(centres, rows[close], columns[close]) - bars[rows[close]]
    starts, columns, signs = _apply(rows, columns, margins, members, slots)
    return sparse.csr_array((signs, columns, starts), shape=products.shape)


@kernel
def _crossings(
    products: Singles, bars: Floats, error: float, members: Flags, slots: Ints
) -> tuple[Ints, Ints, Floats]:
    """The walkers and points that may have crossed each other's reach, and by what margin."""
    width = products.shape[1]
    # Few cross, so the flags are searched eight at a time.
    flags = np.zeros(-(-width // 8) * 8, dtype=np.bool_)
    words = flags.view(np.uint64)
    found, count = np.empty(products.size, dtype=np.int32), 0
    for row in range(len(products)):
        inside, values = members[slots[row]], products[row]
        low, high = np.float32(bars[row] - error), np.float32(bars[row] + error)
        for j in range(width):
            flags[j] = (inside[j] & (values[j] <= high)) | (~inside[j] & (values[j] >= low))
        for word in range(len(words)):
            for j in range(8 * word, 8 * word + 8 if words[word] else 0):
                if flags[j]:
                    found[count] = row * width + j
                    count += 1
    cells = found[:count].astype(np.int64)
    rows = cells // width
    return rows, cells - rows * width, products.ravel()[cells] - bars[rows]


@kernel
def _apply(
    rows: Ints, columns: Ints, margins: Floats, members: Flags, slots: Ints
) -> tuple[Ints, Ints, Ints]:
    """Make the changes that are real, and return them in the parts of a CSR matrix."""
    starts, signs = np.zeros(len(slots) + 1, dtype=np.int64), np.empty_like(columns)
    count = 0
    for row, column, margin in zip(rows, columns, margins):  # noqa: B905 - Numba has no `strict`
        if members[slots[row], column] != (margin >= 0):
            members[slots[row], column] = margin >= 0
            columns[count], signs[count] = column, 1 if margin >= 0 else -1
            starts[row + 1] += 1
            count += 1
    return np.cumsum(starts), columns[:count], signs[:count]
