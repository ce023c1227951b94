"""Two or more classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, weighted_sums
from stabcore.kernels.compiling import kernel
from stabcore.kernels.likelihood import BINOMIAL, MULTINOMIAL, Likelihood, without_times
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.base import (
    Group,
    Outcome,
    Relevance,
    Texts,
    Wording,
)
from stabcore.outcomes.classes.contrast import ClassContrast
from stabcore.outcomes.classes.scoring import ACCURACY, AUC, BALANCED_ACCURACY, ClassScoring


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """Sample i is in the class `names[codes[i]]`."""

    names: list[str]
    codes: Ints

    kind = "classes"
    roles = ("label",)
    scores = (ACCURACY, BALANCED_ACCURACY, AUC)
    performance = AUC
    scoring_type = ClassScoring
    wording = Wording(
        noun="the class",
        effect="difference in means",
        standardized_effect="difference in SDs",
        model="ridge logistic regression",
    )
    usual_predictors = ("ridge", "svm", "knn")
    usual_selectors = (
        *("f_statistic", "relieff", "mrmr", "svm", "svm_rfe"),
        *("moderated_t", "elastic_net", "panel"),
    )
    usual_for_binary = ("relief", "diff_criterion", "mutual_information", "panel")

    @classmethod
    def parse(cls, texts: Texts, ids: Sequence[str], like: Any = None) -> Self:
        labels = texts["label"]
        names = like.names if like is not None else sorted(set(labels))
        if unknown := sorted(set(labels) - set(names)):
            message = f"The test set has classes that the data set lacks: {listing(unknown)}."
            raise InputError("test-set-mismatch", message, pointer="/test_dataset_id")
        code = {name: at for at, name in enumerate(names)}
        return cls(names, np.array([code[label] for label in labels], dtype=np.int64))

    def take(self, rows: Ints) -> Self:
        return replace(self, codes=self.codes[rows])

    def renumbered(self) -> Self:
        order = np.argsort(np.unique(self.codes, return_index=True)[1])
        return type(self)([self.names[code] for code in order], np.argsort(order)[self.codes])

    def describe(self) -> str:
        return ", ".join(f"{name} {size:,}" for name, size in self.class_sizes.items())

    def entries(self) -> list[list[Any]]:
        return [[self.names[code] for code in self.codes]]

    def check(self) -> None:
        if len(self.names) < 2:
            only = self.names[0]
            message = f"Every sample is in class {only!r}. Selection needs two classes or more."
            raise InputError("one-class", message, pointer="/labels")

    @property
    def strata(self) -> Ints:
        return self.codes

    @property
    def levels(self) -> Ints:
        return self.codes

    @property
    def groups(self) -> list[Group]:
        by_name = sorted(enumerate(self.names), key=lambda each: each[1])
        return [Group(f"class {name!r}", self.codes == code) for code, name in by_name]

    @property
    def n_contrasts(self) -> int:
        return len(self.names) - 1

    @property
    def class_sizes(self) -> dict[str, int]:
        return dict(sorted(zip(self.names, self._members.sum(axis=1).tolist(), strict=True)))

    @cached_property
    def balancing_weights(self) -> Floats:
        sizes = np.bincount(self.codes)
        return np.asarray(len(self) / (np.count_nonzero(sizes) * sizes[self.codes]))

    @cached_property
    def likelihood(self) -> Likelihood:
        members = self._members.astype(np.float64)
        if len(self.names) == 2:
            return without_times(BINOMIAL, members[1:])
        return without_times(MULTINOMIAL, members)

    def relevance(self, counts: Floats) -> Relevance:
        """The one-way ANOVA F. It needs only each class's sum and the sum of squares, and in a
        bag those are the products of the data with the bag's counts."""
        by_class = (counts[:, None, :] * self._members).reshape(-1, len(self))
        sizes = by_class.sum(axis=1).reshape(len(counts), -1)

        def anova(chunk: Matrix, squared: Matrix) -> tuple[Floats, Floats]:
            squares = weighted_sums(squared, counts)
            return _f_from_sums(weighted_sums(chunk, by_class), squares, sizes), squares

        return anova

    def contrast(self, adjustment: Adjustment) -> ClassContrast:
        return ClassContrast(adjustment, self.names, self._members.T)

    @cached_property
    def scoring(self) -> ClassScoring:
        return ClassScoring(self.names, self.codes)

    def target(self, numeric: bool) -> Any:
        if not numeric:
            return self.codes
        try:
            return np.array([float(name) for name in self.names])[self.codes]
        except ValueError:
            if len(self.names) == 2:
                return self.codes
            raise ValueError(
                f"A regressor needs numbers, and the classes {listing(sorted(self.names))} have no "
                "order. Use a classifier, or name the classes by their numbers."
            ) from None

    def separates(self, values: Floats) -> Flags:
        """Features on which the ranges of no two classes overlap."""
        lows = np.sort([values[members].min(axis=0) for members in self._members], axis=0)
        highs = np.sort([values[members].max(axis=0) for members in self._members], axis=0)
        return np.asarray((lows[1:] > highs[:-1]).all(axis=0))

    @cached_property
    def _members(self) -> Flags:
        """Classes × samples."""
        members: Flags = self.codes == np.arange(len(self.names))[:, None]
        return members


@kernel
def _f_from_sums(sums: Floats, squares: Floats, class_sizes: Floats) -> Floats:
    """Also turns `squares` into sums of squares about the mean, 0 for a constant feature."""
    n_bags, n_classes = class_sizes.shape
    width = squares.shape[1]
    scores = np.zeros((n_bags, width))
    for bag in range(n_bags):
        size = 0.0
        for label in range(n_classes):
            size += class_sizes[bag, label]
        means, between, spread = np.zeros(width), scores[bag], squares[bag]
        for label in range(n_classes):
            class_sums = sums[bag * n_classes + label]
            for j in range(width):
                means[j] += class_sums[j] * (1 / size)
        for label in range(n_classes):
            class_sums, class_size = sums[bag * n_classes + label], class_sizes[bag, label]
            for j in range(width):
                between[j] += class_size * (class_sums[j] * (1 / class_size) - means[j]) ** 2
        freedom = max(size - n_classes, 1) / (n_classes - 1)
        for j in range(width):
            # Each threshold is the rounding error of what it is compared with.
            total = spread[j] - size * means[j] ** 2
            total = total if total > 1e-13 * spread[j] else 0.0
            within = total - between[j]
            ratio = between[j] / within if within > 1e-12 * total else 1e12
            between[j] = freedom * ratio if (total > 0) & (between[j] > 1e-24 * spread[j]) else 0.0
            spread[j] = total
    return scores
