"""The means, totals, ratios and tests that a table carries beside its samples."""

import re
from collections import Counter
from itertools import compress

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.problems import Offer
from stabcore.kernels.arrays import Flags, Floats, dense
from stabcore.readers import names
from stabcore.readers.options import Options
from stabcore.readers.patterns import any_of
from stabcore.readers.raw_table import RawTable

MOST_SAMPLES, MOST_FEATURES, FEWEST_FEATURES = 300, 1000, 20
# What rounding leaves of a mean is far below this share of the samples' scatter.
MOST_LEFT = 0.1
EVERY_COLUMN = ".+"


def drop_computed(raw: RawTable, options: Options) -> None:
    """Raises InputError where every sample comes both as a total and in parts."""
    if not 3 < len(raw.samples) <= MOST_SAMPLES or options.sample_columns == EVERY_COLUMN:
        return
    values = dense(raw.values[:, :: 1 + len(raw.features) // (2 * MOST_FEATURES)])
    is_out = np.zeros(len(values), bool)
    # A sheet, or a pattern, says which columns are samples.
    if raw.orientation == "features_in_rows" and not (raw.annotated or options.sample_columns):
        is_out = _statistics(raw.samples, values)
    sums = np.zeros(len(values))
    sums[~is_out] = _sums_of_weights(values[~is_out])
    is_total = sums > 1.5
    if is_total.sum() >= max(len(values) / 4, 3) and raw.headings and not options.sample_columns:
        raise _totals_or_parts(raw, is_total, ~is_out & (sums == 0))
    raw.warn(
        "tally",
        raw.keep_samples((~(is_out | (sums > 0))).tolist(), "computed"),
        "These were left out, as they are computed from the samples or describe the features: {}."
        + f" Give `{EVERY_COLUMN}` in `sample_columns` to keep them." * bool(raw.headings),
    )


def _statistics(samples: list[str], values: Floats) -> Flags:
    """Those that are named so, or that are unlike the samples both in name and in values."""
    is_named = np.array([bool(names.is_statistic(name)) for name in samples])
    # In a table of ratios, the ratios are the samples.
    is_named &= (~is_named).sum() >= max(4, len(samples) / 3)
    own = values[~is_named][:, np.isfinite(values[~is_named]).mean(axis=0) > 0.5]
    if own.shape[1] < FEWEST_FEATURES:
        return is_named
    ranks = np.nan_to_num(own).argsort(axis=1).argsort(axis=1) - (own.shape[1] - 1) / 2
    usual = np.median(ranks, axis=0)
    likeness = ranks @ usual / np.maximum(np.linalg.norm(ranks[0]) * np.linalg.norm(usual), 1)
    # A failed sample is unlike the others too, but it is named as they are, or is mostly empty.
    is_unlike = (likeness < 0.4) & (np.median(likeness) > 0.8) & ((own != 0).mean(axis=1) > 0.5)
    words = [re.findall(r"[^\W\d_]+", name.casefold()) for name in compress(samples, ~is_named)]
    shared = Counter(word for each in words for word in set(each))
    is_odd = np.array([bool(each) and all(shared[word] == 1 for word in each) for each in words])
    is_named[~is_named] = is_unlike & is_odd & (is_odd.mean() < 0.5)
    return is_named


def _sums_of_weights(values: Floats) -> Floats:
    """For each row that is a mean or a sum of several others, the sum of their weights, or else 0.

    Each row of such a group is a combination of the others, but only the computed one needs no
    negative weight.
    """
    found = np.zeros(len(values))
    values = values[:, np.isfinite(values).all(axis=0) & ((values != 0).mean(axis=0) > 0.5)]
    scatter = values.std(axis=0)
    # Rounding matters least where the scatter is largest.
    widest = np.argsort(-scatter)[: min(np.count_nonzero(scatter), MOST_FEATURES)]
    if len(widest) < max(FEWEST_FEATURES, 1.5 * len(values)):
        return found
    scaled = values[:, widest] / scatter[widest]
    gram = scaled @ scaled.T / len(widest)
    inverse = np.linalg.inv(gram + 1e-10 * gram.trace() * np.eye(len(gram)))
    left = np.diag(inverse) ** -0.5
    suspects = np.flatnonzero(left < MOST_LEFT)
    if not len(suspects):
        return found
    from scipy.optimize import nnls  # Few tables get this far.

    # A total of means is found as one of samples, once the larger rows have gone.
    is_part = np.ones(len(values), bool)
    for at in suspects[np.argsort(-np.diag(gram)[suspects])].tolist():
        is_part[at] = False
        weights, _ = nnls(scaled[is_part].T, scaled[at], maxiter=30 * len(values))
        misses = np.abs(weights @ values[is_part][:, widest] - values[at, widest])
        own = values[at, widest]
        size = np.minimum(scatter[widest], np.abs(own))
        # A blank is near 0, and so near any small mixture, but not as near as that.
        is_exact = misses <= _last_digit(own) + 0.01 * size
        is_close = np.median(misses) < MOST_LEFT / 2 * np.median(size)
        is_mix = np.count_nonzero(weights > 0.2 * weights.max()) > 1
        found[at] = weights.sum() * (is_mix and is_close and is_exact.mean() > 0.9)
        is_part[at] = not found[at]
    return found


def _last_digit(values: Floats) -> float:
    return next((10.0**-at for at in range(5) if (values.round(at) == values).all()), 0)


def _totals_or_parts(raw: RawTable, is_total: Flags, is_part: Flags) -> InputError:
    totals, parts = (list(compress(raw.samples, each)) for each in (is_total, is_part))
    # Beside the runs' totals may stand those of all runs, which have no number.
    totals = [name for name in totals if any(map(str.isdigit, name))] or totals
    choices = [
        Offer(
            fields={"sample_columns": any_of(own, raw.headings)},
            description=f"The {len(own)} {kind}, such as {listing(own[:2])}",
        )
        for kind, own in (("totals", totals), ("parts", parts))
    ]
    message = (
        f"Columns such as {totals[0]!r} are sums of others, as a run's total is of its channels. "
        "Choose the totals or the parts with the field `sample_columns`."
    )
    return InputError("several-columns", message, pointer="/sample_columns", choices=choices)
