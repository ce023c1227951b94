"""What only the values can tell, worked out once, before any other analysis reads them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from pydantic import Field

from stabcore.analyses.archive import TESTED, Tested, as_array
from stabcore.analyses.associations.families import stronger_pattern
from stabcore.analyses.base import Analysis, Record, Run, ShardOutput, Stage, Views, Workspace
from stabcore.analyses.signature.new_assays import assays_of, declared_assays
from stabcore.analyses.signature.profiles import profile_fields
from stabcore.base.errors import InputError
from stabcore.base.model import Model, Notice, listing
from stabcore.base.question import Pattern
from stabcore.base.vocabulary import Assay
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.planning.plan import Plan
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.other_scale import is_on_another_scale
from stabcore.rivals.copies import COMPARED_FEATURES, repeated_in
from stabcore.rivals.subset import Subset

RUN = "survey"


class Survey(Model):
    pattern: Pattern
    """Whether selectors and models get each sample's level, or each subject's change."""
    copies: tuple[int, ...] = ()
    """The test set's rows that repeat samples of the data set, and so would not be held out."""
    has_own_scale: bool = False
    """Whether the test set is on another scale."""
    other_assays: dict[str, tuple[Assay, bool]] = Field(default={})
    """As the test set's view has them."""

    def views(self, plan: Plan, data: Dataset, test: Dataset | None = None) -> Views:
        """From the stored data sets to what the analyses read. It tests nothing."""
        on_change = self.pattern == "change"
        view = DataView(plan.scope.applied_to(data), plan.samples.on_change(on_change))
        if not (test and plan.test_scope and plan.test_samples):
            return view, None
        unseen = self._unseen(plan, plan.test_samples) if self.copies else plan.test_samples
        given = plan.test_scope.applied_to(test), unseen.on_change(on_change), view.features
        tested = DataView(*given)
        tested.has_own_scale, tested.other_assays = self.has_own_scale, self.other_assays
        return view, tested

    def about_copies(self, plan: Plan) -> str:
        assert plan.test_outline
        names = [plan.test_outline.samples[row] for row in self.copies]
        return f"These samples of the test set repeat samples of the data set: {listing(names)}."

    def _unseen(self, plan: Plan, samples: Samples) -> Samples:
        """The test set's samples less the copies. Raises InputError if too few are left."""
        stored = np.arange(len(samples)) if samples.order is None else samples.order
        kept = np.flatnonzero(~np.isin(stored, self.copies))
        if not all(group.members[kept].any() for group in samples.outcome.groups):
            message = f"{self.about_copies(plan)} Too few others are left to take a performance on."
            raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")
        outcome, table, given = samples.outcome.take(kept), samples.table.take(kept), samples.design
        design = Design.of(table, outcome.levels, given.adjusted, False)
        return Samples(outcome, replace(design, terms=given.terms, like=given.like), stored[kept])


class SurveyAnalysis(Analysis[Record]):
    """It has a run only where there is a test set, or a pattern to choose."""

    def runs(self) -> list[Run]:
        plan, has_choice = self.plan, len(self.plan.patterns) > 1
        seconds = 0.02 + has_choice * 2e-7 * len(plan.samples) * len(plan.outline.features)
        return [Run(RUN, seconds, _compute, Stage.SURVEY)] * (has_choice or bool(plan.test_scope))

    def memory_bytes(self) -> int:
        return 0  # The associations make the same tests, and hold their shuffles too.

    def sum_up(self, work: Workspace) -> Record:
        if not (scope := self.plan.test_scope):
            return Record()
        found, table = survey_of(work), scope.outline.table
        used = table.take(np.delete(np.arange(len(table.ids)), list(found.copies)).tolist())
        tested = Tested(table=used, n_outside=scope.n_outside, n_copies=len(found.copies))
        message = f"{found.about_copies(self.plan)} They were left out of it."
        notice = Notice(code="test_set_copies", message=message, count=len(found.copies))
        stored = {TESTED: as_array(tested.model_dump_json())}
        return Record(warnings=[notice] * bool(found.copies), stored=stored)


def survey_of(work: Workspace) -> Survey:
    if RUN not in work.runs:
        return Survey(pattern=work.plan.patterns[0])
    return Survey.model_validate_json(work.output_of(RUN).scratch[RUN].tobytes())


def pattern_of(plan: Plan, data: Dataset, checkpoint: Callable[[], None] = lambda: None) -> Pattern:
    """From the stored data set. Where the plan leaves a choice, this tests every feature."""
    if len(plan.patterns) == 1:
        return plan.patterns[0]
    view = DataView(plan.scope.applied_to(data), plan.samples)
    return stronger_pattern(plan, Pipeline(plan.spec.steps, view), checkpoint)


def _compute(work: Workspace) -> ShardOutput:
    plan, (data, test) = work.plan, work.datasets
    found = Survey(pattern=pattern_of(plan, data, work.checkpoint))
    if test and plan.test_scope:
        copies = _copies(plan.scope.applied_to(data), plan.test_scope.applied_to(test))
        found = found.model_copy(update={"copies": copies})
        view, tested = found.views(plan, data, test)
        if tested and plan.spec.test_scale == "auto":
            others = _other_assays(
                Pipeline(plan.spec.steps, view), plan.test_scope.applied_to(test)
            )
            has_own_scale = bool(others) or is_on_another_scale(plan.spec.steps, view, tested)
            found = found.model_copy(
                update={"has_own_scale": has_own_scale, "other_assays": others}
            )
    return ShardOutput(scratch={RUN: as_array(found.model_dump_json())})


def _other_assays(pipeline: Pipeline, test: Dataset) -> dict[str, tuple[Assay, bool]]:
    firsts = np.array([span.start for span in pipeline.data.outline.spans])
    profiles = profile_fields(pipeline, firsts)["profiles"]
    told = assays_of(profiles, test, declared_assays(test.outline))
    return {
        block: (own.assay, own.is_backwards)
        for block, own in told.items()
        if own.is_foreign and not pipeline.blocks[block].parts
    }


def _copies(data: Dataset, test: Dataset) -> tuple[int, ...]:
    own = Subset.of(data).columns(COMPARED_FEATURES)
    place = {name: at for at, name in enumerate(test.outline.features)}
    theirs = [place[data.outline.features[at]] for at in own]
    return tuple(repeated_in(test.values[:, theirs], data.values[:, own]).tolist())
