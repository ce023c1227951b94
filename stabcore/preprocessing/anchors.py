"""A few steady features that take a normalisation's place, as reference genes do in a PCR panel."""

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.preprocessing.median_ratio import MedianRatio
from stabcore.preprocessing.median_shift import MedianShift
from stabcore.preprocessing.step import Chunk, Step

MOST_ANCHORS = 10
# The steadiest are sought among this many of the features that are detected most often.
CANDIDATES = 2000


def anchored(normalization: Step, data: DataView, rows: Ints) -> tuple[Step, Ints]:
    """A step that gives about the same values from a few features alone, and those features."""
    if isinstance(normalization, MedianShift):
        few = normalization.on_steadiest(MOST_ANCHORS)
        return few, few.features
    seen = np.sum([(chunk > 0).sum(axis=0) for chunk in data.whole(rows)], axis=0)
    enough = max(1, np.sort(seen)[-MOST_ANCHORS:][0])
    common = np.flatnonzero(seen >= enough)
    common = common[np.argsort(data.name_hashes[common])[:CANDIDATES]]
    chunk = Chunk(data, rows, common, data.read(rows, common))
    normalization.for_new_samples.apply(chunk)
    logs = np.log(np.where(chunk.values > 0, chunk.values, np.nan))
    steady = _steadiest(logs)
    reference = np.zeros(len(data.features))
    reference[common[steady]] = np.exp(np.nanmean(logs[:, steady], axis=0))
    return MedianRatio(reference), common[steady]


def _steadiest(logs: Floats) -> Ints:
    return np.argsort(np.nanvar(logs, axis=0).round(12), kind="stable")[:MOST_ANCHORS]
