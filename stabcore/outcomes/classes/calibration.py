"""Turn a classifier's log odds into probabilities that hold, by Platt's scaling."""

import numpy as np
from scipy.special import softmax

from stabcore.kernels.arrays import Floats, Ints
from stabcore.outcomes.scoring import LEAST_SLOPE

# Each class is taken to have this many samples on the wrong side. Platt's 1 is timid in a pilot.
DOUBT = 0.1


def calibration_slope(log_odds: Floats, codes: Ints) -> float:
    """By maximum likelihood, as `glm` has it. NaN where the log odds separate the classes."""
    slope, intercepts = platt(log_odds, codes, np.bincount(codes), 0, -np.inf)
    shares = softmax(slope * log_odds + intercepts, axis=1)[np.arange(len(codes)), codes]
    return np.nan if shares.min() > 0.99 or not np.ptp(log_odds, axis=0).any() else slope


def platt(
    log_odds: Floats,
    codes: Ints,
    class_sizes: Ints,
    doubt: float = DOUBT,
    least_slope: float = LEAST_SLOPE,
) -> tuple[float, Floats]:
    """The slope and each class's intercept that fit held-out log odds, samples × classes.

    Each class counts by its size in the study. As in Platt (1999), the targets stop short of 0
    and 1, so that a perfect separation leaves the slope finite.
    """
    n_classes, seen = len(class_sizes), np.bincount(codes, minlength=len(class_sizes))
    if not seen.all():
        return 1, np.log(class_sizes)
    weights, wrong = (class_sizes / seen)[codes], doubt / (class_sizes[codes, None] + 2 * doubt)
    targets = np.where(np.eye(n_classes)[codes], 1 - wrong, wrong / (n_classes - 1)).T.copy()
    # (Slope, then the intercepts) × classes × samples.
    design = np.empty((1 + n_classes, n_classes, len(codes)))
    design[0], design[1:] = log_odds.T, np.eye(n_classes)[:, :, None]
    found = np.array([LEAST_SLOPE, *np.log(class_sizes)])
    for free in (slice(None), slice(1, None)):
        for _ in range(100):
            shares = softmax(found[0] * design[0] + found[1:, None], axis=0)
            centred = design[free] - (shares * design[free]).sum(axis=1, keepdims=True)
            centred = centred.reshape(len(centred), -1)
            gradient = centred @ (weights * (targets - shares)).reshape(-1)
            scaled = centred * np.sqrt(weights * shares).reshape(-1)
            step = np.linalg.pinv(scaled @ scaled.T, 1e-10, hermitian=True) @ gradient
            found[free] += step / max(1, np.abs(step @ centred).max() / 2)
            if abs(step @ gradient) < 1e-12:
                break
        if found[0] >= least_slope:
            break
        found[0] = least_slope
    return float(found[0]), found[1:]
