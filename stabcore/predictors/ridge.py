"""The outcome's own linear model (linear, logistic or Cox) with a ridge penalty.

The penalty is fixed, since a few dozen samples are too few to tune it. It grows with the list's
total variance, so that a longer list gets no more freedom to overfit than a short one.
"""

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.outcomes import OUTCOMES, Outcome
from stabcore.predictors.base import Lists, Predictor
from stabcore.solvers.lbfgs import fit_nested

# The objective is the negative log-likelihood + ½ · PENALTY · (total variance) · |coefficients|².
PENALTY = 0.5


def fit_ridge(train: Floats, sizes: list[int], outcome: Outcome, weights: Floats) -> Floats:
    """For centred features × samples: lists × (intercept, then features) × columns."""
    lengths = np.minimum(sizes, len(train)).astype(np.int64)
    penalties = PENALTY * np.cumsum([0, *(train**2).mean(axis=1)])[lengths]
    return fit_nested(outcome.likelihood, weights, train, lengths, penalties)


def _predict(lists: Lists, outcome: Outcome, weights: Floats) -> Floats:
    train, test = lists.centred
    coefficients = fit_ridge(train, lists.sizes, outcome, weights)
    return outcome.scoring.predictions(coefficients[:, :1] + test.T @ coefficients[:, 1:])


def _seconds(n: int, k: int, n_columns: int) -> float:
    return 1e-5 + 3e-9 * n_columns * n * (k + 40)


RIDGE = Predictor("ridge", "ridge regression", tuple(OUTCOMES), _predict, "", _seconds)
