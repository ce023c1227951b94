"""The list to take and its signatures, once it is known whose list that is."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field
from scipy import sparse

from stabcore.analyses.archive import HELD_OUT, VALIDATION, as_array, signature_arrays
from stabcore.analyses.associations.analysis import verdict_of
from stabcore.analyses.base import Workspace
from stabcore.analyses.cohorts import cohort_folds, has_cohort_performance
from stabcore.analyses.held_out import Fold
from stabcore.analyses.list_models import ALONE, CEILING, CLINICAL, COVARIATES, WITH_COVARIATES
from stabcore.analyses.recommendation import ListComparison
from stabcore.analyses.signature.locking import Locked, SignatureFitter
from stabcore.analyses.signature.performance import Assessment, Basis
from stabcore.analyses.signature.stacking import stacked
from stabcore.analyses.signature.validation import Trial, outcome_of
from stabcore.analyses.stability.leading import (
    full_ranking,
    held_out_predictions,
    leader,
    predicted_replicates,
    recommended_length,
)
from stabcore.base.model import Model, Notice
from stabcore.base.results import Answer, LengthPerformance, Performance
from stabcore.base.signature import AddedValue, HeldOut, Signature
from stabcore.base.validation import Validation
from stabcore.data.design import Design
from stabcore.data.outline import Outline
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Arrays, Floats, Ints

FIGURES = "figures"


class Figures(Model):
    """What the result says of the recommended list and its models."""

    features: list[int] = Field(default=[])
    """The list to take, as columns of the data set."""
    performance: Performance | None = None
    ceiling: Performance | None = None
    lengths: list[LengthPerformance] = Field(default=[])
    warnings: list[Notice] = Field(default=[])


@dataclass(frozen=True)
class Answered:
    figures: Figures
    stored: Arrays
    """The signatures, and their held-out predictions."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stored = dict(arrays)
        return cls(Figures.model_validate_json(stored.pop(FIGURES).tobytes()), stored)

    def to_arrays(self) -> Arrays:
        return {**self.stored, FIGURES: as_array(self.figures.model_dump_json())}

    def answer(self, outline: Outline) -> Answer:
        listed, labels = self.figures.features, outline.feature_labels
        return Answer(
            features=[outline.features[at] for at in listed],
            labels=[labels[at] or outline.features[at] for at in listed] if labels else None,
            performance=self.figures.performance,
        )


def answer_early(work: Workspace) -> Answered | None:
    """From the first stage alone. None where the selectors have to be compared first."""
    verdict, position = verdict_of(work), leader(work.plan)
    if verdict and not verdict.has_signal:
        return Answered(Figures(), {})
    if not verdict or verdict.pair or position is None:
        return None
    return answer_with(work, position, work.plan.top_k.index(recommended_length(work)))


def answer_with(
    work: Workspace, position: int, column: int, won: ListComparison | None = None
) -> Answered:
    """With this selector's list at this length, which may have `won` against others."""
    plan, by_cohort = work.plan, has_cohort_performance(work)
    order = ranked_features(work, position)
    features = order[: plan.top_k[column]].tolist()
    if not (verdict_of(work) and features and (plan.predictors or by_cohort)):
        return Answered(Figures(features=features), {})
    basis: Basis = "test_set" if work.test else "resampling"
    if by_cohort and not (work.test and plan.predictors):
        basis = "cohorts"
    return _signatures(work, basis, (position, column), won, order)


def ranked_features(work: Workspace, position: int) -> Ints:
    """A selector's longest list on all samples, after any pair that gave the verdict."""
    order = full_ranking(work, position).order[: work.plan.top_k[-1]].astype(np.int64)
    if (verdict := verdict_of(work)) and verdict.pair:
        pair = map(work.data.features.index, verdict.pair)
        return np.array(list(dict.fromkeys([*pair, *order])))
    return order


def _signatures(
    work: Workspace, basis: Basis, winner: tuple[int, int], won: ListComparison | None, order: Ints
) -> Answered:
    """One for each length of the winner's ranking."""
    plan, (position, column) = work.plan, winner
    tested = (work.test if work.test and basis == "test_set" else work.data).samples
    folds_of = cohort_folds if basis == "cohorts" else _replicate_folds
    assessment, selector = Assessment(tested, basis, plan.spec.seed), plan.selectors[position]
    known = folds_of(work, CLINICAL, [position]) if plan.samples.design.clinical else []

    def models(folds: list[Fold]) -> tuple[list[Fold], Floats]:
        """As the signature will have them, with the clinical predictors if there are any."""
        if known:
            return stacked(tested.outcome, folds, known)
        return folds, np.tile([1.0, 0.0], (len(folds[0].predictions), 1))

    optimism = 0.0
    if won and won.eligible.sum() > 1:
        rivals = np.flatnonzero(won.eligible.any(axis=1))
        lists = _only(folds_of(work, ALONE, rivals.tolist()), np.flatnonzero(won.eligible[rivals]))
        optimism = assessment.optimism(models(lists)[0], won)
    folds, mixes = models(folds_of(work, ALONE, [position]))
    performances = assessment.performances(folds, optimism)
    added: list[AddedValue | None] = [None] * len(plan.top_k)
    work.checkpoint()
    if known:
        added = assessment.added_value(plan.samples.design.clinical, known, folds, optimism)
    elif covariates := plan.samples.design.covariates:
        without, both = (folds_of(work, name, [position]) for name in (COVARIATES, WITH_COVARIATES))
        added = assessment.added_value(covariates, without, both, optimism)
    share = len(plan.splits[-1].replicates[0].train) / len(plan.samples)
    if basis == "cohorts":
        share = 1 - 1 / len(plan.samples.design.cohorts)
    fitter = SignatureFitter(work, tested, folds, min(share, 1), known, mixes)
    locked = list(fitter.lock(selector, order))
    signatures = {
        k: _sealed(selector=selector.title, performance=performance, added_value=gain, **own.fields)
        for k, performance, gain, own in zip(plan.top_k, performances, added, locked, strict=True)
    }
    k, (reference, _) = plan.top_k[column], models(folds_of(work, CEILING, [position]))
    validation = _on_held_out(signatures[k], tested, fitter.rows, locked[column], basis)
    found = {
        HELD_OUT: _held_out(tested, _only(folds, np.array([column])), basis),
        VALIDATION: validation,
    }
    figures = Figures(
        features=order[:k].tolist(),
        performance=performances[column],
        ceiling=assessment.performances(reference)[0] if len(reference[0].predictions) else None,
        lengths=[
            LengthPerformance(k=k, **dict(each))
            for k, each in zip(plan.top_k, performances, strict=True)
            if each
        ],
        warnings=validation.warnings,
    )
    records = {name: as_array(each.model_dump_json()) for name, each in found.items()}
    return Answered(figures, signature_arrays(signatures, k) | records)


def _sealed(**fields: Any) -> Signature:
    signature = Signature(**fields)
    return signature.model_copy(update={"checksum": signature.digest()})


def _on_held_out(
    signature: Signature, tested: Samples, rows: Ints, locked: Locked, basis: Basis
) -> Validation:
    """From each sample's mean score. That flatters them, so the signature's own figures stay."""
    seen, places = np.unique(rows, return_inverse=True)
    averaging = sparse.csr_array((1 / np.bincount(places)[places], (places, np.arange(len(rows)))))
    table = tested.table.take(seen.tolist())
    outcome = outcome_of(signature, table)
    samples = Samples(outcome, Design.of(table, outcome.levels, (), alphabetical=False))
    clinical = None if locked.clinical is None else averaging @ locked.clinical
    found = Trial(signature, samples, averaging @ locked.held_out, clinical).validation(basis, [])
    return found.model_copy(
        update={"performance": signature.performance, "decision": signature.decision}
    )


def _only(folds: list[Fold], lists: Ints) -> list[Fold]:
    return [fold._replace(predictions=fold.predictions[lists]) for fold in folds]


def _replicate_folds(work: Workspace, model: str, positions: list[int]) -> list[Fold]:
    """With the lists of the selectors at these positions."""
    return [
        Fold(
            work.test.all_rows if work.test else replicate.test,
            np.concatenate([held_out_predictions(work, replicate, at, model) for at in positions]),
        )
        for replicate in predicted_replicates(work.plan)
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
