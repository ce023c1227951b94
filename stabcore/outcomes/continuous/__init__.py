"""A number for each sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.kernels.arrays import Floats, Ints, Matrix, weighted_sums
from stabcore.kernels.likelihood import GAUSSIAN, Likelihood, without_times
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.base import (
    Group,
    Outcome,
    Relevance,
    Texts,
    Wording,
    parse_numbers,
    quantile_groups,
)
from stabcore.outcomes.continuous.contrast import SlopeContrast
from stabcore.outcomes.continuous.scoring import R2, ResponseScoring

# Splits are stratified by up to this many quantiles, of at least this many samples each.
MOST_STRATA, LEAST_IN_STRATUM = 5, 10


@dataclass(frozen=True, eq=False)
class Continuous(Outcome):
    response: Floats

    kind = "continuous"
    roles = ("response",)
    scoring_type = ResponseScoring
    wording = Wording(
        noun="the response",
        effect="slope",
        standardized_effect="correlation",
        model="ridge regression",
    )
    scores = (R2,)
    performance = R2
    usual_predictors = ("ridge",)
    usual_selectors = ("f_statistic", "moderated_t", "wilcoxon", "mrmr", "elastic_net", "panel")

    @classmethod
    def parse(cls, texts: Texts, ids: Sequence[str], like: Any = None) -> Self:
        return cls(parse_numbers(texts["response"], ids, "response"))

    def take(self, rows: Ints) -> Self:
        return type(self)(self.response[rows])

    def entries(self) -> list[list[Any]]:
        return [self.response.tolist()]

    def check(self) -> None:
        if not np.ptp(self.response):
            message = (
                f"Every sample has the response {self.response[0]:g}. Name a column that varies."
            )
            raise InputError("constant-response", message, pointer="/responses")

    def describe(self) -> str:
        return f"a response from {self.response.min():g} to {self.response.max():g}"

    @cached_property
    def strata(self) -> Ints:
        return quantile_groups(self.response, min(MOST_STRATA, 1 + len(self) // LEAST_IN_STRATUM))

    @cached_property
    def levels(self) -> Ints:
        return np.unique(self.response, return_inverse=True)[1]

    @property
    def groups(self) -> list[Group]:
        """A training set needs both, or its response would be constant."""
        values = np.unique(self.response)
        upper = self.response >= values[len(values) // 2]
        return [Group("the lower half of the responses", ~upper), Group("the upper half", upper)]

    @cached_property
    def likelihood(self) -> Likelihood:
        return without_times(GAUSSIAN, self._standardized[None])

    def relevance(self, counts: Floats) -> Relevance:
        """The F of a one-feature regression, from three products with the bags' counts."""
        sizes = counts.sum(axis=1, keepdims=True)
        centred = self._standardized - (counts @ self._standardized)[:, None] / sizes
        lengths = np.sqrt((counts * centred**2).sum(axis=1, keepdims=True))
        weights = np.vstack([counts, counts * centred / np.where(lengths > 1e-9, lengths, np.inf)])

        def regression(chunk: Matrix, squared: Matrix) -> tuple[Floats, Floats]:
            sums, products = np.split(weighted_sums(chunk, weights), 2)
            squares = weighted_sums(squared, counts)
            totals = squares - sums**2 / sizes
            # Each threshold is the rounding error of what it is compared with.
            totals[totals <= 1e-13 * squares] = 0
            explained = np.where((totals > 0) & (products**2 > 1e-24 * squares), products**2, 0)
            left = np.maximum(totals - explained, 1e-12 * totals + 1e-300)
            return np.maximum(sizes - 2, 1) * explained / left, totals

        return regression

    def contrast(self, adjustment: Adjustment) -> SlopeContrast:
        return SlopeContrast(adjustment, self.response)

    @cached_property
    def scoring(self) -> ResponseScoring:
        return ResponseScoring(self.response)

    def target(self, numeric: bool) -> Any:
        if not numeric:
            raise ValueError(
                "A continuous outcome needs a regressor, or a test such as f_regression."
            )
        return self.response

    def __len__(self) -> int:
        return len(self.response)

    @cached_property
    def _standardized(self) -> Floats:
        return np.asarray((self.response - self.response.mean()) / (self.response.std() or 1))
