"""How a list fares in each cohort."""

from typing import Literal

from pydantic import Field

from stabcore.base.model import Model


class CohortEffect(Model):
    """A feature's `standardized_effect` in one cohort, with its 95% interval."""

    feature: str
    effect: float | None
    low: float | None
    high: float | None


class PooledEffect(Model):
    """A feature's `standardized_effect` over the cohorts, by random effects, with its interval."""

    feature: str
    effect: float
    low: float
    high: float
    n_cohorts: int
    """Those in which it has an effect."""
    tau: float
    """The standard deviation of the cohorts' true effects; for a hazard ratio, of its logarithm."""
    i_squared: float
    """The share of the effects' variance that sampling does not explain."""
    heterogeneity_p_value: float
    """Of Cochran's Q."""


class CohortRecord(Model):
    cohort: str
    n_samples: int
    outcome_summary: str = Field(examples=["normal 22, tumor 40"])
    performance: float | None
    """Of the list that was selected and fitted on the other cohorts."""
    dice: float | None
    """The mean overlap of this cohort's own list with each other cohort's."""
    features: list[str]
    """That list."""
    effects: list[CohortEffect]
    """For each feature of the recommended list."""


class Cohorts(Model):
    """The recommended selector and list length in each cohort."""

    selector: str
    k: int
    metric: Literal["auc", "r2", "c_index"]
    items: list[CohortRecord]
    pooled: list[PooledEffect] = Field(default=[])
    """For each feature of the recommended list that has an effect in two cohorts or more."""
    next_page_token: None = None
