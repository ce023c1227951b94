"""Two or more classes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import logsumexp, softmax

from stabcore.base.errors import InputError
from stabcore.base.model import listing
from stabcore.kernels.arrays import Flags, Floats, Ints, Matrix, weighted_sums
from stabcore.kernels.compiling import kernel
from stabcore.kernels.likelihood import BINOMIAL, MULTINOMIAL, Likelihood, without_times
from stabcore.kernels.ranking import mid_ranks
from stabcore.outcomes.adjustment import Adjustment
from stabcore.outcomes.base import (
    INTERVAL,
    Effects,
    Group,
    Outcome,
    Relevance,
    Score,
    Texts,
    Wording,
    regress,
)
from stabcore.outcomes.calibration import platt

ACCURACY = Score("accuracy", "accuracy")
BALANCED_ACCURACY = Score("balanced_accuracy", "balanced accuracy")
AUC = Score("auc", "AUC")


@dataclass(frozen=True, eq=False)
class Classes(Outcome):
    """Sample i is in the class `names[codes[i]]`. Predictions have a column for each class."""

    names: list[str]
    codes: Ints

    kind = "classes"
    roles = ("label",)
    scores = (ACCURACY, BALANCED_ACCURACY, AUC)
    performance = AUC
    wording = Wording(
        noun="the class",
        effect="difference in means",
        standardized_effect="difference in SDs",
        test="a moderated t- or F-test (Smyth 2004)",
        model="ridge logistic regression",
    )
    usual_predictors = ("ridge", "svm", "knn")
    usual_selectors = (
        *("f_statistic", "relieff", "mrmr", "svm", "svm_rfe"),
        *("moderated_t", "elastic_net"),
    )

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
    def class_names(self) -> list[str]:
        return self.names

    @property
    def sides(self) -> list[str]:
        return self.names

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

    def assess(self, predictions: Floats) -> Floats:
        figures = np.full((len(predictions), len(self.scores)), np.nan)
        if not len(self):
            return figures
        present = np.unique(self.codes)
        members = self._members[present]
        sizes = members.sum(axis=1)
        right = predictions.argmax(axis=2) == self.codes
        figures[:, 0] = right.mean(axis=1)
        figures[:, 1] = (right.astype(np.float64) @ members.T / sizes).mean(axis=1)
        if len(present) > 1:
            # Mann and Whitney's U, for each class against the rest. Rounding drops tie-breakers.
            support = -predictions[:, :, present].round(8).transpose(0, 2, 1)
            ranks = mid_ranks(np.ascontiguousarray(support).reshape(-1, len(self)))
            rank_sums = (ranks.reshape(support.shape) * members).sum(axis=2)
            wins = rank_sums - sizes * (sizes + 1) / 2
            figures[:, 2] = (wins / (sizes * (len(self) - sizes))).mean(axis=1)
        return figures

    def tally(self, rows: Ints, predictions: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Pairs of a class's sample and another sample, and those in the right order."""
        sides = range(len(self.names)) if len(self.names) > 2 else [1]
        wins = np.empty((len(weights), len(predictions), len(sides)))
        pairs = np.empty((len(weights), 1, len(sides)))
        for part, code in enumerate(sides):
            inside = self.codes[rows] == code
            own, others = weights[:, inside], weights[:, ~inside]
            pairs[:, 0, part] = own.sum(axis=1) * others.sum(axis=1)
            support = predictions[:, :, code].round(8)
            ahead = (1 + np.sign(support[:, inside, None] - support[:, None, ~inside])) / 2
            wins[:, :, part] = np.vecdot(own @ ahead, others).T
        return wins, pairs

    def contrasts(self, adjustment: Adjustment) -> Floats:
        return self._members.T.astype(np.float64)

    def effects(self, adjustment: Adjustment) -> Callable[[Floats], Effects]:
        """Each class against the rest: for the highest class, and for the one that stands apart."""
        members = self.contrasts(adjustment)
        contrasts, shares = adjustment.residuals(members), members.mean(axis=0)
        # A class that is the whole of its batch leaves only rounding.
        contrasts[:, np.linalg.norm(contrasts, axis=0) < 1e-7] = 0
        inverse, lengths = np.linalg.pinv(contrasts, 1e-7), np.linalg.norm(contrasts, axis=0)
        freedom = max(1, adjustment.freedom - 1)

        def of(values: Floats) -> Effects:
            residuals, each = adjustment.residuals(values), np.arange(values.shape[1])
            residuals[:, np.abs(residuals).max(axis=0) <= 1e-12 * np.abs(values).max(axis=0)] = 0
            offsets = inverse @ residuals
            means = values.mean(axis=0) + offsets - shares @ offsets
            gaps, spreads = regress(contrasts, residuals, freedom)
            gaps = np.nan_to_num(gaps)
            hedges = (1 - 3 / (4 * freedom - 1)) * gaps / spreads
            highest = apart = means.argmax(axis=0)
            if len(self.names) > 2:
                apart = (np.abs(gaps) * lengths[:, None]).argmax(axis=0)
            return {
                "higher_in": highest,
                "mean_difference": gaps[highest, each],
                "effect_size": hedges[highest, each],
                "stands_apart": apart,
                "effect": gaps[apart, each],
                "standardized_effect": hedges[apart, each],
                "class_means": means.T,
            }

        return of

    def intervals(self, adjustment: Adjustment, values: Floats, sides: Ints) -> Floats:
        contrasts = adjustment.residuals(self.contrasts(adjustment))
        freedom, each = max(1, adjustment.freedom - 1), np.arange(len(sides))
        gaps, spreads = regress(contrasts, adjustment.residuals(values), freedom)
        hedges = ((1 - 3 / (4 * freedom - 1)) * gaps / spreads)[sides, each]
        lengths = np.maximum((contrasts**2).sum(axis=0), 1e-300)[sides]
        return np.asarray(hedges + INTERVAL * np.sqrt(1 / lengths + hedges**2 / (2 * freedom)))

    def detectable(self, correlation: float) -> str:
        share = np.bincount(self.codes).max() / len(self)
        gap = correlation / np.sqrt((1 - correlation**2) * share * (1 - share))
        return f"a difference of about {gap:.1f} standard deviations between classes"

    def predictions(self, linear: Floats) -> Floats:
        """Log odds, up to a constant for each sample."""
        if len(self.names) == 2:
            return np.concatenate([-linear, linear], axis=-1) / 2
        top = linear.max(axis=-1, keepdims=True)
        return np.asarray(linear - top - np.log(np.exp(linear - top).sum(axis=-1, keepdims=True)))

    def calibrated(self, coefficients: Floats, tested: Any, predictions: Floats) -> Floats:
        """The columns are in the classes' alphabetical order. Of two, the second is given."""
        slope, intercepts = platt(predictions, tested.codes, np.bincount(self.codes))
        by_class = slope * (
            self.predictions(coefficients) if len(self.names) == 2 else coefficients
        )
        by_class[0] += intercepts
        by_class = by_class[:, np.argsort(self.names)]
        return np.diff(by_class) if len(self.names) == 2 else by_class

    @staticmethod
    def read_out(linear: Floats, classes: list[str]) -> list[dict[str, Any]]:
        logits = linear if len(classes) > 2 else np.hstack([np.zeros_like(linear), linear])
        ordered = np.sort(logits, axis=1)
        scores = (
            ordered[:, -1] - logsumexp(ordered[:, :-1], axis=1)
            if len(classes) > 2
            else linear[:, 0]
        )
        return [
            {
                "score": score,
                "predicted": classes[int(np.argmax(shares))],
                "probabilities": dict(zip(classes, shares, strict=True)),
            }
            for score, shares in zip(scores.tolist(), softmax(logits, axis=1).tolist(), strict=True)
        ]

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
