"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.vocabulary import OutcomeKind
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix
from stabcore.kernels.likelihood import Likelihood
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.contrast import Contrast
from stabcore.outcomes.scoring import Score, Scoring

Texts = Mapping[str, Sequence[str]]
"""Each sample's entry, as it was uploaded, by role."""

Relevance = Callable[[Matrix, Matrix], tuple[Floats, Floats]]
"""From a chunk (features × samples) and its squares to two arrays, each bags × features: the
one-feature statistic, on the scale of an F, and the feature's sum of squares about its mean."""


@dataclass(frozen=True)
class Group:
    """Samples of which every training set needs some."""

    title: str
    members: Flags


@dataclass(frozen=True)
class Wording:
    """How an outcome is spoken of, as it stands in a sentence."""

    noun: str
    effect: str
    """What a record's `effect` is."""
    standardized_effect: str
    model: str


class Outcome(ABC):
    """The outcome of each of some samples."""

    kind: ClassVar[OutcomeKind]
    roles: ClassVar[tuple[str, ...]]
    """The columns of the sample table that it is parsed from."""
    wording: ClassVar[Wording]
    scores: ClassVar[tuple[Score, ...]]
    performance: ClassVar[Score]
    """The score that lists are compared by, and that a signature is published with."""
    usual_predictors: ClassVar[tuple[str, ...]]
    usual_selectors: ClassVar[tuple[str, ...]]
    usual_for_binary: ClassVar[tuple[str, ...]] = ()
    """The selectors that take their place on 0/1 data, if any do."""
    scoring_type: ClassVar[type[Scoring]]

    @classmethod
    @abstractmethod
    def parse(cls, texts: Texts, ids: Sequence[str], like: Any = None) -> Self:
        """Raises InputError for unusable entries. A test set is parsed `like` the data set."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """The outcomes of these samples. With a permutation for `rows`, this is a shuffle."""

    @abstractmethod
    def entries(self) -> list[list[Any]]:
        """For each of `roles`, each sample's entry as another program should get it."""

    @abstractmethod
    def check(self) -> None:
        """Raise InputError if it leaves nothing to explain."""

    @abstractmethod
    def describe(self) -> str:
        """What the samples' outcomes are, in a few words."""

    @property
    @abstractmethod
    def strata(self) -> Ints:
        """A number from 0 for each sample. Splits and bags keep the strata in proportion."""

    @property
    @abstractmethod
    def levels(self) -> Ints:
        """A number from 0 for each sample, equal where the outcomes are equal."""

    @property
    @abstractmethod
    def groups(self) -> list[Group]: ...

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood: ...

    @abstractmethod
    def relevance(self, counts: Floats) -> Relevance:
        """The one-feature statistic in bags that hold each sample `counts[bag, sample]` times."""

    @abstractmethod
    def contrast(self, adjustment: Adjustment) -> Contrast:
        """What a feature is tested for, beyond this adjustment."""

    @property
    @abstractmethod
    def scoring(self) -> Scoring:
        """How predictions of these samples are made and judged."""

    @abstractmethod
    def target(self, numeric: bool) -> Any:
        """As scikit-learn's `y`; `numeric` for a regressor. Raises ValueError if there is none."""

    @property
    def n_contrasts(self) -> int:
        """The degrees of freedom of a feature's test."""
        return 1

    @property
    def class_sizes(self) -> dict[str, int]:
        """Samples in each class, by name, as a data set's description gives them."""
        return {}

    @property
    def balancing_weights(self) -> Floats:
        """A weight a sample, of mean 1, under which every class counts the same."""
        return np.ones(len(self))

    def main_effect(self, numbers: Floats, is_factor: bool) -> dict[str, Floats]:
        """Its terms in an interaction with a column, by what they add to its name.

        The product of the first one with that column stands for the interaction.
        """
        return {"": self.scoring.targets[:, 0]}

    def renumbered(self) -> Self:
        """With codes that depend on the order of the samples, and on no name."""
        return self

    def separates(self, values: Floats) -> Flags:
        """Which columns of samples × features give the outcome away."""
        return np.zeros(values.shape[1], dtype=bool)

    def __len__(self) -> int:
        return len(self.strata)


def parse_numbers(texts: Sequence[str], ids: Sequence[str], role: str) -> Floats:
    numbers = np.empty(len(texts))
    for at, text in enumerate(texts):
        try:
            numbers[at] = float(text)
        except ValueError:
            numbers[at] = np.nan
        if not abs(numbers[at]) < 1e100:
            message = f"The {role} of sample {ids[at]!r} is {text!r}, which is not a finite number."
            raise InputError("not-a-number", message, pointer=f"/{role}s")
    return numbers


def quantile_groups(values: Floats, n_groups: int) -> Ints:
    """Up to this many groups of about one size, numbered from 0. Equal values stay together."""
    if not len(values):
        return np.empty(0, dtype=np.int64)
    cuts = np.sort(values)[len(values) * np.arange(1, n_groups) // n_groups]
    return np.unique(np.searchsorted(cuts, values, side="right"), return_inverse=True)[1]
