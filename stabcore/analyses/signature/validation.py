"""Judge a locked signature on samples whose outcome is known."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any

import numpy as np
from scipy.special import expit, logit

from stabcore.analyses.signature.decision import estimate, units_of, with_figures
from stabcore.analyses.signature.model import read_out, risks, score
from stabcore.analyses.signature.performance import Assessment, Basis
from stabcore.base.errors import InputError
from stabcore.base.model import Notice
from stabcore.base.results import Performance
from stabcore.base.signature import Signature
from stabcore.base.validation import (
    Calibration,
    CalibrationGroup,
    NetBenefit,
    Threshold,
    Validation,
    ValidationSize,
)
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.scope import Scope
from stabcore.data.table import SampleTable
from stabcore.kernels.arrays import Floats, finite_or_none
from stabcore.outcomes import OUTCOMES, Outcome, outcome_with
from stabcore.outcomes.base import quantile_groups
from stabcore.outcomes.classes import Classes
from stabcore.outcomes.scoring import Event, Z

MOST_GROUPS, LEAST_IN_GROUP = 10, 20
RISKS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
WIDTHS = (0.05, 0.1, 0.2)


def validate(signature: Signature, data: Dataset, align: bool = False) -> Validation:
    """`data` has an outcome of the signature's kind. Raises InputError as `predict` does."""
    data = Scope.of(data.outline, signature.contrast).applied_to(data)
    table = data.outline.table
    kind = outcome_with([column.role for column in table.columns if column.role])
    if kind.kind != signature.outcome:
        wanted = OUTCOMES[signature.outcome]
        roles = wanted.roles
        message = (
            f"The signature predicts {wanted.wording.noun}. Name its `{'` and `'.join(roles)}`."
        )
        raise InputError("test-set-mismatch", message, pointer=f"/{roles[0]}")
    outcome, scored = outcome_of(signature, table), score(signature, data, align)
    design = Design.of(table, outcome.levels, (), alphabetical=True)
    trial = Trial(signature, Samples(outcome, design), scored.linear, scored.clinical)
    return trial.validation("test_set", scored.warnings)


def outcome_of(signature: Signature, table: SampleTable) -> Outcome:
    """With the classes in the signature's order."""
    return table.outcome(Classes(signature.classes, np.empty(0, dtype=np.int64)))


def validate_file(
    signature: Signature, file: Any, annotations: Any = None, align: bool = False, **options: Any
) -> Validation:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    new = read_samples(
        file, annotations, inputs=signature.needs, outcome=signature.outcome_columns, **options
    )
    found = validate(signature, new.dataset, align)
    return found.model_copy(update={"warnings": [*new.warnings, *found.warnings]})


@dataclass(frozen=True, eq=False)
class Trial:
    signature: Signature
    samples: Samples
    """Their classes are in the signature's order."""
    linear: Floats
    clinical: Floats | None

    def validation(self, basis: Basis, warnings: list[Notice]) -> Validation:
        outcome, performance = self.samples.outcome, self._performance(self.linear, basis)
        alone = None if self.clinical is None else self._performance(self.clinical, basis)
        return Validation(
            n_samples=len(outcome),
            outcome_summary=outcome.describe(),
            performance=performance,
            clinical_performance=alone,
            calibration=self._calibration(),
            decision=self._decision(),
            net_benefit=self._net_benefit(),
            samples_needed=[
                ValidationSize(width=each, n_samples=self._size_for(each, performance))
                for each in WIDTHS
                if performance and performance.high > performance.low
            ],
            warnings=[*warnings, *outcome.scoring.doubts(self._predictions(self.linear))],
        )

    def _size_for(self, width: float, found: Performance) -> int:
        """A width falls with the root of the size, but near a perfect score with the size."""
        outcome, ratio = self.samples.outcome, (found.high - found.low) / width
        size = len(outcome) * ratio**2
        if np.isfinite(outcome.performance.bounds[0]):
            # Wilson's interval for a perfect score, which counts twice the smallest group.
            share = min(1, 2 * min(map(self.samples.units_in, outcome.groups)) / len(outcome))
            size = max(size, Z**2 * (1 / width - 1) / share)
        return ceil(size)

    def _predictions(self, linear: Floats) -> Floats:
        """A signature's linear predictors are in the outcome's own units already."""
        return (
            self.samples.outcome.scoring.predictions(linear) if self.signature.classes else linear
        )

    def _performance(self, linear: Floats, basis: Basis) -> Performance | None:
        predictions = self._predictions(linear)
        return Assessment(self.samples, basis, seed=0).of_one_model(predictions)

    @cached_property
    def _question(self) -> tuple[Event, str | None]:
        """What is expected and observed, and that in words."""
        signature = self.signature
        if signature.horizon:
            return signature.horizon.time, f"an event by time {signature.horizon.time:g}"
        if signature.decision or len(signature.classes) == 2:
            name = signature.decision.positive if signature.decision else signature.classes[1]
            return name, f"class {name!r}"
        return None, "the response" if "response" in self.samples.outcome.roles else None

    def _expected(self, linear: Floats, hazard: float | None) -> Floats:
        if hazard is not None:
            return risks(hazard, linear[:, 0])
        if not self.signature.classes:
            return linear[:, 0]
        readings = read_out(self.signature, linear)
        return np.array([each["probabilities"][self._question[0]] for each in readings])

    @cached_property
    def _own(self) -> Floats:
        horizon = self.signature.horizon
        return self._expected(self.linear, horizon.hazard if horizon else None)

    def _calibration(self) -> Calibration:
        scoring, (event, about) = self.samples.outcome.scoring, self._question
        (slope,) = finite_or_none(np.array([scoring.slope(self._predictions(self.linear))]))
        if not about:
            return Calibration(slope=slope, about=None, overall=None, groups=[])

        def group(members: Floats) -> CalibrationGroup:
            return CalibrationGroup(
                n_samples=int(members.sum()),
                expected=np.average(self._own, weights=members),
                observed=estimate(scoring.observed(event, members)),
            )

        places = quantile_groups(
            self._own, int(np.clip(len(self._own) // LEAST_IN_GROUP, 3, MOST_GROUPS))
        )
        groups = [group(1.0 * (places == each)) for each in range(places.max() + 1)]
        return Calibration(
            slope=slope, about=about, overall=group(np.ones(len(places))), groups=groups
        )

    def _decision(self) -> Threshold | None:
        if not (rule := self.signature.decision):
            return None
        is_positive = self.samples.outcome.levels == self.signature.classes.index(rule.positive)
        return with_figures(rule, self._own, is_positive, units_of(self.samples))

    def _net_benefit(self) -> list[NetBenefit]:
        """With a `prevalence`, the samples are weighed and the probabilities moved to match it."""
        signature, outcome, event = self.signature, self.samples.outcome, self._question[0]
        weights, shift = np.ones(len(outcome)), 0.0
        if rule := signature.decision:
            is_positive = outcome.levels == signature.classes.index(rule.positive)
            if not 0 < (share := is_positive.mean()) < 1:
                return []
            if rule.prevalence != rule.study_prevalence:
                weights = np.where(
                    is_positive, rule.prevalence / share, (1 - rule.prevalence) / (1 - share)
                )
                shift = logit(rule.prevalence) - logit(rule.study_prevalence)
        elif not signature.horizon:
            return []

        def benefit(expected: Floats, risk: float) -> float:
            treated = weights * (expit(logit(expected) + shift) >= risk)
            rate = outcome.scoring.observed(event, treated)[0] if treated.any() else 0
            return float(treated.mean() * (rate - (1 - rate) * risk / (1 - risk)))

        alone = None
        if self.clinical is not None and signature.clinical:
            alone = self._expected(self.clinical, signature.clinical.alone_hazard)
        return [
            NetBenefit(
                risk=risk,
                signature=benefit(self._own, risk),
                treat_all=benefit(np.ones(len(outcome)), risk),
                clinical=None if alone is None else benefit(alone, risk),
            )
            for risk in RISKS
        ]
