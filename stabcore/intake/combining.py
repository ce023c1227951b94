"""Several data sets as the cohorts of one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.summing import Summing
from stabcore.data.block_assays import Statement, Statements
from stabcore.data.column_names import name_key
from stabcore.data.dataset import Dataset
from stabcore.data.feature_sets import FeatureSets
from stabcore.data.levels import level_key
from stabcore.data.outline import Outline
from stabcore.data.table import Column, SampleTable
from stabcore.intake.assembly import study_data
from stabcore.kernels.arrays import dense
from stabcore.outcomes.survival import EVENT
from stabcore.readers import LIMITS, Limits, Options, RawTable
from stabcore.readers.names import made_unique

POINTER = "/dataset_ids"


def combine(
    cohorts: Mapping[str, Dataset], visit_order: Sequence[str] = (), limits: Limits = LIMITS
) -> tuple[Dataset, list[Notice]]:
    """Their samples, on the features that all of them have, taken in as one file of them would be.

    What was declared of a data set still holds for its cohort.
    """
    outlines = {name: data.outline for name, data in cohorts.items()}
    _check_outcomes(outlines)
    features = _shared_features(outlines)
    samples = [sample for outline in outlines.values() for sample in outline.samples]
    if len(set(samples)) < len(samples):
        samples = [f"{name}: {s}" for name, outline in outlines.items() for s in outline.samples]
    chunks: list[Any] = []
    labels: dict[str, str] = {}
    for data in cohorts.values():
        column_of = {feature: at for at, feature in enumerate(data.outline.features)}
        chunks.append(data.values[:, [column_of[feature] for feature in features]])
        known = zip(data.outline.features, data.outline.feature_labels or (), strict=False)
        labels = {feature: label for feature, label in known if label} | labels
    is_sparse = all(map(sparse.issparse, chunks))
    fields, options = _fields({name: outline.table for name, outline in outlines.items()})
    raw = RawTable(
        "memory",
        sparse.vstack(chunks, format="csr") if is_sparse else np.vstack(list(map(dense, chunks))),
        features,
        made_unique(samples)[0],
        fields,
        about_features={"symbol": [labels.get(each, "") for each in features]} if labels else {},
        summing=_summing(outlines),
    )
    for name, outline in outlines.items():
        message = f"Features of {name!r} that another cohort lacks were left out: {{}}."
        raw.warn("unshared_features", sorted(set(outline.features).difference(features)), message)
    has_blocks = all(each.blocks[0].name for each in outlines.values())
    blocks = list(dict.fromkeys(name.partition(":")[0] for name in features if has_blocks))
    options |= {"visit_order": list(visit_order)} if visit_order else {}
    reading = study_data(raw, Options(**options), limits, blocks, _statements(outlines))
    kept = reading.dataset.outline
    sets = {
        n: own
        for o in outlines.values()
        if o.sets
        for n, own in o.sets.among(o.features, kept.features).items()
    }
    counts = [each.table.left_out for each in (*outlines.values(), kept)]
    left_out = Counter(why for own in counts for why in Counter(own).elements())
    # A sheet that describes several of the cohorts has its samples once, and not once for each.
    sheets = Counter(filter(None, (each.table.wider_sheet for each in outlines.values())))
    left_out -= Counter({"not_in_file": sum(size * (n - 1) for (_, size), n in sheets.items())})
    table = kept.table.model_copy(update={"left_out": None if None in counts else dict(left_out)})
    outline = kept.model_copy(update={"sets": FeatureSets.of(sets), "table": table})
    return Dataset(outline, reading.dataset.values), reading.warnings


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
    classes = [set(map(level_key, outcome.class_sizes)) for outcome in outcomes.values()]
    # A class that one cohort alone has is most often another spelling.
    widest = max(classes, key=len)
    if len({each.kind for each in outcomes.values()}) > 1 or any(c - widest for c in classes):
        found = "; ".join(f"{name!r} has {each.describe()}" for name, each in outcomes.items())
        message = f"The data sets need one kind of outcome, and the same names of classes: {found}."
        raise InputError("outcome-mismatch", message, pointer=POINTER)


def _summing(outlines: Mapping[str, Outline]) -> Summing | None:
    """Shares are comparable only among the same types, and sums only with sums."""
    found = [outline.table.cells for outline in outlines.values()]
    if len({each and (each.are_summed, *each.types) for each in found}) > 1 and all(found):
        message = (
            "Data sets of single cells need the same types, and all or none must be counts. "
            "Upload them again with the types that others lack in `ignore`."
        )
        raise InputError("cells-mismatch", message, pointer=POINTER)
    return found[0] if all(found) else None


def _statements(outlines: Mapping[str, Outline]) -> Statements:
    """An assay that only the values told is told again, beside the other cohorts."""
    found: dict[tuple[str, str | None], Statement] = {}
    for name, outline in outlines.items():
        for block in outline.blocks:
            for part in block.parts or [block]:
                for cohort in part.cohorts or set(outline.table.get("cohort") or [""]):
                    if part.assay and part.assay_source != "values":
                        found[block.name, _within(name, cohort)] = Statement(
                            part.assay, part.assay_source
                        )
    return found


def _within(cohort: str, level: str) -> str:
    """Patient 1 and plate 1 of one cohort are not those of another."""
    return f"{cohort}: {level}" if level else cohort


def _fields(tables: Mapping[str, SampleTable]) -> tuple[dict[str, list[str]], dict[str, Any]]:
    """The stacked columns, and the options that give back their roles.

    Outcomes, subjects, cohorts and visits are matched by role, and the others by name. What was
    read from the ids or the values is worked out anew.
    """

    def key(column: Column, table: SampleTable) -> tuple[str, str]:
        if column.name == table.visit:
            return "visit", ""
        is_one_of_many = column.role in ("batch", "covariate", None)
        if not is_one_of_many:
            return str(column.role), ""
        is_only = sum(name_key(each.name) == name_key(column.name) for each in table.columns) == 1
        return "", name_key(column.name) if is_only else column.name

    by_key: dict[tuple[str, str], dict[str, Column]] = {("cohort", ""): {}}
    for cohort, table in tables.items():
        for column in (c for c in table.columns if c.role or c.source not in ("ids", "values")):
            by_key.setdefault(key(column, table), {})[cohort] = column
    units = {r.column for table in tables.values() for r in table.rivals if r.use == "unit"}
    titles = [next(iter(own.values())).name if own else "cohort" for own in by_key.values()]
    fields: dict[str, list[str]] = {}
    options: dict[str, Any] = {"batch": [], "covariates": [], "clinical": []}
    for title, ((role, _), own) in zip(made_unique(titles)[0], by_key.items(), strict=True):
        roles = {role, *(column.role for column in own.values())}
        fields[title] = []
        for cohort, table in tables.items():
            lacking = table.ids if role == "subject" else [""] * len(table.ids)
            texts = own[cohort].values if cohort in own else lacking
            if cohort in own and own[cohort].unit:
                texts = [text and f"{text} {own[cohort].unit}" for text in texts]
            if roles & {"subject", "batch", "cohort"} and role != "visit":
                texts = [_within(cohort, text) for text in texts]
            elif title in units:
                texts = [text and _within(cohort, text) for text in texts]
            fields[title] += texts
        declared = {column.role for column in own.values() if column.source == "declared"}
        options |= {role: title} if role else {}
        options["batch"] += [title] * ("batch" in roles)
        options["covariates"] += [title] * ("covariate" in declared and "batch" not in roles)
        options["clinical"] += [title] * any(column.clinical for column in own.values())
    if "label" in options:
        options["classes"] = max(
            (sorted(set(t.get("label") or ())) for t in tables.values()), key=len
        )
    if "event" in options:
        # The events are stored the right way round, whatever their column's name.
        options["event_value"] = sorted(filter(EVENT.fullmatch, set(fields[options["event"]])))
    orders = [table.visits for table in tables.values()]
    if set(longest := max(orders, key=len)).issuperset(each for own in orders for each in own):
        options["visit_order"] = longest
    return fields, options
