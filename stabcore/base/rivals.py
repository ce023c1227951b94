"""What else in a lab's files might explain a finding, and what was made of it."""

from typing import Literal

from stabcore.base.model import Model

Use = Literal["term", "unit", "restates_outcome", "none"]
Source = Literal["declared", "named", "column", "ids", "values"]

# A column that leaves less of the outcome's variation restates it.
LEAST_LEFT = 0.2
RESTATES = "It nearly restates the outcome, so adjusting would remove the question."
NOT_KNOWN_FIRST = "It is not known to come before the outcome."
# It stands where a column's name does.
CHOICE_OF_FEATURES = "the choice of features"


class Rival(Model):
    """A column about the samples, examined as a rival explanation of the features' differences."""

    column: str
    use: Use
    """A `term` of the model; the `unit` of evidence; so close to the outcome that adjusting would
    remove the question; or left alone by the study, though its second analysis may take it."""
    source: Source
    """A covariate that was `declared` or is `named` like one, any other `column`, a part of the
    samples' `ids`, or a summary of each sample's `values`."""
    p_value: float | None = None
    """That it acts on no feature among samples of one outcome; null where that was not tested.
    It is never below 0.001."""
    outcome_left: float
    """The share of the outcome's variation that adjusting for it leaves."""
    degree: int = 0
    """0 for levels, 1 for a slope, and more for a curve with that highest power."""
    of_features: int | None = None
    """For a summary of each sample's values, how many features it is taken over."""
    confounds: bool = False
    """Whether it restates the outcome and is technical, which makes the study `confounded`."""
    reason: str
    """Why it got its use, in plain words."""

    @property
    def joins_copies(self) -> bool:
        return self.use == "unit" and self.source == "values"

    @property
    def is_used(self) -> bool:
        return self.use in ("term", "unit") or self.confounds
