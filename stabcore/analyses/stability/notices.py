"""What a reader should be told before trusting a study's figures."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from stabcore.analyses.base import Workspace
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.base.model import Notice, listing
from stabcore.base.results import LEVEL
from stabcore.data.assay import MANY_FEATURES
from stabcore.data.design import encode
from stabcore.data.table import Column
from stabcore.kernels.arrays import Ints
from stabcore.outcomes.classes import Classes
from stabcore.selection.external import External

# A sample is far off where it is this many times as far from the centre as the median sample.
FAR = 2.5


def about_data(work: Workspace, separating: list[str], far: list[str]) -> Iterator[Notice]:
    """With what `scan` found."""
    plan, samples = work.plan, work.plan.samples
    fills = {
        "right_censored": "detection limit, plus a cycle,",
        "median": "median",
        "left_censored": "detection limit, halved,",
    }
    for what, outline in (("data set", plan.outline), ("test set", plan.test_outline)):
        if outline and (n_missing := sum(block.n_missing for block in outline.blocks)):
            used = (plan.spec.steps.of(b).imputation for b in outline.blocks if b.n_missing)
            fill = " or ".join(fills[each] for each in dict.fromkeys(used))
            yield Notice(
                code="imputed",
                count=n_missing,
                message=f"{n_missing:,} missing values in the {what} took their feature's "
                f"{fill} in each training set.",
            )
    if work.test and work.test.has_own_scale:
        yield Notice(
            code="test_set_rescaled",
            message="The test set is on another scale. Each of its features was given the "
            "training set's mean and spread, and the signature was transferred to it, without a "
            "look at its outcomes."
            + "".join(f" It was read as `{each}`." for each, _ in work.test.other_assays.values()),
        )
    for column in samples.table.columns:
        if column.role == "batch" and isinstance(samples.outcome, Classes):
            is_adjusted = column.name in samples.design.adjusted
            yield from _about_batches(column, samples.outcome.strata, is_adjusted)
    if separating:
        yield Notice(
            code="perfect_separation",
            count=len(separating),
            message=f"These features separate the classes perfectly: {listing(separating)}. Check "
            "that none derives from the label. Among many features and few samples, chance can "
            "do it.",
        )
    if far:
        yield Notice(
            code="outlying_samples",
            count=len(far),
            message=f"These samples are far from all the others: {listing(far)}. They were kept. "
            "If one failed in the lab, leave it out with the upload's `ignore`.",
        )


def about_lists(runs: SelectorRuns) -> Iterator[Notice]:
    rankings = [runs.rankings[replicate] for replicate in runs.splits.replicates]
    where = f"of {len(rankings)} replicates at {runs.splits.sample_size} samples"
    if runs.position is not None and isinstance(runs.plan.selectors[runs.position], External):
        yield from _about_answers(runs, [len(ranking.order) for ranking in rankings])
        return
    grouped = rankings[0].members is not None
    if grouped and (mean := float(runs.stacked("ungrouped", runs.splits.replicates).mean())):
        yield Notice(
            code="ungrouped_features",
            selector=runs.name,
            count=math.ceil(mean),
            message=f"At {runs.splits.sample_size} samples, {runs.name} left out features that "
            f"were in no group: {mean:,.1f} a replicate. `keep_ungrouped` lets each stand alone.",
        )
    for k in runs.plan.top_k:
        if count := sum(ranking.tied_at(k) for ranking in rankings):
            yield Notice(
                code="tie_at_boundary",
                selector=runs.name,
                count=count,
                message=f"In {count} {where}, features tie for the last place of {runs.name}'s "
                f"top {k}. Such ties are broken at random, so they do not count as agreement.",
            )
        if short := [len(ranking.order) for ranking in rankings if len(ranking.order) < k]:
            yield Notice(
                code="short_list",
                selector=runs.name,
                count=len(short),
                message=f"In {len(short)} {where}, {runs.name} had fewer than k = {k} groups to "
                f"choose from, as few as {min(short)}. Its figures there are for shorter lists. "
                "With few samples, chance correlations merge features.",
            )


def _about_answers(runs: SelectorRuns, sizes: list[int]) -> Iterator[Notice]:
    """An outside selector's lists can have any length."""
    short = sum(size < runs.plan.top_k[-1] for size in sizes)
    if short:
        span = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
        yield Notice(
            code="short_list",
            selector=runs.name,
            count=short,
            message=f"At {runs.splits.sample_size} samples, {runs.name} answered with {span} "
            "features. Where an answer has fewer than k, the figures at k are for all of it.",
        )


def _about_batches(column: Column, labels: Ints, is_adjusted: bool) -> Iterator[Notice]:
    batches = encode(column.values, False)
    table = np.zeros((batches.max() + 1, labels.max() + 1))
    np.add.at(table, (batches, labels), 1)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / len(labels)
    p_value = chdtrc(batches.max() * labels.max() or 1, ((table - expected) ** 2 / expected).sum())
    if p_value < LEVEL:
        by_batch, by_majority = table.max(axis=1).sum(), table.sum(axis=0).max()
        consequence = (
            "The study adjusts for it, so only differences inside a batch count."
            if is_adjusted
            else "The job does not adjust for it, so a stable feature may mark the batch."
        )
        yield Notice(
            code="batch_predicts_class",
            message=f"{column.name!r} predicts the class (χ² test, p = {p_value:.2g}): it alone "
            f"gets {by_batch / len(labels):.0%} of the samples right, against "
            f"{by_majority / len(labels):.0%} for the largest class. {consequence}",
        )


def scan(work: Workspace) -> tuple[list[str], list[str]]:
    """The features that separate the classes, and the samples that are far from the others."""
    features, samples = work.data.features, work.plan.samples
    separating: list[str] = []
    distances = np.zeros(len(samples))
    for span in work.whole.spans():
        work.checkpoint()
        values = work.whole.fit(span).values
        separating += [
            features[span.start + j] for j in np.flatnonzero(samples.outcome.separates(values))
        ]
        ranges = np.ptp(values, axis=0)
        values = (values - values.mean(axis=0)) / np.where(ranges > 0, ranges, np.inf)
        distances += values**2 @ (1 / np.maximum((values**2).mean(axis=0), 1e-9))
    # In sparse or narrow data, ordinary samples differ this much.
    is_sparse = work.plan.outline.assay == "sparse_counts" or work.plan.shape.binary
    is_telling = len(features) >= MANY_FEATURES and not is_sparse
    far = np.flatnonzero((distances > FAR**2 * np.median(distances)) & is_telling)
    return sorted(separating), [samples.table.ids[row] for row in far]
