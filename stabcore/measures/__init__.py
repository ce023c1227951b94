"""The registry of stability measures."""

from stabcore.measures import adjusted, frequency, overlap, ranks
from stabcore.measures.base import Context, Measure

MEASURES: dict[str, Measure] = {
    measure.name: measure
    for family in (overlap, frequency, adjusted, ranks)
    for measure in family.MEASURES
}

__all__ = ["MEASURES", "Context", "Measure"]
