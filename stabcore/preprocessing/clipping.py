"""Tame a wild value."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.preprocessing.blurring import blurred
from stabcore.preprocessing.extremes import extremes_of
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
        lowest, low, high, highest = extremes_of(chunk.values)
        if len(chunk.values) < LEAST_SAMPLES:
            low, high = lowest, highest
        return cls(low - (high - low) / 2, high + (high - low) / 2)

    def blurred(self, chunk: Chunk) -> Self:
        return type(self)(blurred(self.lows, chunk.values), blurred(self.highs, chunk.values))

    def apply(self, chunk: Chunk) -> None:
        np.maximum(chunk.values, self.lows, out=chunk.values)
        np.minimum(chunk.values, self.highs, out=chunk.values)
