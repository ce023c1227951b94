"""A linear SVM with C = 1, one class against the rest."""

import numpy as np

from stabcore.kernels.arrays import Floats
from stabcore.outcomes import Outcome
from stabcore.predictors.base import DotProducts, Lists, Predictor
from stabcore.solvers import svm, tall_svm
from stabcore.solvers.rows import rows_from


def _predict(lists: Lists, outcome: Outcome, weights: Floats) -> Floats:
    problems = svm.one_against_rest(outcome.strata, len(outcome.groups))
    exact, descent = _costs(len(weights), lists.sizes[-1])
    is_exact = isinstance(lists, DotProducts) or exact <= svm.WORTH_DESCENT * descent
    margins = (_by_grams if is_exact else _by_descent)(lists, problems, weights)
    # Rounded, or the solver's last digits would order samples that tie.
    return np.round(
        margins if len(problems) > 1 else np.concatenate([-margins, margins], axis=2), 8
    )


def _by_grams(lists: Lists, problems: Floats, bounds: Floats) -> Floats:
    """Each list's fit starts from that of the shorter list before it."""
    samples, sizes = np.arange(len(bounds))[None], np.array([len(bounds)])
    betas, margins = np.zeros((1, *problems.shape)), []
    for at, gram in enumerate(lists.grams()):
        biases = svm.solve_all(gram[None], problems, bounds[None], samples, sizes, betas)
        margins.append(lists.scores(at, betas[0]) + biases)
    return np.array(margins)


def _by_descent(lists: Lists, problems: Floats, bounds: Floats) -> Floats:
    betas = np.zeros(problems.shape)
    margins = np.empty((len(lists.sizes), lists.test.shape[1], len(problems)))
    for at, k in enumerate(lists.sizes):
        rows = rows_from(lists.train[:k])
        for problem, (targets, beta) in enumerate(zip(problems, betas, strict=True)):
            weights, bias = tall_svm.solve(rows, targets, bounds, beta)
            margins[at, :, problem] = weights @ lists.test[:k] + bias
    return margins


def _costs(n: int, k: int) -> tuple[float, float]:
    """Of a fit on a list's Gram matrix, which must be built too, and of one by descent."""
    return svm.seconds(n, k) + 1e-9 * n**2, tall_svm.seconds(n, k)


def _seconds(n: int, k: int, n_columns: int) -> float:
    return n_columns * min(_costs(n, k))


SVM = Predictor("svm", "a linear SVM (C = 1)", ("classes",), _predict, "svm_", _seconds)
