"""What a study found of sets of features, such as pathways."""

from typing import Literal

from pydantic import Field

from stabcore.base.model import Model
from stabcore.base.question import Pattern


class CollectionReading(Model):
    """How many of a collection's sets and members were found among the features."""

    name: str = Field(examples=["reactome"])
    """That of its file, or of the column about the features."""
    n_sets: int
    n_sets_used: int
    """Those with three members or more among the features."""
    n_members: int
    """Different names in all of its sets."""
    n_matched: int


class SetRecord(Model):
    """One set's test. It is of the mean of the members' standardised values."""

    set: str = Field(examples=["Interferon signaling"])
    size: int
    """Its members among the tested features."""
    direction: str = Field(examples=["higher in tumor"])
    higher_in: str
    """The class in which it is highest, or the side of the outcome on which it is higher."""
    q_value: float
    p_value: float
    """The textbook p, raised to the share of shuffled statistics that are as large."""
    score: float
    """How far it stands out from the other features, by which the sets that pass are ordered."""
    members: list[str]
    """Up to 20 that lead it, the strongest first."""
    frequency: float
    """The share of resamples that have it among their best sets."""
    pattern: Pattern | None = None
    """Where subjects are followed over visits: whether its test is of their level or change."""
    folded: list["SetRecord"] = Field(default=[])
    """Sets that pass too, but have most of their members in this one."""


class Overlap(Model):
    """The share of their best sets, and of their best features, that two studies have in common."""

    between: Literal["resamples", "cohorts"]
    sets: float
    sets_chance: float
    """The same with shuffled outcomes."""
    features: float
    """Ranked by their own tests."""
    features_chance: float


class SetSummary(Model):
    """`/sets` has every set."""

    n_sets: int
    n_passing: int
    """Those at q ≤ 0.05, folded or not."""
    top: int
    """How many sets and features count as the best: 20, or up to a quarter of the sets."""
    best: list[SetRecord]
    """The first ten that pass, each with the first five that are folded under it."""
    overlaps: list[Overlap]
