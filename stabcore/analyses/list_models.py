"""The model that a signature puts on a list, and its predictions for held-out samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from stabcore.analyses.base import Workspace
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes import Outcome
from stabcore.outcomes.adjustment import means_of
from stabcore.planning.plan import Plan
from stabcore.predictors.base import Lists
from stabcore.predictors.ridge import RIDGE, fit_ridge
from stabcore.preprocessing.residualization import Restoration
from stabcore.reference.model import CLIP, Reference, Regressors
from stabcore.reference.prior import Prior
from stabcore.sampling.resampling import FULL, Replicate
from stabcore.sampling.training import TrainingSet
from stabcore.selectors import Selector
from stabcore.selectors.panel import fitted_duals

ALONE, WITH_COVARIATES, COVARIATES = "predictions", "with covariates", "covariates"
CEILING, CLINICAL = "ceiling", "clinical"


@dataclass(frozen=True, eq=False)
class ListModel:
    """For `panel`, the projection of the reference model. For other lists, a ridge regression."""

    positions: Ints
    """In the training set: the longest list, and then the reference's other features."""
    n_listed: int
    prior: Prior | None
    duals: Floats | None = None
    """The reference's, where the selector has fitted it to the values that the model gets."""

    @classmethod
    def of(cls, selector: Selector, training: TrainingSet, outcome: Outcome, listed: Ints) -> Self:
        """`listed` are columns of the data set, best first."""
        positions = training.positions_of(listed)
        if selector.method != "panel" or not len(positions):
            return cls(positions, len(positions), None)
        targets = training.targets(outcome)
        prior = Prior.of(training, targets, training.counted)
        others = np.setdiff1d(prior.likeliest(), positions, assume_unique=True)
        is_as_selected = training.is_for_models and training.adjustment.freedom == len(targets) - 1
        known = fitted_duals(training, targets) if is_as_selected else {}
        fitted = np.concatenate([positions, others])
        return cls(fitted, len(positions), prior, known.get(np.sort(fitted).tobytes()))

    @property
    def limit(self) -> float:
        """The standardised features are clipped here."""
        return CLIP if self.prior else np.inf

    def fit(self, plan: Plan, samples: Samples, standardized: Floats, rows: Ints) -> Floats:
        """From positions × these rows to models × (intercept, then positions) × columns.

        There is a model for each of the job's lengths, and then the reference, if there is one.
        """
        outcome = samples.outcome.take(rows)
        if not self.prior:
            return fit_ridge(standardized, plan.top_k, outcome, plan.weights(outcome))
        targets, once = outcome.scoring.targets, samples.design.counted_once(rows) > 0
        if not once.all():
            standardized, targets = standardized[:, once], targets[once]
        reference = Reference.of(Regressors.of(standardized), targets, self.prior, self.positions)
        reference = replace(reference, known_duals=self.duals)
        weights = [reference.projected(min(k, self.n_listed)) for k in plan.top_k]
        return np.array([reference.with_intercepts(each) for each in (*weights, reference.weights)])


@dataclass(frozen=True, eq=False)
class Holdout:
    """A training set, and the samples that its models are tried on."""

    plan: Plan
    training: TrainingSet
    data: DataView
    train: Ints
    source: DataView
    rows: Ints
    """Of `source`."""

    @classmethod
    def of(cls, work: Workspace, training: TrainingSet, replicate: Replicate) -> Self:
        """With the test set if there is one, and else with the samples that were left out."""
        source = work.test or work.data
        rows = source.all_rows if work.test else replicate.test
        return cls(work.plan, training, work.data, replicate.train, source, rows)

    @classmethod
    def for_signature(cls, work: Workspace, training: TrainingSet, replicate: Replicate) -> Self:
        """A signature is tuned on the samples left out. A test set judges only models of all."""
        if replicate.id == FULL:
            return cls.of(work, training, replicate)
        return cls(work.plan, training, work.data, replicate.train, work.data, replicate.test)

    def restoration(self, outcome: Outcome) -> Restoration | None:
        """`outcome` is that of the training samples. The others never show theirs."""
        if not (design := self.data.samples.design).terms:
            return None
        test, targets = self.source.samples.design.asked.matrix[self.rows], outcome.scoring.targets
        return Restoration.of(design, self.train, targets, test, self.source.has_own_scale)

    def predictions(self, prefix: str, selector: Selector, order: Ints) -> dict[str, Floats]:
        """Of the models on a ranking's lists, each lists × samples × columns, named after what
        they predict from. Batches and cohorts are never predictors."""
        plan, design = self.plan, self.plan.samples.design
        outcome = plan.samples.outcome.take(self.train)
        model = ListModel.of(selector, self.training, outcome, order[: plan.top_k[-1]])
        lists, own = self.of_model(model)
        found = {ALONE: own[: len(plan.top_k)], CEILING: own[len(plan.top_k) :]}
        weights = plan.weights(outcome)
        designs = self.data.samples.design, self.source.samples.design
        if design.covariates:
            alone = self._of_terms(design.covariates, *designs)
            listed = Lists(lists.train[: model.n_listed], lists.test[: model.n_listed], plan.top_k)
            for name, each in ((COVARIATES, alone), (WITH_COVARIATES, listed.after(alone))):
                found[name] = RIDGE.predict(each, outcome, weights)
        if design.clinical:
            known = self._of_terms(design.clinical, *(each.asked for each in designs))
            found[CLINICAL] = RIDGE.predict(known, outcome, weights)
        return {f"{prefix}/{name}": each for name, each in found.items()}

    def of_model(self, model: ListModel) -> tuple[Lists, Floats]:
        """Its inputs, and its predictions: models × samples × columns."""
        plan, outcome = self.plan, self.plan.samples.outcome.take(self.train)
        values = self.training.project(self.source, self.rows, model.positions)
        lists = Lists(*values, plan.top_k).restored(self.restoration(outcome))
        train, test = lists.centred
        weights = model.fit(plan, self.data.samples, train, self.train)
        test = test.clip(-model.limit, model.limit)
        return lists, outcome.scoring.predictions(weights[:, :1] + test.T @ weights[:, 1:])

    def _of_terms(self, columns: list[str], own: Design, other: Design) -> Lists:
        places = own.places_of(columns)
        parts = own.matrix[self.train][:, places], other.matrix[self.rows][:, places]
        fitting, tested = (np.nan_to_num(part - means_of(parts[0])).T for part in parts)
        return Lists(fitting, tested, [len(places)])
