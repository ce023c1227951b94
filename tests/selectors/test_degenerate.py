"""Every selector and solver ends, with finite numbers, on columns that hold next to nothing."""

import faulthandler
import sys
from itertools import product

import numpy as np
import pytest

from stabcore.outcomes.cox import NullModel
from stabcore.sampling.bags import Bags
from stabcore.selection.rules import select
from stabcore.selectors import SELECTORS, elastic_net
from stabcore.solvers import lbfgs, svm, tall_svm
from stabcore.solvers.rows import rows_from
from tests.making import quick
from tests.selectors.references import OUTCOME_KINDS, drawn, unlabelled
from tests.selectors.test_other_outcomes import FITTING

N, D = 24, 150


@pytest.fixture(autouse=True)
def watchdog():
    """A signal cannot stop a compiled loop. The limit leaves time to compile."""
    faulthandler.dump_traceback_later(600, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


def degenerate(kind, seed):
    """An outcome, and matrices of one fault each, then one with all the faults."""
    rng = np.random.default_rng(seed)
    values, outcome = drawn(kind, n=N, d=D, seed=seed)
    targets = np.column_stack([np.ones(N), outcome.likelihood.targets.T])
    adjusted = values - targets @ np.linalg.lstsq(targets, values)[0]
    faults = [
        np.where(np.arange(D) == 0, values, 3.0),  # Constants.
        values[:, np.arange(D) % 2] * rng.choice([-1, 1], D),  # Copies.
        values[:, :1] + 1e-9 * values,  # Near copies.
        values[np.arange(N) % 2],  # Copies of two samples.
        1e-30 * values,
        1e-16 * rng.integers(0, 3, (N, D)),  # Rounding residue.
        1e-6 * values - (np.arange(N) == 0)[:, None],  # Nearly constant without one sample.
        adjusted + 1e-6 * values,  # Next to nothing of the outcome is left.
        targets[:, -1:] + 1e-12 * values,  # Nothing but the outcome is left.
    ]
    mixed = np.stack(faults)[rng.integers(len(faults), size=D), :, np.arange(D)].T
    return outcome, [*faults, mixed]


@pytest.mark.parametrize(("method", "kind"), FITTING)
def test_a_selector_gives_finite_scores(method, kind):
    outcome, matrices = degenerate(kind, seed=0)
    for values, ensemble in product(matrices, (None, {"bags": 3, "aggregation": "mean_score"})):
        selector = SELECTORS[method](**quick(method), ensemble=ensemble)
        training = unlabelled(1.0 * (values > values[0]) if method == "diff_criterion" else values)
        scores = select(selector, training, outcome).ranking.scores
        assert np.isfinite(scores[: training.n_features]).all()


@pytest.mark.parametrize("finder", ["dense", "consensus"])
def test_groups_are_found(finder):
    outcome, matrices = degenerate("two classes", seed=1)
    selector = SELECTORS["f_statistic"](
        groups={"finder": finder, "runs": 3, "keep_ungrouped": True}
    )
    for values in matrices:
        training = unlabelled(values)
        scores = select(selector, training, outcome).ranking.scores
        assert len(scores) or not training.n_features
        assert not np.isnan(scores).any()


def test_the_elastic_net_ends_even_if_its_solver_gets_nowhere(monkeypatch):
    values, outcome = drawn("two classes", d=700)
    training, walks = unlabelled(values), []

    def standing_still(model, weights, rows, lassos, ridges, start, enough):
        walks.append(len(rows))
        assert len(walks) < 1000
        return start[None], (weights * (model.targets - model.targets.mean()))[None]

    monkeypatch.setattr(elastic_net, "walk", standing_still)
    (path,) = elastic_net.follow(training, Bags.whole(outcome), 0.5, depth=10)
    assert (path.n_steps, path.n_entered) == (len(elastic_net.GRID), 0)


@pytest.mark.parametrize("kind", OUTCOME_KINDS)
def test_the_ridge_model_is_finite(kind):
    outcome, matrices = degenerate(kind, seed=2)
    lengths, penalties = np.array([1, 20]), np.array([1e-6, 1.0])
    for values in matrices:
        found = lbfgs.fit_nested(outcome.likelihood, np.ones(N), values.T[:20], lengths, penalties)
        assert np.isfinite(found).all()


@pytest.mark.parametrize("c", [1e-3, 1, 1e4])
def test_both_svms_stay_within_their_bounds(c):
    outcome, matrices = degenerate("two classes", seed=3)
    targets, bounds = 2.0 * outcome.codes - 1, np.full(N, float(c))
    for values in matrices:
        exact, tall = np.zeros((2, N))
        biases = [
            svm.solve(values @ values.T, targets, bounds, exact),
            tall_svm.solve(rows_from(values.T), targets, bounds, tall)[1],
        ]
        assert np.isfinite(biases).all()
        for beta in (exact, tall):
            assert ((targets * beta >= 0) & (targets * beta <= c)).all()


def test_the_cox_model_takes_any_terms():
    outcome, matrices = degenerate("survival", seed=4)
    ordering = -np.argsort(np.argsort(outcome.times))[:, None] * np.ones(D)
    for values in [*matrices, ordering]:
        model = NullModel(outcome.likelihood, values[:, :3])
        z, coefficients, _ = model.test(values)
        assert np.isfinite([z, coefficients]).all()
