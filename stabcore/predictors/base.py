"""What a predictor is, and what it is handed."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.blas import dgemm

from stabcore.data.view import DataView
from stabcore.kernels.arrays import Floats, Ints, spans
from stabcore.outcomes.base import Outcome
from stabcore.outcomes.scoring import Score
from stabcore.preprocessing.residualization import Restoration
from stabcore.preprocessing.scaling import standardize
from stabcore.sampling.training import TrainingSet


@dataclass(eq=False)
class Lists:
    """The training and the test samples on the first k features, for each k in `sizes`."""

    train: Floats
    """Features × samples."""
    test: Floats
    sizes: list[int]

    @classmethod
    def of_top(
        cls, training: TrainingSet, positions: Ints, sizes: list[int], source: DataView, rows: Ints
    ) -> "Lists":
        train, test = training.project(source, rows, positions[: sizes[-1]])
        return cls(np.ascontiguousarray(train), np.ascontiguousarray(test), sizes)

    def restored(self, restoration: Restoration | None) -> "Lists":
        """With the outcome's part of what the adjustment took out put back."""
        if not restoration:
            return self
        return type(self)(*restoration.apply(self.train, self.test), self.sizes)

    def after(self, other: "Lists") -> "Lists":
        """With all the features of `other` at the start of each list."""
        train, test = np.vstack([other.train, self.train]), np.vstack([other.test, self.test])
        return Lists(train, test, [len(other.train) + size for size in self.sizes])

    def grams(self) -> Iterator[Floats]:
        """For each list, the training samples' dot products. Each overwrites the one before."""
        gram = np.zeros((self.train.shape[1],) * 2, order="F")
        for start, stop in pairwise([0, *self.sizes]):
            if (added := self.train[start:stop].T).size:
                gram = dgemm(1, added, added, 1, gram, trans_b=True, overwrite_c=True)
            yield gram.T

    def scores(self, at: int, duals: Floats) -> Floats:
        """On one list, the test samples' products with weighted sums of the training samples."""
        k = self.sizes[at]
        return self.test[:k].T @ (self.train[:k] @ duals.T)

    def distances(self) -> Iterator[Floats]:
        """For each list, test × training samples: squared, less the test sample's own square."""
        found = np.zeros((self.test.shape[1], self.train.shape[1]))
        for start, stop in pairwise([0, *self.sizes]):
            added = self.train[start:stop]
            found += (added**2).sum(axis=0) - 2 * self.test[start:stop].T @ added
            yield found

    @cached_property
    def centred(self) -> tuple[Floats, Floats]:
        """Features × samples, each feature with the training mean 0 and variance 1."""
        means, spreads = standardize(train := self.train.copy())
        return train, (self.test - means) / spreads


class FewFeatures(Lists):
    """All features, where they are fewer than the samples. As in `DotProducts`, they are centred
    and keep their scale."""

    @cached_property
    def centred(self) -> tuple[Floats, Floats]:
        means = self.train.mean(axis=1, keepdims=True)
        return self.train - means, self.test - means


class DotProducts(Lists):
    """One list, held as dot products, so that it is no larger for a million features."""

    def __init__(self, training: TrainingSet, source: DataView, rows: Ints) -> None:
        self.sizes = [training.n_samples]
        gram = training.gram if training.is_for_models else np.zeros((training.n_samples,) * 2)
        cross = np.zeros((len(rows), training.n_samples))
        for span in spans(training.n_features, 1, 2048):
            training.checkpoint()
            train, test = training.project(source, rows, span)
            cross += test.T @ train
            if not training.is_for_models:
                gram += train.T @ train
        self.gram, self.cross = gram, cross

    def grams(self) -> Iterator[Floats]:
        yield self.gram

    def scores(self, at: int, duals: Floats) -> Floats:
        return self.cross @ duals.T

    def distances(self) -> Iterator[Floats]:
        yield np.diagonal(self.gram) - 2 * self.cross

    def restored(self, restoration: Restoration | None) -> Lists:
        """It is linear in the samples, so it can be applied to each side of their products."""
        if not restoration:
            return self
        gram, cross = (each.T for each in restoration.apply(self.gram, self.cross.T))
        other = copy(self)
        vars(other).pop("centred", None)
        other.gram, other.cross = restoration.to_training(gram), restoration.to_training(cross)
        return other

    @cached_property
    def centred(self) -> tuple[Floats, Floats]:
        """Features that have the same dot products, from a Cholesky factor."""
        gram, cross, means = self.gram, self.cross, self.gram.mean(axis=0)
        gram, cross = (m - means - m.mean(axis=1)[:, None] + means.mean() for m in (gram, cross))
        gram[np.diag_indices_from(gram)] += 1e-9 * (np.trace(gram) + means.mean() + 1)
        upper = cholesky(gram, check_finite=False)
        test = solve_triangular(upper, cross.T, trans="T", check_finite=False)
        return np.ascontiguousarray(upper), test


def all_features(training: TrainingSet, source: DataView, rows: Ints) -> Lists:
    if not 0 < (n_features := training.n_features) < training.n_samples:
        return DotProducts(training, source, rows)
    return FewFeatures.of_top(training, np.arange(n_features), [n_features], source, rows)


@dataclass(frozen=True)
class Predictor:
    name: str
    description: str
    """As it stands in a sentence."""
    outcomes: tuple[str, ...]
    predict: Callable[[Lists, Outcome, Floats], Floats]
    """From the training samples' outcome and weights to lists × test samples × columns."""
    prefix: str
    """What the names of its metrics start with."""
    seconds: Callable[[int, int, int], float]
    """A rough CPU time for one list, from the training samples, its features and its columns."""

    def metric(self, score: Score) -> str:
        return self.prefix + score.name
