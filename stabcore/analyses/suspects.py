"""Samples to look up in the lab's records. They are named, and never dropped."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations

import numpy as np
from scipy.special import stdtrit

from stabcore.analyses.archive import HELD_OUT
from stabcore.analyses.base import Analysis, Record, Workspace
from stabcore.analyses.signature.analysis import SignatureAnalysis
from stabcore.analyses.stability.analysis import StabilityAnalysis
from stabcore.base.results import Suspect
from stabcore.base.signature import HeldOut
from stabcore.kernels.arrays import Floats

# Were scores normal, this share of clean studies would name a sample. Real ones vary more.
FALSE_ALARMS = 0.02
FEWEST_IN_CLASS, MOST_NAMED = 5, 100
UNLIKE = "It is far from all the other samples, as one that failed in the lab would be."


@dataclass(frozen=True)
class SuspectsRecord(Record):
    suspects: list[Suspect] = field(default_factory=list)


class SuspectAnalysis(Analysis[SuspectsRecord]):
    needs = (StabilityAnalysis, SignatureAnalysis)

    def memory_bytes(self) -> int:
        return 0

    def sum_up(self, work: Workspace) -> SuspectsRecord:
        stored, far = (
            work.record_of(SignatureAnalysis).stored,
            work.record_of(StabilityAnalysis).far,
        )
        found = [Suspect(sample=each, kind="unlike_all", reason=UNLIKE) for each in far]
        if HELD_OUT in stored:
            held_out = HeldOut.model_validate_json(stored[HELD_OUT].tobytes())
            found += [each for each in contradicted(held_out) if each.sample not in far]
        once = {each.sample: each for each in reversed(found)}
        return SuspectsRecord(sorted(once.values(), key=lambda each: each.sample)[:MOST_NAMED])


def contradicted(held_out: HeldOut) -> Iterator[Suspect]:
    """Those whose prediction is far from their own class's, and nearer to another's."""
    labels, predictions = (
        np.array(held_out.outcomes.get("label", [])),
        np.array(held_out.predictions),
    )
    for (first, own), (second, other) in permutations(enumerate(held_out.columns), 2):
        margins = predictions[:, first] - predictions[:, second]
        ours, theirs = margins[labels == own], margins[labels == other]
        if min(len(ours), len(theirs)) < FEWEST_IN_CLASS:
            continue
        level = FALSE_ALARMS / len(labels) / (len(held_out.columns) - 1)
        reach = -stdtrit(len(ours) + len(theirs), level) * _spread(ours, theirs)
        limit = min(np.median(ours) - reach, (np.median(ours) + np.median(theirs)) / 2)
        reason = (
            f"It is labelled {own!r}, but a model that had not seen it firmly calls it {other!r}."
        )
        for at in np.flatnonzero((labels == own) & (margins < limit)).tolist():
            yield Suspect(sample=held_out.samples[at], kind="label_contradicted", reason=reason)


def _spread(*groups: Floats) -> float:
    """The standard deviation within the groups, from the nine tenths nearest their medians."""
    squares = np.sort(np.concatenate([(each - np.median(each)) ** 2 for each in groups]))
    # Those nine tenths of a normal distribution have this much of its variance.
    return float(np.sqrt(squares[: round(0.9 * len(squares))].mean() / 0.623))
