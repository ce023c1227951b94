"""Relief and ReliefF: features that differ between near misses and agree between near hits.

A feature's weight is a sum over pairs of samples of (pair weight) · |difference in the feature|.
One distance matrix gives the neighbours in every bag, and then the weights of all bags take one
pass over the features.
"""

from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from stabcore.kernels.arrays import Flags, Floats, Ints, spans
from stabcore.kernels.compiling import inner_kernel, lean_kernel
from stabcore.kernels.randomness import stream
from stabcore.sampling.bags import Bags
from stabcore.sampling.training import TrainingSet
from stabcore.selectors import manhattan
from stabcore.selectors.base import JobShape, Selector

# A default study takes as many probes as keep its distances to this number, and no fewer than so.
USUAL_DISTANCES, FEWEST_USUAL_PROBES = 4_500_000, 500


class NeighborBased(Selector):
    probes: int | None = Field(default=None, ge=10)
    """Take only this many samples, drawn at random, as probes. All samples can be neighbours."""

    def usual_with(self, n_samples: int) -> Self:
        probes = max(FEWEST_USUAL_PROBES, USUAL_DISTANCES // n_samples)
        return self.model_copy(update={"probes": probes} if probes < n_samples else {})

    def seconds(self, shape: JobShape, n_bags: int) -> float:
        n, d = shape.n_samples, shape.n_features / (30 if shape.binary else 1)
        probes = self._n_probes(n)
        pairs = probes * min(n / 2, 15) * (1 if n_bags == 1 else 0.45 * n_bags)
        searching = 4e-9 * n_bags * probes * (n + 200)
        return 2e-4 + d * (1e-9 * n + 1.5e-11 * probes * n + 5e-11 * pairs) + searching

    def working_bytes(self, shape: JobShape) -> int:
        return 17 * self._n_probes(shape.n_samples) * shape.n_samples

    def _n_probes(self, n_samples: int) -> int:
        return min(self.probes or n_samples, n_samples)

    def _weights(self, training: TrainingSet, bags: Bags, n_neighbors: int) -> Floats:
        n = training.n_samples
        probes, distances = training.shared(
            ("distances", self._n_probes(n)), lambda: _probed(training, self._n_probes(n))
        )
        by_class = np.argsort(bags.labels, kind="stable")
        class_starts = np.searchsorted(bags.labels[by_class], np.arange(bags.n_classes + 1))
        slots = np.full(n, -1)
        slots[probes] = np.arange(len(probes))
        shares = bags.counts / np.maximum(bags.counts[:, probes].sum(axis=1, keepdims=True), 1)
        rings = np.zeros((3, len(probes), bags.n_classes, len(bags)))
        used = np.zeros(distances.shape, dtype=bool)
        sizes = bags.class_sizes, bags.counts.sum(axis=1)
        classes = bags.labels, by_class, class_starts, bags.counts.take(by_class, axis=1), *sizes
        work = np.empty(n), np.empty(n_neighbors)
        _neighborhoods(distances, probes, slots, bags.counts, shares, *classes, *work, rings, used)
        rows, others = np.divmod(np.flatnonzero(used), n)
        scores = np.zeros((len(bags), training.n_features))
        for span in spans(len(rows), len(bags), 1 << 21):
            pair = probes[rows[span]], others[span]
            weights = np.zeros((len(pair[0]), len(bags)))
            _weigh_pairs(*pair, slots, distances, bags.labels, bags.counts, rings, weights)
            manhattan.add_differences(training, *pair, weights, scores)
        # Hits and misses cancel, so the error is absolute: without this, zeros would not tie.
        return np.round(scores, 12, out=scores)


class ReliefF(NeighborBased):
    """Every sample is a probe, with its nearest hits and the nearest misses of each other class."""

    method: Literal["relieff"] = "relieff"
    neighbors: int = Field(default=10, ge=1, le=1000)
    """Neighbours to take from each class; a smaller class gives those that it has."""

    citation: ClassVar[str] = "Robnik-Šikonja and Kononenko 2003"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        return self._weights(training, bags, self.neighbors)


class Relief(NeighborBased):
    """ReliefF with the one nearest hit and the one nearest miss."""

    method: Literal["relief"] = "relief"

    citation: ClassVar[str] = "Kira and Rendell 1992"

    def score(self, training: TrainingSet, bags: Bags) -> Floats:
        return self._weights(training, bags, 1)


def _probed(training: TrainingSet, n_probes: int) -> tuple[Ints, Floats]:
    """The probes, and their distances from all samples."""
    rng = stream(training.seed, "probes", *training.key)
    probes = np.sort(rng.permutation(training.n_samples)[:n_probes])
    return probes, manhattan.distances(training, probes)


@lean_kernel
def _neighborhoods(
    distances: Floats,
    probes: Ints,
    slots: Ints,
    counts: Floats,
    shares: Floats,
    labels: Ints,
    by_class: Ints,
    class_starts: Ints,
    sorted_counts: Floats,
    class_sizes: Floats,
    sizes: Floats,
    row: Floats,
    nearest: Floats,
    rings: Floats,
    used: Flags,
) -> None:
    """Describe the neighbours of each (probe, class, bag), and mark the pairs that any bag uses.

    `rings` receives three numbers: the distance of the last neighbour, the weight of each copy of a
    sample that is nearer, and that of each one at exactly that distance: they share the places
    left. `slots` has each sample's place among the probes, or −1.
    """
    for slot in range(len(probes)):
        probe = probes[slot]
        own = labels[probe]
        for place in range(len(row)):
            # The probe is no neighbour of itself, though its copies are.
            row[place] = distances[slot, by_class[place]] if by_class[place] != probe else np.inf
        for label in range(class_sizes.shape[1]):
            start, stop = class_starts[label], class_starts[label + 1]
            candidates, farthest = row[start:stop], -1.0
            for bag in range(len(counts)):
                copies, offered = counts[bag, probe], class_sizes[bag, label] - (label == own)
                places = offered if offered < len(nearest) else len(nearest)
                open_places = np.int64(places - (copies - 1) * (label == own))
                if copies == 0 or open_places <= 0:
                    continue
                held = sorted_counts[bag, start:stop]
                last = _last_distance(candidates, held, nearest[:open_places])
                nearer, tied = 0.0, 0.0
                for i in range(len(held)):
                    nearer += held[i] * (candidates[i] < last)
                    tied += held[i] * (candidates[i] == last)
                prior = class_sizes[bag, label] / (sizes[bag] - class_sizes[bag, own])
                weight = (-1.0 if label == own else prior) * shares[bag, probe] / places
                rings[0, slot, label, bag], rings[1, slot, label, bag] = last, weight
                rings[2, slot, label, bag] = weight * (open_places - nearer) / tied
                farthest = last if last > farthest else farthest
            for i in range(len(candidates)):
                if candidates[i] <= farthest and candidates[i] > 0:
                    other = by_class[start + i]
                    if 0 <= slots[other] < slot:
                        used[slots[other], probe] = True
                    else:
                        used[slot, other] = True


@inner_kernel
def _last_distance(distances: Floats, copies: Floats, nearest: Floats) -> float:
    """The distance that fills the last place of `nearest`, copies counted."""
    last = len(nearest) - 1
    for place in range(len(nearest)):
        nearest[place] = np.inf
    for i in range(len(distances)):
        if distances[i] < nearest[last]:
            for _ in range(np.int64(copies[i])):
                # An insertion without branches, which could not be predicted.
                moving = distances[i]
                for place in range(len(nearest)):
                    held = nearest[place]
                    nearest[place] = moving if moving < held else held
                    moving = held if moving < held else moving
    return nearest[last]  # type: ignore[no-any-return]


@lean_kernel
def _weigh_pairs(
    first: Ints,
    second: Ints,
    slots: Ints,
    distances: Floats,
    labels: Ints,
    counts: Floats,
    rings: Floats,
    weights: Floats,
) -> None:
    """Pairs × bags: what each of the two, as a probe, gives the other."""
    for pair in range(len(first)):
        distance = distances[slots[first[pair]], second[pair]]
        for probe, other in ((first[pair], second[pair]), (second[pair], first[pair])):
            slot, label = slots[probe], labels[other]
            for bag in range(len(counts) if slot >= 0 else 0):
                last = rings[0, slot, label, bag]
                weight = rings[1, slot, label, bag] * (distance < last)
                weight += rings[2, slot, label, bag] * (distance == last)
                weights[pair, bag] += weight * counts[bag, other]
