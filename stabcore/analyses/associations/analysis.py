"""The associations and the verdict: one run, its cost, and its part of the result."""

from dataclasses import dataclass, field

import numpy as np

from stabcore.analyses.archive import as_array
from stabcore.analyses.associations import verdict as verdicts
from stabcore.analyses.associations.hearing import rivals_in, unused_rivals
from stabcore.analyses.associations.pairs import MOST_FEATURES, best_pair, can_test_pairs
from stabcore.analyses.associations.replication import replication
from stabcore.analyses.associations.table import Associations
from stabcore.analyses.associations.testing import HELD_CELLS, FeatureTests, benjamini_hochberg
from stabcore.analyses.associations.units import UnitDesign
from stabcore.analyses.base import Analysis, Record, Records, Run, ShardOutput, Workspace
from stabcore.base.results import LEVEL, Test, Verdict
from stabcore.base.rivals import Rival
from stabcore.data.samples import Samples
from stabcore.kernels.arrays import Floats, Singles
from stabcore.kernels.randomness import stream
from stabcore.planning.defaults import samples_for
from stabcore.planning.plan import Plan

RUN, VERDICT = "associations", "verdict"
# Large data gets fewer shuffles, to keep their product near this many multiplications.
MOST_SHUFFLES, FEWEST_SHUFFLES, MULTIPLICATIONS = 999, 199, 1e11
# With fewer distinct orders, the real one counted, no permutation p can reach 0.05.
FEWEST_ORDERS = 20
NEAR_NORMAL = ("counts", "intensities", "log_intensities", "ct", "other")
# Where pairs of features are tested too, they get this share of the 5%.
PAIRS_SHARE = 0.2


@dataclass(frozen=True)
class AssociationRecord(Record):
    verdict: Verdict | None
    rivals: list[Rival] = field(default_factory=list)


class AssociationAnalysis(Analysis[AssociationRecord]):
    def runs(self) -> list[Run]:
        n_samples, n_features = len(self.plan.samples), len(self.plan.outline.features)
        tests = n_features + (n_features**2 / 4 if n_features <= MOST_FEATURES else 0)
        shuffling = _n_shuffles(self.plan) * tests * (3e-9 + 5e-11 * _shuffle_cells(self.plan))
        shuffling *= 2 if self.plan.samples.design.rivals else 1
        return [Run(RUN, 0.02 + 1e-7 * n_samples * n_features + shuffling, _compute)]

    def memory_bytes(self) -> int:
        shuffles = 8 * _n_shuffles(self.plan) * _shuffle_cells(self.plan)
        cells = min(HELD_CELLS, 2 * len(self.plan.samples) * len(self.plan.outline.features))
        return shuffles + 8 * cells + 300 * len(self.plan.outline.features)

    def sum_up(self, work: Workspace, needed: Records) -> AssociationRecord:
        design, stored = self.plan.samples.design, associations_of(work).arrays
        warnings = unused_rivals(design) if self.plan.spec.permutations else []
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


def _compute(work: Workspace) -> ShardOutput:
    samples = work.plan.samples
    tests = _tests(work, samples)
    units, statistics, textbook = tests.units, tests.textbook()[0], tests.robust_p_values()
    verdict, p_values = _judge(work, samples, tests, textbook)
    if verdict.conclusion in ("no_signal", "too_few_samples"):
        verdict = _naming_the_rivals(work, verdict)
    verdict = verdict.model_copy(update={"adjusted_for": list(samples.design.adjusted)})
    q_values = benjamini_hochberg(p_values)
    if verdict.conclusion != "signal":
        # No feature is a discovery in a study that has nothing to find.
        q_values = np.maximum(q_values, verdict.p_value or 1)
    tested = {
        "statistic": statistics,
        "p_value": p_values,
        "q_value": q_values,
        # A second study is judged by its textbook p. Without a signal, small ones are artefacts.
        "replication": replication(textbook if verdict.conclusion == "signal" else p_values),
    }
    ties = work.data.name_hashes[tests.tested]
    order = np.lexsort((ties, -np.abs(statistics).astype(np.float32), p_values.astype(np.float32)))
    table = Associations.of(tests.described, units.contrast.sides, tests.tested, tested, order)
    return ShardOutput(scratch={**table, VERDICT: as_array(verdict.model_dump_json())})


def _tests(work: Workspace, samples: Samples) -> FeatureTests:
    plan, units = work.plan, UnitDesign.of(samples)
    is_mixed = plan.outline.assay == "other" and not plan.shape.counts
    return FeatureTests(work.whole, units, plan.shape.counts, work.checkpoint, is_mixed)


def _naming_the_rivals(work: Workspace, verdict: Verdict) -> Verdict:
    """Says so if there would be a signal without the columns that nobody asked to adjust for."""
    design = work.plan.samples.design
    found = [r.column for r in design.rivals if r.source != "declared" and not r.joins_copies]
    if not found:
        return verdict
    kept = [name for name in design.adjusted if name not in found]
    samples = samples_for(work.plan.spec.model_copy(update={"covariates": kept}), work.plan.outline)
    tests = _tests(work, samples)
    without, _ = _judge(work, samples, tests, tests.robust_p_values())
    return (
        verdicts.taken_away(verdict, without, found) if without.conclusion == "signal" else verdict
    )


def _judge(
    work: Workspace, samples: Samples, tests: FeatureTests, textbook: Floats
) -> tuple[Verdict, Floats]:
    """The verdict, and each p-value raised to what the shuffles allow."""
    plan, units = work.plan, tests.units
    if any(rival.confounds for rival in samples.design.rivals):
        return verdicts.confounded(samples), textbook
    if not units.contrast.rank and samples.design.terms:
        return verdicts.confounded(samples), textbook
    if not units.contrast.rank or units.contrast.freedom < 1:
        return verdicts.too_few(samples, units), textbook
    if not len(textbook):
        return verdicts.nothing_varies(), textbook

    shuffles = units.shuffles(_n_shuffles(plan), stream(plan.spec.seed, "associations"))
    pair: list[str] = []
    test: Test = "shuffles"
    if len(shuffles) >= FEWEST_ORDERS:
        null, pooled = tests.under_shuffles(shuffles)
        p_values, critical, p_value = np.maximum(textbook, pooled), null.critical, null.p_value()
        if can_test_pairs(len(tests.tested), len(units.outcome), shuffles.size):
            test = "shuffles_with_pairs"
            p_value, pair = _with_pairs(work, tests, shuffles, p_value)
    elif plan.outline.assay in NEAR_NORMAL and not plan.shape.binary and tests.is_linear:
        p_values, critical, test = textbook, tests.critical(LEVEL), "textbook"
        p_value = float(benjamini_hochberg(textbook).min())
    else:
        return verdicts.too_few(samples, units), textbook
    if p_value > LEVEL:
        return verdicts.no_signal(samples, units, p_value, critical, test), p_values
    return verdicts.signal(samples, p_value, benjamini_hochberg(p_values), pair, test), p_values


def _with_pairs(
    work: Workspace, tests: FeatureTests, shuffles: Singles, alone: float
) -> tuple[float, list[str]]:
    """The study's p-value, and the pair of features that gave it, if one did."""
    units = tests.units
    if (alone := min(1, alone / (1 - PAIRS_SHARE))) <= LEVEL:
        return alone, []
    # Depth, loading and the number of a subject's samples all change the spread by themselves.
    squares = work.plan.outline.assay == "other" and units.averaging is None
    directions = np.hstack([chunk for _, chunk in tests.directions()])
    best = best_pair(directions, units.adjustment, shuffles, squares, work.checkpoint)
    names = sorted({work.data.features[tests.tested[at]] for at in (best.first, best.second)})
    return min(alone, best.p_value / PAIRS_SHARE), names


def _shuffle_cells(plan: Plan) -> int:
    return len(plan.samples) * (plan.shape.n_classes - 1)


def _n_shuffles(plan: Plan) -> int:
    affordable = MULTIPLICATIONS / (_shuffle_cells(plan) * max(2000, len(plan.outline.features)))
    return int(np.clip(affordable, FEWEST_SHUFFLES, MOST_SHUFFLES))
