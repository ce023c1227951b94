"""What a job can ask of the forecast, and how much resampling that takes."""

from typing import Annotated, Literal

from pydantic import Field

from stabcore.base.errors import InputError
from stabcore.base.model import Model
from stabcore.data.samples import Samples

# How often the pilot is cut into halves.
SPLITS = 10
LEAST_PER_CLASS = 8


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
