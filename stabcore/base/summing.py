"""How single cells became the samples of a data set."""

from pydantic import Field

from stabcore.base.model import Model


class Summing(Model):
    """How single cells were summed for each specimen and type. New cells are summed likewise."""

    type_column: str = Field(examples=["cell_type"])
    specimen_columns: list[str] = Field(examples=[["donor", "condition"]])
    """Cells that agree in these are one specimen."""
    types: list[str] = Field(examples=[["B cells", "NK cells"]])
    """All that the shares are taken over, including those too rare for a block."""
    are_counts: bool
    """Whether the cells' values were mostly whole, and never negative."""
    are_summed: bool
    """Counts are summed. Logarithms, other values and small panels are averaged."""
