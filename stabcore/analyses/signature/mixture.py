"""Find the classes in a new site's scores, by a mixture of normals with the study's as its prior.

The site's scores are taken to be `offset + scale · (gap · class centre + noise)`, with the study's
centres and noise. The posterior is summed over a grid of the classes' shares and of `gap`.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax
from scipy.stats import qmc

from stabcore.base.signature import Expected
from stabcore.kernels.arrays import Floats, Ints

# The share of the study's gap between the classes that is left at another site.
GAPS, USUAL_GAP, GAP_SPREAD = np.linspace(0.1, 1.6, 11), 0.75, 0.3
# Of the Dirichlet prior for the shares, and the samples that the prior for the scale is worth.
EVENNESS, SCALE_PRIOR = 2.5, 4
ROUNDS, MOST_SAMPLES = 6, 1000


class Anchor(NamedTuple):
    """Where the study's own steps put the batch, which tells its shares if it has hardly moved."""

    mean: Floats
    """Of its linear predictors."""
    variance: float
    """Of that mean about the truth, in variances within a class."""


class Mixture(NamedTuple):
    slopes: Floats
    """Linear predictors × classes. With `intercepts`, they give the log odds for an even mix."""
    intercepts: Floats
    shares: Floats
    gap: float
    centres: Floats
    """Classes × linear predictors."""
    covariance: Floats


def mixture_of(expected: Expected, linear: Floats, codes: Ints, anchor: Anchor | None) -> Mixture:
    """`codes` has each sample's class, or −1 where that is not known."""
    n_classes, origin = len(expected.score_means), np.mean(expected.score_means, axis=0)
    sizes, axes = np.linalg.eigh(expected.score_covariance)
    sizes, axes = (
        np.maximum(sizes[1 - n_classes :], 1e-6 * sizes[-1] + 1e-12),
        axes[:, 1 - n_classes :],
    )
    whiten, centres = axes / np.sqrt(sizes), (expected.score_means - origin) @ axes / np.sqrt(sizes)
    stride = -(-len(linear) // MOST_SAMPLES)
    rows = np.flatnonzero((codes >= 0) | (np.arange(len(codes)) % stride == 0))
    scores, codes = linear[rows] @ whiten, codes[rows]

    mixes = _mixes(n_classes) if (codes < 0).any() else np.ones((1, n_classes))
    shares, gaps = np.repeat(mixes, len(GAPS), axis=0), np.tile(GAPS, len(mixes))
    means = gaps[:, None, None] * centres
    is_known = codes[:, None] >= 0
    priors = np.where(is_known, codes[:, None] == np.arange(n_classes), shares[:, None])
    offsets, scales, members, evidence = _fitted(scores, means, priors)
    evidence += (EVENNESS - 1) * np.log(shares).sum(axis=1)
    evidence -= ((gaps - USUAL_GAP) / GAP_SPREAD) ** 2 / 2
    if anchor:
        missed = (anchor.mean - origin) @ whiten - priors.mean(axis=1) @ centres
        # With heavy tails, since a batch may have moved along the classes alone.
        evidence -= 4 * np.log1p((missed**2).sum(axis=1) / (7 * anchor.variance))
    posterior = softmax(evidence)

    # Log odds are linear about the point midway between the classes, which is the offset.
    middle, slopes = posterior @ offsets, np.tensordot(posterior / scales, means, 1)
    intercepts = -posterior @ (means**2).sum(axis=2) / 2 - slopes @ middle
    doubt = posterior @ (((offsets - middle) / scales[:, None]) ** 2).mean(axis=1) + 1 / len(scores)
    # An uncertain cut widens each class, as a predictive distribution does.
    slopes, intercepts = slopes / (1 + doubt), intercepts / (1 + doubt)
    back, scale = (axes * np.sqrt(sizes)).T, posterior @ scales
    return Mixture(
        whiten @ slopes.T,
        intercepts,
        posterior @ members,
        float(posterior @ gaps),
        (middle + np.tensordot(posterior * scales, means, 1)) @ back,
        scale**2 * (1 + doubt) * back.T @ back,
    )


def _mixes(n_classes: int) -> Floats:
    """Shares that cover the simplex evenly."""
    if n_classes == 2:
        second = np.linspace(0.01, 0.99, 25)
        return np.column_stack([1 - second, second])
    draws = -np.log(qmc.Halton(n_classes, scramble=False).random(129)[1:])
    return np.asarray(draws / draws.sum(axis=1, keepdims=True))


def _fitted(scores: Floats, means: Floats, priors: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """By EM, each grid point's offset and scale, with the classes' shares and the log evidence.

    `means` is points × classes × axes, and `priors` is points × samples × classes.
    """
    members, centred = priors, scores - scores.mean(axis=0)
    count, squares = centred.size - centred.shape[1] + SCALE_PRIOR, (centred**2).sum() + SCALE_PRIOR
    middles = members.mean(axis=1)[:, None] @ means
    between = (members.mean(axis=1) * ((means - middles) ** 2).sum(axis=2)).sum(axis=1)
    scales = np.sqrt(squares / (count + len(scores) * between))
    for _ in range(ROUNDS):
        offsets = scores.mean(axis=0) - scales[:, None] * (members @ means).mean(axis=1)
        own = (scores - offsets[:, None]) / scales[:, None, None]
        distances = (own**2).sum(axis=2)[:, :, None] + (means**2).sum(axis=2)[:, None]
        with np.errstate(divide="ignore"):
            joint = np.log(priors) - distances / 2 + own @ means.transpose(0, 2, 1)
        each = logsumexp(joint, axis=2, keepdims=True)
        evidence = each.sum(axis=(1, 2)) - count * np.log(scales) - SCALE_PRIOR / scales**2 / 2
        members = np.exp(joint - each)
        # The likelihood is highest at the positive root of a quadratic in the scale.
        along = (members @ means * centred).sum(axis=(1, 2))
        scales = (np.sqrt(along**2 + 4 * count * squares) - along) / (2 * count)
    return offsets, scales, members.mean(axis=1), evidence
