"""Mean shift with a flat kernel, from every point to a peak of density.

A walker's next position depends on its member set alone. So each distinct set is followed once,
and a walker that reaches a set seen before stops there.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stabcore.arrays import Flags, Floats, Ints, kernel
from stabcore.groups.bandwidth import PRODUCT_CELLS
from stabcore.groups.points import Points
from stabcore.randomness import scramble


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
    counts, hashes, origins = np.zeros((3, size), dtype=np.int64)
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
        walking[fresh] = True

        active = np.flatnonzero(walking)
        changes = _update_members(points, radius, centres[active], members, active)
        sums[active] += points.sums(changes)
        before = counts[active]
        counts[active] += changes.sum(axis=1)
        hashes[active] += changes @ salts
        centres[active] = sums[active] / np.maximum(counts[active], 1)[:, None]

        moved = np.diff(changes.indptr) > 0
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
    flagged = _flag(products, bars.astype(np.float32), np.float32(points.error), members, slots)
    rows, columns = np.divmod(np.flatnonzero(flagged), points.count)
    margins = products[rows, columns] - bars[rows]
    close = np.abs(margins) <= points.error
    margins[close] = points.exact_products(centres, rows[close], columns[close]) - bars[rows[close]]
    changed = (margins >= 0) != members[slots[rows], columns]
    rows, columns, joined = rows[changed], columns[changed], margins[changed] >= 0
    members[slots[rows], columns] = joined
    starts = np.searchsorted(rows, np.arange(len(centres) + 1))
    return sparse.csr_array((np.where(joined, 1, -1), columns, starts), shape=products.shape)


@kernel
def _flag(
    products: NDArray[np.float32],
    bars: NDArray[np.float32],
    error: np.float32,
    members: Flags,
    slots: Ints,
) -> Flags:
    """The points that may have crossed the edge of a walker's reach."""
    flagged = np.empty(products.shape, dtype=np.bool_)
    for row in range(len(products)):
        inside, flags, low, high = (
            members[slots[row]],
            flagged[row],
            bars[row] - error,
            bars[row] + error,
        )
        for j in range(len(flags)):
            flags[j] = (inside[j] & (products[row, j] <= high)) | (
                ~inside[j] & (products[row, j] >= low)
            )
    return flagged
