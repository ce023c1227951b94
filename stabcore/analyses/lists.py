"""The caller's own lists, and the recommended one, against random lists on the study's folds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from stabcore.analyses.archive import SIGNATURE, signature_of_list
from stabcore.analyses.associations.analysis import AssociationAnalysis, associations_of, has_signal
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Stage, Workspace
from stabcore.analyses.cohorts import CohortAnalysis, cohort_holdouts
from stabcore.analyses.held_out import Fold, of_lists, weighted_performance
from stabcore.analyses.list_models import ALONE, Holdout
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.analyses.signature.answering import Evidence, basis_of, signatures
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.analyses.stability.leading import predicted_replicates, recommended_length
from stabcore.base.lists import RECOMMENDED
from stabcore.base.model import Notice, listing
from stabcore.base.results import ListResult
from stabcore.kernels.arrays import Arrays, Floats, spans
from stabcore.kernels.randomness import stream
from stabcore.planning.costs import selection_bytes
from stabcore.planning.lists import MatchedList
from stabcore.predictors.base import Lists
from stabcore.predictors.ridge import RIDGE
from stabcore.sampling.resampling import Replicate, full_replicate

RUN, RANDOM = "lists", "random"
# Random lists are drawn from a pool of this many features, and scored on this many folds.
POOL, MOST_FOLDS = 4000, 9
PROJECTED_AT_ONCE = 1 << 21
N_RANDOM, N_RANDOM_UNASKED = 400, 100


@dataclass(frozen=True)
class ListsRecord(Record):
    lists: list[ListResult] = field(default_factory=list)


class _Part(NamedTuple):
    """One way of holding samples out."""

    key: str
    holdout: Holdout
    number: int = 0


class ListAnalysis(Analysis[ListsRecord]):
    needs = (AssociationAnalysis, StabilityAnalysis, CohortAnalysis, SignatureAnalysis)

    def runs(self) -> list[Run]:
        plan, n_samples = self.plan, len(self.plan.samples)
        if not (n_folds := len(predicted_replicates(plan))):
            return []
        n_folds = n_folds if plan.lists else min(n_folds, MOST_FOLDS)
        lengths = {plan.top_k[-1], *(len(each.columns) for each in plan.lists)}
        fits = sum(3e-5 + 2e-8 * n_samples * plan.shape.n_classes * k for k in lengths)
        seconds = 3e-8 * n_folds * n_samples * len(plan.outline.features)
        return [
            Run(RUN, seconds + MOST_FOLDS * _n_random(plan.lists) * fits, _compute, Stage.MEASURING)
        ]

    def memory_bytes(self) -> int:
        plan, n_samples = self.plan, len(self.plan.samples)
        pool = 8 * n_samples * min(POOL, len(plan.outline.features))
        return selection_bytes(plan, n_samples) + pool * bool(self.runs())

    def summary_seconds(self) -> float:
        cells = len(self.plan.samples) * len(self.plan.outline.features)
        return len(self.plan.lists) * (0.1 + 1e-7 * cells)

    def sum_up(self, work: Workspace) -> ListsRecord:
        if not self.runs():
            return ListsRecord()
        plan, arrays, rows = self.plan, work.output_of(RUN).scratch, []
        signed, study = work.record_of(SignatureAnalysis), Evidence(work, basis_of(work))
        own: list[Fold] = []
        if (performance := signed.figures.performance) and (
            choice := signed.recommendation.choices[0]
        ).k:
            position = [each.title for each in plan.selectors].index(choice.selector)
            column = np.array([plan.top_k.index(choice.k)])
            own, features = study.joined(ALONE, [position], column), signed.recommendation.features
            alone = of_lists(study.judging(ALONE, [position]), column)
            share = _random_share(study, alone, arrays.get(f"{RANDOM}/{choice.k}"))
            rows.append(
                ListResult(
                    name=RECOMMENDED, features=features, performance=performance, random_share=share
                )
            )
        stored: dict[str, Any] = {}
        warnings = list(_unmatched(plan.lists))
        for at, given in enumerate(plan.lists):
            evidence = _GivenEvidence(_for_list(work, given), study.basis, arrays, at)
            answered = signatures(evidence, (0, 0), None, np.array(given.columns))
            stored[signature_of_list(given.name)] = answered.stored[SIGNATURE]
            warnings += [n for n in answered.figures.warnings if n.code == "list_adds_nothing"]
            difference = None
            if own and performance:
                optimism = performance.uncorrected - performance.value
                difference = study.assessment.difference(
                    own, evidence.joined(ALONE, [0]), -optimism
                )
            random = arrays[f"{RANDOM}/{len(given.columns)}"]
            rows.append(
                ListResult(
                    name=given.name,
                    features=[plan.outline.features[each] for each in given.columns],
                    unmatched=given.unmatched,
                    performance=answered.figures.performance,
                    difference=difference,
                    random_share=_random_share(study, evidence.judging(ALONE, [0]), random),
                )
            )
        return ListsRecord(rows, warnings=warnings, stored=stored)


@dataclass(frozen=True)
class _GivenEvidence(Evidence):
    arrays: Arrays
    number: int
    """The list's place in the job."""

    def of_cohorts(self, model: str, positions: list[int]) -> list[Fold]:
        cohorts = enumerate(self.work.plan.samples.design.cohorts.values())
        named = ((at, rows, f"{self.number}/cohort {at}/{model}") for at, rows in cohorts)
        return [
            Fold(rows, self.arrays[name], at) for at, rows, name in named if name in self.arrays
        ]

    def stored(self, replicate: Replicate, model: str, positions: list[int]) -> Floats:
        return self.arrays[f"{self.number}/{replicate.id}/{model}"]


def _for_list(work: Workspace, given: MatchedList) -> Workspace:
    """As if the job had one selector, which always picks that list."""
    plan = work.plan
    selector = plan.selectors[0].model_copy(update={"method": "given", "name": given.name})
    spec = plan.spec.model_copy(update={"selectors": [selector], "top_k": [len(given.columns)]})
    return replace(work, plan=replace(plan, spec=spec))


def _n_random(lists: list[MatchedList]) -> int:
    return N_RANDOM if lists else N_RANDOM_UNASKED


def _parts(work: Workspace) -> Iterator[_Part]:
    """First those that judge a list, and then any that only tune its signature."""
    replicates = [full_replicate(len(work.plan.samples))] * bool(work.test)
    by_cohort = basis_of(work) == "cohorts"
    for each in replicates + ([] if by_cohort else predicted_replicates(work.plan)):
        training = work.training_set(each.train, each.key)
        yield _Part(str(each.id), Holdout.for_signature(work, training, each))
    for number, holdout in cohort_holdouts(work) if by_cohort else ():
        yield _Part(f"cohort {number}", holdout, number)


def _compute(work: Workspace) -> ShardOutput:
    plan = work.plan
    scratch: dict[str, Floats] = {}
    lengths = {len(each.columns) for each in plan.lists}
    lengths |= {recommended_length(work)} if has_signal(work) else set()
    if not lengths:
        return ShardOutput()
    rng, n_judging = stream(plan.spec.seed, "random lists"), 1 if work.test else MOST_FOLDS
    pool = _pool(work, max(POOL, 4 * max(lengths)))
    drawn = {
        k: [
            rng.choice(len(pool), min(k, len(pool)), replace=False)
            for _ in range(_n_random(plan.lists))
        ]
        for k in sorted(lengths)
    }
    folds: dict[int, list[Fold]] = {k: [] for k in lengths}
    for count, (key, holdout, number) in enumerate(_parts(work), 1):
        for at, given in enumerate(plan.lists):
            own = _for_list(work, given).plan
            scratch |= replace(holdout, plan=own).predictions(
                f"{at}/{key}", own.selectors[0], np.array(given.columns)
            )
        if count <= n_judging:
            for k, predictions in _of_random(holdout, pool, drawn):
                work.checkpoint()
                folds[k].append(Fold(holdout.rows, predictions, number))
        if count >= n_judging and not plan.lists:
            break
    samples = (work.test or work.data).samples
    return ShardOutput(
        scratch=scratch
        | {f"{RANDOM}/{k}": weighted_performance(samples, own)[0] for k, own in folds.items()}
    )


def _pool(work: Workspace, size: int) -> np.ndarray:
    """Of the tested features, chosen by name so that the file's order changes nothing."""
    tested = np.flatnonzero(np.isfinite(associations_of(work).column("p_value")))
    tested = tested if len(tested) else np.arange(len(work.data.features))
    return np.asarray(tested[np.argsort(work.data.name_hashes[tested])[:size]])


def _of_random(
    holdout: Holdout, pool: np.ndarray, drawn: dict[int, list[np.ndarray]]
) -> Iterator[tuple[int, Floats]]:
    """For each length, lists × samples × columns, by the model that a given list gets."""
    training, outcome = holdout.training, holdout.plan.samples.outcome.take(holdout.train)
    is_drawn = np.isin(np.arange(len(pool)), np.concatenate([*chain(*drawn.values())]))
    is_held, weights = is_drawn & np.isin(pool, training.features), holdout.plan.weights(outcome)
    positions, restoration = training.positions_of(pool[is_held]), holdout.restoration(outcome)
    train, test = (np.empty((len(positions), len(each))) for each in (holdout.train, holdout.rows))
    # In parts, as preprocessing makes several dense copies.
    for span in spans(len(positions), len(holdout.plan.samples), PROJECTED_AT_ONCE):
        values = training.project(holdout.source, holdout.rows, positions[span])
        part = Lists(*values, []).restored(restoration)
        train[span], test[span] = part.train, part.test
    places = np.cumsum(is_held) - 1
    for k, lists in drawn.items():
        chosen = (places[each[is_held[each]]] for each in lists)
        own = (Lists(train[rows], test[rows], [k]) for rows in chosen)
        yield k, np.concatenate([RIDGE.predict(each, outcome, weights) for each in own])


def _random_share(study: Evidence, folds: list[Fold], random: Floats | None) -> float | None:
    own = weighted_performance(study.assessment.samples, folds[:MOST_FOLDS])[0, 0]
    return (
        None if random is None or np.isnan(own) else round(float(np.mean(random >= own - 1e-9)), 4)
    )


def _unmatched(lists: list[MatchedList]) -> Iterator[Notice]:
    for each in (given for given in lists if given.unmatched):
        message = f"No feature matches these of the list {each.name!r}: {listing(each.unmatched)}."
        yield Notice(code="unmatched_features", message=message, count=len(each.unmatched))
