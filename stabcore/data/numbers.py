"""A column's stored values as numbers."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from stabcore.kernels.arrays import Floats

ISO_DATE, EPOCH = re.compile(r"\d{4}-\d\d-\d\d"), datetime(1970, 1, 1)


def numbers_of(texts: Sequence[str]) -> Floats:
    """Numbers, and dates such as 2024-06-11 as days since 1970. Anything else is NaN."""
    found = {text: _number(text) for text in set(texts)}
    return np.array([found[text] for text in texts])


def is_plain_number(text: str) -> bool:
    try:
        return "_" not in text and bool(np.isfinite(float(text)))
    except ValueError:
        return False


def _number(text: str) -> float:
    if not ISO_DATE.match(text):
        return float(text) if is_plain_number(text) else np.nan
    try:
        return (datetime.fromisoformat(text).replace(tzinfo=None) - EPOCH) / timedelta(days=1)
    except ValueError:
        return np.nan
