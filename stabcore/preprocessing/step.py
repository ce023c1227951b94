"""What a fitted step is, and how its state is stored."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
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
    def for_new_samples(self) -> "Step":
        """The step as it is applied to samples that it was not fitted on."""
        return self

    def state(self) -> dict[str, Any]:
        """As plain JSON."""
        learned = {
            each.name: np.asarray(getattr(self, each.name)).tolist() for each in fields(self)
        }
        return {"step": self.name, **learned}

    @staticmethod
    def restore(state: dict[str, Any]) -> "Step":
        learned = {
            name: np.array(value) if isinstance(value, list) else value
            for name, value in state.items()
            if name != "step"
        }
        return Step._by_name[state["step"]](**learned)
