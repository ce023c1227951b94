"""What a stability measure is, and how it scores a collection of rankings or sets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from stabcore.kernels.arrays import Floats, Ints
from stabcore.kernels.ranking import Ranking
from stabcore.measures.similarity import Similarity

Item = Ranking | Ints


@dataclass(frozen=True)
class Context:
    """What a measure may know beside the selections."""

    n_features: int
    similarity: Similarity
    checkpoint: Callable[[], None] = lambda: None
    """Called between pairs: it raises if the work is no longer wanted."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    """Either the mean of `pair` over all pairs, or `collection` of them all at once.

    Both return NaN where the measure is undefined, and `undefined` says when that is.
    """

    name: str
    description: str
    on: Literal["rankings", "sets"] = "sets"
    prepare: Callable[[Any], Any] = lambda item: item
    """Work on one item that its pairs share."""
    pair: Callable[[Any, Any, Context], float] | None = None
    collection: Callable[[Sequence[Ints], Context], float] | None = None
    bounds: tuple[float, float] = (0, 1)
    higher_is_better: bool = True
    uses_similarity: bool = False
    reads_scores: bool = False
    """For a measure on rankings: whether it needs more than their order and their ties."""
    compares_all_features: bool = False
    """Its chance level needs the similarity of every pair of features."""
    seconds_per_feature: float = 2e-9
    """For a measure on rankings: a rough cost of one pair."""
    grows_with_collection: bool = False
    """Its level depends on the number of sets, so a pair is no yardstick for a hundred."""
    undefined: str = "A list is empty or holds every feature."

    def seconds(self, n_features: int, lengths: list[int]) -> float:
        """A rough CPU time for one pair, with lists of each of these lengths."""
        if self.on == "rankings":
            return 1e-5 + self.seconds_per_feature * (n_features + 2000)
        similar = self.uses_similarity
        return sum(2e-6 + 3e-8 * k + similar * (6e-5 + 3e-8 * k**2) for k in lengths)

    def score(self, items: Sequence[Item], context: Context) -> float:
        if self.pair is None:
            return self._of_collection(items, context)
        values = list(self._each_pair(items, context))
        return sum(values) / len(values)

    def jackknife(self, items: Sequence[Item], context: Context) -> tuple[float, Floats]:
        """The score, and a pseudo-value for each item.

        Pairs that share an item are not independent. The pseudo-values nearly are, so they stand
        in for repeats in intervals and tests.
        """
        n = len(items)
        if n < 3:
            value = self.score(items, context)
            return value, np.array([value])
        if self.pair is None:
            value = self._of_collection(items, context)
            others = ([*items[:i], *items[i + 1 :]] for i in range(n))
            without = np.array([self._of_collection(rest, context) for rest in others])
        else:
            pairs = self._pairs(items, context)
            value = float(pairs.sum() / (n * (n - 1)))
            without = (pairs.sum() - 2 * pairs.sum(axis=1)) / ((n - 1) * (n - 2))
        return value, n * value - (n - 1) * without

    def _pairs(self, items: Sequence[Item], context: Context) -> Floats:
        values = np.zeros((len(items), len(items)))
        values[np.triu_indices(len(items), 1)] = list(self._each_pair(items, context))
        return values + values.T

    def _each_pair(self, items: Sequence[Item], context: Context) -> Iterator[float]:
        assert self.pair is not None
        for first, second in combinations(map(self.prepare, items), 2):
            context.checkpoint()
            yield self.pair(first, second, context)

    def _of_collection(self, items: Sequence[Any], context: Context) -> float:
        assert self.collection is not None
        context.checkpoint()
        return self.collection(items, context)


def ratio(numerator: float, denominator: float) -> float:
    """NaN where the denominator is zero up to rounding."""
    return float(numerator / denominator) if abs(denominator) > 1e-12 else np.nan
