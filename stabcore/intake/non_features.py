"""Columns of numbers that measure nothing: indices, tallies, ids, and facts such as RIN."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import takewhile

import numpy as np

from stabcore.data import column_names
from stabcore.data.assay import MANY_FEATURES
from stabcore.intake.audit import drop, extremes
from stabcore.kernels.arrays import Floats, Matrix, dense, spans
from stabcore.readers import names
from stabcore.readers.raw_table import RawTable

# With fewer samples or features than these, a real feature fits the pattern by chance.
FEWEST_SAMPLES, FEWEST_RISING, FEWEST_SHUFFLED, FEWEST_FEATURES = 5, 10, 30, 20
LOWEST_UNNAMED = 1000
MOST_NAMED, MOST_UNNAMED = 100, 3
# So many columns at each end may be strays. Those between show what a feature is like.
EDGE, MOST_COMPARED, MOST_SAMPLES = 15, 500, 200
# Whole numbers up to this may be genotypes or scores, and no counts.
MOST_CODED, LINEAGE = 20, "a lineage"
QUANTITY = re.compile(
    r".*[ _.(\[-](mm|cm|kg|ml|hours|days|weeks|months|years|pct|percent|%|size|score|order)[)\]]?",
    re.IGNORECASE,
)


def set_aside(raw: RawTable, keep: Collection[str]) -> None:
    """Take them out of the matrix, while the samples are still as in the file. Those that may
    describe the samples become fields."""
    drop(raw, _running_indices(raw.values), keep, "running_index", "only number the samples")
    tallies = [at for at, name in enumerate(raw.features) if names.is_tally(name)]
    drop(raw, tallies, keep, "tally", "are named like totals of the other features")
    drop(raw, _totals(raw), keep, "tally", "are the sum of all the other features")
    ids = [at for at in _identifiers(raw) if raw.features[at] not in keep]
    for at in ids:
        # One that repeats may be the subject.
        if len(set(cells := raw.cells(at))) < len(cells):
            raw.fields.setdefault(raw.features[at], cells)
    drop(raw, ids, keep, "identifier", "hold numbers that identify samples or subjects")
    if strays := {raw.features[at]: raw.cells(at) for at in _strays(raw, keep)}:
        raw.fields |= strays
        raw.set_aside += raw.keep_features([name not in strays for name in raw.features])


def _totals(raw: RawTable) -> list[int]:
    if len(raw.features) < FEWEST_FEATURES or len(raw.samples) < FEWEST_SAMPLES:
        return []
    first = np.nan_to_num(dense(raw.values[:FEWEST_SAMPLES]))
    at = int(first[0].argmax())
    is_sum = first[:, at].all() and np.allclose(2 * first[:, at], first.sum(axis=1), rtol=1e-4)
    return [at] if is_sum else []


def _running_indices(values: Matrix) -> list[int]:
    n_samples, n_features = values.shape
    if n_samples < FEWEST_SAMPLES:
        return []
    low, high = extremes(values)
    suspects = np.flatnonzero((high == low + n_samples - 1) & (np.floor(low) == low))
    in_order, shuffled = [], []
    for span in spans(len(suspects), n_samples):
        at = suspects[span]
        steps = dense(values[:, at]) - low[at]
        count = np.arange(n_samples)[:, None]
        in_order += at[(steps == count).all(axis=0)].tolist()
        shuffled += at[(np.sort(steps, axis=0) == count).all(axis=0)].tolist()
    # A table may have been sorted since it was numbered. But if many fit, the data are ranks.
    if n_samples >= FEWEST_SHUFFLED and len(shuffled) <= 2 < n_features:
        return shuffled
    return [at for at in in_order if n_samples >= FEWEST_RISING or at in (0, n_features - 1)]


def _identifiers(raw: RawTable) -> list[int]:
    """Whole numbers under an id's name, or with less of a name but unlike the other features."""
    values, (n_samples, n_features) = raw.values, raw.values.shape
    if n_samples < FEWEST_SAMPLES or n_features < 2 or not isinstance(values, np.ndarray):
        return []
    # The ending spares the patterns a million names.
    named = [
        at
        for at, name in enumerate(raw.features)
        if name[-2:].lower() in ("id", "de", "rn")
        and (column_names.is_identifier(name) or column_names.may_be_identifier(name))
    ][:MOST_NAMED]
    tops = np.nan_to_num(values[:10]).max(axis=0)
    has_decimals = (values[:10] % 1 > 0).any(axis=0)
    is_measured = has_decimals.mean() > 0.8
    found = []
    for at in sorted({0, *tops.argsort()[-MOST_UNNAMED:].tolist(), *named}):
        column = values[~np.isnan(values[:, at]), at]
        is_varied = len(np.unique(column)) > max(n_samples / 10, 2)
        if not is_varied or (column % 1).any() or column.min() < 1:
            continue
        rest = tops[has_decimals] if is_measured else np.delete(tops, [at, *named])
        is_large, highest = column.min() >= LOWEST_UNNAMED, rest.max(initial=0)
        is_rising = len(column) >= FEWEST_RISING and (np.diff(column) > 0).all()
        if at in named:
            is_apart = column.min() > highest or (is_large and is_measured)
            is_id = column_names.is_identifier(raw.features[at]) or is_apart or is_rising
        else:
            is_first = at == 0 and raw.orientation == "samples_in_rows" and raw.format != "memory"
            is_huge = n_features >= FEWEST_FEATURES and column.min() > 100 * highest
            # Ids have one length, and are not rounded as a count of platelets is.
            is_spelled = np.ptp(np.floor(np.log10(column))) == 0 and (column % 10).any()
            is_id = is_large and ((is_first and is_rising) or (is_huge and is_spelled))
        found += [at] if is_id else []
    return found


def _strays(raw: RawTable, keep: Collection[str]) -> list[int]:
    """Numbers at the edge of a table that are plainly not of the features' kind.

    A stray has decimals among counts, or a name unlike all others as well as a unit of measure or
    codes among decimals. Among other values, a marker may have an odd name. Counts and taxa come
    from one pipeline, though, so there a plain word at the very edge is enough.
    """
    n_features = len(raw.features)
    if n_features < MANY_FEATURES or len(raw.samples) < 6:
        return []
    inner = np.arange(EDGE, n_features - EDGE, 1 + n_features // MOST_COMPARED)
    usual = dense(raw.values[:MOST_SAMPLES][:, inner])
    shapes = Counter(_shape(raw.features[at]) for at in inner)
    has_pattern = sum(count == 1 for count in shapes.values()) <= len(inner) / 50
    with_decimals = (usual % 1 > 0).any(axis=0)

    def is_stray(name: str, values: Floats) -> bool:
        present = values[np.isfinite(values)]
        if name in keep or name in raw.fields or len(set(present)) < 2:
            return False
        if not with_decimals.any() and np.mean(present % 1 > 0) > 0.5:
            return True
        # Codes and orders are whole numbers that lie close together.
        is_code = not (present % 1).any() and np.ptp(present) <= len(values)
        is_unlike = with_decimals.all() and is_code
        is_odd = has_pattern and _shape(name) not in shapes
        return is_odd and bool(is_unlike or QUANTITY.fullmatch(name))

    shape, most = shapes.most_common(1)[0]
    stems = Counter(raw.features[at][:3] for at in inner)
    is_uniform = (most if shape == LINEAGE else max(stems.values())) >= 0.95 * len(inner)
    are_counts = not with_decimals.any() and usual.min() >= 0 and usual.max() > MOST_CODED

    def is_foreign(at: int) -> bool:
        name = raw.features[at]
        is_word = re.search("[a-z]{3}", name) and not any(map(str.isdigit, name))
        is_odd = _shape(name) not in shapes and not names.is_remainder(name)
        is_apart = is_uniform and (shape == LINEAGE or name[:3] not in stems)
        is_plain = (is_apart and shape == LINEAGE) or (are_counts and (is_apart or is_word))
        return bool(is_odd and is_plain and name not in keep and name not in raw.fields)

    ends = range(EDGE), range(n_features - 1, n_features - 1 - EDGE, -1)
    edges = [at for end in ends for at in end]
    pairs = zip(edges, dense(raw.values[:, edges]).T, strict=True)
    strays = {at for at, values in pairs if is_stray(raw.features[at], values)}
    for end in ends:
        run = list(takewhile(lambda at: at in strays or is_foreign(at), end))
        # A longer run is a second kind of feature.
        strays.update(run if len(run) < EDGE else ())
    return sorted(strays)


def _shape(name: str) -> str:
    """`cg0042` is `a9`, and `tumor_size_mm` is `a_a_a`."""
    if re.search(r"(^|[;|.])[kdpcofgs]__|\w; ?\w.*;", name):
        return LINEAGE
    return re.sub(r"\d+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", name)))
