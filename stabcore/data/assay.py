"""Tell from the values what kind of measurement a matrix holds."""

from typing import NamedTuple

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.vocabulary import Assay
from stabcore.data.loading import has_loading, medians
from stabcore.data.outline import Block
from stabcore.kernels.arrays import Floats, Ints, Matrix, dense, spans

# Samples can be normalised against each other only across many features of one kind.
MANY_FEATURES = 50
# Below this, a table whose columns differ in kind is a clinical table.
MIXED_TABLE_FEATURES = 200
# The guess reads about this many cells, and at least three samples.
SAMPLED_CELLS = 250_000
# Ct values and sparse counts are told, and normalised, from this many features.
FEWEST_IN_A_PANEL = 20
# Logarithms of intensities lie in this range, and those of counts start below it.
LOWEST_LOGARITHM, HIGHEST_LOGARITHM = 3, 50
NEVER_NEGATIVE: tuple[Assay, ...] = ("counts", "sparse_counts", "proportions", "intensities")


class Guess(NamedTuple):
    assay: Assay
    rival: Assay | None = None
    """Another kind that the values fit too, and that would be treated differently."""


def guess_assay(matrix: Matrix, order: Ints, block: Block) -> Guess:
    """`order` lists the samples in an order that does not depend on the file's."""
    if block.binary:
        return Guess("binary")
    n_features, minimum = matrix.shape[1], block.minimum
    values = dense(matrix[order[: max(3, SAMPLED_CELLS // n_features)]])
    positive = values[values > 0]
    if minimum >= 0 and _sum_to_a_whole(values):
        return Guess("proportions")
    if n_features >= FEWEST_IN_A_PANEL and minimum > 0 and _are_cycles(values):
        return Guess("ct")
    if FEWEST_IN_A_PANEL <= n_features < MANY_FEATURES and _are_reads_of_taxa(values, minimum):
        return Guess("sparse_counts")
    if n_features < MANY_FEATURES or not len(positive) or is_mixed(values):
        return Guess("other")

    if block.is_mostly_positive:
        lowest, low, middle, high, highest = np.quantile(positive, [0, 0.01, 0.5, 0.99, 1])
        # Genotypes and scores are whole numbers too, but small ones.
        if np.mean(positive % 1 == 0) >= 0.4 and highest > 10 and minimum >= 0:
            if lowest <= 5:
                return _kind_of_counts(values)
            # Without any small count, these may be peak areas that were rounded.
            if low <= 500:
                few_reads = high < 1e5
                return (
                    Guess("counts", "intensities") if few_reads else Guess("intensities", "counts")
                )
        # On a log scale, the top is never this far above the middle.
        if highest > 100 and high > 4 * middle:
            return Guess("intensities")
    guess = _kind_with_gaps(matrix, order, positive) if block.n_missing else Guess("other")
    # Logarithms of peak areas lie far above 0.
    is_logged = minimum > 0 and np.quantile(positive, 0.01) > 10 and positive.max() < 50
    if not block.n_missing and is_logged and has_loading(values):
        return Guess("log_intensities")
    return guess


def looks_raw(matrix: Matrix, block: Block) -> bool:
    """Whether values of no known assay may still be counts or intensities, with their depth."""
    if block.assay != "other" or block.uneven_levels or block.n_features < FEWEST_IN_A_PANEL:
        return False
    first = dense(matrix[:10, :1000])
    return bool(block.is_mostly_positive and (first > 0).any() and np.median(first[first > 0]) > 50)


def has_common_core(matrix: Matrix, order: Ints) -> bool:
    """Whether many features are above 0 in each of the first samples."""
    values = dense(matrix[order[: max(3, SAMPLED_CELLS // matrix.shape[1])]])
    return bool((values > 0).all(axis=0).sum() >= MANY_FEATURES)


def _are_reads_of_taxa(values: Floats, minimum: float) -> bool:
    """Whole numbers, of which most features have both zeros and many."""
    ranges_widely = (values == 0).any(axis=0) & (values > 50).any(axis=0)
    return bool(minimum >= 0 and not (values % 1 > 0).any() and ranges_widely.mean() > 0.5)


def _are_cycles(values: Floats) -> bool:
    """Ct values end at the last cycle, where non-detects pile up or go missing."""
    present = values[np.isfinite(values)]
    if not len(present) or np.mean(present % 1 > 0) < 0.5:
        return False
    highest = present.max()
    if not (30 <= highest <= 50 and present.min() > 3 and 18 < np.median(present) < 37):
        return False
    if highest % 5 == 0 and np.count_nonzero(present == highest) >= 3:
        return True
    gaps = np.isnan(values).sum(axis=0) * np.isfinite(values).any(axis=0)
    middles = medians(values)
    is_late = middles >= max(np.quantile(middles, 0.7), highest - 6)
    return bool(
        gaps.sum() >= 5 and gaps[is_late].sum() >= 0.8 * gaps.sum() and is_late.mean() < 0.5
    )


def check_assay(assay: Assay, block: Block) -> None:
    """Refuse a named assay that the values contradict."""
    if _is_centred(assay, block):
        message = (
            f"`{assay}` are never negative, and the lowest value is {block.minimum:g}. The data "
            "may be logged or centred already; name `log_intensities` or `other`."
        )
        raise InputError("negative-values", message, pointer="/assay")
    if assay == "binary" and not block.binary:
        raise InputError("invalid-field", "`binary` data holds only 0 and 1.", pointer="/assay")


def contradicts(matrix: Matrix, block: Block, assay: Assay) -> bool:
    """Whether values that a vendor wrote as this assay have been logged or normalised since."""
    first = dense(matrix[:10])
    positive = first[first > 0]
    highest = positive.max(initial=0)
    is_logged = assay in ("counts", "intensities") and highest < HIGHEST_LOGARITHM
    is_unlogged = assay in ("proportions", "log_intensities") and highest > 100
    # Estimated counts have fractions, but those of genes without shared reads are whole.
    is_scaled = assay.endswith("counts") and 5 * np.count_nonzero(positive % 1 == 0) < len(positive)
    return bool(is_logged or is_unlogged or is_scaled or _is_centred(assay, block))


def _is_centred(assay: Assay, block: Block) -> bool:
    is_stray = assay == "intensities" and block.is_mostly_positive
    return assay in NEVER_NEGATIVE and block.minimum < 0 and not is_stray


def _sum_to_a_whole(values: Floats) -> bool:
    """To 1, 100 or a million. A wide table may have lost its rarest features."""
    totals = np.nansum(values, axis=1)
    least = 0.8 if values.shape[1] >= MANY_FEATURES else 0.99
    wholes = (1, 100, 1e6) if (values % 1 > 0).any() else ()
    return values.shape[1] >= 5 and any(
        totals.max() <= 1.01 * whole and np.median(totals) >= least * whole for whole in wholes
    )


def is_mixed(values: Floats) -> bool:
    """Whether a narrow table has codes or whole numbers beside measurements with decimals."""
    if values.shape[1] >= MIXED_TABLE_FEATURES:
        return False
    fractions, filled = (values % 1 > 0).sum(axis=0), (np.abs(values) > 0).sum(axis=0)
    has_decimals = fractions > filled / 2
    # A large number may have lost its decimals to rounding.
    is_whole = (fractions == 0) & (filled > 0) & (medians(np.abs(values)) < 1000)
    # Rare taxa reach 1 at most too, but seldom.
    is_code = is_whole & (np.fmax.reduce(values) == 1) & (filled > len(values) / 4)
    return bool(min(has_decimals.mean(), is_whole.mean()) >= 0.1 or is_code.mean() >= 0.1)


def _kind_of_counts(values: Floats) -> Guess:
    """Bulk RNA-seq has many zeros too, in unexpressed genes, but it has millions of reads."""
    zeros = np.mean(values == 0)
    if zeros < 0.3 or np.median(np.nansum(values, axis=1)) > 5e5:
        return Guess("counts")
    return Guess("sparse_counts", "counts" if zeros < 0.5 else None)


def _kind_with_gaps(matrix: Matrix, order: Ints, positive: Floats) -> Guess:
    """Values that fall below a detection limit go missing in the weak features, or in a few."""
    n_samples, n_features = len(order), matrix.shape[1]
    gaps, sums = np.zeros((2, n_features))
    for rows in spans(n_samples, n_features):
        chunk = dense(matrix[np.sort(order[rows])])
        gaps += np.isnan(chunk).sum(axis=0)
        sums += np.nansum(chunk, axis=0)
    seen = gaps < n_samples
    shares, means = gaps[seen] / n_samples, sums[seen] / (n_samples - gaps[seen])
    # Logarithms of intensities lie well above 0, and seldom above 50.
    low, high = np.quantile(positive, [0.01, 0.99])
    if high > 50 or not shares.std() or not means.std():
        return Guess("other")
    if np.corrcoef(shares, means)[0, 1] < -max(0.15, 3 / np.sqrt(len(shares))):
        return Guess("log_intensities")
    by_chance = shares.mean() * (1 - shares.mean()) / n_samples
    if low > 3 and shares.var() > 3 * by_chance:
        return Guess("log_intensities", "other")
    return Guess("other", "log_intensities" if low > 3 else None)
