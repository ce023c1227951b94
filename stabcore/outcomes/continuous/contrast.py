"""A feature's slope on the response."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.contrast import INTERVAL, Contrast, Effects


@dataclass(frozen=True, eq=False)
class SlopeContrast(Contrast):
    response: Floats

    @cached_property
    def columns(self) -> Floats:
        centred: Floats = self.response[:, None] - self.response.mean()
        return centred / (self.response.std() or 1)

    @property
    def sides(self) -> list[str]:
        return ["lower response", "higher response"]

    def effects(self, values: Floats, sides: Ints | None = None) -> Effects:
        """The feature's change for one unit of the response, and their partial correlation."""
        residuals = self.adjustment.residuals(values)
        along = self.directions.T @ residuals
        slopes = (along / (self.directions.T @ self.response)[:, None]).sum(axis=0)
        lengths = np.linalg.norm(residuals, axis=0)
        sizes = np.linalg.norm(along, axis=0) / np.where(lengths > 0, lengths, np.nan)
        length = np.linalg.norm(self.directions.T @ self.response) or np.nan
        return {
            "unit_error": np.full(len(slopes), 1 / length),
            **dict.fromkeys(("above", "below"), np.full(len(slopes), self.response.std())),
            "higher_in": (slopes > 0).astype(np.int64),
            "sign": np.sign(slopes),
            "effect": slopes,
            "standardized_effect": np.sign(slopes) * sizes,
        }

    def intervals(self, values: Floats, sides: Ints) -> Floats:
        """By Fisher's z."""
        correlations = np.clip(self.effects(values)["standardized_effect"], -0.999999, 0.999999)
        error = 1 / np.sqrt(max(1, self.adjustment.freedom - 2))
        return np.asarray(np.tanh(np.arctanh(correlations) + INTERVAL * error))

    def detectable(self, correlation: float) -> str:
        return f"a correlation of about {correlation:.2f} with the response"
