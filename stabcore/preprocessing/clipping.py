"""Tame a wild value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.kernels.compiling import lean_kernel
from stabcore.preprocessing.step import Chunk, Step

# With fewer samples, the second lowest and the second highest value span nothing.
LEAST_SAMPLES = 5


@dataclass(frozen=True, eq=False)
class Clipping(Step):
    lows: Floats
    highs: Floats

    name = "clip"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        """Half a range beyond the second most extreme value at each end."""
        extremes = np.full((4, chunk.values.shape[1]), np.inf)
        extremes[2:] = -np.inf
        _note_extremes(np.ascontiguousarray(chunk.values), extremes)
        lowest, low, high, highest = extremes
        if len(chunk.values) < LEAST_SAMPLES:
            low, high = lowest, highest
        return cls(low - (high - low) / 2, high + (high - low) / 2)

    def apply(self, chunk: Chunk) -> None:
        np.maximum(chunk.values, self.lows, out=chunk.values)
        np.minimum(chunk.values, self.highs, out=chunk.values)


@lean_kernel
def _note_extremes(values: Floats, found: Floats) -> None:
    """The two lowest and the two highest values of each column, in rising order."""
    lowest, low, high, highest = found[0], found[1], found[2], found[3]
    for i in range(len(values)):
        row = values[i]
        for j in range(len(row)):
            low[j], lowest[j] = min(low[j], max(lowest[j], row[j])), min(lowest[j], row[j])
        for j in range(len(row)):
            high[j], highest[j] = max(high[j], min(highest[j], row[j])), max(highest[j], row[j])
