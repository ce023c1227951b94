"""New cohorts like the pilot, with its effect sizes shrunk to what it really shows.

A feature's values are drawn from its values in the pilot, so counts stay counts and 0/1 stays 0/1.
Its effect θ tilts that draw: a class takes the value x with weight σ(θx + b), as in a logistic
regression of the class on x. The distribution of θ over the features is fitted by maximum
likelihood (empirical Bayes), and each simulated world draws every θ from its posterior. A Gaussian
copula with the pilot's strong principal components carries the correlations.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, ndtri

from stabcore.data.dataset import Dataset
from stabcore.data.design import Design
from stabcore.data.samples import Samples
from stabcore.data.view import DataView
from stabcore.kernels.arrays import Arrays, Flags, Floats, Ints, Matrix, Singles, spans
from stabcore.kernels.compiling import kernel
from stabcore.kernels.randomness import stream
from stabcore.preprocessing import Pipeline, Preprocessing
from stabcore.solvers.svm import one_against_rest

# Candidate effects in standard errors: fine near zero, and out to ±9.
GRID = np.sinh(np.linspace(-3.6, 3.6, 41)) / 2
EM_STEPS = 300
CHUNK_WIDTH = 256
HELD_CELLS = 1 << 22
FITTED = tuple(f"simulation/{name}" for name in ("posteriors", "intercepts", "loadings"))


class _Pilot:
    """The pilot's features in chunks, by name, so that the file's column order changes no draw."""

    def __init__(self, whole: Pipeline) -> None:
        self.whole, self.outcome = whole, whole.data.samples.outcome
        self.features = np.argsort(whole.data.name_hashes)
        self.chunks = list(spans(len(self.features), 1, CHUNK_WIDTH))
        self.in_class = one_against_rest(self.outcome.strata, len(self.outcome.groups)) > 0
        shares = self.in_class.mean(axis=1, keepdims=True)
        self.effects = GRID / np.sqrt(len(self.outcome) * shares * (1 - shares))

    def rows(self, chunk: slice) -> Floats:
        """Features × samples."""
        return self.whole.fit(self.features[chunk]).values.T

    def residuals(self, chunk: slice) -> Floats:
        """Samples × features, less the class means, each feature of length 1."""
        fitted = self.whole.fit(self.features[chunk])
        fitted.scale(self.whole.stays_sparse)
        values = fitted.values
        for group in self.outcome.groups:
            values[group.members] -= values[group.members].mean(axis=0)
        lengths = np.linalg.norm(values, axis=0)
        return values / np.where(lengths > 1e-9, lengths, np.inf)


def fit_simulation(whole: Pipeline, checkpoint: Callable[[], None] = lambda: None) -> Arrays:
    """The arrays that a `Simulator` draws from."""
    pilot = _Pilot(whole)
    posteriors, intercepts = _fit_effects(pilot, checkpoint)
    return dict(zip(FITTED, (posteriors, intercepts, _fit_factors(pilot)), strict=True))


def _fit_effects(pilot: _Pilot, checkpoint: Callable[[], None]) -> tuple[Singles, Singles]:
    """Problems × features × effects: the cumulative posterior, and each effect's intercept."""
    shape = (len(pilot.in_class), len(pilot.features), len(GRID))
    posteriors, intercepts = np.empty((2, *shape), dtype=np.float32)
    varies = np.empty(len(pilot.features), dtype=bool)
    for chunk in pilot.chunks:
        checkpoint()
        x = _damped(pilot.rows(chunk)).astype(np.float32)
        varies[chunk] = x.any(axis=1)
        for problem, in_class in enumerate(pilot.in_class):
            fit = _likelihoods(x, in_class, pilot.effects[problem])
            posteriors[problem, chunk], intercepts[problem, chunk] = fit
    for likelihoods in posteriors:
        checkpoint()
        likelihoods *= _prior(likelihoods[varies])
        np.cumsum(likelihoods, axis=1, out=likelihoods)
        likelihoods /= likelihoods[:, -1:]
    return posteriors, intercepts


def _fit_factors(pilot: _Pilot) -> Floats:
    """The loadings of the components that stand out from the Marchenko-Pastur bulk of noise."""
    n = len(pilot.outcome)
    gram = np.zeros((n, n))
    for chunk in pilot.chunks:
        residuals = pilot.residuals(chunk)
        gram += residuals @ residuals.T
    variances, components = np.linalg.eigh(gram)
    ratio = np.trace(gram) / n
    strong = variances > (1 + np.sqrt(ratio)) ** 2
    scaled = components[:, strong] * np.sqrt(1 - (1 + ratio) / variances[strong])
    # An eigenvector's sign is arbitrary, and would otherwise be left to rounding.
    scaled *= np.sign(np.cos(np.arange(n)) @ scaled)
    loadings = np.hstack([scaled.T @ pilot.residuals(chunk) for chunk in pilot.chunks])
    loadings /= np.sqrt(np.maximum((loadings**2).sum(axis=0) + 0.05, 1))
    return loadings


class Simulator:
    def __init__(
        self, whole: Pipeline, fit: Arrays, seed: int, checkpoint: Callable[[], None] = lambda: None
    ) -> None:
        self._pilot, self._seed, self._checkpoint = _Pilot(whole), seed, checkpoint
        self._posteriors, self._intercepts, self._loadings = (fit[name] for name in FITTED)
        self._held: dict[tuple[int, int], tuple[Floats, Floats]] = {}

    def cohort(self, world: int, number: int, size: int) -> Pipeline:
        """Its first m samples are the cohort that a size of m would give, and keep the balance."""
        pilot, data = self._pilot, self._pilot.whole.data
        outcome = pilot.outcome.take(np.resize(_interleaved(pilot.outcome.strata), size))
        factors = stream(self._seed, "factors", world, number).standard_normal(
            (size, len(self._loadings))
        )
        pieces: list[Matrix] = []
        values = np.empty((size, 0 if pilot.whole.stays_sparse else len(pilot.features)))
        for chunk in pilot.chunks:
            self._checkpoint()
            loadings = self._loadings[:, chunk]
            rng = stream(self._seed, "noise", world, number, chunk.start)
            latent = rng.standard_normal((size, loadings.shape[1]))
            latent *= np.sqrt(1 - (loadings**2).sum(axis=0))
            latent += factors @ loadings
            _look_up(latent, outcome.strata, *self._held_quantiles(world, chunk))
            if pilot.whole.stays_sparse:
                pieces.append(sparse.csr_array(latent))
            else:
                values[:, chunk] = latent
        features = [data.features[feature] for feature in pilot.features]
        filled = {"n_features": len(features), "n_missing": 0, "binary": pilot.whole.binary}
        known = {"features": features, "blocks": [data.outline.blocks[0].model_copy(update=filled)]}
        matrix = sparse.hstack(pieces, format="csr") if pieces else values
        cohort = DataView(
            Dataset(data.outline.model_copy(update=known), matrix),
            Samples(outcome, Design.empty(size)),
        )
        cohort.name_hashes = data.name_hashes[pilot.features]
        # The other steps are in the values already.
        return Pipeline(Preprocessing(variance_filter=pilot.whole.settings.variance_filter), cohort)

    def _held_quantiles(self, world: int, chunk: slice) -> tuple[Floats, Floats]:
        """A world's cohorts share them, where they are small enough to hold."""
        key, pilot = (world, chunk.start), self._pilot
        found = self._held.get(key) or self._quantiles(world, chunk)
        if len(pilot.features) * found[1][:, 0].size <= HELD_CELLS:
            self._held[key] = found
        return found

    def _quantiles(self, world: int, chunk: slice) -> tuple[Floats, Floats]:
        """Each feature's sorted values, and each class's normal cut points between them."""
        values = self._pilot.rows(chunk).copy()
        values.sort(axis=1)
        posteriors = self._posteriors[:, chunk]
        uniforms = stream(self._seed, "effects", world, chunk.start).random(posteriors.shape[:2])
        drawn = (posteriors < uniforms[..., None]).sum(axis=2)
        effects = np.take_along_axis(self._pilot.effects, drawn, axis=1)[..., None]
        intercepts = np.take_along_axis(self._intercepts[:, chunk], drawn[..., None], axis=2)
        logits = effects * _damped(values) + intercepts
        weights = expit(np.concatenate([-logits, logits]) if len(logits) == 1 else logits)
        cumulative = np.cumsum(weights + 1e-300, axis=2)
        return values, np.ascontiguousarray(ndtri(cumulative / cumulative[..., -1:]))


def _damped(rows: Floats) -> Floats:
    """Standardise each row, times its correlation with a normal variable of the same ranks.

    That is how much of an effect on the normal scale shows in it. So a rare 0/1 feature can have
    an effect as strong as a common one's, and yet be hard to see.
    """
    n = rows.shape[1]
    centred = rows - rows.mean(axis=1, keepdims=True)
    spreads = np.where(np.ptp(rows, axis=1) > 0, centred.std(axis=1), np.inf)
    standard: Floats = centred / spreads[:, None]
    correlations = np.sort(standard, axis=1) @ ndtri((np.arange(n) + 0.5) / n) / n
    standard *= correlations[:, None]
    return standard


def _likelihoods(x: Singles, in_class: Flags, effects: Floats) -> tuple[Floats, Floats]:
    """Features × effects: the relative logistic likelihood, and the intercept that maximises it."""
    logs, intercepts = np.empty((2, len(x), len(effects)))
    middle, signs = len(effects) // 2, np.where(in_class, -1, 1).astype(np.float32)
    # Outward from no effect, so that each intercept starts near its optimum.
    for steps in (range(middle, len(effects)), range(middle - 1, -1, -1)):
        intercept = np.full((len(x), 1), logit(in_class.mean()), dtype=np.float32)
        for step in steps:
            slopes = np.float32(effects[step]) * x
            for _ in range(2):
                halves = np.tanh((slopes + intercept) / 2)
                excess = (halves.sum(axis=1) + signs.sum()) / 2
                curvature = (x.shape[1] - np.vecdot(halves, halves)) / 4
                intercept -= np.clip(excess / (curvature + 1e-3), -1, 1)[:, None]
            losses = np.log(1 + np.exp(np.minimum(signs * (slopes + intercept), 60)))
            logs[:, step], intercepts[:, step] = -losses.sum(axis=1), intercept[:, 0]
    # The floor keeps single precision clear of subnormal numbers, which are slow.
    return np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -30)), intercepts


def _prior(likelihoods: Singles) -> Singles:
    """The mixture over the grid that best explains all features, by EM from a Laplace start."""
    prior: Singles = np.exp(-np.abs(GRID)).astype(np.float32)
    for _ in range(EM_STEPS if len(likelihoods) else 0):
        prior *= (1 / (likelihoods @ prior)) @ likelihoods / len(likelihoods)
        np.maximum(prior, 1e-15, out=prior)
    return prior


def _interleaved(labels: Ints) -> Ints:
    """The samples in an order in which every prefix has the classes nearly in proportion."""
    places = np.concatenate([(np.arange(size) + 0.5) / size for size in np.bincount(labels)])
    return np.argsort(labels, kind="stable")[np.argsort(places, kind="stable")]


@kernel
def _look_up(latent: Floats, labels: Ints, values: Floats, cuts: Floats) -> None:
    """Overwrite each normal draw with the value at that quantile of its sample's class."""
    places, draws = np.empty(len(latent), dtype=np.int64), np.empty(len(latent))
    for j in range(latent.shape[1]):
        for i in range(len(latent)):
            places[i], draws[i] = 0, latent[i, j]
        # All samples take each step of their bisections together, so no load waits for another.
        length = values.shape[1]
        while length > 1:
            half = length // 2
            for i in range(len(latent)):
                cut = cuts[np.uint64(labels[i]), j, np.uint64(places[i] + half - 1)]
                places[i] += half * (cut < draws[i])
            length -= half
        for i in range(len(latent)):
            latent[i, j] = values[j, np.uint64(places[i])]
