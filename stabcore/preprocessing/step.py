"""What a fitted step is, and how its state is stored."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints


@dataclass(eq=False)
class Chunk:
    """Some samples × some features on their way through the steps."""

    data: DataView
    rows: Ints
    features: Ints | slice
    values: Floats
    factors: Floats | None = None
    """What a normalisation has multiplied each sample by."""
    _parts: dict[str, tuple["Chunk", Ints]] = field(default_factory=dict)

    def of_rows(self, rows: Ints) -> "Chunk":
        """Those of its samples that are among these, as a copy unless that is all."""
        if (kept := np.isin(self.rows, rows)).all():
            return self
        factors = None if self.factors is None else self.factors[kept]
        return Chunk(self.data, self.rows[kept], self.features, self.values[kept], factors)

    def part(self, block: str) -> tuple["Chunk", Ints | slice]:
        """One block's features as a chunk of their own, and their columns in this one."""
        if not block:
            return self, slice(None)
        if block not in self._parts:
            own = self.data.columns_of(block)
            features = np.arange(len(self.data.features))[self.features]
            columns = np.flatnonzero(np.isin(features, own))
            places = np.searchsorted(own, features[columns])
            data = self.data.block(block) if len(columns) else self.data
            self._parts[block] = Chunk(data, self.rows, places, self.values[:, columns]), columns
        return self._parts[block]


@dataclass(frozen=True, eq=False)
class Step(ABC):
    """A fitted step. Its fields are all that it learned, and it treats each sample by itself."""

    name: ClassVar[str]
    keeps_outliers: ClassVar[bool] = False
    """Whether it is one of the first steps, after which a wild value is still wild."""
    _by_name: ClassVar[dict[str, type["Step"]]] = {}

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            Step._by_name[cls.name] = cls

    @abstractmethod
    def apply(self, chunk: Chunk) -> None:
        """Change the chunk's values."""

    @property
    def most_negative(self) -> float:
        """The share of the raw values that may be below 0."""
        return 1

    @property
    def for_new_samples(self) -> "Step":
        """The step as it is applied to samples that it was not fitted on."""
        return self

    def for_inputs(self, data: DataView, inputs: Ints) -> "Step":
        """The step for samples that have only these columns, which hold all that it reads."""
        return self

    def state(self) -> dict[str, Any]:
        """As plain JSON."""
        learned = {
            each.name: np.asarray(getattr(self, each.name)).tolist() for each in fields(self)
        }
        return {"step": self.name, **learned}

    @staticmethod
    def restore(state: dict[str, Any]) -> "InBlock":
        learned = {
            name: np.array(value) if isinstance(value, list) else value
            for name, value in state.items()
            if name not in ("step", "block")
        }
        return InBlock(state.get("block", ""), Step._by_name[state["step"]](**learned))


@dataclass(frozen=True, eq=False)
class InBlock(Step):
    """A step that was fitted on one block, and changes only that block's features."""

    block: str
    step: Step

    @property
    def keeps_outliers(self) -> bool:  # type: ignore[override]
        return self.step.keeps_outliers

    def apply(self, chunk: Chunk) -> None:
        part, columns = chunk.part(self.block)
        self.step.apply(part)
        if part is not chunk:
            chunk.values[:, columns] = part.values

    @property
    def for_new_samples(self) -> Step:
        return InBlock(self.block, self.step.for_new_samples)

    def for_inputs(self, data: DataView, inputs: Ints) -> Step:
        own = data.columns_of(self.block)
        places = np.searchsorted(own, inputs[np.isin(inputs, own)])
        return InBlock(self.block, self.step.for_inputs(data, places))

    def state(self) -> dict[str, Any]:
        return self.step.state() | ({"block": self.block} if self.block else {})
