"""Minimum redundancy, maximum relevance."""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.arrays import Floats, Ints, dense, lean_kernel, spans
from stabcore.bags import Bags
from stabcore.selectors.base import Selector, Situation
from stabcore.selectors.f_statistic import anova
from stabcore.training import TrainingSet

DEFAULT_DEPTH = 50
LEAST_CORRELATION = 0.001
TIE = 1e-10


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
        inverse_norms = np.empty(scores.shape)
        relevance = anova(training, bags, spreads=inverse_norms)
        np.divide(1, np.sqrt(inverse_norms), out=inverse_norms, where=inverse_norms > 0)
        shares = bags.counts / bags.counts.sum(axis=1, keepdims=True)
        redundancy = np.zeros(scores.shape)
        each_bag = np.arange(len(bags))
        picks = (relevance >= relevance.max(axis=1, keepdims=True) * (1 - TIE)).argmax(axis=1)
        scores[each_bag, picks] = depth
        blocks = list(spans(training.n_features, 0 if training.is_sparse else len(bags), 1 << 15))
        state = relevance, inverse_norms, redundancy
        for n_picked in range(1, depth):
            training.checkpoint()
            relevance[each_bag, picks] = -np.inf
            picked = dense(training.columns[picks])
            picked -= (picked * shares).sum(axis=1, keepdims=True)
            picked *= bags.counts * inverse_norms[each_bag, picks, None]
            merits = np.full(len(bags), -np.inf)
            for span in blocks:
                products = training.combine(picked, span)
                quotient = self.criterion == "quotient"
                _compete(products, span.start, *state, n_picked, quotient, merits, picks)
            scores[each_bag, picks] = depth - n_picked


@lean_kernel
def _compete(
    products: Floats,
    first: int,
    relevance: Floats,
    inverse_norms: Floats,
    redundancy: Floats,
    n_picked: int,
    quotient: bool,
    merits: Floats,
    picks: Ints,
) -> None:
    """Add the last pick's correlations for a block of features, and keep each bag's best so far."""
    for bag in range(len(products)):
        covariances, f = products[bag], relevance[bag, first:]
        norms, total = inverse_norms[bag, first:], redundancy[bag, first:]
        # A merit beats the best where F − slope · total > bar, which needs no division.
        bar = merits[bag] + TIE * abs(merits[bag]) if merits[bag] > -np.inf else -1e300
        slope, offset = (bar / n_picked, 0.0) if quotient else (1 / n_picked, bar)
        better = 0
        for j in range(len(covariances)):
            # A feature that is constant in the bag adds nothing, so it counts as fully redundant.
            correlation = max(abs(covariances[j]) * norms[j], LEAST_CORRELATION)
            total[j] += correlation if norms[j] > 0 else 1.0
            better += f[j] - slope * total[j] > offset
        for j in range(len(covariances) if better else 0):
            if f[j] - slope * total[j] > offset:
                merit = f[j] * n_picked / total[j] if quotient else f[j] - total[j] / n_picked
                merits[bag], picks[bag] = merit, first + j
                # A later feature must be better by more than rounding, so the tie order decides.
                bar = merit + TIE * abs(merit)
                slope, offset = (bar / n_picked, 0.0) if quotient else (1 / n_picked, bar)
