"""The steps of one block, which follow its assay."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from stabcore.data.dataset import MAX_MAGNITUDE
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Ints
from stabcore.preprocessing.absent_block import AbsentBlock
from stabcore.preprocessing.anchors import anchored
from stabcore.preprocessing.binarization import Binarization
from stabcore.preprocessing.clipping import Clipping
from stabcore.preprocessing.imputation import (
    CensoredImputation,
    MedianImputation,
    NonDetects,
    RightCensoredImputation,
)
from stabcore.preprocessing.logarithm import Log2, smallest_seen
from stabcore.preprocessing.median_ratio import MedianRatio
from stabcore.preprocessing.median_shift import MedianShift
from stabcore.preprocessing.normalization import LibrarySize, Normalization, low_end
from stabcore.preprocessing.panels import PanelImputation, Panels
from stabcore.preprocessing.rare_features import DropRare
from stabcore.preprocessing.settings import Steps
from stabcore.preprocessing.step import Chunk, Step
from stabcore.preprocessing.thinning import Thinning
from stabcore.preprocessing.tmm import Tmm

# In reads of a shallow sample, after TMM: the least that counts as seen, and the pseudocount.
SEEN_READS, PRIOR_READS = 10, 2
IMPUTATIONS: dict[str, Callable[[Chunk], Step]] = {
    "median": MedianImputation.fit,
    "left_censored": CensoredImputation.fit,
    "right_censored": RightCensoredImputation.fit,
}


@dataclass(frozen=True, eq=False)
class BlockSteps:
    """Steps that look at whole samples are fitted once, on `rows`. Those that treat each feature
    alone are fitted for the features asked for, so that no caller has to hold the whole matrix."""

    settings: Steps
    data: DataView
    """The block alone."""
    rows: Ints
    """The training samples that have the block."""
    on_a_panel: bool = False
    """Whether a few steady features take the normalisation's place."""

    @cached_property
    def normalization(self) -> Step | None:
        settings, data, rows = self.settings, self.data, self.rows
        match settings.normalization:
            case "tmm":
                return Tmm.fit(data, rows, well_counted=settings.drop_rare)
            case "thinning":
                return Thinning.fit(data, rows, settings.without_dominant)
            case "median_ratio":
                return MedianRatio.fit(data, rows)
            case "median_shift":
                return MedianShift.fit(data, rows, self._non_detects.ceiling)
        return data.shared(LibrarySize, LibrarySize) if settings.library_size else None

    def fitters(self, gaps_to_come: bool) -> Iterable[Callable[[Chunk], Step]]:
        """In order. Each fits its step on the values that those before it have left."""
        settings, has_gaps = self.settings, gaps_to_come or self.data.outline.n_missing > 0
        if settings.imputation == "right_censored":
            has_gaps = True
            yield lambda _: self._non_detects
        if normalization := self.normalization:
            yield lambda _: self._anchored[0] if self.on_a_panel else normalization
        if settings.drop_rare:
            floor = SEEN_READS * self._one_read if settings.normalization == "tmm" else 0
            yield partial(DropRare.fit, floor=floor)
        if settings.log2:
            yield lambda _: self._logarithm
        if has_gaps or settings.zeros_are_missing:
            yield IMPUTATIONS[settings.imputation]
            if settings.unmeasured_panels:
                yield lambda chunk: PanelImputation.fit(chunk, self._panels)
        if settings.clip:
            yield Clipping.fit
        if settings.binarize:
            yield partial(Binarization.fit, threshold=settings.threshold)
        if has_gaps and self.data.outline.blocks[0].name:
            yield AbsentBlock.fit

    @property
    def inputs(self) -> Ints:
        """The features that the steps read of every sample, whichever they are applied to."""
        if self.on_a_panel and self.normalization:
            return self._anchored[1]
        reads_all = self.normalization or (self.settings.unmeasured_panels and not self.on_a_panel)
        return np.arange(len(self.data.features) if reads_all else 0)

    @cached_property
    def _anchored(self) -> tuple[Step, Ints]:
        assert self.normalization
        return anchored(self.normalization, self.data, self.rows)

    @cached_property
    def _non_detects(self) -> NonDetects:
        if self.settings.imputation == "right_censored":
            return NonDetects.fit(self.data, self.rows)
        return NonDetects(MAX_MAGNITUDE)

    @cached_property
    def _panels(self) -> Panels:
        return Panels.find(self.data, self.rows, self.settings.zeros_are_missing)

    @cached_property
    def _one_read(self) -> float:
        """After the normalisation, in a shallow sample."""
        if isinstance(self.normalization, Thinning):
            return 1
        least = 1 if self.settings.normalization == "tmm" else smallest_seen(self.data, self.rows)
        if isinstance(self.normalization, Normalization):
            return -least * low_end(-self.normalization.factors(self.data, self.rows))
        return least

    @cached_property
    def _logarithm(self) -> Log2:
        if self.settings.pseudocount != "auto":
            return Log2(self.settings.pseudocount)
        if self.settings.normalization == "tmm":
            return Log2(PRIOR_READS * self._one_read, of_reads=True)
        return Log2(self._one_read)
