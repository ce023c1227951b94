"""The sets in their order, and how well resamples and cohorts agree on the best ones.

The associations have decided which sets pass, with the verdict's shuffles.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from stabcore.analyses.archive import SET_ORDER, SETS, as_array, sets_array
from stabcore.analyses.associations.analysis import AssociationAnalysis, tests_of_sets
from stabcore.analyses.associations.families import Family, families_of
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Workspace
from stabcore.analyses.sets.records import described, folded
from stabcore.analyses.sets.standing import Standing, best_of
from stabcore.base.results import LEVEL
from stabcore.base.sets import Overlap, SetRecord, SetSummary
from stabcore.kernels.arrays import Flags, Ints
from stabcore.kernels.randomness import stream

RUN, SUMMARY = "sets", "summary"
TOP, MOST_REPLICATES, MOST_COHORTS, N_SHUFFLES = 20, 20, 12, 8
N_BEST, N_BEST_FOLDED = 10, 5
Between = Literal["resamples", "cohorts"]


@dataclass(frozen=True)
class SetsRecord(Record):
    summary: SetSummary | None = None


class SetAnalysis(Analysis[SetsRecord]):
    needs = (AssociationAnalysis,)

    def runs(self) -> list[Run]:
        if not (sets := self.plan.outline.sets) or not self.plan.spec.permutations:
            return []
        cells = len(self.plan.samples) * len(self.plan.outline.features)
        return [Run(RUN, 0.02 + 1e-7 * cells + 5e-5 * len(sets.names), _compute)]

    def memory_bytes(self) -> int:
        n_sets = len(sets.names) if (sets := self.plan.outline.sets) else 0
        variants = (1 + N_SHUFFLES) * (1 + MOST_REPLICATES + MOST_COHORTS)
        return n_sets * (16 * variants * self.plan.shape.n_classes + 16 * len(self.plan.samples))

    def disk_bytes(self) -> int:
        return 500 * len(sets.names) if (sets := self.plan.outline.sets) else 0

    def sum_up(self, work: Workspace) -> SetsRecord:
        if not self.runs() or SUMMARY not in (found := work.output_of(RUN).scratch):
            return SetsRecord()
        summary = SetSummary.model_validate_json(found[SUMMARY].tobytes())
        return SetsRecord(summary, stored={name: found[name] for name in (SETS, SET_ORDER)})


def _compute(work: Workspace) -> ShardOutput:
    plan, samples, tests = work.plan, work.data.samples, tests_of_sets(work)
    if not len(tested := np.flatnonzero(np.isfinite(tests["p_value"]))):
        return ShardOutput()
    parts, top = _parts(work), max(1, min(TOP, len(tested) // 4))
    taken = np.vstack([np.ones((1, len(samples)), bool), *parts.values()])
    families = dict(enumerate(families_of(plan, work.whole, samples, work.checkpoint)))
    standings = {
        at: Standing.of(family.tests, _outcomes(family, plan.spec.seed), taken, top)
        for at, family in families.items()
        if at in tests["family"][tested]
    }
    scores = sum(each.scores * (tests["family"] == at) for at, each in standings.items())
    scores = np.asarray(scores)[..., tested]
    best_sets = best_of([np.broadcast_to(tested, scores.shape)], [scores], top)[0]
    own = standings.values()
    best_features = best_of([each.best for each in own], [each.sizes for each in own], top)[0]
    picks = best_sets[0, 1 : 1 + len(parts["resamples"])]
    frequencies = np.bincount(picks.ravel(), minlength=len(tests["family"])) / len(picks)

    passes = tests["q_value"][tested] <= LEVEL
    ranking = np.lexsort([-scores[0, 0].round(4), np.float32(~passes * tests["p_value"][tested])])
    fields: dict[int, dict[str, Any]] = {}
    for at, standing in standings.items():
        places = tested[tests["family"][tested] == at]
        fields.update(described(families[at], standing.effects, tests, places))
    records = [
        SetRecord(**fields[at], score=round(score, 3), frequency=frequencies[at])
        for at, score in zip(tested[ranking].tolist(), scores[0, 0, ranking].tolist(), strict=True)
    ]
    assert plan.outline.sets
    matrix = plan.outline.sets.matrix(len(plan.outline.features))[tested[ranking]]
    records = folded(records, matrix, int(passes.sum()))
    summary = SetSummary(
        n_sets=len(tested),
        n_passing=int(passes.sum()),
        top=top,
        best=[
            each.model_copy(update={"folded": each.folded[:N_BEST_FOLDED]})
            for each in records[:N_BEST]
            if each.q_value <= LEVEL
        ],
        overlaps=list(_overlaps(parts, best_sets, best_features)),
    )
    stored: dict[str, np.ndarray] = {
        SETS: sets_array(records),
        SET_ORDER: tested[ranking].astype(np.int32),
    }
    return ShardOutput(scratch=stored | {SUMMARY: as_array(summary.model_dump_json())})


def _parts(work: Workspace) -> dict[Between, Flags]:
    """Parts × samples: the first training sets, and the largest cohorts."""
    cohorts = sorted(work.data.samples.design.cohorts.values(), key=len, reverse=True)
    rows: dict[Between, list[Ints]] = {
        "resamples": [each.train for each in work.plan.splits[-1].replicates[:MOST_REPLICATES]],
        "cohorts": cohorts[:MOST_COHORTS],
    }
    every = np.arange(len(work.data.samples))
    return {name: np.array([np.isin(every, r) for r in own]) for name, own in rows.items() if own}


def _outcomes(family: Family, seed: int) -> np.ndarray:
    """A study with fewer distinct shuffles has some twice."""
    drawn = family.tests.units.shuffles(N_SHUFFLES, stream(seed, "sets"))
    return np.concatenate(
        [drawn[:1], np.resize(drawn[len(drawn) > 1 :], (N_SHUFFLES, *drawn.shape[1:]))]
    )


def _overlaps(parts: dict[Between, Flags], sets: Ints, features: Ints) -> Iterator[Overlap]:
    def overlaps(best: Ints) -> list[float]:
        """With the real outcome, and the mean with the shuffled ones."""
        shares = [
            np.mean([len(a & b) / len(a) for a, b in combinations(map(set, each.tolist()), 2)])
            for each in best
        ]
        return [round(float(each), 3) for each in (shares[0], np.mean(shares[1:]))]

    start = 1
    for between, own in parts.items():
        span, start = slice(start, start + len(own)), start + len(own)
        if len(own) > 1:
            (real, chance), (alone, by_luck) = overlaps(sets[:, span]), overlaps(features[:, span])
            yield Overlap(
                between=between,
                sets=real,
                sets_chance=chance,
                features=alone,
                features_chance=by_luck,
            )
