"""The lists' stability and held-out performance, set against each other."""

import numpy as np

from stabcore.analyses.associations.analysis import verdict_of
from stabcore.analyses.base import Workspace
from stabcore.analyses.recommendation import ListComparison, stability_criterion
from stabcore.analyses.stability.leading import (
    allowed_lengths,
    contenders,
    full_ranking,
    recommended_length,
)
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.kernels.arrays import Flags, Floats, mean_of_defined


def comparison(work: Workspace, stability: Floats) -> ListComparison:
    """`stability` is selectors × lengths, by the job's criterion at its largest sample size."""
    plan, splits, measure = work.plan, work.plan.splits[-1], stability_criterion(work.plan)
    sign, outcome = 1 if measure.higher_is_better else -1, plan.samples.outcome
    eligible, by_length = _eligible(work), measure.on == "sets"
    stability = np.broadcast_to(stability, eligible.shape)
    if not plan.predictors:
        unknown = np.full(stability.shape, np.nan)
        return ListComparison(measure.name, stability, sign, None, unknown, 0, eligible, by_length)
    score = outcome.scores.index(outcome.performance)
    everyone = (SelectorRuns(work, splits, at) for at in range(len(plan.selectors)))
    # Replicates × selectors × lengths, by the first predictor.
    figures = np.stack(
        [runs.stacked("performance", splits.replicates)[..., 0, score] for runs in everyone], axis=1
    )
    means = mean_of_defined(figures)
    best = np.nan_to_num(means[eligible], nan=-np.inf).argmax()
    n_tested = len(work.test.all_rows) if work.test else len(splits.replicates[0].test)
    variance = mean_of_defined((figures - means)[:, eligible][:, best] ** 2)
    # At a perfect score the folds do not vary, yet one more sample could be wrong.
    spread = np.sqrt(variance * min(1, n_tested / splits.sample_size))
    error = float(np.fmax(spread, 1 / splits.sample_size))
    metric = plan.predictors[0].metric(outcome.performance)
    return ListComparison(measure.name, stability, sign, metric, means, error, eligible, by_length)


def _eligible(work: Workspace) -> Flags:
    """Selectors × lengths. The length follows from the tests, and `panel` has no rivals."""
    plan, verdict = work.plan, verdict_of(work)
    lengths = allowed_lengths(plan)
    eligible = np.zeros((len(plan.selectors), len(plan.top_k)), dtype=bool)
    if verdict and verdict.pair:
        # No linear model sees it, so the lists that hold most of the pair are eligible.
        pair = [work.data.features.index(name) for name in verdict.pair]
        k = next((k for k in lengths if k >= len(pair)), lengths[-1])
        tops = [full_ranking(work, at).order[:k] for at in range(len(plan.selectors))]
        hits = np.array([np.isin(pair, top).sum() for top in tops])
        eligible[hits == hits.max(), lengths.index(k)] = True
        return eligible
    # An outside selector may have picked nothing.
    with_list = [at for at in contenders(plan) if len(full_ranking(work, at).order)]
    eligible[with_list or contenders(plan), lengths.index(recommended_length(work))] = True
    return eligible
