"""From a data set to the same one with its copies joined and its rivals examined."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.results import LEVEL
from stabcore.data.assay import MANY_FEATURES, NEVER_NEGATIVE
from stabcore.data.dataset import Dataset
from stabcore.data.revealed import DEPTH, MISSING, REVEALED, revealed_column
from stabcore.data.samples import Samples
from stabcore.data.table import Column
from stabcore.rivals.candidates import OF_THE_ID, Candidate, groups_in_ids
from stabcore.rivals.copies import with_copies_joined
from stabcore.rivals.evidence import Baseline
from stabcore.rivals.subset import Subset
from stabcore.rivals.uses import Examination

MOST_CANDIDATES = 150
# A summary of the values must go with the outcome even without this share of the features, those
# that differ most. Otherwise it is only their sum.
SET_ASIDE = 0.2


def is_derived(name: str) -> bool:
    """Whether that is the name of a column that is read from the values or the ids."""
    return name in REVEALED or name.endswith(OF_THE_ID)


def examine(data: Dataset, declared: Collection[str] = ()) -> tuple[Dataset, list[Notice]]:
    """The data set with its rivals in its sample table, and what a user should know of them.

    `declared` are the derived columns that the caller named as covariates.
    """
    subset = Subset.of(data)
    data, notices = with_copies_joined(subset)
    if notices:
        subset = replace(subset, whole=data)

    table, model = data.outline.table, _given_model(subset)
    revealed = {name: revealed_column(name, data.values) for name in declared if name in REVEALED}
    revealed |= _revealed(subset, model)
    derived = [Column(name=n, values=own, source="values") for n, own in revealed.items()]
    derived += [
        Column(name=n, values=own, kind="levels", source="ids")
        for n, own in groups_in_ids(table).items()
    ]
    if unknown := sorted(set(declared).difference(column.name for column in derived)):
        message = f"The samples' ids have no such part that groups them: {listing(unknown)}."
        raise InputError("unknown-column", message, pointer="/covariates")
    given = [
        c
        for c in table.columns
        if c.role == "covariate" or (not c.role and c.source == "column" and c.varies)
    ]
    candidates = [Candidate(column, subset.take(column.values)) for column in (*given, *derived)]
    if len(candidates) > MOST_CANDIDATES:
        candidates.sort(key=lambda each: _urgency(each, model))
        unheard = [each.name for each in candidates[MOST_CANDIDATES:]]
        message = (
            f"Only the {MOST_CANDIDATES} columns that are closest to the outcome were examined as "
            f"rival explanations, and not {listing(unheard)}."
        )
        notices.append(Notice(code="unexamined_columns", message=message, count=len(unheard)))
    rivals = Examination(model, candidates[:MOST_CANDIDATES]).decide(declared)
    table = table.with_columns(c for c in derived if c.name in {rival.column for rival in rivals})
    table = table.model_copy(update={"rivals": table.rivals + rivals})
    return data.with_table(table), notices


def _given_model(subset: Subset) -> Baseline:
    """The batch, the cohort, the subject and the copies, which are never in doubt."""
    table = subset.samples.table
    given = [column.name for column in table.columns if column.role in ("batch", "cohort")]
    given += [rival.column for rival in table.rivals]
    design = Samples.of(table, range(len(table.ids)), given).design
    subjects = np.arange(len(table.ids)) if design.subjects is None else design.subjects
    return Baseline(subset, design.matrix, subjects)


def _urgency(each: Candidate, model: Baseline) -> tuple[bool, float]:
    left = model.outcome_left(each.matrix(int(each.numbers is not None)))
    return each.source == "column", round(left, 6)


def _revealed(subset: Subset, model: Baseline) -> dict[str, list[str]]:
    """The summaries of each sample's values that go with the outcome, and so might explain it."""
    outline, found = subset.whole.outline, {}
    taken = {column.name for column in outline.table.columns}
    has_depth = outline.assay in NEVER_NEGATIVE and outline.assay != "proportions"
    for name, applies in ((DEPTH, has_depth), (MISSING, outline.n_missing > 0)):
        if not applies or name in taken or len(outline.features) < MANY_FEATURES:
            continue
        whole = Candidate(Column(name=name, values=(own := revealed_column(name, subset.raw))), own)
        if not model.goes_with_outcome(whole.matrix(1), LEVEL):
            continue
        usual = np.flatnonzero(subset.differences <= np.quantile(subset.differences, 1 - SET_ASIDE))
        if model.goes_with_outcome(REVEALED[name](subset.raw[:, usual])[:, None], LEVEL):
            found[name] = revealed_column(name, subset.whole.values)
    return found
