"""Selectors and predictors on one training set, under the real outcome and under shuffles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.analyses.archive import address
from stabcore.analyses.base import ShardOutput, Workspace
from stabcore.analyses.held_out import held_out_predictions
from stabcore.base.results import ReplicateId
from stabcore.kernels.arrays import Floats
from stabcore.kernels.ranking import Ranking
from stabcore.outcomes import Outcome
from stabcore.planning.costs import has_baseline, prediction_seconds, selection_seconds
from stabcore.planning.plan import Plan
from stabcore.predictors.base import AllFeatures, Lists
from stabcore.sampling.resampling import Replicate, Splits
from stabcore.selection.rules import select


def run_name(replicate: ReplicateId, is_further: bool = False) -> str:
    return f"replicate/{replicate}" + "/further" * is_further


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
        source = work.test or work.data
        held_out = source.all_rows if work.test else replicate.test
        predicts = plan.predictors and self._holds_out
        compares = predicts and has_baseline(plan) and not only
        unselected = AllFeatures(training, source, held_out) if compares else None

        for permutation in self.permutations:
            everyone = plan.samples.outcome
            if permutation is not None:
                everyone = self.splits.shuffled(permutation, plan.samples, plan.spec.seed)
            outcome = everyone.take(replicate.train)
            truth = source.samples.outcome if work.test else everyone.take(held_out)
            by_position: dict[int | None, Floats] = {}
            if unselected:
                by_position[None] = _predict(plan, unselected, outcome)
            for position in positions:
                work.checkpoint()
                selector = plan.selectors[position]
                chosen = select(selector, training, outcome)
                prefix = address(replicate.id, position, permutation)
                if permutation is None:
                    kept.update(chosen.ranking.to_arrays(prefix))
                    if selector.groups:
                        scratch[f"{prefix}/ungrouped"] = np.array(chosen.n_ungrouped)
                else:
                    scratch.update(_as_needed(plan, chosen.ranking).to_arrays(prefix))
                if predicts:
                    lists = Lists.of_top(
                        chosen.training, chosen.positions, plan.top_k, source, held_out
                    )
                    by_position[position] = _predict(plan, lists, outcome)
                    if (
                        permutation is None
                        and self.splits is plan.splits[-1]
                        and plan.spec.permutations
                    ):
                        if selector.groups:
                            # A signature takes the named features, and never a group's median.
                            named = training.positions_of(chosen.ranking.order[: plan.top_k[-1]])
                            lists = Lists.of_top(training, named, plan.top_k, source, held_out)
                        terms = source.samples.design.matrix[held_out]
                        scratch |= held_out_predictions(plan, prefix, lists, replicate.train, terms)
            for place, figures in _assess(truth, by_position).items():
                scratch[f"{address(replicate.id, place, permutation)}/performance"] = figures
        return ShardOutput(kept, scratch)


def _predict(plan: Plan, lists: Lists, outcome: Outcome) -> Floats:
    """Lists × predictors × test samples × columns."""
    weights = plan.weights(outcome)
    return np.stack([each.predict(lists, outcome, weights) for each in plan.predictors], axis=1)


def _assess(truth: Outcome, predictions: dict[int | None, Floats]) -> dict[int | None, Floats]:
    """For each selector, lists × predictors × scores. One call scores them all."""
    if not predictions:
        return {}
    stacked = np.concatenate(list(predictions.values()))
    n_lists, n_predictors, *rest = stacked.shape
    figures = truth.scoring.assess(stacked.reshape(n_lists * n_predictors, *rest))
    ends = np.cumsum([len(each) for each in predictions.values()])
    parts = np.split(figures.reshape(n_lists, n_predictors, -1), ends[:-1])
    return dict(zip(predictions, parts, strict=True))


def _as_needed(plan: Plan, ranking: Ranking) -> Ranking:
    """As much of a ranking on a shuffled outcome as the measures read."""
    whole = any(measure.on == "rankings" for measure in plan.measures)
    length = None if whole else plan.top_k[-1]
    return Ranking(ranking.order[:length], ranking.scores[:length].copy())
