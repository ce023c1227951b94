"""What a fitted step is, and how its state is stored."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from stabcore.data.design import Design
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
    assays: NDArray[np.str_] | None = None
    """Each sample's, where the cohorts have several."""
    for_models: bool = False
    """Whether the steps get only the terms that a model asks of a new sample."""
    _parts: dict[str, tuple["Chunk", Ints]] = field(default_factory=dict)
    _by_assay: dict[str, tuple["Chunk", Ints]] = field(default_factory=dict)

    @property
    def design(self) -> Design:
        design = self.data.samples.design
        return design.asked if self.for_models else design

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

    def of_assay(self, assay: str) -> tuple["Chunk", Ints]:
        """One assay's samples as a chunk of their own, and their rows in this one."""
        if assay not in self._by_assay:
            own = np.flatnonzero(self.assays == assay)
            self._by_assay[assay] = (
                Chunk(self.data, self.rows[own], self.features, self.values[own]),
                own,
            )
        return self._by_assay[assay]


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

    def blurred(self, chunk: Chunk) -> "Step":
        """Much the same step, holding no value of a single one of the samples it was fitted on."""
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
            if name not in ("step", "block", "assay")
        }
        step = Step._by_name[state["step"]](**learned)
        return InBlock(state.get("block", ""), step, state.get("assay", ""))


@dataclass(frozen=True, eq=False)
class InBlock(Step):
    """A step that was fitted on one block, and changes only that block's features."""

    block: str
    step: Step
    assay: str = ""
    """If given, it changes only the samples of that assay."""

    @property
    def keeps_outliers(self) -> bool:  # type: ignore[override]
        return self.step.keeps_outliers

    def apply(self, chunk: Chunk) -> None:
        part, columns = chunk.part(self.block)
        if not self.assay:
            self.step.apply(part)
        elif len((own := part.of_assay(self.assay))[1]):
            self.step.apply(own[0])
            part.values[own[1]] = own[0].values
        if part is not chunk:
            chunk.values[:, columns] = part.values

    @property
    def for_new_samples(self) -> Step:
        return replace(self, step=self.step.for_new_samples)

    def for_inputs(self, data: DataView, inputs: Ints) -> Step:
        own = data.columns_of(self.block)
        places = np.searchsorted(own, inputs[np.isin(inputs, own)])
        return replace(self, step=self.step.for_inputs(data, places))

    def state(self) -> dict[str, Any]:
        where = {"block": self.block, "assay": self.assay}
        return self.step.state() | {name: each for name, each in where.items() if each}
