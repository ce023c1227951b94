"""The listed features' values as the charts draw them: only what was measured, on a named scale."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from stabcore.analyses.associations.changes import FollowUp
from stabcore.analyses.projection import PROJECTION, Projection
from stabcore.data.outline import Block
from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Floats
from stabcore.report.findings import FullFindings
from stabcore.report.words.formatting import first_of, series

# As many plots of single features as fit a first screen. The heat map has the others.
MOST_PLOTS = 6
LOGGED = {"counts": "counts", "sparse_counts": "counts", "proportions": "share"}
LOGGED |= {"intensities": "intensity"}
UNLOGGED = {"ct": "Ct (a low Ct is a high level)", "log_intensities": "log intensity"}


@dataclass(frozen=True)
class ListedValues:
    table: SampleTable
    features: list[str]
    values: Floats
    """The table's rows × the features, with NaN for what was not measured."""
    scale: str
    about: str
    """Sentences for a caption."""
    is_change: bool = False
    """Whether a row stands for a subject, and a value is their change."""


def by_visit(findings: FullFindings, most: int | None = None) -> ListedValues | None:
    """Where subjects are followed: every sample's values, before any adjustment."""
    if not (found := findings.archive.record(PROJECTION, Projection)) or not found.courses:
        return None
    samples = found.followed or found.samples
    return _of(findings, found, samples, found.courses, most, "The values are not adjusted.")


def goes_by_change(findings: FullFindings) -> bool:
    found, verdict = findings.archive.record(PROJECTION, Projection), findings.verdict
    has_only_courses = bool(found and found.courses and not found.values)
    return verdict.pattern == "change" if verdict else has_only_courses


def listed_values(findings: FullFindings, most: int | None = None) -> ListedValues | None:
    """What the list was picked by: each sample's level, or each subject's change."""
    if goes_by_change(findings):
        return (visits := by_visit(findings, most)) and _changes(visits)
    if not (found := findings.archive.record(PROJECTION, Projection)) or not found.values:
        return None
    about = f"The values are adjusted for {series(findings.terms)}." if findings.terms else ""
    about += " They are not compared within subjects, as in the tests." * bool(findings.pairing)
    return _of(findings, found, found.samples, found.values, most, about)


def table_of(samples: Iterable[str], findings: FullFindings) -> SampleTable:
    row_of = {sample: row for row, sample in enumerate(findings.outline.samples)}
    return findings.outline.table.take(row_of[sample] for sample in samples)


def _of(
    findings: FullFindings,
    projection: Projection,
    samples: list[str],
    stored: Mapping[str, Sequence[float | None]],
    most: int | None,
    about: str,
) -> ListedValues:
    features, outline = list(stored)[:most], findings.outline
    values = np.array([stored[name] for name in features], dtype=float).T
    blocks = [
        next(each for each in outline.blocks if name.startswith(each.name and f"{each.name}:"))
        for name in features
    ]
    if not projection.keeps_gaps:
        for own, block in zip(values.T, blocks, strict=True):
            own[np.isin(samples, [outline.samples[row] for row in block.absent])] = np.nan
        if any(block.n_missing for block in blocks):
            about += " The version that ran this study filled in missing values, which are drawn."
    about += " Only measured values are drawn." * bool(np.isnan(values).any())
    about += first_of(len(features), len(findings.listed), "listed features")
    scale, *others = {_scale(block, findings) for block in blocks}
    scale = "level, on its own assay's scale" if others else scale
    return ListedValues(table_of(samples, findings), features, values, scale, about)


def _changes(visits: ListedValues) -> ListedValues | None:
    follow_up = FollowUp.of(visits.table)
    changes = follow_up.changes(visits.values)
    if not (known := np.isfinite(changes).any(axis=1)).any():
        return None
    first, last = (follow_up.visits[at] for at in follow_up.ends)
    about = (
        f"A change is a subject's value at {visits.table.visit} {last} less that at {first}, for "
        f"those who were measured at both. {visits.about}"
    )
    table = visits.table.take(follow_up.rows[known].tolist())
    scale = f"change in {visits.scale}"
    return ListedValues(table, visits.features, changes[known], scale, about, is_change=True)


def _scale(block: Block, findings: FullFindings) -> str:
    """As it stands in a sentence."""
    steps, assay = findings.spec.steps.of(block), block.assay or ""
    if steps.gives_binary(block):
        return "above the cut (1) or not (0)" if steps.binarize else "presence (0 or 1)"
    if steps.assays:
        return "log₂ level, centred in each assay"
    normalised = "normalised " * steps.normalizes
    if steps.log2:
        return f"log₂ {normalised}{LOGGED.get(assay, 'level')}"
    return normalised + UNLOGGED.get(assay, "level, in the file's units")
