"""The associations and the verdict: one run, its cost, and its part of the result."""

from dataclasses import dataclass, field

import numpy as np

from stabcore.analyses.archive import as_array
from stabcore.analyses.associations import verdict as verdicts
from stabcore.analyses.associations.changes import class_changes
from stabcore.analyses.associations.families import n_shuffles, shuffle_cells
from stabcore.analyses.associations.links import Links
from stabcore.analyses.associations.pairs import MOST_FEATURES
from stabcore.analyses.associations.picking import were_picked_on_outcome
from stabcore.analyses.associations.pooling import Pool
from stabcore.analyses.associations.procedure import PROCEDURES
from stabcore.analyses.associations.replication import replication
from stabcore.analyses.associations.rivals import incomplete_covariates, rivals_in, unused_rivals
from stabcore.analyses.associations.second import SecondAnalysis
from stabcore.analyses.associations.table import Associations
from stabcore.analyses.associations.testing import HELD_CELLS
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Stage, Workspace
from stabcore.base.model import Model
from stabcore.base.results import Adjusted, ColumnEvidence, Verdict
from stabcore.base.rivals import CHOICE_OF_FEATURES, Rival
from stabcore.kernels.arrays import Floats
from stabcore.outcomes.contrast import Effects

RUN, VERDICT, BLOCKS, BESIDE = "associations", "verdict", "p-values of the blocks", "beside"
OF_SETS = "tests of the sets/"


class Beside(Model):
    """What stands beside the verdict."""

    adjusted: Adjusted | None
    evidence: list[ColumnEvidence]
    restating: list[str]


@dataclass(frozen=True)
class AssociationRecord(Record):
    verdict: Verdict | None
    rivals: list[Rival] = field(default_factory=list)
    adjusted: Adjusted | None = None
    evidence: list[ColumnEvidence] = field(default_factory=list)


class AssociationAnalysis(Analysis[AssociationRecord]):
    def runs(self) -> list[Run]:
        n_samples, n_features = len(self.plan.samples), len(self.plan.outline.features)
        tests = n_features + (len(sets.names) if (sets := self.plan.outline.sets) else 0)
        tests += n_features**2 // 4 if n_features <= MOST_FEATURES else 0
        shuffling = n_shuffles(self.plan) * tests * (3e-9 + 5e-11 * shuffle_cells(self.plan))
        shuffling *= len(self.plan.patterns) * (2 if self.plan.outline.table.rivals else 1)
        seconds = 0.02 + 1e-7 * n_samples * n_features + shuffling
        return [Run(RUN, seconds, _compute, Stage.LEADING, is_awaited=True)]

    def memory_bytes(self) -> int:
        shuffles = 8 * n_shuffles(self.plan) * shuffle_cells(self.plan)
        cells = min(HELD_CELLS, 2 * len(self.plan.samples) * len(self.plan.outline.features))
        return shuffles + 8 * cells + 300 * len(self.plan.outline.features)

    def sum_up(self, work: Workspace) -> AssociationRecord:
        design, stored = self.plan.samples.design, associations_of(work).arrays
        stored = stored | {PROCEDURES: work.output_of(RUN).scratch[PROCEDURES]}
        warnings = unused_rivals(design) if self.plan.spec.permutations else []
        warnings += incomplete_covariates(design)
        beside = Beside.model_validate_json(work.output_of(RUN).scratch[BESIDE].tobytes())
        rivals = rivals_in(
            design, beside.adjusted.columns if beside.adjusted else [], beside.restating
        )
        return AssociationRecord(
            verdict_of(work),
            rivals,
            beside.adjusted,
            beside.evidence,
            warnings=warnings,
            stored=stored,
        )


def verdict_of(work: Workspace) -> Verdict | None:
    stored = work.output_of(RUN).scratch[VERDICT].tobytes()
    return Verdict.model_validate_json(stored) if work.plan.spec.permutations else None


def has_signal(work: Workspace) -> bool:
    verdict = verdict_of(work)
    return verdict is not None and verdict.has_signal


def associations_of(work: Workspace) -> Associations:
    return Associations(work.output_of(RUN).scratch, work.data.features)


def tests_of_sets(work: Workspace) -> Effects:
    scratch = work.output_of(RUN).scratch
    return {n.removeprefix(OF_SETS): scratch[n] for n in scratch if n.startswith(OF_SETS)}


def p_values_of_blocks(work: Workspace) -> Floats:
    """NaN for one that could not be tested."""
    return work.output_of(RUN).scratch[BLOCKS]


def _compute(work: Workspace) -> ShardOutput:
    plan, samples = work.plan, work.data.samples
    pool = Pool(plan, samples, work.whole, work.checkpoint)
    is_asked = bool(plan.spec.second_analysis and pool.verdict.p_value)
    second = SecondAnalysis(
        pool, Links.of(samples, plan.spec.decline) if is_asked else Links({}, [])
    )
    columns, tested = pool.columns | second.effects, pool.tested
    by_pattern = {pattern: pool.p_value(pattern=pattern) for pattern in plan.patterns}
    verdict = verdicts.in_context(_qualified(second), samples, plan.spec.contrast, by_pattern)
    found = {name: columns[name][tested] for name in ("statistic", "p_value")}
    # A second study is judged by its textbook p. Without a signal, small ones are artefacts.
    judged_by = columns["textbook" if verdict.has_signal else "p_value"][tested]
    chances, blocks = np.empty(len(tested)), columns["block"][tested]
    for number in np.unique(blocks):
        chances[blocks == number] = replication(judged_by[blocks == number])
    found |= {"q_value": pool.reported_q_values, "replication": chances}
    sides = pool.families[0].tests.units.contrast.sides
    if samples.design.course and "change" in plan.patterns and samples.outcome.class_sizes:
        columns["changes"] = class_changes(work.whole, sides)
    table = Associations.of(columns, sides, tested, found, pool.order)
    of_blocks = np.array(list(map(pool.p_value, range(len(plan.outline.blocks)))), dtype=float)
    stored = {VERDICT: as_array(verdict.model_dump_json()), BLOCKS: of_blocks}
    stored[PROCEDURES] = as_array(pool.procedures.model_dump_json())
    beside = Beside(
        adjusted=second.record, evidence=second.evidence, restating=second.links.restating
    )
    if plan.outline.sets:
        stored |= {OF_SETS + name: own for name, own in pool.tests_of_sets.items()}
    stored[BESIDE] = as_array(beside.model_dump_json())
    return ShardOutput(scratch=table | stored, verdict=verdict if plan.spec.permutations else None)


def _qualified(second: SecondAnalysis) -> Verdict:
    """The study's own verdict, with what other designs would make of it."""
    pool, verdict, spec = second.first, second.first.verdict, second.first.plan.spec
    if verdict.conclusion in ("no_signal", "too_few_samples"):
        return verdicts.beside(_naming_the_rivals(pool), second.record)
    if not verdict.has_signal:
        return verdict
    if second.depends_on and second.record:
        verdict = verdicts.depending(verdict, pool.samples, second.record, second.depends_on)
    may_ask = spec.second_analysis and CHOICE_OF_FEATURES not in spec.decline
    if may_ask and any(were_picked_on_outcome(family.tests) for family in pool.families):
        verdict = verdicts.picked(verdict, pool.samples)
    return verdicts.restated(verdict, pool.samples, second.links.restating)


def _naming_the_rivals(pool: Pool) -> Verdict:
    """Says so if there would be a signal without the columns that nobody asked to adjust for."""
    design = pool.samples.design
    found = [r.column for r in design.rivals if r.source != "declared" and not r.joins_copies]
    if found:
        without = pool.adjusted_for([name for name in design.adjusted if name not in found]).verdict
        if without.has_signal:
            return verdicts.taken_away(pool.verdict, without, found)
    return pool.verdict
