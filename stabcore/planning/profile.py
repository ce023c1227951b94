"""What a data set is, as an upload's reply describes it."""

from typing import Any

from stabcore.base.resources import BlockInfo
from stabcore.data.outline import Outline
from stabcore.preprocessing.assays import steps_for


def profile_of(outline: Outline) -> dict[str, Any]:
    """The fields of `DatasetInfo` about the outcome, the assay and the design."""
    table, outcome = outline.table, outline.table.outcome()
    return {
        "outcome": outcome.kind,
        "outcome_summary": outcome.describe(),
        "assay": outline.assay,
        "cohort_assays": {} if outline.blocks[0].name else outline.blocks[0].cohort_assays,
        "n_sets": len(outline.sets.names) if outline.sets else 0,
        "preprocessing": steps_for(outline).all_in_words(outline),
        "roles": {c.name: "clinical" if c.clinical else c.role for c in table.columns if c.role}
        | ({table.visit: "visit"} if table.visit else {})
        | ({table.cells.type_column: "cell_type"} if table.cells else {}),
        "blocks": [
            BlockInfo.model_validate(block, from_attributes=True).model_dump()
            for block in outline.blocks
            if block.name
        ],
    }
