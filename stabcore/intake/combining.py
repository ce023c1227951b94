"""Several data sets as the cohorts of one."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.vocabulary import Role
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Outline
from stabcore.data.table import Column
from stabcore.kernels.arrays import dense
from stabcore.readers.names import folded, made_unique
from stabcore.rivals import examine

POINTER = "/dataset_ids"


def combine(cohorts: Mapping[str, Dataset]) -> tuple[Dataset, list[Notice]]:
    """The cohorts' samples, on the features that all of them have, and what was left out."""
    outlines = {name: data.outline for name, data in cohorts.items()}
    _check_outcomes(outlines)
    features = _shared_features(outlines)
    warnings = []
    for name, outline in outlines.items():
        if lost := sorted(set(outline.features).difference(features)):
            message = f"Features of {name!r} that another cohort lacks were left out: "
            message += f"{listing(lost, 20)}."
            warnings.append(Notice(code="unshared_features", message=message, count=len(lost)))
    first, *others = outlines.values()
    has_blocks = all(each.blocks[0].name for each in outlines.values())
    blocks = Counter(name.partition(":")[0] for name in features if has_blocks)
    assays = {outline.assay for outline in outlines.values()}
    if is_mixed := len(assays) > 1 and not has_blocks:
        message = (
            f"The cohorts hold different assays, {listing(sorted(map(str, assays)))}, so the "
            "data set is `other`, and no assay's own steps apply. Normalise each cohort first."
        )
        warnings.append(Notice(code="mixed_assays", message=message))

    samples = [sample for outline in outlines.values() for sample in outline.samples]
    if len(set(samples)) < len(samples):
        samples = [f"{name}: {s}" for name, outline in outlines.items() for s in outline.samples]
    chunks: list[Any] = []
    for data in cohorts.values():
        column_of = {feature: at for at, feature in enumerate(data.outline.features)}
        chunks.append(data.values[:, [column_of[feature] for feature in features]])
    is_sparse = all(map(sparse.issparse, chunks))
    columns = _columns(outlines)
    dataset = Dataset.build(
        sparse.vstack(chunks) if is_sparse else np.vstack([dense(chunk) for chunk in chunks]),
        features=features,
        samples=made_unique(samples)[0],
        columns=columns,
        unassigned=_unassigned(outlines, folded(column.name for column in columns)),
        visit=first.table.visit
        if all(o.table.visit == first.table.visit for o in others)
        else None,
        blocks=blocks,
        assay=None if blocks else assays.pop() if len(assays) == 1 else "other",
    )
    declared = {
        r.column for o in outlines.values() for r in o.table.rivals if r.source == "declared"
    }
    named = {r.column for o in outlines.values() for r in o.table.rivals if r.source == "named"}
    dataset, notices = examine(dataset, named - declared, assay_is_known=is_mixed)
    return dataset, warnings + notices


def _shared_features(outlines: Mapping[str, Outline]) -> list[str]:
    first, *others = outlines.values()
    shared = set(first.features).intersection(*(outline.features for outline in others))
    if not shared:
        examples = "; ".join(f"{n!r} has {listing(o.features, 3)}" for n, o in outlines.items())
        message = f"No feature has the same name in every data set: {examples}."
        raise InputError("no-shared-features", message, pointer=POINTER)
    return [feature for feature in first.features if feature in shared]


def _check_outcomes(outlines: Mapping[str, Outline]) -> None:
    if len({outline.sha256 for outline in outlines.values()}) < len(outlines):
        message = "Two of the data sets are the same, and a copy is no second cohort."
        raise InputError("repeated-name", message, pointer=POINTER)
    outcomes = {name: outline.table.outcome() for name, outline in outlines.items()}
    classes = [set(outcome.class_sizes) for outcome in outcomes.values()]
    # A class that one cohort alone has is most often another spelling.
    widest = max(classes, key=len)
    if len({each.kind for each in outcomes.values()}) > 1 or any(c - widest for c in classes):
        found = "; ".join(f"{name!r} has {each.describe()}" for name, each in outcomes.items())
        message = f"The data sets need one kind of outcome, and the same names of classes: {found}."
        raise InputError("outcome-mismatch", message, pointer=POINTER)


def _unassigned(outlines: Mapping[str, Outline], taken: set[str]) -> dict[str, list[str]]:
    """Matched by name, and missing in a cohort that lacks one."""
    titles: dict[str, str] = {}
    for outline in outlines.values():
        # What was read from the ids or the values is worked out anew.
        taken = taken | folded(
            r.column for r in outline.table.rivals if r.source in ("ids", "values")
        )
        titles = {name.casefold(): name for name in outline.table.unassigned} | titles
    values: dict[str, list[str]] = {key: [] for key in sorted(titles.keys() - taken)}
    for cohort, outline in outlines.items():
        own = {name.casefold(): texts for name, texts in outline.table.unassigned.items()}
        for unit in folded(rival.column for rival in outline.table.rivals if rival.use == "unit"):
            own[unit] = [text and f"{cohort}: {text}" for text in own[unit]]
        for key, texts in values.items():
            texts += own.get(key, [""] * len(outline.samples))
    return {titles[key]: texts for key, texts in values.items()}


def _columns(outlines: Mapping[str, Outline]) -> list[Column]:
    """Covariates are matched by name, and other columns by role."""

    def key(column: Column) -> tuple[Role, str]:
        return column.role, column.name.casefold() if column.role == "covariate" else ""

    titles: dict[tuple[Role, str], str] = {("cohort", ""): "cohort"}
    for outline in outlines.values():
        for column in outline.table.columns:
            titles.setdefault(key(column), column.name)
    values: dict[tuple[Role, str], list[str]] = {each: [] for each in titles}
    for cohort, outline in outlines.items():
        own = {key(column): column.values for column in outline.table.columns}
        for (role, name), texts in values.items():
            lacking = outline.samples if role == "subject" else [""] * len(outline.samples)
            found = own.get((role, name), lacking)
            # Patient 1 and plate 1 of one cohort are not those of another.
            if role in ("subject", "batch", "cohort"):
                found = [f"{cohort}: {text}" if text else cohort for text in found]
            texts += found
    unique, _ = made_unique(list(titles.values()))
    clinical = {key(c) for each in outlines.values() for c in each.table.columns if c.clinical}
    return [
        Column(name=title, role=role, values=texts, clinical=(role, name) in clinical)
        for title, ((role, name), texts) in zip(unique, values.items(), strict=True)
    ]
