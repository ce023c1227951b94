"""The order in which features enter the path of the elastic net.

Each bag walks a few steps of its path on a working set: the features that are in the model, and
those nearest to entering it. One product then gives the gradients of all features, at all those
steps and in all bags. A step stands if no feature outside the set breaks the optimality conditions.

A path ends on any input. Each round makes a step stand or enlarges the working set, and a step
always stands once the set holds all features, or `MOST_PAST_DEPTH` more than twice the depth.
"""

from collections.abc import Iterator
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Floats, Ints, dense, spans
from stabcore.kernels.compiling import lean_kernel
from stabcore.kernels.likelihood import GAUSSIAN
from stabcore.outcomes import Outcome
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors.base import JobShape, Picker
from stabcore.selectors.identical import share_best
from stabcore.solvers.proximal_newton import TOLERANCE, walk

# glmnet's values of λ for wide data, as shares of the one at which the first feature enters.
GRID = np.geomspace(1, 0.01, 100)[1:]
# Steps between two products, and the features of a working set that are not in the model.
STRIDE, CANDIDATES = 8, 60
# Only copies of one feature enter in such numbers. More of them would change no order.
MOST_PAST_DEPTH = 400


class ElasticNet(Picker):
    """Pick features as they enter the path of a linear, logistic or Cox elastic net."""

    method: Literal["elastic_net"] = "elastic_net"
    l1_ratio: float = Field(default=0.5, ge=0.01, le=1)
    """The lasso's share of the penalty, glmnet's alpha; 1 is the lasso."""

    outcomes: ClassVar[tuple[str, ...]] = ("classes", "continuous", "survival")
    citation: ClassVar[str] = "Zou and Hastie 2005"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        depth = self.n_picks(training.n_features)
        scores = np.zeros((len(bags), training.n_features))
        for span, batch in bags.batches(2 * training.n_features):
            paths = follow(training, batch, self.l1_ratio, depth)
            for row, path in zip(scores[span], paths, strict=True):
                merits = path.merits()
                least = np.partition(merits, -depth)[-depth]
                picks = np.flatnonzero(merits >= least)
                ahead = np.searchsorted(np.sort(-merits[picks]), -merits[picks])
                row[picks] = depth - ahead
        return share_best(training, scores)

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        depth, n = self.n_picks(shape.n_features), shape.n_samples
        solving = 9e-4 + 2e-9 * n * (depth + 20) ** 2 + 1e-9 * depth**3
        return n_bags * shape.n_columns * (solving + 2e-9 * shape.n_values)


class Path:
    """One bag's path. Coefficients are those of features standardised within the bag."""

    def __init__(
        self, outcome: Outcome, weights: Floats, means: Floats, scales: Floats, l1_ratio: float
    ) -> None:
        self.samples = np.flatnonzero(weights)
        whole = len(self.samples) == len(weights)
        self.model = (outcome if whole else outcome.take(self.samples)).likelihood
        self.weights, self.means, self.scales = weights[self.samples], means, scales
        self.l1_ratio, self.l2_ratio = l1_ratio, 1 - l1_ratio
        if self.model.family == GAUSSIAN:
            # glmnet standardises the response too, which rescales the ridge term.
            centred = self.model.targets[0] - self.weights @ self.model.targets[0]
            self.l2_ratio /= float(np.sqrt(self.weights @ centred**2)) or 1
        self.lambdas = np.ones(1)
        self.members: Ints = np.empty(0, dtype=np.int64)
        self.start = np.zeros((1, len(self.model.targets)))
        self.strides: list[tuple[Ints, Floats]] = []
        """The working sets, and the steps that stood: steps × (intercept, members) × columns."""
        self.n_steps = self.n_entered = 0
        self.entries, self.pulls = np.zeros((2, len(means)))

    def advance(self, training: TrainingSet, depth: int) -> Floats:
        """Take the next steps. Returns their residuals, steps × columns × samples."""
        rows = np.empty((1 + len(self.members), len(self.samples)))
        if training.is_sparse:
            columns, places = dense(training.columns[self.members]), np.arange(len(self.members))
        else:
            columns, places = training.columns, self.members
        _standardise(columns, places, self.members, self.samples, self.means, self.scales, rows)
        lambdas = self.lambdas[self.n_steps : self.n_steps + STRIDE]
        penalties = self.l1_ratio * lambdas, self.l2_ratio * lambdas
        self.steps, residuals = walk(self.model, self.weights, rows, *penalties, self.start, depth)
        # What the solver leaves of their sum would swamp the gradient of a nearly constant feature.
        residuals -= residuals.sum(axis=2, keepdims=True) * self.weights
        everyone = np.zeros((*residuals.shape[:2], training.n_samples))
        everyone[:, :, self.samples] = residuals
        return everyone

    def begin(self, gradients: Floats, lambdas: Floats | None) -> None:
        """From the gradients of the model without features."""
        self.pulls = np.abs(gradients[0]).max(axis=0) * self.scales
        largest = self.pulls.max()
        if lambdas is None:
            lambdas = GRID * largest / self.l1_ratio if largest > TOLERANCE else GRID[:0]
        self.lambdas = lambdas
        self._renew(self.steps[0])

    def check(self, gradients: Floats, depth: int) -> None:
        """Keep the steps up to the first at which a feature outside the working set would enter."""
        limits = self.l1_ratio * self.lambdas[self.n_steps :] + TOLERANCE
        if len(self.members) > 2 * depth + MOST_PAST_DEPTH:
            limits[0] = np.inf
        stood = _steps_that_stand(gradients, self.members, self.scales, limits, self.pulls)
        left = len(self.lambdas) - self.n_steps
        self.n_entered += _note_entries(self.steps[:stood], self.members, left, self.entries)
        self.strides.append((self.members, self.steps[:stood]))
        self.n_steps += stood
        if not self.is_over(depth):
            self._renew(self.steps[min(stood, len(self.steps) - 1)], keep_all=not stood)

    def is_over(self, depth: int) -> bool:
        return self.n_entered >= depth or self.n_steps == len(self.lambdas)

    def merits(self) -> Floats:
        """Higher for an earlier step, and within a step for a larger coefficient. Features that
        never entered follow, by the size of their gradients. Rounded, so that equals tie."""
        merits = np.where(self.entries > 0, self.entries, self.pulls / (1 + self.pulls))
        return merits.round(9)

    def _renew(self, coefficients: Floats, keep_all: bool = False) -> None:
        inside = coefficients[1:].any(axis=1) | keep_all
        active, pulls = self.members[inside], np.fmax(self.pulls, 0)
        pulls[active] = -1
        n_others = len(pulls) - len(active)
        n_new = min(max(CANDIDATES, len(active)), n_others)
        least = np.partition(pulls, -n_new)[-n_new] if n_new else np.inf
        new = np.flatnonzero(pulls >= least)
        if len(new) > n_new:
            new = new[np.argsort(-pulls[new], kind="stable")[:n_new]]
        self.members = np.concatenate([active, new])
        self.start = np.zeros((1 + len(self.members), coefficients.shape[1]))
        self.start[0], self.start[1 : 1 + len(active)] = coefficients[0], coefficients[1:][inside]


def follow(
    training: TrainingSet, bags: Bags, l1_ratio: float, depth: int, lambdas: Floats | None = None
) -> list[Path]:
    """Each bag's path over `lambdas`, or glmnet's own, until `depth` features have entered."""
    weights = bags.counts / bags.counts.sum(axis=1, keepdims=True)
    moments = training.moments(weights)
    paths = [Path(bags.outcome, *each, l1_ratio) for each in zip(weights, *moments, strict=True)]
    for path, gradients in _gradients(training, paths, depth):
        path.begin(gradients, lambdas)
    while going := [path for path in paths if not path.is_over(depth)]:
        for path, gradients in _gradients(training, going, depth):
            path.check(gradients, depth)
    return paths


def _gradients(
    training: TrainingSet, paths: list[Path], depth: int
) -> Iterator[tuple[Path, Floats]]:
    """Advance the paths, as many at a time as leave their gradients in the cache.

    Residuals sum to zero, so the features need no centring.
    """
    n_columns, n_steps = paths[0].start.shape[1], min(STRIDE, len(paths[0].lambdas))
    for span in spans(len(paths), n_steps * n_columns * training.n_features, 1 << 18):
        training.checkpoint()
        residuals = [path.advance(training, depth) for path in paths[span]]
        products = training.combine(np.concatenate(residuals).reshape(-1, training.n_samples))
        products = products.reshape(-1, n_columns, training.n_features)
        for path, own in zip(paths[span], residuals, strict=True):
            yield path, products[: len(own)]
            products = products[len(own) :]


@lean_kernel
def _standardise(
    columns: Floats,
    places: Ints,
    members: Ints,
    samples: Ints,
    means: Floats,
    scales: Floats,
    rows: Floats,
) -> None:
    for i in range(len(samples)):
        rows[0, i] = 1.0
    for a in range(len(members)):
        source, mean, scale = columns[places[a]], means[members[a]], scales[members[a]]
        for i in range(len(samples)):
            rows[a + 1, i] = (source[np.uint64(samples[i])] - mean) * scale


@lean_kernel
def _steps_that_stand(
    gradients: Floats, members: Ints, scales: Floats, limits: Floats, pulls: Floats
) -> int:
    """`pulls` receives the sizes of the gradients at the first step that falls, or the last."""
    for step in range(len(gradients)):
        limit, n_over = limits[step], 0
        for j in range(len(pulls)):
            pulls[j] = abs(gradients[step, 0, j]) * scales[j]
        for c in range(1, gradients.shape[1]):
            for j in range(len(pulls)):
                pull = abs(gradients[step, c, j]) * scales[j]
                pulls[j] = pull if pull > pulls[j] else pulls[j]
        for j in range(len(pulls)):
            n_over += pulls[j] > limit
        for a in range(len(members)):
            n_over -= pulls[members[a]] > limit
        if n_over:
            return step
    return len(gradients)


@lean_kernel
def _note_entries(steps: Floats, members: Ints, n_left: int, entries: Floats) -> int:
    n_entered = 0
    for step in range(len(steps)):
        for a in range(len(members)):
            size = 0.0
            for c in range(steps.shape[2]):
                size += abs(steps[step, a + 1, c])
            if size > 0 and entries[members[a]] == 0:
                entries[members[a]] = n_left - step + size / (1 + size)
                n_entered += 1
    return n_entered
