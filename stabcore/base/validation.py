"""A signature as a test: its threshold, and how it fares on samples whose outcome is known."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from stabcore.base.model import Model, Notice
from stabcore.base.results import Calls, Interval, Performance

Share = Annotated[float, Field(gt=0, lt=1)]


class Decision(Model):
    """How to turn a probability into a call. Without a rate, the likelier side is called."""

    positive: str = Field(examples=["case"], max_length=1000)
    """The class that the test is to find."""
    specificity: Share | None = Field(default=None, examples=[0.9])
    """The share of the other samples that it is to clear."""
    sensitivity: Share | None = None
    """Or the share of that class that it is to find."""
    prevalence: Share | None = Field(default=None, examples=[0.05])
    """How common the class is where the test will be used; by default as in the study."""

    @model_validator(mode="after")
    def _fixes_one_rate(self) -> Self:
        if self.specificity and self.sensitivity:
            raise ValueError("one threshold cannot fix both `specificity` and `sensitivity`")
        return self


class Threshold(Model):
    """A threshold, and the test's figures at it. A figure is null where no sample bears on it."""

    positive: str
    threshold: float
    """A sample is called `positive` if its probability of that class is at least this."""
    prevalence: float
    """What the predictive values are for."""
    study_prevalence: float
    """What the probabilities are for."""
    sensitivity: Interval | None
    specificity: Interval | None
    positive_predictive_value: Interval | None
    negative_predictive_value: Interval | None


class Subgroup(Model):
    """The samples with one level of a column, or on one side of a number's median."""

    column: str = Field(examples=["sex"])
    level: str = Field(examples=["female", "above 61"])
    n_samples: int
    outcome_summary: str = Field(examples=["normal 22, tumor 40"])
    performance: Performance | None
    """Null where no two of them could be compared."""


class CalibrationGroup(Model):
    """Samples with similar predictions."""

    n_samples: int
    expected: float
    """Their mean probability, risk or predicted response."""
    observed: Interval


class Calibration(Model):
    slope: float | None
    """1 where the scores are right, below 1 where they are too bold, above where too timid, and
    below 0 where they run backwards. Null where they separate the classes completely."""
    about: str | None = Field(examples=["class 'case'", "an event by time 5"])
    """What is expected and observed. Null for several classes without a `decision`, and for
    survival without a `horizon`, which have no groups."""
    overall: CalibrationGroup | None
    """Samples that were not followed up to the horizon give no group, here or below."""
    groups: list[CalibrationGroup]


class NetBenefit(Model):
    """True positives a sample, less false ones at the odds of the risk at which one would act."""

    risk: float
    signature: float
    treat_all: float
    clinical: float | None
    """Of the clinical predictors alone, if there are any."""


class ValidationSize(Model):
    """About how many samples, in this mix, give a 95% interval of this width for `performance`."""

    width: float
    n_samples: int


class Validation(Model):
    """A locked signature on samples whose outcome is known. Nothing was fitted on them."""

    n_samples: int
    outcome_summary: str = Field(examples=["normal 22, tumor 40"])
    performance: Performance | None
    """Among samples of one batch and cohort. Null where no two could be compared."""
    clinical_performance: Performance | None
    """That of the clinical predictors alone, if there are any."""
    calibration: Calibration
    decision: Threshold | None
    calls: list[Calls] = Field(default=[])
    """For classes: the true and the false calls, by the threshold or the most probable class."""
    subgroups: list[Subgroup] = Field(default=[])
    """By sex, cohort, batch and the job's `subgroups`."""
    net_benefit: list[NetBenefit]
    """Empty without a `decision` or a `horizon`."""
    samples_needed: list[ValidationSize]
    warnings: list[Notice]
