"""What every kind of outcome provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from stabcore.base.errors import InputError
from stabcore.base.vocabulary import OutcomeKind
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix
from stabcore.kernels.likelihood import Likelihood
from stabcore.outcomes.adjustment import Adjustment

# An estimate, and the ends of its 95% interval, in standard errors.
INTERVAL = np.array([[0], [-1.959964], [1.959964]])

Texts = Mapping[str, Sequence[str]]
"""Each sample's entry, as it was uploaded, by role."""

Relevance = Callable[[Matrix, Matrix], tuple[Floats, Floats]]
"""From a chunk (features × samples) and its squares to two arrays, each bags × features: the
one-feature statistic, on the scale of an F, and the feature's sum of squares about its mean."""

Effects = dict[str, NDArray[Any]]
"""Arrays with a row a feature, named after the fields of a record. `higher_in` and `stands_apart`
are positions in `Outcome.sides`. `sign` gives the linear test a direction, and an outcome with a
test of its own adds `statistic` and `p_value`."""


@dataclass(frozen=True)
class Score:
    """A measure of how well predictions fit the outcome. Higher is better."""

    name: str
    title: str
    bounds: tuple[float, float] = (0, 1)
    chance: float = 0.5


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
    test: str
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

    @classmethod
    @abstractmethod
    def parse(cls, texts: Texts, ids: Sequence[str], like: Any = None) -> Self:
        """Raises InputError for unusable entries. A test set is parsed `like` the data set."""

    @abstractmethod
    def take(self, rows: Ints) -> Self:
        """The outcomes of these samples. With a permutation for `rows`, this is a shuffle."""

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
    def sides(self) -> list[str]:
        """Where a feature can be higher."""

    @property
    @abstractmethod
    def likelihood(self) -> Likelihood: ...

    @abstractmethod
    def relevance(self, counts: Floats) -> Relevance:
        """The one-feature statistic in bags that hold each sample `counts[bag, sample]` times."""

    @abstractmethod
    def contrasts(self, adjustment: Adjustment) -> Floats:
        """Samples × columns. A feature bears on the outcome if it correlates with these."""

    @abstractmethod
    def effects(self, adjustment: Adjustment) -> Callable[[Floats], Effects]:
        """From a chunk of samples × features to each feature's effect, beyond the adjustment."""

    @abstractmethod
    def intervals(self, adjustment: Adjustment, values: Floats, sides: Ints) -> Floats:
        """3 × features: the standardised effect and its 95% interval; NaN where there is none.

        Where the effect is about one of `sides`, it is about the one given for the feature.
        """

    @abstractmethod
    def detectable(self, correlation: float) -> str:
        """The size of effect at which a feature correlates this much with the outcome, in words."""

    @abstractmethod
    def predictions(self, linear: Floats) -> Floats:
        """From the linear predictors of a model fitted on these samples, … × columns."""

    @abstractmethod
    def calibrated(self, coefficients: Floats, tested: Any, predictions: Floats) -> Floats:
        """A model's (intercept, then features) × columns as a signature publishes them.

        `predictions` are what such models said of held-out samples whose outcome was `tested`.
        """

    @staticmethod
    @abstractmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        """From a signature's linear predictors, samples × columns, to each prediction's fields."""

    @abstractmethod
    def assess(self, predictions: Floats) -> Floats:
        """From lists × samples × columns of predictions to lists × `scores`; NaN if undefined."""

    @abstractmethod
    def tally(self, rows: Ints, predictions: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """`performance` on some samples, as a numerator and a denominator to sum over folds.

        `predictions` is lists × rows × columns and `weights` is draws × rows. The numerator is
        draws × lists × parts, and the performance is the mean of the parts' ratios.
        """

    @abstractmethod
    def target(self, numeric: bool) -> Any:
        """As scikit-learn's `y`; `numeric` for a regressor. Raises ValueError if there is none."""

    @property
    def class_names(self) -> list[str]:
        """By their codes in `strata`. Empty where the strata are not the outcome itself."""
        return []

    @property
    def class_sizes(self) -> dict[str, int]:
        sizes = np.bincount(self.strata, minlength=len(self.class_names)).tolist()
        return dict(sorted(zip(self.class_names, sizes, strict=False)))

    @property
    def balancing_weights(self) -> Floats:
        """A weight a sample, of mean 1, under which every class counts the same."""
        return np.ones(len(self))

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


def regress(direction: Floats, residuals: Floats, freedom: int) -> tuple[Floats, Floats]:
    """Columns × features: each feature's slope on each column alone, and its spread about that.

    Both arguments are samples × columns, and adjusted already. NaN where either is undefined.
    """
    lengths = (direction**2).sum(axis=0)[:, None]
    lengths[lengths < 1e-12] = np.nan
    slopes, totals = direction.T @ residuals / lengths, (residuals**2).sum(axis=0)
    left = totals - slopes**2 * lengths
    return slopes, np.sqrt(np.where(left > 1e-12 * totals, left, np.nan) / max(1, freedom))
