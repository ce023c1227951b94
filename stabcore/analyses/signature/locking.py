"""Fit a ranking's models on all samples, and write each down with the steps that lead to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from stabcore.analyses.base import Workspace
from stabcore.analyses.held_out import Fold
from stabcore.analyses.list_models import ListModel
from stabcore.analyses.signature.checks import training_range
from stabcore.analyses.signature.decision import threshold_for, units_of
from stabcore.analyses.signature.fingerprints import fingerprints_of
from stabcore.analyses.signature.movement import expected_of
from stabcore.analyses.signature.profiles import profile_fields
from stabcore.base.signature import ClinicalModel, Horizon, Visits
from stabcore.base.validation import Threshold
from stabcore.data.design import Design
from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.adjustment import Adjustment, means_of
from stabcore.outcomes.scoring import Scoring
from stabcore.predictors.ridge import fit_ridge
from stabcore.preprocessing import Pipeline
from stabcore.preprocessing.change import Change
from stabcore.preprocessing.clipping import Clipping
from stabcore.preprocessing.pipeline import Fitted, apply_steps
from stabcore.preprocessing.residualization import Restoration
from stabcore.preprocessing.scaling import Standardization, standardization
from stabcore.sampling.resampling import full_replicate
from stabcore.selectors import Selector


class Calibrated(NamedTuple):
    coefficients: Floats
    """(Intercept, then inputs) × the signature's linear predictors."""
    held_out: Floats
    """What the model is expected to give the held-out samples: rows × linear predictors."""
    hazard: float | None


class Locked(NamedTuple):
    fields: dict[str, Any]
    """A signature's, about its model."""
    held_out: Floats
    clinical: Floats | None
    """The same for the clinical predictors alone."""


@dataclass(frozen=True, eq=False)
class SignatureFitter:
    work: Workspace
    folds: list[Fold]
    """Each length's predictions of the study's own held-out samples, which calibrate its model."""
    share: float
    """Of the samples, that those folds' models were fitted on."""
    clinical_folds: list[Fold]
    mixes: Floats
    """Lengths × (the list's weight, the clinical model's)."""

    def lock(self, selector: Selector, order: Ints) -> Iterator[Locked]:
        """For each of the job's lengths."""
        work, plan, outcome = self.work, self.work.plan, self.work.plan.samples.outcome
        training = work.training_set(work.data.all_rows, full_replicate(len(outcome)).key)
        model = ListModel.of(selector, training, outcome, order[: plan.top_k[-1]])
        features = training.features[model.positions]
        del training
        samples, rows = work.data.samples, work.data.all_rows
        models = model.fit(plan, samples, self._standardized(features).values.T, rows)
        terms, known = self._clinical
        alone = self._calibrated(known, terms, self.clinical_folds, 0) if terms.size else None
        for at, (k, (own, other)) in enumerate(zip(plan.top_k, self.mixes, strict=True)):
            work.checkpoint()
            listed = features[: min(k, model.n_listed)]
            fitted, weights = self._standardized(listed), models[at, : 1 + len(listed)]
            if np.isfinite(model.limit):
                fitted.then(Clipping(*np.outer([-1, 1], np.full(len(listed), model.limit))))
            joined = np.vstack(
                [own * weights[0] + other * known[0], own * weights[1:], other * known[1:]]
            )
            found = self._calibrated(joined, np.hstack([fitted.values, terms]), self.folds, at)
            name = "projection of a ridge model" if model.prior else outcome.wording.model
            fields = {
                "model": name,
                "intercepts": found.coefficients[0].tolist(),
                "weights": found.coefficients[1 : 1 + len(listed)].T.tolist(),
                "clinical": alone
                and self._clinical_model(found.coefficients[1 + len(listed) :], alone),
                "decision": self._threshold(found.held_out),
                "horizon": plan.spec.horizon
                and Horizon(time=plan.spec.horizon, hazard=found.hazard),
            }
            fields |= self._way_to(listed, fitted) | profile_fields(self._pipeline, listed)
            fields["expected"] = expected_of(samples, fitted.values, self.rows, found.held_out)
            yield Locked(fields, found.held_out, alone.held_out if alone else None)

    @cached_property
    def rows(self) -> Ints:
        """The study's samples, once for each time that it was held out."""
        return np.concatenate([fold.rows for fold in self.folds])

    @cached_property
    def _pipeline(self) -> Pipeline:
        spec, work = self.work.plan.spec, self.work
        return Pipeline(spec.steps, work.data, blurs=True).for_models

    @property
    def _asked(self) -> Design:
        return self.work.data.samples.design.asked

    @cached_property
    def _clinical(self) -> tuple[Floats, Floats]:
        """Samples × terms, centred, and the clinical model's (intercept, then terms) × columns."""
        plan = self.work.plan
        design, outcome = self._asked, plan.samples.outcome
        if not (places := design.places_of(design.clinical)):
            return np.empty((len(outcome), 0)), np.zeros((1, outcome.scoring.targets.shape[1]))
        terms = np.nan_to_num(design.matrix - means_of(design.matrix))
        _, spreads = standardization(terms.T[places])
        given = terms.T[places] / spreads, [len(places)], outcome, plan.weights(outcome)
        (found,) = fit_ridge(*given)
        coefficients = np.zeros((1 + terms.shape[1], found.shape[1]))
        coefficients[0], coefficients[1:][places] = found[0], found[1:] / spreads
        return terms, coefficients

    def _clinical_model(self, weights: Floats, alone: Calibrated) -> ClinicalModel:
        design = self._asked
        return ClinicalModel(
            columns=design.clinical,
            centres=means_of(design.matrix).tolist(),
            weights=weights.T.tolist(),
            alone_intercepts=alone.coefficients[0].tolist(),
            alone_weights=alone.coefficients[1:].T.tolist(),
            alone_hazard=alone.hazard,
        )

    def _calibrated(self, raw: Floats, inputs: Floats, folds: list[Fold], at: int) -> Calibrated:
        plan = self.work.plan
        scoring, truth = plan.samples.outcome.scoring, plan.samples.outcome.take(self.rows).scoring
        fitted = _explained(scoring.predictions(raw[0] + inputs @ raw[1:]), scoring)
        held_out = np.concatenate([fold.predictions[at] for fold in folds])
        held_out = _as_from_all_samples(held_out, truth, fitted, self.share)
        # Each held-out sample goes through the calibration as one more input of weight 1.
        both = scoring.calibrated(np.vstack([raw, scoring.linear(held_out)]), truth, held_out)
        offsets = scoring.calibrated(0 * raw[:1], truth, held_out)
        scores, horizon = both[len(raw) :] + offsets, plan.spec.horizon
        return Calibrated(
            both[: len(raw)], scores, horizon and truth.baseline_hazard(scores[:, 0], horizon)
        )

    def _threshold(self, held_out: Floats) -> Threshold | None:
        outcome, decision = self.work.plan.samples.outcome, self.work.plan.spec.decision
        if not decision:
            return None
        names = outcome.scoring.column_names
        logits = held_out if len(names) > 2 else np.hstack([0 * held_out, held_out])
        shares = softmax(logits, axis=1)[:, sorted(names).index(decision.positive)]
        is_positive = outcome.levels[self.rows] == names.index(decision.positive)
        share = outcome.class_sizes[decision.positive] / len(outcome)
        units = units_of(self.work.plan.samples)[self.rows]
        return threshold_for(decision, shares, is_positive, units, share)

    def _standardized(self, features: Ints) -> Fitted:
        samples, fitted = self.work.data.samples, self._pipeline.fit(features, gaps_to_come=True)
        if samples.design.terms:
            given = samples.design, fitted.chunk.rows, samples.outcome.scoring.targets
            restoration, values = Restoration.of(*given, self._asked.matrix), fitted.values.T
            fitted.steps += [restoration.step(values)] * bool(self._asked.terms)
            fitted.chunk.values = restoration.to_training(values).T
        means, spreads = standardization(fitted.values.T)
        fitted.then(Standardization(means[:, 0], spreads[:, 0]))
        return fitted

    def _way_to(self, features: Ints, fitted: Fitted) -> dict[str, Any]:
        """The fields that say how a new sample becomes the model's inputs, and what to expect."""
        samples, data = self.work.plan.samples, self.work.data
        # Each block's first steps go before any block's later ones.
        steps = sorted(fitted.steps, key=lambda step: not step.keeps_outliers)
        n_first = sum(step.keeps_outliers for step in steps)
        unclipped = apply_steps(steps[:n_first], data, data.all_rows, features)
        inputs = self._pipeline.inputs_for(features)
        names = (block.name for block in data.outline.blocks if block.name)
        blocks = [name for name in names if np.isin(inputs, data.columns_of(name)).any()]
        shown, question = (*samples.outcome.roles, "subject"), self.work.plan.spec.contrast
        return {
            "features": [data.features[at] for at in features],
            "outcome": samples.outcome.kind,
            "contrast": question,
            "blocks": blocks,
            "visits": next(
                (
                    Visits(subject_column=each.subject, visit_column=each.visit, names=each.visits)
                    for each in steps
                    if isinstance(each, Change)
                ),
                None,
            ),
            "event_values": samples.table.event_values,
            "cells": samples.table.cells,
            "outcome_columns": {
                "label" if question and c.role == "response" else c.role: c.name
                for c in samples.table.columns
                if c.role in shown
            },
            "classes": sorted(samples.outcome.scoring.column_names),
            "inputs": [data.features[at] for at in inputs],
            "terms": list(self._asked.terms),
            "batches": [c.name for c in samples.table.columns if c.role in ("batch", "cohort")],
            "subgroups": self.work.plan.spec.subgroups,
            "fingerprints": fingerprints_of(data, features, inputs),
            "steps": [step.for_inputs(data, inputs).state() for step in steps],
            "training_range": training_range(data, inputs, features, blocks, unclipped, n_first),
        }


def _explained(predictions: Floats, truth: Scoring) -> Floats:
    """The part of samples × columns that follows the outcome."""
    adjustment = Adjustment.of(truth.targets)
    return adjustment.basis @ (adjustment.basis.T @ predictions)


def _as_from_all_samples(held_out: Floats, truth: Scoring, fitted: Floats, share: float) -> Floats:
    """More of a model's fit carries over to new samples when it has seen more, so held-out
    predictions would calibrate it too timidly. By the Spearman-Brown formula, the part that carries
    over grows from r to r / (share + (1 − share) · r)."""
    real = _explained(held_out, truth)
    carried = min(1, np.sqrt(np.mean(real**2) / (np.mean(fitted**2) or 1)))
    return np.asarray(held_out + real * (1 / (share + (1 - share) * carried) - 1))
