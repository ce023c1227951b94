"""The list to take and its signatures, once it is known whose list that is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from stabcore.analyses.archive import HELD_OUT, VALIDATION, as_array, signature_arrays
from stabcore.analyses.associations.analysis import verdict_of
from stabcore.analyses.base import Workspace
from stabcore.analyses.cohorts import cohort_folds, has_cohort_performance
from stabcore.analyses.held_out import Fold, of_lists, roc_curves, scorable
from stabcore.analyses.list_models import ALONE, CEILING, CLINICAL, COVARIATES, WITH_COVARIATES
from stabcore.analyses.recommendation import ListComparison
from stabcore.analyses.signature.locking import SignatureFitter
from stabcore.analyses.signature.model import score_test_set
from stabcore.analyses.signature.new_assays import declared_assays
from stabcore.analyses.signature.performance import Assessment, Basis
from stabcore.analyses.signature.stacking import mixes_for, stacked
from stabcore.analyses.signature.validation import USUAL_WIDTH, Trial
from stabcore.analyses.stability.leading import (
    full_ranking,
    held_out_predictions,
    leader,
    predicted_replicates,
    recommended_length,
)
from stabcore.base.model import Model, Notice, listing
from stabcore.base.results import Answer, Calls, LengthPerformance, Performance
from stabcore.base.signature import AddedValue, HeldOut, Signature
from stabcore.data.dataset import Dataset
from stabcore.data.outline import Outline
from stabcore.kernels.arrays import Arrays, Floats, Ints
from stabcore.sampling.resampling import Replicate, full_replicate

FIGURES = "figures"


class Figures(Model):
    """What the result says of the recommended list and its models."""

    features: list[int] = Field(default=[])
    """The list to take, as columns of the data set."""
    performance: Performance | None = None
    calls: list[Calls] = Field(default=[])
    validation_size: int | None = None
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
    plan, basis = work.plan, basis_of(work)
    order = ranked_features(work, position)
    features = order[: plan.top_k[column]].tolist()
    if not features:
        message = (
            f"There is no list, because {plan.selectors[position].title} gave no feature a score "
            "on all samples. An SVM does that where the signal is weak and one class is much "
            "larger than the other. Run the study again without naming a selector."
        )
        return Answered(Figures(warnings=[Notice(code="no_list", message=message)]), {})
    if not (verdict_of(work) and (plan.predictors or basis == "cohorts")):
        return Answered(Figures(features=features), {})
    return signatures(Evidence(work, basis), (position, column), won, order)


def basis_of(work: Workspace) -> Basis:
    """How the study's own samples are held out."""
    return "cohorts" if has_cohort_performance(work) else "resampling"


def ranked_features(work: Workspace, position: int) -> Ints:
    """A selector's longest list on all samples, after any pair that gave the verdict."""
    order = full_ranking(work, position).top(work.plan.top_k[-1]).astype(np.int64)
    if (verdict := verdict_of(work)) and verdict.pair:
        pair = map(work.data.features.index, verdict.pair)
        return np.array(list(dict.fromkeys([*pair, *order])))
    return order


@dataclass(frozen=True)
class Evidence:
    """The study's own held-out samples tune a signature. A test set only judges it."""

    work: Workspace
    basis: Basis
    """How the own samples were held out."""

    @cached_property
    def assessment(self) -> Assessment:
        work, seed = self.work, self.work.plan.spec.seed
        if work.test:
            return Assessment(work.test.samples, "test_set", seed)
        return Assessment(work.data.samples, self.basis, seed)

    def tuning(self, model: str, positions: list[int]) -> list[Fold]:
        """With the lists of the selectors at these positions."""
        if model == CLINICAL and not self.work.plan.samples.design.clinical:
            return []
        if self.basis == "cohorts":
            folds = self.of_cohorts(model, positions)
        else:
            replicates = predicted_replicates(self.work.plan)
            folds = [Fold(each.test, self.stored(each, model, positions)) for each in replicates]
        return scorable(self.work.data.samples, folds)

    def judging(self, model: str, positions: list[int]) -> list[Fold]:
        if not (folds := self.tuning(model, positions)) or not self.work.test:
            return folds
        everyone = full_replicate(len(self.work.plan.samples))
        return [Fold(self.work.test.all_rows, self.stored(everyone, model, positions))]

    def joined(self, model: str, positions: list[int], lists: Ints | None = None) -> list[Fold]:
        """To judge by, with the clinical predictors as a signature will have them."""
        outcome, first = self.work.plan.samples.outcome, positions[:1]
        tuning, judging = (
            folds if lists is None else of_lists(folds, lists)
            for folds in (self.tuning(model, positions), self.judging(model, positions))
        )
        mixes = mixes_for(outcome, tuning, self.tuning(CLINICAL, first))
        return stacked(outcome, judging, self.judging(CLINICAL, first), mixes)

    def optimism(self, won: ListComparison | None) -> float:
        # Where cohorts picked the winner, the test set had no part in that.
        if not won or won.eligible.sum() < 2 or (self.work.test and self.basis == "cohorts"):
            return 0
        rivals = np.flatnonzero(won.eligible.any(axis=1))
        lists = self.joined(ALONE, rivals.tolist(), np.flatnonzero(won.eligible[rivals]))
        return self.assessment.optimism(lists, won)

    def of_cohorts(self, model: str, positions: list[int]) -> list[Fold]:
        return cohort_folds(self.work, model, positions)

    def stored(self, replicate: Replicate, model: str, positions: list[int]) -> Floats:
        found = [held_out_predictions(self.work, replicate, at, model) for at in positions]
        return np.concatenate(found)


def signatures(
    evidence: Evidence, winner: tuple[int, int], won: ListComparison | None, order: Ints
) -> Answered:
    """One for each length of the winner's ranking."""
    plan, (position, column) = evidence.work.plan, winner
    assessment, design, optimism = evidence.assessment, plan.samples.design, evidence.optimism(won)
    trials = list(_trials(evidence, position, order, optimism))
    added = [
        each.assessment.added_value(design.clinical, each.clinical_folds, each.folds, optimism)[0]
        if each.clinical_folds
        else None
        for each in trials
    ]
    if design.covariates and not design.clinical:
        without, both = (evidence.judging(n, [position]) for n in (COVARIATES, WITH_COVARIATES))
        added = assessment.added_value(design.covariates, without, both, optimism)
    by_length = {
        k: _sealed(trial, gain) for k, trial, gain in zip(plan.top_k, trials, added, strict=True)
    }
    k, chosen, reference = plan.top_k[column], trials[column], evidence.joined(CEILING, [position])
    validation = chosen.validation([])
    found = {HELD_OUT: _held_out(chosen.assessment, chosen.folds), VALIDATION: validation}
    figures = Figures(
        features=order[:k].tolist(),
        performance=chosen.performance,
        calls=validation.calls,
        validation_size={n.width: n.n_samples for n in validation.samples_needed}.get(USUAL_WIDTH),
        ceiling=assessment.performances(reference)[0] if len(reference[0].predictions) else None,
        lengths=[
            LengthPerformance(k=k, **dict(each.performance))
            for k, each in zip(plan.top_k, trials, strict=True)
            if each.performance
        ],
        warnings=[*validation.warnings, *_unused(by_length[k])],
    )
    records = {name: as_array(each.model_dump_json()) for name, each in found.items()}
    return Answered(figures, signature_arrays(by_length, k) | records)


def _trials(evidence: Evidence, position: int, order: Ints, optimism: float) -> Iterator[Trial]:
    """Each length's signature, locked, with the predictions that it is judged by."""
    work, assessment = evidence.work, evidence.assessment
    plan, test, outcome = work.plan, work.test, work.plan.samples.outcome
    lists, known = (evidence.tuning(name, [position]) for name in (ALONE, CLINICAL))
    mixes = mixes_for(outcome, lists, known)
    folds, selector = stacked(outcome, lists, known, mixes), plan.selectors[position]
    share = len(plan.splits[-1].replicates[0].train) / len(plan.samples)
    if evidence.basis == "cohorts":
        share = 1 - 1 / len(plan.samples.design.cohorts)
    new = test and Dataset.unlabelled(test.rows(test.all_rows), test.features, test.samples.table)
    fitter = SignatureFitter(work, folds, min(share, 1), known, mixes)
    for at, own in enumerate(fitter.lock(selector, order)):
        model = Signature(selector=selector.title, performance=None, added_value=None, **own.fields)
        if test and new:
            scored = score_test_set(model, new, test.has_own_scale, declared_assays(test.outline))
            yield Trial.of_new(model, test.samples.design, scored, optimism)
        else:
            given = of_lists(folds, np.array([at])), known, own.held_out, own.clinical
            yield Trial(model, assessment, *given, optimism)


def _unused(signature: Signature) -> Iterator[Notice]:
    if signature.clinical and not np.any(signature.weights):
        message = (
            f"The list of {signature.selector!r} adds too little to "
            f"{listing(signature.clinical.columns)} to get any weight. Its signature and "
            "performance are those of the clinical predictors alone."
        )
        yield Notice(code="list_adds_nothing", message=message)


def _sealed(trial: Trial, added: AddedValue | None) -> Signature:
    figures = {"performance": trial.performance, "decision": trial.decision, "added_value": added}
    signature = trial.signature.model_copy(update=figures)
    return signature.model_copy(update={"checksum": signature.digest()})


def _held_out(assessment: Assessment, folds: list[Fold]) -> HeldOut:
    samples = assessment.samples
    sums, counts = np.zeros((len(samples), folds[0].predictions.shape[2])), np.zeros(len(samples))
    for fold in folds:
        sums[fold.rows] += fold.predictions[0]
        counts[fold.rows] += 1
    rows, names = np.flatnonzero(counts), samples.outcome.scoring.column_names
    table = samples.table.take(rows.tolist())
    columns = np.argsort(names) if names else [0]
    return HeldOut(
        basis=assessment.basis,
        samples=table.ids,
        outcomes={c.role: c.values for c in table.columns if c.role in samples.outcome.roles},
        columns=sorted(names),
        predictions=(sums[rows] / counts[rows, None])[:, columns].tolist(),
        roc={name: own.tolist() for name, own in roc_curves(samples, folds).items()},
    )
