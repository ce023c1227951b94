"""From a study and a data set's outline to its settled fields and its splits."""

from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.base.question import Pattern
from stabcore.data.outline import Outline
from stabcore.data.samples import Samples
from stabcore.data.scope import Scope, check_classes
from stabcore.kernels.arrays import Floats
from stabcore.measures import MEASURES, Measure
from stabcore.outcomes import Outcome
from stabcore.planning.defaults import check_test_set, job_shape, samples_for, settle
from stabcore.planning.forecast import Forecast
from stabcore.planning.lists import MatchedList, matched_lists
from stabcore.planning.spec import StudySpec
from stabcore.predictors import PREDICTORS, Predictor
from stabcore.sampling.resampling import Splits, draw_splits
from stabcore.selectors import Selector
from stabcore.selectors.base import JobShape

# Every replicate's samples are listed in the result.
MAX_MEMBERSHIPS = 20_000_000


@dataclass(frozen=True)
class Plan:
    """Depends on the study and the outline alone, so every process derives the same one."""

    spec: StudySpec
    scope: Scope
    samples: Samples
    test_scope: Scope | None
    test_samples: Samples | None
    splits: list[Splits]
    """One for each sample size, from the smallest up."""

    @property
    def outline(self) -> Outline:
        """Of the part of the data set that is studied."""
        return self.scope.outline

    @property
    def test_outline(self) -> Outline | None:
        return self.test_scope.outline if self.test_scope else None

    @property
    def patterns(self) -> list[Pattern]:
        """What the verdict covers. A change needs visits in the test set too."""
        if self.spec.pattern != "auto":
            return [self.spec.pattern]
        designs = (each.design for each in (self.samples, self.test_samples) if each)
        return ["level", "change"] if all(each.course for each in designs) else ["level"]

    @property
    def selectors(self) -> list[Selector]:
        return self.spec.selectors or []

    @property
    def top_k(self) -> list[int]:
        return self.spec.top_k or []

    @property
    def measures(self) -> list[Measure]:
        return [MEASURES[name] for name in self.spec.measures or []]

    @property
    def predictors(self) -> list[Predictor]:
        return [PREDICTORS[name] for name in self.spec.classifiers or []]

    @property
    def forecast(self) -> Forecast | None:
        return self.spec.forecast if isinstance(self.spec.forecast, Forecast) else None

    @cached_property
    def lists(self) -> list[MatchedList]:
        return matched_lists(self.spec, self.outline)

    @cached_property
    def shape(self) -> JobShape:
        return job_shape(self.spec.steps, self.outline, self.samples.outcome, self.top_k[-1])

    def weights(self, outcome: Outcome) -> Floats:
        """What each of a predictor's training samples counts for."""
        is_balanced = self.spec.class_weight == "balanced"
        return outcome.balancing_weights if is_balanced else np.ones(len(outcome))


def make_plan(spec: StudySpec, outline: Outline, test_outline: Outline | None = None) -> Plan:
    """Raises InputError for whatever can be known to be wrong without the numbers."""
    if spec.contrast:
        check_classes(spec.contrast, outline.table)
    scope, test_scope, test_samples = Scope.of(outline, spec.contrast, spec.blocks), None, None
    spec = settle(spec, scope.outline, scope.main_effects)
    samples = samples_for(spec, scope.outline)
    if test_outline:
        test_scope = Scope.of(test_outline.named_like(outline), spec.contrast, spec.blocks)
        check_test_set(scope.outline, test_scope.outline)
        test_samples = samples_for(spec, test_scope.outline, like=samples)
        if spec.test_scale == "as_is":
            spec.steps.check_all(test_scope.outline)
    samples.outcome.scoring.check_question(
        spec.decision.positive if spec.decision else None, spec.horizon
    )
    _check_subgroups(spec, samples)
    matched_lists(spec, scope.outline)
    sizes = spec.sample_sizes or []
    _check_size(spec, sum(sizes))
    _check_groups(spec, samples)
    splits: list[Splits] = []
    for size in sizes:
        _check_subset(spec, samples, size)
        first_id = sum(len(each.replicates) for each in splits)
        splits.append(draw_splits(spec.resampling, samples, spec.seed, size, first_id))
        _check_training_sets(splits[-1], samples)
    return Plan(spec, scope, samples, test_scope, test_samples, splits)


def _check_subgroups(spec: StudySpec, samples: Samples) -> None:
    known = [c.name for c in samples.table.columns if c.role not in samples.outcome.roles]
    for index, name in enumerate(spec.subgroups):
        if name not in known:
            message = f"The data set has no column {name!r} to make subgroups of. " + (
                f"It has {listing(known, 20)}." if known else "Add it to the sample sheet."
            )
            pointer = f"/subgroups/{index}"
            raise InputError("unknown-column", message, pointer=pointer, candidates=known or None)


def _check_size(spec: StudySpec, n_samples: int) -> None:
    memberships = spec.resampling.repeats * spec.resampling.n_parts * n_samples
    if memberships > MAX_MEMBERSHIPS:
        raise InputError(
            "job-too-large",
            f"Replicates times samples comes to {memberships:,}; the limit is "
            f"{MAX_MEMBERSHIPS:,}. Use fewer repeats or folds.",
            pointer="/resampling",
        )


def _least_per_group(spec: StudySpec) -> tuple[int, str]:
    resampling = spec.resampling
    need = f"{resampling.folds}-fold `cv`" if resampling.folds else f"`{resampling.scheme}`"
    return max(2, resampling.n_parts), need


def _check_groups(spec: StudySpec, samples: Samples) -> None:
    least, need = _least_per_group(spec)
    for group in samples.outcome.groups:
        if samples.units_in(group) < least:
            pointer = "/resampling/folds" if spec.resampling.folds else "/resampling"
            _too_small(
                f"{samples.size_in_words(group)}, and {need} needs at least {least}.", pointer
            )


def _check_subset(spec: StudySpec, samples: Samples, size: int) -> None:
    least, need = _least_per_group(spec)
    smallest = min(samples.outcome.groups, key=lambda group: int(group.members.sum()))
    enough = -(-least * len(samples) // int(smallest.members.sum()))
    if size < enough:
        _too_small(
            f"A subset of {size} samples holds too few of {smallest.title} for {need}. "
            f"The smallest sample size that works is {enough}.",
            "/sample_sizes",
        )


def _check_training_sets(splits: Splits, samples: Samples) -> None:
    for group in samples.outcome.groups:
        for replicate in splits.replicates:
            if not group.members[replicate.train].any():
                _too_small(
                    f"A training set of {len(replicate.train)} samples holds none of "
                    f"{group.title}. Use larger training sets, or leave those samples out.",
                    "/resampling",
                )


def _too_small(message: str, pointer: str) -> NoReturn:
    raise InputError("class-too-small", message, pointer=pointer)
