"""Counts per million, corrected by the trimmed mean of M-values (Robinson and Oshlack 2010)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.data.design import FEWEST_DESCRIBED
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.preprocessing.normalization import Normalization, low_end, usable
from stabcore.preprocessing.step import Chunk

RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05
WELL_COUNTED, LEAST_FEATURES = 40, 100


@dataclass(frozen=True, eq=False)
class Tmm(Normalization):
    """As edgeR's `calcNormFactors`, whose factors are these over their geometric mean."""

    reference: Floats
    """One training sample's counts. In a signature, the mean of all, at that sample's depth."""
    floor: float = 0
    """Only features with more reads than this in the reference are compared."""

    name = "tmm"

    @classmethod
    def fit(cls, data: DataView, rows: Ints, well_counted: bool = False) -> Self:
        """The reference is the sample whose upper quartile is closest to the mean.

        Ratios of small counts are biased, the more so in a shallow sample, and that would shift all
        its features. `well_counted` compares only those that a shallow sample counts well.
        """
        seen = np.any([(chunk > 0).any(axis=0) for chunk in data.whole(rows)], axis=0)
        # Features that no sample has do not count, and they sort first.
        place = len(seen) - 1 - 0.25 * max(seen.sum() - 1, 0)
        quartiles = _quantiles(data, rows, place) / usable(data.totals[rows])
        merits = -abs(quartiles - quartiles.mean())
        if np.median(quartiles) < 1e-20:
            merits = np.concatenate([np.nansum(chunk**0.5, axis=1) for chunk in data.whole(rows)])
        chosen = rows[[merits.argmax()]]
        reference, floor = np.nan_to_num(next(data.whole(chosen))[0]), 0.0
        if well_counted:
            deeper = usable(data.totals[chosen])[0] / low_end(usable(data.totals[rows]))
            floor = WELL_COUNTED * 2.0 ** np.round(np.log2(deeper))
            floor = min(floor, np.sort(reference)[-LEAST_FEATURES:][0] - 0.5)
        # Training sets that choose one reference share the samples' factors.
        return data.shared((cls, int(chosen[0]), floor), lambda: cls(reference, max(floor, 0)))

    def blurred(self, chunk: Chunk) -> "Tmm":
        def pooled() -> Tmm:
            shares, seen = np.zeros((2, len(self.reference)))
            for counts in map(np.nan_to_num, chunk.data.whole(chunk.rows)):
                shares += (counts / usable(counts.sum(axis=1, keepdims=True))).sum(axis=0)
                seen += (counts > 0).sum(axis=0)
            shares[seen < min(FEWEST_DESCRIBED, len(chunk.rows))] = 0
            depth = float(f"{self.reference.sum():.2g}")
            return Tmm(shares * depth / len(chunk.rows), self.floor)

        return chunk.data.shared((self, chunk.rows.tobytes()), pooled)

    def factors_of(self, samples: Floats) -> Floats:
        compositions = [self.composition(sample) for sample in samples]
        return np.asarray(1e6 / usable(samples.sum(axis=1) * compositions))

    def composition(self, sample: Floats) -> float:
        """The sample's TMM factor against the reference."""
        shared = (sample > 0) & (self.reference > self.floor)
        own, other = sample[shared], self.reference[shared]
        own_total, other_total = sample.sum(), self.reference.sum()
        with np.errstate(all="ignore"):
            ratios = np.log2((own / own_total) / (other / other_total))
            if not len(ratios) or np.abs(ratios).max() < 1e-6:
                return 1
            abundances = (np.log2(own / own_total) + np.log2(other / other_total)) / 2
            kept = _central(ratios, RATIO_TRIM) & _central(abundances, ABUNDANCE_TRIM)
            weights = 1 / (1 / own - 1 / own_total + 1 / other - 1 / other_total)[kept]
            mean = weights @ ratios[kept] / weights.sum()
        return float(2**mean) if abs(mean) < 100 else 1


def _quantiles(data: DataView, rows: Ints, place: float) -> Floats:
    """Each sample's count at this place of its order. Most training sets ask for the same place."""
    known = data.shared((Tmm, place), lambda: np.full(len(data.all_rows), np.nan))
    if len(new := rows[np.isnan(known[rows])]):
        ordered = (np.sort(np.nan_to_num(chunk), axis=1) for chunk in data.whole(new))
        around, share = [int(np.floor(place)), int(np.ceil(place))], place % 1
        low, high = np.concatenate([chunk[:, around] for chunk in ordered]).T
        known[new] = (1 - share) * low + share * high
    return known[rows]


def _central(values: Floats, trim: float) -> Flags:
    """Those whose mid-rank is not in that share at either end."""
    ordered, cut = np.sort(values), int(len(values) * trim)
    ends = ordered[[cut, -1 - cut]]
    places = (np.searchsorted(ordered, ends) + np.searchsorted(ordered, ends, "right") - 1) / 2
    above = values >= ends[0] if places[0] >= cut else values > ends[0]
    below = values <= ends[1] if places[1] < len(values) - cut - 0.5 else values < ends[1]
    return np.asarray(above & below)
