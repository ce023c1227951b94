"""What the features' tests did, where that hangs on the values and not on the job's settings."""

from stabcore.base.model import Model

PROCEDURES = "procedures"


class Procedure(Model):
    """Of one family of tests: a block's level, or its change."""

    block: str
    is_moderated: bool
    """Whether the features' variances were drawn towards a prior."""
    has_trend: bool
    """Whether that prior followed the features' means."""
    is_robust: bool = False
    """Whether any statistic was lowered for unequal variances."""
    flips_signs: bool = False
    """Whether whole subjects changed sign, in place of shuffles."""
    n_shuffles: int | None = None
    """None where there were too few to use, and in version 0.2, which did not record it."""


class Procedures(Model):
    items: list[Procedure]
