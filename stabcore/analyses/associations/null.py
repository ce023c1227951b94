"""What the features' statistics look like under shuffles, gathered a chunk at a time.

With a feature's residuals and the outcome's directions both of length 1, the squares of their
products sum to r², and the moderated F is r² · gain / (offset − r²). So a thousand shuffles of a
chunk of features are one matrix product.
"""

import numpy as np
from numpy.typing import NDArray

from stabcore.kernels.arrays import Floats, Singles, spans
from stabcore.kernels.compiling import inner_kernel, kernel

TOP = 20
# A statistic's bin is the leading bits of its float32, which gives 512 bins a doubling.
BIN_SHIFT = 14
PRODUCT_CELLS = 1 << 19


class NullStatistics:
    """`shuffles` is orders × contrasts × units, and its first order is the real one."""

    def __init__(self, shuffles: Singles) -> None:
        self._shuffles = shuffles
        self._bins = np.zeros(1 << (31 - BIN_SHIFT), dtype=np.int64)
        self._tops = np.zeros((len(shuffles), TOP), dtype=np.float32)
        self._sums = np.zeros(len(shuffles))

    def add(self, directions: Floats, gain: float, offsets: Floats, inflations: Floats) -> Singles:
        """Take in units × features, and return those features' real statistics.

        Those are divided by `inflations`, for what the shuffles break up and so cannot show.
        """
        real = np.empty(len(offsets), dtype=np.float32)
        # Written as a sum of two positive terms, so that a certain prior loses no digits.
        slack = np.maximum((offsets - 1) / gain, 1e-7 / gain).astype(np.float32)
        for span in spans(len(offsets), len(self._shuffles), PRODUCT_CELLS):
            shares = explained_shares(self._shuffles, directions[:, span])
            # The r² at which F is that many times smaller.
            shares[0] /= inflations[span] - (inflations[span] - 1) * shares[0] / offsets[span]
            _gather(shares, np.float32(1 / gain), slack[span], self._bins, self._tops, self._sums)
            real[span] = shares[0]
        return real

    def pooled_p_values(self, real: Singles) -> Floats:
        """The share of all shuffled statistics, of any feature, that are as large."""
        at_least = np.cumsum(self._bins[::-1])[::-1]
        return np.asarray(at_least[real.view(np.uint32) >> BIN_SHIFT] / max(1, at_least[0]))

    def p_value(self, of_sets: "NullStatistics | None" = None) -> float:
        """For the study as a whole: the smallest p of three statistics, itself held against the
        shuffles. The largest sees one marker, the top 20 a group, and the sum a broad shift.

        Where there are sets, their largest statistic is a fourth.
        """
        statistics = [self._tops.max(axis=1), self._tops.sum(axis=1), self._sums]
        statistics += [of_sets._tops.max(axis=1)] if of_sets else []
        ranks = np.array([count_at_least(each) for each in statistics])
        # The sum of the ranks settles ties, of which a small study has many.
        merits = ranks.min(axis=0) + ranks.sum(axis=0) / (ranks.size + 1)
        return float(np.mean(merits <= merits[0]))

    @property
    def critical(self) -> float:
        """The statistic that the best feature passes in 5% of the shuffles."""
        return float(np.quantile(self._tops[1:].max(axis=1), 0.95))


def explained_shares(shuffles: Singles, directions: Floats) -> Singles:
    """r² for each order and each column of units × features, which have length 1."""
    products = shuffles.reshape(-1, shuffles.shape[2]) @ directions.astype(np.float32)
    np.square(products, out=products)
    if shuffles.shape[1] == 1:
        return products
    return np.asarray(products.reshape(*shuffles.shape[:2], -1).sum(axis=1))


def count_at_least(values: NDArray[np.floating]) -> Floats:
    """For each value, how many are as large, give or take single precision."""
    return np.asarray(len(values) - np.searchsorted(np.sort(values), values * (1 - 1e-5)), float)


@kernel
def _gather(
    shares: Singles,
    inverse_gain: np.float32,
    slack: Singles,
    bins: NDArray[np.int64],
    tops: Singles,
    sums: Floats,
) -> None:
    """Turn r² into F in place, and add each order's to its sum, its top and the histogram."""
    one, zero = np.float32(1), np.float32(0)
    for order in range(len(shares)):
        row, top, total = shares[order], tops[order], 0.0
        for j in range(len(row)):
            row[j] /= slack[j] + max(one - row[j], zero) * inverse_gain
            total += row[j]
        sums[order] += total
        bits, least = row.view(np.uint32), _place_of_least(top)
        for j in range(len(row)):
            bins[bits[j] >> BIN_SHIFT] += order > 0
            if row[j] > top[least]:
                top[least] = row[j]
                least = _place_of_least(top)


@inner_kernel
def _place_of_least(values: Singles) -> int:
    """Numba's own `argmin` takes half a second to compile."""
    place = 0
    for j in range(len(values)):
        place = j if values[j] < values[place] else place
    return place
