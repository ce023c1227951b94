"""The lists' stability and held-out performance, set against each other."""

import numpy as np

from stabcore.analyses.base import Workspace
from stabcore.analyses.recommendation import Comparison, stability_criterion
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.kernels.arrays import Floats, mean_of_defined

# Another predictor decides in place of the first where it is this many standard errors better.
CLEARLY_BETTER = 2


def comparison(work: Workspace, stability: Floats) -> Comparison:
    """`stability` is selectors × lengths, by the job's criterion at its largest sample size."""
    plan, splits, measure = work.plan, work.plan.splits[-1], stability_criterion(work.plan)
    sign, outcome = 1 if measure.higher_is_better else -1, plan.samples.outcome
    if not plan.predictors or measure.on != "sets":
        unknown = np.full(stability.shape, np.nan)
        return Comparison(measure.name, stability, sign, None, unknown, 0, measure.on == "sets")

    score = outcome.scores.index(outcome.performance)
    everyone = (SelectorRuns(work, splits, at) for at in range(len(plan.selectors)))
    stored = [runs.stacked("performance", splits.replicates)[..., score] for runs in everyone]
    n_tested = len(work.test.all_rows) if work.test else len(splits.replicates[0].test)
    share = min(1, n_tested / splits.sample_size)
    chosen, best = None, -np.inf
    # Each is replicates × selectors × lengths.
    for predictor, figures in zip(plan.predictors, np.transpose(stored, (3, 1, 0, 2)), strict=True):
        means = mean_of_defined(figures)
        top = np.unravel_index(np.nan_to_num(means, nan=-np.inf).argmax(), means.shape)
        spread = np.sqrt(mean_of_defined((figures[:, *top] - means[top]) ** 2) * share)
        # At a perfect score the folds do not vary, yet one more sample could be wrong.
        error = float(np.fmax(spread, 1 / splits.sample_size))
        if chosen is None or means[top] > best + CLEARLY_BETTER * chosen.error:
            metric, best = predictor.metric(outcome.performance), means[top]
            chosen = Comparison(measure.name, stability, sign, metric, means, error)
    assert chosen
    return chosen
