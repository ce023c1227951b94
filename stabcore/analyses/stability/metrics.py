"""A selector's metrics at one sample size: stability, performance, and recovery of the truth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from stabcore.analyses.archive import address
from stabcore.analyses.base import ShardOutput, Workspace
from stabcore.analyses.measurement import Measurement
from stabcore.analyses.stability.any_answer import as_for
from stabcore.analyses.stability.leading import run_name, scored_in_shuffles
from stabcore.analyses.stability.runs import WHOLE_SET
from stabcore.analyses.stored_rankings import ranking_in
from stabcore.base.results import ALL_FEATURES, RECOVERY
from stabcore.kernels.arrays import Floats, Ints, mean_of_defined
from stabcore.kernels.ranking import Ranking
from stabcore.measures import Context, Measure
from stabcore.measures.base import Item
from stabcore.planning.plan import Plan
from stabcore.sampling.resampling import Replicate, Splits

Rankings = dict[Replicate, Ranking]


@dataclass(frozen=True)
class SelectorRuns:
    """What the shards hold of one selector at one sample size. No `position` means all features."""

    work: Workspace
    splits: Splits
    position: int | None

    @property
    def plan(self) -> Plan:
        return self.work.plan

    @property
    def n_shuffles(self) -> int:
        return self.plan.spec.permutations

    @property
    def name(self) -> str:
        return ALL_FEATURES if self.position is None else self.plan.selectors[self.position].title

    @cached_property
    def rankings(self) -> Rankings:
        """With the real outcome; the reference is among them."""
        return self.load(self.splits.replicates, None)

    def load(self, replicates: list[Replicate], permutation: int | None) -> Rankings:
        loaded = {}
        for replicate in [*replicates, *filter(None, [self.splits.reference])]:
            output = self._output(replicate)
            arrays = output.kept if permutation is None else output.scratch
            prefix = address(replicate.id, self.position, permutation)
            loaded[replicate] = ranking_in(arrays, prefix)
        return loaded

    def stacked(
        self, name: str, replicates: list[Replicate], permutation: int | None = None
    ) -> Floats:
        """A scratch array of each replicate."""
        return np.array(
            [
                self._output(replicate).scratch[
                    f"{address(replicate.id, self.position, permutation)}/{name}"
                ]
                for replicate in replicates
            ]
        )

    @property
    def measurement(self) -> Callable[..., Measurement]:
        return partial(Measurement, selector=self.name, sample_size=self.splits.sample_size)

    def _output(self, replicate: Replicate) -> ShardOutput:
        return self.work.output_of(run_name(replicate.id))


def context_of(work: Workspace) -> Context:
    return Context(len(work.data.features), work.correlations, work.checkpoint)


def stability(
    runs: SelectorRuns, context: Context, measures: list[Measure], *, whole: bool = False
) -> Iterator[Measurement]:
    """Of each top k, or of the `whole` lists."""
    plan, splits = runs.plan, runs.splits
    assert runs.position is not None
    selector = plan.selectors[runs.position]
    wanted: list[tuple[Measure, int | None]] = []
    measures = [as_for(selector, each) for each in measures]
    is_complete = all(len(each.order) == context.n_features for each in runs.rankings.values())
    for measure in measures:
        if measure.on == "sets":
            wanted += [(measure, None)] if whole else [(measure, k) for k in plan.top_k]
        elif selector.gives_full_ranking and is_complete:
            wanted.append((measure, None))
        else:
            reason = f"{selector.title} does not rank every feature."
            yield runs.measurement(metric=measure.name, k=None, undefined=reason)

    def of_rerun(rerun: int, permutation: int | None) -> list[float]:
        replicates = splits.rerun_by(rerun)
        rankings = runs.rankings if permutation is None else runs.load(replicates, permutation)
        return agreement(splits.collections(replicates), rankings, wanted, context)

    def table(rows: list[list[float]]) -> Floats:
        return np.reshape(rows, (len(rows), len(wanted)))

    shuffles = table([of_rerun(each, each) for each in range(runs.n_shuffles)])
    n_alike = splits.n_reruns if runs.n_shuffles or not splits.pooled else 0
    alike = table([of_rerun(each, None) for each in range(n_alike)])
    for column, (measure, k) in enumerate(wanted):
        if splits.pooled:
            items = _items(list(runs.rankings.values()), measure, k)
            value, repeats = measure.jackknife(items, context)
        else:
            value, repeats = alike[:, column].mean(), alike[:, column]
        comparable = not (splits.pooled and measure.grows_with_collection)
        yield runs.measurement(
            metric=measure.name,
            k=k,
            value=float(value),
            repeats=repeats,
            shuffles=shuffles[:, column] if comparable else np.empty(0),
            alike=alike[:, column],
            bounds=measure.bounds,
            higher_is_better=measure.higher_is_better,
            undefined=measure.undefined,
        )


def agreement(
    groups: list[list[Replicate]],
    rankings: Rankings,
    wanted: list[tuple[Measure, int | None]],
    context: Context,
) -> list[float]:
    """For each measure and k, the mean over the groups of how well their rankings agree."""
    lengths = [k for measure, k in wanted if _compares_members(measure)]
    longest = None if None in lengths else max(filter(None, lengths), default=0)
    figures = []
    for group in ([rankings[each] for each in own] for own in groups):
        near = context
        if lengths:
            lists = [each.order[:longest] for each in group]
            near = replace(context, similarity=context.similarity.among(lists))
        figures.append(
            [
                measure.score(
                    _items(group, measure, k), near if _compares_members(measure) else context
                )
                for measure, k in wanted
            ]
        )
    return list(np.mean(figures, axis=0))


def performance(runs: SelectorRuns, *, whole: bool = False) -> Iterator[Measurement]:
    plan, splits = runs.plan, runs.splits
    if not plan.predictors:
        return

    lender = replace(runs, position=scored_in_shuffles(plan, runs.position))

    def mean(replicates: list[Replicate], permutation: int | None = None) -> Floats:
        runs.work.checkpoint()
        own = runs if permutation is None else lender
        figures = own.stacked(WHOLE_SET if whole else "performance", replicates, permutation)
        # All features borrow from the longest list.
        return mean_of_defined(figures[:, -1:] if runs.position is None else figures)

    repeats = alike = np.array([mean(repeat) for repeat in splits.repeats])
    if splits.pooled:
        alike = np.array([mean(splits.rerun_by(each)) for each in range(splits.n_reruns)])
    shuffles = np.empty((runs.n_shuffles, *repeats.shape[1:]))
    for permutation in range(len(shuffles)):
        shuffles[permutation] = mean(splits.rerun_by(permutation), permutation)
    values, scores = mean_of_defined(repeats), plan.samples.outcome.scores
    is_own = lender.position == runs.position
    for index in np.ndindex(values.shape):
        size, predictor, score = index[0], plan.predictors[index[1]], scores[index[2]]
        yield runs.measurement(
            metric=predictor.metric(score),
            k=None if whole or runs.position is None else plan.top_k[size],
            value=float(values[index]),
            repeats=repeats[:, *index],
            shuffles=shuffles[:, *index] if is_own or score.has_fixed_chance else np.empty(0),
            alike=alike[:, *index],
            bounds=score.bounds,
            undefined="No replicate held out samples whose outcomes differ.",
        )


def whole_sets(runs: SelectorRuns) -> Iterator[Measurement]:
    """The stability and performance of an outside selector's sets, whatever their size."""
    measures = [measure for measure in runs.plan.measures if measure.on == "sets"]
    yield from stability(runs, context_of(runs.work), measures, whole=True)
    yield from performance(runs, whole=True)


def recovery(runs: SelectorRuns, known: dict[str, Ints]) -> Iterator[Measurement]:
    """Precision and recall against each kind of feature that is known to matter."""
    for kind, features in known.items():
        for k in runs.plan.top_k:
            lists = [[runs.rankings[r].order[:k] for r in each] for each in runs.splits.repeats]
            hits = np.array([[np.isin(top, features).sum() for top in each] for each in lists])
            lengths = np.array([[max(1, len(top)) for top in each] for each in lists])
            for name, shares in (("precision", hits / lengths), ("recall", hits / len(features))):
                yield runs.measurement(
                    metric=RECOVERY[name, kind],
                    k=k,
                    value=float(shares.mean()),
                    repeats=shares.mean(axis=1),
                    undefined="",
                )


def _compares_members(measure: Measure) -> bool:
    return measure.uses_similarity and not measure.compares_all_features


def _items(rankings: list[Ranking], measure: Measure, k: int | None) -> Sequence[Item]:
    return rankings if measure.on == "rankings" else [ranking.order[:k] for ranking in rankings]
