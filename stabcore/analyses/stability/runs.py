"""Selectors and predictors on one training set, under the real outcome and under shuffles."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.analyses.archive import address
from stabcore.analyses.base import ShardOutput, Workspace
from stabcore.analyses.list_models import ALONE, Holdout, ListModel
from stabcore.analyses.stability import leading
from stabcore.analyses.stability.resample import Resample
from stabcore.analyses.stored_rankings import bytes_of, ranking_arrays, ranking_in
from stabcore.kernels.arrays import Arrays, Floats
from stabcore.kernels.ranking import Ranking
from stabcore.planning.costs import has_baseline, prediction_seconds, selection_seconds
from stabcore.planning.plan import Plan
from stabcore.predictors.base import Lists, all_features
from stabcore.predictors.ridge import RIDGE
from stabcore.sampling.resampling import FULL, Replicate, Splits
from stabcore.selection.external import gives_sets
from stabcore.selection.rules import Selection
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
        everyone = [*range(len(plan.selectors)), *[None] * has_baseline(plan)]
        scored = {leading.scored_in_shuffles(plan, each) for each in everyone}
        share = 1 + (labelings - 1) * len(scored) / len(everyone)
        return selecting + self._holds_out * share * prediction_seconds(plan, n_train)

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

    def compute(self, work: Workspace) -> ShardOutput:
        plan, replicate, real = work.plan, self.replicate, Resample.of(work, self.replicate)
        holdout, kept = real.holdout, dict[str, NDArray[Any]]()
        training, predicts = holdout.training, bool(plan.predictors) and self._holds_out
        scratch = {f"{address(replicate.id, None)}/candidates": np.array(training.n_features)}
        if replicate.id == FULL and leading.leader(plan) is None:
            scratch[leading.SIZES] = leading.z_scores(plan, training)
        unselected = None
        if predicts and has_baseline(plan):
            unselected = all_features(training, holdout.source, holdout.rows)

        for shuffle in self.permutations:
            resample = real if shuffle is None else real.shuffled(self.splits, shuffle)
            selections = {at: self._selection(resample, at) for at in range(len(plan.selectors))}
            for position, chosen in selections.items():
                prefix = address(replicate.id, position, shuffle)
                if shuffle is None:
                    kept |= ranking_arrays(chosen.ranking, prefix)
                    scratch |= self._for_the_answer(resample, position, chosen)
                else:
                    needed = _as_needed(plan, plan.selectors[position], chosen.ranking)
                    scratch |= ranking_arrays(needed, prefix, _reads_scores(plan))
            if predicts:
                scratch |= self._performance(resample, selections, unselected)
        return ShardOutput(kept, scratch)

    def _selection(self, resample: Resample, position: int) -> Selection:
        """The first stage has made the leader's, under the real outcome."""
        selector, training = resample.work.plan.selectors[position], resample.holdout.training
        is_new = resample.permutation is not None or selector.groups
        if is_new or not (led := leading.led(resample.work, self.replicate.id, position)):
            return resample.select(selector)
        ranking = ranking_in(led, address(self.replicate.id, position))
        return Selection(ranking, training, training.positions_of(ranking.order))

    def _for_the_answer(self, real: Resample, position: int, chosen: Selection) -> Arrays:
        work, replicate = real.work, self.replicate
        selector, prefix = work.plan.selectors[position], address(replicate.id, position)
        found = {f"{prefix}/ungrouped": np.array(chosen.n_ungrouped)} if selector.groups else {}
        signs = self._locks(work.plan) and position in leading.may_get_a_signature(work)
        if signs and not leading.led(work, replicate.id, position):
            own = Holdout.for_signature(work, real.holdout.training, replicate)
            found |= own.predictions(prefix, selector, chosen.ranking.order)
        return found

    def _performance(
        self, resample: Resample, selections: dict[int, Selection], unselected: Lists | None
    ) -> Arrays:
        """Of each selector's lists and of all features, as lists × predictors × scores."""
        plan, shuffle = resample.work.plan, resample.permutation

        def is_scored(position: int | None) -> bool:
            return shuffle is None or leading.scored_in_shuffles(plan, position) == position

        lists: dict[tuple[int | None, str], Lists] = {}
        if unselected and is_scored(None):
            lists[None, "performance"] = unselected
        for position in filter(is_scored, selections):
            chosen = selections[position]
            lists[position, "performance"] = resample.lists(chosen, plan.top_k)
            if gives_sets(plan.selectors[position]):
                lists[position, WHOLE_SET] = resample.lists(chosen, [len(chosen.positions) or 1])
        # The panel's ridge model is its signature's: the projection, and no new fit.
        projects = shuffle is None and RIDGE in plan.predictors
        panels = [at for at in selections if projects and plan.selectors[at].method == "panel"]
        assessed = resample.assess(
            [resample.predict(each, plan.predictors) for each in lists.values()]
            + [self._projected(resample, at, selections[at])[:, None] for at in panels]
        )
        figures, outcome = dict(zip(lists, assessed, strict=False)), resample.outcome
        score = outcome.scores.index(outcome.performance)
        for at, own in zip(panels, assessed[len(lists) :], strict=True):
            figures[at, "performance"][:, plan.predictors.index(RIDGE), score] = own[:, 0, score]
        prefixes = {at: address(self.replicate.id, at, shuffle) for at, _ in figures}
        return {f"{prefixes[at]}/{name}": own for (at, name), own in figures.items()}

    def _projected(self, real: Resample, position: int, chosen: Selection) -> Floats:
        work, holdout, name = real.work, real.holdout, address(self.replicate.id, position)
        if not work.test and (led := leading.led(work, self.replicate.id, position)):
            return led[f"{name}/{ALONE}"]
        top_k, selector = work.plan.top_k, work.plan.selectors[position]
        listed = chosen.ranking.order[: top_k[-1]]
        model = ListModel.of(selector, holdout.training, real.outcome, listed)
        return holdout.of_model(model)[1][: len(top_k)]


def _as_needed(plan: Plan, selector: Selector, ranking: Ranking) -> Ranking:
    """As much of a ranking on a shuffled outcome as the measures read."""
    length = None if _is_read_whole(plan, selector) else plan.top_k[-1]
    return Ranking(ranking.order[:length], ranking.scores[:length].copy())


def _reads_scores(plan: Plan) -> bool:
    return any(measure.reads_scores for measure in plan.measures)


def _is_read_whole(plan: Plan, selector: Selector) -> bool:
    compares_rankings = any(measure.on == "rankings" for measure in plan.measures)
    return gives_sets(selector) or (selector.gives_full_ranking and compares_rankings)
