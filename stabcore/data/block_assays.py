"""Decide the assay of a block in each cohort: the declared one, the vendor's, or the values'."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from stabcore.base.vocabulary import Assay
from stabcore.data.assay import (
    MANY_FEATURES,
    NEVER_NEGATIVE,
    Guess,
    check_assay,
    contradicts,
    guess_assay,
    has_common_core,
    is_mixed,
)
from stabcore.data.description import describe
from stabcore.data.loading import loading_follows_outcome, medians
from stabcore.data.outline import AssaySource, Block, Outline
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints, Matrix, dense
from stabcore.kernels.randomness import hash_names

# What is read of a cohort to tell its assay, and of a block to see its loading.
MOST_OF_A_COHORT, MOST_SAMPLES, MOST_FEATURES = 200, 1000, 600
# With fewer features, a sample's median is too often that of a marker.
FEWEST_TO_NORMALIZE = 10
# Of the features' typical levels in two cohorts. Platforms that run one way stay above −0.1.
PLAIN_CORRELATION = 0.3
TYPICAL_CYCLES = 15, 40


class Statement(NamedTuple):
    assay: Assay
    source: AssaySource


Statements = Mapping[tuple[str, str | None], Statement]
"""By block and cohort. None stands for each cohort that has no statement of its own."""


def with_assays(outline: Outline, values: Matrix, stated: Statements) -> Block:
    """`outline` is that of the one block."""
    (block,), order = outline.blocks, np.array(outline.order)
    order = order[~np.isin(order, block.absent)] if block.n_samples else order
    names = np.array(outline.table.get("cohort") or [""] * len(outline.samples))[order]
    cohorts = {str(name): order[names == name] for name in sorted(set(names))}
    said = {n: stated.get((block.name, n), stated.get((block.name, None))) for n in cohorts}
    found = _of_cohorts(outline, values, cohorts, said) if len(cohorts) > 1 else {}
    if len(assays := {each.assay for each in found.values()}) < 2:
        statement = next(filter(None, said.values()), None)
        return _decided(block, outline, values, order, statement)
    parts = []
    for assay in sorted(assays):
        own = [name for name in cohorts if found[name].assay == assay]
        rows = order[np.isin(names, own)]
        part = describe(block.name, values[rows]).model_copy(update={"cohorts": own})
        statement = Statement(assay, max((found[name].source for name in own), key="values".__eq__))
        parts.append(_decided(part, outline, values, rows, statement))
    return block.model_copy(update={"assay": "other", "parts": parts})


def _told(
    block: Block, values: Matrix, rows: Ints, statement: Statement | None
) -> tuple[Guess, AssaySource]:
    if statement and statement.source != "vendor":
        check_assay(statement.assay, block)
        return Guess(statement.assay), statement.source
    guess = guess_assay(values, rows, block)
    is_rewritten = guess.assay in ("proportions", "binary")
    if (
        statement
        and not is_rewritten
        and not contradicts(values[rows[:10]], block, statement.assay)
    ):
        return Guess(statement.assay), "vendor"
    return guess, "values"


def _decided(
    block: Block, outline: Outline, values: Matrix, rows: Ints, statement: Statement | None
) -> Block:
    """`block` describes these rows."""
    (assay, rival), source = _told(block, values, rows, statement)
    is_unknown, is_uneven = assay == "other" and source == "values", False
    is_small = block.n_features < MANY_FEATURES
    if block.n_features >= FEWEST_TO_NORMALIZE and (
        is_unknown or (is_small and assay in ("counts", "intensities"))
    ):
        some = rows[:: -(-len(rows) // MOST_SAMPLES)]
        part = dense(values[np.ix_(some, _some_features(outline))])
        design = [c.name for c in outline.table.columns if c.role in ("batch", "cohort")]
        samples = Samples.of(outline.table, some.tolist(), design)
        is_uneven = not is_small and loading_follows_outcome(part, samples, is_raw=False)
        if not is_uneven and (not is_unknown or _may_be_raw(part, block)):
            logs = np.log2(np.where(part > 0, part, np.nan))
            is_uneven = loading_follows_outcome(logs, samples, is_raw=True)
            assay = "intensities" if is_uneven and is_unknown else assay
    return block.model_copy(
        update={"assay": assay, "rival_assay": rival, "assay_source": source}
        | {"has_common_core": assay == "proportions" and has_common_core(values, rows)}
        | {"uneven_levels": is_uneven}
    )


def _may_be_raw(values: Floats, block: Block) -> bool:
    """A logarithm is seldom above 100, and a clinical table has columns of several kinds."""
    return block.is_mostly_positive and bool((values > 100).any()) and not is_mixed(values)


def _some_features(outline: Outline) -> Ints:
    """Chosen by name, so that the file's order changes nothing."""
    return np.argsort(hash_names(outline.features))[:MOST_FEATURES]


def _of_cohorts(
    outline: Outline, values: Matrix, cohorts: dict[str, Ints], said: dict[str, Statement | None]
) -> dict[str, Statement]:
    told, levels, features = {}, {}, _some_features(outline)
    for name, rows in cohorts.items():
        own = values[rows[:MOST_OF_A_COHORT]]
        told[name] = _told(describe("", own), own, np.arange(own.shape[0]), said[name])
        levels[name] = medians(dense(own[:, features]))
    # Values that fit two assays have the one that another cohort plainly has.
    plain = {guess.assay for guess, _ in told.values() if not guess.rival}
    found = {
        name: Statement(rival if rival and rival in plain and assay not in plain else assay, source)
        for name, ((assay, rival), source) in told.items()
    }
    return _with_cycles(found, levels)


def _with_cycles(found: dict[str, Statement], levels: dict[str, Floats]) -> dict[str, Statement]:
    """Cycles look like logged intensities, but their features' levels run against abundance."""
    is_open = {
        name: source == "values" and assay not in (*NEVER_NEGATIVE, "binary")
        for name, (assay, source) in found.items()
    }
    ranks = {name: own.argsort(kind="stable").argsort() for name, own in levels.items()}
    n_features = len(next(iter(ranks.values())))
    least = max(PLAIN_CORRELATION, 2.5 / np.sqrt(n_features))

    def agreement(name: str, signs: Mapping[str, int]) -> float:
        """With abundance, by the cohort that it is most like or unlike. 0 where none tells."""
        others = [each for each in signs if n_features > 1 and np.ptp(levels[each]) > 0]
        own = [signs[each] * np.corrcoef(ranks[name], ranks[each])[0, 1] for each in others]
        return float(max((r for r in own if abs(r) > least), key=abs, default=0))

    signs = {n: -1 if found[n].assay == "ct" else 1 for n in found if not is_open[n]}
    if not signs:
        low, high = TYPICAL_CYCLES
        below = {name: 1 for name in found if np.median(levels[name]) < low}
        cycles = [name for name in found if low <= np.median(levels[name]) <= high]
        signs = {n: -1 for n in cycles if found[n].assay == "ct" or agreement(n, below) < 0}
    for name in filter(is_open.get, found):
        if np.ptp(levels[name]) > 0 and (own := agreement(name, signs)):
            assay = found[name].assay
            found[name] = Statement(
                "ct" if own < 0 else "other" if assay == "ct" else assay, "values"
            )
    return found
