"""The recommendation and the signature. They need no runs, only what the others have found."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy import sparse

from stabcore.analyses.archive import COHORTS, HELD_OUT, VALIDATION, as_array, signature_arrays
from stabcore.analyses.associations.analysis import AssociationAnalysis
from stabcore.analyses.base import Analysis, Record, Records, Workspace
from stabcore.analyses.cohorts import CohortAnalysis, cohort_folds, cohort_records
from stabcore.analyses.held_out import DRAWS, MOST_FOLDS, MOST_ROWS, Fold
from stabcore.analyses.list_models import ALONE, CEILING, CLINICAL, COVARIATES, WITH_COVARIATES
from stabcore.analyses.recommendation import Comparison
from stabcore.analyses.signature.advice import recommend
from stabcore.analyses.signature.locking import Locked, Locker
from stabcore.analyses.signature.performance import Assessment, Basis
from stabcore.analyses.signature.stacking import stacked
from stabcore.analyses.signature.validation import Trial, outcome_of
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.analyses.stability.measuring import full_ranking
from stabcore.analyses.stability.metrics import SelectorRuns
from stabcore.base.results import LengthPerformance, Performance, Recommendation
from stabcore.base.signature import AddedValue, HeldOut, Signature
from stabcore.base.validation import Validation
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Ints
from stabcore.planning.costs import selection_bytes, selection_seconds


@dataclass(frozen=True)
class SignatureRecord(Record):
    recommendation: Recommendation | None = None
    performance: Performance | None = None
    ceiling: Performance | None = None
    lengths: list[LengthPerformance] = field(default_factory=list)


class SignatureAnalysis(Analysis[SignatureRecord]):
    needs = (AssociationAnalysis, StabilityAnalysis, CohortAnalysis)

    def memory_bytes(self) -> int:
        (n_lists, n_rows), n_samples = self._size, len(self.plan.samples)
        assessing = 24 * DRAWS * n_samples + 24 * n_lists * n_rows * (n_rows + DRAWS)
        return max(assessing, selection_bytes(self.plan, n_samples))

    def summary_seconds(self) -> float:
        plan, (n_lists, n_rows) = self.plan, self._size
        n_folds = min(MOST_FOLDS, len(plan.splits[-1].replicates))
        fitting = bool(n_lists) * selection_seconds(plan, plan.selectors[-1:], len(plan.samples))
        return fitting + n_folds * n_lists * n_rows * (n_rows + 100) * (2e-8 + 5e-11 * DRAWS)

    def sum_up(self, work: Workspace, needed: Records) -> SignatureRecord:
        plan, verdict = self.plan, needed[AssociationAnalysis].verdict
        within, across = needed[StabilityAnalysis], needed[CohortAnalysis]
        comparison, by_cohort = across.comparison or within.comparison, bool(across.comparison)
        position, column = comparison.winner()
        order = full_ranking(work, position).order[: plan.top_k[-1]].astype(np.int64)
        if verdict and verdict.pair:
            pair = map(work.data.features.index, verdict.pair)
            order = np.array(list(dict.fromkeys([*pair, *order])))
        features = order[: plan.top_k[column]]
        advised = features if verdict is None or verdict.conclusion == "signal" else features[:0]
        size = len(plan.samples) if by_cohort else plan.splits[-1].sample_size
        rows = [row for row in (*within.metrics, *across.metrics) if row.sample_size == size]
        record = SignatureRecord()
        if verdict and len(advised) and (plan.predictors or by_cohort):
            basis: Basis = "test_set" if work.test else "resampling"
            if by_cohort and not (work.test and plan.predictors):
                basis = "cohorts"
            record = _signatures(work, basis, comparison, order)
        stored = dict(record.stored)
        if plan.samples.design.cohorts:
            cohorts = cohort_records(work, position, column, features)
            stored[COHORTS] = as_array(cohorts.model_dump_json())
        advice = recommend(work, verdict, comparison, rows, size, advised)
        return replace(record, recommendation=advice, stored=stored)

    @property
    def _size(self) -> tuple[int, int]:
        plan = self.plan
        n_tested = len(plan.test_samples or plan.splits[-1].replicates[0].test)
        n_lists = len(plan.selectors) + len(plan.top_k)
        return n_lists * bool(plan.predictors and plan.spec.permutations), min(n_tested, MOST_ROWS)


def _signatures(
    work: Workspace, basis: Basis, comparison: Comparison, order: Ints
) -> SignatureRecord:
    """One for each length of the winner's ranking."""
    plan, (position, column) = work.plan, comparison.winner()
    tested = plan.test_samples if plan.test_samples and basis == "test_set" else plan.samples
    folds_of = cohort_folds if basis == "cohorts" else _replicate_folds
    assessment, selector = Assessment(tested, basis, plan.spec.seed), plan.selectors[position]
    known = folds_of(work, CLINICAL, [position]) if plan.samples.design.clinical else []

    def models(folds: list[Fold]) -> tuple[list[Fold], Floats]:
        """As the signature will have them, with the clinical predictors if there are any."""
        if known:
            return stacked(tested.outcome, folds, known)
        return folds, np.tile([1.0, 0.0], (len(folds[0].predictions), 1))

    rivals, _ = models(_only(folds_of(work, ALONE), np.flatnonzero(comparison.eligible)))
    optimism = assessment.optimism(rivals, comparison)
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
    locker = Locker(work, tested, folds, min(share, 1), known, mixes)
    locked = list(locker.lock(selector, order))
    signatures = {
        k: _sealed(selector=selector.title, performance=performance, added_value=gain, **own.fields)
        for k, performance, gain, own in zip(plan.top_k, performances, added, locked, strict=True)
    }
    k, (reference, _) = plan.top_k[column], models(folds_of(work, CEILING, [position]))
    validation = _on_held_out(signatures[k], tested, locker.rows, locked[column], basis)
    found = {
        HELD_OUT: _held_out(tested, _only(folds, np.array([column])), basis),
        VALIDATION: validation,
    }
    return SignatureRecord(
        performance=performances[column],
        ceiling=assessment.performances(reference)[0] if len(reference[0].predictions) else None,
        lengths=[
            LengthPerformance(k=k, **dict(each))
            for k, each in zip(plan.top_k, performances, strict=True)
            if each
        ],
        warnings=validation.warnings,
        stored=signature_arrays(signatures, k)
        | {name: as_array(each.model_dump_json()) for name, each in found.items()},
    )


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


def _replicate_folds(work: Workspace, model: str, positions: list[int] | None = None) -> list[Fold]:
    """With the lists of the selectors at these positions, by default of all."""
    splits = work.plan.splits[-1]
    chosen = [SelectorRuns(work, splits, at) for at in positions or range(len(work.plan.selectors))]
    n_repeats = max(1, MOST_FOLDS // len(splits.repeats[0]))
    return [
        Fold(
            work.test.all_rows if work.test else replicate.test,
            np.concatenate([runs.stacked(model, [replicate])[0] for runs in chosen]),
        )
        for repeat in splits.repeats[:n_repeats]
        for replicate in repeat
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
