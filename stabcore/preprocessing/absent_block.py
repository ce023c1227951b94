"""A sample that lacks a whole block has no low values in it, and no high ones."""

from dataclasses import dataclass
from typing import Self

from stabcore.kernels.arrays import Floats
from stabcore.preprocessing.step import Chunk, Step


@dataclass(frozen=True, eq=False)
class AbsentBlock(Step):
    """It takes each feature's mean, and so moves no model either way."""

    means: Floats

    name = "absent_block"

    @classmethod
    def fit(cls, chunk: Chunk) -> Self:
        return cls(chunk.values.mean(axis=0))

    def apply(self, chunk: Chunk) -> None:
        chunk.values[~chunk.data.has_values[chunk.rows]] = self.means
