"""What reading a file gives: the data set, how it was read, and what looked doubtful."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from stabcore.base.layout import ColumnReading, Layout, Origin, Preview
from stabcore.base.model import Notice, listing
from stabcore.data.assay import looks_raw
from stabcore.data.dataset import Dataset
from stabcore.intake.columns import GROUPS_ROWS, UNFIT
from stabcore.intake.labels import label_candidates
from stabcore.intake.survival import events_in_words
from stabcore.kernels.arrays import dense
from stabcore.readers.raw_table import RawTable

PREVIEW_SIZE, MOST_LISTED = 5, 100


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    layout: Layout
    warnings: list[Notice]
    options: dict[str, Any] = field(default_factory=dict)
    """Those that differ from the defaults."""


def reading_of(raw: RawTable, dataset: Dataset, of_rivals: list[Notice]) -> Reading:
    """The layout and the warnings follow from what has been decided."""
    table = dataset.outline.table
    event = table.column("event")
    with_role = [column for column in table.columns if column.role]
    used = {raw.id_column, table.visit, *(column.name for column in with_role)}
    unused = [n for n, cells in raw.fields.items() if n not in used and cells != raw.samples]
    raw.warn(
        "not_measurements",
        [name for name in dict.fromkeys(raw.set_aside) if name in unused],
        "By their names or their values, these describe the samples, and so are no features: {}. "
        "Name one in `keep` to make it a feature, or in `covariates` to adjust for it.",
    )
    raw.warn(
        "unused_design",
        [column.name for column in table.columns if column.reason == UNFIT],
        "These columns are named like part of the design, but got no role, as theirs is taken or "
        "they have too many levels: {}. Name one in `subject`, `batch`, `cohort` or `covariates` "
        "to give it that role.",
    )
    raw.warn(
        "inferred_subject",
        [column.name for column in table.columns if column.reason == GROUPS_ROWS],
        "Rows with the same {} were taken to be one subject. `ignore` declines that.",
    )

    def origin(name: str) -> Origin:
        return Origin(source="annotations" if name in raw.annotated else "file", name=name)

    layout = Layout(
        format=raw.format,
        vendor=raw.vendor,
        orientation=raw.orientation,
        sheet=raw.sheet,
        sample_ids=None if raw.id_column is None else Origin(source="file", name=raw.id_column),
        **{str(c.role): origin(c.name) for c in reversed(with_role) if c.role != "covariate"},
        events=events_in_words(event.name, event.values) if event else None,
        visit=origin(table.visit) if table.visit else None,
        cells=table.cells,
        covariates=[origin(column.name) for column in with_role if column.role == "covariate"],
        columns=[
            ColumnReading.model_validate(column, from_attributes=True)
            for column in table.columns[:MOST_LISTED]
        ],
        visits=table.visits[:MOST_LISTED],
        metadata=[name for name in (*raw.metadata, *unused) if name not in used][:MOST_LISTED],
        ignored=raw.ignored[:MOST_LISTED],
        ignored_samples=[name for name, why in raw.left_out if why == "ignored"][:MOST_LISTED],
        label_candidates=[n for n in label_candidates(raw) if n not in used][:MOST_LISTED],
        preview=_preview(dataset),
    )
    return Reading(dataset, layout, [*raw.warnings, *_about_assays(dataset), *of_rivals])


def _about_assays(dataset: Dataset) -> Iterator[Notice]:
    for number, block in enumerate(dataset.outline.blocks):
        name = block.name
        values, option = (
            (f"The values of {name!r}", "block_assays") if name else ("The values", "assay")
        )
        if block.parts:
            each = "; ".join(f"`{part.assay}` in {listing(part.cohorts)}" for part in block.parts)
            message = (
                f"{values} are of several assays: {each}. Each gets its own steps, and all are "
                "then put on one scale. If one is wrong, say so in the field `cohort_assays`."
            )
            yield Notice(code="mixed_assays", message=message)
        elif block.rival_assay:
            message = (
                f"{values} were taken for `{block.assay}`, but could also be "
                f"`{block.rival_assay}`, which get other steps. If they are that, say so in the "
                f"field `{option}`."
            )
            yield Notice(code="ambiguous_assay", message=message)
        elif block.assay_source == "values" and looks_raw(dataset.block(number).values, block):
            message = (
                f"{values} look like raw counts or intensities, but too little shows which, so by "
                f"default they are neither logged nor normalised. If they are, say so in the field "
                f"`{option}`."
            )
            yield Notice(code="raw_counts", message=message)
        if any(each.uneven_levels for each in (block, *block.parts)):
            message = (
                f"{values} have an overall level that goes with the outcome and moves nearly all "
                "features alike, as the amount loaded does. So each sample is brought to a common "
                f"level by default. Give `other` in the field `{option}` to leave the levels alone."
            )
            yield Notice(code="uneven_levels", message=message)


def _preview(dataset: Dataset) -> Preview:
    first, outline = slice(PREVIEW_SIZE), dataset.outline
    corner = dense(dataset.values[first, first]).tolist()
    return Preview(
        samples=outline.samples[first],
        labels=outline.table.columns[0].values[first],
        features=outline.features[first],
        feature_labels=outline.feature_labels and outline.feature_labels[first],
        values=[[None if math.isnan(value) else value for value in row] for row in corner],
    )
