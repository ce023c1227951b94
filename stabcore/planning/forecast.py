"""What a job can ask of the forecast, and how much resampling that takes."""

from typing import Annotated, Literal

from pydantic import Field

from stabcore.base.errors import InputError
from stabcore.base.model import Model
from stabcore.data.samples import Samples
from stabcore.selectors import Selector

SPLITS = 10
WORLDS = 4
COHORTS_PER_WORLD = 3
LEAST_PER_CLASS = 8
# Fitting the simulation takes cubic time, and its cohorts take four times the pilot's memory.
LARGEST_SIMULATED_PILOT = 750


class Forecast(Model):
    """Forecast the Dice overlap between the top-k lists of two new, independent cohorts."""

    multiples: list[Annotated[float, Field(ge=1, le=4)]] = Field(
        default=[1, 2, 4], min_length=1, max_length=8
    )
    """Sizes of those cohorts, as multiples of this data set's."""
    target: float = Field(default=0.5, gt=0, le=1)
    """The overlap for which to find the sample size."""

    def sizes(self, n_samples: int) -> list[int]:
        return sorted({round(multiple * n_samples) for multiple in self.multiples})


def settled_forecast(given: Forecast | Literal["auto"] | None, samples: Samples) -> Forecast | None:
    """Raises InputError where one is asked for, and the pilot is too small for it."""
    smallest = min(samples.outcome.groups, key=samples.units_in)
    is_possible = samples.units_in(smallest) >= LEAST_PER_CLASS
    if given == "auto":
        return Forecast() if is_possible else None
    if given and not is_possible:
        message = f"{samples.size_in_words(smallest)}, and a forecast needs {LEAST_PER_CLASS}."
        raise InputError("pilot-too-small", message, pointer="/forecast")
    return given


def simulated_selectors(selectors: list[Selector], samples: Samples) -> list[Selector]:
    """The simulation draws independent samples of classes, and loses small groups of features."""
    is_large = len(samples) > LARGEST_SIMULATED_PILOT
    if is_large or samples.design.repeats_subjects or not samples.outcome.class_sizes:
        return []
    return [each for each in selectors if not each.groups]
