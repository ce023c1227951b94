"""The registry of stability measures."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from stabcore.measures import adjusted, frequency, overlap, ranks
from stabcore.measures.base import Context, Measure

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for family in (overlap, frequency, adjusted, ranks)
    for measure in family.MEASURES
}

if TYPE_CHECKING:
    MeasureName = str
else:
    MeasureName = Literal[*MEASURES]
Threshold = Annotated[float, Field(gt=0, le=1)]

__all__ = ["MEASURES", "Context", "Measure", "MeasureName", "Threshold"]
