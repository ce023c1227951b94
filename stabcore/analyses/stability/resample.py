"""One replicate, ready for selectors and predictors under the real outcome or a shuffled one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from stabcore.analyses.base import Workspace
from stabcore.analyses.held_out import Fold, scorable, weighted_performance
from stabcore.analyses.list_models import Holdout
from stabcore.kernels.arrays import Floats
from stabcore.outcomes import Outcome
from stabcore.predictors.base import Lists, Predictor
from stabcore.preprocessing.residualization import Restoration
from stabcore.sampling.resampling import Replicate, Splits
from stabcore.selection.rules import Selection, select
from stabcore.selectors import Selector


@dataclass(frozen=True, eq=False)
class Resample:
    work: Workspace
    holdout: Holdout
    everyone: Outcome
    """Of all the study's samples."""
    permutation: int | None = None

    @classmethod
    def of(cls, work: Workspace, replicate: Replicate) -> Self:
        training = work.training_set(replicate.train, replicate.key)
        return cls(work, Holdout.of(work, training, replicate), work.plan.samples.outcome)

    def shuffled(self, splits: Splits, permutation: int) -> Self:
        plan = self.work.plan
        everyone = self.work.shared(
            f"shuffle/{splits.sample_size}/{permutation}",
            lambda: splits.shuffled(permutation, plan.samples, plan.spec.seed),
        )
        return replace(self, everyone=everyone, permutation=permutation)

    @cached_property
    def outcome(self) -> Outcome:
        """Of the training samples."""
        return self.everyone.take(self.holdout.train)

    def select(self, selector: Selector) -> Selection:
        self.work.checkpoint()
        return select(selector, self.holdout.training, self.outcome, self.permutation)

    def lists(self, chosen: Selection, sizes: list[int]) -> Lists:
        tested = self.holdout.source, self.holdout.rows
        return Lists.of_top(chosen.training, chosen.positions, sizes, *tested)

    def predict(self, lists: Lists, predictors: Sequence[Predictor]) -> Floats:
        """Lists × predictors × test samples × columns."""
        lists = lists.restored(self._restoration)
        return np.stack([p.predict(lists, self.outcome, self._weights) for p in predictors], axis=1)

    def assess(self, predictions: Sequence[Floats]) -> list[Floats]:
        """For each of `predict`'s arrays, lists × predictors × scores. One call scores them all."""
        if not predictions:
            return []
        work, rows = self.work, self.holdout.rows
        own = replace(work.plan.samples, outcome=self.everyone)
        samples = work.test.samples if work.test else own
        outcome = samples.outcome
        flat = np.concatenate([own for each in predictions for own in each])
        ((rows, flat, _),) = scorable(samples, [Fold(rows, flat)])
        figures = outcome.take(rows).scoring.assess(flat, samples.design.within(rows).cells)
        if len(rows) and (samples.design.cells.any() or samples.design.adjusts_for_subjects):
            (within,) = weighted_performance(samples, [Fold(rows, flat)])
            figures[:, outcome.scores.index(outcome.performance)] = within
        ends = np.cumsum([each.shape[0] * each.shape[1] for each in predictions])
        parts = zip(np.split(figures, ends[:-1]), predictions, strict=True)
        return [part.reshape(*each.shape[:2], -1) for part, each in parts]

    @cached_property
    def _restoration(self) -> Restoration | None:
        return self.holdout.restoration(self.outcome)

    @cached_property
    def _weights(self) -> Floats:
        return self.work.plan.weights(self.outcome)
