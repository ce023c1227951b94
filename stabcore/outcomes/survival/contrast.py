"""A feature's hazard ratio, in a Cox model beside the terms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.likelihood import Likelihood
from stabcore.outcomes import cox
from stabcore.outcomes.contrast import INTERVAL, Contrast, Effects


@dataclass(frozen=True, eq=False)
class HazardContrast(Contrast):
    likelihood: Likelihood

    @property
    def columns(self) -> Floats:
        """The martingale residuals of the model without features."""
        return np.asarray(self._null.residuals[:, None])

    @property
    def sides(self) -> list[str]:
        return ["longer survival", "shorter survival"]

    def effects(self, values: Floats, sides: Ints | None = None) -> Effects:
        """The hazard ratio for one unit of the feature, and for one standard deviation."""
        residuals = self.adjustment.residuals(values)
        spreads = residuals.std(axis=0)
        spreads[spreads <= 1e-12 * np.abs(values).max(axis=0)] = np.inf
        z, coefficients, errors = self._null.test(residuals / spreads)
        with np.errstate(over="ignore"):
            per_unit = np.exp(coefficients / spreads)
            low, high = np.exp((coefficients + INTERVAL[1:] * errors) / spreads)
        return {
            "higher_in": (z > 0).astype(np.int64),
            "statistic": z,
            "p_value": 2 * ndtr(-abs(z)),
            "effect": per_unit,
            "standard_error": errors / spreads,
            "low": low,
            "high": high,
            "standardized_error": errors,
            "standardized_effect": np.exp(coefficients),
        }

    def intervals(self, values: Floats, sides: Ints) -> Floats:
        """Wald's."""
        found = self.effects(values)
        ratios, errors = found["standardized_effect"], found["standardized_error"]
        with np.errstate(over="ignore"):
            return np.asarray(ratios * np.exp(INTERVAL * errors))

    def detectable(self, correlation: float) -> str:
        """By Schoenfeld's formula, z = log(ratio) · √events."""
        ratio = np.exp(correlation / np.sqrt(self.likelihood.targets.mean()))
        return f"a hazard ratio of about {ratio:.1f} for each standard deviation"

    @cached_property
    def _null(self) -> cox.NullModel:
        return cox.NullModel(self.likelihood, self.adjustment.basis)
