"""A locked model and its predictions."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import Field

from stabcore.base.model import Model, Notice
from stabcore.base.question import Question
from stabcore.base.results import Performance, Result, Verdict
from stabcore.base.summing import Summing
from stabcore.base.validation import Threshold
from stabcore.base.vocabulary import Assay, OutcomeKind

Flag = Literal[
    "empty", "feature_range", "sample_scale", "term_range", "new_level", "one_visit", "moved"
]
Range = tuple[float, float]


class Term(Model):
    """A numeric column about the samples, or whether such a column has a certain value."""

    column: str
    level: str | None = None
    """Null for the number itself. The empty text stands for a missing value."""
    power: int = Field(default=1, exclude_if=lambda power: power == 1)
    """A curve has the terms (number − centre) to a power. A date counts the days since 1970."""
    centre: float = Field(default=0, exclude_if=lambda centre: not centre)
    of_features: int | None = Field(default=None, exclude_if=lambda count: count is None)
    """For a summary of the sample's own values, how many features it is taken over."""
    unit: str = Field(default="", exclude_if=lambda unit: not unit)
    """That of the number, if the study stated one. New samples are converted to it."""

    @property
    def is_the_number(self) -> bool:
        return self.level is None and self.power == 1


class AddedValue(Model):
    """What the features add to a model of the covariates, by the metric of `performance`."""

    covariates: list[str]
    covariates_alone: float
    with_features: float
    low: float
    """The lower end of the 95% interval for the difference."""
    high: float


class TrainingRange(Model):
    """Where the training samples lay, to tell a sample that is far outside them. The ends are
    rounded to half standard deviations from the mean, so that none is one subject's value."""

    after_steps: int
    """The range is that after this many of the steps."""
    lows: list[float]
    highs: list[float]
    means: list[float] = Field(default=[])
    """This field and those below are empty before 0.3."""
    deviations: list[float] = Field(default=[])
    outcome_shifts: list[Range] = Field(default=[])
    """How far each feature's mean can move with the mix of outcomes, in its deviations."""
    terms: dict[str, Range] = Field(default={})
    """Of each numeric column about the samples."""
    samples: dict[str, Range] = Field(default={})
    """Of figures of a whole sample's raw inputs, such as their total."""
    batches: list[str] = Field(default=[])
    """The columns that name a batch or a cohort."""


class ClinicalModel(Model):
    """The known predictors' part of a signature. Weights have a row as the features' do, and a
    column for each of the signature's `terms`, from which `centres` are taken first."""

    columns: list[str]
    centres: list[float]
    weights: list[list[float]]
    alone_intercepts: list[float]
    """Of the model of these predictors alone, which a validation compares the signature with."""
    alone_weights: list[list[float]]
    alone_hazard: float | None


class Horizon(Model):
    """The risk of an event by `time` is 1 − exp(−`hazard` · exp(score))."""

    time: float
    hazard: float


class Visits(Model):
    """A new subject needs two of these visits or more, and best the first and the last."""

    subject_column: str
    visit_column: str
    names: list[str]
    """In their order."""


class Fingerprints(Model):
    """By these a validation knows the study's own samples. No value can be read from them."""

    features: list[str]
    hashes: list[str]
    """Of each sample's rounded values of those features, in alphabetical order."""


class Profile(Model):
    """One block's typical sample in one assay. By it, new samples' assay is told, and they are
    normalised on whichever of these features they have."""

    block: str
    assay: Assay
    settings: dict[str, Any]
    """The block's preprocessing, which a site with the same assay gets too."""
    features: list[str]
    """The listed ones, and up to 2,000 that are detected most often; the steadiest first."""
    levels: list[float]
    """Their typical raw values."""
    normalized: list[float]
    """The same after the normalisation. Empty where there is none."""
    depth_spread: float
    """The standard deviation of the normalisation's factor, in doublings."""


class Expected(Model):
    """How the samples lay that the signature was made for, to hold a new batch against."""

    n_subjects: int
    correlations: list[list[float]]
    """Of the listed features, after all steps. Empty for more than 200."""
    class_shares: list[float]
    class_means: list[list[float]]
    """Classes × features, after all steps. A class of fewer than five subjects has zeros."""
    class_spreads: list[list[float]]
    score_means: list[list[float]]
    """Classes × linear predictors, on held-out samples."""
    score_covariance: list[list[float]]
    """Within the classes."""
    leeway: float = 0
    """How far off `class_means` may be, in standard deviations. Above 0 after a transfer."""


class Site(Model):
    """The batch that a signature was transferred with."""

    n_samples: int
    n_known: int
    """Those whose outcome was known."""
    class_shares: dict[str, float]
    """As they were known or estimated."""
    fingerprints: Fingerprints | None


class Inputs(NamedTuple):
    """What a signature reads of new samples."""

    features: Sequence[str]
    columns: Mapping[str, Sequence[str] | None] = {}
    """Each with its levels, or None for numbers and dates."""
    blocks: Sequence[str] = ()
    optional_blocks: Sequence[str] = ()
    """Those that some of the study's own samples lacked."""
    subject: str | None = None
    visit: str | None = None
    units: Mapping[str, str] = {}
    event_values: Mapping[str, Sequence[str]] = {}
    """By the name of the study's column of events."""
    batches: Sequence[str] = ()
    """With `subgroups`, the further columns that a validation reads, if they are there."""
    subgroups: Sequence[str] = ()
    cells: Summing | None = None
    labels: Mapping[str, str] = {}

    @property
    def kept(self) -> list[str]:
        """The features, with their blocks' names and without."""
        plain = [name.partition(":")[2] for name in self.features] if self.blocks else []
        return list(filter(None, [*self.features, *plain]))


class Signature(Model):
    """The model on the recommended list, fitted on all samples. It holds all that scoring needs."""

    selector: str
    features: list[str]
    outcome: OutcomeKind
    model: str = Field(examples=["ridge logistic regression"])
    classes: list[str]
    """In alphabetical order; empty for other outcomes."""
    performance: Performance | None
    """Null where no held-out samples could be compared."""
    added_value: AddedValue | None
    """Null without covariates."""
    inputs: list[str]
    """The features that its steps read. A new sample needs only `features`, and best `steady`."""
    terms: list[Term]
    """What it reads of a sample's other columns: its batch, cohort and clinical predictors."""
    steps: list[dict[str, Any]]
    """The fitted preprocessing, in order. Each has its name in `step`, and its parameters."""
    intercepts: list[float]
    weights: list[list[float]]
    """A row for each linear predictor, with a weight a feature. There is one row, unless there are
    more than two classes."""
    training_range: TrainingRange
    clinical: ClinicalModel | None = None
    decision: Threshold | None = None
    """The threshold that `predicted` follows, with its figures on held-out or test samples."""
    horizon: Horizon | None = None
    contrast: Question | None = None
    """How the study made its outcome of the classes. A validation does the same."""
    blocks: list[str] = Field(default=[])
    """Those that its `inputs` are from, which new samples need."""
    visits: Visits | None = None
    """Given where it scores each subject's change, and not each sample."""
    outcome_columns: dict[str, str] = Field(default={}, examples=[{"label": "class"}])
    """Where a validation looks for the outcome first."""
    event_values: list[str] = Field(default=[], exclude_if=lambda values: not values)
    """What meant an event in the study's column, where its values did not say so themselves."""
    batches: list[str] = Field(default=[])
    """The study's columns of batches and cohorts. A validation compares samples within them."""
    subgroups: list[str] = Field(default=[])
    """The job's."""
    fingerprints: Fingerprints | None = None
    """Null before 0.4, and where the features have too few values to tell samples apart."""
    cells: Summing | None = Field(default=None, exclude_if=lambda own: not own)
    """Given where it was made from single cells. New samples are then cells too."""
    steady: list[str] = Field(default=[])
    """A few features to measure with the list and normalise by, as reference genes are in a PCR."""
    labels: dict[str, str] = Field(default={})
    """Other names of its features, such as gene symbols, by which new samples may have them."""
    profiles: list[Profile] = Field(default=[], exclude_if=lambda own: not own)
    expected: Expected | None = Field(default=None, exclude_if=lambda own: not own)
    """Neither this nor `profiles` is there before 0.4."""
    site: Site | None = None
    """Given after a transfer. `performance` is then still the study's."""
    checksum: str | None = None
    """Of all that a score depends on. Whoever changes the model on purpose sets it to null."""

    def digest(self) -> str:
        """To 12 digits, so that it holds after any other program has read and written the JSON."""
        scoring = {"features", "classes", "inputs", "terms", "steps", "intercepts", "weights"}
        scoring |= {"cells", "profiles", "expected"}
        fields = self.model_dump_json(include=scoring | {"clinical", "decision", "horizon"})
        rounded = json.loads(fields, parse_float=_rounded, parse_int=_rounded)
        return hashlib.sha256(json.dumps(rounded, sort_keys=True).encode()).hexdigest()

    @property
    def known_features(self) -> list[str]:
        """All that it can make use of."""
        profiled = (name for each in self.profiles for name in each.features)
        return list(dict.fromkeys([*self.inputs, *profiled]))

    @property
    def needs(self) -> Inputs:
        columns: dict[str, list[str] | None] = {}
        for term in self.terms:
            levels = columns.setdefault(term.column, [])
            is_number = levels is None or term.level is None
            columns[term.column] = None if is_number else [*(levels or ()), term.level or ""]
        if visits := self.visits:
            columns.setdefault(visits.visit_column, visits.names)
            columns[visits.subject_column] = []
        ranges = self.training_range.samples
        lacked = [name for name in self.blocks if ranges.get(f"{name}:share_seen", (1,))[0] == 0]
        subject, visit = (visits.subject_column, visits.visit_column) if visits else (None, None)
        units = {term.column: term.unit for term in self.terms if term.unit}
        events = {self.outcome_columns.get("event", ""): self.event_values}
        groupings = self.batches or self.training_range.batches, self.subgroups
        about = subject, visit, units, events, *groupings, self.cells, self.labels
        return Inputs(self.known_features, columns, self.blocks, lacked, *about)


@lru_cache(1 << 16)  # The signatures of one study share most of their numbers.
def _rounded(number: str) -> str:
    return f"{float(number) + 0:.11e}"


class Prediction(Model):
    sample: str
    score: float
    """The log odds of the second of two classes, or of the predicted one of several; the predicted
    response; or the log of the hazard relative to the average training sample."""
    predicted: str | float | None
    """The most probable class; the response; or `higher risk` or `lower risk` than that average.
    With a `decision`, it is the positive class from the threshold up, and another below it.
    It is null where the sample's batch has `moved`, and so are `probabilities` and `risk`."""
    probabilities: dict[str, float] | None = None
    """By class. They are calibrated for the mix of classes in the study."""
    outlier: bool
    """Whether the sample lies far outside the training data, so that its score means little."""
    n_missing: int
    """How many of the signature's features it lacks a value for."""
    reasons: list[Flag] = Field(default=[])
    """Why it is an `outlier`."""
    risk: float | None = None
    """Of an event by the signature's `horizon`, if it has one."""


class Predictions(Model):
    items: list[Prediction]
    warnings: list[Notice]
    matches: dict[str, str] = Field(default={})
    """For each listed or steady feature that the samples have under another name, that name."""


class Transferred(Model):
    """A signature for another site, with what was seen on the way."""

    signature: Signature
    warnings: list[Notice]


class SiteNames(Model):
    """The sites that a job's signature has been transferred to."""

    items: list[str]
    next_page_token: None = None


class HeldOut(Model):
    """The recommended list's predictions for samples that neither selector nor model had seen."""

    basis: Literal["resampling", "test_set", "cohorts"]
    samples: list[str]
    outcomes: dict[str, list[str]]
    """Those samples' outcome columns, by role."""
    columns: list[str]
    """The classes that the columns of `predictions` stand for; empty for other outcomes."""
    predictions: list[list[float]]
    """A row a sample: the mean over the times that it was held out."""
    roc: dict[str, list[float]] = Field(default={})
    """For each class against the others: the mean sensitivity in equal steps of 1 − specificity.
    The mean of all is the `uncorrected` AUC."""


def why_no_signature(result: Result) -> str:
    return why_none_from(result.verdict, result.provenance.job)


def why_none_from(verdict: Verdict | None, job: dict[str, Any]) -> str:
    """Why a job with these fields and this verdict has no signature."""
    if not verdict:
        return "The job has no verdict, and so no signature. Submit it again with `permutations`."
    if not verdict.has_signal:
        return f"A signature needs the verdict `signal` or `depends`. {verdict.text}"
    if (job.get("contrast") or {}).get("interaction"):
        return (
            "An interaction has no signature, as it predicts nothing about one sample. For a "
            "signature, study the outcome within one level of the column."
        )
    return "The job scored no list on held-out samples. Submit it again with its `classifiers`."
