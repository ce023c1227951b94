"""Look a table over for what would mislead a study."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.vocabulary import Role
from stabcore.data.design import encode
from stabcore.kernels.arrays import Flags, Floats, Ints, dense, spans
from stabcore.readers import names
from stabcore.readers.raw_table import RawTable

SMALLEST_CLASS = 5
FEWEST_FOR_LABEL_COPY = 6
CHANCE_OF_COPY = 0.01
MOST_SUSPECTS = 100
# With fewer features, equal samples are no surprise, and whole numbers no sign of sequencing.
FEWEST_FEATURES = 20
_MONTH = "(jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])"
DATE = re.compile(
    rf"(\d\d?[-. /]+{_MONTH}([-. /]\d{{2,4}})?|{_MONTH}[- /]\d\d"
    r"|\d{4}-\d\d-\d\d([ t]00:00:00)?|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?/\d\d?/\d\d)(__\d+)?",
    re.IGNORECASE,
)
# Excel's day numbers for the years 1995 to 2036.
DAY_NUMBER = re.compile(r"(3[5-9]|4\d)\d\d\d")


def drop_non_samples(raw: RawTable) -> None:
    """Leave out a spreadsheet's row of totals, and samples with no value."""
    totals = raw.keep_samples([not names.is_summary(sample) for sample in raw.samples], "computed")
    raw.warn("tally", totals, "These were left out, as they sum up the samples: {}.")
    if (empty := set(_rows_of_only(raw.values, np.isnan))) and len(empty) < len(raw.samples):
        dropped = raw.keep_samples([at not in empty for at in range(len(raw.samples))], "empty")
        raw.warn("empty_samples", dropped, "Samples with no value at all were left out: {}.")


def _rows_of_only(values: Any, test: Callable[[Floats], Flags]) -> list[int]:
    if sparse.issparse(values):
        failing = np.diff(np.append(0, np.cumsum(~test(values.data)))[values.indptr])
        is_full = np.diff(values.indptr) == values.shape[1]
        return np.flatnonzero((failing == 0) & (is_full | test(np.zeros(1)))).tolist()
    suspects = np.flatnonzero(test(values[:, :FEWEST_FEATURES]).all(axis=1))
    return [at for at in suspects.tolist() if test(values[at]).all()]


def audit(raw: RawTable, outcome: dict[Role, str], keep: set[str]) -> None:
    """Leave out copies of the label or the event, and warn of the rest."""
    groups = outcome.get("label") or outcome.get("event")
    codes = encode(raw.fields[groups] if groups else [""] * len(raw.samples))
    low, high, follows_class = _ranges(raw.values, codes)
    constant = [raw.features[at] for at in np.flatnonzero(~(low < high))]
    copies = _label_copies(raw.values, codes, np.flatnonzero(follows_class & (low < high)))
    if copies and _could_be_chance(raw.values, codes, low, high, len(copies)):
        raw.warn(
            "possible_label_copy",
            [raw.features[at] for at in copies if raw.features[at] not in keep],
            "These features have one value in each class: {}. With so few samples that can be "
            "chance, so they were kept. Leave out any that derives from the label.",
        )
    else:
        drop(raw, copies, keep, "label_copy", "have one value in each class, as a label does")
    message = "These features never vary, and so tell nothing of the outcome: {}."
    if raw.sheet is not None and np.isnan(low).any():
        message += (
            " If they are formulas, the workbook holds no results for them. Open it in a "
            "spreadsheet program, and save it again."
        )
    raw.warn("constant_features", constant, message)
    known = set(raw.features) if any("|" in name for name in raw.features) else set()
    raw.warn(
        "nested_features",
        [name for name in raw.features if known and name.rpartition("|")[0] in known],
        "These features are parts of others, so their values count twice: {}. Keep one level.",
    )
    raw.warn(
        "date_like_features",
        _dates(raw.features),
        "These names look like genes, such as MARCH1 or SEPT2, that a spreadsheet turned into "
        "dates: {}. Restore them from the original file.",
    )
    if "label" in outcome:
        _about_classes(raw, Counter(raw.fields[outcome["label"]]))
    if len(raw.features) >= FEWEST_FEATURES and (high > 1).any():
        raw.warn(
            "zero_samples",
            [raw.samples[at] for at in _rows_of_only(raw.values, lambda v: ~(abs(v) > 0))],
            "These samples are zero in every feature, as a failed run is: {}. Name them in "
            "`ignore` to leave them out.",
        )


def drop(raw: RawTable, suspects: list[int], keep: Collection[str], code: str, why: str) -> None:
    if unwanted := {at for at in suspects if raw.features[at] not in keep}:
        dropped = raw.keep_features([at not in unwanted for at in range(len(raw.features))])
        raw.ignored += dropped
        message = f"These were left out, as they {why}: {{}}. Name a real feature in `keep`."
        raw.warn(code, dropped, message)


def extremes(values: Any) -> tuple[Floats, Floats]:
    if sparse.issparse(values):
        # SciPy's own would copy the matrix, column by column.
        n_samples, n_features = values.shape
        low = np.where(np.bincount(values.indices, minlength=n_features) < n_samples, 0, np.nan)
        high = low.copy()
        np.fmin.at(low, values.indices, values.data)
        np.fmax.at(high, values.indices, values.data)
        return low, high
    return np.fmin.reduce(values), np.fmax.reduce(values)


def _ranges(values: Any, codes: Ints) -> tuple[Floats, Floats, Flags]:
    """Each feature's lowest and highest value, and whether it has one value in each class."""
    n_features = values.shape[1]
    low, high = np.full((2, n_features), np.nan)
    follows_class = np.ones(n_features, bool)
    for code in range(codes.max() + 1):
        members = np.flatnonzero(codes == code)
        if sparse.issparse(values):
            own_low, own_high = extremes(values[members])
        else:
            own_low, own_high = np.full((2, n_features), np.nan)
            for span in spans(len(members), n_features):
                chunk_low, chunk_high = extremes(values[members[span]])
                own_low, own_high = np.fmin(own_low, chunk_low), np.fmax(own_high, chunk_high)
        follows_class &= own_low == own_high
        low, high = np.fmin(low, own_low), np.fmax(high, own_high)
    return low, high, follows_class


def _label_copies(values: Any, codes: Ints, suspects: Ints) -> list[int]:
    """A feature that is nearly all missing has one value in each class too, but is no copy."""
    if len(codes) < max(FEWEST_FOR_LABEL_COPY, 2 * (codes.max() + 1)):
        return []
    suspects = suspects[:MOST_SUSPECTS]
    is_complete = np.isnan(dense(values[:, suspects])).mean(axis=0) <= 0.2
    return [int(at) for at in suspects[is_complete]]


def _could_be_chance(values: Any, codes: Ints, low: Floats, high: Floats, n_copies: int) -> bool:
    """Whether, with the labels shuffled, some other two-valued feature might follow them."""
    sizes = np.bincount(codes).tolist()
    chance = len(sizes) / math.comb(len(codes), max(sizes))
    if chance * len(low) < CHANCE_OF_COPY:
        return False
    two_valued = 0
    for span in spans(len(low), len(codes)):
        chunk = dense(values[:, span])
        has_middle = ((chunk > low[span]) & (chunk < high[span])).any(axis=0)
        two_valued += int(np.count_nonzero(~has_middle & (low[span] < high[span])))
    return chance * (two_valued - n_copies) >= CHANCE_OF_COPY


def _dates(features: list[str]) -> list[str]:
    dates = list(filter(DATE.fullmatch, features))
    # Among Entrez ids or probe numbers, 44256 is just a name.
    numbers = [name for name in features if name.isdigit()]
    if len(numbers) < len(features) / 2:
        dates += [name for name in numbers if DAY_NUMBER.fullmatch(name)]
    return dates


def _about_classes(raw: RawTable, sizes: Counter[str]) -> None:
    raw.warn(
        "tiny_classes",
        sorted(name for name, size in sizes.items() if size < SMALLEST_CLASS),
        f"These classes have fewer than {SMALLEST_CLASS} samples, too few for reliable figures: "
        "{}. The field `classes` keeps only the ones it names.",
    )
