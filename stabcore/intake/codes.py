"""Numbers that stand for a missing value, known by standing apart from the real ones."""

from collections.abc import Collection

import numpy as np

from stabcore.data import column_names
from stabcore.data.assay import HIGHEST_LOGARITHM, LOWEST_LOGARITHM
from stabcore.kernels.arrays import Flags, Floats
from stabcore.readers.cells import is_number, spelled
from stabcore.readers.raw_table import RawTable

# The largest first, so that one code does not hide another.
CODES = (-99999.0, -9999.0, -999.0, -99.0, -9.0, 99999.0, 9999.0, 999.0)
# A code among real values is this many times as common as any value near it.
SPIKE = 5
FEWEST_OTHERS = 5
MOST_CELLS = 2_000_000
FEWEST_LOGGED_FEATURES = 20


def blank_codes(raw: RawTable, keep: Collection[str]) -> None:
    """Make missing the codes among the values, but for those that `keep` spells."""
    chunks = [chunk for chunk in raw.stored() if chunk.size]
    low = np.fmin.reduce([np.fmin.reduce(chunk, axis=None) for chunk in chunks], initial=np.inf)
    high = np.fmax.reduce([np.fmax.reduce(chunk, axis=None) for chunk in chunks], initial=-np.inf)
    found = []
    for code in (*CODES, 0.0):
        if low <= code <= high and spelled(code) not in keep:
            among = _coded_in(raw, code) if code else _logged_with_zeros(raw)
            if np.any(among):
                found.append(spelled(code))
                raw.blank(found[-1:], among)
    raw.warn(
        "missing_codes",
        found,
        "These numbers stand apart from all others, and were read as missing values: {}. Name "
        "one in `keep` if it is a real value.",
    )


def blank_codes_in_fields(raw: RawTable, keep: Collection[str]) -> None:
    """The same for outcomes and covariates. A subject or a batch may have any number."""
    found = []
    for name, texts in raw.fields.items():
        if texts == raw.samples or column_names.role_of(name) not in (None, "covariate"):
            continue
        if not any(text.lstrip("-−").startswith("9") for text in set(texts)):
            continue
        numbers = np.array([float(t) if is_number(t) else np.nan for t in raw.numbers(name)])
        for code in CODES:
            is_coded = numbers == code
            if is_coded.any() and spelled(code) not in keep and _is_alone(code, numbers):
                numbers[is_coded] = np.nan
                texts = ["" if gap else text for text, gap in zip(texts, is_coded, strict=True)]
                raw.fields[name] = texts
                found.append(f"{spelled(code)} in {name}")
    message = "These were read as missing: {}. Name the number in `keep` if it is a real value."
    raw.warn("missing_codes", found, message)


def _coded_in(raw: RawTable, code: float) -> Flags | bool:
    """The features in which this number is a code: all, or those in which it stands far out."""
    chunks = raw.stored()
    if not any((chunk == code).any() for chunk in chunks):
        return False
    if (is_code := _is_code(code, chunks)) or not isinstance(raw.values, np.ndarray):
        return is_code
    counts = np.sum([np.count_nonzero(chunk == code, axis=0) for chunk in chunks], axis=0)
    among = np.asarray(counts > 0)
    for at in np.flatnonzero(among):
        column = raw.values[:, at]
        others = column[(column != code) & (column != 0) & ~np.isnan(column)]
        # One count can be far above the rest, and be 999 by chance.
        is_unlikely = counts[at] > 1 or (others % 1).any()
        among[at] = is_unlikely and len(others) >= FEWEST_OTHERS and (others / code < 0.1).all()
    # Of many features that have the number, a few have it far out by chance.
    return among if 2 * counts[among].sum() >= counts.sum() else False


def _is_code(code: float, chunks: list[Floats]) -> bool:
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk[chunk / code > 0.1])
        if (size := size + parts[-1].size) > MOST_CELLS:
            break
    values = np.concatenate(parts)
    near = values[(np.abs(values / code - 1) < 0.5) & (values != code)]
    commonest = np.unique(near, return_counts=True)[1].max(initial=1)
    return _is_alone(code, values) or bool(np.count_nonzero(values == code) > SPIKE * commonest)


def _is_alone(code: float, values: Floats) -> bool:
    """Whether no other value comes halfway to it, or a tenth of the way if it occurs once."""
    is_coded = values == code
    return not (values[~is_coded] / code > (0.5 if is_coded.sum() > 1 else 0.1)).any()


def _logged_with_zeros(raw: RawTable) -> Flags | bool:
    """The features whose zeros lie far below values that are logged."""
    if not isinstance(raw.values, np.ndarray) or len(raw.features) < FEWEST_LOGGED_FEATURES:
        return False
    # A few columns of whole numbers, such as a score, may stand beside the logarithms.
    first = raw.values[:10]
    among = np.asarray((first % 1 > 0).any(axis=0) | ~(first > 0).any(axis=0))
    has_zeros = False
    for chunk in raw.stored():
        is_outside = (chunk > HIGHEST_LOGARITHM) | ((chunk < LOWEST_LOGARITHM) & (chunk != 0))
        if among.mean() < 0.8 or (is_outside & among).any():
            return False
        has_zeros |= bool(((chunk == 0) & among).any())
    # Logged shares of few reads start high too, but a sample's single reads all have one value.
    rows = [row[row > 0] for row in first[:, among] if (row > 0).any()]
    ties = [np.count_nonzero(row == row.min()) for row in rows]
    return among if has_zeros and ties and np.median(ties) <= 1 else False
