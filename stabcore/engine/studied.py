"""From a plan and the stored data to what the study reads."""

from dataclasses import dataclass, replace
from typing import Self

from stabcore.analyses.associations.families import stronger_pattern
from stabcore.base.model import Notice
from stabcore.data.dataset import Dataset
from stabcore.data.view import DataView
from stabcore.engine.unseen import without_training_samples
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.other_scale import is_on_another_scale


@dataclass(frozen=True)
class Studied:
    plan: Plan
    """With what only the values can tell: the test samples that count, and the pattern."""
    data: DataView
    test: DataView | None
    notices: list[Notice]

    @classmethod
    def of(cls, plan: Plan, stored: Dataset, stored_test: Dataset | None = None) -> Self:
        data, spec = plan.scope.applied_to(stored), plan.spec
        pattern = stronger_pattern(plan, Pipeline(spec.steps, DataView(data, plan.samples)))
        plan = replace(plan, samples=plan.samples.on_change(pattern == "change"))
        view = DataView(data, plan.samples)
        if not (stored_test and plan.test_scope and plan.test_samples):
            return cls(plan, view, None, [])
        test = plan.test_scope.applied_to(stored_test)
        unseen, notices = without_training_samples(plan.test_samples, test, data)
        unseen = unseen.on_change(pattern == "change")
        tested = DataView(test, unseen, data.outline.features)
        if spec.test_scale == "auto":
            tested.has_own_scale = is_on_another_scale(spec.steps, view, tested)
        return cls(replace(plan, test_samples=unseen), view, tested, notices)
