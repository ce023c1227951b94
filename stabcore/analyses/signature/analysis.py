"""The recommendation and the signature. They need no runs, only what the others have found."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from stabcore.analyses.archive import COHORTS, HELD_OUT, SIGNATURE, as_array
from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Analysis, Record, Records, Workspace
from stabcore.analyses.cohorts import CohortAnalysis, cohort_folds, cohort_records
from stabcore.analyses.held_out import ALONE, COVARIATES, DRAWS, MOST_ROWS, WITH_COVARIATES, Fold
from stabcore.analyses.recommendation import Comparison
from stabcore.analyses.signature.model import lock
from stabcore.analyses.signature.performance import Basis, BiasCorrection
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.analyses.stability.measuring import full_ranking
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.base.model import Model
from stabcore.base.results import Choice, Metric, Performance, Recommendation, Verdict
from stabcore.base.signature import HeldOut, Signature
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Ints
from stabcore.planning.plan import Plan

# A performance figure reads the predictions of this many replicates at most.
MOST_FOLDS = 60


@dataclass(frozen=True)
class SignatureRecord(Record):
    recommendation: Recommendation | None = None
    performance: Performance | None = None


class SignatureAnalysis(Analysis[SignatureRecord]):
    needs = (AssociationAnalysis, StabilityAnalysis, CohortAnalysis)

    def memory_bytes(self) -> int:
        n_lists, n_rows = self._size
        return 24 * DRAWS * len(self.plan.samples) + 24 * n_lists * n_rows * (n_rows + DRAWS)

    def summary_seconds(self) -> float:
        n_lists, n_rows = self._size
        n_folds = min(MOST_FOLDS, len(self.plan.splits[-1].replicates))
        return n_folds * n_lists * n_rows * (n_rows + 100) * (2e-8 + 5e-11 * DRAWS)

    def sum_up(self, work: Workspace, needed: Records) -> SignatureRecord:
        plan, verdict = self.plan, needed[AssociationAnalysis].verdict
        within, across = needed[StabilityAnalysis], needed[CohortAnalysis]
        comparison, by_cohort = across.comparison or within.comparison, bool(across.comparison)
        if np.isnan(comparison.stability).all():
            return SignatureRecord()
        position, column = comparison.winner()
        # Without a list length to choose, the longest stands for the ranking.
        column += len(plan.top_k) - comparison.stability.shape[1]
        features = full_ranking(work, position).order[: plan.top_k[column]].astype(np.int64)
        advised = features if verdict is None or verdict.conclusion == "signal" else features[:0]
        size = len(plan.samples) if by_cohort else plan.splits[-1].sample_size
        rows = [row for row in (*within.metrics, *across.metrics) if row.sample_size == size]
        recommendation = _recommend(plan, verdict, rows, size, comparison, advised)
        found: dict[str, Model] = {}
        performance = None
        if plan.samples.design.cohorts:
            found[COHORTS] = cohort_records(work, position, column, features)
        if verdict and len(advised) and (plan.predictors or by_cohort):
            place = position * len(plan.top_k) + column
            signature, held_out = _signature(work, by_cohort, comparison, place, features)
            found[SIGNATURE], found[HELD_OUT] = signature, held_out
            performance = signature.performance
        stored = {name: as_array(each.model_dump_json()) for name, each in found.items()}
        return SignatureRecord(recommendation, performance, stored=stored)

    @property
    def _size(self) -> tuple[int, int]:
        plan = self.plan
        n_tested = len(plan.test_samples or plan.splits[-1].replicates[0].test)
        n_lists = (
            len(plan.selectors) * len(plan.top_k) * bool(plan.predictors and plan.spec.permutations)
        )
        return n_lists, min(n_tested, MOST_ROWS)


def _recommend(
    plan: Plan,
    verdict: Verdict | None,
    metrics: list[Metric],
    size: int,
    comparison: Comparison,
    features: Ints,
) -> Recommendation:
    rows = {(row.metric, row.selector, row.k): row for row in metrics}

    def choice(position: int, column: int) -> Choice:
        name = plan.selectors[position].title
        k = plan.top_k[column] if comparison.by_length else None
        figures = (
            rows.get((m or "", name, k))
            for m in (comparison.stability_metric, comparison.performance_metric)
        )
        calls = {row.above_chance for row in figures if row}
        performance = comparison.performance[position, column]
        return Choice(
            selector=name,
            k=k,
            stability=comparison.stability[position, column],
            accuracy=None if np.isnan(performance) else performance,
            above_chance=False if False in calls else None if calls != {True} else True,
        )

    return Recommendation(
        stability_metric=comparison.stability_metric,
        accuracy_metric=comparison.performance_metric,
        sample_size=size,
        choices=[
            choice(*at) for at in dict.fromkeys([comparison.winner(), *comparison.unbeaten()])
        ],
        features=[plan.outline.features[feature] for feature in features],
        near_ties=[plan.selectors[position].title for position, _ in comparison.near_ties()],
        standard_error=comparison.error if comparison.has_performance else None,
        note=_note(verdict, comparison),
    )


def _note(verdict: Verdict | None, comparison: Comparison) -> str:
    if verdict and verdict.conclusion != "signal":
        return f"The verdict is `{verdict.conclusion}`. Trust none of these lists."
    if not comparison.has_performance:
        return "Chosen on stability alone, since the job measured no performance for it."
    optimism = "The winner's own figure is optimistic, as it was picked on the same splits."
    return optimism + (" `performance` is free of that." if verdict else "")


def _signature(
    work: Workspace, by_cohort: bool, comparison: Comparison, place: int, features: Ints
) -> tuple[Signature, HeldOut]:
    """`place` is the list's position among all selectors' lists."""
    plan = work.plan
    folds_of: Callable[[str], list[Fold]] = partial(_replicate_folds, work)
    tested = plan.test_samples or plan.samples
    basis: Basis = "test_set" if work.test else "resampling"
    if by_cohort and not (work.test and plan.predictors):
        folds_of, tested, basis = partial(cohort_folds, work), plan.samples, "cohorts"
    folds = folds_of(ALONE)
    correction = BiasCorrection(tested, folds, comparison, basis, plan.spec.seed)
    added, covariates = None, plan.samples.design.covariates
    work.checkpoint()
    if covariates:
        added = correction.added_value(covariates, folds_of(COVARIATES), folds_of(WITH_COVARIATES))
    own = [fold._replace(predictions=fold.predictions[[place]]) for fold in folds]
    work.checkpoint()
    signature = Signature(
        selector=plan.selectors[place // len(plan.top_k)].title,
        performance=correction.performance(),
        added_value=added,
        **lock(plan, work.whole, features, tested.outcome, own),
    )
    return signature, _held_out(tested, own, basis)


def _replicate_folds(work: Workspace, model: str) -> list[Fold]:
    splits = work.plan.splits[-1]
    everyone = [SelectorRuns(work, splits, at) for at in range(len(work.plan.selectors))]
    n_repeats = max(1, MOST_FOLDS // len(splits.repeats[0]))
    return [
        Fold(
            work.test.all_rows if work.test else replicate.test,
            np.concatenate([runs.stacked(model, [replicate])[0] for runs in everyone]),
        )
        for repeat in splits.repeats[:n_repeats]
        for replicate in repeat
    ]


def _held_out(samples: Samples, folds: list[Fold], basis: Basis) -> HeldOut:
    sums, counts = np.zeros((len(samples), folds[0].predictions.shape[2])), np.zeros(len(samples))
    for fold in folds:
        sums[fold.rows] += fold.predictions[0]
        counts[fold.rows] += 1
    rows, names = np.flatnonzero(counts), samples.outcome.scoring.column_names
    table = samples.table.take(rows.tolist())
    columns = np.argsort(names) if names else [0]
    return HeldOut(
        basis=basis,
        samples=table.ids,
        outcomes={c.role: c.values for c in table.columns if c.role in samples.outcome.roles},
        columns=sorted(names),
        predictions=(sums[rows] / counts[rows, None])[:, columns].tolist(),
    )
