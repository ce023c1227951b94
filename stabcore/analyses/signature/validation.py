"""Judge a locked signature on samples whose outcome is known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from stabcore.analyses.held_out import Fold
from stabcore.analyses.signature.decision import calls_of, estimate, units_of, with_figures
from stabcore.analyses.signature.fingerprints import seen_before
from stabcore.analyses.signature.model import Scored, read_out, risks, score
from stabcore.analyses.signature.performance import Assessment
from stabcore.analyses.signature.recalibration import check_kind, in_its_spelling, outcome_of
from stabcore.analyses.signature.subgroups import subgroups
from stabcore.base.errors import InputError
from stabcore.base.model import Notice, listing
from stabcore.base.results import Calls, Performance
from stabcore.base.signature import Signature
from stabcore.base.validation import (
    Calibration,
    CalibrationGroup,
    NetBenefit,
    Threshold,
    Validation,
    ValidationSize,
)
from stabcore.base.vocabulary import Assay
from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.scope import Scope
from stabcore.kernels.arrays import Floats, Ints, finite_or_none
from stabcore.outcomes.base import quantile_groups
from stabcore.outcomes.classes.positive import positive_class
from stabcore.outcomes.scoring import Event, Z

MOST_GROUPS, LEAST_IN_GROUP = 10, 20
RISKS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
# Of a validation's 95% interval. The result gives the size for the usual one.
USUAL_WIDTH = 0.1
WIDTHS = (0.05, USUAL_WIDTH, 0.2)


def validate(
    signature: Signature, data: Dataset, align: bool = False, stated: Mapping[str, Assay] = {}
) -> Validation:
    """`data` has an outcome of the signature's kind. Raises InputError as `predict` does."""
    table = in_its_spelling(signature, data.outline.table)
    data = replace(data, outline=data.outline.model_copy(update={"table": table}))
    data = Scope.of(data.outline, signature.contrast).applied_to(data)
    check_kind(signature, data.outline.table)
    data, notices = _only_new_and_of_its_classes(signature, data)
    table, scored = data.outline.table, score(signature, data, align, stated)
    design = Design.of(table, outcome_of(signature, table).levels, (), alphabetical=True)
    found = Trial.of_new(signature, design, scored).validation([*notices, *scored.warnings])
    if not scored.has_moved:
        return found
    # Of all that rests on the scores' scale, only the slope is not changed by a shift.
    calibration = found.calibration.model_copy(update={"overall": None, "groups": []})
    return found.model_copy(
        update={"calibration": calibration, "decision": None, "calls": [], "net_benefit": []}
    )


def _only_new_and_of_its_classes(
    signature: Signature, data: Dataset
) -> tuple[Dataset, list[Notice]]:
    ids, labels = np.array(data.outline.samples), data.outline.table.get("label") or []
    others = sorted(set(labels) - set(signature.classes))
    is_left_out, notices = np.isin(labels or [""] * len(ids), others), []
    if others:
        message = (
            f"The signature tells {listing(signature.classes)} apart, so samples of "
            f"{listing(others)} were left out."
        )
        notices.append(Notice(code="other_classes", message=message, count=int(is_left_out.sum())))
    at_site = signature.site.fingerprints if signature.site else None
    for known, how in ((signature.fingerprints, "fitted on"), (at_site, "transferred with")):
        if names := ids[is_seen := seen_before(known, data)].tolist():
            is_left_out |= is_seen
            message = (
                f"The signature was {how} samples with the same values as {listing(names)}. They "
                "were left out."
            )
            notices.append(Notice(code="test_set_copies", message=message, count=len(names)))
    if is_left_out.all():
        message = " ".join(each.message for each in notices)
        message += " No other sample is left, and a validation takes new ones."
        raise InputError("test-set-mismatch", message, pointer="/file")
    if not notices:
        return data, []
    rows = np.flatnonzero(~is_left_out)
    return Scope(data.outline.of_samples(rows.tolist()), rows).applied_to(data), notices


def validate_file(
    signature: Signature, file: Any, annotations: Any = None, align: bool = False, **options: Any
) -> Validation:
    """The same for a file in any format that an upload takes, with that upload's options."""
    from stabcore.intake import read_samples  # A worker has no use for the readers.

    new = read_samples(
        file, annotations, inputs=signature.needs, outcome=signature.outcome_columns, **options
    )
    found = validate(signature, new.dataset, align, new.assays)
    return found.model_copy(update={"warnings": [*new.warnings, *found.warnings]})


@dataclass(frozen=True, eq=False)
class Trial:
    """A signature's scores beside the truth: of new samples, or of the study's held-out ones."""

    signature: Signature
    assessment: Assessment
    folds: list[Fold]
    """The predictions that its performance is taken from."""
    clinical_folds: list[Fold]
    scores: Floats
    """Its linear predictors, for each of the folds' rows in turn."""
    clinical_scores: Floats | None
    optimism: float = 0

    @classmethod
    def of_new(
        cls, signature: Signature, design: Design, scored: Scored, optimism: float = 0
    ) -> Self:
        """Samples are compared within every batch and cohort that their table names. Those
        without a change, where that is what the signature scores, are not judged."""
        table, rows = design.table, np.flatnonzero(["one_visit" not in f for f in scored.flags])
        if not len(rows):
            message = "The signature scores a change, and no subject has two of the study's visits."
            raise InputError("test-set-mismatch", message, pointer="/file")
        linear, clinical = scored.linear[rows], scored.clinical
        clinical = None if clinical is None else clinical[rows]
        batches = tuple(c.name for c in table.columns if c.role in ("batch", "cohort"))
        samples = Samples(outcome_of(signature, table), replace(design, adjusted=batches))
        own, alone = (
            [] if each is None else [Fold(rows, _predictions(signature, samples, each)[None])]
            for each in (linear, clinical)
        )
        assessment = Assessment(samples, "test_set", seed=0)
        return cls(signature, assessment, own, alone, linear, clinical, optimism)

    @cached_property
    def performance(self) -> Performance | None:
        return self.assessment.performances(self.folds, self.optimism)[0]

    @property
    def decision(self) -> Threshold | None:
        if not (rule := self.signature.decision):
            return None
        is_positive = self._truth == self.signature.classes.index(rule.positive)
        given = self._expected(self.scores, None), is_positive, self._units
        return with_figures(rule, *given, self.assessment.widening)

    def validation(self, warnings: list[Notice]) -> Validation:
        outcome, performance, known = self.samples.outcome, self.performance, self.clinical_folds
        calibration = self._calibration()
        return Validation(
            n_samples=len(outcome),
            outcome_summary=outcome.describe(),
            performance=performance,
            clinical_performance=self.assessment.performances(known)[0] if known else None,
            calibration=calibration,
            decision=self.decision,
            calls=self._calls(),
            subgroups=list(subgroups(self.assessment, self.folds, self.signature.subgroups)),
            net_benefit=self._net_benefit(),
            samples_needed=[
                ValidationSize(width=each, n_samples=self._size_for(each, performance))
                for each in WIDTHS
                if performance and performance.high > performance.low
            ],
            warnings=[*warnings, *self._doubts(calibration)],
        )

    @cached_property
    def samples(self) -> Samples:
        """Those that were scored, with their classes in the signature's order."""
        own = self.assessment.samples.take(np.unique(self._rows))
        return replace(own, outcome=outcome_of(self.signature, own.table))

    @cached_property
    def _rows(self) -> Ints:
        return np.concatenate([fold.rows for fold in self.folds])

    @cached_property
    def _places(self) -> Ints:
        """Each score's sample among `samples`."""
        return np.unique(self._rows, return_inverse=True)[1]

    @property
    def _truth(self) -> Ints:
        return self.samples.outcome.levels[self._places]

    @property
    def _units(self) -> Ints:
        return units_of(self.samples)[self._places]

    def _by_sample(self, scores: Floats) -> Floats:
        """Each sample's mean. That would flatter the order and the calls, so they do not use it."""
        places = self._places
        shares = 1 / np.bincount(places)[places], (places, np.arange(len(places)))
        return np.asarray(sparse.csr_array(shares) @ scores)

    @property
    def _predicted(self) -> Floats:
        return _predictions(self.signature, self.samples, self._by_sample(self.scores))

    def _calls(self) -> list[Calls]:
        if not (names := self.signature.classes):
            return []
        called = [names.index(each["predicted"]) for each in read_out(self.signature, self.scores)]
        given = self._truth, np.array(called), self._places, self._units
        return calls_of(names, *given, self.assessment.widening)

    def _doubts(self, calibration: Calibration) -> Iterator[Notice]:
        yield from self.samples.outcome.scoring.doubts(self._predicted)
        if not self.performance and (columns := self.samples.design.compared[1]):
            message = (
                f"No two samples of one {listing(columns)} differ in their outcome, so what the "
                "scores tell cannot be told from that."
            )
            yield Notice(code="nothing_to_compare", message=message)
        n_grouped = sum(each.n_samples for each in calibration.groups)
        if self.signature.horizon and (count := len(self.samples) - n_grouped):
            who = "some of the groups by risk" if calibration.overall else "these samples"
            message = (
                f"Nobody in {who} was followed up to the horizon, {self.signature.horizon.time:g}, "
                "so their observed risk and net benefit are not known."
            )
            yield Notice(code="short_follow_up", message=message, count=count)

    def _size_for(self, width: float, found: Performance) -> int:
        """A width falls with the root of the size, but near a perfect score with the size."""
        outcome, ratio = self.samples.outcome, (found.high - found.low) / width
        size = len(outcome) * ratio**2
        if np.isfinite(outcome.performance.bounds[0]):
            # Wilson's interval for a perfect score, which counts twice the smallest group.
            share = min(1, 2 * min(map(self.samples.units_in, outcome.groups)) / len(outcome))
            size = max(size, Z**2 * (1 / width - 1) / share)
        return ceil(size)

    @cached_property
    def _question(self) -> tuple[Event, str | None]:
        """What is expected and observed, and that in words."""
        signature = self.signature
        if signature.horizon:
            return signature.horizon.time, f"an event by time {signature.horizon.time:g}"
        asked = signature.decision.positive if signature.decision else None
        if name := positive_class(signature.classes, asked):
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
        return self._expected(self._by_sample(self.scores), horizon.hazard if horizon else None)

    def _calibration(self) -> Calibration:
        scoring, (event, about) = self.samples.outcome.scoring, self._question
        (slope,) = finite_or_none(np.array([scoring.slope(self._predicted)]))
        if not about:
            return Calibration(slope=slope, about=None, overall=None, groups=[])

        def group(members: Floats) -> CalibrationGroup | None:
            if np.isnan(observed := scoring.observed(event, members)).any():
                return None
            return CalibrationGroup(
                n_samples=int(members.sum()),
                expected=np.average(self._own, weights=members),
                observed=estimate(observed),
            )

        places = quantile_groups(
            self._own, int(np.clip(len(self._own) // LEAST_IN_GROUP, 3, MOST_GROUPS))
        )
        overall = group(np.ones(len(places)))
        groups = (group(1.0 * (places == each)) for each in range(places.max() + 1) if overall)
        return Calibration(
            slope=slope, about=about, overall=overall, groups=list(filter(None, groups))
        )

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

        curves = {"signature": self._own, "treat_all": np.ones(len(outcome))}
        if self.clinical_scores is not None and signature.clinical:
            alone = self._by_sample(self.clinical_scores)
            curves["clinical"] = self._expected(alone, signature.clinical.alone_hazard)
        rows = ({name: benefit(each, risk) for name, each in curves.items()} for risk in RISKS)
        return [
            NetBenefit.model_validate({"risk": risk, "clinical": None} | row)
            for risk, row in zip(RISKS, rows, strict=True)
            if not np.isnan(list(row.values())).any()
        ]


def _predictions(signature: Signature, samples: Samples, linear: Floats) -> Floats:
    """A signature's linear predictors are in the outcome's own units already."""
    return samples.outcome.scoring.predictions(linear) if signature.classes else linear
