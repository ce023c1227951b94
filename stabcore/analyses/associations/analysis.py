"""The associations and the verdict: one run, its cost, and its part of the result."""

from dataclasses import dataclass, field

import numpy as np

from stabcore.analyses.archive import as_array
from stabcore.analyses.associations import verdict as verdicts
from stabcore.analyses.associations.families import families_of, n_shuffles, shuffle_cells
from stabcore.analyses.associations.pairs import MOST_FEATURES
from stabcore.analyses.associations.pooling import Pool
from stabcore.analyses.associations.procedure import PROCEDURES
from stabcore.analyses.associations.replication import replication
from stabcore.analyses.associations.rivals import incomplete_covariates, rivals_in, unused_rivals
from stabcore.analyses.associations.table import Associations
from stabcore.analyses.associations.testing import HELD_CELLS
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Stage, Workspace
from stabcore.base.results import Verdict
from stabcore.base.rivals import Rival
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats
from stabcore.planning.defaults import samples_for

RUN, VERDICT, BLOCKS = "associations", "verdict", "p-values of the blocks"


@dataclass(frozen=True)
class AssociationRecord(Record):
    verdict: Verdict | None
    rivals: list[Rival] = field(default_factory=list)


class AssociationAnalysis(Analysis[AssociationRecord]):
    def runs(self) -> list[Run]:
        n_samples, n_features = len(self.plan.samples), len(self.plan.outline.features)
        tests = n_features + (n_features**2 / 4 if n_features <= MOST_FEATURES else 0)
        shuffling = n_shuffles(self.plan) * tests * (3e-9 + 5e-11 * shuffle_cells(self.plan))
        shuffling *= len(self.plan.patterns) * (2 if self.plan.samples.design.rivals else 1)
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
        return AssociationRecord(
            verdict_of(work), rivals_in(design), warnings=warnings, stored=stored
        )


def verdict_of(work: Workspace) -> Verdict | None:
    stored = work.output_of(RUN).scratch[VERDICT].tobytes()
    return Verdict.model_validate_json(stored) if work.plan.spec.permutations else None


def has_signal(work: Workspace) -> bool:
    verdict = verdict_of(work)
    return verdict is not None and verdict.conclusion == "signal"


def associations_of(work: Workspace) -> Associations:
    return Associations(work.output_of(RUN).scratch, work.data.features)


def p_values_of_blocks(work: Workspace) -> Floats:
    """NaN for one that could not be tested."""
    return work.output_of(RUN).scratch[BLOCKS]


def _compute(work: Workspace) -> ShardOutput:
    plan, samples = work.plan, work.data.samples
    pool = _pool(work, samples)
    verdict, columns, tested, q_values = pool.verdict, pool.columns, pool.tested, pool.q_values
    if verdict.conclusion in ("no_signal", "too_few_samples"):
        verdict = _naming_the_rivals(work, verdict)
    by_pattern = {pattern: pool.p_value(pattern=pattern) for pattern in plan.patterns}
    verdict = verdicts.in_context(verdict, samples, plan.spec.contrast, by_pattern)
    statistics, p_values = columns["statistic"][tested], columns["p_value"][tested]
    # A second study is judged by its textbook p. Without a signal, small ones are artefacts.
    judged_by = columns["textbook"][tested] if verdict.conclusion == "signal" else p_values
    if verdict.conclusion != "signal":
        # No feature is a discovery in a study that has nothing to find.
        q_values = np.maximum(q_values, verdict.p_value or 1)
    chances, blocks = np.empty(len(tested)), columns["block"][tested]
    for number in np.unique(blocks):
        chances[blocks == number] = replication(judged_by[blocks == number])
    found = {"statistic": statistics, "p_value": p_values, "q_value": q_values}
    keys = np.array([-np.abs(statistics), p_values, q_values], dtype=np.float32)
    order = np.lexsort([work.data.name_hashes[tested], *keys])
    sides = pool.families[0].tests.units.contrast.sides
    table = Associations.of(columns, sides, tested, found | {"replication": chances}, order)
    of_blocks = np.array(list(map(pool.p_value, range(len(plan.outline.blocks)))), dtype=float)
    stored = {VERDICT: as_array(verdict.model_dump_json()), BLOCKS: of_blocks}
    stored[PROCEDURES] = as_array(pool.procedures.model_dump_json())
    return ShardOutput(scratch=table | stored, verdict=verdict if plan.spec.permutations else None)


def _pool(work: Workspace, samples: Samples) -> Pool:
    return Pool(work.plan, samples, families_of(work.plan, work.whole, samples, work.checkpoint))


def _naming_the_rivals(work: Workspace, verdict: Verdict) -> Verdict:
    """Says so if there would be a signal without the columns that nobody asked to adjust for."""
    design = work.plan.samples.design
    found = [r.column for r in design.rivals if r.source != "declared" and not r.joins_copies]
    if not found:
        return verdict
    kept = [name for name in design.adjusted if name not in found]
    samples = samples_for(work.plan.spec.model_copy(update={"covariates": kept}), work.plan.outline)
    without = _pool(work, samples).verdict
    return (
        verdicts.taken_away(verdict, without, found) if without.conclusion == "signal" else verdict
    )
