"""The answer and the recommendation. The answer comes early, unless it needs the comparison."""

from dataclasses import dataclass

from stabcore.analyses.archive import COHORTS, as_array
from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Workspace
from stabcore.analyses.cohorts import CohortAnalysis, cohort_records
from stabcore.analyses.held_out import DRAWS, MOST_ROWS
from stabcore.analyses.signature.advice import recommend
from stabcore.analyses.signature.answering import (
    Answered,
    Figures,
    answer_early,
    answer_with,
    ranked_features,
)
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.analyses.stability.leading import contenders, leader, predicted_replicates
from stabcore.base.results import Answer, Metric, Recommendation
from stabcore.planning.costs import selection_bytes, selection_seconds
from stabcore.predictors.ridge import RIDGE

RUN = "answer"
Pooled = dict[tuple[str, str | None, int | None, int], float]
"""The signatures' own figures, by the selector, metric, k and sample size that they stand for."""


@dataclass(frozen=True)
class SignatureRecord(Record):
    recommendation: Recommendation
    figures: Figures
    answer: Answer
    pooled: Pooled

    def agreeing(self, row: Metric) -> Metric:
        return _agreeing(row, self.pooled)


class SignatureAnalysis(Analysis[SignatureRecord]):
    needs = (AssociationAnalysis, StabilityAnalysis, CohortAnalysis)

    def runs(self) -> list[Run]:
        if not self.plan.spec.permutations:
            return []
        return [Run(RUN, 0.01 + self._seconds - self.summary_seconds(), _compute, is_awaited=True)]

    def disk_bytes(self) -> int:
        """A signature with a normalisation names every feature. It is stored early and again."""
        plan, steps = self.plan, self.plan.spec.steps
        inputs = sum(b.n_features for b in plan.outline.blocks if steps.of(b).normalization)
        return 2 * bool(predicted_replicates(plan)) * (30 * inputs + 60 * len(plan.samples))

    def memory_bytes(self) -> int:
        (n_lists, n_rows), n_samples = self._size, len(self.plan.samples)
        assessing = 24 * DRAWS * n_samples + 24 * n_lists * n_rows * (n_rows + DRAWS)
        return max(assessing, selection_bytes(self.plan, n_samples))

    def summary_seconds(self) -> float:
        return self._seconds if leader(self.plan) is None else 0

    def sum_up(self, work: Workspace) -> SignatureRecord:
        plan, verdict = self.plan, work.record_of(AssociationAnalysis).verdict
        within, across = work.record_of(StabilityAnalysis), work.record_of(CohortAnalysis)
        comparison = across.comparison or within.comparison
        position, column = comparison.winner()
        if verdict and (early := work.output_of(RUN).scratch):
            answered = Answered.from_arrays(early)
        else:
            answered = answer_with(work, position, column, comparison)
        stored, figures = dict(answered.stored), answered.figures
        if plan.samples.design.cohorts:
            listed = ranked_features(work, position)[: plan.top_k[column]]
            cohorts = cohort_records(work, position, column, listed)
            stored[COHORTS] = as_array(cohorts.model_dump_json())
        size = len(plan.samples) if across.comparison else plan.splits[-1].sample_size
        pooled: Pooled = {}
        is_own_model = across.comparison or plan.predictors[:1] == [RIDGE]
        # A test set judges another model than the folds', and clinical predictors make another.
        if not (work.test or plan.samples.design.clinical) and is_own_model:
            about = plan.selectors[position].title, comparison.performance_metric
            pooled = {(*about, each.k, size): each.uncorrected for each in figures.lengths}
        rows = [
            _agreeing(r, pooled)
            for r in (*within.metrics, *across.metrics)
            if r.sample_size == size
        ]
        advice = recommend(work, verdict, comparison, rows, size, figures)
        found = advice, figures, answered.answer(plan.outline), pooled
        return SignatureRecord(*found, warnings=figures.warnings, stored=stored)

    @property
    def _seconds(self) -> float:
        plan, (n_lists, n_rows) = self.plan, self._size
        n_folds = len(predicted_replicates(plan))
        fitting = bool(n_lists) * selection_seconds(plan, plan.selectors[-1:], len(plan.samples))
        return fitting + n_folds * n_lists * n_rows * (n_rows + 100) * (2e-8 + 5e-11 * DRAWS)

    @property
    def _size(self) -> tuple[int, int]:
        plan = self.plan
        n_tested = len(plan.test_samples or plan.splits[-1].replicates[0].test)
        n_lists = len(contenders(plan)) + len(plan.top_k)
        return n_lists * bool(predicted_replicates(plan)), min(n_tested, MOST_ROWS)


def _agreeing(row: Metric, pooled: Pooled) -> Metric:
    """A metric is a mean of the folds, which a signature pools. One list gets one figure."""
    value = pooled.get((row.selector, row.metric, row.k, row.sample_size))
    if value is None or row.value is None:
        return row
    if row.low is None or row.high is None:
        return row.model_copy(update={"value": value})
    # The interval moves with the figure, and narrows towards 1 as the figure nears it.
    scale = (1 - value) / (1 - row.value) if row.value < 1 else 1
    low, high = (value + scale * (end - row.value) for end in (row.low, row.high))
    return row.model_copy(update={"value": value, "low": low, "high": high})


def _compute(work: Workspace) -> ShardOutput:
    if not (answered := answer_early(work)):
        return ShardOutput()
    return ShardOutput(scratch=answered.to_arrays(), answer=answered.answer(work.plan.outline))
