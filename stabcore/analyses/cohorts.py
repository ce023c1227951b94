"""Whether a list holds in another cohort: measured, where the data set has several."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stabcore.analyses.associations.analysis import AssociationAnalysis, associations_of
from stabcore.analyses.associations.units import UnitDesign
from stabcore.analyses.base import (
    Analysis,
    Fitting,
    Record,
    Run,
    ShardOutput,
    Stage,
    Workspace,
)
from stabcore.analyses.held_out import Fold, sampling_error, weighted_performance
from stabcore.analyses.list_models import ALONE, Holdout
from stabcore.analyses.measurement import Measurement, tabulate
from stabcore.analyses.random_effects import pooled
from stabcore.analyses.recommendation import ListComparison
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.base.cohorts import CohortEffect, CohortRecord, Cohorts
from stabcore.base.results import CROSS_COHORT
from stabcore.kernels.arrays import Floats, Ints, finite_or_none, mean_of_defined
from stabcore.planning.costs import prediction_seconds, selection_bytes, selection_seconds
from stabcore.planning.plan import Plan
from stabcore.selection.rules import select

# Keys of the real replicates start with their sample size, and the forecast's with 0.
ALONE_KEY, OTHERS_KEY = 2, 3
# A cohort, or the rest, is selected on only with this many of each class.
LEAST_IN_GROUP = 2
DICE = f"{CROSS_COHORT}dice"


@dataclass(frozen=True)
class CrossCohortRecord(Record):
    comparison: ListComparison | None = None
    """By leaving out one cohort at a time, where that gave any performance."""


class CohortAnalysis(Analysis[CrossCohortRecord]):
    needs = (AssociationAnalysis, StabilityAnalysis)

    def runs(self) -> list[Run]:
        plan, runs = self.plan, []
        for number, rows in enumerate(plan.samples.design.cohorts.values()):
            n_others = len(plan.samples) - len(rows)
            seconds = sum(selection_seconds(plan, plan.selectors, n) for n in (len(rows), n_others))
            seconds += prediction_seconds(plan, n_others)
            runs.append(Run(_name(number), seconds, partial(_compute, number, rows), Stage.LEADING))
        return runs

    def fittings(self) -> Iterator[Fitting]:
        for number, rows in enumerate(self.plan.samples.design.cohorts.values()):
            others = np.delete(np.arange(len(self.plan.samples)), rows)
            for key, chosen in ((ALONE_KEY, rows), (OTHERS_KEY, others)):
                if _can_select(self.plan, chosen):
                    yield Fitting(chosen, (key, number))

    def memory_bytes(self) -> int:
        return selection_bytes(self.plan, len(self.plan.samples))

    def sum_up(self, work: Workspace) -> CrossCohortRecord:
        plan = self.plan
        if not plan.samples.design.cohorts:
            return CrossCohortRecord()
        score = plan.samples.outcome.performance
        overlaps, performances = _overlaps(work), _performances(work)
        measurements = [
            Measurement(
                selector=selector.title,
                metric=metric,
                k=k,
                sample_size=len(plan.samples),
                value=float(mean_of_defined(figures[:, position, column])),
                repeats=figures[:, position, column] if by_cohort else np.empty(0),
                bounds=score.bounds if by_cohort else (0, 1),
                undefined="Too few cohorts have samples enough of each outcome.",
            )
            for metric, figures, by_cohort in (
                (DICE, overlaps, False),
                (CROSS_COHORT + score.name, performances, True),
            )
            for position, selector in enumerate(plan.selectors)
            for column, k in enumerate(plan.top_k)
        ]
        rows = tabulate(measurements)

        stability, performance = mean_of_defined(overlaps), mean_of_defined(performances)
        if np.isnan(performance).all():
            return CrossCohortRecord(metrics=rows)
        within = work.record_of(StabilityAnalysis).comparison
        best = int(np.nan_to_num(np.where(within.eligible, performance, np.nan), nan=-1e9).argmax())
        error = sampling_error(work.data.samples, cohort_folds(work, ALONE), best, plan.spec.seed)
        metric = CROSS_COHORT + score.name
        rivals = replace(within, performance_metric=metric, performance=performance, error=error)
        if not np.isnan(stability).all():
            rivals = replace(
                rivals, stability_metric=DICE, stability=stability, sign=1, by_length=True
            )
        return CrossCohortRecord(rivals, metrics=rows)


def has_cohort_performance(work: Workspace) -> bool:
    """Whether leaving out one cohort at a time gave any."""
    return bool(work.plan.samples.design.cohorts) and not np.isnan(_performances(work)).all()


def cohort_folds(work: Workspace, model: str, positions: list[int] | None = None) -> list[Fold]:
    """Each cohort's predictions by the models of the other cohorts."""
    folds = []
    for number, rows in enumerate(work.plan.samples.design.cohorts.values()):
        arrays = work.output_of(_name(number)).scratch
        names = [f"{at}/{model}" for at in positions or range(len(work.plan.selectors))]
        if names[0] in arrays:
            folds.append(Fold(rows, np.concatenate([arrays[name] for name in names]), number))
    return folds


def cohort_records(work: Workspace, position: int, column: int, listed: Ints) -> Cohorts:
    """For one selector and list length. `listed` are the features to give the effects of."""
    plan, samples = work.plan, work.data.samples
    overlaps, performances = (
        each[:, position, column] for each in (_overlaps(work), _performances(work))
    )
    values = work.whole.fit(listed, adjust=False).values
    sides = associations_of(work).sides_of(listed)
    records, intervals = [], []
    for number, (name, rows) in enumerate(samples.design.cohorts.items()):
        units = UnitDesign.of(samples, rows)
        found = np.full((3, len(listed)), np.nan)
        if len(units.outcome):
            found = units.contrast.intervals(units.means(values), sides)
        # A feature that a cohort never saw has no effect there, which is not an effect of 0.
        found[:, np.ptp(values[rows], axis=0) <= 1e-11 * np.abs(values).max(axis=0)] = np.nan
        intervals.append(found)
        own = _own_list(work, number, position)
        dice, performance = finite_or_none(np.array([overlaps[number], performances[number]]))
        effects = [
            CohortEffect(feature=work.data.features[feature], effect=effect, low=low, high=high)
            for feature, effect, low, high in zip(listed, *map(finite_or_none, found), strict=True)
        ]
        records.append(
            CohortRecord(
                cohort=name,
                n_samples=len(rows),
                outcome_summary=samples.outcome.take(rows).describe(),
                performance=performance,
                dice=dice,
                features=[work.data.features[j] for j in own[: plan.top_k[column]]],
                effects=effects,
            )
        )
    overall = (
        pooled(work.data.features[feature], own, is_ratio=samples.outcome.kind == "survival")
        for feature, own in zip(listed, np.transpose(intervals, (2, 0, 1)), strict=True)
    )
    return Cohorts.model_validate(
        {
            "selector": plan.selectors[position].title,
            "k": plan.top_k[column],
            "metric": samples.outcome.performance.name,
            "items": sorted(records, key=lambda record: record.cohort),
            "pooled": list(filter(None, overall)),
        }
    )


def _name(number: int) -> str:
    return f"cohort/{number}"


def _compute(number: int, rows: Ints, work: Workspace) -> ShardOutput:
    """Selects within the cohort, and selects and fits on the others to predict it."""
    plan, everyone = work.plan, work.plan.samples.outcome
    scratch: dict[str, NDArray[Any]] = {}
    if _can_select(plan, rows):
        training = work.training_set(rows, (ALONE_KEY, number))
        for position, selector in enumerate(plan.selectors):
            order = select(selector, training, everyone.take(rows)).ranking.order
            scratch[f"{position}/list"] = order[: plan.top_k[-1]].copy()
    if holdout := _holdout(work, number, rows):
        # The codes that bags are drawn by must not depend on the cohort that is left out.
        training, outcome = holdout.training, everyone.take(holdout.train).renumbered()
        for position, selector in enumerate(plan.selectors):
            order = select(selector, training, outcome).ranking.order
            scratch |= holdout.predictions(str(position), selector, order)
    return ShardOutput(scratch=scratch)


def cohort_holdouts(work: Workspace) -> Iterator[tuple[int, Holdout]]:
    for number, rows in enumerate(work.plan.samples.design.cohorts.values()):
        if holdout := _holdout(work, number, rows):
            yield number, holdout


def _holdout(work: Workspace, number: int, rows: Ints) -> Holdout | None:
    """An interaction predicts nothing about one sample, and has the outcome among its terms."""
    others = np.delete(work.data.all_rows, rows)
    if not _can_select(work.plan, others) or work.plan.scope.main_effects:
        return None
    training = work.training_set(others, (OTHERS_KEY, number))
    return Holdout(work.plan, training, work.data, others, work.data.on_its_own_scale(), rows)


def _can_select(plan: Plan, rows: Ints) -> bool:
    return all(group.members[rows].sum() >= LEAST_IN_GROUP for group in plan.samples.outcome.groups)


def _own_list(work: Workspace, number: int, position: int) -> Ints:
    arrays, name = work.output_of(_name(number)).scratch, f"{position}/list"
    return arrays[name] if name in arrays else np.empty(0, dtype=np.int64)


def _overlaps(work: Workspace) -> Floats:
    """Cohorts × selectors × lengths: the mean Dice of each cohort's list with the others'."""
    plan, n_cohorts = work.plan, len(work.plan.samples.design.cohorts)
    pairs = np.full((n_cohorts, n_cohorts, len(plan.selectors), len(plan.top_k)), np.nan)
    for position in range(len(plan.selectors)):
        lists = [_own_list(work, number, position) for number in range(n_cohorts)]
        for a, b in combinations(np.flatnonzero([len(each) for each in lists]), 2):
            tops = [(lists[a][:k], lists[b][:k]) for k in plan.top_k]
            dice = [2 * len(np.intersect1d(*top)) / sum(map(len, top)) for top in tops]
            pairs[a, b, position] = pairs[b, a, position] = dice
    return mean_of_defined(pairs)


def _performances(work: Workspace) -> Floats:
    """Cohorts × selectors × lengths."""
    plan = work.plan
    figures = np.full(
        (len(plan.samples.design.cohorts), len(plan.selectors) * len(plan.top_k)), np.nan
    )
    for fold in cohort_folds(work, ALONE):
        (figures[fold.part],) = weighted_performance(work.data.samples, [fold])
    return figures.reshape(len(figures), len(plan.selectors), -1)
