"""The first stage: the one selector that can be recommended, under the real outcome alone.

With the verdict, that is all that the answer needs.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from stabcore.analyses.archive import address
from stabcore.analyses.associations.analysis import associations_of, verdict_of
from stabcore.analyses.base import Run, ShardOutput, Stage, Workspace
from stabcore.analyses.held_out import MOST_FOLDS
from stabcore.analyses.list_models import Holdout
from stabcore.analyses.recommendation import length_for
from stabcore.analyses.stored_rankings import ranking_arrays, ranking_in
from stabcore.base.results import ReplicateId
from stabcore.kernels.arrays import Arrays, Floats
from stabcore.kernels.ranking import Ranking
from stabcore.planning.costs import selection_seconds
from stabcore.planning.plan import Plan
from stabcore.reference.prior import Prior
from stabcore.sampling.resampling import FULL, Replicate, full_replicate
from stabcore.sampling.training import TrainingSet
from stabcore.selection.external import External
from stabcore.selection.rules import select

SIZES = "z-scores"


def run_name(replicate: ReplicateId) -> str:
    return f"replicate/{replicate}"


def contenders(plan: Plan) -> list[int]:
    """The selectors that a list is recommended from, by position. `panel` has no rivals."""
    panels = [at for at, selector in enumerate(plan.selectors) if selector.method == "panel"]
    return panels or list(range(len(plan.selectors)))


def scored_in_shuffles(plan: Plan, position: int | None) -> int | None:
    """The selector whose predictions under shuffles stand for this one's. None is all features.

    What chance gives of an AUC depends on the samples and the predictor, and hardly on the list. So
    selectors that are there only to be compared with a contender borrow its figures.
    """
    own, is_fixed = contenders(plan), plan.samples.outcome.performance.has_fixed_chance
    has_panel = plan.selectors[own[0]].method == "panel"
    is_outside = position is not None and isinstance(plan.selectors[position], External)
    return own[0] if has_panel and is_fixed and not is_outside and position not in own else position


def leader(plan: Plan) -> int | None:
    """The only contender, in a job that has a verdict."""
    (first, *others) = contenders(plan)
    return first if plan.spec.permutations and not others else None


def predicted_replicates(plan: Plan) -> list[Replicate]:
    """Those whose held-out predictions a signature's performance is taken from."""
    if not (plan.predictors and plan.spec.permutations):
        return []
    repeats = plan.splits[-1].repeats
    return [each for own in repeats[: max(1, MOST_FOLDS // len(repeats[0]))] for each in own]


def leading_runs(plan: Plan) -> list[Run]:
    if (position := leader(plan)) is None:
        return []

    def run(replicate: Replicate) -> Run:
        # Its model costs about as much as its list.
        seconds = selection_seconds(plan, [plan.selectors[position]], len(replicate.train), 2)
        name = _name(replicate.id)
        return Run(name, seconds, lambda work: _compute(work, replicate, position), Stage.LEADING)

    return list(map(run, [full_replicate(len(plan.samples)), *predicted_replicates(plan)]))


def led(work: Workspace, replicate: ReplicateId, position: int | None) -> Arrays | None:
    """What the first stage has found of this selector on this replicate, if it ran there."""
    ran = position == leader(work.plan) and _name(replicate) in work.runs
    return work.output_of(_name(replicate)).scratch if ran else None


def full_ranking(work: Workspace, position: int) -> Ranking:
    """A selector's ranking on all samples."""
    arrays = led(work, FULL, position) or work.output_of(run_name(FULL)).kept
    return ranking_in(arrays, address(FULL, position))


def held_out_predictions(
    work: Workspace, replicate: Replicate, position: int, model: str
) -> Floats:
    """Lists × samples × columns."""
    arrays = led(work, replicate.id, position) or work.output_of(run_name(replicate.id)).scratch
    return arrays[f"{address(replicate.id, position)}/{model}"]


def allowed_lengths(plan: Plan) -> list[int]:
    return [k for k in plan.top_k if k <= (plan.spec.max_features or k)]


def recommended_length(work: Workspace) -> int:
    """The test knows the units of evidence, and a correlation does not gain from a shared
    variance, so each feature counts by the smaller of the two."""
    arrays = led(work, FULL, leader(work.plan)) or work.output_of(run_name(FULL)).scratch
    tested = -ndtri(np.maximum(associations_of(work).column("p_value"), 1e-300) / 2)
    sizes = np.minimum(tested, arrays[SIZES])
    return length_for(sizes[~np.isnan(sizes)], allowed_lengths(work.plan))


def may_get_a_signature(work: Workspace) -> list[int]:
    """Those selectors' positions, once the verdict is known. Any of them may hold a pair."""
    verdict = verdict_of(work)
    if not verdict or not verdict.has_signal:
        return []
    return list(range(len(work.plan.selectors))) if verdict.pair else contenders(work.plan)


def z_scores(plan: Plan, whole: TrainingSet) -> Floats:
    """Each feature's absolute z-score on all samples; NaN for one that is idle."""
    sizes = np.full(len(plan.outline.features), np.nan)
    if whole.n_features:
        targets = whole.targets(plan.samples.outcome)
        sizes[whole.features] = Prior.of(whole, targets, whole.counted).sizes
    return sizes


def _name(replicate: ReplicateId) -> str:
    return f"leading/{replicate}"


def _compute(work: Workspace, replicate: Replicate, position: int) -> ShardOutput:
    plan, prefix = work.plan, address(replicate.id, position)
    training, selector = work.training_set(replicate.train, replicate.key), plan.selectors[position]
    ranking = select(selector, training, plan.samples.outcome.take(replicate.train)).ranking
    scratch: dict[str, NDArray[Any]] = dict(ranking_arrays(ranking, prefix))
    if replicate.id == FULL:
        scratch[SIZES] = z_scores(plan, training)
    if replicate.id != FULL or work.test:
        holdout = Holdout.for_signature(work, training, replicate)
        scratch |= holdout.predictions(prefix, selector, ranking.order)
    return ShardOutput(scratch=scratch)
