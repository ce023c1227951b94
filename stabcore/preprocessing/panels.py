"""A gap that covers a whole panel of a sample is no low value: that panel was not measured."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints
from stabcore.preprocessing.step import Chunk, Step

# A panel has a tenth of the features, within these bounds. Fewer may be markers that are off.
SMALLEST_PANELS = 10, 30
MOST_PATTERNS = 50
# Detection limits leave many features that nearly fit a pattern, and a panel next to none.
NEAR_MISSES = 0.1


class Panels(NamedTuple):
    of_feature: Ints
    """Each feature's panel, or −1. Panel 0 holds the features that training never missed."""
    gaps: Ints
    """For each panel, how many gaps show that a sample was not measured in it."""
    zeros_are_missing: bool

    @classmethod
    def find(cls, data: DataView, rows: Ints, zeros_are_missing: bool) -> Self:
        missing, sums = [], np.zeros(len(data.features))
        for chunk in data.whole(rows):
            missing.append(gaps := _gaps(chunk, zeros_are_missing))
            sums += np.where(gaps, 0, chunk).sum(axis=0)
        lacks = np.vstack(missing)
        levels, lacks = sums / np.maximum((~lacks).sum(axis=0), 1), lacks[~lacks.all(axis=1)]
        smallest, counts = int(np.clip(len(sums) // 10, *SMALLEST_PANELS)), lacks.sum(axis=0)
        panels = np.where(counts == 0, 0, -1)
        # A weak sample can lose some of those too, so it takes a share of them.
        needed = [max(smallest, int((counts == 0).sum()) // 20)]
        for pattern in _patterns(lacks, smallest // 5):
            size, inside = int(pattern.sum()), lacks[pattern].sum(axis=0)
            rates = (counts - inside + 0.5) / (len(lacks) - size + 1)
            is_open = (panels < 0) & (counts < len(lacks))
            members = is_open & (inside == size) & (rates**size < 0.1)
            if members.sum() < smallest:
                continue
            if size > 2:
                near = is_open & ~members & (2 * inside > size) & (counts == inside)
                is_panel = near.sum() <= NEAR_MISSES * members.sum()
            else:
                is_panel = (
                    np.median(levels[members]) > np.quantile(levels, 0.3) and len(lacks) >= 10
                )
            if is_panel:
                panels[members] = len(needed)
                needed.append(int(members.sum()))
        return cls(panels, np.array(needed), zeros_are_missing)


@dataclass(frozen=True, eq=False)
class PanelImputation(Step):
    """What a sample lacks of a panel that it was not measured in becomes the feature's mean.

    It follows the censored imputation, and looks at the sample's values as they came.
    """

    panels: Ints
    """For each of all features."""
    gaps: Ints
    zeros_are_missing: bool
    means: Floats

    name = "panel_imputation"

    @classmethod
    def fit(cls, chunk: Chunk, panels: Panels) -> Self:
        measured = ~_unmeasured(chunk, panels)
        means = (chunk.values * measured).sum(axis=0) / np.maximum(measured.sum(axis=0), 1)
        return cls(*panels, means)

    def for_inputs(self, data: DataView, inputs: Ints) -> Self:
        return replace(self, panels=self.panels[inputs])

    def apply(self, chunk: Chunk) -> None:
        panels = Panels(self.panels, self.gaps, self.zeros_are_missing)
        np.copyto(chunk.values, self.means, where=_unmeasured(chunk, panels))


def _unmeasured(chunk: Chunk, panels: Panels) -> Flags:
    """Samples × the chunk's features. A sample without any value was measured in no panel."""
    data, n_panels = chunk.data, len(panels.gaps)
    gaps = _gaps(data.read(chunk.rows, chunk.features), panels.zeros_are_missing)
    if not gaps.any():
        return gaps
    places = data.shared((Panels, panels.zeros_are_missing), lambda: _all_gaps(data, panels))
    for row in np.flatnonzero(gaps.any(axis=1)):
        if len(own := places[chunk.rows[row]]) < len(data.features):
            counts = np.bincount(panels.of_feature[own] + 1, minlength=n_panels + 1)[1:]
            gaps[row] &= np.append(counts >= panels.gaps, False)[panels.of_feature[chunk.features]]
    return gaps


def _all_gaps(data: DataView, panels: Panels) -> list[Ints]:
    chunks = (_gaps(chunk, panels.zeros_are_missing) for chunk in data.whole(data.all_rows))
    return [np.flatnonzero(row).astype(np.int32) for chunk in chunks for row in chunk]


def _gaps(values: Floats, zeros_are_missing: bool) -> Flags:
    return ~(values > 0) if zeros_are_missing else np.isnan(values)


def _patterns(lacks: Flags, least: int) -> list[Flags]:
    """Sets of samples in which, and only in which, many features are missing. Small ones first."""
    features = defaultdict(list)
    gappy = np.flatnonzero(lacks.any(axis=0) & ~lacks.all(axis=0))
    for at, packed in zip(gappy, np.packbits(lacks[:, gappy], axis=0).T, strict=True):
        features[packed.tobytes()].append(at)
    common = sorted(features.items(), key=lambda each: (-len(each[1]), each[0]))[:MOST_PATTERNS]
    return sorted((lacks[:, own[0]] for _, own in common if len(own) >= least), key=np.sum)
