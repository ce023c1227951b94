"""From a data set to the same one with its copies joined and its rivals examined."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from stabcore.base.model import Notice, listing
from stabcore.data.assay import (
    FEWEST_IN_A_PANEL,
    MANY_FEATURES,
    NEVER_NEGATIVE,
    has_loading,
    looks_raw,
    sample_levels,
)
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Block
from stabcore.data.revealed import DEPTH, MISSING, REVEALED, revealed_column
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.adjustment import Adjustment
from stabcore.rivals.candidates import Candidate, columns_in, groups_in_ids
from stabcore.rivals.copies import with_copies_joined
from stabcore.rivals.evidence import Model
from stabcore.rivals.excerpt import MOST_FEATURES, Excerpt
from stabcore.rivals.uses import LEVEL, Hearing

MOST_CANDIDATES = 150
# A summary of the values must go with the outcome even without this share of the features, those
# that differ most. Otherwise it is only their sum.
SET_ASIDE = 0.2


def examine(
    data: Dataset, named: Collection[str] = (), assay_is_known: bool = False
) -> tuple[Dataset, list[Notice]]:
    """The data set with its rivals in its sample table, and what a user should know of them.

    The covariates that are `named` have that role only from their names, and may lose it.
    """
    excerpt = Excerpt.of(data)
    data, notices = with_copies_joined(excerpt)
    if notices:
        excerpt = replace(excerpt, whole=data)
    if levelled := _with_uneven_levels(excerpt, assay_is_known):
        data = Dataset(data.outline.model_copy(update={"blocks": [levelled]}), data.values)
        excerpt = replace(excerpt, whole=data)
        message = (
            "The samples' overall level goes with the outcome, and moves nearly all features "
            "alike, as the amount loaded does. So each sample is brought to a common level by "
            "default. Name the `assay` as `other` to leave the levels as they are."
        )
        notices.append(Notice(code="uneven_levels", message=message))

    table, model = data.outline.table, _given_model(excerpt)
    in_ids, in_values = groups_in_ids(table), _revealed(excerpt, model)
    candidates = [
        *(Candidate(name, "values", excerpt.take(texts)) for name, texts in in_values.items()),
        *(Candidate(name, "ids", excerpt.take(texts)) for name, texts in in_ids.items()),
    ]
    candidates = [*columns_in(table, excerpt, named), *candidates]
    if len(candidates) > MOST_CANDIDATES:
        candidates.sort(key=lambda each: _urgency(each, model))
        unheard = [each.name for each in candidates[MOST_CANDIDATES:]]
        message = (
            f"Only the {MOST_CANDIDATES} columns that are closest to the outcome were examined as "
            f"rival explanations, and not {listing(unheard)}."
        )
        notices.append(Notice(code="unexamined_columns", message=message, count=len(unheard)))
    rivals = Hearing(model, candidates[:MOST_CANDIDATES]).decide()
    # Most parts of an id only number the samples, or repeat their class.
    rivals = [each for each in rivals if each.source != "ids" or each.is_used]
    derived = {r.column: texts for r in rivals if (texts := (in_ids | in_values).get(r.column))}
    table = table.model_copy(
        update={"rivals": table.rivals + rivals, "unassigned": table.unassigned | derived}
    )
    return data.with_table(table), notices


def _given_model(excerpt: Excerpt) -> Model:
    """The batch, the cohort, the subject and the copies, which are never in doubt."""
    table = excerpt.samples.table
    given = [column.name for column in table.columns if column.role in ("batch", "cohort")]
    given += [rival.column for rival in table.rivals]
    design = Samples.of(table, range(len(table.ids)), given).design
    subjects = np.arange(len(table.ids)) if design.subjects is None else design.subjects
    return Model(excerpt, design.matrix, subjects)


def _urgency(each: Candidate, model: Model) -> tuple[bool, float]:
    left = model.outcome_left(each.matrix(int(each.numbers is not None)))
    return each.source == "column", round(left, 6)


def _revealed(excerpt: Excerpt, model: Model) -> dict[str, list[str]]:
    """The summaries of each sample's values that go with the outcome, and so might explain it."""
    outline, found = excerpt.whole.outline, {}
    taken = {*outline.table.unassigned, *(column.name for column in outline.table.columns)}
    has_depth = outline.assay in NEVER_NEGATIVE and outline.assay != "proportions"
    for name, applies in ((DEPTH, has_depth), (MISSING, outline.n_missing > 0)):
        if not applies or name in taken or len(outline.features) < MANY_FEATURES:
            continue
        whole = Candidate(name, "values", revealed_column(name, excerpt.raw))
        if not model.goes_with_outcome(whole.matrix(1), LEVEL):
            continue
        usual = np.flatnonzero(
            excerpt.differences <= np.quantile(excerpt.differences, 1 - SET_ASIDE)
        )
        if model.goes_with_outcome(REVEALED[name](excerpt.raw[:, usual])[:, None], LEVEL):
            found[name] = revealed_column(name, excerpt.whole.values)
    return found


def _with_uneven_levels(excerpt: Excerpt, assay_is_known: bool) -> Block | None:
    """The block, marked to be normalised, if its loading would otherwise pass for a signal."""
    block, *others = excerpt.whole.outline.blocks
    if others or block.n_features < FEWEST_IN_A_PANEL:
        return None
    is_unknown = block.assay == "other" and not assay_is_known
    is_small = block.n_features < MANY_FEATURES
    if not (is_unknown or (is_small and block.assay in ("counts", "intensities"))):
        return None
    values, model = excerpt.first_features(MOST_FEATURES), _given_model(excerpt)
    marked = block.model_copy(update={"uneven_levels": True})
    if not is_small and _loading_goes_with_outcome(values, model):
        return marked
    is_raw = not is_unknown or looks_raw(values, block)
    if is_raw and _loading_goes_with_outcome(np.log2(np.where(values > 0, values, np.nan)), model):
        return marked.model_copy(update={"assay": "intensities"}) if is_unknown else marked
    return None


def _loading_goes_with_outcome(values: Floats, model: Model) -> bool:
    """`values` are samples × features, on a log scale."""
    levels = sample_levels(values)[:, None]
    beyond_design = Adjustment.of(model.terms).residuals(levels)
    if not model.goes_with_outcome(beyond_design, 2 * LEVEL):
        return False
    within = Adjustment.of(np.column_stack([model.terms, model.outcome]))
    means = np.nan_to_num(values).sum(axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    filled = np.where(np.isnan(values), means + levels, values)
    return has_loading(within.residuals(filled) + means)
