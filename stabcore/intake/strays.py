"""Numbers at the edge of a table that are plainly not of the features' kind, such as RIN."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from stabcore.data.assay import MANY_FEATURES
from stabcore.kernels.arrays import Floats, dense
from stabcore.readers.raw_table import RawTable

# So many columns at each end may be strays. Those between show what a feature is like.
EDGE, MOST_COMPARED, MOST_SAMPLES = 15, 500, 200
QUANTITY = re.compile(
    r".*[ _.(\[-](mm|cm|kg|ml|hours|days|weeks|months|years|pct|percent|%|size|score|order)[)\]]?",
    re.IGNORECASE,
)


def stray_columns(raw: RawTable, keep: Collection[str]) -> dict[str, list[str]]:
    """Each such feature's values, as a field's texts.

    A stray has decimals among counts, or a name unlike all others as well as a unit of measure or
    codes among decimals. A marker may have an odd name, so a name alone is never enough.
    """
    n_features = len(raw.features)
    if n_features < MANY_FEATURES or len(raw.samples) < 6:
        return {}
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

    edges = [*range(EDGE), *range(n_features - EDGE, n_features)]
    return {
        raw.features[at]: ["" if np.isnan(each) else f"{each:.12g}" for each in values]
        for at, values in zip(edges, dense(raw.values[:, edges]).T, strict=True)
        # A column that counts the rows is the audit's to name.
        if is_stray(raw.features[at], values) and not (np.diff(values) == 1).all()
    }


def set_aside(raw: RawTable, strays: Collection[str]) -> None:
    """They are fields already."""
    raw.warn(
        "not_measurements",
        raw.keep_features([name not in strays for name in raw.features]) if strays else [],
        "These numbers are unlike the features, and were taken for facts about the samples: {}. "
        "Name one in `keep` to make it a feature.",
    )


def _shape(name: str) -> str:
    """`cg0042` is `a9`, and `tumor_size_mm` is `a_a_a`."""
    return re.sub(r"\d+", "9", re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", name)))
