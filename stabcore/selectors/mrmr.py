"""Minimum redundancy, maximum relevance."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.arrays import Floats, dense, kernel
from stabcore.bags import Bags
from stabcore.selectors.base import Selector, Situation
from stabcore.selectors.f_statistic import anova
from stabcore.training import TrainingSet

DEFAULT_DEPTH = 50
LEAST_CORRELATION = 0.001


class Mrmr(Selector):
    """Pick features one by one, for a high F and a low mean correlation with those picked."""

    method: Literal["mrmr"] = "mrmr"
    criterion: Literal["quotient", "difference"] = "quotient"
    """F over the mean absolute correlation, or F less it."""
    depth: int | None = Field(default=None, ge=1)
    """Features to pick; by default 50 or the largest k, whichever is more."""

    ranks_all: ClassVar[bool] = False
    citation: ClassVar[str] = "Ding and Peng 2003"

    def settle(self, situation: Situation) -> Self:
        if self.depth is None:
            return self.model_copy(update={"depth": max(DEFAULT_DEPTH, situation.largest_k)})
        if self.depth < situation.largest_k:
            raise ValueError(f"`depth` is {self.depth}, less than k = {situation.largest_k}.")
        return self

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        scores = np.zeros((len(bags), training.n_features))
        for span, batch in bags.batches(training.n_features):
            self._pick(training, batch, scores[span])
        return scores

    def seconds(self, situation: Situation, n_bags: int) -> float:
        steps = min(self.depth or DEFAULT_DEPTH, situation.n_features)
        cells = situation.n_features * (situation.n_samples + 20)
        return steps * (2e-5 + 4e-11 * (4 + n_bags) * cells)

    def _pick(self, training: TrainingSet, bags: Bags, scores: Floats) -> None:
        """All bags step together, with one product a step.

        A bag's last pick, centred and weighted by the counts, sums to zero. So its product with
        the uncentred data gives its covariance with every feature.
        """
        depth = min(self.depth or DEFAULT_DEPTH, training.n_features)
        spreads = np.empty(scores.shape)
        relevance = anova(training, bags, spreads)
        inverse_norms = np.divide(1, np.sqrt(spreads), out=spreads, where=spreads > 0)
        shares = bags.counts / bags.counts.sum(axis=1, keepdims=True)
        redundancy = np.zeros(scores.shape)
        each_bag = np.arange(len(bags))
        merit = relevance
        for n_picked in range(1, depth + 1):
            training.checkpoint()
            best = merit.max(axis=1, keepdims=True)
            # The first of those that tie up to rounding, so that the tie order decides.
            picks = (merit >= best - 1e-10 * np.abs(best)).argmax(axis=1)
            scores[each_bag, picks] = depth + 1 - n_picked
            if n_picked == depth:
                return
            relevance[each_bag, picks] = -np.inf
            picked = dense(training.columns[picks])
            picked -= (picked * shares).sum(axis=1, keepdims=True)
            merit = training.combine(picked * bags.counts * inverse_norms[each_bag, picks, None])
            quotient = self.criterion == "quotient"
            _update_merit(merit, inverse_norms, relevance, redundancy, n_picked, quotient)


@kernel
def _update_merit(
    products: Floats,
    inverse_norms: Floats,
    relevance: Floats,
    redundancy: Floats,
    n_picked: int,
    quotient: bool,
) -> None:
    """Add the last pick's correlations to `redundancy`, and overwrite `products` with the merit."""
    for bag in range(len(products)):
        merit, norms, total, f = products[bag], inverse_norms[bag], redundancy[bag], relevance[bag]
        for j in range(len(merit)):
            # A feature that is constant in the bag adds nothing, so it counts as fully redundant.
            total[j] += max(abs(merit[j]) * norms[j], LEAST_CORRELATION) if norms[j] > 0 else 1.0
            merit[j] = f[j] * n_picked / total[j] if quotient else f[j] - total[j] / n_picked
