"""What z-scores say of the true effects, once the luck of being the largest is taken out."""

import numpy as np

from stabcore.kernels.arrays import Floats

# True effects, in standard errors, are a mixture of normal distributions with these variances.
VARIANCES = np.append(0, 0.25 * 2.0 ** np.arange(10))
STEP = 0.1
SCORES = np.arange(0, 20, STEP)
EM_STEPS = 40

_SHRINKAGES = VARIANCES / (1 + VARIANCES)
_DENSITIES = np.exp(-(SCORES[:, None] ** 2) / (2 + 2 * VARIANCES)) / np.sqrt(1 + VARIANCES)


def posterior_moments(sizes: Floats) -> tuple[Floats, Floats]:
    """From absolute z-scores, of any shape, to each true effect's posterior mean and mean square.

    The mixture is fitted to these scores themselves (empirical Bayes), from a start at which half
    of the effects are zero.
    """
    bins = np.minimum(np.rint(sizes / STEP), len(SCORES) - 1).astype(np.int64)
    counts = np.bincount(bins.ravel(), minlength=len(SCORES))
    shares = np.append(len(VARIANCES), np.ones(len(VARIANCES) - 1))
    for _ in range(EM_STEPS):
        shares *= counts / (_DENSITIES @ shares) @ _DENSITIES / sizes.size
        shares += 1e-30  # A score far out must keep a component that can explain it.
    posteriors = _DENSITIES * shares / (_DENSITIES @ shares)[:, None]
    kept, squared = (posteriors @ _SHRINKAGES)[bins], (posteriors @ _SHRINKAGES**2)[bins]
    return kept * sizes, kept + squared * sizes**2
