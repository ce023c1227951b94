"""The steps of one block, which follow its assay."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from stabcore.data.description import MAX_MAGNITUDE
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Ints
from stabcore.preprocessing.absent_block import AbsentBlock
from stabcore.preprocessing.binarization import Binarization
from stabcore.preprocessing.by_assay import AssayChoice, CommonScale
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
from stabcore.preprocessing.settings import BlockSettings, Steps
from stabcore.preprocessing.step import Chunk, Step
from stabcore.preprocessing.thinning import Thinning
from stabcore.preprocessing.tmm import Tmm

# In reads of a shallow sample, after TMM: the least that counts as seen, and the pseudocount.
SEEN_READS, PRIOR_READS = 10, 2
Fitter = Callable[[Chunk], Step]
MIRRORED = {
    "median": "median",
    "left_censored": "right_censored",
    "right_censored": "left_censored",
}
IMPUTATIONS: dict[str, Fitter] = {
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
    references: Ints | None = None
    """If given, the only features that a median ratio or shift is taken over."""
    assay: str = ""
    """Given where these are the steps of only some cohorts, which have that assay."""

    @cached_property
    def parts(self) -> list["BlockSteps"]:
        """Those of each assay among the training samples, where the cohorts have several."""
        (block,) = self.data.outline.blocks
        found = []
        for part, steps in (
            self.settings.of_parts(block) if isinstance(self.settings, BlockSettings) else ()
        ):
            rows = self.rows
            if block.parts:
                rows = rows[
                    np.isin(np.array(self.data.samples.table.get("cohort"))[rows], part.cohorts)
                ]
            found += [replace(self, settings=steps, rows=rows, assay=str(part.assay))] * bool(
                len(rows)
            )
        return found

    @cached_property
    def normalization(self) -> Step | None:
        settings, data, rows = self.settings, self.data, self.rows
        match settings.normalization:
            case "tmm":
                return Tmm.fit(data, rows, well_counted=settings.drop_rare)
            case "thinning":
                return Thinning.fit(data, rows, settings.without_dominant)
            case "median_ratio":
                return MedianRatio.fit(data, rows, self.references)
            case "median_shift":
                return MedianShift.fit(data, rows, self._non_detects.ceiling, self.references)
        return data.shared(LibrarySize, LibrarySize) if settings.library_size else None

    def fitters(self, gaps_to_come: bool) -> Iterator[tuple[str, Fitter]]:
        """In order, each with the assay of the samples that it is for, if that is not all."""
        if self.parts:
            yield "", lambda _: self._choice
        for part in self.parts:
            yield from part.fitters(gaps_to_come=True)
        for fit in self._own_fitters(gaps_to_come):
            yield self.assay, fit

    def _own_fitters(self, gaps_to_come: bool) -> Iterator[Fitter]:
        """Each fits its step on the values that those before it have left."""
        settings, has_gaps = self.settings, gaps_to_come or self.data.outline.n_missing > 0
        imputation: str = settings.imputation
        if settings.imputation == "right_censored":
            has_gaps = True
            yield lambda _: self._non_detects
        if normalization := self.normalization:
            yield lambda _: normalization
        if settings.drop_rare:
            floor = SEEN_READS * self._one_read if settings.normalization == "tmm" else 0
            yield partial(DropRare.fit, floor=floor)
        if settings.log2:
            yield lambda _: self._logarithm
        if self.assay:
            yield partial(CommonScale.fit, sign=-1 if self.assay == "ct" else 1)
            imputation = MIRRORED[imputation] if self.assay == "ct" else imputation
        if has_gaps or settings.zeros_are_missing:
            yield IMPUTATIONS[imputation]
            if settings.unmeasured_panels:
                yield lambda chunk: PanelImputation.fit(chunk, self._panels)
        if settings.clip:
            yield Clipping.fit
        if settings.binarize:
            yield partial(Binarization.fit, threshold=settings.threshold)
        if has_gaps and self.data.outline.blocks[0].name and not self.assay:
            yield AbsentBlock.fit

    @property
    def inputs(self) -> Ints:
        """The features that the steps read of every sample, whichever they are applied to."""
        if self.parts:
            return np.unique(
                np.concatenate([self._choice.features, *(p.inputs for p in self.parts)])
            )
        reads_all = self.normalization or self.settings.unmeasured_panels
        return np.arange(len(self.data.features) if reads_all else 0)

    @cached_property
    def _choice(self) -> AssayChoice:
        return AssayChoice.fit(self.data, {part.assay: part.rows for part in self.parts})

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
