"""What reading a file gives: the data set, how it was read, and what looked doubtful."""

import math
from dataclasses import dataclass

from stabcore.base.layout import Layout, Preview
from stabcore.base.model import Notice
from stabcore.data.dataset import Dataset
from stabcore.kernels.arrays import dense

PREVIEW_SIZE = 5


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    layout: Layout
    warnings: list[Notice]


def preview(dataset: Dataset) -> Preview:
    first, outline = slice(PREVIEW_SIZE), dataset.outline
    corner = dense(dataset.values[first, first]).tolist()
    return Preview(
        samples=outline.samples[first],
        labels=outline.table.columns[0].values[first],
        features=outline.features[first],
        feature_labels=outline.feature_labels and outline.feature_labels[first],
        values=[[None if math.isnan(value) else value for value in row] for row in corner],
    )
