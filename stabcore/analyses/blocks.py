"""What each block finds alone and what it adds, so that a lab can tell which is worth its cost."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from stabcore.analyses.associations.analysis import (
    AssociationAnalysis,
    associations_of,
    p_values_of_blocks,
)
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Workspace
from stabcore.analyses.held_out import Fold
from stabcore.analyses.list_models import Holdout, ListModel
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.analyses.signature.performance import Assessment
from stabcore.base.results import LEVEL, BlockResult
from stabcore.kernels.arrays import Floats, finite_or_none
from stabcore.planning.costs import selection_bytes, selection_seconds
from stabcore.reference.prior import Prior
from stabcore.sampling.resampling import Replicate
from stabcore.selectors.panel import Panel

MOST_REPLICATES = 15
PREDICTIONS = "predictions"


@dataclass(frozen=True)
class BlockRecord(Record):
    blocks: list[BlockResult] = field(default_factory=list)


class BlockAnalysis(Analysis[BlockRecord]):
    """Each replicate fits the reference model on all blocks, on each, and on all but each."""

    needs = (AssociationAnalysis, SignatureAnalysis)

    def runs(self) -> list[Run]:
        plan, n_models = self.plan, 1 + 2 * len(self.plan.outline.blocks)
        return [
            Run(
                _name(each),
                selection_seconds(plan, [Panel()], len(each.train), n_models),
                partial(_compute, each),
            )
            for each in self._replicates
        ]

    def memory_bytes(self) -> int:
        return selection_bytes(self.plan, len(self.plan.samples))

    def sum_up(self, work: Workspace) -> BlockRecord:
        plan, outline = self.plan, self.plan.outline
        if len(outline.blocks) < 2:
            return BlockRecord()
        recommendation = work.record_of(SignatureAnalysis).recommendation
        listed = set(recommendation.features if recommendation else ())
        q_values = associations_of(work).column("q_value")
        p_values = finite_or_none(p_values_of_blocks(work))
        assessment, found = Assessment(work.data.samples, "resampling", plan.spec.seed), []
        for number, (block, span) in enumerate(zip(outline.blocks, outline.spans, strict=True)):
            alone, others, everything = (
                self._folds(work, block.name, model)
                for model in (1 + 2 * number, 2 + 2 * number, 0)
            )
            found.append(
                BlockResult(
                    name=block.name,
                    n_samples=block.n_samples,
                    n_features=block.n_features,
                    p_value=p_values[number],
                    n_discoveries=int((q_values[span] <= LEVEL).sum()),
                    n_listed=len(listed.intersection(outline.features[span])),
                    performance=assessment.performances(alone)[0] if alone else None,
                    added=assessment.difference(others, everything) if alone else None,
                )
            )
        return BlockRecord(found)

    @property
    def _replicates(self) -> list[Replicate]:
        plan, repeats = self.plan, self.plan.splits[-1].repeats
        if len(plan.outline.blocks) < 2 or not plan.predictors:
            return []
        return [
            each for own in repeats[: max(1, MOST_REPLICATES // len(repeats[0]))] for each in own
        ]

    def _folds(self, work: Workspace, block: str, model: int) -> list[Fold]:
        """One model's predictions of the held-out samples that have this block."""
        folds = []
        for each in self._replicates:
            if (kept := work.data.block(block).has_values[each.test]).any():
                predictions = work.output_of(_name(each)).scratch[PREDICTIONS]
                folds.append(Fold(each.test[kept], predictions[[model]][:, kept]))
        return folds


def _name(replicate: Replicate) -> str:
    return f"blocks/{replicate.id}"


def _compute(replicate: Replicate, work: Workspace) -> ShardOutput:
    plan, training = work.plan, work.training_set(replicate.train, replicate.key)
    holdout = Holdout.for_signature(work, training, replicate)
    targets = training.targets(plan.samples.outcome.take(replicate.train))
    whole = Prior.of(training, targets, training.counted) if training.n_features else None
    subsets = [np.ones(training.n_features, dtype=bool)]
    for number in range(len(plan.outline.blocks)):
        subsets += [training.blocks == number, training.blocks != number]

    predictions: list[Floats] = []
    for kept in subsets:
        work.checkpoint()
        prior = whole.only(kept) if whole and kept.any() else None
        likeliest = prior.likeliest() if prior else np.empty(0, dtype=np.int64)
        predictions.append(holdout.of_model(ListModel(likeliest[kept[likeliest]], 0, prior))[1][-1])
    return ShardOutput(scratch={PREDICTIONS: np.array(predictions)})
