"""Know a study's own samples again by their values, without storing those."""

from collections import Counter
from hashlib import blake2b

import numpy as np

from stabcore.base.signature import Fingerprints
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Flags, Floats, Ints, dense

# Values within about one part in this many are alike, as those of a file that was saved again are.
RESOLUTION = 2000
# How likely a new sample may be to pass for one of the study's.
MISTAKEN = 1e-4
WIDTHS, ENOUGH = (8, 32, 256), 0.9


def fingerprints_of(data: DataView, listed: Ints, inputs: Ints) -> Fingerprints | None:
    """From the fewest features that tell the samples apart, and best from the inputs alone.

    None where no features do, as a few genotypes would not.
    """
    others = np.argsort(data.name_hashes)
    pools = (np.r_[listed, others[np.isin(others, inputs)]], np.r_[listed, others])
    for pool in (np.array(list(dict.fromkeys(each[: 2 * WIDTHS[-1]]))) for each in pools):
        for features in (pool[:width] for width in WIDTHS):
            values = data.read(data.all_rows, features)
            hashes = np.array(_hashes(values))[_are_telling(values)].tolist()
            if list(Counter(hashes).values()).count(1) >= ENOUGH * len(values):
                names = [data.features[at] for at in features]
                return Fingerprints(features=names, hashes=sorted(set(hashes)))
    return None


def seen_before(known: Fingerprints | None, data: Dataset) -> Flags:
    """Which of these samples are the study's. Without the features to tell, none."""
    place = {name: at for at, name in enumerate(data.outline.features)}
    if not known or not place.keys() >= set(known.features):
        return np.zeros(len(data.outline.samples), dtype=bool)
    values = dense(data.values[:, [place[name] for name in known.features]])
    return np.isin(_hashes(values), known.hashes)


def _hashes(values: Floats) -> list[str]:
    """A gap counts as 0, since one reader's zero may be another's missing value."""
    values = np.nan_to_num(values)
    bins = np.floor(RESOLUTION * np.log(np.abs(values) + 1e-300) + 0.37)
    codes = (2 * bins + (values < 0)).astype("<i8", order="C")
    return [blake2b(row.tobytes(), digest_size=4).hexdigest() for row in codes]


def _are_telling(values: Floats) -> Flags:
    """By how often each of a sample's values occurs. A feature's usual value tells nothing."""
    n_samples, logs = len(values), np.zeros(len(values))
    for column in np.nan_to_num(values).T:
        _, places, counts = np.unique(column, return_inverse=True, return_counts=True)
        chances = counts / n_samples
        if (column % 1).any():
            chances[counts == 1] = min(1 / n_samples, 2 / RESOLUTION)
        if counts.max() > 1:
            chances[counts.argmax()] = 1
        logs += np.log(chances)[places]
    return np.asarray(logs < np.log(MISTAKEN / n_samples))
