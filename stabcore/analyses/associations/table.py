"""Every feature's test and effect, as stored arrays with a row a feature."""

import json
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.base.records import Association, FeatureEffect
from stabcore.kernels.arrays import Arrays, Floats, Ints, finite_or_none
from stabcore.outcomes.contrast import Effects

PREFIX = "associations/"
NUMBERS = (
    *("effect", "standard_error", "low", "high"),
    *("standardized_effect", "mean_difference", "effect_size"),
    *("adjusted_effect", "adjusted_q_value"),
)
SIDES = ("higher_in", "stands_apart")


class Associations:
    def __init__(self, arrays: Arrays, features: list[str]) -> None:
        self._source, self._features = arrays, features

    @staticmethod
    def of(
        effects: Effects, sides: list[str], tested: Ints, tests: dict[str, Floats], order: Ints
    ) -> dict[str, NDArray[Any]]:
        """The arrays to store. `tests` and `order` are about the `tested` features alone."""
        arrays = {
            name: effects[name]
            for name in (*NUMBERS, *SIDES, "class_means", "changes", "pattern")
            if name in effects
        }
        for name, values in tests.items():
            arrays[name] = np.full(len(effects["effect"]), np.nan)
            arrays[name][tested] = values
        arrays["order"] = tested[order].astype(np.int32)
        arrays["sides"] = np.frombuffer(json.dumps(sides).encode(), dtype=np.uint8)
        return {PREFIX + name: array for name, array in arrays.items()}

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Empty for a study that version 0.1 ran."""
        return {name: self._source[name] for name in self._source if name.startswith(PREFIX)}

    def __len__(self) -> int:
        return len(self.arrays.get(PREFIX + "order", ()))

    def __getitem__(self, places: slice) -> list[Association]:
        """The tested features, smallest p first."""
        features = self.column("order")[places] if len(self) else np.empty(0, dtype=np.int64)
        rows = self.fields(features, Association) if len(features) else []
        return [Association(**row) for row in rows]

    def column(self, name: str) -> NDArray[Any]:
        """A row for each of the data set's features."""
        return self.arrays[PREFIX + name]

    def sides_of(self, features: Ints) -> Ints:
        """What each feature's effect is about: the class that stands apart, if there is one."""
        name = "stands_apart" if PREFIX + "stands_apart" in self.arrays else "higher_in"
        return self.column(name)[features]

    def fields(self, features: Ints, record: type[FeatureEffect]) -> list[dict[str, Any]]:
        """For each of these features, the fields that such a record takes from here."""
        sides = json.loads(self.column("sides").tobytes())
        columns: dict[str, list[Any]] = {"feature": [self._features[j] for j in features.tolist()]}
        for name in filter(lambda name: PREFIX + name in self.arrays, record.model_fields):
            values = self.column(name)[features]
            if name in SIDES:
                columns[name] = [sides[code] for code in values.tolist()]
            elif name == "pattern":
                columns[name] = ["change" if each else "level" for each in values.tolist()]
            elif name in ("class_means", "changes"):
                rows = (zip(sides, row.tolist(), strict=True) for row in values)
                known = np.isfinite(values).all(axis=1)
                columns[name] = [
                    dict(sorted(row)) if is_known else None
                    for row, is_known in zip(rows, known, strict=True)
                ]
            else:
                columns[name] = finite_or_none(values)
        if "stands_apart" in columns:
            columns["direction"] = ["lower" if each < 0 else "higher" for each in columns["effect"]]
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
