"""A job's steps, fitted on one set of training rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints, unit_rows
from stabcore.preprocessing.binarization import Binarization
from stabcore.preprocessing.clipping import Clipping
from stabcore.preprocessing.cohort_scaling import CohortScaling, cohort_terms
from stabcore.preprocessing.imputation import CensoredImputation, MedianImputation
from stabcore.preprocessing.logarithm import Log2, smallest_seen
from stabcore.preprocessing.median_ratio import MedianRatio
from stabcore.preprocessing.normalization import LibrarySize, Normalization, low_end
from stabcore.preprocessing.rare_features import DropRare
from stabcore.preprocessing.residualization import Residualization
from stabcore.preprocessing.scaling import RangeScaling
from stabcore.preprocessing.settings import Preprocessing
from stabcore.preprocessing.step import Chunk, Step
from stabcore.preprocessing.thinning import Thinning
from stabcore.preprocessing.tmm import Tmm

# In reads of a shallow sample, after TMM: the least that counts as seen, and the pseudocount.
SEEN_READS, PRIOR_READS = 10, 2


@dataclass(eq=False)
class Fitted:
    """Some features' training values after the steps so far, and those steps for new samples."""

    chunk: Chunk
    steps: list[Step]

    @property
    def values(self) -> Floats:
        """Samples × features."""
        return self.chunk.values

    def then(self, step: Step) -> None:
        step.apply(self.chunk)
        self.steps.append(step.for_new_samples)

    def scale(self, keep_zeros: bool = False) -> RangeScaling:
        self.then(scaling := RangeScaling.fit(self.chunk, keep_zeros))
        return scaling

    def apply(self, data: DataView, rows: Ints) -> Floats:
        """Other samples × the same features."""
        return apply_steps(self.steps, data, rows, self.chunk.features)


class Pipeline:
    """Whatever it learns, it learns from `rows`.

    Steps that look at whole samples are fitted once. Those that treat each feature alone are fitted
    for the features asked for, so that no caller has to hold the whole matrix.
    """

    def __init__(self, settings: Preprocessing, data: DataView, rows: Ints | None = None) -> None:
        self.settings, self.data = settings, data
        self.rows = data.all_rows if rows is None else rows
        self.adjusts = bool(data.samples.terms)

    @cached_property
    def normalization(self) -> Step | None:
        settings, data, rows = self.settings, self.data, self.rows
        match settings.normalization:
            case "tmm":
                return Tmm.fit(data, rows, well_counted=settings.drop_rare)
            case "thinning":
                return Thinning.fit(data, rows)
            case "median_ratio":
                return MedianRatio.fit(data, rows)
        return data.shared(LibrarySize, LibrarySize) if settings.library_size else None

    @property
    def binary(self) -> bool:
        return self.settings.gives_binary(self.data.outline) and not self.adjusts

    @property
    def stays_sparse(self) -> bool:
        keeps_zeros = self.settings.keeps_zeros(self.data.outline) and not self.adjusts
        return self.data.is_sparse and keeps_zeros

    @property
    def changes_nothing(self) -> bool:
        return self.settings == Preprocessing() and not (
            self.data.outline.n_missing or self.adjusts
        )

    def fit(
        self, features: Ints | slice, gaps_to_come: bool = False, adjust: bool = True
    ) -> Fitted:
        """Every step but the scaling. With `gaps_to_come`, other samples may lack values."""
        chunk = Chunk(self.data, self.rows, features, self.data.read(self.rows, features))
        fitted = Fitted(chunk, [])
        if self.normalization:
            fitted.then(self.normalization)
        for fit in self._of_features(gaps_to_come or self.data.outline.n_missing > 0):
            fitted.then(fit(chunk))
        if self.adjusts and len(cohort_terms(self.data)) > 1 and not self.data.has_own_scale:
            fitted.then(CohortScaling.fit(chunk))
        if adjust and self.adjusts:
            fitted.then(self._regression(chunk))
        return fitted

    def directions(self, features: Ints | slice) -> Floats:
        """A unit vector a feature, such that dot products are correlations."""
        fitted = self.fit(features)
        fitted.scale(self.stays_sparse)
        return unit_rows(fitted.values.T)

    def _of_features(self, has_gaps: bool) -> Iterable[Callable[[Chunk], Step]]:
        settings = self.settings
        if settings.drop_rare:
            floor = SEEN_READS * self._one_read if settings.normalization == "tmm" else 0
            yield partial(DropRare.fit, floor=floor)
        if settings.log2:
            yield lambda _: self._logarithm
        if has_gaps or settings.zeros_are_missing:
            yield (
                MedianImputation.fit if settings.imputation == "median" else CensoredImputation.fit
            )
        if settings.clip:
            yield Clipping.fit
        if settings.binarize:
            yield partial(Binarization.fit, threshold=settings.threshold)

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

    @cached_property
    def _regression(self) -> Callable[[Chunk], Step]:
        return Residualization.fitter(self.data.samples.design[self.rows])


def apply_steps(
    steps: Iterable[Step], data: DataView, rows: Ints, features: Ints | slice
) -> Floats:
    """Samples × features, through steps that were fitted for those features."""
    chunk = Chunk(data, rows, features, data.read(rows, features))
    for step in steps:
        step.apply(chunk)
    return chunk.values
