"""Selectors and predictors on one training set, under the real outcome and under shuffles."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.analyses.archive import address
from stabcore.analyses.base import ShardOutput, Workspace
from stabcore.analyses.held_out import Fold, weighted_performance
from stabcore.analyses.list_models import ALONE, Holdout, ListModel
from stabcore.analyses.stability import leading
from stabcore.analyses.stored_rankings import bytes_of, ranking_arrays, ranking_in
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.ranking import Ranking
from stabcore.outcomes import Outcome
from stabcore.planning.costs import has_baseline, prediction_seconds, selection_seconds
from stabcore.planning.plan import Plan
from stabcore.predictors.base import AllFeatures, Lists
from stabcore.predictors.ridge import RIDGE
from stabcore.sampling.resampling import FULL, Replicate, Splits
from stabcore.selection.external import gives_sets
from stabcore.selection.rules import Selection, select
from stabcore.selectors.base import DEFAULT_DEPTH, Selector

WHOLE_SET = "performance of the whole set"
# The headers of a selection's arrays.
SELECTION_BYTES = 1000


@dataclass
class ReplicateRun:
    replicate: Replicate
    splits: Splits
    permutations: list[int | None] = field(default_factory=list)
    """None stands for the real outcome."""

    def seconds(self, plan: Plan) -> float:
        n_train, labelings = len(self.replicate.train), len(self.permutations)
        selecting = selection_seconds(plan, plan.selectors, n_train, labelings)
        return selecting + self._holds_out * labelings * prediction_seconds(plan, n_train)

    def disk_bytes(self, plan: Plan) -> int:
        n_real, longest = self.permutations.count(None), plan.top_k[-1]
        total = self.prediction_bytes(plan) * len(leading.contenders(plan))
        for selector in plan.selectors:
            real = len(plan.outline.features) if selector.ranks_all else max(DEFAULT_DEPTH, longest)
            shuffled = real if _is_read_whole(plan, selector) else longest
            total += n_real * bytes_of(real) + SELECTION_BYTES * len(self.permutations)
            total += (len(self.permutations) - n_real) * bytes_of(shuffled, _reads_scores(plan))
        return total

    def prediction_bytes(self, plan: Plan) -> int:
        """Of one selector's held-out predictions, which the summary reads."""
        if not (self._locks(plan) and None in self.permutations):
            return 0
        n_tested = len(self.replicate.test) or len(plan.test_samples or ())
        return 8 * n_tested * len(plan.top_k) * (plan.shape.n_columns + 1)

    def _locks(self, plan: Plan) -> bool:
        is_tested = self.replicate.id == FULL and bool(plan.test_samples)
        return is_tested or self.replicate in leading.predicted_replicates(plan)

    @property
    def _holds_out(self) -> bool:
        return isinstance(self.replicate.id, int)

    def compute(self, work: Workspace, only: list[int] | None = None) -> ShardOutput:
        """`only` holds the positions of the selectors to run, if not all."""
        plan, replicate = work.plan, self.replicate
        positions = only or range(len(plan.selectors))
        training = work.training_set(replicate.train, replicate.key)
        kept: dict[str, NDArray[Any]] = {}
        scratch = {f"{address(replicate.id, None)}/candidates": np.array(training.n_features)}
        if replicate.id == FULL and leading.leader(plan) is None:
            scratch[leading.SIZES] = leading.z_scores(plan, training)
        holdout = Holdout.of(work, training, replicate)
        source, held_out = holdout.source, holdout.rows
        signing = leading.may_get_a_signature(work) if self._locks(plan) else []
        predicts = plan.predictors and self._holds_out
        projects = predicts and RIDGE in plan.predictors
        compares = predicts and has_baseline(plan) and not only
        unselected = AllFeatures(training, source, held_out) if compares else None

        for permutation in self.permutations:
            everyone = plan.samples.outcome
            if permutation is not None:
                everyone = self.splits.shuffled(permutation, plan.samples, plan.spec.seed)
            outcome = everyone.take(replicate.train)
            restoration = holdout.restoration(outcome) if predicts else None
            by_position: dict[int | None, Floats] = {}
            projected: dict[int | None, Floats] = {}
            if unselected:
                by_position[None] = _predict(plan, unselected.restored(restoration), outcome)
            for position in positions:
                work.checkpoint()
                selector = plan.selectors[position]
                prefix = address(replicate.id, position, permutation)
                led = leading.led(work, replicate.id, position) if permutation is None else None
                if led and not selector.groups:
                    ranking = ranking_in(led, prefix)
                    chosen = Selection(ranking, training, training.positions_of(ranking.order))
                else:
                    chosen = select(selector, training, outcome, permutation)
                if permutation is None:
                    kept.update(ranking_arrays(chosen.ranking, prefix))
                    if selector.groups:
                        scratch[f"{prefix}/ungrouped"] = np.array(chosen.n_ungrouped)
                    if position in signing and not led:
                        own = Holdout.for_signature(work, training, replicate)
                        scratch |= own.predictions(prefix, selector, chosen.ranking.order)
                else:
                    needed = _as_needed(plan, selector, chosen.ranking)
                    scratch.update(ranking_arrays(needed, prefix, _reads_scores(plan)))
                if predicts:
                    whole = [[max(1, len(chosen.positions))]] * gives_sets(selector)
                    lists = (
                        Lists.of_top(chosen.training, chosen.positions, sizes, source, held_out)
                        for sizes in (plan.top_k, *whole)
                    )
                    by_position[position] = np.concatenate(
                        [_predict(plan, each.restored(restoration), outcome) for each in lists]
                    )
                if projects and permutation is None and selector.method == "panel":
                    known = led.get(f"{prefix}/{ALONE}") if led and not work.test else None
                    own_model = _projections(holdout, selector, chosen) if known is None else known
                    projected[position] = own_model[:, None]
            tested = source.samples if work.test else replace(plan.samples, outcome=everyone)
            assessed = _assess(tested, held_out, by_position)
            # The panel's ridge model is its signature's: the projection, and no new fit.
            for place, figures in _assess(tested, held_out, projected).items():
                score = outcome.scores.index(outcome.performance)
                assessed[place][:, plan.predictors.index(RIDGE), score] = figures[:, 0, score]
            for place, figures in assessed.items():
                prefix = address(replicate.id, place, permutation)
                scratch[f"{prefix}/performance"] = figures[: len(plan.top_k)]
                if len(figures) > len(plan.top_k):
                    scratch[f"{prefix}/{WHOLE_SET}"] = figures[-1:]
        return ShardOutput(kept, scratch)


def _predict(plan: Plan, lists: Lists, outcome: Outcome) -> Floats:
    """Lists × predictors × test samples × columns."""
    weights = plan.weights(outcome)
    return np.stack([each.predict(lists, outcome, weights) for each in plan.predictors], axis=1)


def _projections(holdout: Holdout, selector: Selector, chosen: Selection) -> Floats:
    plan = holdout.plan
    outcome, listed = plan.samples.outcome.take(holdout.train), chosen.ranking.order
    model = ListModel.of(selector, holdout.training, outcome, listed[: plan.top_k[-1]])
    return holdout.of_model(model)[1][: len(plan.top_k)]


def _assess(
    samples: Samples, rows: Ints, predictions: dict[int | None, Floats]
) -> dict[int | None, Floats]:
    """For each selector, lists × predictors × scores. One call scores them all."""
    if not predictions:
        return {}
    stacked = np.concatenate(list(predictions.values()))
    n_lists, n_predictors, *rest = stacked.shape
    outcome, flat = samples.outcome, stacked.reshape(n_lists * n_predictors, *rest)
    figures = outcome.take(rows).scoring.assess(flat, samples.design.within(rows).cells)
    if len(rows) and (samples.design.cells.any() or samples.design.adjusts_for_subjects):
        (within,) = weighted_performance(samples, [Fold(rows, flat)])
        figures[:, outcome.scores.index(outcome.performance)] = within
    ends = np.cumsum([len(each) for each in predictions.values()])
    parts = np.split(figures.reshape(n_lists, n_predictors, -1), ends[:-1])
    return dict(zip(predictions, parts, strict=True))


def _as_needed(plan: Plan, selector: Selector, ranking: Ranking) -> Ranking:
    """As much of a ranking on a shuffled outcome as the measures read."""
    length = None if _is_read_whole(plan, selector) else plan.top_k[-1]
    return Ranking(ranking.order[:length], ranking.scores[:length].copy())


def _reads_scores(plan: Plan) -> bool:
    return any(measure.reads_scores for measure in plan.measures)


def _is_read_whole(plan: Plan, selector: Selector) -> bool:
    compares_rankings = any(measure.on == "rankings" for measure in plan.measures)
    return gives_sets(selector) or (selector.gives_full_ranking and compares_rankings)
