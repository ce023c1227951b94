"""Find the columns of numbers that name samples or subjects, and measure nothing."""

import numpy as np

from stabcore.readers import names
from stabcore.readers.raw_table import RawTable

# With fewer samples or features than these, a real feature fits the pattern by chance.
FEWEST_SAMPLES, FEWEST_RISING, FEWEST_FEATURES = 5, 10, 20
LOWEST_UNNAMED = 1000
MOST_NAMED, MOST_UNNAMED = 100, 3


def identifiers(raw: RawTable) -> list[int]:
    """Whole numbers under an id's name, or with less of a name but unlike the other features."""
    values, (n_samples, n_features) = raw.values, raw.values.shape
    if n_samples < FEWEST_SAMPLES or n_features < 2 or not isinstance(values, np.ndarray):
        return []
    # The ending spares the patterns a million names.
    named = [
        at
        for at, name in enumerate(raw.features)
        if name[-2:].lower() in ("id", "de", "rn")
        and (names.is_identifier(name) or names.may_be_identifier(name))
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
            is_id = names.is_identifier(raw.features[at]) or is_apart or is_rising
        else:
            is_first = at == 0 and raw.orientation == "samples_in_rows" and raw.format != "memory"
            is_huge = n_features >= FEWEST_FEATURES and column.min() > 100 * highest
            # Ids have one length, and are not rounded as a count of platelets is.
            is_spelled = np.ptp(np.floor(np.log10(column))) == 0 and (column % 10).any()
            is_id = is_large and ((is_first and is_rising) or (is_huge and is_spelled))
        found += [at] if is_id else []
    return found
